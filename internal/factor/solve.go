package factor

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// openingSweeps are run on the best-connected groups alone. From a random
// start on all of them, groups that share few features would each settle on
// factors of their own, which later sweeps are slow to reconcile.
const openingSweeps = 3

// A rough fit sees only about roughCells in each sweep but the last fullSweeps.
const (
	roughCells int = 5000
	fullSweeps int = 5
)

// Solve returns each modality's features x [Rank] loadings, for cell factors
// that are white over all groups together. With weights w it alternates
//
//	V_g = (Prior·I + Σ_m w W_mᵀ W_m)⁻¹       C_g = (Σ_m w X_gm W_m) V_g
//	W_m = (Σ_g w X_gmᵀ C_g) (Σ_g w (C_gᵀ C_g + Prior·n_g·V_g))⁻¹
//
// where sums run over measured features only.
func Solve(ctx context.Context, p Problem) ([]*linalg.Dense, error) {
	s := newSolver(p)
	opening := s.start()
	for i, loadings := range p.Start {
		copy(s.modalities[i].loadings.Data, loadings.Data)
	}
	for sweep := range p.Sweeps {
		groups, settled := s.groups, sweep >= openingSweeps || p.Start != nil
		if !settled {
			groups = opening
		}
		if s.stride = 1; sweep < p.Sweeps-fullSweeps && p.Rough {
			s.stride = max(s.cells()/roughCells, 1)
		}
		if err := s.sweep(ctx, groups, settled); err != nil {
			return nil, err
		}
	}
	loadings := make([]*linalg.Dense, len(s.modalities))
	for i, m := range s.modalities {
		loadings[i] = m.loadings
	}
	return loadings, nil
}

type solver struct {
	Problem
	groups     []*group
	modalities []*modality
	stripes    []*stripe
	// A sweep visits one in stride of each group's pieces.
	stride int
}

func (s *solver) cells() (total int) {
	for _, g := range s.groups {
		total += g.cells
	}
	return total
}

// visited returns the number of a group's cells that a sweep visits.
func (s *solver) visited(g *group) (cells int) {
	for i := 0; i < len(g.parts[0].Pieces); i += s.stride {
		cells += g.parts[0].Pieces[i].Rows
	}
	return cells
}

type group struct {
	parts     []*part
	cells     int
	posterior *linalg.Dense // V
	moments   *linalg.Dense // Cᵀ C + Prior·n·V
}

// part is a block with the solver's state for it.
type part struct {
	*Block
	group     *group
	index     int // among the modality's parts
	cellTerms []*linalg.Dense
	gram      *linalg.Dense // Wᵀ W over the measured features
}

type modality struct {
	parts    []*part
	bands    []band
	centring *linalg.Dense // two rows for each part
	loadings *linalg.Dense
	centred  *linalg.Dense // -centring · loadings
}

func newSolver(p Problem) *solver {
	s := &solver{Problem: p}
	for _, blocks := range p.Groups {
		g := &group{cells: blocks[0].Rows()}
		for _, block := range blocks {
			for len(s.modalities) <= block.Modality {
				s.modalities = append(s.modalities, &modality{})
			}
			m := s.modalities[block.Modality]
			added := &part{Block: block, group: g, index: len(m.parts), cellTerms: block.cellTerms()}
			g.parts, m.parts = append(g.parts, added), append(m.parts, added)
		}
		s.groups = append(s.groups, g)
	}
	for _, m := range s.modalities {
		blocks, centrings := make([]*Block, len(m.parts)), make([]*linalg.Dense, len(m.parts))
		for i, part := range m.parts {
			blocks[i], centrings[i] = part.Block, part.centring()
		}
		m.bands, m.centring = findBands(blocks), linalg.Stack(centrings...)
		m.loadings = linalg.NewDense(m.centring.Cols, Rank)
	}
	s.stripes = s.newStripes()
	return s
}

// start gives random loadings to the features of the group that shares most
// with the others, and returns the groups that have nearly all of them.
func (s *solver) start() []*group {
	var centre *group
	best := -1
	for _, g := range s.groups {
		reach := 0
		for _, other := range s.groups {
			reach += other.cells * s.sharedFeatures(g, other)
		}
		if reach > best {
			centre, best = g, reach
		}
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for _, part := range centre.parts {
		for feature, has := range part.Measured {
			for k := 0; has && k < s.Factors; k++ {
				s.modalities[part.Modality].loadings.Row(feature)[k] = random.Float32() - 0.5
			}
		}
	}
	all := s.sharedFeatures(centre, centre)
	return slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return 5*s.sharedFeatures(g, centre) < 4*all })
}

func (s *solver) sharedFeatures(a, b *group) (shared int) {
	for _, x := range a.parts {
		for _, y := range b.parts {
			if x.Modality != y.Modality {
				continue
			}
			for _, band := range s.modalities[x.Modality].bands {
				if x.Measured[band.features[0]] && y.Measured[band.features[0]] {
					shared += len(band.features)
				}
			}
		}
	}
	return shared
}

// sweep updates the loadings from the given groups. Until they have settled, their V means nothing.
func (s *solver) sweep(ctx context.Context, groups []*group, settled bool) error {
	for _, m := range s.modalities {
		m.summarise()
	}
	for _, g := range s.groups {
		g.posterior, g.moments = nil, linalg.NewDense(Rank, Rank)
	}
	parallel.For(len(groups), func(i int) {
		precision := linalg.NewDense(Rank, Rank).AddDiagonal(s.Prior)
		for _, part := range groups[i].parts {
			precision.AddScaled(part.Weight, part.gram)
		}
		groups[i].posterior = linalg.Inverse(precision)
	})
	products, err := s.pass(ctx)
	if err != nil {
		return err
	}
	pooled, cells := linalg.NewDense(Rank, Rank), 0
	for _, g := range groups {
		if settled && s.hasGaps(g) {
			g.moments.AddScaled(s.Prior*float32(s.visited(g)), g.posterior)
		}
		pooled.AddScaled(1, g.moments)
		cells += s.visited(g)
	}
	root := linalg.Power(pooled.Scale(1/float32(cells)), 0.5)
	for i, m := range s.modalities {
		m.update(products[i], root)
	}
	return nil
}

// hasGaps reports whether a group lacks any feature. Only then does its uncertainty turn the loadings.
func (s *solver) hasGaps(g *group) bool {
	return len(g.parts) < len(s.modalities) ||
		slices.ContainsFunc(g.parts, func(p *part) bool { return slices.Contains(p.Measured, false) })
}

// summarise works out what the cell step needs to know of the loadings.
func (m *modality) summarise() {
	m.centred = linalg.Product(m.centring, m.loadings).Scale(-1)
	for _, part := range m.parts {
		part.gram = linalg.NewDense(Rank, Rank)
	}
	grams := make([]*linalg.Dense, parallel.Workers())
	_ = parallel.Ordered(context.Background(), len(m.bands), func(worker, i int) error {
		rows := m.bands[i].rowsOf(m.loadings)
		grams[worker] = linalg.Cross(rows, rows)
		return nil
	}, func(worker, i int) error {
		for _, block := range m.bands[i].blocks {
			m.parts[block].gram.AddScaled(1, grams[worker])
		}
		return nil
	})
}

// update solves for the loadings, given Σ w Xᵀ C, and turns them by root so that the cell factors come out white.
func (m *modality) update(product, root *linalg.Dense) {
	parallel.For(len(m.bands), func(i int) {
		band, moments := m.bands[i], linalg.NewDense(Rank, Rank)
		for _, block := range band.blocks {
			moments.AddScaled(m.parts[block].Weight, m.parts[block].group.moments)
		}
		turn := linalg.Product(linalg.Inverse(moments), root)
		rows := band.rowsOf(m.loadings)
		linalg.Mul(rows, band.rowsOf(product), turn)
		if !band.unbroken() {
			m.loadings.Put(band.features, rows)
		}
	})
}
