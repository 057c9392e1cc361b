// Package fragments counts the fragments of an ATAC experiment on peaks.
//
// A fragments file has a line for each fragment: contig, start, end and barcode.
// Both ends are places where the transposase cut, and each counts once for every
// peak that holds it, which reproduces Cell Ranger's peak matrix. The file is
// streamed, in any order, and needs no index.
package fragments

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Count yields a row of counts for each barcode, as [format.Matrix.Scan] does. If
// barcodes is nil, the rows are those of all barcodes with a count. It returns the rows' barcodes.
func Count(ctx context.Context, path string, peaks []genome.Interval, barcodes []string, scratch string,
	yield func(*linalg.CSR) error,
) (_ []string, err error) {
	sorter := scan.NewSorter(scratch)
	defer func() { err = errors.Join(err, sorter.Close()) }()
	if barcodes, err = tally(ctx, path, peaks, barcodes, sorter.AddAll); err != nil {
		return nil, err
	}
	return barcodes, sorter.Rows(ctx, len(barcodes), len(peaks), yield)
}

// Matrix is [Count] as a matrix whose features have the given names. It reads
// the whole file if barcodes is nil, and otherwise only checks its start.
func Matrix(ctx context.Context, path string, names []string, peaks []genome.Interval, barcodes []string) (_ *format.Matrix, err error) {
	if barcodes == nil {
		barcodes, err = tally(ctx, path, peaks, nil, func([]scan.Entry) error { return nil })
	} else {
		err = checkStart(path)
	}
	if err != nil {
		return nil, err
	}
	return &format.Matrix{
		Modality: "atac", Cells: &frame.Frame{Index: barcodes}, Features: &frame.Frame{Index: names},
		Scan: func(ctx context.Context, scratch string, yield func(*linalg.CSR) error) error {
			_, err := Count(ctx, path, peaks, barcodes, scratch, yield)
			return err
		},
	}, nil
}

func checkStart(path string) error {
	return read(path, func(text *scan.Text) error {
		var piece scan.Piece
		if err := text.Next(&piece); errors.Is(err, io.EOF) {
			return fault.Inputf("%s is empty", path)
		} else if err != nil {
			return err
		}
		_, err := parser{text, nil, genome.NewIndex(nil)}.parse(piece, batch{})
		return err
	})
}

// read passes the text of a file to use.
func read(path string, use func(*scan.Text) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return fault.Input(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffered := bufio.NewReaderSize(file, maxBlock)
	var text io.Reader = &bgzfReader{in: buffered}
	if header, _ := buffered.Peek(headerSize); !isBGZF(header) {
		if text, err = table.Text(buffered); err != nil {
			return scan.Damaged(path, err)
		}
	}
	return use(&scan.Text{Name: path, Reader: scan.Named(path, text)})
}

// tally passes the counts in a file to add, and returns the barcodes of their cells.
func tally(ctx context.Context, path string, peaks []genome.Interval, barcodes []string, add func([]scan.Entry) error) ([]string, error) {
	cells := newCells(barcodes)
	var entries []scan.Entry
	var contig, barcode string // examples, in case nothing matches
	counted := false
	if err := read(path, func(text *scan.Text) error {
		return scan.Parse(ctx, text, parser{text, peaks, genome.NewIndex(peaks)}.parse, func(b batch) error {
			contig, entries = cmp.Or(contig, b.contig), entries[:0]
			if barcode == "" && len(b.hits) > 0 {
				barcode = string(b.hits[0].barcode)
			}
			for _, hit := range b.hits {
				if cell := cells.row(hit.barcode); cell >= 0 {
					entries = append(entries, scan.Entry{Cell: cell, Feature: hit.peak, Value: hit.ends})
				}
			}
			counted = counted || len(entries) > 0
			return cmp.Or(fault.Input(scan.CheckShape(len(cells.found.Names), len(peaks))), add(entries))
		})
	}); err != nil {
		return nil, err
	}
	switch {
	case contig == "":
		return nil, fault.Inputf("%s holds no fragments", path)
	case barcode == "":
		return nil, fault.Inputf("%s: no fragment falls in a peak; the fragments start on %q and the peaks with %v, so are they of the same genome?",
			path, contig, peaks[:min(1, len(peaks))])
	case !counted:
		return nil, fault.Inputf("%s has none of the wanted cells; its barcodes are like %q and theirs like %q", path, barcode, barcodes[:min(1, len(barcodes))])
	case barcodes == nil:
		return cells.found.Names, nil
	}
	return barcodes, nil
}

// cells gives barcodes their rows: from a list or, without one, as they come.
type cells struct {
	listed map[string]int32
	found  scan.Numbering
}

func newCells(barcodes []string) *cells {
	if barcodes == nil {
		return &cells{}
	}
	listed := make(map[string]int32, 2*len(barcodes))
	for row, barcode := range slices.Backward(barcodes) { // some tools drop Cell Ranger's suffix
		bare := strings.TrimSuffix(barcode, "-1")
		listed[bare], listed[bare+"-1"] = int32(row), int32(row)
	}
	for row, barcode := range slices.Backward(barcodes) {
		listed[barcode] = int32(row)
	}
	return &cells{listed: listed}
}

// row returns -1 for a barcode that is not wanted.
func (c *cells) row(barcode []byte) int32 {
	if c.listed == nil {
		return c.found.Add(barcode)
	}
	if row, wanted := c.listed[string(barcode)]; wanted {
		return row
	}
	return -1
}
