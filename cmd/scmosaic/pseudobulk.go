package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type pseudobulkCommand struct {
	Result      string `arg:"" help:"Folder of an integration."`
	Output      string `short:"o" required:"" placeholder:"DIR" help:"Folder for the sums."`
	GroupBy     string `placeholder:"COLUMN" help:"Column of the cells that gives the groups (default: the clusters, under your names if saved)."`
	DropFlagged bool   `help:"Leave out doublets, dying cells and the others that were flagged."`
}

func (*pseudobulkCommand) Help() string {
	return `Sums the measured counts of each batch and group, so that conditions can be compared over
replicates. For each modality it writes an .h5ad, and the same as two tables for edgeR or DESeq2:
counts (features by samples) and samples (batch, group, n_cells and the sample sheet's columns).

Example:

	scmosaic pseudobulk result -o sums --group-by label`
}

func (c *pseudobulkCommand) Run(ctx context.Context) error {
	return scmosaic.Pseudobulk(ctx, scmosaic.PseudobulkOptions(*c))
}
