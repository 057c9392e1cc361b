package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type sheetCommand struct {
	Folder string `arg:"" help:"A folder with runs of Cell Ranger count, multi, ARC or ATAC."`
	Output string `short:"o" default:"samples.csv" placeholder:"FILE" help:"The sheet to write (default: samples.csv). It is never overwritten."`
}

func (*sheetCommand) Help() string {
	return `Each run becomes a batch, named after its folder, with a row for each modality of its filtered matrix. Where several runs have peaks, their fragments are listed too, so that integrate recounts them on common peaks. Fill in the condition column, and add any others that describe a batch.

Example:

	scmosaic sheet runs -o samples.csv`
}

func (c *sheetCommand) Run(ctx context.Context) error {
	return scmosaic.Sheet(ctx, scmosaic.SheetOptions(*c))
}
