package settest

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Overlap is the published test: the hypergeometric tail of a set's overlap with a signature.
type Overlap struct {
	parts []part
	// tails[set][overlap] is -log10 p. Sets of one size and modality share a table.
	tails [][]float32
}

// NewOverlap prepares the test for a collection that is [Collection.InSpace].
func NewOverlap(space *signature.Space, c *Collection) *Overlap {
	parts, sizes := split(space, c)
	o := &Overlap{parts, make([][]float32, len(sizes))}
	for _, p := range parts {
		tables := map[int][]float32{}
		for _, set := range p.sets {
			if tables[sizes[set]] == nil {
				tables[sizes[set]] = upperTails(len(p.features.Features), sizes[set], p.features.Length())
			}
			o.tails[set] = tables[sizes[set]]
		}
	}
	return o
}

// Test returns -log10 of the p-value of every set for each point, adjusted across the sets.
func (o *Overlap) Test(points *linalg.Dense) *linalg.Dense {
	scores := linalg.NewDense(points.Rows, len(o.tails))
	for _, p := range o.parts {
		signatures := p.features.Signatures(points, 0)
		parallel.For(points.Rows, func(i int) {
			row := scores.Row(i)
			features, _ := signatures.Row(i)
			for _, feature := range features {
				holders, _ := p.holders.Row(int(feature))
				for _, set := range holders {
					row[set]++
				}
			}
			for _, set := range p.sets {
				row[set] = o.tails[set][int(row[set])]
			}
		})
	}
	parallel.For(points.Rows, func(i int) { Adjust(scores.Row(i)) })
	return scores
}

// upperTails returns -log10 P(X ≥ x) for each x, where X counts the marked items among those drawn from total.
func upperTails(total, marked, drawn int) []float32 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	tails, sum := make([]float32, min(marked, drawn)+1), math.Inf(-1)
	for x := len(tails) - 1; x > max(marked+drawn-total, 0); x-- {
		sum = floats.LogSumExp([]float64{sum, choose(marked, x) + choose(total-marked, drawn-x) - choose(total, drawn)})
		tails[x] = float32(max(-sum/math.Ln10, 0))
	}
	return tails
}
