package codec

import "math/bits"

// A huffman table is indexed by the next bits of the input. An entry has, from
// its lowest bit up: the bits that the symbol takes with its extra bits (8),
// those of its code alone (4), flags (4), and its value (16). A code longer
// than the table's index leads to a second table, further on in the same array.
type huffman [1 << 12]uint32

const (
	maxCodeBits = 15

	isLiteral = 1 << 12
	isLink    = 1 << 13 // the value is the place of a second table, and the length of the code its width
	isEnd     = 1 << 14
	isInvalid = 1 << 15
)

// build makes the table of the canonical code with the given lengths (RFC 1951,
// 3.2.2), given each symbol's entry without its code. It reports whether the code is valid.
func (h *huffman) build(lengths []uint8, symbols []uint32, width int) bool {
	var count, next [maxCodeBits + 2]int
	for _, length := range lengths {
		count[length]++
	}
	unused := 1
	for length := 1; length <= maxCodeBits; length++ {
		if unused = 2*unused - count[length]; unused < 0 {
			return false
		}
		next[length+1] = next[length] + count[length]
	}
	used := len(lengths) - count[0]
	if unused > 0 && (used > 1 || used != count[1]) { // only a code of one bit or none may be incomplete
		return false
	}
	var sorted [maxLiterals]uint16
	for symbol, length := range lengths {
		if length > 0 {
			sorted[next[length]] = uint16(symbol)
			next[length]++
		}
	}
	h[0], h[1] = isInvalid, isInvalid
	code, filled, free := 0, 1, 1<<width // code is aligned to the left of maxCodeBits
	second, secondWidth := 0, 0
	for _, symbol := range sorted[:used] {
		length := int(lengths[symbol])
		// The table doubles as codes get longer, which repeats the shorter ones.
		for ; filled < min(length, width); filled++ {
			copy(h[1<<filled:], h[:1<<filled])
		}
		index := int(bits.Reverse16(uint16(code << 1)))
		if length <= width {
			h[index] = symbols[symbol] + uint32(length)*0x101
		} else {
			if index < 1<<width { // the first code with this prefix
				second, secondWidth = free, spread(&count, length, width)
				free += 1 << secondWidth
				h[index] = uint32(second<<16|secondWidth<<8|width) | isLink
			}
			for i := index >> width; i < 1<<secondWidth; i += 1 << (length - width) {
				h[second+i] = symbols[symbol] + uint32(length-width)*0x101
			}
		}
		count[length]--
		code += 1 << (maxCodeBits - length)
	}
	for ; filled < width; filled++ {
		copy(h[1<<filled:], h[:1<<filled])
	}
	return true
}

// spread returns the width of the second table that the codes still to come, from the given length on, fill.
func spread(count *[maxCodeBits + 2]int, length, width int) int {
	for room := 1<<(length-width) - count[length]; room > 0; room = 2*room - count[length] {
		length++
	}
	return length - width
}

// The sizes of DEFLATE's alphabets, and the widths of their first tables.
const (
	maxLiterals, literalWidth   = 288, 11
	maxDistances, distanceWidth = 32, 8
	maxLengths, lengthWidth     = 19, 7
)

// The entries, without their codes, of the three alphabets (RFC 1951, 3.2.5).
var literalSymbols, distanceSymbols, lengthSymbols = func() (literals, distances, lengths []uint32) {
	for value := range uint32(256) {
		literals = append(literals, value<<16|isLiteral)
	}
	ranges := func(list []uint32, base uint32, n, step int) []uint32 {
		for i := range n {
			extra := uint32(max(0, i/step-1))
			list, base = append(list, base<<16|extra), base+1<<extra
		}
		return list
	}
	lengths = literals[:maxLengths]
	literals = append(ranges(append(literals, isEnd), 3, 28, 4), 258<<16, isInvalid, isInvalid)
	return literals, append(ranges(nil, 1, 30, 2), isInvalid, isInvalid), lengths
}()
