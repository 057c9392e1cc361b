package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/scmosaic/scmosaic"
)

type demoCommand struct {
	Out string `short:"o" default:"scmosaic-demo" help:"Folder for the simulated files and their result (default: ${default})." placeholder:"OUT"`
}

func (*demoCommand) Help() string {
	return `Simulates blood from four healthy and four treated donors, measured by multiome, by CITE-seq or for RNA only.
It writes the study as Cell Ranger would, then integrates it and names the cells. Nothing is downloaded.

Example:

	scmosaic demo`
}

func (c *demoCommand) Run(ctx context.Context, g *globals) error {
	run, err := scmosaic.Demo(ctx, c.Out, g.Seed)
	if err != nil || g.Quiet {
		return err
	}
	_, err = fmt.Printf(`
Open %[1]s in a browser. The simulated files are ordinary inputs, and this was the run:

    scmosaic integrate %[2]s -o %[3]s --genes %[4]s --sets %[5]s

To go on:

    scmosaic view %[3]s
    scmosaic pseudobulk %[3]s -o %[6]s --group-by label
`, filepath.Join(c.Out, "report.html"), run.Path, run.Out, run.Genes, run.Sets, filepath.Join(c.Out, "sums"))
	return err
}
