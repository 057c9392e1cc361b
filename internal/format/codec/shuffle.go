package codec

import "encoding/binary"

// Unshuffle returns the decoder for items of the given size whose first bytes
// were stored together, then their second bytes, and so on.
func Unshuffle(size int) Decoder {
	return func(dst, src []byte, _ int) ([]byte, error) {
		if size <= 1 || size > len(src) {
			return src, nil
		}
		dst, count := resize(dst, len(src)), len(src)/size
		plane := 0
		for ; plane+4 <= size; plane += 4 {
			p := src[plane*count:]
			a, b, c, d := p[:count], p[count:][:count], p[2*count:][:count], p[3*count:][:count]
			for i := range a {
				binary.LittleEndian.PutUint32(dst[i*size+plane:], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
			}
		}
		for ; plane < size; plane++ {
			for i, value := range src[plane*count:][:count] {
				dst[i*size+plane] = value
			}
		}
		copy(dst[count*size:], src[count*size:])
		return dst, nil
	}
}

// unshuffleBits is Unshuffle for planes of bits. Blosc leaves a block alone
// unless it holds a multiple of 8 items.
func unshuffleBits(size int) Decoder {
	return func(dst, src []byte, _ int) ([]byte, error) {
		count := len(src) / size
		if count%8 != 0 {
			return src, nil
		}
		dst = resize(dst, len(src))
		for plane := range size {
			for group := range count / 8 {
				var square uint64
				for bit := range 8 {
					square |= uint64(src[(plane*8+bit)*(count/8)+group]) << (8 * bit)
				}
				square = transposeBits(square)
				for item := range 8 {
					dst[(group*8+item)*size+plane] = byte(square >> (8 * item))
				}
			}
		}
		copy(dst[count*size:], src[count*size:])
		return dst, nil
	}
}

// transposeBits transposes an 8 x 8 matrix by swapping the off-diagonal
// quarters of its squares of side 2, 4 and 8 (Warren, Hacker's Delight, 7-3).
func transposeBits(x uint64) uint64 {
	for level, mask := range [...]uint64{0x00aa00aa00aa00aa, 0x0000cccc0000cccc, 0x00000000f0f0f0f0} {
		shift := 7 << level
		differing := (x ^ x>>shift) & mask
		x ^= differing ^ differing<<shift
	}
	return x
}
