package scmomat

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Embed completes the model from the projections of all batches, and places their cells.
func (md *Model) Embed(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, options model.Options) (*model.Embedding, error) {
	free, metric := linalg.NewDense(m.Len(), factor.Rank), md.metric()
	if err := parallel.Try(ctx, len(md.Batches), func(_, batch int) error {
		span, p := m.Batches[batch], md.projected(m, batch, projections[batch])
		copy(free.Slice(span.First, span.End).Data, p.evenSpread(p.factors(), metric).Data)
		return nil
	}); err != nil {
		return nil, err
	}
	cells, factors := enclose(free, options.Seed)
	features := md.constrainLoadings(options.Seed)
	s := md.associate(cells, features)
	losses := make([]float64, len(md.Batches))
	if err := parallel.Try(ctx, len(md.Batches), func(_, batch int) error {
		span := m.Batches[batch]
		md.Batches[batch].Factors = factors.Slice(span.First, span.End)
		for slot, t := range md.projected(m, batch, projections[batch]).terms {
			sums := projections[batch].Columns(slot*termWidth+meanColumn, (slot+1)*termWidth).Take(t.cells).T()
			losses[batch] += s.fit(t, free.Slice(span.First, span.End), linalg.Sum(sums.Row(1)))
			md.setBiases(t, md.Batches[batch].Factors, sums.Row(0))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, loss := range losses {
		md.Objective += objectiveScale * loss
	}
	points := linalg.Product(free, metric)
	linalg.NormalizeRows(points)
	return &model.Embedding{Points: points, Factors: factors, Objective: md.Objective}, nil
}

// projected returns all cells of a batch with their scores.
func (md *Model) projected(m *mosaic.Mosaic, batch int, projection *linalg.Dense) *part {
	p := md.newPart(m, batch)
	for slot, t := range p.terms {
		t.gram, t.scores = md.gram(t.Matrix), projection.Columns(slot*termWidth, slot*termWidth+factor.Rank)
	}
	return p
}

// metric returns the map after which distance is difference in the fitted values, with each modality counting equally.
func (md *Model) metric() *linalg.Dense {
	sum := linalg.NewDense(factor.Rank, factor.Rank)
	for _, modality := range md.Modalities {
		gram := linalg.Cross(modality.Loadings, modality.Loadings)
		sum.AddScaled(linalg.Pow(gram.Trace(), -1), gram)
	}
	return linalg.Power(sum.Scale(1/float32(len(md.Modalities))), 0.5)
}

// enclose returns a simplex around points, and their weights in it.
// It is found on whitened points, so that it spans their weak directions too.
func enclose(points *linalg.Dense, seed uint64) (*factor.Simplex, *linalg.Dense) {
	moments := linalg.Cross(points, points).Scale(1 / float32(points.Rows))
	whiten := linalg.Power(moments, -0.5)
	white := linalg.Product(points, whiten)
	s := factor.Enclose(white, corners, seed)
	weights := s.Weights(white)
	s.Corners, s.Slopes = linalg.Product(s.Corners, linalg.Power(moments, 0.5)), linalg.Product(whiten, s.Slopes)
	return s, weights
}

// constrainLoadings sets each modality's F, in one simplex so that one Σ serves all.
func (md *Model) constrainLoadings(seed uint64) *factor.Simplex {
	var loadings []*linalg.Dense
	for _, modality := range md.Modalities {
		loadings = append(loadings, modality.Loadings)
	}
	s, weights := enclose(linalg.Stack(loadings...), seed)
	for _, modality := range md.Modalities {
		modality.Factors, weights = weights.Slice(0, len(modality.Columns)), weights.Slice(len(modality.Columns), weights.Rows)
	}
	return s
}

// setBiases gives a matrix the biases that restore its means, given each cell's meanColumn.
func (md *Model) setBiases(t *term, factors *linalg.Dense, cellMeans []float32) {
	c, f := factors.Take(t.cells).Mat(), md.Modalities[t.Modality].Factors.Take(t.Features).Mat()
	association := md.Association.Mat()
	association.Add(association, t.Association.Mat())
	association.Scale(float64(t.Scale), association)
	byCell, byFeature := rowMeans(c, association, f), rowMeans(f, association.T(), c)
	overall := stat.Mean(byCell, nil)
	for i, mean := range cellMeans {
		byCell[i] = float64(mean) - (byCell[i] - overall)
	}
	for i, mean := range t.Means {
		byFeature[i] = float64(mean) - byFeature[i]
	}
	t.Cells, t.CellBias, t.FeatureBias = t.cells, byCell, byFeature
}

// rowMeans returns the mean of each row of left · middle · rightᵀ, without forming it.
func rowMeans(left, middle mat.Matrix, right *mat.Dense) []float64 {
	rows, _ := right.Dims()
	var mean, turned, means mat.VecDense
	mean.MulVec(right.T(), mat.NewVecDense(rows, slices.Repeat([]float64{1 / float64(rows)}, rows)))
	turned.MulVec(middle, &mean)
	means.MulVec(left, &turned)
	return means.RawVector().Data
}
