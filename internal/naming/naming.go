// Package naming gives each cell the name of one of a collection of sets, or leaves it unassigned.
//
// [Published] is Cell-ID's test of each cell by itself. [ByStates], the default, pools similar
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
	width   int
	score   func(lo, hi int) *linalg.Dense
	accepts func(cell, name int, score float32) bool
}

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

// Annotate calls every cell, a block at a time, and writes the table of all scores as gzip.
func (m Method) Annotate(ctx context.Context, cells *frame.Frame, allScores io.Writer) (*Annotation, error) {
	stage := progress.Begin(ctx, "annotate", cells.Len())
	defer stage.End()
	w, id := table.Writer{To: allScores, Gzip: true}, signature.OfCells(cells)
	if err := w.Header(slices.Concat(id.Headings, m.Names)...); err != nil {
		return nil, err
	}
	a := &Annotation{m.Names, make([]Call, cells.Len())}
	for lo, hi := range signature.Blocks(cells.Len(), m.width) {
		scores := m.score(lo, hi)
		err := w.Rows(ctx, hi-lo, func(b *table.Builder, i int) {
			id.Write(b, lo+i)
			row := scores.Row(i)
			for j, score := range row {
				row[j] = round(score)
				b.Float(float64(row[j]))
			}
			b.EndRow()
			call := choose(row)
			call.Named = call.Best >= 0 && m.accepts(lo+i, int(call.Best), call.Score)
			a.Calls[lo+i] = call
		})
		if err != nil {
			return nil, err
		}
		stage.Advance(hi - lo)
	}
	return a, nil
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
