package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// Delimiter returns what separates the fields of a text that starts with head:
// the candidate found, outside quotes, on most lines. Spaces count only where
// nothing else does, and a single column is reported as tab-separated.
func Delimiter(head []byte) byte {
	lines, found := countLinesWith(head)
	best := byte('\t')
	for _, c := range []byte(";,|") {
		if found[c] > found[best] {
			best = c
		}
	}
	switch {
	case 3*found[best] >= lines || best == '\t' && found[best] > 0:
		return best
	case 10*found[' '] >= 9*lines:
		return ' '
	}
	return '\t'
}

// countLinesWith counts the first records of a text, and those of them that
// hold each byte outside quotes. Leading comments do not count.
func countLinesWith(text []byte) (records int, found [256]int) {
	const enough = 200
	var seen [256]bool
	quoted := false
	text = text[:min(len(text), 1<<20)]
	for line := range bytes.Lines(text) {
		isComment := line[0] == '#' && records == 0 && 2*len(line) < len(text)
		if line = bytes.TrimSpace(line); !quoted && (len(line) == 0 || isComment) {
			continue
		}
		for i, c := range line {
			if c == '"' { // only one that starts a field opens it
				quoted = !quoted && (i == 0 || strings.IndexByte("\t;,| \"", line[i-1]) >= 0)
			} else if !quoted && !seen[c] {
				seen[c] = true
				found[c]++
			}
		}
		if quoted {
			continue
		}
		if seen, records = [256]bool{}, records+1; records == enough {
			break
		}
	}
	return records, found
}

func (t *Table) addDelimited(data []byte) error {
	if !bytes.Contains(bytes.TrimSpace(data), []byte("\n")) { // Excel for the Mac ends lines with CR alone
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	// Lazy quotes let 5" through, but would also let an unclosed quote swallow the lines after it.
	err := t.addRecords(data, false)
	if errors.Is(err, csv.ErrBareQuote) {
		t.Rows = nil
		err = t.addRecords(data, true)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return t.Errorf(Row{Line: bad.StartLine}, "a quotation mark is not closed at the end of its field; close or remove it")
	}
	return err
}

func (t *Table) addRecords(data []byte, lazyQuotes bool) error {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = rune(Delimiter(data))
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lazyQuotes
	reader.TrimLeadingSpace = reader.Comma != '\t' // it would eat the tab after an empty field
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		if lazyQuotes && spansLines(fields) {
			return &csv.ParseError{StartLine: line, Err: csv.ErrQuote}
		}
		if err := t.add(line, fields); err != nil {
			return err
		}
	}
}

func spansLines(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "\n") })
}
