//go:build amd64 || arm64

package simd

import "math"

// With x = scale·v and 1 + x = 2ᵉ(1 + f), where 1 + f lies between √½ and √2,
//
//	log(1 + x) = e·log 2 + 2 atanh(s),  s = f / (2 + f).
//
// Taking f = 2⁻ᵉx + (2⁻ᵉ - 1) keeps the digits of a small x. The last five
// constants are the series of 2 atanh(s) / s in s², highest power first.
//
//nolint:unused // The assembly reads it.
var log1pConstants = [...]float32{1, 2, math.Sqrt2 / 2, math.Ln2, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2}

// With v clamped to the first two constants and n the integer nearest v / log 2,
//
//	exp(v) = 2ⁿ exp(v - n·log 2).
//
// Adding the fourth constant rounds to n and leaves the exponent of 2ⁿ in the
// low bits. Then come log 2 in two parts, and exp's series, highest power first.
//
//nolint:unused // The assembly reads it.
var expConstants = [...]float32{
	-88, 89, math.Log2E, 3<<22 + 127, 355. / 512, math.Ln2 - 355./512,
	1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
}

//go:noescape
func dotVector(a, b []float32) float32

//go:noescape
func squaredDistanceVector(a, b []float32) float32

//go:noescape
func axpyVector(alpha float32, x, y []float32)

//go:noescape
func scaleVector(alpha float32, x []float32)

//go:noescape
func log1pVector(values []float32, scale float32)

//go:noescape
func expVector(values []float32)

//go:noescape
func gatherVector(dense []float32, index []int32, value, rows []float32)

//go:noescape
func scatterVector(dense []float32, index []int32, value, rows []float32)

//go:noescape
func tileVector(out []float32, width int, left []float32, starts *[TileRows]int, step int, panels []float32, depth int)

//go:noescape
func keepLowestVector(list []Key, scores []float32, ids []int32)

//go:noescape
func lowerVector(best []float32, ids []int32, scores []float32, offset float32, id int32)

//go:noescape
func nudgeVector(x, y, px, py []float32, force *Force)
