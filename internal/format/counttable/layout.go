package counttable

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// layout is what the first lines show of a table.
type layout struct {
	dialect
	// header has a name, perhaps empty, for each column.
	header []string
	// start is the number of the first line after the header.
	start int
	// sample is the first rows, each as long as the header.
	sample [][]string
	// names is the column that names the rows or, in the long form, the two that do.
	// The other columns describe the rows, or hold values, or are an empty margin.
	names, others, values []int
}

// line is the fields of a line that is not blank.
type line struct {
	number int
	fields []string
}

// newLayout finds the header and the roles of the columns in the head of a table.
func newLayout(path string, head []byte) (*layout, error) {
	l := &layout{delimiter: table.Delimiter(head)}
	var lines []line
	number := 0
	for text := range bytes.Lines(head) {
		if number++; !l.isBlank(text) && len(lines) < headLines {
			lines = append(lines, line{number, l.split(text)})
		}
	}
	if !l.findHeader(lines) {
		return nil, fault.Inputf("%s is not a table of counts, which has a row of names, and then rows of a name and its numbers", path)
	}
	if err := cmp.Or(l.assignColumns(), l.checkNames(), l.readMarks(l.sampledValues())); err != nil {
		return nil, fault.Inputf("%s %w", path, err)
	}
	return l, nil
}

// findHeader takes the fullest line above the first row of numbers, and reports whether there is one.
func (l *layout) findHeader(lines []line) bool {
	width := usualWidth(lines)
	if width == 0 {
		return false
	}
	// A header may lack the field above the names. What is shorter still is a title.
	lines = lines[slices.IndexFunc(lines, func(line line) bool { return len(line.fields) >= width-1 }):]
	first := 1 + slices.IndexFunc(lines[1:], func(line line) bool { return len(line.fields) >= width && slices.ContainsFunc(line.fields, isNumber) })
	if first == 0 {
		return false
	}
	header := slices.MaxFunc(lines[:first], func(a, b line) int { return min(filled(a), width) - min(filled(b), width) })
	l.start, l.header = header.number+1, append(make([]string, max(0, width-len(header.fields))), header.fields...)
	for _, line := range lines[first:] {
		if spare := len(l.header) - len(line.fields); spare >= 0 && len(line.fields) >= width && !slices.Equal(line.fields, header.fields) {
			l.sample = append(l.sample, append(line.fields, make([]string, spare)...))
		}
	}
	return l.sample != nil && len(l.header) <= 2*width
}

// usualWidth returns the number of fields, above one, that most lines have, or the larger in a tie.
func usualWidth(lines []line) (width int) {
	count := map[int]int{}
	for _, line := range lines {
		n := len(line.fields)
		if count[n]++; n > 1 && (count[n] > count[width] || count[n] == count[width] && n > width) {
			width = n
		}
	}
	return width
}

func filled(line line) (n int) {
	for _, field := range line.fields {
		if field != "" {
			n++
		}
	}
	return n
}

func (l *layout) isLong() bool { return len(l.names) == 2 }

func (l *layout) sampledValues() (values []string) {
	for _, row := range l.sample {
		values = append(values, pick(row, l.values)...)
	}
	return values
}

// nature judges the values of the first rows.
func (l *layout) nature() scan.Nature {
	var sample []float32
	for _, text := range l.sampledValues() {
		value, _ := l.number([]byte(text))
		sample = append(sample, value)
	}
	return scan.Judge(sample)
}

func pick(fields []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = fields[column]
	}
	return picked
}
