package signature

import (
	"context"
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A piece has this many of [linalg.Stream]'s blocks: enough to outweigh adding up a sum for each feature.
	blocksPerPiece = 2
	// cachedEntries bounds the values that stay in memory between sweeps, at 8 bytes each.
	cachedEntries = 48 << 20
)

// sweeper goes over one modality's rows, time after time, in pieces that do not depend on the number of threads.
type sweeper struct {
	features int
	pieces   []piece
	scratch  []linalg.CSR
}

type piece struct {
	matrix *mosaic.Matrix
	lo, hi int
	// kept is nil for a piece that is read anew in each sweep, and empty until the first.
	kept *linalg.CSR
}

// newSweeper keeps the first pieces in memory, up to the given number of entries.
func newSweeper(m *mosaic.Mosaic, modality, entries int) *sweeper {
	s := &sweeper{features: len(m.Modalities[modality].Features), scratch: make([]linalg.CSR, parallel.Workers())}
	for _, matrix := range m.OfModality(modality) {
		size := blocksPerPiece * linalg.BlockRows(matrix.Values)
		for lo := 0; lo < len(matrix.Cells); lo += size {
			p := piece{matrix: matrix, lo: lo, hi: min(lo+size, len(matrix.Cells))}
			for _, detected := range matrix.Detected[p.lo:p.hi] {
				entries -= int(detected)
			}
			if entries > 0 {
				p.kept = new(linalg.CSR)
			}
			s.pieces = append(s.pieces, p)
		}
	}
	return s
}

// sweep shows each piece to visit, which must not change it, and then calls inOrder as [linalg.Stream] does.
func (s *sweeper) sweep(ctx context.Context, visit func(worker int, cells []int32, rows *linalg.CSR), inOrder func(worker int)) error {
	return parallel.Ordered(ctx, len(s.pieces), func(worker, i int) error {
		p := s.pieces[i]
		rows := p.kept
		if rows == nil {
			rows = &s.scratch[worker]
		}
		if p.kept == nil || rows.Rows == 0 {
			if err := p.matrix.Values.ReadRows(rows, p.lo, p.hi); err != nil {
				return err
			}
		}
		visit(worker, p.matrix.Cells[p.lo:p.hi], rows)
		return nil
	}, func(worker, _ int) error {
		inOrder(worker)
		return nil
	})
}

// gather returns, in dst, the sum over pieces of Xᵀ C, where weights gives each piece its C.
func (s *sweeper) gather(ctx context.Context, dst *linalg.Dense, parts []*linalg.Dense, weights func(cells []int32, rows *linalg.CSR) *linalg.Dense) error {
	clear(dst.Data)
	return s.sweep(ctx, func(worker int, cells []int32, rows *linalg.CSR) {
		if parts[worker] == nil {
			parts[worker] = linalg.NewDense(dst.Rows, dst.Cols)
		}
		clear(parts[worker].Data)
		linalg.SparseTMulAdd(parts[worker], rows, weights(cells, rows))
	}, func(worker int) { linalg.Axpy(1, parts[worker].Data, dst.Data) })
}

// moments describes one feature's values in the cells that measured it.
type moments struct {
	sum, squares float64
	low, high    float32
	seen, cells  int32
}

func (f moments) mean() float64     { return f.sum / float64(f.cells) }
func (f moments) variance() float64 { return max(f.squares/float64(f.cells)-f.mean()*f.mean(), 0) }

// varies allows for the rounding of normalised values.
func (f moments) varies() bool { return f.high-f.low > 1e-5*f.high }

// measure returns the moments of every feature.
func (s *sweeper) measure(ctx context.Context) ([]moments, error) {
	all, current := make([]moments, s.features), make([]*linalg.CSR, parallel.Workers())
	for i := range all {
		all[i].low = math.MaxFloat32
	}
	err := s.sweep(ctx, func(worker int, _ []int32, rows *linalg.CSR) { current[worker] = rows }, func(worker int) {
		for i, feature := range current[worker].Index {
			f, value := &all[feature], current[worker].Value[i]
			f.sum += float64(value)
			f.squares += float64(value) * float64(value)
			f.seen++
			if value < f.low {
				f.low = value
			}
			if value > f.high {
				f.high = value
			}
		}
	})
	for _, p := range s.pieces {
		if p.lo > 0 {
			continue
		}
		for feature, measured := range p.matrix.Measured {
			if measured {
				all[feature].cells += int32(len(p.matrix.Cells))
			}
		}
	}
	for i, f := range all {
		if f.seen < f.cells || f.seen == 0 {
			all[i].low = 0
		}
	}
	return all, err
}
