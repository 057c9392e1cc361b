package hdf5

import (
	"encoding/binary"
	"math/bits"
)

const (
	signature = "\x89HDF\r\n\x1a\n"
	// undefined is an address that points nowhere, or a length without limit.
	undefined = -1
)

// The types of message in an object header.
const (
	msgDataspace     = 0x01
	msgLinkInfo      = 0x02
	msgDatatype      = 0x03
	msgOldFill       = 0x04
	msgFill          = 0x05
	msgLink          = 0x06
	msgExternalFiles = 0x07
	msgLayout        = 0x08
	msgGroupInfo     = 0x0a
	msgFilters       = 0x0b
	msgAttribute     = 0x0c
	msgContinuation  = 0x10
	msgSymbolTable   = 0x11
	msgAttributeInfo = 0x15
)

// The classes of datatype.
const (
	classInteger = iota
	classFloat
	classTime
	classString
	classBitField
	classOpaque
	classCompound
	classReference
	classEnum
	classVariable
	classArray
	classComplex
)

// The ways in which a dataset is laid out.
const (
	layoutCompact = iota
	layoutContiguous
	layoutChunked
)

// ieee gives, for each size of floating-point number, the properties that
// describe IEEE 754: offset, precision, the place and size of exponent and mantissa, and bias.
var ieee = map[int]string{
	2: "\x00\x00\x10\x00\x0a\x05\x00\x0a\x0f\x00\x00\x00",
	4: "\x00\x00\x20\x00\x17\x08\x00\x17\x7f\x00\x00\x00",
	8: "\x00\x00\x40\x00\x34\x0b\x00\x34\xff\x03\x00\x00",
}

// padding returns the bytes that bring size to a multiple of 8.
func padding(size int) int { return -size & 7 }

// widthOf returns the bytes needed to store any number up to limit.
func widthOf(limit int) int { return max(1, (bits.Len(uint(limit))+7)/8) }

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// checksum is Bob Jenkins's lookup3 hash (hashlittle), which guards the newer structures.
func checksum(data []byte) uint32 {
	seed := 0xdeadbeef + uint32(len(data))
	v := [3]uint32{seed, seed, seed}
	for len(data) > 0 {
		var block [12]byte
		data = data[copy(block[:], data):]
		for i := range v {
			v[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(data) == 0 {
			for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
				a, b := &v[(i+2)%3], v[(i+1)%3]
				*a = *a ^ b - bits.RotateLeft32(b, turn)
			}
			break
		}
		for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			a, b, c := &v[i%3], v[(i+1)%3], &v[(i+2)%3]
			*a = (*a - *c) ^ bits.RotateLeft32(*c, turn)
			*c += b
		}
	}
	return v[2]
}
