// Generate writes the amd64 assembly of package simd. Each kernel is described
// once, for vectors of any width, and emitted for AVX-512 and for AVX2.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror the constants of package simd.
const (
	lanes      = 16
	tileRows   = 6
	panelWidth = 32
	keyLanes   = 8
	avx512     = 3
)

func main() {
	kernel("dot", "(a, b []float32) float32", dot)
	kernel("squaredDistance", "(a, b []float32) float32", squaredDistance)
	kernel("axpy", "(alpha float32, x, y []float32)", axpy)
	kernel("scale", "(alpha float32, x []float32)", scale)
	kernel("log1p", "(values []float32, scale float32)", log1p)
	kernel("exp", "(values []float32)", exp)
	kernel("gather", "(dense []float32, index []int32, value, rows []float32)", gather)
	kernel("scatter", "(dense []float32, index []int32, value, rows []float32)", scatter)
	kernel("tile", "(out []float32, width int, left []float32, starts *[6]int, step int, panels []float32, depth int)", tile)
	kernel("keepLowest", "(list []float64, scores []float32, ids []int32)", keepLowest)
	kernel("lower", "(best []float32, ids []int32, scores []float32, offset float32, id int32)", lower)
	kernel("nudge", "(x, y, px, py []float32, force *[4]float32)", nudge)
	Generate()
}

// kernel emits a function that branches to the body for the active instruction set.
func kernel(name, signature string, body func(*machine)) {
	TEXT(name+"Vector", NOSPLIT, "func"+signature)
	CMPB(global("active"), U8(avx512))
	JNE(LabelRef("avx2"))
	for _, m := range []*machine{{name: "avx512", size: reg.S512}, {name: "avx2", size: reg.S256}} {
		Label(m.name)
		body(m)
		VZEROUPPER()
		RET()
	}
}
