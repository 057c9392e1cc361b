package scmosaic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/shard"
)

// Shards is a work folder, through which the stages of [Integrate] run as separate jobs
// with the identical result. In order they are Plan, Summarise for each batch, Fit,
// Project for each batch, Align, Annotate for each batch if there are sets, and Merge.
// Any job may be killed and run again.
type Shards string

// What the jobs for one batch hand on.
const (
	qualityFile    = "quality.h5ad"
	projectionFile = "projection.h5ad"
	projectionKey  = "projection"
	objectiveKey   = "objective"
)

// Plan checks the options and the inputs' names, saves them for the
// other jobs, and returns the batches, which those know by their index.
func (s Shards) Plan(ctx context.Context, o IntegrateOptions) ([]string, error) {
	if err := errors.Join(o.complete(), makeAbsolute(&o.Path, &o.Genes, &o.Links, &o.Cells, &o.Sets, &o.Out)); err != nil {
		return nil, err
	}
	ctx, recorder := result.Record(ctx)
	plan, err := mosaic.NewPlan(ctx, o.Path, o.options())
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	inputs := append(plan.Inputs(), o.files()...)
	out, err := o.create(ctx, inputs) // only to refuse a bad output before the long work
	if err != nil {
		return nil, err
	}
	out.Close()
	work := &shard.Work{Dir: string(s), Version: Version(), Inputs: inputs, Batches: plan.Batches()}
	work.Memory, work.BatchMemory = plan.Memory(), plan.BatchMemory()
	if work.Options, err = json.Marshal(o); err != nil {
		return nil, err
	}
	return work.Batches, work.Save(ctx, recorder, plan)
}

// makeAbsolute lets jobs start in any folder.
func makeAbsolute(paths ...*string) (err error) {
	for _, path := range paths {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

// open reads the plan, and starts to record a job.
func (s Shards) open(ctx context.Context) (context.Context, *shard.Work, *integration, error) {
	work, err := shard.Open(string(s), Version())
	if err != nil {
		return nil, nil, nil, err
	}
	job := &integration{inputs: work.Inputs}
	ctx, job.recorder = result.Record(ctx)
	return ctx, work, job, json.Unmarshal(work.Options, &job.options)
}

// Summarise reads one batch's counts and assesses its cells. It is the only job after Plan that needs the data files.
func (s Shards) Summarise(ctx context.Context, batch int) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(work.CheckBatch(batch), work.CheckInputs()); err != nil {
		return err
	}
	return work.Do(ctx, shard.Summarise(batch), job.recorder, func(out *safefile.Folder) error {
		if err := mosaic.IngestBatch(ctx, job.options.Path, job.options.options(), work.Path(shard.Plan), batch, out.Dir()); err != nil {
			return err
		}
		m, err := mosaic.LoadBatch(ctx, out.Dir(), batch)
		if err != nil {
			return err
		}
		defer progress.Begin(ctx, "quality", 0).End()
		measures, err := quality.Assess(ctx, m, 0, job.options.Seed)
		if err = errors.Join(err, m.Close()); err == nil && job.options.DropFlagged {
			err = mosaic.Drop(ctx, out.Dir(), batch, quality.Flagged(measures))
		}
		if err != nil {
			return err
		}
		return anndata.Write(out.Path(qualityFile), &anndata.Data{Obs: measures})
	})
}

// gather gives a job the counts of all batches, linked into dir, and their measures of quality.
func gather(ctx context.Context, work *shard.Work, job *integration, dir string) (err error) {
	if job.mosaic, err = work.Gather(ctx, dir); err != nil {
		return err
	}
	measures := make([]*frame.Frame, len(work.Batches))
	for batch := range measures {
		data, err := anndata.Read(work.Path(shard.Summarise(batch), qualityFile))
		if err != nil {
			return errors.Join(err, job.mosaic.Close())
		}
		measures[batch] = data.Obs
	}
	job.addQuality(ctx, measures)
	return nil
}

// Fit fits the model to a sample of the cells of all batches.
func (s Shards) Fit(ctx context.Context) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	return work.Do(ctx, shard.Fit, job.recorder, func(out *safefile.Folder) error {
		if err := gather(ctx, work, job, out.Scratch()); err != nil {
			return err
		}
		if err := job.matchSets(progress.Silent(ctx)); err != nil { // only to refuse them before the long work
			return errors.Join(err, job.mosaic.Close())
		}
		fitted, err := job.fit(ctx)
		if err := errors.Join(err, job.mosaic.Close()); err != nil {
			return err
		}
		return fitted.Write(out.Path(result.ModelFile))
	})
}

// Project places one batch's cells in the model's space.
func (s Shards) Project(ctx context.Context, batch int) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	if err := work.CheckBatch(batch); err != nil {
		return err
	}
	if err := work.Require(ctx, shard.Summarise(batch), shard.Fit); err != nil {
		return err
	}
	fitted, err := job.readModel(work.Path(shard.Fit, result.ModelFile))
	if err != nil {
		return err
	}
	m, err := mosaic.LoadBatch(ctx, work.Path(shard.Summarise(batch)), batch)
	if err != nil {
		return err
	}
	defer m.Close()
	return work.Do(ctx, shard.Project(batch), job.recorder, func(out *safefile.Folder) error {
		defer progress.Begin(ctx, "project", 0).End()
		projection, err := fitted.Project(ctx, m, 0)
		if err != nil {
			return err
		}
		cells := &frame.Frame{Index: m.Cells.Index}
		return anndata.Write(out.Path(projectionFile), &anndata.Data{Obs: cells, Obsm: map[string]*linalg.Dense{projectionKey: projection}})
	})
}

// Align puts the cells of all batches in one space and, if there are sets, learns how to name them.
func (s Shards) Align(ctx context.Context) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	if err := work.Require(ctx, append([]shard.Job{shard.Fit}, work.Each(shard.Project)...)...); err != nil {
		return err
	}
	fitted, err := job.readModel(work.Path(shard.Fit, result.ModelFile))
	if err != nil {
		return err
	}
	projections := make([]*linalg.Dense, len(work.Batches))
	for batch := range projections {
		data, err := anndata.Read(work.Path(shard.Project(batch), projectionFile))
		if err != nil {
			return err
		}
		projections[batch] = data.Obsm[projectionKey]
	}
	return work.Do(ctx, shard.Align, job.recorder, func(out *safefile.Folder) error {
		if err := gather(progress.Silent(ctx), work, job, out.Scratch()); err != nil {
			return err
		}
		defer job.close()
		embedding, err := job.align(ctx, fitted, projections, out)
		if err != nil {
			return err
		}
		return cmp.Or(writeEmbedding(job.mosaic, embedding, out), job.writeKey(ctx, embedding.Points, out))
	})
}

func embeddingFile(batch int) string { return fmt.Sprintf("embedding-%d.h5ad", batch) }

// writeEmbedding writes a file for each batch, so that a job for one reads no other's cells.
func writeEmbedding(m *mosaic.Mosaic, embedding *model.Embedding, out *safefile.Folder) error {
	all := linalg.Sequence(m.Len())
	cells := &frame.Frame{Index: m.Cells.Index, Columns: []frame.Column{*m.Cells.Column("batch"), *m.Cells.Column("barcode")}}
	for i, batch := range m.Batches {
		err := anndata.Write(out.Path(embeddingFile(i)), &anndata.Data{
			Obs: cells.Take(all[batch.First:batch.End]),
			Obsm: map[string]*linalg.Dense{
				result.EmbeddingKey: embedding.Points.Slice(batch.First, batch.End),
				result.FactorsKey:   embedding.Factors.Slice(batch.First, batch.End),
			},
			Uns: map[string]any{objectiveKey: embedding.Objective},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func readEmbedding(work *shard.Work) (*model.Embedding, error) {
	var points, factors []*linalg.Dense
	var objective float64
	for batch := range work.Batches {
		data, err := anndata.Read(work.Path(shard.Align, embeddingFile(batch)))
		if err != nil {
			return nil, err
		}
		points, factors = append(points, data.Obsm[result.EmbeddingKey]), append(factors, data.Obsm[result.FactorsKey])
		objective, _ = data.Uns[objectiveKey].(float64)
	}
	return &model.Embedding{Points: linalg.Stack(points...), Factors: linalg.Stack(factors...), Objective: objective}, nil
}

// Merge clusters and lays out the cells of all batches, and writes the result.
// The result does not need the work folder.
func (s Shards) Merge(ctx context.Context) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	if err := work.Resume(ctx, job.recorder, job.options.Sets != ""); err != nil {
		return err
	}
	embedding, err := readEmbedding(work)
	if err != nil {
		return err
	}
	if job.out, err = job.options.create(ctx, job.inputs); err != nil {
		return err
	}
	defer job.out.Close()
	if err := gather(ctx, work, job, job.out.Dir()); err != nil {
		return err
	}
	defer job.mosaic.Close()
	if err := cmp.Or(safefile.Link(work.Path(shard.Align, result.ModelFile), job.out.Path(result.ModelFile)), job.joinAnnotations(ctx, work)); err != nil {
		return err
	}
	return job.merge(ctx, embedding)
}
