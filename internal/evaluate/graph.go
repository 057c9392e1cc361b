package evaluate

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
)

// unweighted returns the directed graph that joins each cell to its neighbours with weight 1.
func unweighted(lists *neighbors.Lists) *linalg.CSR {
	graph := &linalg.CSR{Rows: lists.Rows, Cols: lists.Rows, Index: lists.Index, Value: slices.Repeat([]float32{1}, len(lists.Index))}
	for row := range lists.Rows + 1 {
		graph.Ptr = append(graph.Ptr, row*lists.K)
	}
	return graph
}

// undirected returns the graph among the given cells, numbered by their place in that list,
// with each edge at the larger of its two directions' weights. Loops and empty edges are left out.
func undirected(graph *linalg.CSR, cells []int32) *linalg.CSR {
	place := linalg.Places(cells, graph.Rows)
	directions := [2]*linalg.CSR{graph, graph.Transpose()}
	result, weight := &linalg.CSR{}, make([]float32, len(cells))
	result.Reset(len(cells))
	var ends []int32
	for _, cell := range cells {
		ends = ends[:0]
		for _, direction := range directions {
			others, weights := direction.Row(int(cell))
			for i, other := range others {
				if end := place[other]; end >= 0 && other != cell && weights[i] > weight[end] {
					if weight[end] == 0 {
						ends = append(ends, end)
					}
					weight[end] = weights[i]
				}
			}
		}
		for _, end := range ends {
			result.Add(end, weight[end])
			weight[end] = 0
		}
		result.EndRow()
	}
	return result
}

// connectivity averages, over labels, the share of a label's cells that lie in the largest
// connected piece of its own subgraph (Luecken et al. 2022, doi:10.1038/s41592-021-01336-8).
func connectivity(graph *linalg.CSR, label []int32, labels int) float64 {
	total, largest, visited := make([]int, labels), make([]int, labels), make([]bool, len(label))
	var piece []int32
	for start, own := range label {
		if visited[start] {
			continue
		}
		piece, visited[start] = append(piece[:0], int32(start)), true
		for i := 0; i < len(piece); i++ {
			others, _ := graph.Row(int(piece[i]))
			for _, other := range others {
				if !visited[other] && label[other] == own {
					piece, visited[other] = append(piece, other), true
				}
			}
		}
		total[own], largest[own] = total[own]+len(piece), max(largest[own], len(piece))
	}
	var shares mean
	for own := range labels {
		shares.add(float64(largest[own]) / float64(total[own]))
	}
	return shares.value()
}
