package scmomat

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// tallyCells bounds the cells of a matrix from which its features' distributions are taken.
	tallyCells = 50_000
	// featureBlock is the number of features in one task.
	featureBlock = 64
)

// preparation turns a matrix's counts into the values that are fitted.
//
// It sends all zeros of a feature to one constant. Subtracting that, which the feature bias undoes, keeps the matrix sparse.
type preparation struct {
	routes *linalg.CSR
	// levels and small are indexed by the modality's features. Small holds what small counts become, less the constant.
	levels []levels
	small  [][smallCounts]float32
	zero   []float32
	// centring is a block with no rows.
	centring factor.Block
	means    []float32
}

// prepare learns the preparation of x from its batch's counts.
func (md *Model) prepare(ctx context.Context, m *mosaic.Mosaic, batch int, x *Matrix) (*preparation, error) {
	counted := countsOf(m, batch, x.Source)
	p := &preparation{routes: md.routes(m, counted, x)}
	cells := linalg.Sample(len(counted.Cells), tallyCells, rand.New(rand.NewPCG(0, 0)))
	for i, row := range cells {
		cells[i] = counted.Cells[row]
	}
	tallies := make([]tally, p.routes.Cols)
	err := linalg.Stream(ctx, countsOf(m.Take(cells), batch, x.Source).Values, func(_, _ int, block *linalg.CSR) error {
		*block = *p.sum(block)
		return nil
	}, func(_, _ int, block *linalg.CSR) error {
		for i, feature := range block.Index {
			tallies[feature].add(block.Value[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	features := make([]levels, len(x.Features))
	parallel.Ranges(len(features), featureBlock, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			features[i] = tallies[x.Features[i]].levels(len(cells))
		}
	})
	switch {
	case x.Source == mosaic.ATAC && counted.Scale != format.Signed:
		binarise(features)
	case counted.Scale == format.Counts:
		quantileNormalise(features, len(cells), math.Log1p)
	default:
		quantileNormalise(features, len(cells), func(value float64) float64 { return value })
	}
	p.tabulate(x, features)
	return p, nil
}

// tabulate sets the tables and the centring from the levels of the matrix's features.
func (p *preparation) tabulate(x *Matrix, features []levels) {
	all := p.routes.Cols
	p.levels, p.small, p.zero = make([]levels, all), make([][smallCounts]float32, all), make([]float32, all)
	p.centring = factor.Block{Modality: x.Modality, Measured: make([]bool, all), Mean: make([]float32, all), Profile: make([]float32, all)}
	for i, feature := range x.Features {
		p.levels[feature], p.zero[feature] = features[i], features[i].prepared(0)
		for count := range smallCounts {
			p.small[feature][count] = features[i].prepared(float32(count)) - p.zero[feature]
		}
		p.means = append(p.means, features[i].mean())
		p.centring.Measured[feature], p.centring.Mean[feature] = true, p.means[i]-p.zero[feature]
		p.centring.Profile[feature] = 1 / float32(len(features))
	}
}

// sum returns the counts of the modality's features in some rows.
func (p *preparation) sum(rows *linalg.CSR) *linalg.CSR {
	var sums linalg.CSR
	sums.Reset(p.routes.Cols)
	end := make([]int32, p.routes.Cols) // one past each feature's latest entry
	for row := range rows.Rows {
		start := int32(len(sums.Index))
		index, values := rows.Row(row)
		for i, column := range index {
			for _, feature := range p.routes.Index[p.routes.Ptr[column]:p.routes.Ptr[column+1]] {
				if end[feature] > start {
					sums.Value[end[feature]-1] += values[i]
				} else {
					sums.Add(feature, values[i])
					end[feature] = int32(len(sums.Index))
				}
			}
		}
		sums.EndRow()
	}
	return &sums
}

// piece reads and prepares the i-th [factor.PieceRows] rows of counts, using space.
func (p *preparation) piece(counts linalg.RowSource, i int, space *linalg.CSR) (*linalg.CSR, error) {
	rows, _ := counts.Dims()
	if err := counts.ReadRows(space, i*factor.PieceRows, min((i+1)*factor.PieceRows, rows)); err != nil {
		return nil, err
	}
	piece := p.sum(space)
	for j, feature := range piece.Index {
		if value := piece.Value[j]; isSmall(value) {
			piece.Value[j] = p.small[feature][int(value)]
		} else {
			piece.Value[j] = p.levels[feature].prepared(value) - p.zero[feature]
		}
	}
	return piece, nil
}

// load reads and prepares all rows of counts.
func (p *preparation) load(ctx context.Context, counts linalg.RowSource) (*factor.Block, error) {
	rows, _ := counts.Dims()
	block, spaces := p.centring, make([]linalg.CSR, parallel.Workers())
	block.Pieces, block.Mean = make([]*linalg.CSR, parallel.Count(rows, factor.PieceRows)), slices.Clone(block.Mean)
	return &block, parallel.Try(ctx, len(block.Pieces), func(worker, i int) error {
		piece, err := p.piece(counts, i, &spaces[worker])
		if err == nil { // Growing left spare room.
			piece.Index, piece.Value = slices.Clone(piece.Index), slices.Clone(piece.Value)
		}
		block.Pieces[i] = piece
		return err
	})
}
