package model

import (
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

func integrate(t *testing.T, m *mosaic.Mosaic) (*Model, *Embedding) {
	t.Helper()
	md, err := Fit(t.Context(), m, Options{})
	if err != nil {
		t.Fatal(err)
	}
	projections := make([]*linalg.Dense, len(m.Batches))
	for batch := range projections {
		if projections[batch], err = md.Project(t.Context(), m, batch); err != nil {
			t.Fatal(err)
		}
	}
	embedding, err := md.Embed(t.Context(), m, projections, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return md, embedding
}

func TestLabelsTransferInEveryLayout(t *testing.T) {
	for _, layout := range [][]string{
		{"rna", "rna", "rna"},
		{"rna+atac", "rna+atac"},
		{"rna", "atac"},
		{"rna+atac", "rna+adt", "atac", "adt"},
	} {
		t.Run(strings.Join(layout, ","), func(t *testing.T) {
			s := simulate.New(simulate.Layout(500, layout...))
			_, embedding := integrate(t, s.Mosaic)
			scores, err := evaluate.Score(t.Context(), embedding.Points, nil, s.BatchOfCells(), s.Types.Codes, 0)
			if err != nil {
				t.Fatal(err)
			}
			if scores.Transfer < 0.85 || scores.Mixing < 0.7 {
				t.Errorf("scores %+v", scores)
			}
		})
	}
}

func TestThreadsDoNotChangeTheEmbedding(t *testing.T) {
	m := simulate.New(simulate.Layout(600, "rna+adt", "rna", "atac")).Mosaic
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	_, one := integrate(t, m)
	runtime.GOMAXPROCS(5)
	if _, five := integrate(t, m); !reflect.DeepEqual(one, five) {
		t.Error("embeddings differ")
	}
}

func TestTinyBatchesGiveFinitePointsAndValidFactors(t *testing.T) {
	for _, cells := range []int{1, 2, 5, 40} {
		for _, layout := range [][]string{{"rna"}, {"adt", "adt"}, {"rna", "atac"}, {"rna+adt", "adt"}} {
			_, embedding := integrate(t, simulate.New(simulate.Layout(cells, layout...)).Mosaic)
			if slices.ContainsFunc(embedding.Points.Data, func(x float32) bool { return !(x*x < 1.01) }) {
				t.Fatalf("%d cells of %v: points %v", cells, layout, embedding.Points.Row(0))
			}
			for i := range embedding.Factors.Rows {
				row := embedding.Factors.Row(i)
				if sum := linalg.Sum(row); slices.Min(row) < 0 || !(sum > 0.999 && sum < 1.001) {
					t.Fatalf("%d cells of %v: factors %v", cells, layout, row)
				}
			}
		}
	}
}

func TestAModelIsReadAsItWasWritten(t *testing.T) {
	written, _ := integrate(t, simulate.New(simulate.Layout(100, "rna+atac", "rna", "atac")).Mosaic)
	path := filepath.Join(t.TempDir(), "model.h5")
	if err := written.Write(path); err != nil {
		t.Fatal(err)
	}
	read, err := Read(path)
	if err != nil || !reflect.DeepEqual(read, written) {
		t.Errorf("the model changed (error %v)", err)
	}
}
