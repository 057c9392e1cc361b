package record

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

type tree struct {
	Name     string        `h5:"name"`
	Count    int           `h5:"count"`
	Rows     []int32       `h5:"rows"`
	Matrix   *linalg.Dense `h5:"matrix"`
	Children []*tree       `h5:"children"`
}

func written(t *testing.T, v any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "record.h5")
	if err := Write(path, v); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARecordIsReadAsItWasWritten(t *testing.T) {
	want, got := &tree{Name: "γδ T", Rows: []int32{4, 1}, Matrix: linalg.Identity(3).Slice(0, 2)}, &tree{}
	// Past ten, the order of the names is no longer that of the list.
	for i := range 12 {
		want.Children = append(want.Children, &tree{Count: i})
	}
	if err := Read(written(t, want), got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestAFieldOfAnotherShapeIsNamed(t *testing.T) {
	path := written(t, &struct {
		Matrix []float32 `h5:"matrix"`
	}{[]float32{1, 2}})
	if err := Read(path, &tree{}); err == nil || !strings.Contains(err.Error(), "matrix") {
		t.Errorf("error %v", err)
	}
}
