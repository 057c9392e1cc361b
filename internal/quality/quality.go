// Package quality measures each cell and flags the outliers and doublets of a batch.
// It drops nothing: what becomes of a flagged cell is its caller's choice.
package quality

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// The columns of an assessment. Each modality also has <modality>_depth and <modality>_features.
const (
	MitoColumn    = "mito_share"
	DoubletColumn = "doublet_score"
	// VerdictColumn holds "pass", or the first rule that flags the cell.
	VerdictColumn = "quality"
)

// A verdict is an index into verdicts.
const (
	pass int32 = iota
	dying
	shallow
	doublet
)

var verdicts = []string{"pass", "high mito", "low depth", "doublet"}

// fewestCells is the size of batch under which there is no telling what is typical, so nothing is flagged.
const fewestCells = 100

// assessment is one batch's columns in the making. Its rows count from the batch's first cell.
type assessment struct {
	first         int32
	mito, doublet []float64
	depths        [][]float64 // by modality
	verdict       []int32
}

// Assess returns a row of measures for each cell of a batch. Every batch of a mosaic gets the
// same columns, with NaN for what it did not measure, and none depends on another batch.
func Assess(ctx context.Context, m *mosaic.Mosaic, batch int, seed uint64) (*frame.Frame, error) {
	first, end := m.Batches[batch].First, m.Batches[batch].End
	a := &assessment{first: int32(first), mito: unknown(end - first), doublet: unknown(end - first), verdict: make([]int32, end-first)}
	measures := &frame.Frame{Index: m.Cells.Index[first:end]}
	var features [][]float64
	for _, modality := range m.Modalities {
		a.depths, features = append(a.depths, unknown(end-first)), append(features, unknown(end-first))
		measures.Set(floats(modality.Name+"_depth", a.depths[len(a.depths)-1]))
		measures.Set(floats(modality.Name+"_features", features[len(features)-1]))
	}
	var lead *mosaic.Matrix // the most telling counts: RNA, or else the first
	for _, x := range m.OfBatch(batch) {
		scatter(a, x, features[x.Modality], x.Detected)
		if x.Scale == format.Counts {
			scatter(a, x, a.depths[x.Modality], x.Depth)
			if lead == nil || m.Modalities[x.Modality].Name == mosaic.RNA {
				lead = x
			}
		}
	}
	if lead != nil {
		if err := a.judge(ctx, m.Modalities[lead.Modality], lead, rand.New(rand.NewPCG(seed, 0))); err != nil {
			return nil, err
		}
	}
	measures.Set(floats(MitoColumn, a.mito))
	measures.Set(floats(DoubletColumn, a.doublet))
	measures.Set(frame.Column{Name: VerdictColumn, Codes: a.verdict, Levels: verdicts})
	return measures, nil
}

// judge applies the rules to the cells of one matrix, whose counts say which cells are alike.
func (a *assessment) judge(ctx context.Context, modality mosaic.Modality, x *mosaic.Matrix, rng *rand.Rand) error {
	mito, shares := mitoGenes(modality, x), unknown(len(x.Cells))
	points, err := project(ctx, x, rng, func(_, first int, block *linalg.CSR) error {
		if mito != nil {
			setShares(shares[first:], x.Depth[first:], mito, block)
		}
		return nil
	})
	if err != nil {
		return err
	}
	scatter(a, x, a.mito, shares)
	if len(x.Cells) < fewestCells {
		return nil
	}
	scores := doubletScores(x, points, rng)
	scatter(a, x, a.doublet, scores)
	a.flag(x, dying, highMito(shares))
	for _, column := range a.depths {
		depths := make([]float64, len(x.Cells))
		for row, cell := range x.Cells {
			depths[row] = column[cell-a.first]
		}
		a.flag(x, shallow, lowDepth(depths, points, rng))
	}
	a.flag(x, doublet, above(scores, doubletThreshold))
	return nil
}

// flag gives a verdict to the marked rows of a matrix, unless they have one.
func (a *assessment) flag(x *mosaic.Matrix, verdict int32, marks []bool) {
	for row, cell := range x.Cells {
		if marks[row] && a.verdict[cell-a.first] == pass {
			a.verdict[cell-a.first] = verdict
		}
	}
}

// scatter copies values from the rows of a matrix to the rows of a column.
func scatter[T int32 | float32 | float64](a *assessment, x *mosaic.Matrix, column []float64, values []T) {
	for row, cell := range x.Cells {
		column[cell-a.first] = float64(values[row])
	}
}

func unknown(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func floats(name string, values []float64) frame.Column {
	return frame.Column{Name: name, Kind: frame.Float, Numbers: values}
}
