package geneset

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/names"
)

func isGMT(path string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(path))+".", ".gmt.")
}

// dropFraming removes comments, titles and the row numbers of R and pandas from a table without headings.
func (f *File) dropFraming() {
	rows := slices.DeleteFunc(f.table.Rows, func(row table.Row) bool { return strings.HasPrefix(row.At(0), "#") })
	rows = rows[max(slices.IndexFunc(rows, func(row table.Row) bool { return len(row.Fields) > 1 }), 0):]
	if f.table.Rows = rows; len(rows) < 3 || isGMT(f.table.Path) {
		return
	}
	first, err := strconv.Atoi(rows[1].At(0))
	for i, row := range rows[1:] {
		if err != nil || row.At(0) != strconv.Itoa(first+i) {
			return
		}
	}
	if rows[0].At(0) == "" {
		rows[0].Fields = rows[0].Fields[1:]
	} else if len(rows[0].Fields) != len(rows[1].Fields)-1 || rows[0].At(0) == strconv.Itoa(first-1) {
		return // The numbers name sets.
	}
	for i := range rows[1:] {
		rows[i+1].Fields = rows[i+1].Fields[1:]
	}
}

// readBare reads the layouts without known headings. Names of sets are where the fewest features are.
func (f *File) readBare(isFeature func(string) bool) (members, error) {
	rows := f.table.Rows
	share := func(fields []string) float64 {
		count := 0
		for _, field := range fields {
			if first, _, _ := strings.Cut(field, ","); isFeature(strings.TrimSpace(first)) {
				count++
			}
		}
		return float64(count) / float64(max(len(fields), 1))
	}
	width := len(slices.MaxFunc(rows, func(a, b table.Row) int { return cmp.Compare(len(a.Fields), len(b.Fields)) }).Fields)
	left, second := column(rows, 0), column(rows, 1)
	switch {
	case width == 1:
		name, _, _ := strings.Cut(filepath.Base(f.table.Path), ".")
		return members{}.with(name, left), nil
	case isGMT(f.table.Path) && width > 2:
	case width == 2 && len(rows) > 1 && repeats(left):
		return pairs(left, second), nil
	case width == 2 && len(rows) > 1 && repeats(second):
		return pairs(second, left), nil
	case len(rows[0].Fields) < width || len(rows) == 1:
	default:
		down, across := share(left[1:]), share(rows[0].Fields[1:])
		if down > across || down == across && slices.Contains(left[1:], "") {
			return f.byColumn()
		}
		if down == across && down > 0 {
			return nil, fault.Inputf("%s could have a set in each row (%s) or in each column (%s); save it as GMT, or with the columns set and gene",
				f.table.Path, names.Examples(left), names.Examples(rows[0].Fields))
		}
	}
	// GMT has a description after the name, but sets typed by hand often lack it.
	described := width > 2 && (share(second) <= 0.5 || slices.Equal(left, second))
	if described && !isGMT(f.table.Path) {
		described = share(second) == 0
	} else if !described && width > 2 && isGMT(f.table.Path) {
		f.notef("the second column, which in GMT is a description, holds features (%s) and was read as members", names.Examples(second))
	}
	return f.byRow(described)
}

func (m members) with(set string, fields []string) members {
	m.add(set, fields...)
	return m
}

func column(rows []table.Row, i int) []string {
	fields := make([]string, len(rows))
	for r, row := range rows {
		fields[r] = row.At(i)
	}
	return fields
}

// repeats reports whether a column has so few distinct values that it names sets.
func repeats(fields []string) bool {
	filled := slices.DeleteFunc(slices.Sorted(slices.Values(fields)), isMissing)
	return 4*len(slices.Compact(filled)) <= 3*len(filled) && len(filled) > 0
}

func pairs(sets, fields []string) members {
	found := members{}
	for i, set := range sets {
		if set != "" {
			found.add(set, fields[i])
		}
	}
	return found
}

func (f *File) byRow(described bool) (members, error) {
	found, first := members{}, 1
	if described {
		first = 2
	}
	for _, row := range f.table.Rows {
		if row.At(0) == "" {
			return nil, f.table.Errorf(row, "a set has no name")
		}
		found.add(row.At(0), row.Fields[min(first, len(row.Fields)):]...)
	}
	return found, nil
}

func (f *File) byColumn() (members, error) {
	found, header := members{}, f.table.Rows[0]
	for _, row := range f.table.Rows[1:] {
		if slices.Equal(row.Fields, header.Fields) {
			continue
		}
		for i, field := range row.Fields {
			if header.At(i) == "" && field != "" {
				return nil, f.table.Errorf(row, "%q is in a column without a heading to name its set", field)
			}
			found.add(header.At(i), field)
		}
	}
	return found, nil
}
