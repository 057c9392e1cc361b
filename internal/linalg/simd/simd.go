// Package simd holds the program's inner loops, each in plain Go and in
// assembly for AVX-512, AVX2 and NEON. The widest that the processor has runs.
//
// Instruction sets round differently, so results agree between them to a few
// units in the last place, and bit for bit on any one of them.
package simd

// Shapes that every instruction set shares.
const (
	// Lanes is the number of values that the assembly takes at a time.
	Lanes = 16
	// TileRows is the number of rows that [Tile] computes.
	TileRows = 6
	// PanelWidth is the number of columns in a panel of [Tile].
	PanelWidth = 32
	// KeyLanes is the number of keys that [KeepLowest] takes at a time.
	KeyLanes = 8
)

// instructions is an instruction set. The amd64 assembly knows the value of avx512.
type instructions uint8

const (
	plain instructions = iota
	neon
	avx2
	avx512
)

var (
	available = detect()
	active    = available[len(available)-1]
)

// Name returns the name of the instruction set in use.
func Name() string { return [...]string{"plain Go", "NEON", "AVX2", "AVX-512"}[active] }

// vectorPart returns how many of n values the assembly takes. Plain Go takes the rest.
func vectorPart(n int) int {
	if active == plain {
		return 0
	}
	return n &^ (Lanes - 1)
}

// Dot returns the inner product of a and b.
func Dot(a, b []float32) float32 {
	n := vectorPart(len(a))
	sum := dotPlain(a[n:], b[n:])
	if n > 0 {
		sum += dotVector(a[:n], b)
	}
	return sum
}

// SquaredDistance returns |a - b|².
func SquaredDistance(a, b []float32) float32 {
	n := vectorPart(len(a))
	sum := squaredDistancePlain(a[n:], b[n:])
	if n > 0 {
		sum += squaredDistanceVector(a[:n], b)
	}
	return sum
}

// Axpy adds alpha·x to y.
func Axpy(alpha float32, x, y []float32) {
	n := vectorPart(len(x))
	axpyPlain(alpha, x[n:], y[n:])
	if n > 0 {
		axpyVector(alpha, x[:n], y)
	}
}

// Scale multiplies x by alpha.
func Scale(alpha float32, x []float32) {
	n := vectorPart(len(x))
	scalePlain(alpha, x[n:])
	if n > 0 {
		scaleVector(alpha, x[:n])
	}
}

// Log1p replaces each v by log(1 + scale·v).
func Log1p(values []float32, scale float32) {
	if active == plain {
		log1pPlain(values, scale)
		return
	}
	// Padding the last values makes a result independent of its position.
	var tail [Lanes]float32
	n := vectorPart(len(values))
	log1pVector(values[:n], scale)
	if copy(tail[:], values[n:]) > 0 {
		log1pVector(tail[:], scale)
		copy(values[n:], tail[:])
	}
}

// Exp replaces each v by e to the v.
func Exp(values []float32) {
	if active == plain {
		expPlain(values)
		return
	}
	var tail [Lanes]float32
	n := vectorPart(len(values))
	expVector(values[:n])
	if copy(tail[:], values[n:]) > 0 {
		expVector(tail[:])
		copy(values[n:], tail[:])
	}
}

// Gather sets dst to the sum of value[j] times row index[j]. The rows are as
// long as dst, a multiple of [Lanes]. Indices are trusted.
func Gather(dst []float32, index []int32, value, rows []float32) {
	require(len(dst)%Lanes == 0 && len(value) == len(index))
	if active == plain {
		gatherPlain(dst, index, value, rows)
	} else {
		gatherVector(dst, index, value, rows)
	}
}

// Scatter adds value[j] times src to row index[j]. Shapes are as for [Gather].
func Scatter(src []float32, index []int32, value, rows []float32) {
	require(len(src)%Lanes == 0 && len(value) == len(index))
	if active == plain {
		scatterPlain(src, index, value, rows)
	} else {
		scatterVector(src, index, value, rows)
	}
}

// Tile sets the [TileRows] rows of out to bias + L R. Element (r, d) of L is
// left[starts[r]+d*step], which is trusted to exist. R is a series of panels,
// each [PanelWidth] columns wide: a row of biases and then depth rows.
func Tile(out, left []float32, starts *[TileRows]int, step int, panels []float32, depth int) {
	require(len(out)%(TileRows*PanelWidth) == 0 && len(out)*(depth+1) <= len(panels)*TileRows)
	if active == plain {
		tilePlain(out, len(out)/TileRows, left, starts, step, panels, depth)
	} else {
		tileVector(out, len(out)/TileRows, left, starts, step, panels, depth)
	}
}

// KeepLowest merges scores and their ids into a rising list of keys, dropping
// its highest. The list's length is a multiple of [KeyLanes], and that of
// scores a multiple of [PanelWidth]. Of equal scores at the cut, the first stays.
func KeepLowest(list []Key, scores []float32, ids []int32) {
	require(len(list) > 0 && len(list)%KeyLanes == 0 && len(scores)%PanelWidth == 0 && len(ids) == len(scores))
	if active == plain {
		keepLowestPlain(list, scores, ids)
	} else {
		keepLowestVector(list, scores, ids)
	}
}

// Lower replaces each of best by its score plus offset where that is lower,
// and there writes id. The number of scores is a multiple of [Lanes].
func Lower(best []float32, ids []int32, scores []float32, offset float32, id int32) {
	require(len(best)%Lanes == 0 && len(ids) == len(best) && len(scores) == len(best))
	if active == plain {
		lowerPlain(best, ids, scores, offset, id)
	} else {
		lowerVector(best, ids, scores, offset, id)
	}
}

// Force moves a point in the plane away from a partner by their difference times
//
//	Gain / ((Base + Slope·d²)(1 + d²))
//
// at distance d, but by no more than Limit along each axis.
type Force struct{ Gain, Base, Slope, Limit float32 }

// Nudge applies a force to each point (x, y) from its partner (px, py). The
// number of points is a multiple of [Lanes].
func Nudge(x, y, px, py []float32, force *Force) {
	require(len(x)%Lanes == 0 && min(len(y), len(px), len(py)) >= len(x))
	if active == plain {
		nudgePlain(x, y, px, py, force)
	} else {
		nudgeVector(x, y, px, py, force)
	}
}

func require(lengthsFit bool) {
	if !lengthsFit {
		panic("simd: lengths do not fit the kernel")
	}
}
