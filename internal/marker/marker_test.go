package marker

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func find(t testing.TB, m *mosaic.Mosaic, groups *frame.Column) *Table {
	t.Helper()
	table, err := Find(t.Context(), m, groups)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// observation is one cell's normalised value of a feature.
type observation struct {
	group, batch int
	value        float64
}

// observe returns each feature's observations.
func observe(t *testing.T, m *mosaic.Mosaic, groups *frame.Column, modality int) [][]observation {
	t.Helper()
	all := make([][]observation, len(m.Modalities[modality].Features))
	for _, matrix := range m.OfModality(modality) {
		var values linalg.CSR
		if err := matrix.Values.ReadRows(&values, 0, len(matrix.Cells)); err != nil {
			t.Fatal(err)
		}
		normalize.For(m, matrix).Apply(0, &values)
		for row, cell := range matrix.Cells {
			dense := make([]float64, values.Cols)
			index, stored := values.Row(row)
			for i, feature := range index {
				dense[feature] = float64(stored[i])
			}
			for feature, value := range dense {
				if group := int(groups.Codes[cell]); group >= 0 && matrix.Measured[feature] {
					all[feature] = append(all[feature], observation{group, matrix.Batch, value})
				}
			}
		}
	}
	return all
}

// spreads returns what each feature's effects are divided by.
func spreads(features [][]observation) []float64 {
	var variances, seen []float64
	for _, all := range features {
		var values []float64
		for _, o := range all {
			values = append(values, o.value)
		}
		variances, seen = append(variances, stat.PopVariance(values, nil)), append(seen, math.Ceil(min(slices.Max(values), 1)))
	}
	floor := stat.Mean(variances, seen)
	for feature, variance := range variances {
		variances[feature] = math.Sqrt(variance + floor)
	}
	return variances
}

// regress fits group and batch effects with a full design matrix, and centres the former.
func regress(t *testing.T, all []observation, groups, batches int) []float64 {
	t.Helper()
	design, values := mat.NewDense(len(all)+batches, groups+batches, nil), mat.NewVecDense(len(all)+batches, nil)
	for i, o := range all {
		design.Set(i, o.group, 1)
		design.Set(i, groups+o.batch, 1)
		values.SetVec(i, o.value)
	}
	for batch := range batches {
		design.Set(len(all)+batch, groups+batch, math.Sqrt(batchRidge))
	}
	var effects mat.VecDense
	if err := effects.SolveVec(design, values); err != nil {
		t.Fatal(err)
	}
	scores := effects.RawVector().Data[:groups]
	sizes := make([]float64, groups)
	for _, o := range all {
		sizes[o.group]++
	}
	mean := stat.Mean(scores, sizes)
	for group := range scores {
		scores[group] -= mean
	}
	return scores
}

func TestAgainstPlainRegression(t *testing.T) {
	s := simulate.New(simulate.Layout(200, "rna+atac", "rna+adt", "atac", "rna+adt"))
	m := s.Mosaic
	groups := &frame.Column{Levels: []string{"a", "b", "c"}}
	for cell, code := range s.Types.Codes { // Unequal across batches, with some cells left out.
		groups.Codes = append(groups.Codes, (code+int32(cell/300))%4-1)
	}
	markers := find(t, m, groups).Top(1)
	hidden := m.OfModality(m.ModalityIndex(mosaic.RNA))[1]
	hide(hidden, slices.Index(m.Modalities[hidden.Modality].Features, markers[hidden.Modality].Feature))

	markers = find(t, m, groups).Top(1)
	if len(markers) != 3*3 {
		t.Fatalf("got %d markers", len(markers))
	}
	for _, marker := range markers {
		modality, group := m.ModalityIndex(marker.Modality), slices.Index(groups.Levels, marker.Group)
		features, feature := observe(t, m, groups, modality), slices.Index(m.Modalities[modality].Features, marker.Feature)
		all := features[feature]
		var in, out []float64
		for _, o := range all {
			if seen := math.Ceil(min(o.value, 1)); o.group == group {
				in = append(in, seen)
			} else {
				out = append(out, seen)
			}
		}
		want := []float64{regress(t, all, 3, len(m.Batches))[group] / spreads(features)[feature], stat.Mean(in, nil), stat.Mean(out, nil)}
		for i, got := range []float64{marker.Score, marker.ShareIn, marker.ShareOut} {
			if math.Abs(got-want[i]) > 1e-4 {
				t.Errorf("%+v: want score and shares %v", marker, want)
			}
		}
	}
}

// hide makes a feature unmeasured in one matrix.
func hide(matrix *mosaic.Matrix, feature int) {
	counts, kept := simulate.Counts(matrix), &linalg.CSR{}
	kept.Reset(counts.Cols)
	for row := range counts.Rows {
		index, values := counts.Row(row)
		for i, column := range index {
			if int(column) != feature {
				kept.Add(column, values[i])
			}
		}
		kept.EndRow()
	}
	matrix.Values, matrix.Measured = kept, slices.Clone(matrix.Measured)
	matrix.Measured[feature] = false
}

func TestFindsPlantedMarkers(t *testing.T) {
	s := simulate.New(simulate.Layout(600, "rna+atac", "rna", "atac"))
	var consistency []float64
	for _, marker := range find(t, s.Mosaic, &s.Types).Top(1) {
		if marker.Modality != mosaic.RNA {
			continue
		}
		if strong := marker.LogFoldChange > 1 && marker.ShareIn > marker.ShareOut; !strong {
			t.Errorf("weak best marker %+v", marker)
		}
		consistency = append(consistency, marker.Consistency)
	}
	if mean := stat.Mean(consistency, nil); !(mean > 0.5) {
		t.Errorf("the best genes agree with their peaks by only %v", consistency)
	}
}

func TestSameForAnyThreads(t *testing.T) {
	s := simulate.New(simulate.Layout(900, "rna+atac", "rna+adt"))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := fmt.Sprint(find(t, s.Mosaic, &s.Types).Top(20))
	runtime.GOMAXPROCS(3)
	if one != fmt.Sprint(find(t, s.Mosaic, &s.Types).Top(20)) {
		t.Error("the markers depend on the number of threads")
	}
}

func TestFileRoundTrip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "markers.tsv")
	written := []Marker{{"=SUM(\t\"odd\")", "rna", "CD3E", 1, 1.5, -2, 0.25, 0, math.NaN()}}
	if err := Write(t.Context(), path, written); err != nil {
		t.Fatal(err)
	}
	if read, err := Read(path); err != nil || fmt.Sprint(read) != fmt.Sprint(written) {
		t.Errorf("got %v, %v", read, err)
	}
}

func TestCheck(t *testing.T) {
	s := simulate.New(simulate.Layout(200, "rna", "rna", "rna", "rna"))
	for name, c := range map[string]struct {
		group   func(cell int) string
		refusal string
	}{
		"cell types":         {func(cell int) string { return s.Types.At(cell) }, ""},
		"a chain of batches": {func(cell int) string { return string(rune('a' + (cell+100)/200)) }, ""},
		"one rare group":     {func(cell int) string { return string(rune('a' + min(cell, 1))) }, ""},
		"a condition":        {func(cell int) string { return string(rune('a' + cell/400)) }, "pseudobulk"},
		"one stray cell":     {func(cell int) string { return string(rune('a' + cell/401)) }, "pseudobulk"},
		"types by condition": {func(cell int) string { return s.Types.At(cell) + string(rune('a'+cell/400)) }, "pseudobulk"},
		"one group":          {func(int) string { return "a" }, "fewer than two"},
	} {
		values := make([]string, s.Len())
		for cell := range values {
			values[cell] = c.group(cell)
		}
		groups := frame.Strings("column", frame.Category, values)
		err := Check(s.Mosaic, &groups)
		if c.refusal == "" && err != nil || c.refusal != "" && (!errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func BenchmarkWide(b *testing.B) {
	design := simulate.Layout(300, "rna+atac", "atac")
	design.Genes = 66_667 // and three peaks to a gene
	s := simulate.New(design)
	groups := &frame.Column{Levels: make([]string, 50)}
	for cell := range s.Len() {
		groups.Codes = append(groups.Codes, int32(cell%len(groups.Levels)))
	}
	for b.Loop() {
		find(b, s.Mosaic, groups).Top(DefaultTop)
	}
}
