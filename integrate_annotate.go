package scmosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// create prepares to write the result, with room for an annotation if there is to be one.
func (o IntegrateOptions) create(ctx context.Context, inputs []string) (*safefile.Folder, error) {
	if o.Sets == "" {
		return result.Create(ctx, o.Out, inputs)
	}
	return result.Create(ctx, o.Out, inputs, naming.CallsFile, naming.ScoresFile)
}

// annotation returns the options and the data that [Annotate] would have on the finished result.
func (job *integration) annotation(embedding *linalg.Dense) (AnnotateOptions, *dataset) {
	o := AnnotateOptions{Input: job.options.Input, SetOptions: job.options.SetOptions, Method: MethodDefault, Seed: job.options.Seed}
	return o, newDataset(o.Scope, &result.Result{Mosaic: job.mosaic, Obs: job.mosaic.Cells, Embedding: embedding})
}

// matchSets finds any sets among the features. It comes before the fit, so that sets for other data are refused early.
func (job *integration) matchSets(ctx context.Context) error {
	file, err := job.options.read()
	if file == nil || err != nil {
		return err
	}
	o, d := job.annotation(nil)
	job.guide, err = o.findGuide(ctx, d, file, "")
	return err
}

// annotate names the cells, if there are sets.
func (job *integration) annotate(ctx context.Context, embedding *linalg.Dense) error {
	if job.guide == nil {
		return nil
	}
	o, d := job.annotation(embedding)
	_, err := o.nameCells(ctx, d, job.guide, job.out)
	return err
}
