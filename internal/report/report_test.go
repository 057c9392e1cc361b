package report

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

// subjectOf makes a subject with the given clusters and a UMAP of noise.
func subjectOf(m *mosaic.Mosaic, clusters frame.Column) Subject {
	clusters.Name = result.ClusterColumn
	m.Cells.Set(clusters)
	layout := linalg.NewDense(m.Len(), 2)
	for i, random := 0, rand.New(rand.NewPCG(0, 0)); i < len(layout.Data); i++ {
		layout.Data[i] = random.Float32()
	}
	r := &result.Result{Dir: "study", Run: &result.Run{}, Mosaic: m, Obs: m.Cells, UMAP: layout}
	return Subject{Result: r, Kind: Integration, Groups: &clusters}
}

func written(t testing.TB, s Subject) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), result.ReportFile)
	if err := Write(t.Context(), path, s); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// plainValues returns a feature's normalised value in each cell, or NaN.
func plainValues(m *mosaic.Mosaic, name FeatureName) []float64 {
	modality := m.ModalityIndex(name.Modality)
	feature := slices.Index(m.Modalities[modality].Features, name.Name)
	plain := slices.Repeat([]float64{math.NaN()}, m.Len())
	for _, matrix := range m.OfModality(modality) {
		for row, transform := 0, normalize.For(m, matrix); matrix.Measured[feature] && row < len(matrix.Cells); row++ {
			features, values := simulate.Counts(matrix).Row(row)
			values = slices.Clone(values)
			transform.Row(row, values)
			plain[matrix.Cells[row]] = 0
			if at := slices.Index(features, int32(feature)); at >= 0 {
				plain[matrix.Cells[row]] = float64(values[at])
			}
		}
	}
	return plain
}

func TestPageAgreesWithTheCounts(t *testing.T) {
	design := simulate.Layout(100, "rna+atac", "rna+adt", "atac")
	design.Batches[1].Unmeasured = map[string]float64{mosaic.RNA: 0.5}
	study := simulate.New(design)
	page, err := subjectOf(study.Mosaic, study.Types).describe(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	if len(page.Markers) != 3 || len(page.Features) < 60 {
		t.Fatalf("got %d dot plots and %d features", len(page.Markers), len(page.Features))
	}
	for _, feature := range page.Features {
		want := plainValues(study.Mosaic, feature.FeatureName)
		for cell, got := range unpack(t, feature.Values) {
			if math.IsNaN(got) != math.IsNaN(want[cell]) || math.Abs(got-want[cell]) > feature.Values.Step {
				t.Fatalf("%v is %v in cell %d, want %v", feature.FeatureName, got, cell, want[cell])
			}
		}
	}
	groups := Drawable(&study.Types)
	for _, panel := range page.Markers {
		for _, dot := range panel.Features {
			var sum, positive, cells float64
			for cell, value := range plainValues(study.Mosaic, FeatureName{panel.Modality, dot.Name}) {
				if int(groups.Codes[cell]) == dot.Group && !math.IsNaN(value) {
					sum, positive, cells = sum+value, positive+min(math.Ceil(value), 1), cells+1
				}
			}
			if math.Abs(float64(dot.Mean[dot.Group])-sum/cells) > 1e-4 || float64(dot.Share[dot.Group]) != positive/cells || !(dot.Score[dot.Group] > 0) {
				t.Errorf("%+v: want a mean of %v, a share of %v and a positive score", dot, sum/cells, positive/cells)
			}
		}
	}
}

func TestPeaksNameTheirGenes(t *testing.T) {
	pairs := &linalg.CSR{}
	pairs.Reset(3)
	pairs.Add(0, 1)
	pairs.Add(2, 1)
	pairs.EndRow()
	pairs.EndRow()
	m := &mosaic.Mosaic{
		Modalities: []mosaic.Modality{{Name: mosaic.RNA, Features: []string{"A", "B", "C"}}, {Name: mosaic.ATAC}, {Name: mosaic.Protein}},
		Links:      []mosaic.Links{{From: 2, Pairs: pairs}, {From: 1, Pairs: pairs}},
	}
	got := []string{GeneOfPeak(m, 1, 0), GeneOfPeak(m, 1, 1), GeneOfPeak(m, 0, 0), GeneOfPeak(m, 2, 0)}
	if want := []string{"A, C", "", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneCellHasNoMarkers(t *testing.T) {
	study := simulate.New(simulate.Layout(300, "rna"))
	groups := frame.Column{Levels: []string{"many", "one"}, Codes: make([]int32, study.Len())}
	groups.Codes[0] = 1
	page, err := subjectOf(study.Mosaic, groups).describe(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	if dots := page.Markers[0].Features; len(dots) == 0 || slices.ContainsFunc(dots, func(dot Marker) bool { return dot.Group == 1 }) {
		t.Errorf("got %+v, want markers of the large group only", dots)
	}
}

func TestReportDoesNotDependOnThreads(t *testing.T) {
	study := simulate.New(simulate.Layout(1500, "rna+adt"))
	s := subjectOf(study.Mosaic, study.Types)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := written(t, s)
	runtime.GOMAXPROCS(3)
	if !bytes.Equal(alone, written(t, s)) {
		t.Error("the reports differ")
	}
}

// noise is a matrix of any height with a random value in every place: the worst case for the report's size.
type noise struct{ rows, cols int }

func (n noise) Dims() (rows, cols int) { return n.rows, n.cols }
func (n noise) NonZeros() int          { return n.rows * n.cols }

func (n noise) ReadRows(dst *linalg.CSR, lo, hi int) error {
	dst.Reset(n.cols)
	for row := lo; row < hi; row++ {
		random := rand.New(rand.NewPCG(uint64(row), 0))
		for column := range int32(n.cols) {
			dst.Add(column, random.Float32())
		}
		dst.EndRow()
	}
	return nil
}

func noisyStudy(cells, features, columns int) Subject {
	numbered := func(n int) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprint(i))
		}
		return names
	}
	m := &mosaic.Mosaic{
		Cells:      &frame.Frame{},
		Batches:    []mosaic.Batch{{Name: "all", End: cells}},
		Modalities: []mosaic.Modality{{Name: "noise", Features: numbered(features)}},
		Matrices: []*mosaic.Matrix{{
			Scale: format.Logged, Cells: linalg.Sequence(cells), Depth: make([]float32, cells), Detected: slices.Repeat([]int32{int32(features)}, cells),
			Measured: slices.Repeat([]bool{true}, features), Values: noise{cells, features},
		}},
	}
	random := rand.New(rand.NewPCG(1, 2))
	clusters, numbers := frame.Column{Levels: numbered(100), Codes: make([]int32, cells)}, make([]float64, cells)
	for cell := range cells {
		clusters.Codes[cell], numbers[cell] = random.Int32N(100), random.Float64()
	}
	for _, name := range numbered(columns) {
		m.Cells.Set(frame.Column{Name: "column " + name, Kind: frame.Float, Numbers: numbers})
	}
	m.Cells.Set(frame.Column{Name: "batch", Levels: []string{"all"}, Codes: make([]int32, cells)})
	return subjectOf(m, clusters)
}

func TestMillionCellsStayUnder15MB(t *testing.T) {
	page := written(t, noisyStudy(1_000_000, 150, 60))
	if len(page) > 15e6 {
		t.Errorf("the report has %d bytes", len(page))
	}
	for _, want := range []string{`"cells":1000000,"drawn":100000`, `"omitted":["column `, `{"name":"batch","levels":["all"],"counts":[1000000]`, `"features":[{"modality"`} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("the report lacks %s", want)
		}
	}
}

func TestCompositionCountsCellsWithBothValues(t *testing.T) {
	obs := &frame.Frame{Columns: []frame.Column{
		{Name: "type", Levels: []string{"B", "unused", "T"}, Codes: []int32{0, 2, 2, -1, 2}},
		{Name: "treated", Kind: frame.Boolean, Numbers: []float64{0, 1, 1, 1, math.NaN()}},
	}}
	if got := fmt.Sprint(crosstabs(drawableColumns(obs, nil))); got != "[{type treated [[1 0] [0 2]]}]" {
		t.Error(got)
	}
}

func TestMethodsSayWhatWasNormalised(t *testing.T) {
	study := simulate.New(simulate.Layout(50, "rna+adt"))
	study.OfModality(study.ModalityIndex(mosaic.RNA))[0].Scale = format.Logged
	text, _ := subjectOf(study.Mosaic, study.Types).methods()
	if strings.Contains(text, "RNA counts") || !strings.Contains(text, "rna that were already normalised") || !strings.Contains(text, "Antibody counts") {
		t.Error(text)
	}
}

func TestCommandLineCanBePasted(t *testing.T) {
	got := commandLine([]string{"scmosaic", "integrate", "Jo's $(runs).csv", "-o", ""})
	if want := `scmosaic integrate 'Jo'\''s $(runs).csv' -o ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// An HTML parser would take any of these for the end, or the seeming end, of the element that holds the text.
func TestAssetsCanBeInlined(t *testing.T) {
	for _, mark := range []string{"</script", "</style", "<!--", "\r"} {
		if strings.Contains(strings.ToLower(script+style+licences), mark) {
			t.Errorf("the assets hold %q", mark)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	study := simulate.New(simulate.Layout(5000, "rna+atac", "rna+adt", "atac"))
	s := subjectOf(study.Mosaic, study.Types)
	for b.Loop() {
		written(b, s)
	}
}
