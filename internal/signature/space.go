package signature

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// DefaultMinCells is the fewest cells in which a feature must be seen, as in the published workflow.
const DefaultMinCells = 5

// Space holds cells and features in the same coordinates. Distances do not depend on where its origin lies.
type Space struct {
	Cells *linalg.Dense
	// Modalities follows the mosaic's. One that was not prepared has no features.
	Modalities []Features
}

// Features is one modality's features that vary, with a row of Points for each.
type Features struct {
	mosaic.Modality
	Points *linalg.Dense
}

// OfEmbedding returns the space in which every modality of m joins the cells of an integration.
func OfEmbedding(ctx context.Context, m *mosaic.Mosaic, embedding *linalg.Dense) (*Space, error) {
	all := make([]int, len(m.Modalities))
	for i := range all {
		all[i] = i
	}
	prepared, err := Prepare(ctx, m, all, Filter{MinCells: DefaultMinCells})
	if err != nil {
		return nil, err
	}
	return Place(ctx, prepared, embedding)
}

// Place puts each feature of a prepared mosaic at Σ x⁺ cell / Σ x⁺ over the cells that measured it, x⁺ being
// its value above its minimum. Among the coordinates of [Correspondence], that is its principal coordinate.
func Place(ctx context.Context, m *mosaic.Mosaic, cells *linalg.Dense) (*Space, error) {
	stage := progress.Begin(ctx, "place features", len(m.Modalities))
	defer stage.End()
	space := &Space{Cells: cells}
	for modality := range m.Modalities {
		features, err := placeModality(ctx, m, modality, cells)
		if err != nil {
			return nil, err
		}
		space.Modalities = append(space.Modalities, features)
		stage.Advance(1)
	}
	return space, nil
}

func placeModality(ctx context.Context, m *mosaic.Mosaic, modality int, cells *linalg.Dense) (Features, error) {
	s := newSweeper(m, modality, 0)
	features, err := s.measure(ctx)
	if err != nil {
		return Features{}, err
	}
	sums := linalg.NewDense(len(features), linalg.PaddedWidth(cells.Cols))
	err = s.gather(ctx, sums, make([]*linalg.Dense, parallel.Workers()), func(which []int32, _ *linalg.CSR) *linalg.Dense {
		padded := linalg.NewDense(len(which), sums.Cols)
		for i, cell := range which {
			copy(padded.Row(i), cells.Row(int(cell)))
		}
		return padded
	})
	for _, matrix := range m.OfModality(modality) {
		total := sum(cells, matrix.Cells)
		for i, f := range features {
			if f.low > 0 && matrix.Measured[i] {
				linalg.Axpy(-f.low, total, sums.Row(i)[:cells.Cols])
			}
		}
	}
	varying := slices.DeleteFunc(linalg.Sequence(len(features)), func(i int32) bool { return !features[i].varies() })
	points := linalg.NewDense(len(varying), cells.Cols)
	for row, i := range varying {
		f := features[i]
		linalg.Axpy(float32(1/(f.sum-float64(f.low)*float64(f.cells))), sums.Row(int(i))[:cells.Cols], points.Row(row))
	}
	return Features{restrict(m.Modalities[modality], varying), points}, err
}

// sum adds up some rows, in float64 since they may be millions.
func sum(points *linalg.Dense, rows []int32) []float32 {
	total := make([]float64, points.Cols)
	for _, i := range rows {
		for j, v := range points.Row(int(i)) {
			total[j] += float64(v)
		}
	}
	rounded := make([]float32, len(total))
	for j, v := range total {
		rounded[j] = float32(v)
	}
	return rounded
}

// Centroids returns the names and the mean coordinates of the groups that have cells.
func (s *Space) Centroids(groups *frame.Column) ([]string, *linalg.Dense) {
	members := make([][]int32, len(groups.Levels))
	for cell, group := range groups.Codes {
		if group >= 0 && groups.Levels[group] != "" {
			members[group] = append(members[group], int32(cell))
		}
	}
	var names []string
	centroids := linalg.NewDense(len(members), s.Cells.Cols)
	for group, cells := range members {
		if len(cells) > 0 {
			linalg.Axpy(1/float32(len(cells)), sum(s.Cells, cells), centroids.Row(len(names)))
			names = append(names, groups.Levels[group])
		}
	}
	return names, centroids.Slice(0, len(names))
}

// published is the length of a signature in the published method.
const published = 200

// Length returns the length of a signature: the published 200, but never so
// much of a small panel that it would say nothing.
func (f Features) Length() int {
	const ofPanel, fewest = 10, 3
	length := len(f.Features) / 2
	if f.Name != mosaic.RNA && f.Name != mosaic.ATAC {
		length = min(length, max(len(f.Features)/ofPanel, fewest))
	}
	return min(max(length, 1), published)
}

// Signatures returns the features nearest to each point. A length of 0 stands for [Features.Length].
func (f Features) Signatures(points *linalg.Dense, length int) *linalg.Lists {
	if length == 0 {
		length = f.Length()
	}
	return linalg.Nearest(points, f.Points, length)
}
