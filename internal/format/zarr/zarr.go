// Package zarr reads Zarr stores of versions 2 and 3, as folders or zip files.
// The specifications are at https://zarr-specs.readthedocs.io.
package zarr

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/store"
)

// The files that describe a node.
const (
	metadataV3   = "zarr.json"
	arrayV2      = ".zarray"
	groupV2      = ".zgroup"
	attributesV2 = ".zattrs"
)

var metadataNames = []string{metadataV3, arrayV2, groupV2}

// Open opens a store for reading.
func Open(path string) (*store.File, error) {
	files, err := openStorage(path)
	if err != nil {
		return nil, fault.Inputf("%s: %w", path, err)
	}
	root, err := open(path, files)
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	return &store.File{Node: root, Closer: files}, nil
}

func open(name string, files storage) (*store.Node, error) {
	root, err := load(files, ".")
	if errors.Is(err, store.ErrNotFound) {
		return nil, fault.Inputf("%s: not a Zarr store: it has no %s or %s", name, metadataV3, groupV2)
	}
	if err != nil {
		return nil, fault.Inputf("%s: %w", name, err)
	}
	return store.Root(name, files.size(), root)
}

// node implements [store.Object].
type node struct {
	files      storage
	dir        string
	array      *store.Array
	attributes func() (map[string]*store.Array, error)
}

// load reads the description of the group or array in a folder.
func load(files storage, dir string) (*node, error) {
	n := &node{files: files, dir: dir}
	for _, name := range metadataNames {
		var m metadata
		err := n.readJSON(name, &m)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && (name == arrayV2 || m.NodeType == "array") {
			n.array, err = n.openArray(&m)
		}
		n.attributes = sync.OnceValues(func() (map[string]*store.Array, error) { return n.readAttributes(&m) })
		return n, err
	}
	return nil, store.ErrNotFound
}

func (n *node) readJSON(name string, into any) error {
	data, err := n.files.read(path.Join(n.dir, name), 0, whole)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func (n *node) Array() *store.Array                          { return n.array }
func (n *node) Attributes() (map[string]*store.Array, error) { return n.attributes() }

func (n *node) Members() ([]string, error) {
	names, err := n.files.folders(n.dir)
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := n.Member(name)
		return errors.Is(err, store.ErrNotFound)
	}), err
}

func (n *node) Member(name string) (store.Object, error) {
	if name == "." || !fs.ValidPath(name) {
		return nil, store.ErrNotFound
	}
	return load(n.files, path.Join(n.dir, name))
}

func (n *node) readAttributes(m *metadata) (map[string]*store.Array, error) {
	if m.Version < 3 {
		if err := n.readJSON(attributesV2, &m.Attributes); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	attributes := map[string]*store.Array{}
	for name, value := range m.Attributes {
		attributes[name] = attribute(value)
	}
	return attributes, nil
}

// attribute presents a JSON string, boolean or number, or a list of one of these, as an array.
func attribute(value json.RawMessage) *store.Array {
	list, shape := value, func(length int) []int { return []int{length} }
	if value[0] != '[' {
		list, shape = slices.Concat([]byte("["), value, []byte("]")), func(int) []int { return nil }
	}
	if texts, ok := listOf[string](list); ok {
		return &store.Array{Shape: shape(len(texts)), Type: &store.Type{Kind: store.String}, Texts: func(dst []string, first int) error {
			copy(dst, texts[first:])
			return nil
		}}
	}
	if flags, ok := listOf[bool](list); ok {
		return store.InMemory(shape(len(flags)), &store.Type{Kind: store.Bool, Size: 1}, store.Bytes(flags))
	}
	if integers, ok := listOf[int64](list); ok {
		return store.InMemory(shape(len(integers)), store.TypeOf[int64](), store.Bytes(integers))
	}
	if reals, ok := listOf[float64](list); ok {
		return store.InMemory(shape(len(reals)), store.TypeOf[float64](), store.Bytes(reals))
	}
	return &store.Array{Type: unreadable}
}

// listOf parses a JSON list that holds only Ts, and no null.
func listOf[T any](list []byte) (values []T, ok bool) {
	var present []*T
	if json.Unmarshal(list, &present) != nil || slices.Contains(present, nil) {
		return nil, false
	}
	for _, value := range present {
		values = append(values, *value)
	}
	return values, true
}
