package hdf5

import (
	"bytes"
	"context"
	"reflect"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// chunkTarget is the size of a chunk in bytes: a quarter of the cache that the C library gives a dataset.
	chunkTarget = 256 << 10
	// gzipBatch is how many chunks are compressed at once.
	gzipBatch = 16
	gzipLevel = 4
	// treeWidth is the number of children in a B-tree node, unless the superblock says otherwise.
	treeWidth = 64
)

// Stream is a dataset that grows along its first axis. Several can be open at
// once. [Writer.Close] finishes them.
type Stream[T store.Number] struct {
	*Object
	chunks *chunkWriter
}

// NewStream adds to a group a dataset with rows of the given shape, or with one axis if none is given.
func NewStream[T store.Number](group *Object, name string, rowShape ...int) *Stream[T] {
	d, item := group.add(name), reflect.TypeFor[T]()
	return &Stream[T]{d, d.stream(encodeType(item), int(item.Size()), rowShape)}
}

// Append adds values, which it does not keep. In the end they must make whole rows.
func (s *Stream[T]) Append(values []T) error {
	s.chunks.append(store.Bytes(values))
	return s.writer.err
}

// Len returns the number of values appended.
func (s *Stream[T]) Len() int { return s.chunks.total / s.chunks.itemSize }

// chunkWriter cuts a stream of bytes into chunks of whole rows.
type chunkWriter struct {
	*Object
	datatype                     record
	rowShape                     []int
	itemSize, rowSize, chunkRows int
	gzip                         bool

	total   int
	pending []byte
	written []treeEntry
}

// treeEntry is a chunk, or a node whose first chunk has this size and row.
type treeEntry struct{ size, row, address int }

func (o *Object) stream(datatype record, itemSize int, rowShape []int) *chunkWriter {
	rowSize, err := store.Volume(rowShape, itemSize)
	if err != nil || rowSize >= 1<<31 {
		o.fail("cannot store rows of shape %v", rowShape)
	}
	c := &chunkWriter{Object: o, datatype: datatype, rowShape: slices.Clone(rowShape), itemSize: itemSize, rowSize: max(1, rowSize), gzip: o.writer.Gzip}
	c.chunkRows = max(1, chunkTarget/c.rowSize)
	o.writer.streams = append(o.writer.streams, c)
	return c
}

func (c *chunkWriter) append(data []byte) {
	c.total += len(data)
	batch := c.chunkRows * c.rowSize
	if c.gzip {
		batch *= gzipBatch
	}
	if len(c.pending) > 0 {
		count := min(len(data), batch-len(c.pending))
		if c.pending, data = append(c.pending, data[:count]...), data[count:]; len(c.pending) < batch {
			return
		}
		c.writeChunks(c.pending)
	}
	for ; len(data) >= batch; data = data[batch:] {
		c.writeChunks(data[:batch])
	}
	c.pending = append(c.pending[:0], data...)
}

func (c *chunkWriter) writeChunks(data []byte) {
	chunks := slices.Collect(slices.Chunk(data, c.chunkRows*c.rowSize))
	if c.gzip {
		if err := parallel.Try(context.Background(), len(chunks), func(_, i int) (err error) {
			chunks[i], err = deflate(chunks[i])
			return err
		}); err != nil {
			c.fail("%v", err)
		}
	}
	for _, chunk := range chunks {
		c.written = append(c.written, treeEntry{len(chunk), len(c.written) * c.chunkRows, c.writer.write(chunk)})
	}
}

func deflate(data []byte) ([]byte, error) {
	var out bytes.Buffer
	compressor, err := zlib.NewWriterLevel(&out, gzipLevel)
	if err == nil {
		_, err = compressor.Write(data)
	}
	if err == nil {
		err = compressor.Close()
	}
	return out.Bytes(), err
}

func (c *chunkWriter) finish() {
	rows := c.total / c.rowSize
	shape := append([]int{rows}, c.rowShape...)
	if size, _ := store.Volume(shape, c.itemSize); size != c.total {
		c.fail("%d values do not make rows of shape %v", c.total/c.itemSize, c.rowShape)
		return
	}
	if rows == 0 {
		c.describe(c.datatype, shape, record{3, layoutContiguous}.put(8, undefined, 0))
		return
	}
	c.chunkRows = min(c.chunkRows, rows)
	chunkSize := c.chunkRows * c.rowSize
	c.writeChunks(append(c.pending, make([]byte, parallel.Count(len(c.pending), chunkSize)*chunkSize-len(c.pending))...))
	layout := record{3, layoutChunked}.put(1, len(shape)+1).put(8, c.writeTree())
	c.describe(c.datatype, shape, layout.put(4, c.chunkRows).put(4, c.rowShape...).put(4, c.itemSize))
	if c.gzip {
		const version, optional = 2, 1
		c.messages = append(c.messages, message{kind: msgFilters, data: record{version, 1}.put(2, filterDeflate, optional, 1).put(4, gzipLevel)})
	}
}

// writeTree writes a version 1 B-tree from the leaves up and returns its root.
// A node alternates keys and children, and ends with the key after its last child.
func (c *chunkWriter) writeTree() int {
	const chunkTree = 1
	otherAxes := make([]int, len(c.rowShape)+1)
	key := func(r record, entry treeEntry) record {
		return r.put(4, entry.size, 0).put(8, entry.row).put(8, otherAxes...)
	}
	nodeSize := 24 + treeWidth*8 + (treeWidth+1)*len(key(nil, treeEntry{}))
	entries, end := c.written, treeEntry{row: len(c.written) * c.chunkRows}
	for level := 0; level == 0 || len(entries) > 1; level++ {
		var parents []treeEntry
		for lo := 0; lo < len(entries); lo += treeWidth {
			hi, address := min(lo+treeWidth, len(entries)), c.writer.end
			left, right, next := undefined, undefined, end
			if lo > 0 {
				left = address - nodeSize
			}
			if hi < len(entries) {
				right, next = address+nodeSize, entries[hi]
			}
			node := record("TREE").put(1, chunkTree, level).put(2, hi-lo).put(8, left, right)
			for _, entry := range entries[lo:hi] {
				node = key(node, entry).put(8, entry.address)
			}
			node = key(node, next)
			parents = append(parents, treeEntry{entries[lo].size, entries[lo].row, c.writer.write(append(node, make([]byte, nodeSize-len(node))...))})
		}
		entries = parents
	}
	return entries[0].address
}
