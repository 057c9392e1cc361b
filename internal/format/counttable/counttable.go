// Package counttable reads counts from delimited text and workbooks: wide, with
// cells as rows or as columns, or long, with one entry a row.
//
// A table is read twice, first for its names and then for its values, and is never held whole.
package counttable

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// The head of a table, from which its layout is judged, is this many lines or
// bytes, and in any case a few lines.
const (
	headLines    = 1000
	headBytes    = 1 << 19
	minHeadLines = 8
)

// file is a table and its layout.
type file struct {
	path string
	// workbook is the table as text, if the file is one.
	workbook []byte
	*layout
}

// Open reads the names in a table. The orientation says what the rows, or the
// first names of a long table, are: "cells", "features", or "" to tell from the
// names. The element picks one of a long table's columns of values.
func Open(ctx context.Context, path, orientation, element string) (*format.Matrix, error) {
	if orientation != "" && orientation != "cells" && orientation != "features" {
		return nil, fault.Inputf("%s: the orientation can be cells or features, not %q", path, orientation)
	}
	f := &file{path: path}
	head, err := f.head()
	if err == nil && (bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0"))) {
		if f.workbook, err = workbookText(path); err == nil {
			head, err = f.head()
		}
	}
	if err != nil {
		return nil, err
	}
	if f.layout, err = newLayout(path, head); err != nil {
		return nil, err
	}
	var m *format.Matrix
	if f.isLong() {
		m, err = f.openLong(ctx, orientation, element)
	} else {
		m, err = f.openWide(ctx, orientation)
	}
	if err != nil {
		return nil, err
	}
	if len(f.others) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("did not take the columns %.200q for counts", pick(f.header, f.others[:min(len(f.others), 10)])))
	}
	nature := f.nature()
	m.Scale, m.Notes = nature.Scale(), append(m.Notes, nature.Notes()...)
	return m, nil
}

// workbookText returns a workbook as tab-separated text whose lines are its rows.
func workbookText(path string) ([]byte, error) {
	sheet, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	text, line := []byte{}, 1
	escape := strings.NewReplacer(`"`, `""`, "\n", " ", "\r", " ")
	for _, row := range sheet.Rows {
		for ; line < row.Line; line++ {
			text = append(text, '\n')
		}
		for _, field := range row.Fields {
			text = append(text, `"`+escape.Replace(field)+"\"\t"...)
		}
	}
	return text, nil
}

// read passes the table's text to use.
func (f *file) read(use func(*scan.Text) error) error {
	if f.workbook != nil {
		return use(&scan.Text{Name: f.path, Reader: bytes.NewReader(f.workbook)})
	}
	text, err := table.Open(f.path)
	if err != nil {
		return err
	}
	return errors.Join(use(&scan.Text{Name: f.path, Reader: lineFeeds(text)}), text.Close())
}

// lineFeeds mends text whose lines end in a carriage return alone, as Excel for the Mac writes them.
func lineFeeds(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 1<<16)
	if start, _ := buffered.Peek(buffered.Size()); bytes.Contains(start, []byte("\n")) || !bytes.Contains(bytes.TrimSpace(start), []byte("\r")) {
		return buffered
	}
	return transform.NewReader(buffered, runes.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return r
	}))
}

func (f *file) head() (head []byte, err error) {
	err = f.read(func(text *scan.Text) error {
		var piece scan.Piece
		for text.Line < minHeadLines {
			if err := text.Next(&piece); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			head = append(head, piece.Text...)
		}
		return nil
	})
	size, lines := 0, 0
	for line := range bytes.Lines(head) {
		if lines++; lines > minHeadLines && size > headBytes {
			break
		}
		size += len(line)
	}
	return head[:size], err
}

// rowFunc handles a line of values, and adds what it finds to a list.
type rowFunc[T any] func(found []T, line []byte) ([]T, error)

// eachRow parses the rows of values concurrently, and passes what they hold to consume, in order.
func eachRow[T any](ctx context.Context, f *file, parse rowFunc[T], consume func([]T) error) error {
	return f.read(func(text *scan.Text) error {
		return scan.Parse(ctx, text, func(piece scan.Piece, found []T) (_ []T, err error) {
			found, number := found[:0], piece.Line
			for line := range bytes.Lines(piece.Text) {
				if number >= f.start && f.holdsValues(line) {
					if found, err = parse(found, line); err != nil {
						return nil, text.Errorf(number, "%w", err)
					}
				}
				number++
			}
			return found, nil
		}, consume)
	})
}

// notFeature matches the rows that spreadsheets and HTSeq put under the counts.
var notFeature = regexp.MustCompile(`^((?i:(grand )?totals?|sum):?|__[a-zQ_]+)$`)

// holdsValues reports whether a line is neither blank, a comment, a total nor the header again.
func (f *file) holdsValues(line []byte) bool {
	if f.isBlank(line) || line[0] == '#' && len(f.split(line)) < len(f.header) {
		return false
	}
	name := f.field(line, f.names[0])
	if string(name) == f.header[f.names[0]] && slices.Equal(f.split(line), f.header) {
		return false
	}
	return !notFeature.Match(name)
}

// field returns one field of a line, which is empty if the line is too short.
func (f *file) field(line []byte, column int) (field []byte) {
	for range column + 1 {
		field, line = f.cut(line)
	}
	return field
}

// value reads the number in a field.
func (f *file) value(field []byte, column int) (float32, error) {
	value, ok := f.number(field)
	switch {
	case ok:
		return value, nil
	case len(field) == 0:
		return 0, fmt.Errorf("has no value in the column %q; write every zero, and check that the file is not cut off", f.header[column])
	default:
		return 0, fmt.Errorf("%.40q in the column %q is not a plain number", field, f.header[column])
	}
}

// checkEnd returns an error if there is more on a line after its last column.
func (f *file) checkEnd(rest []byte) error {
	if !f.isBlank(rest) {
		return fmt.Errorf("has more than the %d fields of the other rows; put quotes round any name with a %q in it", len(f.header), f.delimiter)
	}
	return nil
}

// checkLabel returns an error for a field that is not text, or that should name its row and is empty.
func (f *file) checkLabel(field []byte, column int) error {
	if len(field) == 0 && slices.Contains(f.names, column) {
		return fmt.Errorf("has no name in column %d", column+1)
	}
	return checkText(field)
}

func checkText(field []byte) error {
	if !utf8.Valid(field) {
		return fmt.Errorf(`%.40q is not UTF-8 text; save the file as "CSV UTF-8" or .xlsx`, field)
	}
	return nil
}
