package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }

// rate runs a kernel on every instruction set and reports work a second.
func rate(b *testing.B, name string, work float64, unit string, kernel func()) {
	b.Run(name, func(b *testing.B) {
		eachSet(b, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(work*float64(b.N)/b.Elapsed().Seconds(), unit)
		})
	})
}

func BenchmarkSparse(b *testing.B) {
	const cells, perCell = 256, 500
	random := rand.New(rand.NewPCG(1, 0))
	for _, columns := range []int32{2000, 20000, 150000} {
		index, value := make([]int32, cells*perCell), ones(perCell)
		for row := range slices.Chunk(index, perCell) {
			for j := range row {
				row[j] = random.Int32N(columns)
			}
			slices.Sort(row)
		}
		for _, width := range []int{32, 48, 64} {
			dense, rows := ones(width), ones(int(columns)*width)
			run := func(name string, kernel func([]float32, []int32, []float32, []float32)) {
				rate(b, fmt.Sprintf("%s/%dx%d", name, columns, width), cells*perCell/1e6, "Mnonzeros/s", func() {
					for row := range slices.Chunk(index, perCell) {
						kernel(dense, row, value, rows)
					}
				})
			}
			run("gather", Gather)
			run("scatter", Scatter)
		}
	}
}

func BenchmarkDense(b *testing.B) {
	const n, width, depth = 1024, 128, 64
	x, y, px, py := ones(n), ones(n), make([]float32, n), ones(n)
	out, panels := ones(TileRows*width), ones(width*(depth+1))
	starts := [TileRows]int{0, depth, 2 * depth, 3 * depth, 4 * depth, 5 * depth}
	rate(b, "tile", 2*TileRows*width*depth/1e9, "GFLOP/s", func() { Tile(out, py, &starts, 1, panels, depth) })
	rate(b, "log1p", n/1e6, "Mvalues/s", func() { Log1p(x, 2) })
	rate(b, "exp", n/1e6, "Mvalues/s", func() { copy(x, py); Exp(x) })
	rate(b, "nudge", n/1e6, "Mpairs/s", func() { Nudge(x, y, px, py, &Force{1, 1, 1, 1}) })
}
