package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// MaxBytes is the most text that [Read] takes, after decompression.
const MaxBytes = 512 << 20

// Table is a table of text that is small enough to hold.
type Table struct {
	Path string
	// Rows may differ in length. None is empty or ends in an empty field.
	Rows []Row
}

// Row is one record, and the line of the file on which it starts.
type Row struct {
	Line   int
	Fields []string
}

// Read reads delimited text, zipped or not, or an .xlsx workbook.
func Read(path string) (*Table, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fault.Inputf("%s is past the limit of %d MB for a table of names; is it the right file?", path, MaxBytes>>20)
	}
	return Parse(path, data)
}

// Parse is [Read] for content that has been through [Text]. The path is for messages.
func Parse(path string, data []byte) (*Table, error) {
	t := &Table{Path: path}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte(zipMagic)):
		err = t.addWorkbook(data)
	case bytes.HasPrefix(data, []byte(oldWorkbookMagic)):
		err = fault.Inputf("%s is an old or encrypted Excel workbook; save it as .xlsx or CSV", path)
	default:
		err = t.addDelimited(data)
	}
	if err != nil {
		return nil, err
	}
	t.dropMargin()
	return t, nil
}

// add cleans a record and keeps it unless it is empty.
func (t *Table) add(line int, fields []string) error {
	row := Row{Line: line}
	for i, field := range fields {
		if !utf8.ValidString(field) || strings.Contains(field, "\x00") {
			return t.Errorf(row, `%.40q is not UTF-8 text; save the file as "CSV UTF-8" or .xlsx`, field)
		}
		if fields[i] = unguard(strings.TrimFunc(field, isBlank)); fields[i] != "" {
			row.Fields = fields[:i+1]
		}
	}
	if row.Fields != nil {
		t.Rows = append(t.Rows, row)
	}
	return nil
}

// isBlank includes the characters without width that come along when text is pasted.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// dropMargin removes the empty columns to the left of a table that does not start in the corner.
func (t *Table) dropMargin() {
	margin := MaxBytes
	for _, row := range t.Rows {
		margin = min(margin, slices.IndexFunc(row.Fields, func(field string) bool { return field != "" }))
	}
	for i := range t.Rows {
		t.Rows[i].Fields = t.Rows[i].Fields[margin:]
	}
}

// Header finds the first row that names all the given columns, and removes it
// from the table together with any title above it and any repeat of it below.
func (t *Table) Header(columns ...string) (Row, bool) {
	return t.HeaderFunc(func(row Row) bool {
		return !slices.ContainsFunc(columns, func(name string) bool { return row.Column(name) < 0 })
	})
}

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 100

// HeaderFunc is [Table.Header] for the first row that isHeader accepts.
func (t *Table) HeaderFunc(isHeader func(Row) bool) (Row, bool) {
	i := slices.IndexFunc(t.Rows[:min(len(t.Rows), maxTitleRows)], isHeader)
	if i < 0 {
		return Row{}, false
	}
	header := t.Rows[i]
	t.Rows = slices.DeleteFunc(t.Rows[i+1:], func(row Row) bool { return slices.Equal(row.Fields, header.Fields) })
	return header, true
}

// Errorf reports bad input in a row.
func (t *Table) Errorf(row Row, format string, args ...any) error {
	return fault.Inputf("%s, line %d: %w", t.Path, row.Line, fmt.Errorf(format, args...))
}

// At returns field i, or "" if the row has none.
func (r Row) At(i int) string {
	if i < 0 || i >= len(r.Fields) {
		return ""
	}
	return r.Fields[i]
}

// Column returns the place of the first of the names that a header holds, or
// -1. Letter case, spaces and punctuation do not count.
func (r Row) Column(names ...string) int {
	for _, name := range names {
		name = Fold(name)
		if i := slices.IndexFunc(r.Fields, func(field string) bool { return Fold(field) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

// Fold reduces a heading or keyword to its letters and digits, in lower case.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}
