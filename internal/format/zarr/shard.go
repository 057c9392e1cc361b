package zarr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/format/codec"
	"github.com/scmosaic/scmosaic/internal/format/store"
)

// entrySize is that of a chunk's offset and length in a shard's index.
const entrySize = 16

// shards reads files that each hold a block of chunks and an index of them.
type shards struct {
	files       storage
	counts      []int // chunks along each axis of a shard
	decoders    codec.Chain
	indexOffset int
	indexSize   int
	indexes     sync.Map // from a shard's key to a func() ([]byte, error)
}

func newShards(files storage, shape []int, sharding settings) (*shards, error) {
	s := &shards{files: files}
	misfit := fmt.Errorf("chunks of shape %v do not divide shards of shape %v", sharding.ChunkShape, shape)
	if len(shape) != len(sharding.ChunkShape) {
		return nil, misfit
	}
	for axis, length := range sharding.ChunkShape {
		if length <= 0 || shape[axis] <= 0 || shape[axis]%length != 0 {
			return nil, misfit
		}
		s.counts = append(s.counts, shape[axis]/length)
	}
	var err error
	if s.indexSize, err = store.Volume(s.counts, entrySize); err != nil {
		return nil, err
	}
	for _, c := range sharding.IndexCodecs {
		if c.Name == "crc32c" {
			s.decoders, s.indexSize = append(s.decoders, codec.CRC32C), s.indexSize+4
		} else if c.Name != "bytes" || c.Settings.Endian == "big" {
			return nil, unsupported("index codec", c.Name)
		}
	}
	if sharding.IndexLocation != "start" {
		s.indexOffset = -s.indexSize
	}
	return s, nil
}

// read returns the stored chunk at a position in the whole array, or fs.ErrNotExist.
func (s *shards) read(position []int, keyOf func(shard []int) string) ([]byte, error) {
	shard, within := slices.Clone(position), slices.Clone(position)
	for axis, count := range s.counts {
		shard[axis], within[axis] = position[axis]/count, position[axis]%count
	}
	key := keyOf(shard)
	index, err := s.index(key)
	if err != nil {
		return nil, err
	}
	entry := index[entrySize*store.Ravel(within, s.counts):]
	offset, length := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:])
	if offset&length == math.MaxUint64 {
		return nil, fs.ErrNotExist
	}
	if offset|length > math.MaxInt64 {
		return nil, errors.New("the shard's index is damaged")
	}
	return s.files.read(key, int(offset), int(length))
}

func (s *shards) index(key string) ([]byte, error) {
	load, _ := s.indexes.LoadOrStore(key, sync.OnceValues(func() ([]byte, error) {
		stored, err := s.files.read(key, s.indexOffset, s.indexSize)
		if err != nil {
			return nil, err
		}
		return s.decoders.Decode(stored, s.indexSize)
	}))
	return load.(func() ([]byte, error))()
}
