package scmosaic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// EvaluateOptions says what [Evaluate] scores.
type EvaluateOptions struct {
	// Path is the folder of an integration, or any .h5ad file.
	Path string
	// Label is the column of obs with the known cell types, and BatchKey the one with the batches, by default "batch".
	Label, BatchKey string
	// Embedding is an array in obsm, by default "X_scmosaic".
	Embedding string
	Seed      uint64
}

// Scores are the measures of an integration against known labels. Higher is better and 1 is
// best. A measure that does not apply, such as Transfer with a single batch, is NaN.
type Scores = evaluate.Scores

// Evaluate scores an embedding and its graph against known cell types. Cells without a label take no part.
func Evaluate(ctx context.Context, o EvaluateOptions) (_ Scores, err error) {
	if info, err := os.Stat(o.Path); err == nil && info.IsDir() {
		o.Path = filepath.Join(o.Path, result.CellsFile)
	}
	o.Embedding = cmp.Or(o.Embedding, result.EmbeddingKey)
	file, err := anndata.Open(o.Path)
	if err != nil {
		return Scores{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	batch, label, err := o.readGroups(ctx, file)
	if err != nil {
		return Scores{}, err
	}
	points, err := o.readEmbedding(file, len(label))
	if err != nil {
		return Scores{}, err
	}
	graph, err := o.readGraph(ctx, file, len(label))
	if err != nil {
		return Scores{}, err
	}
	defer progress.Begin(ctx, "evaluate", 0).End()
	return evaluate.Score(ctx, points, graph, batch, label, o.Seed)
}

func (o EvaluateOptions) readGroups(ctx context.Context, file *anndata.File) (batch, label []int32, err error) {
	obs, err := file.Obs()
	if err != nil {
		return nil, nil, err
	}
	labels, err := result.Categories(obs, o.Label, o.Path)
	if err == nil {
		err = marker.CheckCount(labels)
	}
	if err != nil {
		return nil, nil, err
	}
	batches, err := result.Categories(obs, cmp.Or(o.BatchKey, "batch"), o.Path)
	if err != nil {
		return nil, nil, fault.Inputf("%w; name the column of batches with --batch-key", err)
	}
	if len(batches.Levels) > evaluate.MaxBatches {
		return nil, nil, fault.Inputf("%s: column %q has %d different values, past the limit of %d batches", o.Path, batches.Name, len(batches.Levels), evaluate.MaxBatches)
	}
	known := 0
	for cell, code := range labels.Codes {
		if labels.At(cell) == "" {
			labels.Codes[cell] = -1
		} else if code >= 0 && batches.Codes[cell] >= 0 {
			known++
		}
	}
	if known < 2 {
		return nil, nil, fault.Inputf("%s: fewer than two cells have a value in both %q and %q", o.Path, labels.Name, batches.Name)
	}
	if known < obs.Len() {
		progress.Notef(ctx, "Left out %d of %d cells, which have no label or no batch.", obs.Len()-known, obs.Len())
	}
	return batches.Codes, labels.Codes, nil
}

func (o EvaluateOptions) readEmbedding(file *anndata.File, cells int) (*linalg.Dense, error) {
	points, err := file.Obsm(o.Embedding)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, fault.Inputf("%s has no obsm/%s; name the embedding with --embedding, as in --embedding X_pca", o.Path, o.Embedding)
	case err != nil:
		return nil, err
	case points.Rows != cells || points.Cols == 0:
		return nil, fault.Inputf("%s: obsm/%s is %d x %d, but there are %d cells", o.Path, o.Embedding, points.Rows, points.Cols, cells)
	}
	if i := slices.IndexFunc(points.Data, notFinite); i >= 0 {
		return nil, fault.Inputf("%s: obsm/%s holds %g in row %d", o.Path, o.Embedding, points.Data[i], i/points.Cols+1)
	}
	return points, nil
}

func notFinite(x float32) bool { return math.IsNaN(float64(x - x)) }

// readGraph returns the file's graph, or nil if it has none or made it from another embedding.
func (o EvaluateOptions) readGraph(ctx context.Context, file *anndata.File, cells int) (*linalg.CSR, error) {
	uns, err := file.Uns()
	if err != nil {
		return nil, err
	}
	madeFrom := o.Embedding
	if record, ok := uns["neighbors"].(map[string]any); ok {
		params, _ := record["params"].(map[string]any)
		name, _ := params["use_rep"].(string)
		madeFrom = cmp.Or(name, "X_pca") // which scanpy uses unless told otherwise
	}
	graph, err := file.Obsp(result.ConnectivitiesKey)
	switch {
	case madeFrom != o.Embedding || errors.Is(err, store.ErrNotFound):
		progress.Notef(ctx, "The file has no graph of %s, so gc, ari and nmi are measured on its nearest neighbours.", o.Embedding)
		return nil, nil
	case err != nil:
		return nil, err
	case graph.Rows != cells || graph.Cols != cells || slices.ContainsFunc(graph.Value, notFinite):
		return nil, fault.Inputf("%s: obsp/%s is not a graph with finite weights over its %d cells", o.Path, result.ConnectivitiesKey, cells)
	}
	return graph, nil
}
