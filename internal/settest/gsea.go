package settest

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// GSEA is unweighted gene set enrichment analysis (Subramanian et al. 2005,
// doi:10.1073/pnas.0506580102) on the ranking of all features by their distance from a point.
type GSEA struct {
	collection *Collection
	parts      []part
	// sizes counts each set's members in the ranking.
	sizes []int
}

// Enrichment has a row for each point and a column for each set.
type Enrichment struct {
	// Score is the farthest that the running sum strays from zero, and positive if the members lie near the point.
	// Normalised is Score over its mean size for random sets.
	Score, Normalised *linalg.Dense
	// LogP is -log10 of the chance that a random set with a score of that sign has one as large.
	// LogAdjusted is the same after [Adjust].
	LogP, LogAdjusted *linalg.Dense
}

// NewGSEA prepares the analysis of a collection that is [Collection.InSpace].
func NewGSEA(space *signature.Space, c *Collection) *GSEA {
	parts, sizes := split(space, c)
	return &GSEA{c, parts, sizes}
}

// rankedTogether is the number of points whose distances from all features a thread holds.
const rankedTogether = 24

// Test ranks the features for each point and scores every set.
func (g *GSEA) Test(points *linalg.Dense) Enrichment {
	matrix := func() *linalg.Dense { return linalg.NewDense(points.Rows, len(g.sizes)) }
	e := Enrichment{matrix(), matrix(), matrix(), matrix()}
	for _, p := range g.parts {
		rankers := make([]*ranker, parallel.Workers())
		parallel.Ranges(points.Rows, rankedTogether, func(worker, lo, hi int) {
			if rankers[worker] == nil {
				rankers[worker] = newRanker(p.features.Points)
			}
			for i, order := range rankers[worker].rank(points.Slice(lo, hi)) {
				g.walk(p, order, e.Score.Row(lo+i))
				for _, set := range p.sets {
					e.Normalised.Row(lo + i)[set], e.LogP.Row(lo + i)[set] = significance(e.Score.Row(lo + i)[set], g.sizes[set], len(order))
				}
			}
		})
	}
	copy(e.LogAdjusted.Data, e.LogP.Data)
	parallel.For(points.Rows, func(i int) { Adjust(e.LogAdjusted.Row(i)) })
	return e
}

// walk goes down a ranking once for all sets. A running sum gains 1/m at each of a set's m members and
// loses 1/(n - m) at every other feature, so its extremes lie just after and just before a member.
func (g *GSEA) walk(p part, order []int32, scores []float32) {
	type run struct{ hits, high, low int } // The sum is kept exact, as a multiple of 1/(m (n - m)).
	runs, n := make([]run, len(scores)), len(order)
	for rank, feature := range order {
		holders, _ := p.holders.Row(int(feature))
		for _, set := range holders {
			r, m := &runs[set], g.sizes[set]
			before := r.hits*n - rank*m
			r.hits, r.high, r.low = r.hits+1, max(r.high, before+n-m), min(r.low, before)
		}
	}
	for _, set := range p.sets {
		farthest, m := runs[set].high, g.sizes[set]
		if -runs[set].low > farthest {
			farthest = runs[set].low
		}
		scores[set] = float32(farthest) / float32(max(m*(n-m), 1))
	}
}

// significance needs no permutations. The size of the score is the Kolmogorov-Smirnov statistic of the
// m members against the other n - m features, and by symmetry its sign is independent of it. Its law is
// Kolmogorov's, with the correction for small samples of Stephens (1970), doi:10.1111/j.2517-6161.1970.tb00821.x.
func significance(score float32, m, n int) (normalised, logP float32) {
	const mean = math.SqrtPi / math.Sqrt2 * math.Ln2
	if score == 0 {
		return 0, 0
	}
	root := math.Sqrt(float64(m) * float64(n-m) / float64(n))
	x := float64(score) * (root + 0.12 + 0.11/root)
	return float32(x / mean), float32(-logKolmogorovTail(math.Abs(x)) / math.Ln10)
}

// logKolmogorovTail returns log P(K > x), by whichever of its two series converges at once.
func logKolmogorovTail(x float64) float64 {
	if x < 1 {
		q := math.Exp(-math.Pi * math.Pi / (8 * x * x))
		q8 := q * q * q * q * q * q * q * q
		return math.Log1p(-math.Sqrt2 * math.SqrtPi / x * q * (1 + q8))
	}
	q := math.Exp(-2 * x * x)
	q3 := q * q * q
	return math.Ln2 - 2*x*x + math.Log1p(-q3+q3*q3*q*q)
}
