package mosaic

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Sample picks at most limit cells, in rising order and always the same. It first
// takes up to floor cells of each group and of each batch, so that small ones survive.
func (m *Mosaic) Sample(groups *frame.Column, limit, floor int) []int32 {
	cells := linalg.Sequence(m.Len())
	if len(cells) <= limit {
		return cells
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	floor = min(floor, limit/(len(groups.Levels)+1+len(m.Batches)))
	ofGroup, ofBatch, batches := make([]int, len(groups.Levels)+1), make([]int, len(m.Batches)), m.BatchOfCells()
	kept := 0
	for i, cell := range cells {
		if group, batch := groups.Codes[cell]+1, batches[cell]; ofGroup[group] < floor || ofBatch[batch] < floor {
			ofGroup[group]++
			ofBatch[batch]++
			cells[kept], cells[i] = cell, cells[kept]
			kept++
		}
	}
	slices.Sort(cells[:limit])
	return cells[:limit]
}

// Take returns a view of the mosaic with only the given cells, which must rise,
// and without their table. It reads its values from m, and needs no closing.
func (m *Mosaic) Take(cells []int32) *Mosaic {
	taken := &Mosaic{Modalities: m.Modalities, Links: m.Links}
	for _, batch := range m.Batches {
		batch.First, _ = slices.BinarySearch(cells, int32(batch.First))
		batch.End, _ = slices.BinarySearch(cells, int32(batch.End))
		taken.Batches = append(taken.Batches, batch)
	}
	for _, matrix := range m.Matrices {
		part, rows, row := *matrix, []int32(nil), 0
		part.Cells, part.Depth, part.Detected = nil, nil, nil
		for cell := taken.Batches[matrix.Batch].First; cell < taken.Batches[matrix.Batch].End; cell++ {
			for row < len(matrix.Cells) && matrix.Cells[row] < cells[cell] {
				row++
			}
			if row < len(matrix.Cells) && matrix.Cells[row] == cells[cell] {
				rows, part.Cells = append(rows, int32(row)), append(part.Cells, int32(cell))
				part.Depth, part.Detected = append(part.Depth, matrix.Depth[row]), append(part.Detected, matrix.Detected[row])
			}
		}
		if len(rows) < len(matrix.Cells) {
			part.Values = someRows{matrix.Values, rows, part.Detected}
		}
		if len(rows) > 0 {
			taken.Matrices = append(taken.Matrices, &part)
		}
	}
	return taken
}

// someRows is a [linalg.RowSource] over chosen rows of another.
type someRows struct {
	source         linalg.RowSource
	rows, detected []int32
}

func (s someRows) Dims() (rows, cols int) {
	_, cols = s.source.Dims()
	return len(s.rows), cols
}

func (s someRows) NonZeros() (total int) {
	for _, n := range s.detected {
		total += int(n)
	}
	return total
}

// entriesPerRead is the number of entries that take as long to read as it takes to begin a read.
const entriesPerRead = 2048

func (s someRows) ReadRows(dst *linalg.CSR, lo, hi int) error {
	height, cols := s.source.Dims()
	entries := 0
	for _, n := range s.detected[lo:hi] {
		entries += int(n)
	}
	dst.Reset(cols)
	dst.Index, dst.Value = slices.Grow(dst.Index, entries), slices.Grow(dst.Value, entries)
	run := linalg.SpareBlocks.Get().(*linalg.CSR)
	defer linalg.SpareBlocks.Put(run)
	// Short gaps are read through.
	maxStep := 1 + int32(min(entriesPerRead*height/(s.source.NonZeros()+1), 16))
	for rows := s.rows[lo:hi]; len(rows) > 0; {
		length := 1
		for length < len(rows) && rows[length] > rows[length-1] && rows[length]-rows[length-1] <= maxStep {
			length++
		}
		if err := s.source.ReadRows(run, int(rows[0]), int(rows[length-1])+1); err != nil {
			return err
		}
		for _, row := range rows[:length] {
			dst.AppendRow(run.Row(int(row - rows[0])))
		}
		rows = rows[length:]
	}
	return nil
}
