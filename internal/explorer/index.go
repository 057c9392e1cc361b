package explorer

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

const (
	// An entry is a row within its slab and a value as a bfloat16, which is good to 0.4%: two bytes each.
	entryBytes  = 4
	maxSlabRows = 1 << 16
	// slabEntries bounds the memory of a thread that builds a slab.
	slabEntries = 1 << 21
)

// featureIndex is a temporary copy of the normalised values, ordered by feature. Counts
// are stored by cell, so without it one gene would take a pass over all of them.
// It is cut into slabs of rows, each of which is turned round in memory.
type featureIndex struct {
	file  *os.File
	size  atomic.Int64
	slabs []slab
}

type slab struct {
	matrix *mosaic.Matrix
	lo, hi int
	// A feature's entries are those from starts[feature] to starts[feature+1], counted from offset in the file.
	offset int64
	starts []uint32
}

func newFeatureIndex(ctx context.Context, m *mosaic.Mosaic) (*featureIndex, error) {
	file, err := os.CreateTemp("", "scmosaic-index-") // readable by this user alone
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Where an open file can be removed, not even a kill leaves it behind.
	x := &featureIndex{file: file, slabs: cutSlabs(m)}

	stage := progress.Begin(ctx, "index", len(x.slabs))
	defer stage.End()
	blocks, buffers := make([]linalg.CSR, parallel.Workers()), make([][]byte, parallel.Workers())
	err = parallel.Try(ctx, len(x.slabs), func(worker, i int) error {
		defer stage.Advance(1)
		s, block := &x.slabs[i], &blocks[worker]
		if err := s.matrix.Values.ReadRows(block, s.lo, s.hi); err != nil {
			return err
		}
		normalize.For(m, s.matrix).Apply(s.lo, block)
		buffers[worker] = s.turnRound(block, buffers[worker])
		return x.store(s, buffers[worker])
	})
	if err != nil {
		return nil, errors.Join(err, x.close())
	}
	return x, nil
}

func cutSlabs(m *mosaic.Mosaic) (slabs []slab) {
	for _, matrix := range m.Matrices {
		// Each slab keeps a number for every feature, so wide matrices get larger ones.
		limit := max(slabEntries, 32*len(matrix.Measured))
		lo, entries := 0, 0
		for row, detected := range matrix.Detected {
			if entries += int(detected); entries >= limit || row+1-lo == maxSlabRows || row+1 == len(matrix.Detected) {
				slabs = append(slabs, slab{matrix: matrix, lo: lo, hi: row + 1})
				lo, entries = row+1, 0
			}
		}
	}
	return slabs
}

// turnRound sorts a block's entries by feature into buffer, by counting.
func (s *slab) turnRound(block *linalg.CSR, buffer []byte) []byte {
	starts := make([]uint32, block.Cols+2)
	for _, feature := range block.Index {
		starts[feature+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	size := entryBytes * len(block.Index)
	buffer, next := slices.Grow(buffer[:0], size)[:size], starts[1:]
	for row := range block.Rows {
		features, values := block.Row(row)
		for i, feature := range features {
			rounded := (math.Float32bits(values[i]) + 0x8000) &^ 0xffff
			binary.LittleEndian.PutUint32(buffer[entryBytes*next[feature]:], rounded|uint32(row))
			next[feature]++
		}
	}
	s.starts = starts // Each feature's next place has moved on to the start of the following one.
	return buffer
}

func (x *featureIndex) store(s *slab, entries []byte) error {
	s.offset = x.size.Add(int64(len(entries))) - int64(len(entries))
	if _, err := x.file.WriteAt(entries, s.offset); err != nil {
		return fmt.Errorf("the explorer needs half as much temporary space as counts/ takes (TMPDIR says where): %w", err)
	}
	return nil
}

// read puts a feature's non-zeros into values, which has a place for each cell.
func (x *featureIndex) read(ctx context.Context, modality, feature int, values []float32) error {
	return parallel.Try(ctx, len(x.slabs), func(_, i int) error {
		s := &x.slabs[i]
		if s.matrix.Modality != modality {
			return nil
		}
		entries := make([]byte, entryBytes*(s.starts[feature+1]-s.starts[feature]))
		if _, err := x.file.ReadAt(entries, s.offset+entryBytes*int64(s.starts[feature])); err != nil {
			return err
		}
		for ; len(entries) > 0; entries = entries[entryBytes:] {
			entry := binary.LittleEndian.Uint32(entries)
			values[s.matrix.Cells[s.lo+int(entry&0xffff)]] = math.Float32frombits(entry &^ 0xffff)
		}
		return nil
	})
}

func (x *featureIndex) close() error {
	err := x.file.Close()
	_ = os.Remove(x.file.Name()) // It is still there on Windows only.
	return err
}
