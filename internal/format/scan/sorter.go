package scan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	bandRows    = 256     // rows that are put in order together, in memory
	heldEntries = 1 << 21 // entries that are gathered before they go to disk
	entryWords  = 3       // an entry is its row, its column and the bits of its value
)

// A Sorter takes the entries of a matrix in any order and gives back its rows,
// in bounded memory. It is a distribution sort: each full buffer is grouped by
// band of rows and written to a temporary file, and each band is then collected
// and sorted by counting.
type Sorter struct {
	scratch       string
	limit         int
	held, grouped []uint32
	spans         [][]span // for each band, its pieces in the file
	file          *os.File
	words         int // in the file
	err           error
}

// span is a range of words.
type span struct{ from, to int }

// NewSorter returns a sorter that keeps its file in the folder scratch. The caller must close it.
func NewSorter(scratch string) *Sorter {
	return &Sorter{scratch: scratch, limit: heldEntries * entryWords}
}

// Sorted returns the [Func] of the matrix whose entries fill adds.
func Sorted(rows, cols int, fill func(context.Context, *Sorter) error) Func {
	return func(ctx context.Context, scratch string, yield func(*linalg.CSR) error) (err error) {
		sorter := NewSorter(scratch)
		defer func() { err = errors.Join(err, sorter.Close()) }()
		if err := fill(ctx, sorter); err != nil {
			return err
		}
		return sorter.Rows(ctx, rows, cols, yield)
	}
}

// Add takes one entry, which must lie within the matrix. A failure is kept for [Sorter.Err].
func (s *Sorter) Add(row, column int32, value float32) {
	if len(s.held) == cap(s.held) {
		s.makeRoom()
	}
	s.held = append(s.held, uint32(row), uint32(column), math.Float32bits(value))
}

// Err returns the first failure to write the temporary file.
func (s *Sorter) Err() error { return s.err }

func (s *Sorter) makeRoom() {
	if len(s.held) < s.limit {
		s.held = append(make([]uint32, 0, min(8*len(s.held)+1024*entryWords, s.limit)), s.held...)
		return
	}
	if s.err == nil {
		if err := s.spill(); err != nil {
			s.err = fmt.Errorf("sorting counts by cell: %w", err)
		}
	}
	s.held = s.held[:0]
}

func (s *Sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.scratch, ".sort-*"); err != nil {
			return err
		}
	}
	bands := s.group()
	s.spans = append(s.spans, make([][]span, max(0, len(bands)-len(s.spans)))...)
	for band, piece := range bands {
		if piece.from < piece.to {
			s.spans[band] = append(s.spans[band], span{s.words + piece.from, s.words + piece.to})
		}
	}
	s.words += len(s.held)
	_, err = s.file.Write(store.Bytes(s.held))
	return err
}

// group orders the held entries by band, and returns the place of each band among them.
func (s *Sorter) group() []span {
	var bands []span
	ordered := true
	for i := 0; i < len(s.held); {
		band, from := s.held[i]/bandRows, i
		for i += entryWords; i < len(s.held) && s.held[i]/bandRows == band; {
			i += entryWords
		}
		ordered = ordered && int(band) >= len(bands)
		bands = append(bands, make([]span, max(0, int(band)+1-len(bands)))...)
		bands[band].to += i - from
	}
	total := 0
	for band, size := range bands {
		bands[band] = span{total, total}
		if total += size.to; ordered {
			bands[band].to = total
		}
	}
	if ordered {
		return bands
	}
	s.grouped = slices.Grow(s.grouped[:0], cap(s.held))[:len(s.held):cap(s.held)]
	for i := 0; i < len(s.held); i += entryWords {
		band := &bands[s.held[i]/bandRows]
		*(*[entryWords]uint32)(s.grouped[band.to:]) = [entryWords]uint32(s.held[i:])
		band.to += entryWords
	}
	s.held, s.grouped = s.grouped, s.held
	return bands
}

// Rows yields the rows of the matrix in order, as a [Func] does.
func (s *Sorter) Rows(ctx context.Context, rows, cols int, yield func(*linalg.CSR) error) error {
	if s.err != nil {
		return s.err
	}
	held := s.group()
	s.grouped = nil
	blocks, entries := make([]linalg.CSR, parallel.Workers()), make([][]uint32, parallel.Workers())
	return parallel.Ordered(ctx, parallel.Count(rows, bandRows), func(worker, band int) (err error) {
		if entries[worker], err = s.spilled(entries[worker][:0], band); err != nil {
			return err
		}
		if band < len(held) {
			entries[worker] = append(entries[worker], s.held[held[band].from:held[band].to]...)
		}
		fillBand(&blocks[worker], min(bandRows, rows-band*bandRows), cols, entries[worker])
		return nil
	}, func(worker, _ int) error { return yield(&blocks[worker]) })
}

// spilled appends the entries that a band has in the file.
func (s *Sorter) spilled(entries []uint32, band int) ([]uint32, error) {
	if band >= len(s.spans) {
		return entries, nil
	}
	for _, piece := range s.spans[band] {
		from, size := len(entries), piece.to-piece.from
		entries = slices.Grow(entries, size)[:from+size]
		if _, err := s.file.ReadAt(store.Bytes(entries[from:]), 4*int64(piece.from)); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// fillBand makes a block of one band's entries.
func fillBand(block *linalg.CSR, rows, cols int, entries []uint32) {
	resize(block, rows, cols, len(entries)/entryWords)
	var next [bandRows]int
	for i := 0; i < len(entries); i += entryWords {
		next[entries[i]%bandRows]++
	}
	block.Ptr[0] = 0
	for row := range rows {
		next[row], block.Ptr[row+1] = block.Ptr[row], block.Ptr[row]+next[row]
	}
	for i := 0; i < len(entries); i += entryWords {
		at := &next[entries[i]%bandRows]
		block.Index[*at], block.Value[*at] = int32(entries[i+1]), math.Float32frombits(entries[i+2])
		*at++
	}
	Tidy(block)
}

// Close removes the temporary file.
func (s *Sorter) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
