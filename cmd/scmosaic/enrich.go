package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type enrichCommand struct {
	scopeFlags `embed:""`
	setFlags   `embed:""`
	MaxSize    int    `group:"Sets:" help:"Most members of a set in the data (default: 500)." placeholder:"N"`
	GroupBy    string `help:"Test the groups in this column, and not the cells." placeholder:"COLUMN"`
}

func (*enrichCommand) Help() string {
	return `Ranks all features by their distance from each cell, and tests where each set lies in that ranking.
The input may be the folder of an integration.

Examples:

	scmosaic enrich pbmc.h5ad -o pathways --sets hallmark.gmt
	scmosaic enrich out -o out --sets hallmark.gmt --group-by leiden`
}

func (c *enrichCommand) Run(ctx context.Context) error {
	return scmosaic.Enrich(ctx, scmosaic.EnrichOptions{Scope: c.scope(), SetOptions: c.setOptions(), GroupBy: c.GroupBy, MaxSize: c.MaxSize})
}
