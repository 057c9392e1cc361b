package codec

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"unsafe"
)

// Deflate decodes RFC 1951.
//
// Most of the time of reading a compressed file goes here. The libraries decode
// a stream, through a window and a byte at a time. A chunk is whole in memory,
// so this takes its input by words and copies matches within the output.
func Deflate(dst, src []byte, limit int) ([]byte, error) {
	dst, _, err := inflate(dst, src, limit)
	return dst, err
}

// Zlib decodes RFC 1950, which is what HDF5 calls gzip.
func Zlib(dst, src []byte, limit int) ([]byte, error) {
	const deflateMethod, needsDictionary = 8, 1 << 5
	if len(src) < 2 || src[0]&0x0f != deflateMethod || src[1]&needsDictionary != 0 || binary.BigEndian.Uint16(src)%31 != 0 {
		return nil, errDamaged
	}
	dst, rest, err := inflate(dst, src[2:], limit)
	if err == nil && (len(rest) < 4 || binary.BigEndian.Uint32(rest) != adler(dst)) {
		return nil, errChecksum
	}
	return dst, err
}

// inflater is the state of one decoding.
type inflater struct {
	src, dst []byte
	in, out  int // in runs past the end of src, where the input counts as zeros
	// bits holds the next count bits of the input, and perhaps some that follow them.
	bits                uint64
	count               uint
	literals, distances huffman
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate also returns the input that follows the stream. It starts again with more room if dst has too little.
func inflate(dst, src []byte, limit int) (decoded, rest []byte, err error) {
	f := inflaters.Get().(*inflater)
	defer func() {
		f.src, f.dst = nil, nil
		inflaters.Put(f)
	}()
	for {
		f.src, f.dst, f.in, f.out, f.bits, f.count = src, dst[:min(cap(dst), limit)], 0, 0, 0, 0
		switch err := f.blocks(); {
		case err == nil:
			return f.dst[:f.out], src[f.in:], nil
		case !errors.Is(err, errTooLarge) || cap(dst) >= limit:
			return nil, nil, err
		}
		dst = make([]byte, min(limit, 4*max(cap(dst), len(src))))
	}
}

func (f *inflater) blocks() error {
	const stored, fixed, dynamic = 0, 1, 2
	for last := false; !last; {
		last = f.take(1) == 1
		var err error
		switch kind := f.take(2); {
		case kind == stored:
			err = f.copyBlock()
		case kind == fixed && f.buildCodes(fixedLengths, maxLiterals), kind == dynamic && f.readCodes():
			err = f.decodeBlock()
		default:
			err = errDamaged
		}
		if err != nil {
			return err
		}
	}
	if f.align(); f.in > len(f.src) {
		return errDamaged
	}
	return nil
}

func (f *inflater) peek(n uint) int {
	for ; f.count < n; f.count, f.in = f.count+8, f.in+1 {
		if f.in < len(f.src) {
			f.bits |= uint64(f.src[f.in]) << f.count
		}
	}
	return int(f.bits & (1<<n - 1))
}

func (f *inflater) take(n uint) int {
	value := f.peek(n)
	f.bits, f.count = f.bits>>n, f.count-n
	return value
}

// align moves to the next whole byte, and gives back what was read ahead.
func (f *inflater) align() { f.in, f.bits, f.count = f.in-int(f.count/8), 0, 0 }

func (f *inflater) copyBlock() error {
	f.align()
	size := f.take(16)
	switch {
	case f.take(16) != size^0xffff || size > len(f.src)-f.in:
		return errDamaged
	case size > len(f.dst)-f.out:
		return errTooLarge
	}
	f.out += copy(f.dst[f.out:], f.src[f.in:][:size])
	f.in += size
	return nil
}

var fixedLengths = slices.Concat(
	slices.Repeat([]uint8{8}, 144), slices.Repeat([]uint8{9}, 112), slices.Repeat([]uint8{7}, 24), slices.Repeat([]uint8{8}, 8),
	slices.Repeat([]uint8{5}, maxDistances))

func (f *inflater) buildCodes(lengths []uint8, literals int) bool {
	return f.literals.build(lengths[:literals], literalSymbols, literalWidth) &&
		f.distances.build(lengths[literals:], distanceSymbols, distanceWidth)
}

// readCodes reads the codes of a block, whose lengths are themselves coded (RFC 1951, 3.2.7).
func (f *inflater) readCodes() bool {
	literals, distances, given := 257+f.take(5), 1+f.take(5), 4+f.take(4)
	var ofLengths [maxLengths]uint8
	for _, symbol := range []uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:given] {
		ofLengths[symbol] = uint8(f.take(3))
	}
	if literals > maxLiterals-2 || distances > maxDistances-2 || !f.literals.build(ofLengths[:], lengthSymbols, lengthWidth) {
		return false
	}
	lengths := make([]uint8, 0, 2*maxLiterals)
	for len(lengths) < literals+distances {
		entry := f.literals[f.peek(lengthWidth)]
		f.take(uint(entry & 0xff))
		length, times := uint8(entry>>16), 1
		switch {
		case entry&isInvalid != 0 || length == 16 && len(lengths) == 0:
			return false
		case length == 16:
			length, times = lengths[len(lengths)-1], 3+f.take(2)
		case length == 17:
			length, times = 0, 3+f.take(3)
		case length == 18:
			length, times = 0, 11+f.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == literals+distances && f.buildCodes(lengths, literals)
}

// decodeBlock decodes literals and matches up to the end of a block. It makes
// no calls, so that its state stays in registers.
func (f *inflater) decodeBlock() error {
	const word, mask = 8, uint64(len(huffman{}) - 1)
	bits, count, out := f.bits, f.count, f.out
	for {
		// A match takes at most 48 bits.
		if f.in+word <= len(f.src) {
			bits |= load(f.src, f.in) << (count & 63)
			f.in += int(63-count) >> 3
			count |= 56
		} else {
			f.bits, f.count = bits, count
			if f.peek(56); f.in > len(f.src)+word {
				return errDamaged
			}
			bits, count = f.bits, f.count
		}
		entry := f.literals[bits&(1<<literalWidth-1)]
		if entry&isLink != 0 {
			bits, count = bits>>literalWidth, count-literalWidth
			entry = f.literals[(uint64(entry>>16)+low(bits, entry>>8&15))&mask]
		}
		if entry&isLiteral != 0 {
			if uint(out) >= uint(len(f.dst)) {
				return errTooLarge
			}
			f.dst[out] = byte(entry >> 16)
			bits, count, out = bits>>(entry&63), count-uint(entry&63), out+1
			continue
		}
		length := value(entry, bits)
		bits, count = bits>>(entry&63), count-uint(entry&63)
		if entry&(isEnd|isInvalid) != 0 {
			if f.bits, f.count, f.out = bits, count, out; entry&isInvalid != 0 {
				return errDamaged
			}
			return nil
		}
		entry = f.distances[bits&(1<<distanceWidth-1)]
		if entry&isLink != 0 {
			bits, count = bits>>distanceWidth, count-distanceWidth
			entry = f.distances[(uint64(entry>>16)+low(bits, entry>>8&15))&mask]
		}
		distance := value(entry, bits)
		bits, count = bits>>(entry&63), count-uint(entry&63)
		if entry&isInvalid != 0 || distance > out {
			return errDamaged
		}
		dst, end := f.dst, out+length
		switch {
		case end > len(dst)-2*word: // near the end, where a word could reach past it
			if end > len(dst) {
				return errTooLarge
			}
			for ; out < end; out++ {
				dst[out] = dst[out-distance]
			}
		case distance >= word:
			for ; out < end; out += 2 * word {
				put(dst, out, load(dst, out-distance))
				put(dst, out+word, load(dst, out+word-distance))
			}
		default:
			period := periods[distance&7]
			for pattern := load(dst, out-distance) & period.mask * period.repeat; out < end; out += period.step {
				put(dst, out, pattern)
			}
		}
		out = end
	}
}

// periods says, for a distance of less than a word, how to fill a word with the bytes that repeat.
var periods = func() (periods [8]struct {
	mask, repeat uint64
	step         int
}) {
	for distance := 1; distance < len(periods); distance++ {
		periods[distance].mask, periods[distance].step = 1<<(8*distance)-1, 8-8%distance
		for shift := 0; shift < 64; shift += 8 * distance {
			periods[distance].repeat |= 1 << shift
		}
	}
	return periods
}()

func low(bits uint64, n uint32) uint64 { return bits & (1<<(n&63) - 1) }

// value adds to an entry's value the extra bits that follow its code.
func value(entry uint32, bits uint64) int {
	return int(entry>>16) + int(low(bits, entry)>>(entry>>8&15))
}

// load and put move a little-endian word whose bounds the caller has checked.
func load(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(wordAt(data, at)[:]) }

func put(data []byte, at int, word uint64) { binary.LittleEndian.PutUint64(wordAt(data, at)[:], word) }

func wordAt(data []byte, at int) *[8]byte {
	return (*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), at))
}
