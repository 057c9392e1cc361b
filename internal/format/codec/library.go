package codec

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Gzip decodes RFC 1952.
func Gzip(dst, src []byte, limit int) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return nil, damaged(err)
	}
	return drain(dst, reader, limit)
}

// Bzip2 decodes a bzip2 stream.
func Bzip2(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, bzip2.NewReader(bytes.NewReader(src)), limit)
}

// drain reads to the end, growing dst only if more comes than it can hold.
func drain(dst []byte, reader io.Reader, limit int) ([]byte, error) {
	dst = dst[:0]
	var probe [1]byte
	for len(dst) <= limit {
		var count int
		var err error
		if len(dst) < cap(dst) {
			count, err = reader.Read(dst[len(dst):cap(dst)])
			dst = dst[:len(dst)+count]
		} else {
			count, err = reader.Read(probe[:])
			dst = append(dst, probe[:count]...)
		}
		if err == io.EOF {
			return dst, nil
		}
		if err != nil {
			return nil, damaged(err)
		}
	}
	return nil, errTooLarge
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Zstd decodes Zstandard frames.
func Zstd(dst, src []byte, limit int) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	// A frame need not state its size, so try larger buffers until one suffices.
	for {
		decoded, err := decoder.DecodeAll(src, dst[:0])
		switch {
		case !errors.Is(err, zstd.ErrDecoderSizeExceeded):
			return decoded, damaged(err)
		case cap(dst) >= limit:
			return nil, errTooLarge
		}
		dst = make([]byte, min(limit, 4*max(cap(dst), len(src))))
	}
}

// LZ4 decodes one block after a little-endian size, as numcodecs writes it.
func LZ4(dst, src []byte, limit int) ([]byte, error) {
	if len(src) < 4 {
		return nil, errDamaged
	}
	return lz4Block(dst, src[4:], min(limit, 255*len(src), int(binary.LittleEndian.Uint32(src))))
}

// LZ4Blocks decodes HDF5's LZ4 filter: the total size and the block size, then
// each block after its stored size, all big-endian.
func LZ4Blocks(dst, src []byte, limit int) ([]byte, error) {
	if len(src) < 12 || binary.BigEndian.Uint64(src) > uint64(limit) {
		return nil, errDamaged
	}
	dst = resize(dst, int(binary.BigEndian.Uint64(src)))
	blockSize, src := int(binary.BigEndian.Uint32(src[8:])), src[12:]
	for at := 0; at < len(dst); at += blockSize {
		var err error
		if src, err = sizedBlock(dst[at:min(at+blockSize, len(dst))], src, binary.BigEndian, lz4Block); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// sizedBlock fills dst from a block that follows its 4-byte size, and returns
// the rest of src. A block as long as dst is stored as it is.
func sizedBlock(dst, src []byte, order binary.ByteOrder, decode Decoder) ([]byte, error) {
	if len(src) < 4 || int(order.Uint32(src)) > len(src)-4 {
		return nil, errDamaged
	}
	end := 4 + int(order.Uint32(src))
	if end-4 == len(dst) {
		return src[end:], Chain{}.Fill(dst, src[4:end])
	}
	return src[end:], Chain{decode}.Fill(dst, src[4:end])
}

func lz4Block(dst, src []byte, limit int) ([]byte, error) {
	if cap(dst) == 0 {
		dst = make([]byte, limit)
	}
	count, err := lz4.UncompressBlock(src, dst[:cap(dst)])
	if err != nil {
		return nil, damaged(err)
	}
	return dst[:count], nil
}

// CRC32C checks and removes a trailing Castagnoli checksum.
func CRC32C(_, src []byte, _ int) ([]byte, error) {
	end := len(src) - 4
	if end < 0 || crc32.Checksum(src[:end], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(src[end:]) {
		return nil, errChecksum
	}
	return src[:end], nil
}

func damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", errDamaged, cause)
}
