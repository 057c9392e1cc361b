// Package frame holds the tables that describe cells or features: AnnData's obs and var.
package frame

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Frame is a table with named rows and columns of equal length.
type Frame struct {
	Index   []string
	Columns []Column
}

// Len returns the number of rows.
func (f *Frame) Len() int { return len(f.Index) }

// Column returns the column of that name, or nil.
func (f *Frame) Column(name string) *Column {
	i := slices.IndexFunc(f.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return &f.Columns[i]
}

// Set adds a column, or replaces the one of the same name.
func (f *Frame) Set(c Column) {
	if old := f.Column(c.Name); old != nil {
		*old = c
		return
	}
	f.Columns = append(f.Columns, c)
}

// Take returns the given rows as a new frame.
func (f *Frame) Take(rows []int32) *Frame {
	taken := &Frame{Index: linalg.Pick(f.Index, rows)}
	for _, c := range f.Columns {
		taken.Columns = append(taken.Columns, c.Take(rows))
	}
	return taken
}
