package fragments

import (
	"bytes"
	"cmp"

	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/scan"
)

// hit is a fragment with one or both ends in a peak. The barcode points into the text being parsed.
type hit struct {
	barcode []byte
	peak    int32
	ends    float32
}

// batch is what a piece of the file holds.
type batch struct {
	hits   []hit
	contig string // of the first fragment, if any
}

type parser struct {
	text  *scan.Text
	peaks []genome.Interval
	index *genome.Index
}

func (p parser) parse(piece scan.Piece, spare batch) (batch, error) {
	b := batch{hits: spare.hits[:0]}
	var contig string
	var track, ahead genome.Track
	number, previous := piece.Line-1, 0
	for line := range bytes.Lines(piece.Text) {
		number++
		f, ok := parseLine(line)
		if !ok {
			if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' || number == 1 && bytes.Contains(bytes.ToLower(line), []byte("start")) {
				continue
			}
			return b, p.text.Errorf(number, "%.80q is not a fragment, which is a contig, a start, an end and a barcode, separated by tabs", line)
		}
		if string(f.contig) != contig {
			contig = string(f.contig)
			track, b.contig = p.index.Track(contig), cmp.Or(b.contig, contig)
			ahead = track
		} else if f.start < previous {
			ahead = track
		}
		ahead, previous = ahead.From(f.start), f.start
		for place := range ahead.Overlaps(f.start, f.end+1) {
			var ends float32
			if p.peaks[place].Start <= f.start {
				ends++
			}
			if f.end < p.peaks[place].End {
				ends++
			}
			if ends > 0 {
				b.hits = append(b.hits, hit{f.barcode, int32(place), ends})
			}
		}
	}
	return b, nil
}

type fragment struct {
	contig, barcode []byte
	start, end      int
}

// parseLine reads a line that ends in a line feed. Later fields, such as the number of duplicates, do not count.
func parseLine(line []byte) (f fragment, ok bool) {
	i := 0
	for line[i] > ' ' {
		i++
	}
	if i == 0 || line[i] != '\t' || line[0] == '#' {
		return f, false
	}
	f.contig = line[:i]
	if f.start, i, ok = position(line, i+1); !ok {
		return f, false
	}
	if f.end, i, ok = position(line, i); !ok {
		return f, false
	}
	f.barcode = line[i : len(line)-1]
	if end := bytes.IndexByte(f.barcode, '\t'); end >= 0 {
		f.barcode = f.barcode[:end]
	} else {
		f.barcode = bytes.TrimSpace(f.barcode)
	}
	return f, len(f.barcode) > 0 && f.start <= f.end
}

// position reads the field at line[i:], and returns the place of the next.
func position(line []byte, i int) (value, next int, ok bool) {
	const maxDigits = 12
	value, end := scan.Digits(line, i)
	if line[end] == '\t' {
		return value, end + 1, end > i && end-i <= maxDigits
	}
	field, _, found := bytes.Cut(line[i:], []byte{'\t'})
	value, ok = scan.Natural(field)
	return value, i + len(field) + 1, ok && found
}
