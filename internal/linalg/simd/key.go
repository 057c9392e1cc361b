package simd

import "math"

// Key packs a score and an id so that keys compare by score and then by id.
// The score's bits form the upper half of a float64, whose order they decide:
// every instruction set has a vector minimum and maximum for that type.
type Key float64

// NewKey returns the key of an id with its score.
func NewKey(score float32, id int32) Key {
	bits := math.Float32bits(score)
	// Larger bits make a negative number smaller, so there the id is inverted.
	low := uint32(id ^ int32(bits)>>31)
	return Key(math.Float64frombits(uint64(bits)<<32 | uint64(low)))
}

// Score returns the key's score.
func (k Key) Score() float32 {
	return math.Float32frombits(uint32(math.Float64bits(float64(k)) >> 32))
}

// ID returns the key's id.
func (k Key) ID() int32 {
	bits := int64(math.Float64bits(float64(k)))
	return int32(bits ^ bits>>63)
}
