package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Split returns a [Func] for each group of a matrix's columns, given each
// column's group. The matrix is decoded once for all: the first scan leaves the
// other groups' rows in files in its scratch folder, and each is used once.
func Split(whole Func, groupOfColumn []int32, groups int) []Func {
	s := &splitter{whole: whole, group: groupOfColumn, place: make([]int32, len(groupOfColumn)), widths: make([]int, groups)}
	for column, group := range groupOfColumn {
		s.place[column] = int32(s.widths[group])
		s.widths[group]++
	}
	scans := make([]Func, groups)
	for group := range scans {
		scans[group] = func(ctx context.Context, scratch string, yield func(*linalg.CSR) error) error {
			return s.scan(ctx, group, scratch, yield)
		}
	}
	return scans
}

type splitter struct {
	whole        Func
	group, place []int32 // of each column
	widths       []int

	first sync.Once
	lock  sync.Mutex
	saved []*spool // by group
}

func (s *splitter) scan(ctx context.Context, group int, scratch string, yield func(*linalg.CSR) error) (err error) {
	sinks := make([]func(*linalg.CSR) error, len(s.widths))
	sinks[group] = yield
	wasFirst := false
	s.first.Do(func() { wasFirst, err = true, s.dealAndSave(ctx, scratch, sinks) })
	if wasFirst {
		return err
	}
	if saved := s.take(group); saved != nil {
		if file, err := os.Open(saved.file.Name()); err == nil { // unless that scratch folder is gone
			return errors.Join(saved.replay(ctx, file, s.widths[group], yield), file.Close(), os.Remove(file.Name()))
		}
	}
	return s.deal(ctx, scratch, sinks)
}

func (s *splitter) take(group int) (saved *spool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.saved != nil {
		saved, s.saved[group] = s.saved[group], nil
	}
	return saved
}

// dealAndSave is deal with a spool for each group that has no sink.
func (s *splitter) dealAndSave(ctx context.Context, scratch string, sinks []func(*linalg.CSR) error) (err error) {
	spools := make([]*spool, len(sinks))
	defer func() {
		if err == nil {
			s.saved = spools
		}
	}()
	for group := range sinks {
		if sinks[group] != nil {
			continue
		}
		file, createErr := os.CreateTemp(scratch, ".part-*")
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		spools[group] = &spool{file: file}
		sinks[group] = spools[group].add
	}
	return s.deal(ctx, scratch, sinks)
}

// deal scans the matrix and passes each group's part of each block to its sink, if it has one.
func (s *splitter) deal(ctx context.Context, scratch string, sinks []func(*linalg.CSR) error) error {
	parts := make([]linalg.CSR, len(sinks))
	return s.whole(ctx, scratch, func(block *linalg.CSR) error {
		for group := range parts {
			parts[group].Reset(s.widths[group])
		}
		for row := range block.Rows {
			columns, values := block.Row(row)
			for from, to := 0, 0; from < len(columns); from = to { // a group's columns mostly lie together
				group := s.group[columns[from]]
				for ; to < len(columns) && s.group[columns[to]] == group; to++ {
					columns[to] = s.place[columns[to]]
				}
				part := &parts[group]
				part.Index, part.Value = append(part.Index, columns[from:to]...), append(part.Value, values[from:to]...)
			}
			for group := range parts {
				parts[group].EndRow()
			}
		}
		for group, sink := range sinks {
			if sink == nil {
				continue
			}
			if err := sink(&parts[group]); err != nil {
				return err
			}
		}
		return nil
	})
}

// spool is a series of blocks in a file.
type spool struct {
	file   *os.File
	shapes [][2]int // rows and entries
}

func memoryOf(block *linalg.CSR) [][]byte {
	return [][]byte{store.Bytes(block.Ptr), store.Bytes(block.Index), store.Bytes(block.Value)}
}

func (s *spool) add(block *linalg.CSR) error {
	s.shapes = append(s.shapes, [2]int{block.Rows, block.NonZeros()})
	for _, memory := range memoryOf(block) {
		if _, err := s.file.Write(memory); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) replay(ctx context.Context, file io.Reader, cols int, yield func(*linalg.CSR) error) error {
	var block linalg.CSR
	for _, shape := range s.shapes {
		resize(&block, shape[0], cols, shape[1])
		for _, memory := range memoryOf(&block) {
			if _, err := io.ReadFull(file, memory); err != nil {
				return err
			}
		}
		if err := cmp.Or(yield(&block), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
