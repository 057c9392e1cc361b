package neighbors

import (
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Connectivities returns UMAP's symmetric graph for the lists of [Self] or
// [Proportional]. Points that give each other the weights
// a and b are joined by a + b - ab. Lists of K others give what scanpy calls
// connectivities at n_neighbors = K + 1. Columns are not sorted.
//
// The graph is built in its final arrays: each row gets room for its own K
// edges and all that arrive, and the gaps left by mutual pairs are closed last.
func Connectivities(lists *Lists) *linalg.CSR {
	decays := fitDecays(lists)
	graph := arrivingEdges(lists, decays)
	sizes := make([]int32, lists.Rows)
	scratch := make([][]float32, parallel.Workers())
	parallel.Ranges(lists.Rows, rowBlock, func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]float32, lists.Rows)
		}
		weights, own := make([]float32, linalg.PaddedWidth(lists.K)), scratch[worker]
		for i := lo; i < hi; i++ {
			index, distances := lists.Row(i)
			decays[i].weigh(weights, distances)
			for j, to := range index {
				own[to] = weights[j]
			}
			columns, values := graph.Row(i)
			sizes[i] = unite(index, own, columns, values)
		}
	})
	closeGaps(graph, sizes)
	return graph
}

// arrivingEdges returns rows that start with K free places and go on with the
// edges that point at them, by rising source. Each thread takes one run of
// sources and its own places in every row, so the split leaves no trace.
func arrivingEdges(lists *Lists, decays []decay) *linalg.CSR {
	n := lists.Rows
	size := parallel.Count(n+1, min(parallel.Workers(), 8)) // Each run costs an array of n.
	places := make([][]int, parallel.Count(n, size))
	parallel.Ranges(n, size, func(_, lo, hi int) {
		counts := make([]int, n)
		for _, to := range lists.Index[lo*lists.K : hi*lists.K] {
			counts[to]++
		}
		places[lo/size] = counts
	})
	graph := &linalg.CSR{Rows: n, Cols: n, Ptr: make([]int, n+1)}
	for i := range n {
		end := graph.Ptr[i] + lists.K
		for _, run := range places {
			run[i], end = end, end+run[i]
		}
		graph.Ptr[i+1] = end
	}
	graph.Index, graph.Value = make([]int32, graph.Ptr[n]), make([]float32, graph.Ptr[n])
	parallel.Ranges(n, size, func(_, lo, hi int) {
		next, weights := places[lo/size], make([]float32, linalg.PaddedWidth(lists.K))
		for i := lo; i < hi; i++ {
			index, distances := lists.Row(i)
			decays[i].weigh(weights, distances)
			for j, to := range index {
				graph.Index[next[to]], graph.Value[next[to]] = int32(i), weights[j]
				next[to]++
			}
		}
	})
	return graph
}

// unite merges the edges that arrive in a row, which follow len(index) free places, with its own,
// and returns the number kept. It clears own, which holds their weights by column. Edges of no
// weight are dropped, and with them the second copy of a mutual one.
func unite(index []int32, own []float32, columns []int32, values []float32) (size int32) {
	keep := func(column int32, weight float32) {
		columns[size], values[size], own[column] = column, weight, 0
		size += int32(-math.Float32bits(weight) >> 31) // 1 if the weight is above zero
	}
	for j := len(index); j < len(columns); j++ {
		a, b := float64(own[columns[j]]), float64(values[j])
		keep(columns[j], float32(a+b-a*b))
	}
	for _, column := range index {
		keep(column, own[column])
	}
	return size
}

// closeGaps cuts each row to its size.
func closeGaps(graph *linalg.CSR, sizes []int32) {
	parallel.For(2, func(array int) {
		if array == 0 {
			graph.Index = compact(graph.Index, graph.Ptr, sizes)
		} else {
			graph.Value = compact(graph.Value, graph.Ptr, sizes)
		}
	})
	for i, size := range sizes {
		graph.Ptr[i+1] = graph.Ptr[i] + int(size)
	}
}

func compact[T any](entries []T, starts []int, sizes []int32) []T {
	end := 0
	for i, size := range sizes {
		end += copy(entries[end:], entries[starts[i]:][:size])
	}
	return entries[:end]
}
