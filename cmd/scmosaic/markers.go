package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type markersCommand struct {
	Result  string `arg:"" help:"Folder of an integration."`
	GroupBy string `help:"Column of the cells that gives the groups (default: the clusters, under your names if saved)." placeholder:"COLUMN"`
	Extra   string `help:"Sample sheet of further matrices to score, such as motif deviations." placeholder:"SHEET"`
	Top     int    `help:"Markers to list for each group and modality (default: 200)." placeholder:"N"`
}

func (*markersCommand) Help() string {
	return `Scores every feature of every modality, with batch effects removed, and writes markers.COLUMN.tsv into the result.
A grouping that is confounded with batch, such as a condition, is refused: compare those with scmosaic pseudobulk.

Examples:

	scmosaic markers out --group-by cell_type
	scmosaic markers out --extra motifs.csv`
}

func (c *markersCommand) Run(ctx context.Context) error {
	return scmosaic.Markers(ctx, scmosaic.MarkersOptions(*c))
}
