package naming

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// A set's fit to a state is its excess there, as a share of its excess in the state that it fits best.
const (
	// A state keeps its name above goodFit and loses it below poorFit.
	goodFit, poorFit = 0.8, 0.4
	// In between, it must be like the states above coreFit: at most maxOwnShare of it may be features that they lack.
	coreFit, maxOwnShare = 0.9, 0.005
	// A set is present in the study if its adjusted p-value is below 0.01 in some state, and can then name
	// any state in which its z-score is at least weakerBy times that which was needed.
	presence, weakerBy = 2, 0.8
)

// verdict is what each state is called.
type verdict struct {
	// Scores has a row for each state and a column for each set.
	Scores *linalg.Dense
	// Best is each state's candidate, and Named says whether it stands.
	Best  []int
	Named []bool
}

// judge gives each state the set with the highest score, and then asks whether that is more than the nearest miss. A type that is
// not on the list shares some markers with one that is, but shows less of that set than other cells do, and has markers of its own.
func judge(scores *linalg.Dense, e evidence, main *profile, overlap *linalg.Dense) verdict {
	v := verdict{scores, make([]int, scores.Rows), make([]bool, scores.Rows)}
	for state := range v.Best {
		v.Best[state] = slices.Index(v.Scores.Row(state), slices.Max(v.Scores.Row(state)))
	}
	blur := v.blur(overlap)
	z, fit := linalg.Product(blur, e.z()), relativeToBest(linalg.Product(blur, e.excess))
	sizes := make([]float32, overlap.Rows)
	for state := range sizes {
		sizes[state] = linalg.Sum(overlap.Row(state))
	}
	own := main.ownShare(blur.T(), v.cores(fit, overlap), sizes)
	present, needed := v.presentSets(z)
	for state, set := range v.Best {
		f := fit.Row(state)[set]
		v.Named[state] = present[set] && z.Row(state)[set] > weakerBy*needed && (f > goodFit || f > poorFit && own[state] < maxOwnShare)
	}
	return v
}

// relativeToBest divides each column by its maximum.
func relativeToBest(values *linalg.Dense) *linalg.Dense {
	relative, best := linalg.NewDense(values.Rows, values.Cols), make([]float32, values.Cols)
	for i, value := range values.Data {
		best[i%values.Cols] = max(best[i%values.Cols], value)
	}
	for i, value := range values.Data {
		if value > 0 {
			relative.Data[i] = value / best[i%values.Cols]
		}
	}
	return relative
}

// blur returns two steps of a walk between overlapping states with the same candidate. Averaging
// by it keeps one odd state, such as a clump of doublets, from setting the standard for a set.
func (v verdict) blur(overlap *linalg.Dense) *linalg.Dense {
	step := linalg.NewDense(overlap.Rows, overlap.Cols)
	for from := range step.Rows {
		for to, shared := range overlap.Row(from) {
			if v.Best[from] == v.Best[to] {
				step.Row(from)[to] = shared
			}
		}
		toShares(step.Row(from))
	}
	return linalg.Product(step, step)
}

// cores has a column for each state, with the mixture of the states that its candidate fits best.
func (v verdict) cores(fit, overlap *linalg.Dense) *linalg.Dense {
	cores, mixture := linalg.NewDense(fit.Rows, fit.Rows), make([]float32, fit.Rows)
	for state, set := range v.Best {
		for other := range mixture {
			if mixture[other] = 0; fit.Row(other)[set] >= coreFit {
				mixture[other] = overlap.Row(other)[other]
			}
		}
		toShares(mixture)
		for other, share := range mixture {
			cores.Row(other)[state] = share
		}
	}
	return cores
}

func toShares(values []float32) {
	if total := linalg.Sum(values); total > 0 {
		linalg.Scale(1/total, values)
	}
}

// presentSets tests each set in the best of the states whose candidate it is, at a false discovery rate over
// the sets: the better a list suits the tissue, the less each set must show. It also returns the z-score needed.
func (v verdict) presentSets(z *linalg.Dense) (present []bool, needed float32) {
	scores := make([]float32, z.Cols)
	for state, set := range v.Best {
		best := z.Row(state)[set]
		scores[set] = max(scores[set], best*best/(2*math.Ln10))
	}
	settest.Adjust(scores)
	present, count := make([]bool, len(scores)), 0
	for set, score := range scores {
		if present[set] = score > presence; present[set] {
			count++
		}
	}
	return present, float32(math.Sqrt(2 * (presence*math.Ln10 + math.Log(float64(len(scores))/float64(max(count, 1))))))
}
