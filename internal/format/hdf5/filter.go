package hdf5

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/codec"
)

// The registered ids of filters that are written, or that take parameters.
const (
	filterDeflate     = 1
	filterShuffle     = 2
	filterSzip        = 4
	filterScaleOffset = 6
)

var plainFilters = map[int]codec.Decoder{
	filterDeflate: codec.Zlib,
	3:             codec.Fletcher32,
	307:           codec.Bzip2,
	32000:         codec.LZF,
	32001:         codec.Blosc,
	32004:         codec.LZ4Blocks,
	32015:         codec.Zstd,
}

// readFilters returns the decoders of a dataset's filters, in the order of writing.
func (d *dataset) readFilters() (filters codec.Chain) {
	c := d.find(msgFilters)
	if c == nil {
		return nil
	}
	version, count := c.number(1), c.number(1)
	require(count <= 32, "list of filters")
	if version == 1 {
		c.skip(6)
	}
	for range count {
		id, nameSize := c.number(2), 0
		if version == 1 || id >= 256 {
			nameSize = c.number(2)
		}
		_, parameterCount := c.number(2), c.number(2)
		name := strings.TrimRight(string(c.bytes(nameSize)), "\x00")
		parameters := c.part(4 * parameterCount)
		if version == 1 {
			c.skip(padding(4 * parameterCount))
		}
		filters = append(filters, decoder(id, name, parameters))
	}
	return filters
}

func decoder(id int, name string, parameters *cursor) codec.Decoder {
	switch id {
	case filterShuffle:
		return codec.Unshuffle(parameters.number(4))
	case filterSzip:
		p := parameters.numbers(4, 4)
		return codec.Szip{Options: p[0], BlockLength: p[1], SampleBits: p[2], LineLength: p[3]}.Decode
	case filterScaleOffset:
		return parameters.scaleOffset().decode
	}
	if plainFilters[id] == nil {
		fail("HDF5 filter %d %q is not supported; save the data again with gzip or no compression", id, name)
	}
	return plainFilters[id]
}

// scaleOffset is the filter that subtracts a chunk's minimum and packs the
// differences into as few bits as they need. Real numbers are first multiplied by 10^digits.
type scaleOffset struct {
	digits, count, size      int
	real, bigEndian, hasFill bool
	fill                     uint64
}

func (c *cursor) scaleOffset() scaleOffset {
	p := c.numbers(8, 4)
	s := scaleOffset{digits: int(int32(p[1])), count: p[2], real: p[3] == 1, size: p[4], bigEndian: p[6] == 1, hasFill: p[7] == 1}
	require(s.size >= 1 && s.size <= 8 && (!s.real || s.size%4 == 0 && p[0] == 0), "scale-offset filter")
	if s.hasFill {
		s.fill = c.bits(s.size)
	}
	return s
}

func (s scaleOffset) decode(dst, src []byte, limit int) ([]byte, error) {
	const headerSize = 21
	if !s.real && s.digits == 8*s.size { // asked to keep every bit
		return src, nil
	}
	damaged := errors.New("the scale-offset data are damaged")
	if len(src) < headerSize {
		return nil, damaged
	}
	width, minimum, packed := int(binary.LittleEndian.Uint32(src)), binary.LittleEndian.Uint64(src[5:]), src[headerSize:]
	if width > 8*s.size || s.count*s.size > limit || s.count*width > 8*len(packed) {
		return nil, damaged
	}
	dst = dst[:0]
	for i := range s.count {
		if width == 8*s.size {
			dst = append(dst, packed[i*s.size:][:s.size]...)
		} else {
			var code uint64
			for bit := i * width; bit < (i+1)*width; bit++ {
				code = code<<1 | uint64(packed[bit/8]>>(7-bit%8)&1)
			}
			var item [8]byte
			binary.LittleEndian.PutUint64(item[:], s.restore(code, width, minimum))
			dst = append(dst, item[:s.size]...)
		}
		if s.bigEndian {
			slices.Reverse(dst[i*s.size:])
		}
	}
	return dst, nil
}

// restore returns the bits of the item that a code stands for.
func (s scaleOffset) restore(code uint64, width int, minimum uint64) uint64 {
	switch {
	case s.hasFill && code == 1<<width-1:
		return s.fill
	case !s.real:
		return code + minimum
	case s.size == 4:
		return uint64(math.Float32bits(float32(code)/float32(math.Pow10(s.digits)) + math.Float32frombits(uint32(minimum))))
	default:
		return math.Float64bits(float64(code)/math.Pow10(s.digits) + math.Float64frombits(minimum))
	}
}
