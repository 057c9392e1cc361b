package scmosaic

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// handMadeResult returns a result of four cells, of which the last two have proteins and lack a gene.
func handMadeResult(t *testing.T) string {
	inputs, dir := t.TempDir(), t.TempDir()
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{
		"samples.csv": "batch,modality,path\none,rna,one.csv\ntwo,rna,two.csv\ntwo,adt,adt.csv\n",
		"one.csv":     "cell,LYZ,CD3E,MS4A1\nAAAAAA,1,0,2\nCCCCCC,0,3,4\n",
		"two.csv":     "cell,CD3E,LYZ\nAAAAAA,5,6\nGGGGGG,7,0\n",
		"adt.csv":     "cell,p4,p8\nGGGGGG,10,11\nAAAAAA,8,9\n",
	} {
		check(os.WriteFile(filepath.Join(inputs, name), []byte(text), 0o666))
	}
	plan, err := mosaic.NewPlan(t.Context(), filepath.Join(inputs, "samples.csv"), mosaic.Options{})
	check(err)
	defer plan.Close()
	check(plan.IngestAll(t.Context(), dir))
	m, err := mosaic.Load(t.Context(), dir)
	check(err)
	points := &linalg.Dense{Rows: 4, Cols: 2, Data: []float32{0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5}}
	chain := &linalg.CSR{Rows: 4, Cols: 4, Ptr: []int{0, 1, 3, 5, 6}, Index: []int32{1, 0, 2, 1, 3, 2}, Value: []float32{1, 1, 2, 2, 3, 3}}
	check(m.Close(), new(result.Run).Write(dir), os.Mkdir(filepath.Join(dir, result.ImputedDir), 0o777),
		anndata.Write(filepath.Join(dir, result.CellsFile), &anndata.Data{
			Obs: m.Cells, Obsp: map[string]*linalg.CSR{result.ConnectivitiesKey: chain},
			Obsm: map[string]*linalg.Dense{result.EmbeddingKey: points, result.UMAPKey: points},
		}))
	w, err := anndata.Create(filepath.Join(dir, result.ImputedDir, "adt.h5ad"))
	check(err)
	features := &frame.Frame{Index: []string{"p4", "p8"}, Columns: []frame.Column{frame.Numbers("accuracy", frame.Float, []float64{0.75, 0.25})}}
	check(w.AppendDense(points), w.Finish(&anndata.Data{Obs: &frame.Frame{Index: m.Cells.Index}, Var: features}), w.Close())
	return dir
}

func TestExportOpensInPython(t *testing.T) {
	dir, out := handMadeResult(t), t.TempDir()
	whole, proteins := filepath.Join(out, "all.h5mu"), filepath.Join(out, "adt.h5ad")
	if err := errors.Join(
		Export(t.Context(), ExportOptions{Result: dir, Output: whole}),
		Export(t.Context(), ExportOptions{Result: dir, Output: proteins, Modality: "adt"}),
	); err != nil {
		t.Fatal(err)
	}
	testenv.Python(t, "testdata/check_export.py", whole, proteins)
}

func TestExportRefusals(t *testing.T) {
	dir, out := handMadeResult(t), t.TempDir()
	for cause, o := range map[string]ExportOptions{
		"must end in .h5mu":            {dir, filepath.Join(out, "all.csv"), ""},
		"choose with --modality":       {dir, filepath.Join(out, "all.h5ad"), ""},
		"it has rna, adt, adt_imputed": {dir, filepath.Join(out, "all.h5ad"), "atac"},
		"is an input":                  {dir, filepath.Join(dir, result.CellsFile), "rna"},
		"not the result":               {out, filepath.Join(out, "all.h5mu"), ""},
	} {
		if err := Export(t.Context(), o); !errors.Is(err, ErrInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want bad input that says %q", err, cause)
		}
	}
	if left, _ := os.ReadDir(out); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}
