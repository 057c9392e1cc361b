package neighbors

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Connectivities returns UMAP's symmetric graph for the lists of [Self] or
// [Proportional], with sorted columns. Points that give each other the weights
// a and b are joined by a + b - ab. Lists of K others give what scanpy calls
// connectivities at n_neighbors = K + 1.
//
// The graph is built in its final arrays: each row gets room for its own K
// edges and all that arrive, and the gaps left by mutual pairs are closed last.
func Connectivities(lists *Lists) *linalg.CSR {
	decays := fitDecays(lists)
	graph := arrivingEdges(lists, decays)
	sizes := make([]int32, lists.Rows)
	parallel.Ranges(lists.Rows, rowBlock, func(_, lo, hi int) {
		weights, own := make([]float32, linalg.PaddedWidth(lists.K)), make([]edge, lists.K)
		for i := lo; i < hi; i++ {
			index, distances := lists.Row(i)
			decays[i].weigh(weights, distances)
			for j, to := range index {
				own[j] = newEdge(to, weights[j])
			}
			slices.Sort(own)
			columns, values := graph.Row(i)
			sizes[i] = unite(own, columns, values)
		}
	})
	closeGaps(graph, sizes)
	return graph
}

// edge is a column and a weight, packed to sort by column.
type edge uint64

func newEdge(column int32, weight float32) edge {
	return edge(column)<<32 | edge(math.Float32bits(weight))
}
func (e edge) column() int32   { return int32(e >> 32) }
func (e edge) weight() float32 { return math.Float32frombits(uint32(e)) }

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

// unite merges a row's own edges with the arriving ones, which follow len(own)
// free places, and returns the number kept. Edges of no weight are dropped.
func unite(own []edge, columns []int32, values []float32) (size int32) {
	keep := func(column int32, weight float32) {
		if weight > 0 {
			columns[size], values[size] = column, weight
			size++
		}
	}
	arriving := len(own)
	for _, e := range own {
		for ; arriving < len(columns) && columns[arriving] < e.column(); arriving++ {
			keep(columns[arriving], values[arriving])
		}
		a, b := e.weight(), float32(0)
		if arriving < len(columns) && columns[arriving] == e.column() {
			b = values[arriving]
			arriving++
		}
		keep(e.column(), float32(float64(a)+float64(b)-float64(a)*float64(b)))
	}
	for ; arriving < len(columns); arriving++ {
		keep(columns[arriving], values[arriving])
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
