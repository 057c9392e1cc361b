package tenx

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// trio is the three files of one matrix.
type trio struct{ matrix, barcodes, features string }

var (
	matrixFile = regexp.MustCompile(`(?i)\.mtx(\.txt)?(\.gz)?$`)
	listFile   = regexp.MustCompile(`(?i)\.(tsv|txt|csv|bed)(\.gz)?$`)
	// The words that give a file's role, by preference. GEO adds a sample's name before or after them.
	barcodeWords = []string{"barcode", "cell"}
	featureWords = []string{"feature", "gene", "peak"}
	roleWord     = regexp.MustCompile(`(barcode|cell|feature|gene|peak|count)s?|matrix`)
)

// IsPart reports whether a file is named like a matrix, or like the barcodes or features that Cell Ranger puts beside one.
func IsPart(name string) bool { return matrixFile.MatchString(name) || standardList.MatchString(name) }

var standardList = regexp.MustCompile(`(?i)(^|[/\\])(barcodes|features|genes)\.tsv(\.gz)?$`)

// part is a file, and what its name says of it.
type part struct {
	path, folder string
	// role is the last word in the name that gives one, since a sample may be called "T_cells".
	role string
	// sample is what is left of the name without such words and its extensions.
	sample string
}

func newPart(file string) part {
	stem := strings.ToLower(listFile.ReplaceAllString(matrixFile.ReplaceAllString(path.Base(file), ""), ""))
	p := part{path: file, folder: path.Dir(file), sample: table.Fold(roleWord.ReplaceAllString(stem, ""))}
	if words := roleWord.FindAllStringSubmatch(stem, -1); words != nil {
		p.role = words[len(words)-1][1]
	}
	return p
}

// find returns the matrices that the bundle offers: those that wanted names, or else the filtered ones, if any.
func (b *Bundle) find(wanted string) ([]trio, error) {
	trios := b.trios(wanted)
	if exact := slices.IndexFunc(trios, func(t trio) bool { return t.matrix == wanted }); exact >= 0 {
		return trios[exact : exact+1], nil
	}
	chosen := slices.DeleteFunc(slices.Clone(trios), func(t trio) bool {
		return !strings.Contains(t.matrix, cmp.Or(wanted, "filtered")) && t.barcodes != wanted && t.features != wanted
	})
	if len(chosen) == 0 && wanted == "" {
		chosen = trios
	}
	if len(chosen) == 0 {
		return nil, fault.Inputf("%s has no %s with its barcodes.tsv and its features.tsv, genes.tsv or peaks.bed, zipped or not; it holds %s",
			b.path, cmp.Or(wanted, "matrix.mtx"), listed(b.files))
	}
	return chosen, nil
}

// trios lists the matrices that have their names. One that is there both zipped and not counts once.
func (b *Bundle) trios(wanted string) (trios []trio) {
	var matrices, lists []part
	for _, file := range b.files {
		if plain, zipped := strings.CutSuffix(file, ".gz"); matrixFile.MatchString(file) {
			if !zipped || file == wanted || !slices.Contains(b.files, plain) {
				matrices = append(matrices, newPart(file))
			}
		} else if listFile.MatchString(file) {
			lists = append(lists, newPart(file))
		}
	}
	for _, matrix := range matrices {
		alone := !slices.ContainsFunc(matrices, func(other part) bool { return other.folder == matrix.folder && other.sample != matrix.sample })
		t := trio{matrix.path, companion(matrix, lists, alone, barcodeWords), companion(matrix, lists, alone, featureWords)}
		if t.barcodes != "" && t.features != "" {
			trios = append(trios, t)
		}
	}
	return trios
}

// companion returns the list of names that goes with a matrix, or "". It is in the same folder, and
// named for the same sample unless the matrix is alone there or the features are those of a whole series.
func companion(matrix part, lists []part, alone bool, roles []string) string {
	for _, role := range roles {
		var others []string
		for _, list := range lists {
			switch {
			case list.role != role || list.folder != matrix.folder:
			case list.sample == matrix.sample:
				return list.path
			case alone || role != "barcode" && role != "cell" && sharedList.MatchString(list.sample):
				others = append(others, list.path)
			}
		}
		if len(others) > 0 && len(slices.CompactFunc(others, func(a, b string) bool { return a+".gz" == b || b+".gz" == a })) == 1 {
			return others[0]
		}
	}
	return ""
}

// sharedList matches the sample of a list of features that serves a whole series in GEO.
var sharedList = regexp.MustCompile(`^(gse\d+)?$`)

func listed(files []string) string {
	const most = 12
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return cmp.Or(strings.Join(files, ", "), "no files")
}
