// Package impute predicts features from where a cell lies in an integration.
//
// Each feature's normalised values are regressed, over the cells that measured
// it, on their coordinates and their memberships of some soft cell states. The
// coordinates carry gradients, and the states what is not linear. A prediction is
// then one product, so any number of cells can be streamed through it.
package impute

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A modality is learnt from at most trainingCells and trainingEntries non-zeros,
	// with at least fewestCells of each cluster and batch.
	trainingCells, trainingEntries, fewestCells = 50_000, 128 << 20, 200
	// blockFeatures is the number of features that are solved and tested together.
	blockFeatures = 64
)

// Learner fits the features of one modality. It is safe for concurrent use.
type Learner struct {
	source   *Source
	modality int
	depth    float32
	basis    basis
	// cells are those learnt from, and training the same as a mosaic of this modality alone.
	cells    []int32
	training *mosaic.Mosaic
	// design holds their regressors, and grams its cross product over each matrix of training.
	design *linalg.Dense
	grams  []*linalg.Dense
	tests  tests
}

// NewLearner prepares to predict a modality, which some cell must have. The source's counts must stay open.
func NewLearner(s *Source, modality int) *Learner {
	l := &Learner{source: s, modality: modality, depth: normalize.TypicalDepth(s.Mosaic, modality)}
	measuring := s.measuring(modality)
	paired := l.sample(s.paired(modality, measuring), testCells, testEntries)
	l.cells = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.sample(measuring, trainingCells, trainingEntries), paired))))
	l.training = s.Mosaic.Take(l.cells)
	l.training.Matrices = l.training.OfModality(modality)

	points := s.Embedding.Take(l.cells)
	l.basis = newBasis(points, s.seed)
	l.design, l.grams = l.basis.expand(points), make([]*linalg.Dense, len(l.training.Matrices))
	parallel.For(len(l.grams), func(i int) {
		rows := l.designOf(l.training.Matrices[i])
		l.grams[i] = linalg.Cross(rows, rows)
	})
	l.planTests(paired)
	return l
}

func (l *Learner) designOf(matrix *mosaic.Matrix) *linalg.Dense {
	batch := l.training.Batches[matrix.Batch]
	return l.design.Slice(batch.First, batch.End)
}

// sample draws from rising cells until it has limit of them or about entries of the modality's non-zeros.
func (l *Learner) sample(cells []int32, limit, entries int) []int32 {
	part, all := l.source.Mosaic.Take(cells), 0
	for _, matrix := range part.OfModality(l.modality) {
		all += matrix.Values.NonZeros()
	}
	limit = min(limit, 1+entries*len(cells)/(all+1))
	return linalg.Pick(cells, part.Sample(new(l.source.clusters.Take(cells)), limit, fewestCells))
}

// Fit is what was learnt of some features.
type Fit struct {
	// Features are the modality's columns, and the other slices have an entry for each.
	Features []int32
	// Accuracy is the correlation of predicted with measured values in cells that were
	// left out, or NaN if the measured ones do not vary.
	Accuracy []float32
	// Test says what was hidden from those cells.
	Test []Test
	// Cells counts the cells that each feature was learnt from.
	Cells []int32

	basis   basis
	weights *linalg.Dense
	signed  bool
}

// Learn fits and tests distinct features. One that no cell measured is predicted as zero.
func (l *Learner) Learn(ctx context.Context, features []int32) (*Fit, error) {
	n := len(features)
	fit := &Fit{
		Features: features, Accuracy: slices.Repeat([]float32{notANumber}, n), Test: make([]Test, n), Cells: make([]int32, n),
		basis: l.basis, weights: linalg.NewDense(n, regressors),
		signed: slices.ContainsFunc(l.training.Matrices, func(x *mosaic.Matrix) bool { return x.Scale == format.Signed }),
	}
	seen, err := l.observe(ctx, features)
	if err != nil {
		return nil, err
	}
	groups := l.group(features)
	return fit, parallel.Try(ctx, len(groups), func(_, i int) error { return l.learnGroup(ctx, groups[i], seen, fit) })
}

// group is features, by their places in a fit, that the same matrices measured.
type group struct {
	matrices []int
	features []int32
}

func (l *Learner) group(features []int32) (groups []group) {
	known, pattern := map[string]int{}, make([]byte, len(l.training.Matrices))
	for place, feature := range features {
		var matrices []int
		for i, matrix := range l.training.Matrices {
			if pattern[i] = 0; matrix.Measured[feature] {
				pattern[i], matrices = 1, append(matrices, i)
			}
		}
		if matrices == nil {
			continue
		}
		i, found := known[string(pattern)]
		if !found {
			i, known[string(pattern)] = len(groups), len(groups)
			groups = append(groups, group{matrices: matrices})
		}
		groups[i].features = append(groups[i].features, int32(place))
	}
	return groups
}

func (l *Learner) learnGroup(ctx context.Context, g group, seen *observed, fit *Fit) error {
	gram := linalg.NewDense(regressors, regressors)
	for _, i := range g.matrices {
		gram.AddScaled(1, l.grams[i])
	}
	r := newRidge(gram)
	exams, err := l.exams(ctx, g, fit.Features, r)
	if err != nil {
		return err
	}
	for _, e := range exams {
		blocks := slices.Collect(slices.Chunk(e.features, blockFeatures))
		err := parallel.Try(ctx, len(blocks), func(_, i int) error {
			places := blocks[i]
			s := r.solve(seen.products.Take(places), linalg.Pick(seen.squares, places))
			fit.weights.Put(places, r.weights(s))
			for j, accuracy := range e.score(s, seen.values, places, fit.signed) {
				fit.Accuracy[places[j]], fit.Test[places[j]], fit.Cells[places[j]] = accuracy, e.test, int32(r.cells)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Predict returns the points x features values, on the scale of package normalize. It runs on one thread.
func (f *Fit) Predict(points *linalg.Dense) *linalg.Dense {
	values := linalg.NewDense(points.Rows, len(f.Features))
	linalg.MulT(values, f.basis.expand(points), f.weights)
	if !f.signed {
		for i, value := range values.Data {
			values.Data[i] = max(value, 0)
		}
	}
	return values
}

// Stream predicts the points in blocks, on all threads, and hands those to use in order.
func (f *Fit) Stream(ctx context.Context, points *linalg.Dense, use func(values *linalg.Dense) error) error {
	// A block stays in a core's own cache, unless that leaves too few rows to be worth a pass over the weights.
	rows, blocks := min(max(1<<17/len(f.Features), 32), 1024), make([]*linalg.Dense, parallel.Workers())
	return parallel.Ordered(ctx, parallel.Count(points.Rows, rows), func(worker, i int) error {
		blocks[worker] = f.Predict(points.Slice(i*rows, min((i+1)*rows, points.Rows)))
		return nil
	}, func(worker, _ int) error { return use(blocks[worker]) })
}
