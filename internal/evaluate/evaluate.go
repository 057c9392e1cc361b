// Package evaluate measures an integration: against known labels with [Score], and without any with [Check].
package evaluate

import (
	"context"
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
)

// MaxBatches bounds the batches given to [Score], which compares every pair of them.
const MaxBatches = 2000

// neighbourhood is the number of neighbours that mixing is judged on.
const neighbourhood = 30

// Scores are the measures of an integration against known labels. Higher is better and 1 is
// best. A measure that does not apply, such as Transfer with a single batch, is NaN.
type Scores struct {
	// Transfer is the accuracy of a 15-neighbour vote from one batch to another, averaged over
	// ordered pairs of batches. F1 is the same votes' macro-F1, in which rare types count fully.
	Transfer, F1 float64
	// Mixing is the share of a cell's neighbours in other batches, over the share expected for its type.
	Mixing float64
	// Apart says how well types that some batches lack keep away from those batches' cells.
	Apart float64
	// Connectivity is the share of each type in its largest connected piece of the graph.
	Connectivity float64
	// ARI and NMI compare Leiden's clusters with the labels, each at its best resolution.
	ARI, NMI float64
}

// Score measures an embedding and its graph. Batches and labels are numbered from 0, and a cell
// with -1 for either is left out. A nil graph stands for the embedding's nearest neighbours.
func Score(ctx context.Context, points *linalg.Dense, graph *linalg.CSR, batch, label []int32, seed uint64) (Scores, error) {
	c := labelledCells(points, batch, label)
	scores, lists, err := c.scoreEmbedding(ctx, seed)
	if err != nil {
		return scores, err
	}
	if graph == nil {
		graph = undirected(unweighted(lists), linalg.Sequence(lists.Rows))
	} else {
		graph = undirected(graph, c.rows)
	}
	scores.Connectivity = connectivity(graph, c.label, c.labels)
	scores.ARI, scores.NMI, err = bestAgreement(ctx, graph, c.label, seed)
	return scores, err
}

// cells are those that have both a batch and a label, each renumbered without gaps.
type cells struct {
	rows            []int32 // in the caller's numbering
	points          *linalg.Dense
	batch, label    []int32
	batches, labels int
	census          [][]int // cells of each label in each batch
}

func labelledCells(points *linalg.Dense, batch, label []int32) *cells {
	c := &cells{points: points}
	for row := range label {
		if batch[row] >= 0 && label[row] >= 0 {
			c.rows = append(c.rows, int32(row))
		}
	}
	if len(c.rows) < points.Rows {
		c.points = points.Take(c.rows)
	}
	c.batch, c.batches = renumber(batch, c.rows)
	c.label, c.labels = renumber(label, c.rows)
	c.census = census(c.label, c.labels, c.batch, c.batches)
	return c
}

func (c *cells) scoreEmbedding(ctx context.Context, seed uint64) (Scores, *neighbors.Lists, error) {
	lists, err := neighbors.Self(ctx, c.points, neighbourhood, seed)
	if err != nil {
		return Scores{}, nil, err
	}
	scores := Scores{Mixing: c.mixing(lists), Apart: c.apart(lists)}
	scores.Transfer, scores.F1, err = c.transfer(ctx, seed)
	return scores, lists, err
}

// renumber returns the codes of the given rows, numbered in order of first appearance.
func renumber(codes, rows []int32) (renumbered []int32, count int) {
	numbers := map[int32]int32{}
	for _, row := range rows {
		number, seen := numbers[codes[row]]
		if !seen {
			number = int32(len(numbers))
			numbers[codes[row]] = number
		}
		renumbered = append(renumbered, number)
	}
	return renumbered, len(numbers)
}

// census counts the cells of each group in each batch.
func census(group []int32, groups int, batch []int32, batches int) [][]int {
	counts := make([][]int, groups)
	for g := range counts {
		counts[g] = make([]int, batches)
	}
	for cell, g := range group {
		counts[g][batch[cell]]++
	}
	return counts
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// mean is a running average.
type mean struct{ sum, count float64 }

func (m *mean) add(x float64) { m.sum, m.count = m.sum+x, m.count+1 }

// value returns the average, or NaN if there was nothing to average.
func (m *mean) value() float64 {
	if m.count == 0 {
		return math.NaN()
	}
	return m.sum / m.count
}
