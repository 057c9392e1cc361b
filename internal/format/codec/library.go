package codec

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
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
	for {
		var count int
		var err error
		if len(dst) < cap(dst) {
			count, err = reader.Read(dst[len(dst):cap(dst)])
			dst = dst[:len(dst)+count]
		} else {
			count, err = reader.Read(probe[:])
			dst = append(dst, probe[:count]...)
		}
		switch {
		case len(dst) > limit:
			return nil, errTooLarge
		case err == io.EOF:
			return dst, nil
		case err != nil:
			return nil, damaged(err)
		}
	}
}

var zstdReaders sync.Pool

// Zstd decodes Zstandard frames.
func Zstd(dst, src []byte, limit int) (decoded []byte, err error) {
	const maxWindow = 1 << 27 // the reference decoder's limit
	reader, reused := zstdReaders.Get().(*zstd.Decoder)
	if reused {
		err = reader.Reset(bytes.NewReader(src))
	} else {
		reader, err = zstd.NewReader(bytes.NewReader(src), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	if err != nil {
		return nil, err
	}
	defer zstdReaders.Put(reader)
	return drain(dst, reader, limit)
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
	return fmt.Errorf("%w (%w)", errDamaged, cause)
}
