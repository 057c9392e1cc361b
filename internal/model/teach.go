package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// lessonWidth is the number of scores that one modality teaches another.
	lessonWidth = 16
	// A lesson draws on at most this many paired cells, and non-zeros in each modality.
	lessonCells   int = 10_000
	lessonEntries int = 16 << 20
	// lessonWeight multiplies a lesson's scores, which would otherwise be those of a regression.
	lessonWeight float32 = 1.4
)

// A lesson gives a view further scores, for what another modality shows of the
// same cells and the view's own factors miss: CD4 against CD8 T cells, say, is
// plain in protein but too faint in RNA to earn a factor. With T the part of the
// teacher's scores that those factors do not predict, its loadings are Xᵀ T.

// Echo is what paired cells add to a lesson's scores by having taught it. It is
// taken off again, so that they score as any other cell would.
type Echo struct {
	Lesson int           `h5:"lesson"`
	Rows   []int32       `h5:"rows"`
	Scores *linalg.Dense `h5:"scores"`
}

// classroom is the paired cells of two modalities as one of them sees them.
type classroom struct {
	view *View
	// By batch: the index in the view's Samples, the matrix's rows, and their values.
	samples []int
	rows    [][]int32
	blocks  []*factor.Block
	// factors are the cells' coordinates on the view's axes, and rest their squared lengths off those axes.
	factors *linalg.Dense
	rest    []float32
}

// teach gives lessons between every two modalities that a bridge joins.
func (md *Model) teach(ctx context.Context, m *mosaic.Mosaic, options Options) error {
	for i, a := range md.Views {
		for _, b := range md.Views[:i] {
			cells := drawPaired(m, a, b, options)
			if len(cells) < minPairs {
				continue
			}
			var rooms [2]*classroom
			err := parallel.Try(ctx, 2, func(_, end int) (err error) {
				rooms[end], err = []*View{a, b}[end].classroom(ctx, m, cells)
				return err
			})
			if err != nil {
				return err
			}
			parallel.For(2, func(end int) { rooms[end].learnFrom(rooms[1-end]) })
		}
	}
	return nil
}

func drawPaired(m *mosaic.Mosaic, a, b *View, options Options) []int32 {
	paired, limit := pairedCells(m, m.ModalityIndex(a.Modality), m.ModalityIndex(b.Modality)), lessonCells
	for batch := range paired {
		paired[batch] = unflagged(paired[batch], options.Flagged)
	}
	for _, matrix := range m.Matrices {
		if len(paired[matrix.Batch]) > 0 {
			limit = min(limit, lessonEntries*len(matrix.Cells)/(matrix.Values.NonZeros()+1))
		}
	}
	return slices.Concat(share(paired, limit, options.Seed)...)
}

func (v *View) classroom(ctx context.Context, m *mosaic.Mosaic, cells []int32) (*classroom, error) {
	modality, room := m.ModalityIndex(v.Modality), &classroom{view: v}
	all, err := v.measureCells(ctx, m, modality, cells)
	if err != nil {
		return nil, err
	}
	matrices := m.OfModality(modality)
	for _, part := range all {
		sample := slices.IndexFunc(matrices, func(x *mosaic.Matrix) bool { return x.Batch == part.matrix.Batch })
		block, err := v.load(ctx, m, part, v.Samples[sample].Gain)
		if err != nil {
			return nil, err
		}
		room.samples, room.blocks = append(room.samples, sample), append(room.blocks, block)
		room.rows = append(room.rows, positions(linalg.Pick(cells, part.matrix.Cells), matrices[sample].Cells))
		room.rest = append(room.rest, block.SquaredLengths()...)
	}
	room.factors = room.times(v.Loadings.Clone().ScaleColumns(v.unitColumns()))
	for i := range room.rest {
		room.rest[i] -= linalg.Dot(room.factors.Row(i), room.factors.Row(i))
	}
	return room, nil
}

// unitColumns returns the factors that bring the columns of the loadings to unit length.
func (v *View) unitColumns() []float32 {
	factors := make([]float32, len(v.Strengths))
	for k, strength := range v.Strengths {
		factors[k] = linalg.Pow(strength, -0.5)
	}
	return factors
}

func (c *classroom) times(loadings *linalg.Dense) *linalg.Dense {
	parts := make([]*linalg.Dense, len(c.blocks))
	parallel.For(len(parts), func(i int) { parts[i] = c.blocks[i].Times(loadings) })
	return linalg.Stack(parts...)
}

func (c *classroom) learnFrom(teacher *classroom) {
	v := c.view
	if len(v.Features) <= factor.Rank {
		return
	}
	missed := teacher.factors.Clone().ScaleColumns(teacher.view.unitColumns()).ScaleColumns(teacher.view.Weights)
	fit := linalg.Product(linalg.Inverse(linalg.Cross(c.factors, c.factors)), linalg.Cross(c.factors, missed))
	missed.AddScaled(-1, linalg.Product(c.factors, fit))

	loadings, first := linalg.NewDense(len(v.Features), factor.Rank), 0
	for _, block := range c.blocks {
		block.AddTransposedTimes(loadings, missed.Slice(first, first+block.Rows()))
		first += block.Rows()
	}
	echo := missed.Clone().ScaleRows(c.rest)
	scores := c.times(loadings).AddScaled(-1, echo)

	// Keep the directions in which the scores foretell most, each scaled to its regression.
	agreement := linalg.Cross(scores, missed)
	gains, axes := linalg.Spectrum(agreement.AddScaled(1, agreement.T()).Scale(0.5))
	axes = axes.Columns(0, lessonWidth)
	spread := linalg.Product(axes.T(), linalg.Cross(scores, scores), axes)
	for k := range lessonWidth {
		gains[k] *= lessonWeight * linalg.Pow(spread.Row(k)[k], -1)
	}
	axes.ScaleColumns(gains[:lessonWidth])

	echo, first = linalg.Product(echo, axes), 0
	for i, rows := range c.rows {
		sample := &v.Samples[c.samples[i]]
		sample.Echoes = append(sample.Echoes, Echo{len(v.Lessons), rows, echo.Slice(first, first+len(rows))})
		first += len(rows)
	}
	v.Lessons = append(v.Lessons, linalg.Product(loadings, axes))
}
