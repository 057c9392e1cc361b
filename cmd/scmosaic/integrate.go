package main

import (
	"context"
	"errors"

	"github.com/scmosaic/scmosaic"
)

// integrateFlags describes an integration, for one machine or for many.
type integrateFlags struct {
	inputFlags  `embed:""`
	setFlags    `embed:""`
	Out         string  `short:"o" required:"" help:"Folder for the result." placeholder:"OUT"`
	Preset      string  `enum:"default,paper" default:"default" help:"default, or paper for scMoMaT as published." placeholder:"NAME"`
	Resolution  float64 `default:"0.5" help:"How fine the clusters are; higher gives more (default: ${default})." placeholder:"R"`
	DropFlagged bool    `help:"Leave out doublets, dying cells and outliers of depth (default: only flag them)."`
}

// Validate refuses the zero that the library would take for its default.
func (f *integrateFlags) Validate() error {
	if f.Resolution == 0 {
		return errors.New("--resolution must be a positive number")
	}
	return nil
}

func (f *integrateFlags) options(g *globals) scmosaic.IntegrateOptions {
	return scmosaic.IntegrateOptions{Input: f.input(), SetOptions: f.setOptions(), Out: f.Out, Preset: f.Preset, Resolution: f.Resolution, DropFlagged: f.DropFlagged, Seed: g.Seed}
}

type integrateCommand struct {
	integrateFlags `embed:""`
}

func (*integrateCommand) Help() string {
	return `Puts all cells in one space, whichever modalities they have, then clusters them and finds markers.
The result opens in scanpy. An earlier result in the folder is replaced only when the new one is complete, and your own files there stay.

A sample sheet has a row for each matrix:

	batch,modality,path,condition
	donor1,rna,donor1/filtered_feature_bc_matrix.h5,healthy
	donor2,atac,donor2.h5ad,treated

Examples:

	scmosaic integrate samples.csv -o out --genes genes.gtf.gz --sets cell_types.gmt
	scmosaic integrate atlas.h5ad -o out --batch-key donor`
}

func (c *integrateCommand) Run(ctx context.Context, g *globals) error {
	return scmosaic.Integrate(ctx, c.options(g))
}
