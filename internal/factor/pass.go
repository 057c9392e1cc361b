package factor

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// stripe is a fixed share of the cells, with sums of its own. The number of
// stripes follows from the data alone, so rounding is the same on any machine.
type stripe struct {
	pieces []piece
	// By modality: Σ w Xᵀ C before centring, and what centring takes from it.
	products, biases []*linalg.Dense
	moments          []*linalg.Dense // Cᵀ C, by group
}

type piece struct{ group, index int }

const (
	maxStripes = 16
	// stripeEntries is the non-zeros for each feature that make a stripe worth clearing and adding up.
	stripeEntries = 64
)

func (s *solver) newStripes() []*stripe {
	var pieces []piece
	entries, features := 0, 0
	for i, g := range s.groups {
		for index := range g.parts[0].Pieces {
			pieces = append(pieces, piece{i, index})
			for _, part := range g.parts {
				entries += part.Pieces[index].NonZeros()
			}
		}
	}
	for _, m := range s.modalities {
		features += m.loadings.Rows
	}
	stripes := make([]*stripe, min(2+entries/(stripeEntries*features)&^1, maxStripes))
	for i := range stripes {
		stripes[i] = &stripe{}
		for _, m := range s.modalities {
			stripes[i].products = append(stripes[i].products, linalg.NewDense(m.loadings.Rows, Rank))
			stripes[i].biases = append(stripes[i].biases, linalg.NewDense(m.centring.Rows, Rank))
		}
		for range s.groups {
			stripes[i].moments = append(stripes[i].moments, linalg.NewDense(Rank, Rank))
		}
	}
	for i, piece := range pieces {
		// Dealt with a skew, so that every second or third piece is also spread over all stripes.
		to := stripes[(i+i/len(stripes))%len(stripes)]
		to.pieces = append(to.pieces, piece)
	}
	return stripes
}

// pass is the one visit of a sweep to the data. It finds the factors of every
// group that has a posterior, adds Cᵀ C to the group's moments, and returns
// each modality's centred Σ w Xᵀ C.
func (s *solver) pass(ctx context.Context) ([]*linalg.Dense, error) {
	if err := parallel.Try(ctx, len(s.stripes), func(_, i int) error {
		s.visit(s.stripes[i])
		return nil
	}); err != nil {
		return nil, err
	}
	total := s.stripes[0]
	for _, stripe := range s.stripes {
		for i, g := range s.groups {
			g.moments.AddScaled(1, stripe.moments[i])
		}
	}
	for i, m := range s.modalities {
		parallel.Ranges(m.loadings.Rows, bandFeatures, func(_, lo, hi int) {
			for _, stripe := range s.stripes[1:] {
				total.products[i].Slice(lo, hi).AddScaled(1, stripe.products[i].Slice(lo, hi))
			}
		})
		for _, stripe := range s.stripes[1:] {
			total.biases[i].AddScaled(1, stripe.biases[i])
		}
		linalg.TMulAdd(total.products[i], m.centring, total.biases[i])
	}
	return total.products, nil
}

func (s *solver) visit(t *stripe) {
	for _, sums := range [][]*linalg.Dense{t.products, t.biases, t.moments} {
		for _, sum := range sums {
			clear(sum.Data)
		}
	}
	space := linalg.NewDense(3*PieceRows, Rank)
	for _, piece := range t.pieces {
		g := s.groups[piece.group]
		if g.posterior == nil || piece.index%s.stride != 0 {
			continue
		}
		n := g.parts[0].Pieces[piece.index].Rows
		term, evidence, factors := space.Slice(0, n), space.Slice(n, 2*n), space.Slice(2*n, 3*n)
		clear(evidence.Data)
		for _, part := range g.parts {
			m := s.modalities[part.Modality]
			linalg.SparseMul(term, part.Pieces[piece.index], m.loadings)
			linalg.TMulAdd(term, part.cellTerms[piece.index], m.centred.Slice(2*part.index, 2*part.index+2))
			evidence.AddScaled(part.Weight, term)
		}
		linalg.Mul(factors, evidence, g.posterior)
		linalg.TMulAdd(t.moments[piece.group], factors, factors)
		for _, part := range g.parts {
			copy(term.Data, factors.Data)
			linalg.SparseTMulAdd(t.products[part.Modality], part.Pieces[piece.index], term.Scale(part.Weight))
			t.biases[part.Modality].Slice(2*part.index, 2*part.index+2).AddScaled(-1, linalg.Product(part.cellTerms[piece.index], term))
		}
	}
}
