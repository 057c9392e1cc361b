package scmomat

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// The solver runs some rounds of sweeps, and the scales are set again after each.
const (
	rounds = 6
	sweeps = 4
)

// Fit finds the loadings and scales on a sample of the cells.
func Fit(ctx context.Context, m *mosaic.Mosaic, options model.Options) (*Model, error) {
	md := &Model{Version: Version, Preset: options.Preset}
	if err := md.chooseFeatures(ctx, m, options); err != nil {
		return nil, err
	}
	md.addMatrices(m)
	if err := md.checkConnected(); err != nil {
		return nil, err
	}
	sample, batches := m.Take(model.SampleCells(m, md.entriesPerCell(m), options)), make([]*loaded, len(m.Batches))
	if err := parallel.Try(ctx, len(batches), func(_, batch int) (err error) {
		batches[batch], err = md.load(ctx, m, sample, batch)
		return err
	}); err != nil {
		return nil, err
	}
	problem := factor.Problem{Factors: corners - 1, Sweeps: sweeps, Seed: options.Seed}
	for _, batch := range batches {
		problem.Groups = append(problem.Groups, batch.blocks...)
	}
	for range rounds {
		var err error
		if problem.Start, err = factor.Solve(ctx, problem); err != nil {
			return nil, err
		}
		for i, modality := range md.Modalities {
			modality.Loadings = problem.Start[i]
		}
		parallel.For(len(batches), func(batch int) { md.rescale(batches[batch]) })
	}
	return md, nil
}

// entriesPerCell bounds the mean number of prepared values that a cell stores.
func (md *Model) entriesPerCell(m *mosaic.Mosaic) int {
	entries := 0
	for i, batch := range md.Batches {
		for _, x := range batch.Matrices {
			counted := countsOf(m, i, x.Source)
			entries += min(counted.Values.NonZeros(), len(counted.Cells)*len(x.Features))
		}
	}
	return entries / m.Len()
}

// loaded is the sampled cells of a batch, with a block for each term of each group.
//
// The solver knows no scales. It is given X/α with α² times the weight, which is the same problem.
type loaded struct {
	*part
	blocks [][]*factor.Block
}

func (md *Model) load(ctx context.Context, m, sample *mosaic.Mosaic, batch int) (*loaded, error) {
	l := &loaded{part: md.newPart(sample, batch)}
	l.blocks = make([][]*factor.Block, len(l.groups))
	for _, t := range l.terms {
		p, err := md.prepare(ctx, m, batch, t.Matrix)
		if err != nil {
			return nil, err
		}
		t.Means = p.means
		for i, g := range l.groups {
			if next := len(l.blocks[i]); next == len(g.terms) || g.terms[next] != t {
				continue
			}
			cells := make([]int32, len(g.cells))
			for j, cell := range g.cells {
				cells[j] = cell + int32(sample.Batches[batch].First)
			}
			block, err := p.load(ctx, countsOf(sample.Take(cells), batch, t.Source).Values)
			if err != nil {
				return nil, err
			}
			// Each matrix counts by its mean, so the cells of a small batch weigh more.
			block.Weight = t.weight * float32(sample.Len()) / float32(len(sample.Batches)*l.size)
			l.blocks[i] = append(l.blocks[i], block)
		}
	}
	return l, nil
}

// rescale fits a batch's scales to the present loadings, and puts them into its blocks.
func (md *Model) rescale(l *loaded) {
	if len(l.terms) < 2 {
		return
	}
	before := map[*term]float32{}
	for _, t := range l.terms {
		before[t], t.gram, t.scores = t.Share, md.gram(t.Matrix), linalg.NewDense(l.size, factor.Rank)
	}
	for i, g := range l.groups {
		for j, t := range g.terms {
			t.scores.Put(g.cells, l.blocks[i][j].Times(md.Modalities[t.Modality].Loadings).Scale(t.Share))
		}
	}
	l.rescale(l.factors())
	for i, g := range l.groups {
		for j, t := range g.terms {
			block, growth := l.blocks[i][j], t.Share/before[t]
			block.Weight *= growth * growth
			linalg.Scale(1/growth, block.Mean)
			for _, piece := range block.Pieces {
				linalg.Scale(1/growth, piece.Value)
			}
		}
	}
}
