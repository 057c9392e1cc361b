package tenx

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/scan"
)

// market is a matrix in Matrix Market's coordinate format, read as far as its
// entries. See https://math.nist.gov/MatrixMarket/formats.html.
type market struct {
	text                scan.Text
	rows, cols, entries int
	pattern             bool // the entries have no values, and stand for ones
	cellsFirst          bool // the rows are cells, not features as in Cell Ranger
}

// maxHeaderLines bounds the comments at the top of the file.
const maxHeaderLines = 10_000

func openMarket(name string, r io.Reader) (*market, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	m := &market{text: scan.Text{Name: name, Reader: buffered}}
	for m.text.Line < maxHeaderLines {
		line, err := buffered.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) || errors.Is(err, io.EOF) && len(line) == 0 {
			break
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		m.text.Line++
		switch words := strings.Fields(strings.ToLower(string(line))); {
		case m.text.Line == 1:
			if err := m.readBanner(words); err != nil {
				return nil, err
			}
		case len(words) > 0 && words[0][0] != '%':
			return m, m.readSize(words)
		}
	}
	return nil, fault.Inputf("%s has no line with the size of the matrix; it is cut off, or not a Matrix Market file", name)
}

func (m *market) readBanner(words []string) error {
	if len(words) != 5 || strings.TrimLeft(words[0], "%") != "matrixmarket" {
		return m.text.Errorf(1, "does not start with %%%%MatrixMarket, so this is not a Matrix Market file")
	}
	if words[2] != "coordinate" || words[3] == "complex" || words[4] != "general" {
		return m.text.Errorf(1, `the matrix is %q; save it as a sparse, "general" matrix of real numbers`, strings.Join(words[2:], " "))
	}
	m.pattern = words[3] == "pattern"
	return nil
}

func (m *market) readSize(words []string) error {
	for i, size := range []*int{&m.rows, &m.cols, &m.entries} {
		var err error
		if len(words) == 3 {
			*size, err = strconv.Atoi(words[i])
		}
		if len(words) != 3 || err != nil || *size < 0 {
			return m.text.Errorf(m.text.Line, "%.60q is not the numbers of rows, columns and entries", strings.Join(words, " "))
		}
	}
	if err := scan.CheckShape(m.rows, m.cols); err != nil {
		return m.text.Errorf(m.text.Line, "%w", err)
	}
	return nil
}

// nature judges the first values. It uses up the start of the text.
func (m *market) nature() (scan.Nature, error) {
	var piece scan.Piece
	if err := m.text.Next(&piece); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	entries, err := m.parse(piece, nil)
	sample := make([]float32, len(entries))
	for i, entry := range entries {
		sample[i] = entry.Value
	}
	return scan.Judge(sample), err
}

// addTo reads all entries, which may come in any order.
func (m *market) addTo(ctx context.Context, sorter *scan.Sorter) error {
	count := 0
	err := scan.Parse(ctx, &m.text, m.parse, func(entries []scan.Entry) error {
		count += len(entries)
		return sorter.AddAll(entries)
	})
	if err == nil && count != m.entries {
		return fault.Inputf("%s has %d entries where its header promises %d; it is cut off or damaged, so copy or download it again",
			m.text.Name, count, m.entries)
	}
	return err
}

func (m *market) parse(piece scan.Piece, entries []scan.Entry) ([]scan.Entry, error) {
	entries = entries[:0]
	for text, line := piece.Text, piece.Line; len(text) > 0; line++ {
		row, col, value, length := plainEntry(text)
		if length == 0 {
			length = bytes.IndexByte(text, '\n') + 1
			fields := bytes.TrimSpace(text[:length])
			if len(fields) == 0 || fields[0] == '%' {
				text = text[length:]
				continue
			}
			var ok bool
			if row, col, value, ok = m.anyEntry(fields); !ok {
				return nil, m.text.Errorf(line, "%.60q is not a row, a column and a value; the file is cut off or damaged", fields)
			}
		}
		if uint(row-1) >= uint(m.rows) || uint(col-1) >= uint(m.cols) {
			return nil, m.text.Errorf(line, "row %d, column %d is outside the matrix of %d x %d, counted from 1", row, col, m.rows, m.cols)
		}
		if m.cellsFirst {
			row, col = col, row
		}
		entries, text = append(entries, scan.Entry{Cell: int32(col - 1), Feature: int32(row - 1), Value: value}), text[length:]
	}
	return entries, nil
}

// plainEntry reads a line of three whole numbers with single spaces, as nearly all are. For any other the length is 0.
func plainEntry(text []byte) (row, col int, value float32, length int) {
	row, i := scan.Digits(text, 0)
	if i == 0 || text[i] != ' ' {
		return 0, 0, 0, 0
	}
	col, j := scan.Digits(text, i+1)
	if j == i+1 || text[j] != ' ' {
		return 0, 0, 0, 0
	}
	count, k := scan.Digits(text, j+1)
	if k == j+1 || text[k] != '\n' || k > 22 { // which leaves no number more than 18 digits
		return 0, 0, 0, 0
	}
	return row, col, float32(count), k + 1
}

func (m *market) anyEntry(line []byte) (row, col int, value float32, ok bool) {
	var fields [3][]byte
	for i := range fields {
		end := slices.IndexFunc(line, func(c byte) bool { return c == ' ' || c == '\t' })
		if end < 0 {
			end = len(line)
		}
		fields[i], line = line[:end], bytes.TrimSpace(line[end:])
	}
	value, ok = scan.Number(fields[2])
	if m.pattern && len(fields[2]) == 0 {
		value, ok = 1, true
	}
	row, rowOK := scan.Natural(fields[0])
	col, colOK := scan.Natural(fields[1])
	return row, col, value, ok && rowOK && colOK && len(line) == 0
}
