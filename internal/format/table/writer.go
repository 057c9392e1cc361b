package table

import (
	"bytes"
	"context"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Writer writes tab-separated values, as a series of gzip members if Gzip is set. It needs no closing.
type Writer struct {
	To   io.Writer
	Gzip bool
}

// Header writes one row of text.
func (w Writer) Header(names ...string) error {
	return w.Rows(context.Background(), 1, func(b *Builder, _ int) {
		for _, name := range names {
			b.Text(name)
		}
		b.EndRow()
	})
}

// itemsPerPiece is fixed, so that the bytes written do not depend on the number of threads.
const itemsPerPiece = 256

// Rows calls fill concurrently for each i in [0, n), and writes what the calls build in order of i.
func (w Writer) Rows(ctx context.Context, n int, fill func(b *Builder, i int)) error {
	builders := make([]Builder, parallel.Workers())
	return parallel.Ordered(ctx, parallel.Count(n, itemsPerPiece), func(worker, piece int) error {
		b := &builders[worker]
		b.text = b.text[:0]
		for i := piece * itemsPerPiece; i < min((piece+1)*itemsPerPiece, n); i++ {
			fill(b, i)
		}
		if w.Gzip {
			return b.compress()
		}
		return nil
	}, func(worker, _ int) error {
		_, err := w.To.Write(builders[worker].text)
		return err
	})
}

// Builder collects rows, field by field.
type Builder struct {
	text   []byte
	zipped bytes.Buffer
	zipper *gzip.Writer
}

// Text adds a field that a spreadsheet will not run as a formula. [Read]
// returns it unchanged, but for spaces at its ends.
func (b *Builder) Text(s string) {
	if s = Guard(s); strings.ContainsAny(s, "\t\r\n\"") {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	b.text = append(append(b.text, s...), '\t')
}

// Int adds a whole number.
func (b *Builder) Int(n int) {
	b.text = append(strconv.AppendInt(b.text, int64(n), 10), '\t')
}

// Float adds a number with the precision of a float32, or all of it if it is whole. NaN leaves the field empty.
func (b *Builder) Float(x float64) {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
	case x == math.Trunc(x) && size < 1<<53:
		b.text = strconv.AppendInt(b.text, int64(x), 10)
	case size < 1e-30 || size > 1e30: // p-values go below the range of a float32
		b.text = strconv.AppendFloat(b.text, x, 'g', 7, 64)
	default:
		b.text = strconv.AppendFloat(b.text, x, 'g', -1, 32)
	}
	b.text = append(b.text, '\t')
}

// EndRow finishes a row of at least one field.
func (b *Builder) EndRow() { b.text[len(b.text)-1] = '\n' }

func (b *Builder) compress() (err error) {
	if b.zipper == nil {
		if b.zipper, err = gzip.NewWriterLevel(nil, gzip.BestSpeed); err != nil {
			return err
		}
	}
	b.zipped.Reset()
	b.zipper.Reset(&b.zipped)
	if _, err = b.zipper.Write(b.text); err == nil {
		err = b.zipper.Close()
	}
	b.text = append(b.text[:0], b.zipped.Bytes()...)
	return err
}

// Guard puts an apostrophe before text that a spreadsheet would run as a formula. [Read] removes it.
func Guard(s string) string {
	if looksLikeFormula(s) {
		return "'" + s
	}
	return s
}

// looksLikeFormula also holds for text that is already guarded, so that [unguard] can tell the two apart.
func looksLikeFormula(s string) bool {
	for i := range len(s) {
		switch s[i] {
		case '\'', ' ', '\t', '\r', '\n':
		case '=', '+', '@':
			return true
		case '-':
			return strings.Trim(s[i+1:], "0123456789.") != "" // a cluster may be called -1
		default:
			return false
		}
	}
	return false
}

func unguard(s string) string {
	if rest, guarded := strings.CutPrefix(s, "'"); guarded && looksLikeFormula(rest) {
		return rest
	}
	return s
}
