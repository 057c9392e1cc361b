package counttable

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/table"
)

// Headings, after [table.Fold], of columns that may hold numbers but never counts.
var (
	describing = regexp.MustCompile(`^(chr|chrom|chromosome|start|end|length|genelength|entrez.*|batch|cluster|total)$`)
	numbering  = regexp.MustCompile(`^(|x|index|unnamed0)$`) // as R and pandas head their row numbers
)

// maxLongValues is the most measures, such as reads and molecules, in a table of the long form.
const maxLongValues = 5

// content counts the numbers and the other texts in a column of the sample.
func (l *layout) content(column int) (numbers, texts int) {
	for _, row := range l.sample {
		if isNumber(row[column]) {
			numbers++
		} else if row[column] != "" {
			texts++
		}
	}
	return numbers, texts
}

// assignColumns tells the columns of names from those of values.
func (l *layout) assignColumns() error {
	var labels []int
	headed := map[kind][]int{}
	for column, heading := range l.header {
		numbers, texts := l.content(column)
		switch kind := kindOfHeading(heading); {
		case numbers+texts == 0 && heading == "":
		case numbers <= texts || kind != unknown || describing.MatchString(table.Fold(heading)):
			labels, headed[kind] = append(labels, column), append(headed[kind], column)
		default:
			l.values = append(l.values, column)
		}
	}
	named := slices.Concat(headed[ofCells], headed[ofFeatures])
	if len(l.values) > 0 && (labels == nil || l.values[0] < labels[0]) {
		// Numbers in the first column are names, unless another is headed as the names.
		first, numbersRows := l.values[0], numbering.MatchString(table.Fold(l.header[l.values[0]]))
		if named == nil && (!numbersRows || !slices.Contains(labels, first+1)) {
			labels = slices.Insert(labels, 0, first)
		}
		if named == nil || numbersRows {
			l.values = l.values[1:]
		}
	}
	switch {
	case len(l.values) == 0:
		return errors.New("is not a table of counts: it needs a column of names and at least one of numbers")
	case headed[ofCells] != nil && headed[ofFeatures] != nil && len(l.values) <= maxLongValues:
		l.names = slices.Sorted(slices.Values([]int{headed[ofCells][0], headed[ofFeatures][0]}))
	case len(labels) == 2 && len(l.values) == 1 && l.values[0] > labels[1]:
		l.names = slices.Clone(labels)
	case named != nil && labels[0] > l.values[0]:
		l.names = []int{slices.Min(named)}
	default:
		l.names = []int{labels[0]}
	}
	l.others = slices.DeleteFunc(labels, func(column int) bool { return slices.Contains(l.names, column) })
	late := slices.DeleteFunc(slices.Clone(l.others), func(column int) bool { return column < l.values[0] })
	if !l.isLong() && 10*len(late) > len(l.values) && kindOfNames(pick(l.header, l.values)) == unknown {
		return fmt.Errorf("is not a table of counts: its column %q holds text among the numbers, as in a table that describes cells", l.header[late[0]])
	}
	return nil
}

// checkNames makes sure that no counts are taken for names. Only the long form can do without a header.
func (l *layout) checkNames() error {
	if len(l.values) == 0 {
		return nil
	}
	headings := pick(l.header, l.values)
	if l.isLong() {
		if isNumber(headings[0]) {
			l.start, l.sample, l.header = l.start-1, append(l.sample, l.header), make([]string, len(l.header))
		}
		return nil
	}
	var names []string
	for _, row := range l.sample {
		if name := row[l.names[0]]; !notFeature.MatchString(name) {
			names = append(names, name)
		}
	}
	switch {
	case looksLikeCounts(headings):
		return fmt.Errorf("has numbers on line %d, where the names of its columns should be; add a header", l.start-1)
	case looksLikeCounts(names):
		return errors.New("has numbers in its first column, where the names of its rows should be; add a column of names")
	}
	return nil
}

// looksLikeCounts tells counts from numeric ids, which seldom repeat.
func looksLikeCounts(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !isNumber(name) }) &&
		10*len(slices.Compact(slices.Sorted(slices.Values(names)))) < 9*len(names)
}
