package scan

import (
	"strconv"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// Column reads an array of text, numbers or booleans as a column of a table.
func Column(name string, array *store.Node) (frame.Column, error) {
	if array.IsGroup() || array.Type.Kind == store.String {
		texts, err := array.Strings()
		return TextColumn(name, texts), err
	}
	numbers, err := store.ReadAll[float64](array)
	column := frame.Column{Name: name, Kind: frame.Integer, Numbers: numbers}
	switch {
	case array.Type.Kind == store.Float:
		column.Kind = frame.Float
	case array.Type.Kind == store.Bool:
		column.Kind = frame.Boolean
	case array.Type.Enum != nil: // a factor written from R
		texts := make([]string, len(numbers))
		for i, number := range numbers {
			texts[i] = array.Type.Enum[int64(number)]
		}
		column = TextColumn(name, texts)
	}
	return column, err
}

// TextColumn makes a column of strings, which is a category unless they seldom repeat.
func TextColumn(name string, texts []string) frame.Column {
	column := frame.Strings(name, frame.Category, texts)
	if 2*len(column.Levels) > len(texts) {
		column.Kind = frame.Text
	}
	return column
}

// Names reads an array of text or numbers as names.
func Names(array *store.Node) ([]string, error) {
	if array.IsGroup() || array.Type.Kind == store.String {
		return array.Strings()
	}
	column, err := Column("", array)
	return Texts(&column), err
}

// Texts returns the values of a column as text.
func Texts(column *frame.Column) []string {
	texts := make([]string, column.Len())
	for i := range texts {
		texts[i] = column.At(i)
	}
	return texts
}

// Numbered names n things that have no names, from 0 on as anndata does.
func Numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}
