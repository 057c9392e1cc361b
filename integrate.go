package scmosaic

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/leiden"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// The presets of an integration.
const (
	// PresetDefault is the most accurate.
	PresetDefault = "default"
	// PresetPaper is scMoMaT as published.
	PresetPaper = "paper"
)

// IntegrateOptions says what [Integrate] reads, and how it works.
type IntegrateOptions struct {
	Input
	// SetOptions, if it names a file, has the cells annotated in the same run.
	SetOptions
	// Out is the folder of the result.
	Out string `json:"out"`
	// Preset is [PresetDefault], which is also the meaning of "", or [PresetPaper].
	Preset string `json:"preset"`
	// Resolution sets how fine the clusters are; higher gives more of them. The default is 0.5.
	Resolution float64 `json:"resolution"`
	// DropFlagged leaves out the doublets, dying cells and outliers of depth, which by default are only flagged.
	DropFlagged bool   `json:"drop_flagged"`
	Seed        uint64 `json:"seed"`
}

// complete fills in the defaults and checks the options.
func (o *IntegrateOptions) complete() error {
	o.Preset, o.Resolution = cmp.Or(o.Preset, PresetDefault), cmp.Or(o.Resolution, leiden.DefaultResolution)
	if o.Preset != PresetDefault && o.Preset != PresetPaper {
		return fault.Inputf("--preset must be %s or %s, not %q", PresetDefault, PresetPaper, o.Preset)
	}
	if !(o.Resolution > 0) || math.IsInf(o.Resolution, 0) {
		return fault.Inputf("--resolution must be a positive number, not %v", o.Resolution)
	}
	_, err := o.read()
	return err
}

// Integrate puts all cells of a mosaic in one space, and writes a folder with
// their embedding, clusters, UMAP and markers, the counts and the model.
//
// Its stages are summarise, fit, project, align, annotate and merge. [Shards] offers the same stages as separate jobs.
func Integrate(ctx context.Context, o IntegrateOptions) error {
	if err := o.complete(); err != nil {
		return err
	}
	ctx, recorder := result.Record(ctx)
	job := &integration{options: o, recorder: recorder}
	defer job.close()
	if err := job.summarise(ctx, o.options()); err != nil {
		return err
	}
	fitted, err := job.fit(ctx)
	if err != nil {
		return err
	}
	projections, err := forBatches(ctx, "project", job.mosaic, func(batch int) (*linalg.Dense, error) {
		return fitted.Project(ctx, job.mosaic, batch)
	})
	if err != nil {
		return err
	}
	embedding, err := job.align(ctx, fitted, projections, job.out)
	if err != nil {
		return err
	}
	if err := job.annotate(ctx, embedding.Points); err != nil {
		return err
	}
	return job.merge(ctx, embedding)
}

// integration is the state that the stages share.
type integration struct {
	options  IntegrateOptions
	inputs   []string
	recorder *result.Recorder
	mosaic   *mosaic.Mosaic
	out      *safefile.Folder
	// guide is nil if the cells are not to be annotated.
	guide *guide
}

// summarise reads the input into a new result folder, and judges its cells. The caller must close the job.
func (job *integration) summarise(ctx context.Context, options mosaic.Options) error {
	plan, err := mosaic.NewPlan(ctx, job.options.Path, options)
	if err != nil {
		return err
	}
	defer plan.Close()
	job.inputs = slices.Concat(plan.Inputs(), job.options.files(), job.inputs)
	if job.out, err = job.options.create(ctx, job.inputs); err != nil {
		return err
	}
	if err := plan.IngestAll(ctx, job.out.Dir()); err != nil {
		return err
	}
	plan.Close()
	if job.mosaic, err = mosaic.Load(ctx, job.out.Dir()); err != nil {
		return err
	}
	progress.Notef(ctx, "%s", job.mosaic.Grid())
	if err := job.matchSets(ctx); err != nil {
		return err
	}
	return job.assess(ctx)
}

// close releases the counts, and discards a result that was not committed.
func (job *integration) close() {
	if job.mosaic != nil {
		_ = job.mosaic.Close() // They were only read.
	}
	if job.out != nil {
		job.out.Close()
	}
}

// batchesAtOnce bounds memory on machines with many cores. Each batch is itself parallel; a few together fill its gaps.
const batchesAtOnce = 4

// forBatches runs a stage that takes each batch by itself.
func forBatches[T any](ctx context.Context, name string, m *mosaic.Mosaic, run func(batch int) (T, error)) ([]T, error) {
	stage := progress.Begin(ctx, name, len(m.Batches))
	defer stage.End()
	results := make([]T, len(m.Batches))
	return results, parallel.Few(ctx, len(results), batchesAtOnce, func(_ context.Context, batch int) (err error) {
		results[batch], err = run(batch)
		stage.Advance(1)
		return err
	})
}

func (job *integration) modelOptions() model.Options {
	return model.Options{Preset: job.options.Preset, Seed: job.options.Seed, Flagged: quality.Flagged(job.mosaic.Cells)}
}

// align places all cells, and writes the model, which is only now complete.
func (job *integration) align(ctx context.Context, fitted fittedModel, projections []*linalg.Dense, out *safefile.Folder) (*model.Embedding, error) {
	defer progress.Begin(ctx, "align", 0).End()
	embedding, err := fitted.Embed(ctx, job.mosaic, projections, job.modelOptions())
	if err != nil {
		return nil, err
	}
	return embedding, fitted.Write(out.Path(result.ModelFile))
}
