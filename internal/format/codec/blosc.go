package codec

import (
	"encoding/binary"
	"fmt"
)

// The header of a Blosc 1 frame and its flags.
const (
	bloscHeaderSize   = 16
	bloscByteShuffled = 1 << 0
	bloscStored       = 1 << 1
	bloscBitShuffled  = 1 << 2
	bloscUnsplit      = 1 << 4
)

// bloscCompressors is indexed by the top three bits of the flags.
var bloscCompressors = [8]Decoder{0: bloscLZ, 1: lz4Block, 3: Zlib, 4: Zstd}

// Blosc decodes a Blosc 1 frame: a header, the offsets of its blocks, then the
// blocks, each shuffled and compressed on its own.
// See README_CHUNK_FORMAT.rst in https://github.com/Blosc/c-blosc.
func Blosc(dst, src []byte, limit int) ([]byte, error) {
	if len(src) < bloscHeaderSize {
		return nil, errDamaged
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(src[at:])) }
	version, flags, itemSize, total, blockSize := src[0], src[2], int(src[3]), word(4), word(8)
	switch {
	case total > limit:
		return nil, errTooLarge
	case version > 2 || flags&bloscStored == 0 && bloscCompressors[flags>>5] == nil:
		return nil, fmt.Errorf("version %d of Blosc with compressor %d is not supported; use lz4, zstd, zlib or blosclz", version, flags>>5)
	case flags&bloscStored != 0 && total <= len(src)-bloscHeaderSize:
		return src[bloscHeaderSize:][:total], nil
	case flags&bloscStored != 0 || itemSize == 0 || blockSize == 0 || bloscHeaderSize+4*((total+blockSize-1)/blockSize) > len(src):
		return nil, errDamaged
	}
	dst = resize(dst, total)
	for at := 0; at < total; at += blockSize {
		block, streams := dst[at:min(at+blockSize, total)], 1
		if flags&bloscUnsplit == 0 && len(block) == blockSize && itemSize <= 16 && blockSize/itemSize >= 128 {
			streams = itemSize
		}
		chain := Chain{bloscStreams(bloscCompressors[flags>>5], streams, len(block))}
		if flags&bloscByteShuffled != 0 {
			chain = append(chain, Unshuffle(itemSize))
		} else if flags&bloscBitShuffled != 0 {
			chain = append(chain, unshuffleBits(itemSize))
		}
		if err := chain.Fill(block, src[min(len(src), word(bloscHeaderSize+4*(at/blockSize))):]); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// bloscStreams decodes a block of the given size that was compressed in equal parts.
func bloscStreams(decode Decoder, streams, size int) Decoder {
	return func(dst, src []byte, _ int) (_ []byte, err error) {
		dst, part := resize(dst, size/streams*streams), size/streams
		for i := 0; i < streams && err == nil; i++ {
			src, err = sizedBlock(dst[i*part:][:part], src, binary.LittleEndian, decode)
		}
		return dst, err
	}
}
