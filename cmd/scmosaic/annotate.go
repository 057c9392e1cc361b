package main

import (
	"context"

	"github.com/scmosaic/scmosaic"
)

type annotateCommand struct {
	scopeFlags `embed:""`
	setFlags   `embed:""`
	Reference  string `group:"Reference:" help:"A data file, sheet or integration whose cells have names." placeholder:"FILE"`
	Label      string `group:"Reference:" help:"Its column of names." placeholder:"COLUMN"`
	CellToCell bool   `group:"Reference:" help:"Compare with each of its cells, by the published test, and not with its groups."`
	Method     string `enum:"default,cellid" default:"default" help:"default, or cellid for the published test." placeholder:"NAME"`
	NoReport   bool   `help:"Write no report.html."`
}

func (*annotateCommand) Help() string {
	return `Names each cell from marker sets or a labelled reference, or leaves it unassigned if no name fits.
The input may be the folder of an integration. Marker genes then also name the cells without RNA, and with the same folder as -o the labels go into its obs.

Examples:

	scmosaic annotate pbmc.h5ad -o named --sets blood.gmt
	scmosaic annotate out -o out --sets PanglaoDB.tsv --species human --tissue "Immune system,Blood"
	scmosaic annotate mouse.h5ad -o named --reference human.h5ad --label cell_type`
}

func (c *annotateCommand) Run(ctx context.Context, g *globals) error {
	return scmosaic.Annotate(ctx, scmosaic.AnnotateOptions{
		Scope: c.scope(), SetOptions: c.setOptions(), Reference: c.Reference, Label: c.Label,
		CellToCell: c.CellToCell, Method: c.Method, NoReport: c.NoReport, Seed: g.Seed,
	})
}
