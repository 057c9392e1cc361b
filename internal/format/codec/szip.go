package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Szip holds the parameters of HDF5's szip filter, which is the adaptive Rice
// coding of CCSDS 121.0-B. Samples are coded in blocks, and blocks form lines.
type Szip struct {
	Options, BlockLength, SampleBits, LineLength int
}

// The options that matter in decoding.
const (
	szipBigEndian = 1 << 4
	szipPredicted = 1 << 5
)

// Decode is a [Decoder] for a little-endian size followed by the coded lines.
func (s Szip) Decode(dst, src []byte, limit int) ([]byte, error) {
	if s.SampleBits > 16 { // wide samples are coded as planes of bytes
		size := s.SampleBits / 8
		s.SampleBits = 8
		return Chain{s.Decode, Unshuffle(size)}.Decode(src, limit)
	}
	if len(src) < 4 || s.SampleBits != 8 && s.SampleBits != 16 ||
		s.BlockLength < 2 || s.BlockLength > 64 || s.BlockLength%2 != 0 || s.LineLength < 1 || s.LineLength > 4096 {
		return nil, errDamaged
	}
	size, width := int(binary.LittleEndian.Uint32(src)), s.SampleBits/8
	if size > limit {
		return nil, errTooLarge
	}
	in, dst := &bitReader{data: src[4:]}, dst[:0]
	var line []int
	for len(dst) < size {
		length := min(s.LineLength, (size-len(dst)+width-1)/width)
		for line = line[:0]; len(line) < length; {
			line = s.appendBlock(line, in)
		}
		if in.at > 8*len(in.data) {
			return nil, errDamaged
		}
		if s.Options&szipPredicted != 0 {
			s.accumulate(line)
		}
		for _, sample := range line[:length] {
			if dst = append(dst, byte(sample)); width == 2 {
				dst = append(dst, byte(sample>>8))
			}
			if s.Options&szipBigEndian != 0 {
				slices.Reverse(dst[len(dst)-width:])
			}
		}
	}
	return dst, nil
}

// appendBlock decodes a block, or a run of blocks of zeros, by the method that its first bits name.
func (s Szip) appendBlock(line []int, in *bitReader) []int {
	idBits, block := bits.Len(uint(s.SampleBits-1)), len(line)/s.BlockLength
	id, end := in.read(idBits), len(line)+s.BlockLength
	paired := id == 0 && in.read(1) == 1
	if block == 0 && s.Options&szipPredicted != 0 {
		line = append(line, in.read(s.SampleBits))
	}
	switch {
	case id == 1<<idBits-1: // not coded
		for len(line) < end {
			line = append(line, in.read(s.SampleBits))
		}
	case paired: // a and b as (a+b)(a+b+1)/2 + b
		for len(line) < end {
			code := in.unary()
			sum := int(math.Sqrt(float64(8*code+1))-1) / 2
			second := code - sum*(sum+1)/2
			if len(line)%2 == 0 {
				line = append(line, sum-second)
			}
			line = append(line, second)
		}
	case id == 0:
		const toEndOfSegment, segmentLength = 4, 64
		count := in.unary()
		if count < toEndOfSegment {
			count++
		} else if count == toEndOfSegment {
			count = segmentLength - block%segmentLength
		}
		line = append(line, make([]int, (block+min(count, segmentLength))*s.BlockLength-len(line))...)
	default: // all high parts in unary, then all low parts
		first := len(line)
		for len(line) < end {
			line = append(line, in.unary()<<(id-1))
		}
		for i := first; i < end; i++ {
			line[i] |= in.read(id - 1)
		}
	}
	return line
}

// accumulate turns coded differences into samples. Codes alternate in sign
// until one side would leave the range, and then count on along the other.
func (s Szip) accumulate(line []int) {
	top := 1<<s.SampleBits - 1
	for i := 1; i < len(line); i++ {
		switch previous, code := line[i-1], line[i]; {
		case code <= 2*min(previous, top-previous):
			line[i] = previous + (code>>1 ^ -(code & 1))
		case previous > top-previous:
			line[i] = top - code
		}
	}
}

// bitReader reads the highest bit first, and gives ones past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) read(count int) (value int) {
	for range count {
		bit := 1
		if r.at/8 < len(r.data) {
			bit = int(r.data[r.at/8]>>(7-r.at%8)) & 1
		}
		value, r.at = value<<1|bit, r.at+1
	}
	return value
}

// unary counts the zeros before a one.
func (r *bitReader) unary() (count int) {
	for r.read(1) == 0 {
		count++
	}
	return count
}
