// Package store reads hierarchical array stores through one interface.
//
// A store is a tree of groups whose leaves are n-dimensional arrays, and both
// carry attributes. Callers use [Node]; the hdf5 and zarr packages implement
// [Object]. Everything here is safe for concurrent use, and every error is a
// [fault.Input] that names the file and the element.
package store

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// ErrNotFound matches the error for a member, attribute or field that does not exist.
var ErrNotFound = errors.New("not found")

// Object is a group or an array as a file format presents it.
type Object interface {
	// Array returns nil for a group.
	Array() *Array
	Members() ([]string, error)
	// Member returns [ErrNotFound] if there is none of that name.
	Member(name string) (Object, error)
	Attributes() (map[string]*Array, error)
}

// Array is the description and content of an array or attribute. Items are
// counted in row-major order.
type Array struct {
	Shape []int // empty for a scalar
	Type  *Type
	// Items fills dst with the stored bytes of the items from first on.
	Items func(dst []byte, first int) error
	// Texts stands in for Items where strings have no form of a fixed size.
	Texts func(dst []string, first int) error
}

// Node is a group, an array, an attribute or one field of a compound array.
type Node struct {
	File string
	// Path is the place in the file, such as "obs/batch", and "" for the root.
	Path string
	// Shape is empty for a scalar or a group.
	Shape []int
	// Type is nil for a group.
	Type *Type

	array  *Array
	object Object
	limit  int // see MaxDecoded
}

// Root returns the top node of a file that takes size bytes on disk.
func Root(file string, size int64, root Object) (*Node, error) {
	return (&Node{File: file, limit: MaxDecoded(size)}).child("", root, root.Array())
}

func (n *Node) child(path string, object Object, array *Array) (*Node, error) {
	child := &Node{File: n.File, Path: path, array: array, object: object, limit: n.limit}
	if strings.Count(path, "/") >= MaxDepth {
		return nil, child.Errorf("groups are nested more than %d deep", MaxDepth)
	}
	if array != nil {
		child.Shape, child.Type = array.Shape, array.Type
		if _, err := Volume(array.Shape, array.Type.Size); err != nil {
			return nil, child.wrap(err)
		}
	}
	return child, nil
}

// Errorf returns an error for bad input that begins with the node's file and path.
func (n *Node) Errorf(format string, args ...any) error {
	if n.Path == "" {
		return fault.Inputf("%s: %w", n.File, fmt.Errorf(format, args...))
	}
	return fault.Inputf("%s: %s: %w", n.File, n.Path, fmt.Errorf(format, args...))
}

func (n *Node) wrap(err error) error {
	if err == nil {
		return nil
	}
	return n.Errorf("%w", err)
}

// IsGroup reports whether the node holds members and not values.
func (n *Node) IsGroup() bool { return n.array == nil }

// Len returns the number of items: 1 for a scalar and 0 for a group.
func (n *Node) Len() int {
	if n.IsGroup() {
		return 0
	}
	return product(n.Shape)
}

// Members returns the sorted names in a group, and none for an array.
func (n *Node) Members() ([]string, error) {
	if !n.IsGroup() {
		return nil, nil
	}
	names, err := n.object.Members()
	return slices.Sorted(slices.Values(names)), n.wrap(err)
}

// Open returns the node at a relative path such as "raw/var".
func (n *Node) Open(relative string) (*Node, error) {
	for name := range strings.FieldsFuncSeq(relative, func(r rune) bool { return r == '/' }) {
		place := &Node{File: n.File, Path: path.Join(n.Path, name)}
		if !n.IsGroup() {
			return nil, place.wrap(ErrNotFound)
		}
		object, err := n.object.Member(name)
		if err != nil {
			return nil, place.wrap(err)
		}
		if n, err = n.child(place.Path, object, object.Array()); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// Has reports whether a relative path exists. A damaged element does, so that Open reports it.
func (n *Node) Has(relative string) bool {
	_, err := n.Open(relative)
	return !errors.Is(err, ErrNotFound)
}

// Attr returns an attribute, which is read like any array.
func (n *Node) Attr(name string) (*Node, error) {
	var attributes map[string]*Array
	if n.object != nil {
		var err error
		if attributes, err = n.object.Attributes(); err != nil {
			return nil, n.wrap(err)
		}
	}
	if attributes[name] == nil {
		return nil, n.Errorf("attribute %q %w", name, ErrNotFound)
	}
	return n.child(n.Path+"@"+name, nil, attributes[name])
}

// AttrString returns an attribute that holds one string, or "" if there is no such attribute.
func (n *Node) AttrString(name string) (string, error) {
	attribute, err := n.Attr(name)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if attribute.Len() != 1 {
		return "", attribute.Errorf("holds %d values, not one string", attribute.Len())
	}
	texts, err := attribute.Strings()
	if err != nil {
		return "", err
	}
	return texts[0], nil
}

// Field returns one field of a compound array as an array of its own. If the
// field is itself an array, its axes follow those of n.
func (n *Node) Field(name string) (*Node, error) {
	if !n.IsGroup() {
		for _, field := range n.Type.Fields {
			if field.Name == name {
				return n.child(path.Join(n.Path, name), nil, field.of(n.array))
			}
		}
	}
	return nil, n.Errorf("field %q %w", name, ErrNotFound)
}
