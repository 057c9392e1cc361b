package signature

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// depth is the count to which Cell-ID scales each cell.
const depth = 10_000

// Filter says which features take part. Controls never do.
type Filter struct {
	// MinCells is the fewest cells in which a feature must be seen.
	MinCells int
	// Allowed holds, for each modality that is restricted, the features that may stay.
	Allowed map[int][]bool
}

// Prepare returns a view of m with normalised values of the features that pass the filter, and
// without the table of cells. A modality that is not listed keeps its place but has no features.
// Genes are scaled to the depth of those that stay, as in the published workflow.
func Prepare(ctx context.Context, m *mosaic.Mosaic, modalities []int, filter Filter) (*mosaic.Mosaic, error) {
	view := &mosaic.Mosaic{Batches: m.Batches}
	kept := make([][]int32, len(m.Modalities))
	for i, modality := range m.Modalities {
		if slices.Contains(modalities, i) {
			var err error
			if kept[i], err = filter.choose(ctx, m, i); err != nil {
				return nil, err
			}
		}
		view.Modalities = append(view.Modalities, restrict(modality, kept[i]))
	}
	for _, matrix := range m.Matrices {
		if features := kept[matrix.Modality]; len(features) > 0 {
			part := *matrix
			part.Scale, part.Measured, part.Values = format.Logged, linalg.Pick(matrix.Measured, features), newPrepared(m, matrix, features)
			view.Matrices = append(view.Matrices, &part)
		}
	}
	return view, nil
}

func (f Filter) choose(ctx context.Context, m *mosaic.Mosaic, modality int) ([]int32, error) {
	about, allowed := m.Modalities[modality], f.Allowed[modality]
	seen := make([][]int32, parallel.Workers())
	for worker := range seen {
		seen[worker] = make([]int32, len(about.Features))
	}
	for _, matrix := range m.OfModality(modality) {
		err := linalg.Stream(ctx, matrix.Values, func(worker, _ int, block *linalg.CSR) error {
			counts := seen[worker]
			for _, feature := range block.Index {
				counts[feature]++
			}
			return nil
		}, nil)
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(linalg.Sequence(len(about.Features)), func(feature int32) bool {
		cells := 0
		for _, counts := range seen {
			cells += int(counts[feature])
		}
		return cells < max(f.MinCells, 1) || about.Control[feature] || allowed != nil && !allowed[feature]
	}), nil
}

func restrict(m mosaic.Modality, features []int32) mosaic.Modality {
	return mosaic.Modality{
		Name: m.Name, Features: linalg.Pick(m.Features, features), IDs: linalg.Pick(m.IDs, features), Control: linalg.Pick(m.Control, features),
	}
}

// prepared is a [linalg.RowSource] that filters and normalises another as it is read.
type prepared struct {
	linalg.RowSource
	// place gives each feature's new column, or -1.
	place     []int32
	cols      int
	genes     bool
	transform normalize.Transform
}

func newPrepared(m *mosaic.Mosaic, matrix *mosaic.Matrix, features []int32) prepared {
	place := linalg.Places(features, len(matrix.Measured))
	genes := m.Modalities[matrix.Modality].Name == mosaic.RNA && matrix.Scale == format.Counts
	return prepared{matrix.Values, place, len(features), genes, normalize.To(m, matrix, depth)}
}

func (p prepared) Dims() (rows, cols int) {
	rows, _ = p.RowSource.Dims()
	return rows, p.cols
}

func (p prepared) ReadRows(dst *linalg.CSR, lo, hi int) error {
	if err := p.RowSource.ReadRows(dst, lo, hi); err != nil {
		return err
	}
	if !p.genes {
		p.transform.Apply(lo, dst)
	}
	if dst.KeepColumns(p.place, p.cols); p.genes {
		for row := range dst.Rows {
			_, values := dst.Row(row)
			if total := linalg.Sum(values); total > 0 {
				linalg.Log1p(values, depth/total)
			}
		}
	}
	return nil
}
