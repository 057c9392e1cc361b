package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// pieceBytes is how much text a worker parses at a time.
const pieceBytes = 1 << 20

// Text is a stream of lines that is cut into pieces, to be parsed in parallel.
type Text struct {
	Name   string // of the file, for messages
	Reader io.Reader
	// Line is the number of lines already taken from Reader.
	Line int

	rest []byte // the start of a line that the last piece left
	err  error
}

// Piece is some whole lines, each ending in a line feed. The first is number Line of the file.
type Piece struct {
	Text []byte
	Line int
}

// Next replaces piece with the next lines. It returns [io.EOF] if there are none.
func (t *Text) Next(piece *Piece) error {
	text, end := append(piece.Text[:0], t.rest...), 0
	for end == 0 && t.err == nil {
		if len(text) > MaxLineBytes {
			return t.Errorf(t.Line+1, "is longer than the limit of %d MB; is this a text file?", MaxLineBytes>>20)
		}
		from := len(text)
		text = slices.Grow(text, pieceBytes)
		for len(text) < from+pieceBytes/2 && t.err == nil {
			var n int
			n, t.err = t.Reader.Read(text[len(text) : from+pieceBytes])
			text = text[:len(text)+n]
		}
		if i := bytes.LastIndexByte(text[from:], '\n'); i >= 0 {
			end = from + i + 1
		}
	}
	if t.err != nil && (len(text) == 0 || !errors.Is(t.err, io.EOF)) {
		return t.err
	}
	if t.err != nil && end < len(text) {
		text = append(text, '\n')
		end = len(text)
	}
	t.rest = append(t.rest[:0], text[end:]...)
	*piece = Piece{text[:end], t.Line + 1}
	t.Line += bytes.Count(piece.Text, []byte{'\n'})
	return nil
}

// Errorf reports bad input on a line.
func (t *Text) Errorf(line int, format string, args ...any) error {
	return fault.Inputf("%s, line %d: %w", t.Name, line, fmt.Errorf(format, args...))
}

// Parse calls parse for the pieces of a text concurrently, and passes what each
// call made to consume, in order. Parse may build on the memory of an earlier result.
func Parse[T any](ctx context.Context, text *Text, parse func(piece Piece, spare T) (T, error), consume func(T) error) error {
	pieces, results := make([]Piece, parallel.Workers()), make([]T, parallel.Workers())
	return parallel.Pipeline(ctx,
		func(worker int) error { return text.Next(&pieces[worker]) },
		func(worker int) (err error) {
			results[worker], err = parse(pieces[worker], results[worker])
			return err
		},
		func(worker int) error { return consume(results[worker]) })
}

// Entry is one value of a matrix.
type Entry struct {
	Cell, Feature int32
	Value         float32
}

// AddAll is [Sorter.Add] for many entries.
func (s *Sorter) AddAll(entries []Entry) error {
	for _, entry := range entries {
		s.Add(entry.Cell, entry.Feature, entry.Value)
	}
	return s.err
}

// Digits reads the whole number at text[i:], and returns it with the place after
// it. The text must end in a line feed. Past 18 digits the number overflows.
func Digits(text []byte, i int) (number, end int) {
	for ; text[i]-'0' <= 9; i++ {
		number = 10*number + int(text[i]-'0')
	}
	return number, i
}

// Natural reads a whole number that is not negative, which R may have written as 1e+05.
func Natural(field []byte) (int, bool) {
	number, err := strconv.ParseFloat(string(field), 64)
	if err != nil || number != math.Trunc(number) || number < 0 || number > 1<<53 {
		return 0, false
	}
	return int(number), true
}

// Number reads a decimal number. R's and Excel's missing values give NaN.
func Number(field []byte) (float32, bool) {
	if string(field) == "NA" || string(field) == "#N/A" {
		return float32(math.NaN()), true
	}
	value, err := strconv.ParseFloat(string(field), 32)
	return float32(value), err == nil || errors.Is(err, strconv.ErrRange)
}

// Damaged turns a failure to read a file into bad input that names it, unless it is that already.
func Damaged(name string, err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, fault.ErrInput) {
		return err
	}
	return fault.Inputf("%s is cut off or damaged (%w); copy or download it again", name, err)
}

// Changed reports that a file was not the same when it was read again.
func Changed(name string) error { return fault.Inputf("%s changed while it was being read", name) }

// Named returns a reader whose errors have been through [Damaged].
func Named(name string, r io.Reader) io.Reader { return namedReader{name, r} }

type namedReader struct {
	name   string
	reader io.Reader
}

func (r namedReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	return n, Damaged(r.name, err)
}
