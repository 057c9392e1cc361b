package report

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// A column with more levels than maxLevels, such as one of barcodes, is no use as colours.
const maxLevels = 1000

// Composition is counted for each pair of the first few columns that have few levels.
const (
	maxCrossedColumns = 12
	maxCrossedLevels  = 120
)

// Drawable returns a column as the page has it, with flags as categories and
// no level that is empty, or nil if there is nothing to draw.
func Drawable(c *frame.Column) *frame.Column {
	if c.Kind == frame.Boolean {
		flags := &frame.Column{Name: c.Name, Levels: []string{"false", "true"}, Codes: make([]int32, c.Len())}
		for cell, flag := range c.Numbers {
			if flags.Codes[cell] = int32(flag); math.IsNaN(flag) {
				flags.Codes[cell] = -1
			}
		}
		c = flags
	}
	if c.IsNumeric() {
		if !slices.ContainsFunc(c.Numbers, func(v float64) bool { return !math.IsNaN(v) }) {
			return nil
		}
		return c
	}
	if c = withoutEmptyLevels(c); len(c.Levels) == 0 || len(c.Levels) > maxLevels {
		return nil
	}
	return c
}

func withoutEmptyLevels(c *frame.Column) *frame.Column {
	counts := countLevels(c)
	if !slices.Contains(counts, 0) {
		return c
	}
	used, renumbered := &frame.Column{Name: c.Name, Codes: slices.Clone(c.Codes)}, make([]int32, len(counts))
	for level, count := range counts {
		if count > 0 {
			renumbered[level], used.Levels = int32(len(used.Levels)), append(used.Levels, c.Levels[level])
		}
	}
	for cell, code := range used.Codes {
		if code >= 0 {
			used.Codes[cell] = renumbered[code]
		}
	}
	return used
}

func countLevels(c *frame.Column) []int {
	counts := make([]int, len(c.Levels))
	for _, code := range c.Codes {
		if code >= 0 {
			counts[code]++
		}
	}
	return counts
}

// PackColumn packs a column's numbers or codes.
func PackColumn(c *frame.Column) *Packed {
	if c.IsNumeric() {
		return Pack(c.Numbers, Fine)
	}
	codes := make([]float32, len(c.Codes))
	for cell, code := range c.Codes {
		if codes[cell] = float32(code); code < 0 {
			codes[cell] = float32(math.NaN())
		}
	}
	if len(c.Levels) < math.MaxUint8 {
		return Pack(codes, Coarse)
	}
	return Pack(codes, Fine)
}

// drawableColumns returns the columns that the page offers: the leading ones, then the rest in their order.
func drawableColumns(obs *frame.Frame, leading []string) []*frame.Column {
	columns := make([]*frame.Column, len(obs.Columns))
	parallel.For(len(columns), func(i int) {
		if obs.Columns[i].Name != "barcode" {
			columns[i] = Drawable(&obs.Columns[i])
		}
	})
	columns = slices.DeleteFunc(columns, func(c *frame.Column) bool { return c == nil })
	// As unsigned, the -1 of a column that does not lead comes last.
	rank := func(c *frame.Column) int { return int(uint16(slices.Index(leading, c.Name))) }
	slices.SortStableFunc(columns, func(a, b *frame.Column) int { return rank(a) - rank(b) })
	return columns
}

func crosstabs(columns []*frame.Column) []Crosstab {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *frame.Column) bool {
		return len(c.Levels) < 2 || len(c.Levels) > maxCrossedLevels
	})
	var pairs [][2]*frame.Column
	for i, b := range columns[:min(len(columns), maxCrossedColumns)] {
		for _, a := range columns[:i] {
			pairs = append(pairs, [2]*frame.Column{a, b})
		}
	}
	tables := make([]Crosstab, len(pairs))
	parallel.For(len(pairs), func(i int) { tables[i] = crosstab(pairs[i][0], pairs[i][1]) })
	return tables
}

func crosstab(a, b *frame.Column) Crosstab {
	counts := make([]int, len(a.Levels)*len(b.Levels))
	for cell, row := range a.Codes {
		if column := b.Codes[cell]; row >= 0 && column >= 0 {
			counts[int(row)*len(b.Levels)+int(column)]++
		}
	}
	return Crosstab{a.Name, b.Name, slices.Collect(slices.Chunk(counts, len(b.Levels)))}
}
