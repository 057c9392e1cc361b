package anndata

import (
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

var counts = &linalg.CSR{Rows: 3, Cols: 2, Ptr: []int{0, 2, 2, 3}, Index: []int32{0, 1, 1}, Value: []float32{1, 2, 3}}

func example() *Data {
	return &Data{
		Obs: &frame.Frame{Index: []string{"a", "β", "c"}, Columns: []frame.Column{
			{Name: "type", Kind: frame.Category, Codes: []int32{1, -1, 0}, Levels: []string{"B", "T"}},
			frame.Strings("note", frame.Text, []string{"x", "", "<z>"}),
			frame.Numbers("größe", frame.Float, []float64{0.5, 1, 2}),
			frame.Numbers("depth", frame.Integer, []int{1, 2, 3}),
			frame.Flags("doublet", []bool{true, false, false}),
		}},
		Var:  &frame.Frame{Index: []string{"CD3", "CD4"}},
		Obsm: map[string]*linalg.Dense{"X_umap": {Rows: 3, Cols: 2, Data: []float32{1, 2, 3, 4, 5, 6}}},
		Varm: map[string]*linalg.Dense{"loading": {Rows: 2, Cols: 1, Data: []float32{7, 8}}},
		Obsp: map[string]*linalg.CSR{"connectivities": {Rows: 3, Cols: 3, Ptr: []int{0, 1, 1, 2}, Index: []int32{2, 0}, Value: []float32{1, 1}}},
		Uns: map[string]any{
			"neighbors": map[string]any{"k": 30, "method": "umap"},
			"exact":     true, "score": 0.5, "names": []string{"p", "q"}, "sizes": []int{4, 5},
		},
	}
}

func write(t *testing.T, data *Data, fill func(*Writer) error) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.h5ad")
	w, err := Create(path)
	if err == nil {
		err = errors.Join(fill(w), w.Finish(data), w.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func appendSparse(w *Writer) error {
	var block linalg.CSR
	return errors.Join(counts.ReadRows(&block, 0, 1), w.Append(&block), counts.ReadRows(&block, 1, 3), w.Append(&block))
}

func appendDense(w *Writer) error {
	return w.AppendDense(&linalg.Dense{Rows: 3, Cols: 2, Data: []float32{1, 2, 0, 0, 0, 3}})
}

func TestRoundTrip(t *testing.T) {
	for _, fill := range []func(*Writer) error{appendSparse, appendDense} {
		path := write(t, example(), fill)
		if got, err := Read(path); err != nil || !reflect.DeepEqual(got, example()) {
			t.Errorf("got %+v, error %v", got, err)
		}
		file, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var got linalg.CSR
		rows, err := file.Rows()
		if err == nil {
			err = rows.ReadRows(&got, 0, 3)
		}
		if err := errors.Join(err, file.Close()); err != nil || !reflect.DeepEqual(&got, counts) {
			t.Errorf("X is %+v, error %v", got, err)
		}
	}
}

func TestFinishChecksTheShape(t *testing.T) {
	w, err := Create(filepath.Join(t.TempDir(), "test.h5ad"))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(appendSparse(w), appendSparse(w), w.Finish(example()), w.Close()); err == nil || !strings.Contains(err.Error(), "6 x 2") {
		t.Errorf("got %v", err)
	}
}

func TestPythonReadsWhatWeWrite(t *testing.T) {
	data := example()
	data.Obs.Set(frame.Numbers("CD4/CD8", frame.Integer, []float64{1, math.NaN(), 3}))
	data.Obs.Set(frame.Numbers("_index", frame.Boolean, []float64{1, math.NaN(), 0}))
	data.Obs.Set(frame.Strings("", frame.Text, []string{"latin\xe9", "nul\x00", "ok"}))
	withoutX := filepath.Join(t.TempDir(), "bare.h5ad")
	if err := Write(withoutX, &Data{Obs: data.Obs, Obsm: data.Obsm, Obsp: data.Obsp, Uns: data.Uns}); err != nil {
		t.Fatal(err)
	}
	testenv.Python(t, "testdata/check.py", write(t, data, appendSparse), write(t, data, appendDense), withoutX)
}
