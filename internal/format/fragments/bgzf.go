package fragments

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/codec"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// BGZF is a series of gzip members that state their own size, so that they can
// be decoded in parallel. See section 4.1 of the SAM specification.
const (
	headerSize  = 18
	trailerSize = 8
	maxBlock    = 1 << 16
	batchBlocks = 32 // decoded at a time
)

func isBGZF(header []byte) bool {
	return len(header) >= headerSize && string(header[:4]) == "\x1f\x8b\x08\x04" && string(header[10:16]) == "\x06\x00BC\x02\x00"
}

// bgzfReader decodes a BGZF file.
type bgzfReader struct {
	in           *bufio.Reader
	packed       [batchBlocks][]byte
	text, unread []byte
	complete     bool // the last block read was empty, as the one that ends a file is
}

func (r *bgzfReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.decodeBatch(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *bgzfReader) decodeBatch() error {
	offsets := []int{0}
	for i := range r.packed {
		size, err := r.readBlock(&r.packed[i])
		if errors.Is(err, io.EOF) && i > 0 {
			break
		} else if err != nil {
			return err
		}
		offsets = append(offsets, offsets[i]+size)
	}
	size := offsets[len(offsets)-1]
	r.text = slices.Grow(r.text[:0], size)[:size]
	err := parallel.Try(context.Background(), len(offsets)-1, func(_, i int) error {
		text, trailer := r.text[offsets[i]:offsets[i+1]], len(r.packed[i])-trailerSize
		if err := (codec.Chain{codec.Deflate}).Fill(text, r.packed[i][headerSize:trailer]); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(text) != binary.LittleEndian.Uint32(r.packed[i][trailer:]) {
			return errors.New("a checksum does not match")
		}
		return nil
	})
	if err == nil {
		r.unread = r.text
	}
	return err
}

// readBlock reads the next block, and returns the size of its text.
func (r *bgzfReader) readBlock(block *[]byte) (int, error) {
	header, err := r.in.Peek(headerSize)
	switch {
	case len(header) == 0 && (r.complete || !errors.Is(err, io.EOF)):
		return 0, err
	case len(header) == 0:
		return 0, errors.New("the block that ends a bgzip file is missing")
	case !isBGZF(header):
		return 0, errors.New("a block does not start as bgzip's do")
	}
	size := int(binary.LittleEndian.Uint16(header[headerSize-2:])) + 1
	*block = slices.Grow((*block)[:0], size)[:size]
	if _, err := io.ReadFull(r.in, *block); err != nil {
		return 0, err
	}
	if size < headerSize+trailerSize || binary.LittleEndian.Uint32((*block)[size-4:]) > maxBlock {
		return 0, errors.New("a block has an impossible size")
	}
	size = int(binary.LittleEndian.Uint32((*block)[size-4:]))
	r.complete = size == 0
	return size, nil
}
