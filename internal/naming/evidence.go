package naming

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// evidence has a row for each state and a column for each set.
type evidence struct {
	// excess is how much more the set's members are on than random features are.
	excess *linalg.Dense
	// surprise is -ln p for that excess.
	surprise *linalg.Dense
}

func newEvidence(states, sets int) evidence {
	return evidence{linalg.NewDense(states, sets), linalg.NewDense(states, sets)}
}

// z returns the surprises as z-scores.
func (e evidence) z() *linalg.Dense {
	z := e.surprise.Clone()
	for i, surprise := range z.Data {
		z.Data[i] = float32(math.Sqrt(2 * float64(surprise)))
	}
	return z
}

// scores returns each z-score times the root of the set's fit, so that a long list
// that is partly on does not beat a short one that is on here as nowhere else.
func (e evidence) scores() *linalg.Dense {
	scores := e.z()
	for i, fit := range relativeToBest(e.excess).Data {
		scores.Data[i] *= float32(math.Sqrt(float64(fit)))
	}
	return scores
}

// weigh adds one modality's evidence. A member of n sets has weight 1/sqrt(n), since it says less about any
// one. Names that the data lack count as members of a set's main modality that are off.
func (e evidence) weigh(p *profile, c *settest.Collection, modality int) {
	holders := make([]int, p.on.Rows)
	for _, set := range c.Sets {
		for _, member := range set.Members[modality] {
			holders[member]++
		}
	}
	nulls := newNulls(p.on)
	parallel.For(len(c.Sets), func(i int) {
		set := c.Sets[i]
		members, lacking := set.Members[modality], 0
		if len(members) == 0 {
			return
		}
		if modality == set.Main && c.Modalities[modality].Name != mosaic.Protein {
			lacking = set.Listed - set.Size()
		}
		sums := make([]float32, p.on.Cols)
		var weights, squares float64
		for _, member := range members {
			weight := 1 / math.Sqrt(float64(holders[member]))
			linalg.Axpy(float32(weight), p.on.Row(int(member)), sums)
			weights, squares = weights+weight, squares+weight*weight
		}
		listed := float64(len(members)+lacking) / float64(len(members))
		for state, sum := range sums {
			mean := float64(sum) / (weights * listed)
			e.excess.Row(state)[i] += float32(weights * listed * max(mean-nulls[state].mean, 0))
			e.surprise.Row(state)[i] += float32(weights * weights / squares * listed * nulls[state].rate(mean))
		}
	})
}

// universe is about the number of protein-coding genes. Random features are drawn from at least so many,
// the rest being off, so that a panel chosen for its markers does not make its markers look common.
const universe = 20_000

// null is the distribution of a state's on-values over random features.
type null struct {
	mean float64
	// cumulants holds log E[exp(t · on)] at each of the tilts.
	cumulants [len(tilts)]float64
}

// tilts are the values of t, in steps of about √2, among which the best bound is sought.
var tilts = [...]float64{0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16, 22, 32, 45, 64}

func newNulls(on *linalg.Dense) []null {
	const steps = 64
	total := max(on.Rows, universe)
	counts := make([][steps + 1]int32, on.Cols)
	for feature := range on.Rows {
		for state, value := range on.Row(feature) {
			counts[state][int(min(value, 1)*steps+0.5)]++
		}
	}
	nulls := make([]null, on.Cols)
	for state := range nulls {
		n := &nulls[state]
		counts[state][0] += int32(total - on.Rows)
		counts[state][steps]++ // One feature that is fully on keeps a state without any from making noise look rare.
		for step, count := range counts[state] {
			share, value := float64(count)/float64(total+1), float64(step)/steps
			n.mean += share * value
			for i, t := range tilts {
				n.cumulants[i] += share * math.Exp(t*value)
			}
		}
		for i, moment := range n.cumulants {
			n.cumulants[i] = math.Log(moment)
		}
	}
	return nulls
}

// rate is Cramér's rate function I: the mean of n random features reaches the given one with p ≤ exp(-n I).
// Unlike a z-score, it is not fooled by one or two strong members of a short list.
func (n *null) rate(mean float64) (rate float64) {
	for i, t := range tilts {
		rate = max(rate, t*mean-n.cumulants[i])
	}
	return rate
}
