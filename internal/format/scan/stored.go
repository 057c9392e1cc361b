package scan

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Values read at a time. Both span many of a file's compressed chunks, since a
// chunk on the border of two blocks may be decoded for each.
const (
	sparseBlock = 1 << 20
	denseBlock  = 1 << 23
)

// maxRepeats bounds the entries of a row, as a multiple of the number of columns.
const maxRepeats = 16

// Stored is a dense or compressed-row matrix in an HDF5 or Zarr store. It is a
// [linalg.RowSource] that checks what it reads.
type Stored struct {
	// ByColumn says that the cells are the stored columns. It does not affect the RowSource.
	ByColumn bool

	rows, cols int
	values     *store.Node
	// indices and ptr are nil if the matrix is dense.
	indices *store.Node
	ptr     []int
}

// Dense opens a two-dimensional array.
func Dense(array *store.Node) (*Stored, error) {
	if len(array.Shape) != 2 || !array.Type.Kind.IsNumber() {
		return nil, array.Errorf("%w: it is not a matrix of numbers", ErrUnsupported)
	}
	s := &Stored{rows: array.Shape[0], cols: array.Shape[1], values: array}
	return s, s.checkShape()
}

// Sparse opens a group of the arrays data, indices and indptr as compressed rows.
func Sparse(group *store.Node, rows, cols int) (*Stored, error) {
	var arrays [3]*store.Node
	for i, name := range []string{"data", "indices", "indptr"} {
		var err error
		if arrays[i], err = group.Open(name); err != nil {
			return nil, err
		}
		if len(arrays[i].Shape) != 1 {
			return nil, arrays[i].Errorf("is not a list of numbers")
		}
	}
	s := &Stored{rows: rows, cols: cols, values: arrays[0], indices: arrays[1]}
	if err := s.checkShape(); err != nil {
		return nil, err
	}
	return s, s.readOffsets(arrays[2])
}

func (s *Stored) checkShape() error {
	if err := CheckShape(s.rows, s.cols); err != nil {
		return s.values.Errorf("%w", err)
	}
	if s.indices == nil && !s.values.CouldHold(4*s.cols) {
		return s.values.Errorf("claims rows of %d values, more than a file of this size can hold", s.cols)
	}
	return nil
}

func (s *Stored) readOffsets(indptr *store.Node) (err error) {
	if indptr.Len() != s.rows+1 {
		return indptr.Errorf("has %d offsets where the shape needs %d; the file is damaged", indptr.Len(), s.rows+1)
	}
	if s.ptr, err = store.ReadAll[int](indptr); err != nil {
		return err
	}
	for i := range s.rows {
		if from, to := s.ptr[i], s.ptr[i+1]; from < 0 || to < from || to-from > maxRepeats*s.cols || !indptr.CouldHold(8*(to-from)) {
			return indptr.Errorf("offset %d goes from %d to %d; the file is damaged, or its writer overflowed 32 bits", i+1, from, to)
		}
	}
	if first, last := s.ptr[0], s.ptr[s.rows]; first != 0 || last > min(s.values.Len(), s.indices.Len()) {
		return indptr.Errorf("runs from %d to %d, but there are %d values and %d indices; the file is damaged",
			first, last, s.values.Len(), s.indices.Len())
	}
	return nil
}

// Dims returns the numbers of rows and columns.
func (s *Stored) Dims() (rows, cols int) { return s.rows, s.cols }

// NonZeros returns the number of stored values.
func (s *Stored) NonZeros() int { return s.offset(s.rows) }

// offset returns the number of values stored before a row.
func (s *Stored) offset(row int) int {
	if s.ptr == nil {
		return row * s.cols
	}
	return s.ptr[row]
}

// rowsFrom returns the end of the block that starts at row lo and has about the given number of values.
func (s *Stored) rowsFrom(lo, values int) int {
	return lo + 1 + sort.Search(s.rows-lo-1, func(i int) bool { return s.offset(lo+1+i)-s.offset(lo) >= values })
}

// ReadRows replaces dst with rows lo to hi.
func (s *Stored) ReadRows(dst *linalg.CSR, lo, hi int) error {
	if s.ptr == nil {
		return s.readDense(dst, lo, hi)
	}
	first := s.ptr[lo]
	resize(dst, hi-lo, s.cols, s.ptr[hi]-first)
	for i := range dst.Ptr {
		dst.Ptr[i] = s.ptr[lo+i] - first
	}
	if err := store.Read(s.indices, dst.Index, first); err != nil {
		return err
	}
	if i := firstOutside(dst.Index, uint32(s.cols)); i >= 0 {
		return s.indices.Errorf("entry %d is %d, outside 0 to %d; the file is damaged", first+i, dst.Index[i], s.cols-1)
	}
	return store.Read(s.values, dst.Value, first)
}

// firstOutside returns the position of the first index that is not in [0, n), or -1.
func firstOutside(index []int32, n uint32) int {
	// Every pass over the counts comes through here, so the usual case takes one branch for eight, and two to a word.
	// An index is outside if it has its top bit, before or after adding the room that n leaves.
	const halves, tops = 1<<32 | 1, 1<<63 | 1<<31
	i, room := 0, uint64(1<<31-n)*halves
	for rest := store.Bytes(index); len(rest) >= 32; rest, i = rest[32:], i+8 {
		order := binary.NativeEndian
		a, b, c, d := order.Uint64(rest), order.Uint64(rest[8:]), order.Uint64(rest[16:]), order.Uint64(rest[24:])
		if (a|b|c|d|(a+room)|(b+room)|(c+room)|(d+room))&tops != 0 {
			break
		}
	}
	if at := slices.IndexFunc(index[i:], func(column int32) bool { return uint32(column) >= n }); at >= 0 {
		return i + at
	}
	return -1
}

// readDense reads the rows into dst.Value and squeezes the zeros out.
func (s *Stored) readDense(dst *linalg.CSR, lo, hi int) error {
	values := resized(dst.Value, (hi-lo)*s.cols)
	if err := store.Read(s.values, values, lo); err != nil {
		return err
	}
	dst.Value = values
	dst.Reset(s.cols)
	for row := range hi - lo {
		for column, value := range values[row*s.cols : (row+1)*s.cols] {
			if math.Float32bits(value)<<1 != 0 {
				dst.Add(int32(column), value)
			}
		}
		dst.EndRow()
	}
	return nil
}

// blocks reads the matrix in parallel, passes each block to prepare, and then to consume in order.
func (s *Stored) blocks(ctx context.Context, prepare func(*linalg.CSR), consume func(first int, block *linalg.CSR) error) error {
	size := sparseBlock
	if s.ptr == nil {
		size = denseBlock
	}
	cuts := []int{0}
	for lo := 0; lo < s.rows; {
		lo = s.rowsFrom(lo, size)
		cuts = append(cuts, lo)
	}
	blocks := make([]linalg.CSR, parallel.Workers())
	return parallel.Ordered(ctx, len(cuts)-1, func(worker, i int) error {
		if err := s.ReadRows(&blocks[worker], cuts[i], cuts[i+1]); err != nil {
			return err
		}
		prepare(&blocks[worker])
		return nil
	}, func(worker, i int) error { return consume(cuts[i], &blocks[worker]) })
}

// Shape returns the numbers of cells and features.
func (s *Stored) Shape() (cells, features int) {
	if s.ByColumn {
		return s.cols, s.rows
	}
	return s.rows, s.cols
}

// Matrix puts names to the values, which are of the given nature.
func (s *Stored) Matrix(cells, features *frame.Frame, nature Nature) (*format.Matrix, error) {
	m := &format.Matrix{Cells: cells, Features: features, Scale: nature.Scale(), Notes: nature.Notes(), Scan: s.scanRows}
	rows, cols := s.Shape()
	if s.ByColumn {
		m.Scan = Sorted(rows, cols, s.addColumns)
	}
	if rows != cells.Len() || cols != features.Len() {
		return nil, s.values.Errorf("is for %d cells and %d features, but the file names %d and %d", rows, cols, cells.Len(), features.Len())
	}
	if s.ptr != nil {
		m.NonZeros = s.NonZeros()
	}
	return m, nil
}

func (s *Stored) scanRows(ctx context.Context, _ string, yield func(*linalg.CSR) error) error {
	return s.blocks(ctx, Tidy, func(_ int, block *linalg.CSR) error { return yield(block) })
}

func (s *Stored) addColumns(ctx context.Context, sorter *Sorter) error {
	return s.blocks(ctx, func(*linalg.CSR) {}, func(first int, block *linalg.CSR) error {
		for row := range block.Rows {
			cells, values := block.Row(row)
			for i, cell := range cells {
				sorter.Add(cell, int32(first+row), values[i])
			}
		}
		return sorter.Err()
	})
}

// Nature judges the values from a sample at the start of the matrix. That may
// hold only rare genes, so it also takes the fullest row, where counts are large.
func (s *Stored) Nature() (Nature, error) {
	var block linalg.CSR
	var sample []float32
	lo := 0
	for size := sampleSize; lo < s.rows && len(sample) < sampleSize/2 && size <= denseBlock; size *= 8 {
		hi := s.rowsFrom(lo, size)
		if err := s.ReadRows(&block, lo, hi); err != nil {
			return 0, err
		}
		sample, lo = append(sample, block.Value...), hi
	}
	if row := s.fullestRow(); row >= lo && row < s.rows {
		if err := s.ReadRows(&block, row, row+1); err != nil {
			return 0, err
		}
		sample = append(sample, block.Value...)
	}
	return Judge(sample), nil
}

func (s *Stored) fullestRow() (fullest int) {
	for row := 1; row < len(s.ptr)-1; row++ {
		if s.ptr[row+1]-s.ptr[row] > s.ptr[fullest+1]-s.ptr[fullest] {
			fullest = row
		}
	}
	return fullest
}

// Shape reads the two lengths of a sparse matrix.
func Shape(node *store.Node) (rows, cols int, err error) {
	if node.Len() != 2 {
		return 0, 0, node.Errorf("has %d numbers where a shape has 2", node.Len())
	}
	var shape [2]int
	err = store.Read(node, shape[:], 0)
	return shape[0], shape[1], err
}
