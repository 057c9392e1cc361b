package main

import (
	"context"
	"fmt"

	"github.com/scmosaic/scmosaic"
)

type shardCommand struct {
	Plan      shardPlan      `cmd:"" help:"Check the inputs, save the options, and print the numbers of the batches."`
	Summarise shardSummarise `cmd:"" aliases:"summarize" help:"Read one batch and assess its cells."`
	Fit       shardFit       `cmd:"" help:"Fit the model, once all batches are summarised."`
	Project   shardProject   `cmd:"" help:"Place one batch's cells in the model's space."`
	Align     shardAlign     `cmd:"" help:"Put all cells in one space, once all batches are projected."`
	Annotate  shardAnnotate  `cmd:"" help:"Name one batch's cells, if the plan has --sets."`
	Merge     shardMerge     `cmd:"" help:"Cluster all cells, and write the result."`
}

func (*shardCommand) Help() string {
	return `Runs the stages of scmosaic integrate as separate jobs, for a workflow manager or a cluster. The result is identical.
The jobs share only a work folder, and any may be killed and run again. Exit status 2 means that running it again will not help.

Example:

	scmosaic shard plan samples.csv -o out --work work > batches
	for i in $(cut -f1 batches); do scmosaic shard summarise work $i; done
	scmosaic shard fit work
	for i in $(cut -f1 batches); do scmosaic shard project work $i; done
	scmosaic shard align work
	for i in $(cut -f1 batches); do scmosaic shard annotate work $i; done
	scmosaic shard merge work`
}

type shardPlan struct {
	integrateFlags `embed:""`
	Work           scmosaic.Shards `required:"" placeholder:"WORK" help:"Folder that the jobs share."`
}

func (*shardPlan) Help() string {
	return `Takes the options of scmosaic integrate. The other jobs read them, and the seed, from the plan.

Example:

	scmosaic shard plan samples.csv -o out --work work --genes genes.gtf.gz`
}

func (c *shardPlan) Run(ctx context.Context, g *globals) error {
	batches, err := c.Work.Plan(ctx, c.options(g))
	for i := 0; i < len(batches) && err == nil; i++ {
		_, err = fmt.Printf("%d\t%s\n", i, batches[i])
	}
	return err
}

type workArgument struct {
	Work scmosaic.Shards `arg:"" help:"Folder that holds the plan."`
}

type batchArguments struct {
	workArgument `embed:""`
	Batch        int `arg:"" help:"Number of the batch, from 0."`
}

type shardSummarise batchArguments

func (*shardSummarise) Help() string { return "Example:\n\n\tscmosaic shard summarise work 0" }

func (c *shardSummarise) Run(ctx context.Context) error { return c.Work.Summarise(ctx, c.Batch) }

type shardFit workArgument

func (*shardFit) Help() string { return "Example:\n\n\tscmosaic shard fit work" }

func (c *shardFit) Run(ctx context.Context) error { return c.Work.Fit(ctx) }

type shardProject batchArguments

func (*shardProject) Help() string { return "Example:\n\n\tscmosaic shard project work 0" }

func (c *shardProject) Run(ctx context.Context) error { return c.Work.Project(ctx, c.Batch) }

type shardAlign workArgument

func (*shardAlign) Help() string { return "Example:\n\n\tscmosaic shard align work" }

func (c *shardAlign) Run(ctx context.Context) error { return c.Work.Align(ctx) }

type shardAnnotate batchArguments

func (*shardAnnotate) Help() string { return "Example:\n\n\tscmosaic shard annotate work 0" }

func (c *shardAnnotate) Run(ctx context.Context) error { return c.Work.Annotate(ctx, c.Batch) }

type shardMerge workArgument

func (*shardMerge) Help() string { return "Example:\n\n\tscmosaic shard merge work" }

func (c *shardMerge) Run(ctx context.Context) error { return c.Work.Merge(ctx) }
