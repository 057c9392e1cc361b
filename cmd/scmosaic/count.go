package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type countCommand struct {
	Fragments string `arg:"" help:"ATAC fragments file, zipped or not. It needs no index."`
	Peaks     string `help:"BED file of the peaks." placeholder:"BED" required:""`
	Output    string `help:"The .h5ad file to write." placeholder:"FILE" required:"" short:"o"`
	Cells     string `help:"List of the barcodes to keep (default: every barcode with a count, empty droplets included)." placeholder:"FILE"`
}

func (*countCommand) Help() string {
	return `Counts the ends of fragments that lie in each peak, as Cell Ranger does: a fragment inside a peak counts 2.
To put several batches on one set of peaks, list their fragments in a sample sheet; integrate then counts them itself.

Example:

	scmosaic count fragments.tsv.gz --peaks peaks.bed --cells barcodes.tsv -o atac.h5ad`
}

func (c *countCommand) Run(ctx context.Context) error {
	return scmosaic.Count(ctx, scmosaic.CountOptions(*c))
}
