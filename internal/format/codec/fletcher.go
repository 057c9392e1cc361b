package codec

import (
	"encoding/binary"
	"slices"
)

// Fletcher32 checks and removes HDF5's trailing checksum: two running sums of
// big-endian 16-bit words, modulo 65535.
func Fletcher32(_, src []byte, _ int) ([]byte, error) {
	const modulus = 65535
	end := len(src) - 4
	if end < 0 {
		return nil, errChecksum
	}
	var low, high uint64
	for piece := range slices.Chunk(src[:end], 1<<16) {
		for ; len(piece) >= 2; piece = piece[2:] {
			low += uint64(binary.BigEndian.Uint16(piece))
			high += low
		}
		if len(piece) == 1 {
			low += uint64(piece[0]) << 8
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	stored := uint64(binary.LittleEndian.Uint32(src[end:]))
	if stored&0xffff%modulus != low || stored>>16%modulus != high {
		return nil, errChecksum
	}
	return src[:end], nil
}
