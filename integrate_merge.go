package scmosaic

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/leiden"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/umap"
)

// neighbourCount is the number of other cells to which each cell is joined, as in the paper.
const neighbourCount = 30

// merge clusters and lays out all cells, and commits the result. Large arrays
// are written as soon as they are known, so that they can be freed.
func (job *integration) merge(ctx context.Context, embedding *model.Embedding) error {
	file, err := anndata.Create(job.out.Path(result.CellsFile))
	if err != nil {
		return err
	}
	defer file.Close()
	r := &result.Result{Dir: job.out.Dir(), Mosaic: job.mosaic, Obs: job.mosaic.Cells, Embedding: embedding.Points}
	objective := embedding.Objective
	file.AddObsm(result.FactorsKey, embedding.Factors)
	found, err := job.findNeighbours(ctx, r.Embedding)
	if err != nil {
		return err
	}
	uns := job.scanpySettings(found.lists.K)

	// Clustering and writing have one thread each, so they run beside the layout, which takes what is left.
	var (
		checks  *evaluate.Checks
		markers *marker.Table
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer progress.Begin(groupCtx, "umap", 0).End()
		points := found.points
		found.points = nil // They only give the start.
		layout, err := umap.Embed(groupCtx, found.graph, points, job.options.Seed)
		if err == nil {
			r.UMAP = layout.Take(found.order.Vertex)
		}
		return err
	})
	group.Go(func() (err error) {
		checks, markers, err = job.cluster(groupCtx, found)
		return err
	})
	group.Go(func() error {
		file.AddObsm(result.EmbeddingKey, r.Embedding)
		return found.write(file)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	record := func() {
		r.Run = job.recorder.Run(Version(), job.options, job.inputs)
		r.Run.Objective, r.Run.Checks = objective, checks
	}
	record()
	group, groupCtx = errgroup.WithContext(ctx)
	group.Go(func() error {
		defer progress.Begin(groupCtx, "write", 0).End()
		file.AddObsm(result.UMAPKey, r.UMAP)
		return file.Finish(&anndata.Data{Obs: r.Obs, Uns: uns})
	})
	group.Go(func() error { return job.report(groupCtx, *r, markers) })
	if err := group.Wait(); err != nil {
		return err
	}
	record() // now with the report's time
	return job.commit(ctx, r)
}

func (job *integration) report(ctx context.Context, r result.Result, markers *marker.Table) error {
	r.Dir = job.options.Out // The title is that of the final folder.
	subject, err := report.Of(&r)
	if err != nil {
		return err
	}
	if subject.Groups.Name == result.ClusterColumn {
		subject.Markers = markers
	}
	return report.Write(ctx, job.out.Path(result.ReportFile), subject)
}

// neighbourhood holds the cells' neighbours. All of it is in an order of its own.
type neighbourhood struct {
	order  neighbors.Order
	points *linalg.Dense
	lists  *neighbors.Lists
	graph  *linalg.CSR
	// foreign is each cell's share of neighbours in other batches, before a preset evens it out.
	foreign []float64
}

func (job *integration) findNeighbours(ctx context.Context, embedding *linalg.Dense) (n *neighbourhood, err error) {
	defer progress.Begin(ctx, "neighbours", 0).End()
	n = &neighbourhood{order: neighbors.NewOrder(embedding)}
	n.points = embedding.Take(n.order.Point)
	if n.lists, err = neighbors.Self(ctx, n.points, neighbourCount, job.options.Seed); err != nil {
		return n, err
	}
	batches := linalg.Pick(job.mosaic.BatchOfCells(), n.order.Point)
	n.foreign = evaluate.Foreign(n.lists, batches)
	if job.options.Preset == PresetPaper {
		if n.lists, err = neighbors.Proportional(ctx, n.points, batches, neighbourCount, job.options.Seed); err != nil {
			return n, err
		}
	}
	n.graph = neighbors.Connectivities(n.lists)
	return n, nil
}

// write saves the distances and the graph, in the order of the cells, and lets go of the lists.
func (n *neighbourhood) write(file *anndata.Writer) error {
	err := file.AddObsp(result.DistancesKey, n.order.OverPoints(neighbors.Distances(n.lists, n.lists.Rows)))
	n.lists = nil
	return cmp.Or(err, file.AddObsp(result.ConnectivitiesKey, n.order.OverPoints(n.graph)))
}

// cluster adds the clusters to the table of cells, checks how the batches mix in them, and writes their markers.
func (job *integration) cluster(ctx context.Context, found *neighbourhood) (*evaluate.Checks, *marker.Table, error) {
	stage := progress.Begin(ctx, "leiden", 0)
	labels, err := leiden.Cluster(ctx, found.graph, job.options.Resolution, job.options.Seed)
	stage.End()
	if err != nil {
		return nil, nil, err
	}
	clusters := leiden.Column(result.ClusterColumn, linalg.Pick(labels, found.order.Vertex))
	job.mosaic.Cells.Set(clusters)
	checks := evaluate.Check(job.mosaic, linalg.Pick(found.foreign, found.order.Vertex), &clusters)
	table, err := marker.Find(ctx, job.mosaic, &clusters)
	if err != nil {
		return nil, nil, err
	}
	return checks, table, marker.Write(ctx, job.out.Path(result.MarkersFile(result.ClusterColumn)), table.Top(marker.DefaultTop))
}

// scanpySettings returns the entries of uns from which scanpy learns how the graph and clusters were made.
func (job *integration) scanpySettings(others int) map[string]any {
	type dict = map[string]any
	seed := job.options.Seed
	return dict{
		"neighbors": dict{
			"connectivities_key": result.ConnectivitiesKey,
			"distances_key":      result.DistancesKey,
			// scanpy counts a cell among its own neighbours.
			"params": dict{"n_neighbors": others + 1, "method": "umap", "metric": "euclidean", "use_rep": result.EmbeddingKey, "random_state": seed},
		},
		result.ClusterColumn: dict{"params": dict{"resolution": job.options.Resolution, "random_state": seed}},
	}
}

// replace writes the record of the run, and puts the result in place of any earlier one.
func (job *integration) replace(ctx context.Context, r *result.Result) error {
	if err := errors.Join(ctx.Err(), r.Close(), r.Run.Write(r.Dir)); err != nil {
		return err
	}
	if err := result.KeepUsersWork(ctx, job.options.Out); err != nil {
		return err
	}
	return job.out.Replace()
}

// commit saves an integration, and tells the user of it.
func (job *integration) commit(ctx context.Context, r *result.Result) error {
	if err := job.replace(ctx, r); err != nil {
		return err
	}
	for _, finding := range r.Run.Checks.Findings {
		progress.Notef(ctx, "%s", finding)
	}
	progress.Notef(ctx, "Wrote %d cells in %d clusters to %s.", r.Obs.Len(), len(r.Obs.Column(result.ClusterColumn).Levels), job.options.Out)
	progress.Notef(ctx, "Open %s to see them.", filepath.Join(job.options.Out, result.ReportFile))
	return nil
}
