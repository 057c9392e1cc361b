package pseudobulk

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// written sums a study of RNA, and returns X of the .h5ad and the fields of the two tables.
func written(t *testing.T, s *simulate.Study, groups *frame.Column) (x []float64, counts, samples [][]string) {
	t.Helper()
	out := must(safefile.NewFolder(t.Context(), t.TempDir()))
	defer out.Close()
	if err := Write(t.Context(), out, s.Mosaic, s.Matrices, groups, BatchColumns(s.Mosaic)); err != nil {
		t.Fatal(err)
	}
	fields := func(name string) (rows [][]string) {
		for line := range strings.Lines(string(must(os.ReadFile(out.Path(name))))) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		}
		return rows
	}
	file := must(hdf5.Open(out.Path("rna.h5ad")))
	defer func() { _ = file.Close() }()
	return must(store.ReadAll[float64](must(file.Open("X")))), fields("rna.counts.tsv"), fields("rna.samples.tsv")
}

func TestSumsMatchPlainAddition(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		design := simulate.Layout(rapid.IntRange(1, 12).Draw(r, "cells"), "rna", "rna")
		design.Genes, design.Seed = rapid.SampledFrom([]int{150, slabFeatures + 300}).Draw(r, "genes"), rapid.Uint64().Draw(r, "seed")
		design.Batches[1].Unmeasured = map[string]float64{"rna": 0.05}
		s := simulate.New(design)
		groups := &frame.Column{Name: "type", Levels: []string{"a", "b", "c"}}
		groups.Codes = append(rapid.SliceOfN(rapid.Int32Range(-1, 2), s.Len()-1, s.Len()-1).Draw(r, "groups"), 1)
		want := map[string][]float64{}
		for _, x := range s.Matrices {
			for row, cell := range x.Cells {
				name := s.Batches[x.Batch].Name + "_" + groups.At(int(cell))
				if want[name] == nil {
					want[name] = make([]float64, design.Genes)
				}
				genes, values := simulate.Counts(x).Row(row)
				for i, gene := range genes {
					want[name][gene] += float64(values[i])
				}
			}
		}

		x, counts, samples := written(t, s, groups)
		for i, sample := range samples[1:] {
			rows := counts[1:]
			for gene, sum := range want[sample[0]] {
				got, common := x[i*design.Genes+gene], s.Matrices[1].Measured[gene]
				if unknown := !common && sample[1] == "batch2"; unknown != math.IsNaN(got) || !unknown && got != sum {
					r.Fatalf("%s, gene %d: X has %g, want %g", sample[0], gene, got, sum)
				}
				if !common {
					continue
				}
				if counts[0][i+1] != sample[0] || rows[0][0] != s.Modalities[0].Features[gene] || rows[0][i+1] != strconv.Itoa(int(sum)) {
					r.Fatalf("%s, gene %d: the table has %q, want %g", sample[0], gene, rows[0], sum)
				}
				rows = rows[1:]
			}
		}
	})
}

func TestSumsStayExactPastFloat32(t *testing.T) {
	s := simulate.New(simulate.Layout(3, "rna"))
	counts := simulate.Counts(s.Matrices[0])
	counts.Reset(counts.Cols)
	for _, value := range []float32{1 << 24, 1 << 24, 1} {
		counts.AppendRow([]int32{0}, []float32{value})
	}
	x, table, _ := written(t, s, s.Cells.Column("batch"))
	if x[0] != 1<<25+1 || table[1][1] != "33554433" {
		t.Errorf("X has %f and the table %s, want 33554433", x[0], table[1][1])
	}
}

func TestSamplesCarryTheSheetsColumns(t *testing.T) {
	design := simulate.Layout(2, "rna", "rna")
	design.Batches[1].Treated = true
	s := simulate.New(design)
	s.Cells.Set(frame.Strings("group", frame.Category, []string{"=young", "=young", "old", "old"}))
	groups := frame.Strings("type", frame.Category, []string{"T", "B", "T", "T"})
	_, _, samples := written(t, s, &groups)
	want := [][]string{
		{"sample", "batch", "group", "n_cells", "type", "condition", "group_input"},
		{"batch1_T", "batch1", "T", "1", "T", "healthy", "'=young"},
		{"batch1_B", "batch1", "B", "1", "B", "healthy", "'=young"},
		{"batch2_T", "batch2", "T", "2", "T", "treated", "old"},
	}
	if !slices.EqualFunc(samples, want, slices.Equal) {
		t.Errorf("got %q, want %q", samples, want)
	}
}
