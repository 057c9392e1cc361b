package mosaic

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// CountsDir is the folder, within a result, that holds an .h5ad file for each matrix.
const CountsDir = "counts"

// nameFiles calls each matrix <batch>.<modality>.h5ad, as nearly as every file system allows.
func (p *Plan) nameFiles() {
	taken := map[string]bool{}
	for _, batch := range p.batches {
		for _, part := range batch.parts {
			stem, suffix := safeName(batch.name), "."+safeName(part.Modality)+".h5ad"
			part.file = stem + suffix
			for n := 2; taken[strings.ToLower(part.file)]; n++ {
				part.file = fmt.Sprintf("%s-%d%s", stem, n, suffix)
			}
			taken[strings.ToLower(part.file)] = true
		}
	}
}

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

func safeName(name string) string {
	const maxBytes = 100
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-+.", r) {
			return r
		}
		return '_'
	}, name)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") || windowsDevice.MatchString(name) {
		name = "_" + name
	}
	return strings.ToValidUTF8(name[:min(len(name), maxBytes)], "")
}

// placement ties a file of counts to the mosaic. It is kept in the file's uns, leaving obs and var as the user's.
type placement struct {
	cells    []int32 // each row's place in the batch, rising; cells that were left out leave gaps
	depth    []float32
	detected []int32
	columns  []int32 // each column's feature in the modality, or -1
	silent   []int32 // the columns that count as unmeasured
	scale    format.Scale
}

const placementKey = "scmosaic"

func (p placement) uns() map[string]any {
	return map[string]any{placementKey: map[string]any{
		"cell": p.cells, "depth": p.depth, "detected": p.detected, "feature": p.columns, "unmeasured": p.silent, "values": p.scale.String(),
	}}
}

// readPlacement reports whether the entry is there and fits a matrix of that shape, in a modality of that width.
func readPlacement(uns map[string]any, rows, cols, width int) (placement, bool) {
	entry, _ := uns[placementKey].(map[string]any)
	name, _ := entry["values"].(string)
	scale, known := format.ParseScale(name)
	p := placement{
		cells: numbers[int, int32](entry["cell"]), depth: numbers[float64, float32](entry["depth"]), detected: numbers[int, int32](entry["detected"]),
		columns: numbers[int, int32](entry["feature"]), silent: numbers[int, int32](entry["unmeasured"]), scale: scale,
	}
	return p, known && len(p.cells) == rows && len(p.depth) == rows && len(p.detected) == rows && len(p.columns) == cols &&
		within(p.columns, -1, width) && within(p.silent, 0, cols) && slices.IsSorted(p.cells) && len(slices.Compact(slices.Clone(p.cells))) == rows
}

func numbers[From int | float64, To int32 | float32](entry any) []To {
	values, _ := entry.([]From)
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

// within reports whether all values are in [lo, hi).
func within(values []int32, lo, hi int) bool {
	return !slices.ContainsFunc(values, func(value int32) bool { return int(value) < lo || int(value) >= hi })
}

// openCounts returns the values of a file of counts, and the file, which the caller must close.
func openCounts(path string) (linalg.RowSource, *anndata.File, error) {
	file, err := anndata.Open(path)
	if err != nil {
		return nil, nil, fault.Input(err)
	}
	rows, err := file.Rows()
	if err != nil {
		return nil, nil, errors.Join(fault.Input(err), file.Close())
	}
	return rows, file, nil
}
