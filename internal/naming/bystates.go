package naming

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// The counts of at most pooledCells cells are read, with up to pooledPerState of every state.
const pooledCells, pooledPerState = 50_000, 100

// ByStates is the default method. It groups the cells that measured the sets' main modality into states,
// sees which features are on in each, and names the states. Every cell, whatever was measured
// in it, then takes its scores from the states nearest to it among points.
//
// The mosaic must be prepared, and the sets within it and in order of name.
func ByStates(ctx context.Context, m *mosaic.Mosaic, points *linalg.Dense, c *settest.Collection, seed uint64) (Method, error) {
	defer progress.Begin(ctx, "cell states", 0).End()
	measured := m.CellsWith(c.Main)
	s := findStates(points, measured, seed)
	cells := m.Sample(&frame.Column{Codes: s.closest(), Levels: make([]string, s.count)}, pooledCells, pooledPerState)
	sample := m.Take(cells)
	e := evidence{linalg.NewDense(s.count, len(c.Sets)), linalg.NewDense(s.count, len(c.Sets))}
	var main *profile
	for modality, about := range m.Modalities {
		sums, err := s.pool(ctx, sample, cells, modality)
		if err != nil {
			return Method{}, err
		}
		p := sums.profile(about.Name == mosaic.RNA)
		if e.weigh(p, c, modality); modality == c.Main {
			main = p
		}
	}
	return s.method(namesOf(c), judge(e, main, s.overlap(measured))), nil
}

// method scores a cell by the mean of its states' scores. The cell has a name if most of it lies in
// named states, one of which has that name or ties with it.
func (s *states) method(names []string, v verdict) Method {
	return Method{
		Names: names,
		width: len(names),
		score: func(lo, hi int) *linalg.Dense {
			scores := linalg.NewDense(hi-lo, len(names))
			parallel.Ranges(hi-lo, 256, func(_, first, end int) {
				for i := first; i < end; i++ {
					which, shares := s.of(lo + i)
					for j, state := range which {
						linalg.Axpy(shares[j], v.scores.Row(int(state)), scores.Row(i))
					}
				}
			})
			return scores
		},
		accepts: func(cell, name int, _ float32) bool {
			which, shares := s.of(cell)
			named, backed := float32(0), false
			for j, state := range which {
				if v.named[state] {
					named, backed = named+shares[j], backed || v.best[state] == name
				}
			}
			return backed && named > 0.5
		},
	}
}
