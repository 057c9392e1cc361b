// Package naming gives each cell the name of one of a collection of sets, or leaves it unassigned.
//
// [Published] is Cell-ID's test of each cell by itself. [Learn], the default, pools similar
// cells first, and so names far more of them.
package naming

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Unassigned is the label of a cell that no set fits.
const Unassigned = "unassigned"

// Method scores names for cells. The best score is a cell's candidate, which the method may refuse.
type Method struct {
	// Names are sorted.
	Names []string
	// width is the number of scores that it holds for each cell while it works.
	width int
	score func(lo, hi int) (*linalg.Dense, acceptor)
}

// acceptor says whether the candidate of a row of scores stands.
type acceptor func(row int, call Call) bool

// Annotation holds a call for each cell.
type Annotation struct {
	Names []string
	Calls []Call
}

// Call is what a method made of one cell.
type Call struct {
	// Best and RunnerUp index the names, or are -1 where no name scores above zero.
	Best, RunnerUp int32
	// Score is that of Best, and Margin its lead.
	Score, Margin float32
	Named         bool
}

// Tied reports whether the cell has a name that fits no better than the runner-up. It is the first of them in the alphabet.
func (c Call) Tied() bool { return c.Named && c.Margin == 0 }

// Annotate calls every cell, and writes the table of all scores as gzip. The batches must cover the cells.
// Annotating them one by one, with a header only for the first, gives the pieces of the same table.
func (m Method) Annotate(ctx context.Context, cells *frame.Frame, batches []mosaic.Batch, allScores io.Writer, header bool) (*Annotation, error) {
	stage := progress.Begin(ctx, "annotate", cells.Len())
	defer stage.End()
	w, id := table.Writer{To: allScores, Gzip: true}, signature.OfCells(cells)
	if header {
		if err := w.Header(slices.Concat(id.Headings, m.Names)...); err != nil {
			return nil, err
		}
	}
	a := &Annotation{m.Names, make([]Call, cells.Len())}
	for _, batch := range batches {
		for lo, hi := range signature.Blocks(batch.End-batch.First, m.width) {
			if err := m.call(ctx, w, id, batch.First+lo, a.Calls[batch.First:][lo:hi]); err != nil {
				return nil, err
			}
			stage.Advance(hi - lo)
		}
	}
	return a, nil
}

// call fills in the calls of a block of cells, and writes their scores.
func (m Method) call(ctx context.Context, w table.Writer, id signature.Owners, first int, calls []Call) error {
	scores, accepts := m.score(first, first+len(calls))
	return w.Rows(ctx, len(calls), func(b *table.Builder, i int) {
		id.Write(b, first+i)
		row := scores.Row(i)
		for j, score := range row {
			row[j] = round(score)
			b.Float(float64(row[j]))
		}
		b.EndRow()
		calls[i] = choose(row)
		calls[i].Named = calls[i].Best >= 0 && accepts(i, calls[i])
	})
}

// round keeps four decimals, so that scores that are written alike are a tie.
func round(score float32) float32 { return float32(math.Round(float64(score)*1e4) / 1e4) }

func choose(scores []float32) Call {
	call, second := Call{Best: -1, RunnerUp: -1}, float32(0)
	for name, score := range scores {
		if score > call.Score {
			call.RunnerUp, second = call.Best, call.Score
			call.Best, call.Score = int32(name), score
		} else if score > second {
			call.RunnerUp, second = int32(name), score
		}
	}
	call.Margin = round(call.Score - second)
	return call
}

func (a *Annotation) name(i int32) string {
	if i < 0 {
		return ""
	}
	return a.Names[i]
}

// Label returns a cell's name, or [Unassigned].
func (a *Annotation) Label(cell int) string {
	if !a.Calls[cell].Named {
		return Unassigned
	}
	return a.Names[a.Calls[cell].Best]
}
