package naming

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// Key is what the default method learns of a study. It names any part of the study's cells from their coordinates alone.
type Key struct {
	// Names are those of the sets.
	Names []string
	// Centres has a row for each state.
	Centres *linalg.Dense
	Verdict verdict
}

// Learn groups the cells that measured the sets' main modality into states, sees
// which features are on in each, and names the states.
//
// The mosaic must be prepared, and the sets within it and in order of name. If they are the signatures of
// a reference, which is otherwise nil, its levels choose among the names and the sets only decide if one stands.
func Learn(ctx context.Context, m *mosaic.Mosaic, points *linalg.Dense, c *settest.Collection, reference *Reference, seed uint64) (*Key, error) {
	defer progress.Begin(ctx, "cell states", 0).End()
	measured := m.CellsWith(c.Main)
	centres := findCentres(points, measured, seed)
	s := divide(points, centres)
	sample, cells := s.sample(m)
	e := newEvidence(s.count, len(c.Sets))
	var main *profile
	for modality, about := range m.Modalities {
		sums, err := s.pool(ctx, sample, cells, modality)
		if err != nil {
			return nil, err
		}
		p := sums.profile(about.Name == mosaic.RNA)
		if e.weigh(p, c, modality); modality == c.Main {
			main = p
		}
	}
	scores := e.scores()
	if reference != nil {
		scores = reference.likeness(main, m.Modalities[c.Main])
	}
	return &Key{namesOf(c), centres, judge(scores, e, main, s.overlap(measured))}, nil
}

// Method scores a cell, whatever was measured in it, by the mean of the scores of the states nearest
// to it. The cell has a name if most of it lies in named states, one of which has that name.
func (k *Key) Method(points *linalg.Dense) Method {
	v := k.Verdict
	return Method{Names: k.Names, width: len(k.Names), score: func(lo, hi int) (*linalg.Dense, acceptor) {
		s, scores := divide(points.Slice(lo, hi), k.Centres), linalg.NewDense(hi-lo, len(k.Names))
		parallel.Ranges(hi-lo, 256, func(_, first, end int) {
			for i := first; i < end; i++ {
				which, shares := s.of(i)
				for j, state := range which {
					linalg.Axpy(shares[j], v.Scores.Row(int(state)), scores.Row(i))
				}
			}
		})
		return scores, func(i int, call Call) bool {
			which, shares := s.of(i)
			named, backed := float32(0), false
			for j, state := range which {
				if v.Named[state] {
					named, backed = named+shares[j], backed || v.Best[state] == int(call.Best)
				}
			}
			return backed && named > 0.5
		}
	}}
}
