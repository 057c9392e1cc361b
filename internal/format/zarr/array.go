package zarr

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// array finds and decodes the chunks of one array.
type array struct {
	*node
	*metadata
	pipeline
	chunk  []int
	shards *shards // nil if each chunk has a file of its own
	limit  int
	// unsupported is reported only when the array is read.
	unsupported error
}

func (n *node) openArray(m *metadata) (*store.Array, error) {
	if m.Version != 2 && m.Version != 3 {
		return nil, fmt.Errorf("version %d of Zarr is not supported", m.Version)
	}
	if m.Version == 2 {
		m.upgrade()
	}
	a := &array{node: n, metadata: m, chunk: m.Grid.Settings.ChunkShape, limit: store.MaxDecoded(n.files.size())}
	a.unsupported = a.configure()
	result := &store.Array{Shape: m.Shape, Type: a.itemType()}
	if result.Type == variableString {
		var fill string
		_ = json.Unmarshal(m.Fill, &fill) // version 2 writes 0 for the empty string
		result.Texts = reader(a, []string{fill}, true, a.decodeStrings)
	} else if result.Type.Size <= store.MaxItemSize {
		fill, known := fillItem(result.Type, m.Fill)
		items := reader(a, fill, known, a.decoders.Fill)
		result.Items = func(dst []byte, first int) error { return items(dst, first*len(fill)) }
	}
	return result, nil
}

func (a *array) configure() (err error) {
	codecs := a.Codecs
	if len(codecs) == 1 && codecs[0].Name == "sharding_indexed" {
		sharding := codecs[0].Settings
		if a.shards, err = newShards(a.files, a.chunk, sharding); err != nil {
			return err
		}
		a.chunk, codecs = sharding.ChunkShape, sharding.Codecs
	}
	if a.pipeline, err = newPipeline(codecs, len(a.Shape)); err != nil {
		return err
	}
	return a.checkLayout()
}

func (a *array) itemType() *store.Type {
	item := numpyType(a.Dtype)
	if a.Version == 3 {
		item = namedType(a.DataType, map[bool]string{false: "<", true: ">"}[a.bigEndian])
	}
	if a.unsupported == nil && (item == variableString) != a.variable {
		return unreadable
	}
	return item
}

// reader returns a function that reads ranges of Ts, of which fill holds one item's worth.
func reader[T any](a *array, fill []T, fillKnown bool, decode func(dst []T, stored []byte) error) func(dst []T, first int) error {
	find := func(position []int) (store.ChunkReader[T], error) {
		stored, err := a.stored(position)
		if errors.Is(err, fs.ErrNotExist) {
			if fillKnown {
				return nil, nil
			}
			err = unsupported("fill value", string(a.Fill))
		}
		if err != nil {
			return nil, fmt.Errorf("chunk %v: %w", position, err)
		}
		return func(dst []T, _ int) error {
			if err := decode(dst, stored); err != nil {
				return fmt.Errorf("chunk %v: %w", position, err)
			}
			untranspose(dst, a.chunk, a.order, len(fill))
			return nil
		}, nil
	}
	open := sync.OnceValues(func() (*store.Grid[T], error) {
		if a.unsupported != nil {
			return nil, a.unsupported
		}
		return store.NewGrid(store.Chunks[T]{Shape: a.Shape, Chunk: a.chunk, Fill: fill, Find: find}, a.limit)
	})
	return func(dst []T, first int) error {
		grid, err := open()
		if err != nil {
			return err
		}
		return grid.Read(dst, first)
	}
}

// stored returns a chunk as it lies on disk, or fs.ErrNotExist.
func (a *array) stored(position []int) ([]byte, error) {
	key := func(position []int) string { return path.Join(a.dir, a.key(position)) }
	if a.shards != nil {
		return a.shards.read(position, key)
	}
	return a.files.read(key(position), 0, whole)
}

// decodeStrings parses a count, then each string after its length, all in 4 little-endian bytes.
func (a *array) decodeStrings(dst []string, stored []byte) error {
	data, err := a.decoders.Decode(stored, a.limit)
	if err != nil {
		return err
	}
	damaged := errors.New("the strings are damaged")
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) != len(dst) {
		return damaged
	}
	text, at := string(data), 4
	for i := range dst {
		if len(data)-at < 4 {
			return damaged
		}
		start := at + 4
		if at = start + int(binary.LittleEndian.Uint32(data[at:])); at > len(data) {
			return damaged
		}
		dst[i] = text[start:at]
	}
	return nil
}

// untranspose puts in row-major order a chunk whose axes were stored in the given order.
func untranspose[T any](chunk []T, shape, order []int, width int) {
	if slices.IsSorted(order) {
		return
	}
	strides, stride := make([]int, len(shape)), width
	for _, axis := range slices.Backward(order) {
		strides[axis], stride = stride, stride*shape[axis]
	}
	stored, at := slices.Clone(chunk), 0
	var descend func(axis, from int)
	descend = func(axis, from int) {
		for i := range shape[axis] {
			if axis < len(shape)-1 {
				descend(axis+1, from+i*strides[axis])
			} else {
				at += copy(chunk[at:], stored[from+i*strides[axis]:][:width])
			}
		}
	}
	descend(0, 0)
}
