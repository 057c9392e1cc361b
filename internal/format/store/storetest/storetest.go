// Package storetest holds the checks that the tests of HDF5 and Zarr share.
package storetest

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// expectation is what the reference library reads from one element, as written by testdata/expect.py.
type expectation struct {
	Path, Attribute string
	Fields          []string
	Members         []string
	Shape           []int
	Kind            string
	Numbers         []float64
	Strings         []string
	Refusal         string
}

// Compare has a Python script fill a folder with stores, each with its expectations
// in <store>.json, and checks what is read from them.
func Compare(t *testing.T, script string, open func(path string) (*store.File, error)) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PYTHONPATH", filepath.Join(testenv.Root(t), "internal", "format", "store", "storetest", "testdata"))
	testenv.Python(t, script, dir)
	lists, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil || len(lists) == 0 {
		t.Fatalf("no expectations in %s (%v)", dir, err)
	}
	for _, list := range lists {
		path := strings.TrimSuffix(list, ".json")
		t.Run(filepath.Base(path), func(t *testing.T) {
			var expected []expectation
			data, err := os.ReadFile(list)
			if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil || len(expected) == 0 {
				t.Fatalf("no expectations (%v)", err)
			}
			file, err := open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			for _, want := range expected {
				err := want.check(file.Node)
				refused := errors.Is(err, fault.ErrInput) && strings.Contains(err.Error(), want.Refusal)
				if want.Refusal == "" && err != nil || want.Refusal != "" && !refused {
					t.Errorf("%s %s %v: got error %v, want %q", want.Path, want.Attribute, want.Fields, err, want.Refusal)
				}
			}
		})
	}
}

func (want expectation) check(root *store.Node) error {
	node, err := root.Open(want.Path)
	if err == nil && want.Attribute != "" {
		node, err = node.Attr(want.Attribute)
	}
	for i := 0; err == nil && i < len(want.Fields); i++ {
		node, err = node.Field(want.Fields[i])
	}
	switch {
	case err != nil:
		return err
	case want.Refusal != "":
		_, err = store.ReadAll[float64](node)
		return err
	case node.IsGroup():
		members, err := node.Members()
		return errors.Join(err, same("members", members, want.Members))
	case !slices.Equal(node.Shape, want.Shape) || node.Len() > 0 && node.Type.Kind.String() != want.Kind:
		return node.Errorf("%v of shape %v, want %s of shape %v", node.Type.Kind, node.Shape, want.Kind, want.Shape)
	case node.Type.Kind == store.String:
		texts, err := node.Strings()
		return errors.Join(err, same("strings", texts, want.Strings))
	}
	numbers, err := store.ReadAll[float64](node)
	return errors.Join(err, same("numbers", numbers, want.Numbers), readInPieces(node, want.Numbers))
}

func readInPieces(node *store.Node, want []float64) error {
	if len(node.Shape) == 0 || len(want) == 0 {
		return nil
	}
	rows, random := node.Shape[0], rand.New(rand.NewPCG(1, 2))
	got, width := make([]float64, len(want)), len(want)/rows
	for lo := 0; lo < rows; {
		hi := min(rows, lo+1+random.IntN(1+rows/4))
		if err := store.Read(node, got[lo*width:hi*width], lo); err != nil {
			return err
		}
		lo = hi
	}
	return same("numbers read in pieces", got, want)
}

func same[T comparable](what string, got, want []T) error {
	if !slices.Equal(got, want) {
		return errors.New("wrong " + what)
	}
	return nil
}

// Walk reads the values of up to a thousand arrays below root, and their
// attributes of the given names. It returns how many nodes it read, and the errors.
func Walk(root *store.Node, attributes ...string) (count int, err error) {
	queue := []*store.Node{root}
	add := func(node *store.Node, failure error) {
		if failure == nil {
			queue = append(queue, node)
		} else if !errors.Is(failure, store.ErrNotFound) {
			err = errors.Join(err, failure)
		}
	}
	for ; count < min(len(queue), 1000); count++ {
		node := queue[count]
		members, failure := node.Members()
		for _, name := range members {
			add(node.Open(name))
		}
		for _, name := range attributes {
			add(node.Attr(name))
		}
		switch {
		case node.IsGroup():
		case node.Type.Kind == store.Compound:
			for _, field := range node.Type.Fields {
				add(node.Field(field.Name))
			}
		case node.Type.Kind == store.String && node.Len() < 1<<17:
			_, failure = node.Strings()
		case node.Type.Kind.IsNumber():
			failure = store.Read(node, make([]float64, min(node.Len(), 1<<17)), 0)
		}
		err = errors.Join(err, failure)
	}
	return count, err
}

// Survive opens and walks a store that may be damaged in any way. Every error
// must blame the input, and memory must stay within a few times the limit for one piece.
func Survive(t *testing.T, size int, open func() (*store.Node, error)) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	root, err := open()
	if err == nil {
		_, err = Walk(root, "a0", "a1")
	}
	if err != nil && !errors.Is(err, fault.ErrInput) {
		t.Errorf("not marked as bad input: %v", err)
	}
	runtime.ReadMemStats(&after)
	if grown := int(after.HeapSys) - int(before.HeapSys); grown > 4*store.MaxDecoded(int64(size)) {
		t.Errorf("the heap grew by %d bytes for %d bytes of input", grown, size)
	}
}
