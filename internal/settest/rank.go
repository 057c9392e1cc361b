package settest

import (
	"iter"
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// ranker orders all features by their distance from a point. It serves one thread.
type ranker struct {
	features, products *linalg.Dense
	norms              []float32
	keys, spare        []uint64
	order              []int32
}

func newRanker(features *linalg.Dense) *ranker {
	n := features.Rows
	r := &ranker{features, linalg.NewDense(n, rankedTogether), make([]float32, n), make([]uint64, n), make([]uint64, n), make([]int32, n)}
	for i := range r.norms {
		r.norms[i] = linalg.Dot(features.Row(i), features.Row(i))
	}
	return r
}

// rank yields each point's features, nearest first, in memory that the next point reuses.
func (r *ranker) rank(points *linalg.Dense) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		products := &linalg.Dense{Rows: r.features.Rows, Cols: points.Rows, Data: r.products.Data[:r.features.Rows*points.Rows]}
		linalg.MulT(products, r.features, points)
		for i := range points.Rows {
			own := linalg.Dot(points.Row(i), points.Row(i))
			for feature, norm := range r.norms {
				squared := max(own+norm-2*products.Data[feature*points.Rows+i], 0)
				r.keys[feature] = uint64(math.Float32bits(squared))<<32 | uint64(feature)
			}
			r.sortKeys()
			for rank, key := range r.keys {
				r.order[rank] = int32(uint32(key))
			}
			if !yield(i, r.order) {
				return
			}
		}
	}
}

// sortKeys is a radix sort on the upper halves, which order as the distances do. It is several times as fast as comparing.
func (r *ranker) sortKeys() {
	const bits = 11
	for shift := 32; shift < 64; shift += bits {
		var starts [1 << bits]int32
		for _, key := range r.keys {
			starts[key>>shift%(1<<bits)]++
		}
		total := int32(0)
		for digit, count := range starts {
			starts[digit], total = total, total+count
		}
		for _, key := range r.keys {
			start := &starts[key>>shift%(1<<bits)]
			r.spare[*start] = key
			*start++
		}
		r.keys, r.spare = r.spare, r.keys
	}
}
