package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type exportCommand struct {
	Result   string `arg:"" help:"Folder of an integration."`
	Output   string `help:"File to write: .h5mu, or .h5ad for one modality." placeholder:"FILE" required:"" short:"o"`
	Modality string `help:"Write only this modality." placeholder:"NAME"`
}

func (*exportCommand) Help() string {
	return `Puts the counts of all batches, the embeddings, graph, clusters, labels and markers in one file for muon or scanpy.
Imputed values become modalities of their own, such as adt_imputed.

Examples:

	scmosaic export out -o study.h5mu
	scmosaic export out --modality rna -o rna.h5ad`
}

func (c *exportCommand) Run(ctx context.Context) error {
	return scmosaic.Export(ctx, scmosaic.ExportOptions(*c))
}
