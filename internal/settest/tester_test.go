package settest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/signature"
)

const genes = 600

// randomSpace returns cells and genes at whole coordinates, so that distances are exact, and
// sets of several sizes. Every other set leans to the first cell, so that some p-values are small.
func randomSpace(random *rand.Rand, cells int) (*signature.Space, *Collection) {
	points := func(n int) *linalg.Dense {
		d := linalg.NewDense(n, 4)
		for i := range d.Data {
			d.Data[i] = float32(random.IntN(1000))
		}
		return d
	}
	modality := mosaic.Modality{Name: mosaic.RNA, Features: make([]string, genes)}
	space := &signature.Space{Cells: points(cells), Modalities: []signature.Features{{Modality: modality, Points: points(genes)}}}
	c := &Collection{Modalities: []mosaic.Modality{modality}}
	for i, size := range []int{10, 10, 25, 25, 80, 80} {
		members := linalg.Pick(plainRanking(space, 0), linalg.Sample(genes-i%2*genes/5, size, random))
		slices.Sort(members)
		c.Sets = append(c.Sets, Set{Name: fmt.Sprint(i), Members: [][]int32{members}})
	}
	return space, c
}

func plainRanking(space *signature.Space, cell int) []int32 {
	distance := func(gene int32) float32 {
		return linalg.SquaredDistance(space.Cells.Row(cell), space.Modalities[0].Points.Row(int(gene)))
	}
	return slices.SortedStableFunc(slices.Values(linalg.Sequence(genes)), func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
}

// hits marks the members of a set along a ranking.
func hits(ranking []int32, set Set) []bool {
	marks := make([]bool, len(ranking))
	for i, gene := range ranking {
		_, marks[i] = slices.BinarySearch(set.Members[0], gene)
	}
	return marks
}

// plainScore is the running sum's farthest point from zero, and the positive one of two that are as far.
func plainScore(marks []bool, size int) (farthest float64) {
	sum := 0.0
	for _, hit := range marks {
		if hit {
			sum += 1 / float64(size)
		} else {
			sum -= 1 / float64(len(marks)-size)
		}
		if lead := math.Abs(sum) - math.Abs(farthest); lead > 1e-9 || lead > -1e-9 && sum > 0 {
			farthest = sum
		}
	}
	return farthest
}

func TestEnrichmentScoresMatchARunningSum(t *testing.T) {
	space, c := randomSpace(rand.New(rand.NewPCG(1, 0)), rankedTogether+5)
	e := NewGSEA(space, c).Test(space.Cells)
	for cell := range space.Cells.Rows {
		ranking := plainRanking(space, cell)
		for i, set := range c.Sets {
			if got, want := float64(e.Score.Row(cell)[i]), plainScore(hits(ranking, set), set.Size()); math.Abs(got-want) > 1e-6 {
				t.Errorf("cell %d, set %d: got %g, want %g", cell, i, got, want)
			}
		}
	}
}

func TestEnrichmentAgreesWithPermutations(t *testing.T) {
	const permutations = 6000
	random := rand.New(rand.NewPCG(2, 0))
	space, c := randomSpace(random, 8)
	e := NewGSEA(space, c).Test(space.Cells)
	for i, set := range c.Sets {
		null, marks := make([]float64, permutations), hits(linalg.Sequence(genes), set)
		for j := range null {
			random.Shuffle(genes, func(a, b int) { marks[a], marks[b] = marks[b], marks[a] })
			null[j] = plainScore(marks, set.Size())
		}
		for cell := range space.Cells.Rows {
			score := float64(e.Score.Row(cell)[i])
			var alike, beyond, total float64
			for _, other := range null {
				if other*score > 0 {
					if alike, total = alike+1, total+math.Abs(other); math.Abs(other) >= math.Abs(score) {
						beyond++
					}
				}
			}
			// Four standard errors of the permutations, and a twentieth for the approximation.
			p, want := math.Pow(10, -float64(e.LogP.Row(cell)[i])), beyond/alike
			if math.Abs(p-want) > 4*math.Sqrt(p*(1-p)/alike)+p/20 {
				t.Errorf("cell %d, set %d: p is %g, and by permutation %g", cell, i, p, want)
			}
			if got, want := float64(e.Normalised.Row(cell)[i]), score/(total/alike); math.Abs(got/want-1) > 0.03 {
				t.Errorf("cell %d, set %d: the normalised score is %g, and by permutation %g", cell, i, got, want)
			}
		}
	}
}

func TestOverlapCountsMembersOfTheSignature(t *testing.T) {
	space, c := randomSpace(rand.New(rand.NewPCG(3, 0)), 10)
	scores, length := NewOverlap(space, c).Test(space.Cells), space.Modalities[0].Length()
	for cell := range scores.Rows {
		nearest, want := plainRanking(space, cell)[:length], make([]float32, len(c.Sets))
		for i, set := range c.Sets {
			overlap := len(slices.DeleteFunc(hits(nearest, set), func(hit bool) bool { return !hit }))
			want[i] = upperTails(genes, set.Size(), length)[overlap]
		}
		if Adjust(want); !slices.Equal(scores.Row(cell), want) {
			t.Errorf("cell %d: got %v, want %v", cell, scores.Row(cell), want)
		}
	}
}

func expectP(t *testing.T, scores []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(scores, want, func(score float32, p float64) bool { return math.Abs(float64(score)+math.Log10(p)) < 1e-5 }) {
		t.Errorf("got %v, want -log10 of %v", scores, want)
	}
}

func TestUpperTails(t *testing.T) {
	expectP(t, upperTails(10, 4, 3), 1, 100.0/120, 40.0/120, 4.0/120)
	expectP(t, upperTails(5, 4, 3), 1, 1, 1, 4.0/10)
}

func TestAdjust(t *testing.T) {
	var scores []float32
	for _, p := range []float64{0.04, 1, 0.001, 0.03, 0.9} {
		scores = append(scores, float32(-math.Log10(p)))
	}
	Adjust(scores)
	expectP(t, scores, 0.04*5/3, 1, 0.005, 0.04*5/3, 1)
}
