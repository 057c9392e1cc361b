package simd

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// eachSet runs a subtest on every instruction set that this processor has.
func eachSet[T interface{ Run(string, func(T)) bool }](t T, body func(T)) {
	defer func(best instructions) { active = best }(active)
	for _, active = range available {
		t.Run(Name(), body)
	}
}

// source draws the inputs of one trial.
type source struct {
	*rapid.T
	random *rand.Rand
}

func check(t *testing.T, property func(source)) {
	eachSet(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			property(source{t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))})
		})
	})
}

func (s source) size(name string, lo, hi int) int { return rapid.IntRange(lo, hi).Draw(s.T, name) }

// floats returns normal values at any alignment, fenced by NaNs that spoil a
// result if they are read and fail the trial if they are overwritten.
func (s source) floats(n int) []float32 {
	const fence = 2 * Lanes
	start := fence + s.random.IntN(Lanes)
	all := slices.Repeat([]float32{float32(math.NaN())}, start+n+fence)
	for i := range n {
		all[start+i] = float32(s.random.NormFloat64())
	}
	s.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:start], all[start+n:]), func(v float32) bool { return !math.IsNaN(float64(v)) }) {
			s.Fatal("a kernel wrote outside its slice")
		}
	})
	return all[start : start+n : start+n]
}

func (s source) near(got, want []float32, absolute, relative float64) {
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if g != w && !(math.Abs(g-w) <= absolute+relative*math.Abs(w)) {
			s.Fatalf("element %d is %g, want %g", i, g, w)
		}
	}
}

func TestReductions(t *testing.T) {
	check(t, func(s source) {
		n := s.size("length", 0, 300)
		a, b := s.floats(n), s.floats(n)
		s.near([]float32{Dot(a, b), SquaredDistance(a, b)}, []float32{dotPlain(a, b), squaredDistancePlain(a, b)}, 1e-4, 1e-5)
	})
}

func TestAxpyAndScale(t *testing.T) {
	check(t, func(s source) {
		n := s.size("length", 0, 100)
		x, y, alpha := s.floats(n), s.floats(n), s.floats(2)
		want := slices.Clone(y)
		axpyPlain(alpha[0], x, want)
		scalePlain(alpha[1], want)
		Axpy(alpha[0], x, y)
		Scale(alpha[1], y)
		s.near(y, want, 1e-5, 0)
	})
}

func TestLog1p(t *testing.T) {
	check(t, func(s source) {
		values, scale := s.floats(s.size("length", 0, 100)), 0.5+s.random.Float32()
		for i, v := range values {
			values[i] = [...]float32{0, -0.6 * s.random.Float32(), v * v, float32(math.Pow(10, 60*s.random.Float64()-30))}[i%4]
		}
		want := slices.Clone(values)
		log1pPlain(want, scale)
		Log1p(values, scale)
		s.near(values, want, 0, 4e-7)
	})
}

func TestExp(t *testing.T) {
	check(t, func(s source) {
		values := s.floats(s.size("length", 0, 100))
		for i, v := range values {
			values[i] = [...]float32{v, 200*s.random.Float32() - 112, 0, v * 1e30, float32(math.Inf(-1))}[i%5]
		}
		want := slices.Clone(values)
		expPlain(want)
		Exp(values)
		s.near(values, want, 1e-37, 3e-7)
	})
}

func TestSparseRows(t *testing.T) {
	check(t, func(s source) {
		width, height := Lanes*s.size("vectors", 0, 11), s.size("rows", 1, 40)
		index := make([]int32, s.size("entries", 0, height))
		for j, row := range s.random.Perm(height)[:len(index)] {
			index[j] = int32(row)
		}
		value, rows, dense := s.floats(len(index)), s.floats(height*width), s.floats(width)
		wantRows, wantDense := slices.Clone(rows), slices.Clone(dense)

		scatterPlain(dense, index, value, wantRows)
		Scatter(dense, index, value, rows)
		s.near(rows, wantRows, 1e-5, 0)

		gatherPlain(wantDense, index, value, rows)
		Gather(dense, index, value, rows)
		s.near(dense, wantDense, 1e-4, 1e-5)
	})
}

func TestTile(t *testing.T) {
	check(t, func(s source) {
		width, depth, step := PanelWidth*s.size("panels", 0, 4), s.size("depth", 0, 70), s.size("step", 1, 9)
		var starts [TileRows]int
		for r := range starts {
			starts[r] = s.random.IntN(50)
		}
		left, panels, got := s.floats(50+depth*step), s.floats(width*(depth+1)), s.floats(TileRows*width)
		want := make([]float32, len(got))
		tilePlain(want, width, left, &starts, step, panels, depth)
		Tile(got, left, &starts, step, panels, depth)
		s.near(got, want, 1e-4, 0)
	})
}

func TestKeepLowestMatchesAStableSort(t *testing.T) {
	check(t, func(s source) {
		k := KeyLanes * s.size("vectors", 1, 6)
		scores, levels := s.floats(PanelWidth*s.size("panels", 2, 12)), s.size("levels", 1, 500)
		ids := make([]int32, len(scores))
		for i := range scores {
			scores[i], ids[i] = float32(s.random.IntN(levels)-levels/8), int32(i)
		}
		list := slices.Repeat([]Key{NewKey(float32(math.Inf(1)), 0)}, k)
		KeepLowest(list, scores[:PanelWidth], ids[:PanelWidth])
		KeepLowest(list, scores[PanelWidth:], ids[PanelWidth:])
		slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(scores[a], scores[b]) })
		for i, key := range list {
			if key.ID() != ids[i] || key.Score() != scores[ids[i]] {
				s.Fatalf("place %d holds %d at %g, want %d at %g", i, key.ID(), key.Score(), ids[i], scores[ids[i]])
			}
		}
	})
}

func TestLower(t *testing.T) {
	check(t, func(s source) {
		n := Lanes * s.size("vectors", 0, 5)
		best, scores, offset, ids := s.floats(n), s.floats(n), s.floats(1)[0], make([]int32, n)
		for i := 0; i < n; i += 3 {
			best[i] = scores[i] + offset
		}
		wantBest, wantIDs := slices.Clone(best), slices.Clone(ids)
		lowerPlain(wantBest, wantIDs, scores, offset, 7)
		if Lower(best, ids, scores, offset, 7); !slices.Equal(best, wantBest) || !slices.Equal(ids, wantIDs) {
			s.Fatalf("got %v at %v, want %v at %v", ids, best, wantIDs, wantBest)
		}
	})
}

func TestNudge(t *testing.T) {
	check(t, func(s source) {
		n := Lanes * s.size("vectors", 0, 5)
		x, y, px, py := s.floats(n), s.floats(n), s.floats(n), s.floats(n)
		force := &Force{4 * s.floats(1)[0], 0.001 + s.random.Float32(), s.random.Float32(), s.random.Float32()}
		wantX, wantY := slices.Clone(x), slices.Clone(y)
		nudgePlain(wantX, wantY, px, py, force)
		Nudge(x, y, px, py, force)
		s.near(slices.Concat(x, y), slices.Concat(wantX, wantY), 1e-5, 0)
	})
}
