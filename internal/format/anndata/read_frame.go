package anndata

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// dataFrame is a table in the file: a group of columns or, before anndata 0.7, an array of records.
type dataFrame struct {
	root, node *store.Node
	index      string
	columns    []string
}

// readFrame reads a table of an AnnData, with a note for each column that it passes over.
func readFrame(root *store.Node, path string) (_ *frame.Frame, notes []string, err error) {
	stored, err := openFrame(root, path)
	if err != nil {
		return nil, nil, err
	}
	table := &frame.Frame{}
	if table.Index, err = stored.readIndex(); err != nil {
		return nil, nil, err
	}
	for _, name := range stored.columns {
		column, err := stored.readColumn(name)
		switch {
		case errors.Is(err, scan.ErrUnsupported):
			notes = append(notes, fmt.Sprintf("left out the column %q of %s, whose type is not supported", name, path))
		case err != nil:
			return nil, nil, err
		case column.Len() != table.Len():
			return nil, nil, stored.node.Errorf("column %q has %d values for %d rows; the file is damaged", name, column.Len(), table.Len())
		default:
			table.Set(column)
		}
	}
	return table, notes, nil
}

func openFrame(root *store.Node, path string) (*dataFrame, error) {
	node, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	index, err := node.AttrString("_index")
	if err != nil {
		return nil, err
	}
	var columns []string
	if order, absent := node.Attr("column-order"); absent == nil {
		columns, err = order.Strings()
	} else {
		columns, err = entries(node)
	}
	if err != nil {
		return nil, err
	}
	if !node.IsGroup() && len(columns) > 0 {
		index = columns[0]
	}
	index = cmp.Or(index, "_index")
	columns = slices.DeleteFunc(columns, func(name string) bool { return name == index || name == "__categories" })
	return &dataFrame{root, node, index, columns}, nil
}

func (d *dataFrame) readIndex() ([]string, error) {
	node, err := entry(d.node, d.index)
	if err != nil {
		return nil, err
	}
	return readNames(node)
}

// readNames reads an index or the categories of a column.
func readNames(node *store.Node) ([]string, error) {
	if !node.IsGroup() {
		return scan.Names(node)
	}
	if texts := completeTexts(node); texts != nil {
		return texts, nil
	}
	column, err := readEncoded("", node)
	return scan.Texts(&column), err
}

// completeTexts returns the strings of a sound nullable array that lacks none, or else nil.
// That is how anndata stores names, and numbering them as a column would take longer than reading them.
func completeTexts(group *store.Node) []string {
	values, valuesErr := group.Open("values")
	mask, maskErr := group.Open("mask")
	if valuesErr != nil || maskErr != nil {
		return nil
	}
	texts, valuesErr := values.Strings()
	missing, maskErr := readFlags(mask)
	if valuesErr != nil || maskErr != nil || len(missing) != len(texts) || slices.Contains(missing, true) {
		return nil
	}
	return texts
}

func (d *dataFrame) readColumn(name string) (frame.Column, error) {
	node, err := entry(d.node, name)
	switch {
	case err != nil:
		return frame.Column{}, err
	case node.IsGroup():
		return readEncoded(name, node)
	case len(node.Shape) != 1 || node.Type.Kind != store.String && !node.Type.Kind.IsNumber():
		return frame.Column{}, unsupported(node)
	}
	// Older versions keep a column's codes in its place and its categories elsewhere.
	holder, path := d.node, "__categories/"+name
	if !d.node.IsGroup() {
		holder, path = d.root, "uns/"+name+"_categories"
	}
	if node.Type.Kind == store.String || !holder.Has(path) {
		return scan.Column(name, node)
	}
	categories, err := holder.Open(path)
	if err != nil {
		return frame.Column{}, err
	}
	return readCategorical(name, node, categories)
}

// readEncoded reads a column that is stored as a group of two arrays.
func readEncoded(name string, group *store.Node) (frame.Column, error) {
	encoding, err := group.AttrString(encodingType)
	if err != nil {
		return frame.Column{}, err
	}
	read, parts := readNullable, [2]string{"values", "mask"}
	switch encoding {
	case "categorical":
		read, parts = readCategorical, [2]string{"codes", "categories"}
	case "nullable-integer", "nullable-boolean", "nullable-string-array":
	default:
		return frame.Column{}, unsupported(group)
	}
	first, err := group.Open(parts[0])
	if err != nil {
		return frame.Column{}, err
	}
	second, err := group.Open(parts[1])
	if err != nil {
		return frame.Column{}, err
	}
	return read(name, first, second)
}

func readCategorical(name string, codes, categories *store.Node) (column frame.Column, err error) {
	column = frame.Column{Name: name, Kind: frame.Category}
	if column.Levels, err = readNames(categories); err != nil {
		return frame.Column{}, err
	}
	if column.Codes, err = store.ReadAll[int32](codes); err != nil {
		return frame.Column{}, err
	}
	for row, code := range column.Codes {
		if int(code) >= len(column.Levels) {
			return frame.Column{}, codes.Errorf("row %d has code %d, but there are %d categories; the file is damaged", row+1, code, len(column.Levels))
		}
		column.Codes[row] = max(code, -1) // R's NA is the lowest integer
	}
	return column, nil
}

func readNullable(name string, values, mask *store.Node) (frame.Column, error) {
	column, err := scan.Column(name, values)
	if err != nil {
		return frame.Column{}, err
	}
	missing, err := readFlags(mask)
	if err != nil {
		return frame.Column{}, err
	}
	if len(missing) != column.Len() {
		return frame.Column{}, mask.Errorf("has %d entries for %d values; the file is damaged", len(missing), column.Len())
	}
	for row, isMissing := range missing {
		if isMissing && column.IsNumeric() {
			column.Numbers[row] = math.NaN()
		} else if isMissing {
			column.Codes[row] = -1
		}
	}
	return column, nil
}
