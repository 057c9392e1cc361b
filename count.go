package scmosaic

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/fragments"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// CountOptions says what [Count] counts.
type CountOptions struct {
	// Fragments is an ATAC fragments file, zipped or not.
	Fragments string
	// Peaks is a BED file.
	Peaks string
	// Output is the .h5ad file to write.
	Output string
	// Cells lists the barcodes to keep. The default is every barcode with a count.
	Cells string
}

// Count writes a cells x peaks matrix of the ends of fragments that lie in each peak, as Cell Ranger counts them.
func Count(ctx context.Context, o CountOptions) (err error) {
	if !strings.EqualFold(filepath.Ext(o.Output), ".h5ad") {
		return fault.Inputf("%s must end in .h5ad", o.Output)
	}
	peaks, err := readPeaks(ctx, o.Peaks)
	if err != nil {
		return err
	}
	barcodes, err := readBarcodes(o.Cells)
	if err != nil {
		return err
	}
	file, err := safefile.NewFile(o.Output, o.Fragments, o.Peaks, o.Cells)
	if err != nil {
		return err
	}
	defer file.Close()
	w, err := anndata.Create(file.Path())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	stage, empty := progress.Begin(ctx, "count", 0), 0
	barcodes, err = fragments.Count(ctx, o.Fragments, peaks, barcodes, file.Scratch(), func(block *linalg.CSR) error {
		for row := range block.Rows {
			if block.Ptr[row] == block.Ptr[row+1] {
				empty++
			}
		}
		return w.Append(block)
	})
	if stage.End(); err != nil {
		return err
	}
	if err := w.Finish(&anndata.Data{Obs: &frame.Frame{Index: barcodes}, Var: peakTable(peaks)}); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if empty > 0 {
		progress.Notef(ctx, "%d of the cells in %s have no counts.", empty, o.Cells)
	}
	progress.Notef(ctx, "Wrote %s, with %d barcodes and %d peaks.", o.Output, len(barcodes), len(peaks))
	return nil
}

// readPeaks keeps one of each peak, since MACS lists a peak once for each of its summits.
func readPeaks(ctx context.Context, path string) ([]genome.Interval, error) {
	listed, err := genome.ReadPeaks(path)
	peaks := distinct(listed)
	if len(peaks) < len(listed) {
		progress.Notef(ctx, "%s: left out %d repeats of a peak.", path, len(listed)-len(peaks))
	}
	return peaks, err
}

func readBarcodes(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	cells, err := sheet.ReadCells(path, nil)
	var barcodes []string
	for _, cell := range cells {
		barcodes = append(barcodes, cell.Barcode)
	}
	return distinct(barcodes), err
}

func distinct[T comparable](items []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

func peakTable(peaks []genome.Interval) *frame.Frame {
	features := &frame.Frame{}
	for _, peak := range peaks {
		features.Index = append(features.Index, peak.String())
	}
	features.Set(frame.Strings(format.TypeColumn, frame.Category, slices.Repeat([]string{"Peaks"}, len(peaks))))
	return features
}
