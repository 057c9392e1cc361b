package counttable

import (
	"context"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// openWide opens a table with a row for each cell and a column for each feature, or the other way round.
func (f *file) openWide(ctx context.Context, orientation string) (*format.Matrix, error) {
	rows, err := f.readLabels(ctx)
	if err != nil {
		return nil, err
	}
	columns := &frame.Frame{Index: pick(f.header, f.values)}
	if err := checkText([]byte(strings.Join(f.header, ""))); err != nil {
		return nil, fault.Inputf("%s, line %d: %w", f.path, f.start-1, err)
	}
	rowsAre, err := orient(f.path, orientation, axis{f.header[f.names[0]], rows.Index}, axis{"", columns.Index})
	if err != nil {
		return nil, err
	}
	m := &format.Matrix{Cells: rows, Features: columns}
	note := "took the rows for cells and the columns for features"
	if rowsAre == ofFeatures {
		m.Cells, m.Features, note = columns, rows, "took the rows for features and the columns for cells"
	}
	if orientation == "" {
		m.Notes = []string{note}
	}
	m.Scan = scan.Sorted(m.Cells.Len(), m.Features.Len(), func(ctx context.Context, sorter *scan.Sorter) error {
		return f.addWide(ctx, sorter, rows.Len(), rowsAre)
	})
	return m, nil
}

// readLabels reads the names of the rows, and any further columns that describe them.
func (f *file) readLabels(ctx context.Context) (*frame.Frame, error) {
	labels := slices.Sorted(slices.Values(slices.Concat(f.names, f.others)))
	columns := make([][]string, len(labels))
	err := eachRow(ctx, f, func(texts []string, line []byte) ([]string, error) {
		next := 0
		for _, column := range labels {
			var field []byte
			for ; next <= column; next++ {
				field, line = f.cut(line)
			}
			if err := f.checkLabel(field, column); err != nil {
				return nil, err
			}
			texts = append(texts, string(field))
		}
		return texts, nil
	}, func(texts []string) error {
		for i, text := range texts {
			columns[i%len(columns)] = append(columns[i%len(columns)], text)
		}
		return fault.Input(scan.CheckShape(len(columns[0]), len(f.values)))
	})
	rows := &frame.Frame{}
	for i, column := range labels {
		if column == f.names[0] {
			rows.Index = columns[i]
		} else {
			rows.Set(scan.TextColumn(f.header[column], columns[i]))
		}
	}
	return rows, err
}

// cell is a value in a row of the table, or the end of the row if its column is -1.
type cell struct {
	column int32
	value  float32
}

func (f *file) addWide(ctx context.Context, sorter *scan.Sorter, rows int, rowsAre kind) error {
	place := slices.Repeat([]int32{-1}, len(f.header))
	for i, column := range f.values {
		place[column] = int32(i)
	}
	row := int32(0)
	err := eachRow(ctx, f, func(cells []cell, line []byte) ([]cell, error) { return f.parseWide(cells, line, place) },
		func(cells []cell) error {
			for _, c := range cells {
				switch {
				case c.column < 0 || int(row) >= rows:
					row++
				case rowsAre == ofCells:
					sorter.Add(row, c.column, c.value)
				default:
					sorter.Add(c.column, row, c.value)
				}
			}
			return sorter.Err()
		})
	if err == nil && int(row) != rows {
		return scan.Changed(f.path)
	}
	return err
}

// parseWide adds the values of a line that are not zero. Place gives each column's number among the values, or -1.
func (f *file) parseWide(cells []cell, line []byte, place []int32) ([]cell, error) {
	delimiter := f.delimiter
	for column, to := range place {
		var value float32
		if len(line) > 1 && line[1] == delimiter && line[0]-'0' <= 9 { // nearly all counts are one digit
			value, line = float32(line[0]-'0'), line[2:]
		} else {
			var field []byte
			var err error
			if field, line = f.cut(line); to < 0 {
				continue
			}
			if value, err = f.value(field, column); err != nil {
				return nil, err
			}
		}
		if value != 0 && to >= 0 {
			cells = append(cells, cell{to, value})
		}
	}
	return append(cells, cell{column: -1}), f.checkEnd(line)
}
