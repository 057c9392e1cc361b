package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type imputeCommand struct {
	Result    string   `arg:"" help:"Folder of an integration, or of mapped cells."`
	Modality  string   `required:"" placeholder:"NAME" help:"The modality to predict, such as rna, atac or adt."`
	Features  []string `placeholder:"LIST" help:"Names separated by commas, or a file of them (default: all)."`
	Cells     string   `placeholder:"FILE" help:"Predict only these cells: barcodes, or the columns batch and barcode."`
	Output    string   `short:"o" placeholder:"FILE" help:"The .h5ad file to write (default: in the result, where export finds it)."`
	Reference string   `placeholder:"OUT" help:"For mapped cells, the folder of their integration if it has moved."`
}

func (*imputeCommand) Help() string {
	return `Predicts a modality's normalised values from where each cell lies in the integration. Every value
is a prediction, also in cells that measured it. The column accuracy of var says how well each feature
was predicted in cells from which it was hidden. To compare conditions, use pseudobulk instead.

Example:

	scmosaic impute out --modality adt --features CD4,CD8a -o proteins.h5ad`
}

func (c *imputeCommand) Run(ctx context.Context, g *globals) error {
	return scmosaic.Impute(ctx, scmosaic.ImputeOptions{
		Result: c.Result, Modality: c.Modality, Features: c.Features, Cells: c.Cells, Output: c.Output, Reference: c.Reference, Seed: g.Seed,
	})
}
