package signature

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func prepare(t *testing.T, design simulate.Design, filter Filter) *mosaic.Mosaic {
	t.Helper()
	m, err := Prepare(t.Context(), simulate.New(design).Mosaic, []int{0}, filter)
	testenv.Must(t, err)
	return m
}

// dense returns the first modality as cells x features.
func dense(t *testing.T, m *mosaic.Mosaic) *mat.Dense {
	t.Helper()
	x := mat.NewDense(m.Len(), len(m.Modalities[0].Features), nil)
	for _, matrix := range m.OfModality(0) {
		var rows linalg.CSR
		testenv.Must(t, matrix.Values.ReadRows(&rows, 0, len(matrix.Cells)))
		for i, cell := range matrix.Cells {
			index, values := rows.Row(i)
			for j, feature := range index {
				x.Set(int(cell), int(feature), float64(values[j]))
			}
		}
	}
	return x
}

func TestPrepareScalesTheGenesThatStay(t *testing.T) {
	design := simulate.Layout(60, "rna")
	study := simulate.New(design)
	counts, allowed := dense(t, study.Mosaic), make([]bool, len(study.Modalities[0].Features))
	var want []string
	for i, name := range study.Modalities[0].Features {
		if allowed[i] = i%2 == 0; allowed[i] && floats.Count(func(v float64) bool { return v > 0 }, mat.Col(nil, i, counts)) >= 20 {
			want = append(want, name)
		}
	}
	m := prepare(t, design, Filter{MinCells: 20, Allowed: map[int][]bool{0: allowed}})
	if !slices.Equal(m.Modalities[0].Features, want) {
		t.Fatalf("kept %v, want %v", m.Modalities[0].Features, want)
	}
	x := dense(t, m)
	x.Apply(func(_, _ int, v float64) float64 { return math.Expm1(v) }, x)
	for cell := range m.Len() {
		if total := floats.Sum(x.RawRowView(cell)); math.Abs(total-depth) > 1 {
			t.Fatalf("cell %d has a depth of %g", cell, total)
		}
	}
}

// The plain version is the paper's: correspondence analysis of the doubled table, by a dense SVD.
func TestSpaceIsThatOfTheDoubledTable(t *testing.T) {
	m := prepare(t, simulate.Layout(70, "rna", "rna"), Filter{MinCells: 5})
	x := dense(t, m)
	cells, genes := x.Dims()
	table, masses, everywhere := mat.NewDense(cells, 2*genes, nil), make([]float64, 2*genes), false
	for gene := range genes {
		column := mat.Col(nil, gene, x)
		low, high := floats.Min(column), floats.Max(column)
		everywhere = everywhere || low > 0
		for cell, v := range column {
			plus := (v - low) / (high - low)
			table.Set(cell, gene, plus)
			table.Set(cell, genes+gene, 1-plus)
			masses[gene], masses[genes+gene] = masses[gene]+plus, masses[genes+gene]+1-plus
		}
	}
	if !everywhere {
		t.Fatal("no gene is in every cell, so a minimum above zero goes untested")
	}
	table.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(float64(genes)*masses[j]) }, table)
	var svd mat.SVD
	var u, v mat.Dense
	svd.Factorize(table, mat.SVDThin)
	svd.UTo(&u)
	svd.VTo(&v)
	want := svd.Values(nil)[1:]

	points, values, err := Correspondence(t.Context(), m, 0)
	testenv.Must(t, err)
	if !floats.EqualApprox(values, want[:axes], 1e-5) {
		t.Fatalf("singular values %v, want %v", values, want[:axes])
	}
	space, err := Place(t.Context(), m, points)
	testenv.Must(t, err)
	for axis := range 5 {
		sign := math.Copysign(1, floats.Dot(mat.Col(nil, axis, points.Mat()), mat.Col(nil, axis+1, &u)))
		for cell := range cells {
			if got, want := float64(points.Row(cell)[axis]), sign*math.Sqrt(float64(cells))*u.At(cell, axis+1); math.Abs(got-want) > 1e-3 {
				t.Fatalf("cell %d lies at %g on axis %d, want %g", cell, got, axis, want)
			}
		}
		for gene := range genes {
			principal := sign * want[axis] * v.At(gene, axis+1) * math.Sqrt(float64(cells*genes)/masses[gene])
			if got := float64(space.Modalities[0].Points.Row(gene)[axis]); math.Abs(got-principal) > 1e-3 {
				t.Fatalf("gene %d lies at %g on axis %d, want %g", gene, got, axis, principal)
			}
		}
	}
}

func TestFeaturesMoveWithTheCells(t *testing.T) {
	design := simulate.Layout(50, "rna", "rna+adt", "atac")
	design.Batches[0].Unmeasured = map[string]float64{mosaic.RNA: 0.3}
	m, random := simulate.New(design).Mosaic, rand.New(rand.NewPCG(3, 4))
	cells, offset := linalg.NewDense(m.Len(), 3), []float32{5, -2, 0}
	for i := range cells.Data {
		cells.Data[i] = random.Float32()
	}
	before, err := OfEmbedding(t.Context(), m, cells)
	testenv.Must(t, err)
	after, err := OfEmbedding(t.Context(), m, cells.Clone().Shift(1, offset))
	testenv.Must(t, err)
	for i, features := range after.Modalities {
		if features.Points.Rows == 0 || !mat.EqualApprox(features.Points.Shift(-1, offset).Mat(), before.Modalities[i].Points.Mat(), 1e-3) {
			t.Errorf("the %s features did not move with the cells", features.Name)
		}
	}
}

func TestCachedAndStreamedRowsAgree(t *testing.T) {
	m := prepare(t, simulate.Layout(80, "rna", "rna"), Filter{MinCells: 1})
	want, err := newSweeper(m, 0, 0).measure(t.Context())
	testenv.Must(t, err)
	cached := newSweeper(m, 0, cachedEntries)
	for sweep := range 2 {
		if got, err := cached.measure(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("sweep %d differs: %v", sweep, err)
		}
	}
}

func TestCentroidsPassOverEmptyGroups(t *testing.T) {
	space := Space{Cells: &linalg.Dense{Rows: 5, Cols: 1, Data: []float32{1, 3, 10, 100, 100}}}
	names, points := space.Centroids(&frame.Column{Levels: []string{"a", "none", "b", ""}, Codes: []int32{0, 0, 2, 3, -1}})
	if !slices.Equal(names, []string{"a", "b"}) || !slices.Equal(points.Data, []float32{2, 10}) {
		t.Errorf("got %v at %v", names, points.Data)
	}
}

func TestLengthSuitsTheModality(t *testing.T) {
	for _, c := range []struct {
		modality       string
		features, want int
	}{{mosaic.RNA, 12_000, 200}, {mosaic.RNA, 100, 50}, {mosaic.Protein, 216, 21}, {mosaic.Protein, 10, 3}, {mosaic.Protein, 1, 1}} {
		if got := (Features{Modality: mosaic.Modality{Name: c.modality, Features: make([]string, c.features)}}).Length(); got != c.want {
			t.Errorf("%d %s features: got %d, want %d", c.features, c.modality, got, c.want)
		}
	}
}
