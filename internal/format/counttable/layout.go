package counttable

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// layout is what the first lines show of a table.
type layout struct {
	dialect
	// header has a name, perhaps empty, for each column.
	header []string
	// start is the number of the first line of values.
	start int
	// labels are the columns that name or describe a row, and values the others but for any margin.
	labels, values []int
	// sample is the first rows.
	sample [][]string
}

// line is the fields of a line that is not blank.
type line struct {
	number int
	fields []string
}

// newLayout finds the header and the roles of the columns in the head of a table.
func newLayout(path string, head []byte) (*layout, error) {
	l := &layout{dialect: dialect{delimiter: table.Delimiter(head)}}
	var lines []line
	number := 0
	for text := range bytes.Lines(head) {
		if number++; !l.isBlank(text) && len(lines) < headLines {
			lines = append(lines, line{number, l.split(text)})
		}
	}
	width := usualWidth(lines)
	if width < 2 {
		return nil, fault.Inputf("%s is not a table of counts, which has a row of names, and then rows of a name and its values", path)
	}
	// A header may lack the field above the names. What is shorter still is a title.
	top := lines[slices.IndexFunc(lines, func(line line) bool { return len(line.fields) == width })].number
	lines = slices.DeleteFunc(lines, func(line line) bool { return len(line.fields) < width-1 && line.number < top })
	first := 1 + slices.IndexFunc(lines[1:], func(line line) bool {
		return slices.ContainsFunc(line.fields[1:], numberLike.MatchString) && len(line.fields) >= width
	})
	if first == 0 {
		return nil, fault.Inputf("%s is not a table of counts: no row under its header holds numbers", path)
	}
	header := slices.MaxFunc(lines[:first], func(a, b line) int { return min(len(a.fields), width) - min(len(b.fields), width) })
	l.start = header.number + 1
	for _, line := range lines[first:] {
		if len(line.fields) == width && !slices.Equal(line.fields, header.fields) {
			l.sample = append(l.sample, line.fields)
		}
	}
	if len(header.fields) > width || l.sample == nil {
		return nil, fault.Inputf("%s, line %d has %d fields, but the rows under it have %d; write every zero, and leave no field empty",
			path, header.number, len(header.fields), width)
	}
	l.header = append(make([]string, width-len(header.fields)), header.fields...)
	l.assignColumns()
	return l, l.check(path, header)
}

// usualWidth returns the number of fields that most lines have, or the larger in a tie.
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

// Headings, after [table.Fold], of columns that hold numbers but not counts.
var describing = regexp.MustCompile(`^(chr|chrom|chromosome|start|end|length|genelength|entrez.*|geneid|cell|cellid|cellindex|barcode|batch|cluster)$`)

func (l *layout) assignColumns() {
	for column, name := range l.header {
		var numbers, empty int
		for _, row := range l.sample {
			if row[column] == "" {
				empty++
			} else if isNumber(row[column]) {
				numbers++
			}
		}
		switch {
		case empty == len(l.sample) && name == "":
		case l.labels == nil || 2*(numbers+empty) <= len(l.sample) || describing.MatchString(table.Fold(name)):
			l.labels = append(l.labels, column)
		default:
			l.values = append(l.values, column)
		}
	}
	if len(l.labels) > 1 && l.labels[1] == l.labels[0]+1 && l.numbersRows(l.labels[0]) {
		l.labels = l.labels[1:]
	}
}

func isNumber(field string) bool {
	return len(field) == 1 && field[0]-'0' <= 9 || numberLike.MatchString(field)
}

// numbersRows reports whether a column is the row numbers that R and pandas add.
func (l *layout) numbersRows(column int) bool {
	name := table.Fold(l.header[column])
	return (name == "" || name == "x" || name == "index" || name == "unnamed0") && !slices.ContainsFunc(l.sample, func(row []string) bool {
		_, err := strconv.Atoi(row[column])
		return err != nil
	})
}

// isLong reports whether each row is one entry: two names and a count.
func (l *layout) isLong() bool {
	if len(l.labels) != 2 {
		return false
	}
	if kindOfHeading(l.header[l.labels[0]])*kindOfHeading(l.header[l.labels[1]]) < 0 { // one of each
		return len(l.values) <= maxLongValues
	}
	return len(l.values) == 1 && l.values[0] > l.labels[1]
}

// maxLongValues is the most measures, such as reads and molecules, in a table of the long form.
const maxLongValues = 5

func (l *layout) check(path string, header line) error {
	if len(l.values) == 0 {
		return fault.Inputf("%s is not a table of counts: none of its columns holds numbers", path)
	}
	late := slices.DeleteFunc(slices.Clone(l.labels), func(column int) bool { return column < l.values[0] })
	if !l.isLong() && 10*len(late) > len(l.values) {
		return fault.Inputf("%s is not a table of counts: its column %q holds text among the numbers, as in a table that describes cells",
			path, l.header[late[0]])
	}
	names := pick(l.header, l.values)
	if !slices.ContainsFunc(names, func(name string) bool { return !isNumber(name) }) {
		if l.isLong() {
			l.start, l.sample, l.header = header.number, append(l.sample, l.header), make([]string, len(l.header))
		} else if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
			return fault.Inputf("%s, line %d holds numbers where the names of the columns should be; add a header", path, header.number)
		}
	}
	var values []string
	for _, row := range l.sample {
		values = append(values, pick(row, l.values)...)
	}
	if value := l.readMarks(values); value != "" {
		return fault.Inputf("%s: %q could be a fraction or a number in the thousands; save the table with decimal points and no separators of thousands", path, value)
	}
	return nil
}

// nature judges the values of the first rows.
func (l *layout) nature() scan.Nature {
	var sample []float32
	for _, row := range l.sample {
		for _, column := range l.values {
			value, _ := l.number([]byte(row[column]))
			sample = append(sample, value)
		}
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
