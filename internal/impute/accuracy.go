package impute

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// A feature helps to place the cells that measured it, so predicting it back from there would flatter it.
// Test cells are therefore placed again without it, and each is then left out of the regression in turn.

const (
	// A test uses at most testCells and testEntries non-zeros.
	testCells, testEntries = 5000, 8 << 20
	// fewestPaired is the number of paired cells that a feature needs to be tested across modalities.
	fewestPaired = 50
	// featureFolds is the number of parts in which a modality's features are hidden.
	featureFolds = 5
)

var notANumber = float32(math.NaN())

// Test says what was hidden from the cells on which an accuracy was measured.
type Test uint8

// The kinds of test.
const (
	// Untested is for a feature that no cell measured.
	Untested Test = iota
	// HiddenModality is the plight of a cell that lacks the modality.
	HiddenModality
	// HiddenFeatures stands in where too few cells are paired. The rest of
	// the modality stays, so cells that lack all of it may be predicted less well.
	HiddenFeatures
)

func (t Test) String() string { return [...]string{"none", "modality hidden", "features hidden"}[t] }

// tests holds the trials of a learner.
type tests struct {
	across trial
	within [featureFolds]trial
	// wanted marks the training cells that are in any.
	wanted []bool
}

// trial is some training cells, placed with something hidden once that is first needed.
type trial struct {
	rows []int32
	// keeps says which of the modality's features stay. If it is nil, the modality is hidden.
	keeps func(feature int) bool

	lock  sync.Mutex
	blind *linalg.Dense
}

func (l *Learner) planTests(paired []int32) {
	l.tests.wanted = make([]bool, len(l.cells))
	rowsOf := func(cells []int32) []int32 {
		rows := make([]int32, len(cells))
		for i, cell := range cells {
			row, _ := slices.BinarySearch(l.cells, cell)
			rows[i], l.tests.wanted[row] = int32(row), true
		}
		return rows
	}
	l.tests.across.rows = rowsOf(paired)
	rows := rowsOf(l.sample(l.cells, testCells, testEntries))
	for fold := range l.tests.within {
		l.tests.within[fold].rows, l.tests.within[fold].keeps = rows, func(feature int) bool { return feature%featureFolds != fold }
	}
}

// place returns the regressors of a trial's cells.
func (l *Learner) place(ctx context.Context, t *trial) (*linalg.Dense, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.blind != nil {
		return t.blind, nil
	}
	cells := linalg.Pick(l.cells, t.rows)
	part := l.source.Mosaic.Take(cells)
	if t.keeps == nil {
		part.Matrices = slices.DeleteFunc(part.Matrices, func(x *mosaic.Matrix) bool { return x.Modality == l.modality })
	}
	for _, matrix := range part.OfModality(l.modality) {
		hide(matrix, t.keeps)
	}
	points, err := l.source.model.Place(ctx, l.source.Mosaic, cells, part)
	if err != nil {
		return nil, err
	}
	t.blind = l.basis.expand(points)
	return t.blind, nil
}

// hide makes a matrix look as if it had measured only the features that keeps accepts.
func hide(matrix *mosaic.Matrix, keeps func(feature int) bool) {
	columns := linalg.Sequence(len(matrix.Measured))
	matrix.Measured = slices.Clone(matrix.Measured)
	for feature := range columns {
		if !keeps(feature) {
			columns[feature], matrix.Measured[feature] = -1, false
		}
	}
	matrix.Values = someColumns{matrix.Values, columns}
}

type someColumns struct {
	linalg.RowSource
	columns []int32
}

func (s someColumns) ReadRows(dst *linalg.CSR, lo, hi int) error {
	if err := s.RowSource.ReadRows(dst, lo, hi); err != nil {
		return err
	}
	dst.KeepColumns(s.columns, dst.Cols)
	return nil
}

// exam tests some features of a group on the cells of a trial that measured them.
type exam struct {
	test     Test
	features []int32
	// rows are the cells' among those of training. Own and blind are their regressors, on the ridge's axes.
	rows               []int32
	own, blind, echoes *linalg.Dense
}

// exams divides a group's features among the trials that suit them.
func (l *Learner) exams(ctx context.Context, g group, features []int32, r *ridge) (exams []*exam, err error) {
	add := func(t *trial, test Test, places []int32) error {
		blind, err := l.place(ctx, t)
		if err != nil {
			return err
		}
		among := l.among(t, g)
		e := &exam{test: test, features: places, rows: linalg.Pick(t.rows, among), blind: r.turn(blind.Take(among))}
		e.own = r.turn(l.design.Take(e.rows))
		e.echoes = r.echoes(e.own, e.blind)
		exams = append(exams, e)
		return nil
	}
	if len(l.among(&l.tests.across, g)) >= fewestPaired {
		err = add(&l.tests.across, HiddenModality, g.features)
		return exams, err
	}
	for fold := range l.tests.within {
		t := &l.tests.within[fold]
		hidden := slices.DeleteFunc(slices.Clone(g.features), func(place int32) bool { return t.keeps(int(features[place])) })
		if len(hidden) > 0 {
			if err := add(t, HiddenFeatures, hidden); err != nil {
				return nil, err
			}
		}
	}
	return exams, nil
}

// among returns the places, in a trial, of the cells that measured a group's features.
func (l *Learner) among(t *trial, g group) (places []int32) {
	for _, i := range g.matrices {
		batch := l.training.Batches[l.training.Matrices[i].Batch]
		for at, _ := slices.BinarySearch(t.rows, int32(batch.First)); at < len(t.rows) && int(t.rows[at]) < batch.End; at++ {
			places = append(places, int32(at))
		}
	}
	return places
}

// score returns the accuracy of each solved feature, whose measured values are the given rows.
func (e *exam) score(s solution, values *linalg.CSR, rows []int32, signed bool) []float32 {
	fitted, predicted := linalg.NewDense(len(rows), len(e.rows)), linalg.NewDense(len(rows), len(e.rows))
	linalg.MulT(fitted, s.slopes, e.own)
	linalg.MulT(predicted, s.slopes, e.blind)
	accuracies, measured := make([]float32, len(rows)), make([]float32, len(e.rows))
	for j, row := range rows {
		clear(measured)
		cells, nonZeros := values.Row(int(row))
		for i, at := 0, 0; i < len(cells) && at < len(e.rows); at++ {
			for i < len(cells) && cells[i] < e.rows[at] {
				i++
			}
			if i < len(cells) && cells[i] == e.rows[at] {
				measured[at] = nonZeros[i]
			}
		}
		mean, own, blind := s.means[j], fitted.Row(j), predicted.Row(j)
		for i, echo := range e.echoes.Row(s.penalties[j]) {
			if blind[i] += mean - echo*(measured[i]-mean-own[i]); !signed {
				blind[i] = max(blind[i], 0)
			}
		}
		accuracies[j] = correlation(blind, measured)
	}
	return accuracies
}

// correlation centres its arguments. It is NaN if the measured values are constant, and 0 if only the predicted ones are.
func correlation(predicted, measured []float32) float32 {
	if !slices.ContainsFunc(measured, func(value float32) bool { return value != measured[0] }) {
		return notANumber
	}
	for _, values := range [][]float32{predicted, measured} {
		mean := linalg.Sum(values) / float32(len(values))
		for i := range values {
			values[i] -= mean
		}
	}
	return linalg.Dot(predicted, measured) * linalg.Pow(linalg.Dot(predicted, predicted), -0.5) * linalg.Pow(linalg.Dot(measured, measured), -0.5)
}
