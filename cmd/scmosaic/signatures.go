package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type signaturesCommand struct {
	scopeFlags `embed:""`
	GroupBy    string `help:"Give the signatures of the groups in this column, and not of the cells." placeholder:"COLUMN"`
	Top        int    `help:"Length of a signature (default: 200, or less for a small panel)." placeholder:"N"`
}

func (*signaturesCommand) Help() string {
	return `Puts cells and features in one space, as Cell-ID does, and lists the features nearest to each cell.
The input may be the folder of an integration. Every cell then gets a signature in every modality, measured in it or not.

Examples:

	scmosaic signatures pbmc.h5ad -o signatures
	scmosaic signatures out -o out --group-by leiden --top 50`
}

func (c *signaturesCommand) Run(ctx context.Context) error {
	return scmosaic.Signatures(ctx, scmosaic.SignaturesOptions{Scope: c.scope(), GroupBy: c.GroupBy, Top: c.Top})
}
