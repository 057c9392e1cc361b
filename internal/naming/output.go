package naming

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// The files of an annotation.
const (
	CallsFile  = "annotation.tsv"
	ScoresFile = "annotation.scores.tsv.gz"
)

// Write writes a row for each cell.
func (a *Annotation) Write(ctx context.Context, to io.Writer, cells *frame.Frame) error {
	w, id := table.Writer{To: to}, signature.OfCells(cells)
	if err := w.Header(append(id.Headings, "label", "score", "runner_up", "margin", "tie", "best")...); err != nil {
		return err
	}
	return w.Rows(ctx, len(a.Calls), func(b *table.Builder, cell int) {
		call := a.Calls[cell]
		id.Write(b, cell)
		b.Text(a.Label(cell))
		b.Float(float64(call.Score))
		b.Text(a.name(call.RunnerUp))
		b.Float(float64(call.Margin))
		b.Text(strconv.FormatBool(call.Tied()))
		b.Text(a.name(call.Best))
		b.EndRow()
	})
}

// ColumnNames returns the names that the label, its score and its margin have in a table of cells.
// They give way to a column called label that came with the data.
func ColumnNames(obs *frame.Frame) (label, score, margin string) {
	if label = "label"; obs.Column(label) != nil && obs.Column(label+"_margin") == nil {
		label = "scmosaic_label"
	}
	return label, label + "_score", label + "_margin"
}

// Columns returns the label, its score and its margin as columns for obs. The
// label's levels, and so legends, go from the commonest name to [Unassigned].
func (a *Annotation) Columns(obs *frame.Frame) []frame.Column {
	label, score, margin := ColumnNames(obs)
	counts, named := a.count()
	labels := frame.Column{Name: label, Kind: frame.Category, Codes: make([]int32, len(a.Calls)), Levels: byFallingCount(counts)}
	if named < len(a.Calls) {
		labels.Levels = append(labels.Levels, Unassigned)
	}
	scores, margins := make([]float32, len(a.Calls)), make([]float32, len(a.Calls))
	for cell, call := range a.Calls {
		labels.Codes[cell], scores[cell], margins[cell] = int32(slices.Index(labels.Levels, a.Label(cell))), call.Score, call.Margin
	}
	return []frame.Column{labels, frame.Numbers(score, frame.Float, scores), frame.Numbers(margin, frame.Float, margins)}
}

// count returns the number of cells with each name, and with any.
func (a *Annotation) count() (counts map[string]int, named int) {
	counts = map[string]int{}
	for cell, call := range a.Calls {
		if call.Named {
			counts[a.Label(cell)]++
			named++
		}
	}
	return counts, named
}

// Summarise tells the user how many cells have each name, and which names tied.
func (a *Annotation) Summarise(ctx context.Context) {
	counts, named := a.count()
	tied := map[string]int{}
	for _, call := range a.Calls {
		if call.Tied() {
			tied[a.name(call.Best)+" and "+a.name(call.RunnerUp)]++
		}
	}
	if named == 0 {
		progress.Notef(ctx, "No name fits any of the %d cells; check that the sets are for this tissue and species.", len(a.Calls))
		return
	}
	progress.Notef(ctx, "Named %d of %d cells: %s.", named, len(a.Calls), commonest(counts))
	if len(tied) > 0 {
		progress.Notef(ctx, "Some cells fit two names equally, and are flagged as ties with a margin of 0: %s.", commonest(tied))
	}
}

func byFallingCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func commonest(counts map[string]int) string {
	keys := byFallingCount(counts)
	for i, key := range keys {
		keys[i] = fmt.Sprintf("%s (%d)", key, counts[key])
	}
	return names.List(keys, 15)
}
