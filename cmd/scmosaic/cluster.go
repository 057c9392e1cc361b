package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type clusterCommand struct {
	Result     string  `arg:"" help:"Folder of an integration."`
	Resolution float64 `help:"Higher gives more clusters (default: that of integrate)." placeholder:"R"`
	Within     string  `help:"Divide only this cluster or cell type. Join several with commas." placeholder:"GROUP"`
	GroupBy    string  `help:"Column that has that group (default: the first that does, starting with the clusters)." placeholder:"COLUMN"`
}

func (*clusterCommand) Help() string {
	return `Adds a new column to the result's cells, and writes its markers beside the others. Earlier clusterings and your
names for them stay as they are. The markers of sub-clusters set them apart from each other, not from all cells.

Examples:

	scmosaic cluster out --resolution 1.5
	scmosaic cluster out --within 0,3`
}

func (c *clusterCommand) Run(ctx context.Context, g *globals) error {
	_, err := scmosaic.Cluster(ctx, scmosaic.ClusterOptions{
		Result: c.Result, Resolution: c.Resolution, Within: c.Within, GroupBy: c.GroupBy, Seed: g.Seed,
	})
	return err
}
