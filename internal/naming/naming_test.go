package naming

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func newStudy(seed uint64, cells int) (*simulate.Study, []geneset.Set) {
	design := simulate.Layout(cells, "rna")
	design.Seed = seed
	study, sets := simulate.New(design), []geneset.Set(nil)
	for i, name := range study.Types.Levels {
		sets = append(sets, geneset.Set{Name: name, Members: study.Markers[i]})
	}
	return study, sets
}

// annotate runs the default method.
func annotate(t *testing.T, study *simulate.Study, sets []geneset.Set) *Annotation {
	t.Helper()
	ctx := t.Context()
	m, err := signature.Prepare(ctx, study.Mosaic, []int{0}, signature.Filter{MinCells: signature.DefaultMinCells})
	testenv.Must(t, err)
	points, err := signature.Components(ctx, m, 0)
	testenv.Must(t, err)
	c, err := settest.NewFinder(m.Modalities, []int{0}).Match(ctx, "sets", sets)
	testenv.Must(t, err)
	key, err := Learn(ctx, m, points, c, nil, 0)
	testenv.Must(t, err)
	a, err := key.Method(points).Annotate(ctx, study.Cells, m.Batches, io.Discard, true)
	testenv.Must(t, err)
	return a
}

// share returns the share of a type's cells, or of all for "", for which holds is true.
func share(study *simulate.Study, cellType string, holds func(cell int) bool) float64 {
	var found, all float64
	for cell := range study.Len() {
		if cellType == "" || study.Types.At(cell) == cellType {
			if all++; holds(cell) {
				found++
			}
		}
	}
	return found / all
}

func TestNamesListedTypesAndNoOther(t *testing.T) {
	for seed := range uint64(3) {
		study, sets := newStudy(seed, 800)
		a := annotate(t, study, sets)
		if right := share(study, "", func(cell int) bool { return a.Label(cell) == study.Types.At(cell) }); !(right >= 0.9) {
			t.Errorf("seed %d: %.2f of the cells have the right name", seed, right)
		}
		a = annotate(t, study, slices.DeleteFunc(sets, func(s geneset.Set) bool { return s.Name == "B" }))
		if named := share(study, "B", func(cell int) bool { return a.Calls[cell].Named }); !(named <= 0.1) {
			t.Errorf("seed %d: %.2f of the B cells have a name without their set", seed, named)
		}
	}
}

func TestEqualSetsTieInAnyOrder(t *testing.T) {
	study, sets := newStudy(0, 400)
	b := sets[slices.Index(study.Types.Levels, "B")]
	sets = append(sets, geneset.Set{Name: "B again", Members: b.Members})
	a := annotate(t, study, sets)
	if tied := share(study, "B", func(cell int) bool { return a.Calls[cell].Tied() }); !(tied >= 0.9) {
		t.Errorf("%.2f of the B cells are flagged as ties", tied)
	}
	if slices.Reverse(sets); !slices.Equal(annotate(t, study, sets).Calls, a.Calls) {
		t.Error("the order of the sets changed the calls")
	}
}

func TestChoose(t *testing.T) {
	for want, scores := range map[Call][]float32{
		{Best: 2, RunnerUp: 0, Score: 5, Margin: 2}:  {3, 1, 5},
		{Best: 0, RunnerUp: 2, Score: 4}:             {4, 1, 4},
		{Best: 1, RunnerUp: -1, Score: 1, Margin: 1}: {0, 1},
		{Best: -1, RunnerUp: -1}:                     {0, 0},
	} {
		if got := choose(scores); got != want {
			t.Errorf("%v: got %+v, want %+v", scores, got, want)
		}
	}
}

func TestRateBoundsTheChanceOfRandomSets(t *testing.T) {
	const size, draws, level = 10, 20_000, 0.05
	random, on := rand.New(rand.NewPCG(1, 0)), linalg.NewDense(universe, 1)
	for i := range on.Data {
		on.Data[i] = float32(math.Pow(random.Float64(), 8))
	}
	null, surprising := newNulls(on)[0], 0
	for range draws {
		mean := 0.0
		for range size {
			mean += float64(on.Data[random.IntN(universe)]) / size
		}
		if size*null.rate(mean) > -math.Log(level) {
			surprising++
		}
	}
	if surprising == 0 || surprising > level*draws {
		t.Errorf("%d of %d random sets have p under %g", surprising, draws, level)
	}
}

func TestColumnsSpareTheUsersLabelsAndListTheCommonestFirst(t *testing.T) {
	a := Annotation{[]string{"a", "b", "unused"}, []Call{{}, {}, {}, {Named: true}, {Best: 1, Named: true}, {Best: 1, Named: true}}}
	var obs frame.Frame
	obs.Set(frame.Strings("label", frame.Category, make([]string, len(a.Calls))))
	got := a.Columns(&obs)[0]
	if got.Name != "scmosaic_label" || !slices.Equal(got.Levels, []string{"b", "a", Unassigned}) || !slices.Equal(got.Codes, []int32{2, 2, 2, 1, 0, 0}) {
		t.Errorf("got %+v", got)
	}
}
