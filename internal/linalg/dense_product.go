package linalg

import (
	"sync"

	"github.com/scmosaic/scmosaic/internal/linalg/simd"
)

// Mul sets dst to A B. In all dense products, dst must not share memory with an operand.
func Mul(dst, a, b *Dense) { multiply(dst, a.view(), b.view(), false) }

// MulT sets dst to A Bᵀ.
func MulT(dst, a, b *Dense) { multiply(dst, a.view(), b.view().transposed(), false) }

// TMulAdd adds Aᵀ B to dst.
func TMulAdd(dst, a, b *Dense) { multiply(dst, a.view().transposed(), b.view(), true) }

// view is a matrix whose element (i, j) is data[i*rowStep+j*colStep]. One of the steps is 1.
type view struct {
	data             []float32
	rows, cols       int
	rowStep, colStep int
}

func (d *Dense) view() view { return view{d.Data, d.Rows, d.Cols, d.Cols, 1} }

func (v view) transposed() view { return view{v.data, v.cols, v.rows, v.colStep, v.rowStep} }

// block returns at most rows x cols elements, starting at (i, j).
func (v view) block(i, j, rows, cols int) view {
	return view{v.data[i*v.rowStep+j*v.colStep:], min(rows, v.rows-i), min(cols, v.cols-j), v.rowStep, v.colStep}
}

// The right operand is packed a block at a time, small enough to stay in a core's own cache.
const (
	blockDepth = 128
	blockWidth = 256
)

type productSpace struct {
	panels [(blockDepth + 1) * blockWidth]float32
	tile   [simd.TileRows * blockWidth]float32
}

var productSpaces = sync.Pool{New: func() any { return new(productSpace) }}

func multiply(dst *Dense, a, b view, add bool) {
	mustFit(dst.Rows == a.rows && a.cols == b.rows && dst.Cols == b.cols)
	if a.cols == 0 && !add {
		clear(dst.Data)
	}
	if a.rows == 0 {
		return
	}
	space := productSpaces.Get().(*productSpace)
	defer productSpaces.Put(space)
	for j := 0; j < b.cols; j += blockWidth {
		for d := 0; d < b.rows; d += blockDepth {
			right := b.block(d, j, blockDepth, blockWidth)
			space.pack(right)
			space.apply(dst.view().block(0, j, dst.Rows, blockWidth), a.block(0, d, a.rows, blockDepth), add || d > 0)
		}
	}
}

// pack lays b out as the panels of [simd.Tile].
func (s *productSpace) pack(b view) {
	for j := 0; j < b.cols; j += simd.PanelWidth {
		panel, part := s.panels[j*(b.rows+1):], b.block(0, j, b.rows, simd.PanelWidth)
		clear(panel[:simd.PanelWidth])
		rows := panel[simd.PanelWidth:][:b.rows*simd.PanelWidth]
		if part.cols < simd.PanelWidth {
			clear(rows)
		}
		switch {
		case b.colStep != 1:
			for c := range part.cols {
				setLane(rows, c, part.data[c*b.colStep:][:b.rows])
			}
		case b.rowStep == simd.PanelWidth && part.cols == simd.PanelWidth:
			copy(rows, part.data)
		default:
			for d := range b.rows {
				copy(rows[d*simd.PanelWidth:], part.data[d*b.rowStep:][:part.cols])
			}
		}
	}
}

// apply multiplies a by the packed panels and stores or adds the product.
func (s *productSpace) apply(dst, a view, add bool) {
	width := roundUp(dst.cols, simd.PanelWidth)
	tile := s.tile[:simd.TileRows*width]
	var starts [simd.TileRows]int
	for i := 0; i < a.rows; i += simd.TileRows {
		for r := range starts {
			starts[r] = min(i+r, a.rows-1) * a.rowStep
		}
		whole := dst.cols == width && dst.rowStep == width && i+simd.TileRows <= a.rows
		if whole && !add {
			simd.Tile(dst.data[i*width:][:len(tile)], a.data, &starts, a.colStep, s.panels[:], a.cols)
			continue
		}
		simd.Tile(tile, a.data, &starts, a.colStep, s.panels[:], a.cols)
		if whole {
			Axpy(1, tile, dst.data[i*width:][:len(tile)])
			continue
		}
		for r := range min(simd.TileRows, a.rows-i) {
			to, from := dst.data[(i+r)*dst.rowStep:][:dst.cols], tile[r*width:][:dst.cols]
			if add {
				Axpy(1, from, to)
			} else {
				copy(to, from)
			}
		}
	}
}
