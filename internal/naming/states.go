package naming

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// There is a state for every cellsPerState cells, but a small study has
	// minStates of at least fewestCells, so that its types still part.
	cellsPerState, fewestCells = 40, 8
	minStates, maxStates       = 30, 256
	// States are found among at most stateSample cells.
	stateSample  = 50_000
	kmeansRounds = 15
	// sharedBy is the number of states among which a cell is divided.
	sharedBy = 4
)

// states are small groups of similar cells, many to a cell type. Pooling their
// counts shows which features are on far more surely than one cell's can.
type states struct {
	count int
	// nearest lists each cell's states, and shares its part in them, in the same layout. A cell's shares sum to 1.
	nearest *linalg.Lists
	shares  []float32
}

// findCentres clusters the given cells.
func findCentres(points *linalg.Dense, cells []int32, seed uint64) *linalg.Dense {
	sample := linalg.Sample(len(cells), stateSample, rand.New(rand.NewPCG(seed, 0)))
	for i, place := range sample {
		sample[i] = cells[place]
	}
	count := max(min(len(cells)/cellsPerState, maxStates), min(len(cells)/fewestCells, minStates), 1)
	centres, _ := linalg.KMeans(points.Take(sample), count, kmeansRounds, seed)
	return centres
}

// divide shares every cell among its nearest states.
func divide(points, centres *linalg.Dense) *states {
	s := &states{count: centres.Rows, nearest: linalg.Nearest(points, centres, sharedBy)}
	s.shares = slices.Clone(s.nearest.Distance)
	for cell := range points.Rows {
		_, shares := s.of(cell)
		total := float32(0)
		for i, distance := range shares {
			squared := max(distance*distance, 1e-6)
			shares[i] = 1 / (squared * squared)
			total += shares[i]
		}
		linalg.Scale(1/total, shares)
	}
	return s
}

// of returns a cell's states and its shares in them.
func (s *states) of(cell int) ([]int32, []float32) {
	k := s.nearest.K
	return s.nearest.Index[cell*k:][:k], s.shares[cell*k:][:k]
}

// closest returns the state of each cell.
func (s *states) closest() []int32 {
	closest := make([]int32, s.nearest.Rows)
	for cell := range closest {
		closest[cell] = s.nearest.Index[cell*s.nearest.K]
	}
	return closest
}

// overlap returns, for each pair of states, how much they share of the given cells. A row sums to its state's size.
func (s *states) overlap(cells []int32) *linalg.Dense {
	// Part of a cell goes evenly to its states, so that even the tightest clump has neighbours.
	const evenly = 0.25
	shared := linalg.NewDense(s.count, s.count)
	for _, cell := range cells {
		which, shares := s.of(int(cell))
		for i, a := range which {
			for j, b := range which {
				shared.Row(int(a))[b] += shares[i] * ((1-evenly)*shares[j] + evenly/float32(len(shares)))
			}
		}
	}
	return shared
}
