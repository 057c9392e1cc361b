package quality

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/frame"
)

// Join stacks the batches' assessments, leaving out the measures that no cell has.
func Join(batches []*frame.Frame) *frame.Frame {
	all := &frame.Frame{}
	for _, batch := range batches {
		all.Index = append(all.Index, batch.Index...)
	}
	for i, model := range batches[0].Columns {
		column := frame.Column{Name: model.Name, Kind: model.Kind, Levels: model.Levels}
		for _, batch := range batches {
			column.Codes = append(column.Codes, batch.Columns[i].Codes...)
			column.Numbers = append(column.Numbers, batch.Columns[i].Numbers...)
		}
		if !column.IsNumeric() || slices.ContainsFunc(column.Numbers, func(x float64) bool { return !math.IsNaN(x) }) {
			all.Set(column)
		}
	}
	return all
}

// Flagged marks the cells of an assessment that did not pass.
func Flagged(measures *frame.Frame) []bool {
	column, flagged := measures.Column(VerdictColumn), make([]bool, measures.Len())
	for cell := range flagged {
		flagged[cell] = column.At(cell) != verdicts[pass]
	}
	return flagged
}

// Summary says how many cells each rule took, as in "31 of 900 cells (20 high mito, 0 low depth, 11 doublet)".
func Summary(measures *frame.Frame) string {
	column, counts := measures.Column(VerdictColumn), map[string]int{}
	for cell := range measures.Len() {
		counts[column.At(cell)]++
	}
	var rules []string
	for _, verdict := range verdicts[pass+1:] {
		rules = append(rules, fmt.Sprintf("%d %s", counts[verdict], verdict))
	}
	return fmt.Sprintf("%d of %d cells (%s)", measures.Len()-counts[verdicts[pass]], measures.Len(), strings.Join(rules, ", "))
}
