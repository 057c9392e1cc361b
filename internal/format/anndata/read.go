package anndata

import (
	"errors"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

func unsupported(node *store.Node) error {
	if encoding, err := node.AttrString(encodingType); err == nil && encoding != "" {
		return node.Errorf("%w (encoding %q)", scan.ErrUnsupported, encoding)
	}
	return node.Errorf("%w", scan.ErrUnsupported)
}

// member opens an entry of a mapping, which before anndata 0.7 could be an array of records.
func member(parent *store.Node, mapping, name string) (*store.Node, error) {
	node, err := parent.Open(mapping)
	if err != nil {
		return nil, err
	}
	return entry(node, name)
}

func entry(node *store.Node, name string) (*store.Node, error) {
	if node.IsGroup() {
		return node.Open(name)
	}
	return node.Field(name)
}

// entries returns the names in a group or an array of records.
func entries(node *store.Node) ([]string, error) {
	if node.IsGroup() {
		return node.Members()
	}
	var names []string
	for _, field := range node.Type.Fields {
		names = append(names, field.Name)
	}
	return names, nil
}

// keys returns the names in a mapping, which may be absent.
func keys(parent *store.Node, mapping string) ([]string, error) {
	if !parent.Has(mapping) {
		return nil, nil
	}
	node, err := parent.Open(mapping)
	if err != nil {
		return nil, err
	}
	return entries(node)
}

// readMapping reads the entries of a mapping that read supports.
func readMapping[T any](parent *store.Node, mapping string, read func(*store.Node) (T, error)) (map[string]T, error) {
	names, err := keys(parent, mapping)
	if err != nil {
		return nil, err
	}
	values := map[string]T{}
	for _, name := range names {
		node, err := member(parent, mapping, name)
		if err != nil {
			return nil, err
		}
		if value, err := read(node); err == nil {
			values[name] = value
		} else if !errors.Is(err, scan.ErrUnsupported) {
			return nil, err
		}
	}
	return values, nil
}

// readValue reads an entry of uns.
func readValue(node *store.Node) (any, error) {
	if node.IsGroup() {
		if encoding, err := node.AttrString(encodingType); err != nil || encoding != "" && encoding != "dict" {
			return nil, unsupported(node)
		}
		return readMapping(node, "", readValue)
	}
	switch kind := node.Type.Kind; {
	case len(node.Shape) > 1 || kind != store.String && !kind.IsNumber():
		return nil, unsupported(node)
	case kind == store.String:
		texts, err := node.Strings()
		return scalarOrSlice(node, texts), err
	case kind == store.Float:
		numbers, err := store.ReadAll[float64](node)
		return scalarOrSlice(node, numbers), err
	case kind == store.Bool:
		flags, err := readFlags(node)
		return scalarOrSlice(node, flags), err
	default:
		numbers, err := store.ReadAll[int](node)
		return scalarOrSlice(node, numbers), err
	}
}

func scalarOrSlice[T any](node *store.Node, values []T) any {
	if len(node.Shape) == 0 && len(values) == 1 {
		return values[0]
	}
	return values
}

func readFlags(node *store.Node) ([]bool, error) {
	numbers, err := store.ReadAll[uint8](node)
	flags := make([]bool, len(numbers))
	for i, number := range numbers {
		flags[i] = number != 0
	}
	return flags, err
}

func readDense(node *store.Node) (*linalg.Dense, error) {
	if len(node.Shape) != 2 || !node.Type.Kind.IsNumber() {
		return nil, unsupported(node)
	}
	values, err := store.ReadAll[float32](node)
	return &linalg.Dense{Rows: node.Shape[0], Cols: node.Shape[1], Data: values}, err
}

func readSparse(node *store.Node) (*linalg.CSR, error) {
	source, err := openRows(node)
	if err != nil {
		return nil, err
	}
	rows, _ := source.Dims()
	var whole linalg.CSR
	return &whole, source.ReadRows(&whole, 0, rows)
}

func openRows(node *store.Node) (linalg.RowSource, error) {
	stored, err := openMatrix(node)
	if err != nil {
		return nil, err
	}
	if stored.ByColumn {
		return nil, unsupported(node)
	}
	return stored, nil
}

// openMatrix opens a dense, CSR or CSC matrix.
func openMatrix(node *store.Node) (*scan.Stored, error) {
	if !node.IsGroup() {
		return scan.Dense(node)
	}
	formatName, shapeName := encodingType, "shape"
	if _, err := node.Attr("h5sparse_format"); err == nil { // before anndata 0.7
		formatName, shapeName = "h5sparse_format", "h5sparse_shape"
	}
	encoding, err := node.AttrString(formatName)
	if err != nil {
		return nil, err
	}
	if encoding = strings.TrimSuffix(encoding, "_matrix"); encoding != "csr" && encoding != "csc" {
		return nil, unsupported(node)
	}
	shape, err := node.Attr(shapeName)
	if err != nil {
		return nil, err
	}
	rows, cols, err := scan.Shape(shape)
	if err != nil {
		return nil, err
	}
	if encoding == "csr" {
		return scan.Sparse(node, rows, cols)
	}
	stored, err := scan.Sparse(node, cols, rows)
	if err != nil {
		return nil, err
	}
	stored.ByColumn = true
	return stored, nil
}
