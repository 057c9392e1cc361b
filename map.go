package scmosaic

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/transfer"
)

// MapOptions says what [Map] places, and where.
type MapOptions struct {
	// Reference is the folder of an integration.
	Reference string `json:"reference"`
	// Input holds the new batches.
	Input
	// Out is the folder for the new cells.
	Out string `json:"out"`
	// Labels names columns of the reference's cells to pass on, besides its clusterings, names and annotation.
	Labels []string `json:"labels,omitempty"`
	Seed   uint64   `json:"seed"`
}

// Map places new batches in a finished integration without changing it, and writes them as a result of their own.
func Map(ctx context.Context, o MapOptions) error {
	if o.Links != "" {
		return fault.Inputf("--links does not apply: new batches use the links of the reference")
	}
	ctx, recorder := result.Record(ctx)
	job := &mapping{options: IntegrateOptions{Input: o.Input, Out: o.Out, Seed: o.Seed}, recorder: recorder}
	defer job.close()
	reference, err := result.Open(ctx, o.Reference)
	if err != nil {
		return err
	}
	mapped, err := job.place(ctx, reference, o.Labels)
	if err := errors.Join(err, reference.Close()); err != nil {
		return err
	}
	r := &result.Result{Dir: job.out.Dir(), Mosaic: job.mosaic, Obs: job.mosaic.Cells, Embedding: mapped.Points}
	if r.UMAP, err = job.atlas.Transfer(ctx, mapped.Points, mapped.Novelty, r.Obs, o.Seed); err != nil {
		return err
	}
	if err := job.writeCells(ctx, r, mapped); err != nil {
		return err
	}
	record := func() {
		r.Run = recorder.Run(Version(), o, job.inputs)
		r.Run.Reference = job.reference
	}
	record()
	if err := job.describe(ctx, *r); err != nil {
		return err
	}
	record() // now with the report's time
	if err := job.replace(ctx, r); err != nil {
		return err
	}
	progress.Notef(ctx, "Wrote %d cells to %s. Open %s to see them.", r.Obs.Len(), o.Out, filepath.Join(o.Out, result.ReportFile))
	return nil
}

// mapping is an integration whose model is given.
type mapping struct {
	integration
	atlas     *transfer.Atlas
	reference *result.Reference
}

// place does all that needs the reference's files: it reads the new batches on its features, and embeds them.
func (job *mapping) place(ctx context.Context, reference *result.Result, labels []string) (*model.Mapping, error) {
	fitted, err := reference.Model()
	if err != nil {
		return nil, err
	}
	if job.atlas, err = transfer.NewAtlas(reference, labels); err != nil {
		return nil, err
	}
	job.inputs = []string{reference.Path(result.CellsFile), reference.Path(result.ModelFile)}
	options := job.options.options()
	options.Reference, options.Reserved = reference.Mosaic, job.atlas.Columns()
	if err := job.summarise(ctx, options); err != nil {
		return nil, err
	}
	if job.reference, err = reference.AsReference(job.options.Out, job.atlas.Label()); err != nil {
		return nil, err
	}
	defer progress.Begin(ctx, "map", 0).End()
	frozen, err := fitted.Refer(ctx, reference.Mosaic, model.Options{Seed: job.options.Seed, Flagged: quality.Flagged(reference.Obs)})
	if err != nil {
		return nil, err
	}
	return frozen.Map(ctx, job.mosaic, job.modelOptions())
}

// writeCells saves the new cells with a graph of their own, so that they can be clustered afresh.
func (job *mapping) writeCells(ctx context.Context, r *result.Result, mapped *model.Mapping) error {
	file, err := anndata.Create(r.Path(result.CellsFile))
	if err != nil {
		return err
	}
	defer file.Close()
	file.AddObsm(result.EmbeddingKey, r.Embedding)
	file.AddObsm(result.FactorsKey, mapped.Factors)
	file.AddObsm(result.UMAPKey, r.UMAP)
	found, err := job.findNeighbours(ctx, r.Embedding)
	if err != nil {
		return err
	}
	defer progress.Begin(ctx, "write", 0).End()
	uns := job.scanpySettings(found.lists.K)
	delete(uns, result.ClusterColumn) // The clusters were not found on this graph.
	return errors.Join(found.write(file), file.Finish(&anndata.Data{Obs: r.Obs, Uns: uns}))
}

// describe writes the markers of the clusters, as the new cells show them, and the report.
func (job *mapping) describe(ctx context.Context, r result.Result) error {
	table, err := marker.Find(ctx, r.Mosaic, r.Obs.Column(result.ClusterColumn))
	if err != nil {
		return err
	}
	if err := marker.Write(ctx, r.Path(result.MarkersFile(result.ClusterColumn)), table.Top(marker.DefaultTop)); err != nil {
		return err
	}
	r.Dir = job.options.Out // The title is that of the final folder.
	subject, err := report.Of(&r)
	if err != nil {
		return err
	}
	return report.Write(ctx, job.out.Path(result.ReportFile), subject)
}
