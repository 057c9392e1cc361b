package anndata

import (
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// writeFrame writes a table. A nil one has no rows.
func writeFrame(group *hdf5.Object, table *frame.Frame) {
	if table == nil {
		table = &frame.Frame{}
	}
	encoded(group, "dataframe", "0.2.0").SetAttr("_index", "_index")
	writeStrings(group, "_index", table.Index)
	names := []string{}
	for _, column := range table.Columns {
		name := elementName(column.Name)
		for name == "_index" || slices.Contains(names, name) {
			name += "_"
		}
		names = append(names, name)
		writeColumn(group, name, &column)
	}
	group.SetAttr("column-order", names)
}

// elementName returns the nearest name that HDF5 allows.
func elementName(name string) string {
	if name == "" || name == "." {
		return "unnamed"
	}
	return strings.ReplaceAll(storable(name), "/", "_")
}

// storable replaces the bytes at which Python's reader would stop or fail.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func writeStrings(group *hdf5.Object, name string, texts []string) {
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i] = storable(text)
	}
	encoded(group.Write(name, clean), "string-array", "0.2.0")
}

func writeColumn(group *hdf5.Object, name string, column *frame.Column) {
	switch {
	case column.Kind == frame.Float:
		writeArray(group, name, column.Numbers)
	case column.Kind == frame.Integer:
		writeNullable(group, name, "nullable-integer", column.Numbers, func(number float64) int64 { return int64(number) })
	case column.Kind == frame.Boolean:
		writeNullable(group, name, "nullable-boolean", column.Numbers, func(number float64) bool { return number != 0 })
	case column.Kind == frame.Text && !slices.Contains(column.Codes, -1):
		writeStrings(group, name, scan.Texts(column))
	default: // also for text with gaps, since only recent versions read nullable strings
		categorical := encoded(group.Group(name), "categorical", "0.2.0")
		categorical.SetAttr("ordered", false)
		writeStrings(categorical, "categories", column.Levels)
		writeArray(categorical, "codes", column.Codes)
	}
}

// writeNullable writes a plain array if no number is missing, and otherwise one with a mask.
func writeNullable[T any](group *hdf5.Object, name, encoding string, numbers []float64, convert func(float64) T) {
	values, missing := make([]T, len(numbers)), make([]bool, len(numbers))
	for i, number := range numbers {
		if missing[i] = math.IsNaN(number); !missing[i] {
			values[i] = convert(number)
		}
	}
	if !slices.Contains(missing, true) {
		writeArray(group, name, values)
		return
	}
	nullable := encoded(group.Group(name), encoding, "0.1.0")
	writeArray(nullable, "values", values)
	writeArray(nullable, "mask", missing)
}
