package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type mapCommand struct {
	Reference  string `arg:"" help:"Folder of the integration, which is not changed."`
	inputFlags `embed:""`
	Out        string   `short:"o" required:"" placeholder:"NEW" help:"Folder for the new cells."`
	Label      []string `placeholder:"COLUMN" help:"Also pass on these columns of the reference's cells, such as cell_type."`
}

func (*mapCommand) Help() string {
	return `Places new batches in the space and the UMAP of an integration, which does not move. They may have any
of its modalities, and only some of its features. Each cell takes the clusters, names and labels of
its nearest reference cells, each with a confidence. A cell unlike any in the reference is marked in
the column novel, and left unassigned.

Example:

	scmosaic map out new-samples.csv -o new --label cell_type`
}

func (c *mapCommand) Run(ctx context.Context, g *globals) error {
	return scmosaic.Map(ctx, scmosaic.MapOptions{Reference: c.Reference, Input: c.input(), Out: c.Out, Labels: c.Label, Seed: g.Seed})
}
