// Package record stores Go structs in HDF5, under the names in their h5 tags.
//
// A struct is a group, and a slice of structs a group of groups named 0, 1 and
// so on. A [linalg.Dense] is an array with two axes. Nil pointers and empty
// slices are left out, and what a file lacks is read as zero, so that a later
// version can add fields.
package record

import (
	"errors"
	"os"
	"reflect"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Write creates a file whose root holds the fields of the struct that v points to.
func Write(path string, v any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := hdf5.NewWriter(file)
	writeFields(w.Root(), reflect.ValueOf(v).Elem())
	return errors.Join(w.Close(), file.Close())
}

func writeFields(group *hdf5.Object, v reflect.Value) {
	for field, value := range v.Fields() {
		if name := field.Tag.Get("h5"); name != "" {
			write(group, name, value)
		}
	}
}

func write(group *hdf5.Object, name string, v reflect.Value) {
	switch dense, isDense := v.Interface().(*linalg.Dense); {
	case v.Kind() == reflect.Pointer && v.IsNil(), v.Kind() == reflect.Slice && v.Len() == 0:
	case isDense:
		group.Write(name, dense.Data, dense.Rows, dense.Cols)
	case v.Kind() == reflect.Pointer:
		write(group, name, v.Elem())
	case v.Kind() == reflect.Struct:
		writeFields(group.Group(name), v)
	case isList(v):
		for i := range v.Len() {
			write(group.Group(name), strconv.Itoa(i), v.Index(i))
		}
	default:
		group.Write(name, v.Interface())
	}
}

func isList(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && (v.Type().Elem().Kind() == reflect.Struct || v.Type().Elem().Kind() == reflect.Pointer)
}

// Read fills the struct that v points to from a file.
func Read(path string, v any) error {
	file, err := hdf5.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file.Node, reflect.ValueOf(v).Elem())
}

func read(n *store.Node, v reflect.Value) (err error) {
	switch to := v.Addr().Interface().(type) {
	case **linalg.Dense:
		if len(n.Shape) != 2 {
			return n.Errorf("is not a matrix")
		}
		*to = &linalg.Dense{Rows: n.Shape[0], Cols: n.Shape[1]}
		(*to).Data, err = store.ReadAll[float32](n)
	case *[]float32:
		*to, err = store.ReadAll[float32](n)
	case *[]int32:
		*to, err = store.ReadAll[int32](n)
	case *[]string:
		*to, err = n.Strings()
	case *float32:
		*to, err = only(n, store.ReadAll[float32])
	case *float64:
		*to, err = only(n, store.ReadAll[float64])
	case *int:
		*to, err = only(n, store.ReadAll[int])
	case *string:
		*to, err = only(n, (*store.Node).Strings)
	default:
		return readGroup(n, v)
	}
	return err
}

func only[T any](n *store.Node, readAll func(*store.Node) ([]T, error)) (value T, err error) {
	if n.Len() != 1 {
		return value, n.Errorf("is not a single value")
	}
	values, err := readAll(n)
	if err != nil {
		return value, err
	}
	return values[0], nil
}

func readGroup(n *store.Node, v reflect.Value) error {
	member := func(name string, into reflect.Value) error {
		child, err := n.Open(name)
		if err != nil {
			return err
		}
		return read(child, into)
	}
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return read(n, v.Elem())
	case isList(v):
		for i := 0; n.Has(strconv.Itoa(i)); i++ {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			if err := member(strconv.Itoa(i), v.Index(i)); err != nil {
				return err
			}
		}
	default:
		for field, value := range v.Fields() {
			if name := field.Tag.Get("h5"); name != "" && n.Has(name) {
				if err := member(name, value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
