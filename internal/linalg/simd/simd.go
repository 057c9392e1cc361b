// Package simd holds the inner loops of the program.
package simd

// Shapes that all kernels share.
const (
	Lanes      = 16
	TileRows   = 6
	PanelWidth = 32
	KeyLanes   = 8
)

// The kernels.
var (
	Dot, SquaredDistance = dotPlain, squaredDistancePlain
	Axpy, Scale          = axpyPlain, scalePlain
	Log1p, Exp           = log1pPlain, expPlain
	Gather, Scatter      = gatherPlain, scatterPlain
	Tile, KeepLowest     = tilePlain, keepLowestPlain
)
