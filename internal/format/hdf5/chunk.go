package hdf5

import (
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/codec"
	"github.com/scmosaic/scmosaic/internal/format/store"
)

// The flags of a version 4 layout.
const (
	edgesUnfiltered     = 1 << 0
	singleChunkFiltered = 1 << 1
)

// chunk says where a chunk is, and by a bit mask which filters it skipped.
type chunk struct{ address, size, skipped int }

type chunkedDataset struct {
	*dataset
	chunkShape []int
	counts     []int // chunks along each axis
	chunkSize  int   // in bytes, before filters
	flags      int
	filters    codec.Chain // in the order of writing
	chunks     map[int]chunk
}

// chunked reads the rest of a layout message, and the whole index of chunks.
func (d *dataset) chunked(c *cursor, version, rank int) byteReader {
	x := &chunkedDataset{dataset: d, chunks: map[int]chunk{}}
	tree, width := undefined, 4
	if version >= 4 {
		x.flags, rank, width = c.number(1), c.number(1), c.number(1)
	} else {
		if version == 3 {
			rank = c.number(1)
		}
		tree = c.address()
	}
	require(rank == len(d.shape)+1, "layout") // the last axis is the size of an item
	x.chunkShape = c.numbers(rank, width)[:rank-1]
	x.filters = d.readFilters()
	grid, err := store.NewGrid(store.Chunks[byte]{
		Shape: d.shape, Chunk: x.chunkShape, Fill: d.fill(), Find: x.find, Seekable: len(x.filters) == 0,
	}, store.MaxDecoded(int64(d.file.size)))
	check(err)
	x.counts, x.chunkSize = store.ChunkCounts(d.shape, x.chunkShape), volume(x.chunkShape, d.itemSize)
	if version >= 4 {
		x.readIndex(c)
	} else if tree != undefined {
		x.readOldTree(tree)
	}
	return grid.Read
}

// add notes a chunk, unless it was never written or the dataset has shrunk away from it.
func (x *chunkedDataset) add(position []int, found chunk) {
	for axis, count := range x.counts {
		if position[axis] >= count {
			return
		}
		if x.flags&edgesUnfiltered != 0 && (position[axis]+1)*x.chunkShape[axis] > x.shape[axis] {
			found.skipped = -1
		}
	}
	if found.address == undefined {
		return
	}
	index := store.Ravel(position, x.counts)
	_, repeated := x.chunks[index]
	require(!repeated && (len(x.filters) > 0 || found.size == x.chunkSize), "index of chunks")
	x.file.requireInside(found.address, found.size)
	x.chunks[index] = found
}

func (x *chunkedDataset) find(position []int) (byteReader, error) {
	found, exists := x.chunks[store.Ravel(position, x.counts)]
	if !exists {
		return nil, nil
	}
	return func(dst []byte, offset int) (err error) {
		defer catch(&err)
		if len(x.filters) == 0 {
			x.file.readAt(dst, found.address+offset)
			return nil
		}
		stored := codec.Borrow(found.size)
		defer stored.Return()
		x.file.readAt(stored.Bytes, found.address)
		var chain codec.Chain
		for i, filter := range slices.Backward(x.filters) {
			if found.skipped>>i&1 == 0 {
				chain = append(chain, filter)
			}
		}
		if err := chain.Fill(dst, stored.Bytes); err != nil {
			return fmt.Errorf("chunk %v: %w", position, err)
		}
		return nil
	}, nil
}
