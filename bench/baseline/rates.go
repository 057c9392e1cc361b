package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"syscall"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/simd"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// cpuSeconds times work as a profile does, so that the rates here compare with those inside a job.
func cpuSeconds(work func()) float64 {
	now := func() float64 {
		var used syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
		return 1e-9 * float64(used.Utime.Nano()+used.Stime.Nano())
	}
	start := now()
	work()
	return now() - start
}

func best(work func()) float64 { return min(cpuSeconds(work), cpuSeconds(work), cpuSeconds(work)) }

func printRates(m *mosaic.Mosaic) {
	runtime.GOMAXPROCS(1)
	from, to := ones(1<<20, 64), ones(1<<20, 64)
	fmt.Printf("| copying memory | %.1f GB |\n", 4e-9*float64(len(from.Data))/best(func() { copy(to.Data, from.Data) }))
	a, b, product := ones(1024, 256), ones(256, 1024), ones(1024, 1024)
	fmt.Printf("| dense product, %s | %.0f GFLOP |\n", simd.Name(), 2e-9*1024*1024*256/best(func() { linalg.Mul(product, a, b) }))

	for _, features := range []int{2000, 20_000, 150_000} {
		var r sparseRate
		x := randomCounts(features)
		r.add(x, ones(x.Rows, width), ones(features, width), best)
		r.print(fmt.Sprintf("random counts of %d features", features))
	}
	for modality, described := range m.Modalities {
		var r sparseRate
		stream(m, modality, func(block *linalg.CSR, cells, features *linalg.Dense) { r.add(block, cells, features, cpuSeconds) })
		r.print(fmt.Sprintf("the streamed counts of %d %s features", len(described.Features), described.Name))
	}
}

func randomCounts(features int) *linalg.CSR {
	const cells, perCell = 8000, 500
	random, values := rand.New(rand.NewPCG(1, 0)), ones(1, perCell).Data
	var x linalg.CSR
	x.Reset(features)
	for range cells {
		x.AppendRow(linalg.Sample(features, perCell, random), values)
	}
	return &x
}

// sparseRate adds up non-zeros, and the seconds that a product and its transpose took for them.
type sparseRate struct{ millions, forward, transposed float64 }

func (r *sparseRate) add(x *linalg.CSR, cells, features *linalg.Dense, timer func(func()) float64) {
	r.millions += 1e-6 * float64(x.NonZeros())
	r.forward += timer(func() { linalg.SparseMul(cells, x, features) })
	for i := range cells.Data { // Feeding the product back would overflow.
		cells.Data[i] = 1
	}
	r.transposed += timer(func() { linalg.SparseTMulAdd(features, x, cells) })
}

func (r *sparseRate) print(counts string) {
	fmt.Printf("| `SparseMul` and `SparseTMulAdd` alone, with %d columns, on %s | %.0f and %.0f million non-zeros |\n",
		width, counts, r.millions/r.forward, r.millions/r.transposed)
}
