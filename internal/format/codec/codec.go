// Package codec undoes the compressors and filters that HDF5 and Zarr apply to chunks.
package codec

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Decoder returns the decoded form of src, which may be at most limit bytes
// long. It may use the capacity of dst, and may return a part of src.
type Decoder func(dst, src []byte, limit int) ([]byte, error)

var (
	errDamaged  = errors.New("the compressed data are damaged")
	errTooLarge = errors.New("the data expand to more than their declared size")
	errChecksum = errors.New("the checksum does not match, so the data are damaged")
)

// Chain is a list of decoders in the order in which they are applied.
type Chain []Decoder

// Decode returns the decoded form of src, whose size is not known beforehand.
func (c Chain) Decode(src []byte, limit int) (decoded []byte, err error) {
	for _, decode := range c {
		if src, err = decode(nil, src, limit); err != nil {
			return nil, err
		}
	}
	return src, nil
}

// Fill decodes src, which must give exactly len(dst) bytes, into dst.
func (c Chain) Fill(dst, src []byte) (err error) {
	limit := 2*len(dst) + 1024 // a stage before the last may be larger than the result
	for i, decode := range c {
		out := dst[:0:len(dst)]
		if i < len(c)-1 {
			scratch := Borrow(len(dst))
			defer scratch.Return()
			out = scratch.Bytes
		}
		if src, err = decode(out, src, limit); err != nil {
			return err
		}
	}
	if len(src) != len(dst) {
		return fmt.Errorf("it holds %d bytes instead of %d", len(src), len(dst))
	}
	if len(dst) > 0 && &src[0] != &dst[0] {
		copy(dst, src)
	}
	return nil
}

// Buffer is scratch space that is reused from chunk to chunk.
type Buffer struct{ Bytes []byte }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// Borrow returns a buffer of the given size with arbitrary content.
func Borrow(size int) *Buffer {
	b := buffers.Get().(*Buffer)
	b.Bytes = resize(b.Bytes, size)
	return b
}

// Return ends the use of the buffer.
func (b *Buffer) Return() { buffers.Put(b) }

func resize(dst []byte, size int) []byte { return slices.Grow(dst[:0], size)[:size] }
