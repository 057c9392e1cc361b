package mosaic

import (
	"sync"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// columnMap moves a file's columns to those of its modality. It is safe for concurrent use.
type columnMap struct {
	to    []int32 // or -1 to drop the column
	width int
	// oneToOne means that no column is dropped or added to another, and identity that none moves.
	oneToOne, identity bool
	slots              sync.Pool // of *[]int32: where each new column was last written
}

func newColumnMap(to []int32, width int) *columnMap {
	c := &columnMap{to: to, width: width, oneToOne: countTrue(marked(to, width)) == len(to), identity: true}
	for i, column := range to {
		c.identity = c.identity && int(column) == i
	}
	if c.identity {
		c.to = nil // a hundred batches of peaks would add up
	}
	c.slots.New = func() any { return new(make([]int32, width)) }
	return c
}

// apply works in place.
func (c *columnMap) apply(block *linalg.CSR) {
	block.Cols = c.width
	switch {
	case c.identity:
	case c.oneToOne:
		for i, column := range block.Index {
			block.Index[i] = c.to[column]
		}
	default:
		c.merge(block)
	}
}

// merge adds up the entries that land in one column. A slot is never cleared: it counts only if it points, within the row, at its own column.
func (c *columnMap) merge(block *linalg.CSR) {
	pooled := c.slots.Get().(*[]int32)
	defer c.slots.Put(pooled)
	slots, from, end := *pooled, 0, 0
	for row := range block.Rows {
		start := end
		for ; from < block.Ptr[row+1]; from++ {
			column := c.to[block.Index[from]]
			if column < 0 {
				continue
			}
			if at := start + int(slots[column]); at < end && block.Index[at] == column {
				block.Value[at] += block.Value[from]
				continue
			}
			slots[column], block.Index[end], block.Value[end] = int32(end-start), column, block.Value[from]
			end++
		}
		block.Ptr[row+1] = end
	}
	block.Index, block.Value = block.Index[:end], block.Value[:end]
}

// mappedRows presents a file of counts in the columns of its modality.
type mappedRows struct {
	linalg.RowSource
	columns *columnMap
}

func (m mappedRows) Dims() (rows, cols int) {
	rows, _ = m.RowSource.Dims()
	return rows, m.columns.width
}

func (m mappedRows) ReadRows(dst *linalg.CSR, lo, hi int) error {
	err := m.RowSource.ReadRows(dst, lo, hi)
	if err == nil {
		m.columns.apply(dst)
	}
	return err
}
