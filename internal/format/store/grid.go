package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/parallel"
)

// cacheLimit bounds what a grid keeps of chunks that were read in part. It
// holds one band of Loom's 64-gene chunks for a million cells.
const cacheLimit = 256 << 20

// ChunkReader fills dst with a chunk's content from offset on.
type ChunkReader[T any] func(dst []T, offset int) error

// Chunks describes an array that is stored as a regular grid of row-major
// chunks, those at the edges padded to full size.
type Chunks[T any] struct {
	Shape, Chunk []int
	// Fill is the item that a missing chunk repeats. Its length is that of every item.
	Fill []T
	// Find returns nil for a missing chunk. It is called concurrently.
	Find func(position []int) (ChunkReader[T], error)
	// Seekable says that a part of a chunk can be read. Otherwise only whole chunks are asked for.
	Seekable bool
}

// Grid reads ranges of a chunked array. It decodes chunks in parallel, and
// keeps one that was read in part until the rest has been asked for, so that
// a scan decodes each chunk once however it is cut up.
type Grid[T any] struct {
	source Chunks[T]
	// shape and chunk count Ts, with trailing axes that a chunk spans merged into the one before.
	shape, chunk []int
	counts       []int // chunks along each axis of the source

	lock      sync.Mutex
	cache     map[int]*cachedChunk[T]
	clearedAt int // the band of chunks being read when the cache was last full
}

type cachedChunk[T any] struct {
	load   func() ([]T, error)
	unread int
}

// NewGrid checks the geometry of an array whose chunks may take at most limit bytes.
func NewGrid[T any](source Chunks[T], limit int) (*Grid[T], error) {
	if _, err := Volume(source.Shape, len(source.Fill)); err != nil {
		return nil, err
	}
	size, err := Volume(source.Chunk, len(source.Fill))
	if err != nil || size == 0 || size > limit/int(reflect.TypeFor[T]().Size()) || len(source.Chunk) != len(source.Shape) {
		return nil, fmt.Errorf("chunks of shape %v do not suit an array of shape %v in a file of this size", source.Chunk, source.Shape)
	}
	g := &Grid[T]{source: source, counts: ChunkCounts(source.Shape, source.Chunk), cache: map[int]*cachedChunk[T]{}}
	if product(g.counts) > MaxChunks {
		return nil, fmt.Errorf("has more chunks than the limit of %d", MaxChunks)
	}
	g.shape, g.chunk = append(slices.Clone(source.Shape), len(source.Fill)), append(slices.Clone(source.Chunk), len(source.Fill))
	for last := len(g.shape) - 1; last > 0 && g.shape[last] == g.chunk[last]; last-- {
		g.shape[last-1] *= g.shape[last]
		g.chunk[last-1] *= g.chunk[last]
		g.shape, g.chunk = g.shape[:last], g.chunk[:last]
	}
	return g, nil
}

// ChunkCounts returns how many chunks cover each axis.
func ChunkCounts(shape, chunk []int) []int {
	counts := make([]int, len(shape))
	for axis := range shape {
		counts[axis] = parallel.Count(shape[axis], chunk[axis])
	}
	return counts
}

// Ravel returns the row-major index of a position in a grid of the given shape.
func Ravel(position, shape []int) int {
	index := 0
	for axis, length := range shape {
		index = index*length + position[axis]
	}
	return index
}

// Unravel is the inverse of [Ravel].
func Unravel(index int, shape []int) []int {
	position := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		index, position[axis] = index/length, index%length
	}
	return position
}

// Read fills dst, which must not be empty, from the first-th T of the array on.
func (g *Grid[T]) Read(dst []T, first int) error {
	lo, hi := g.span(first, first+len(dst)-1)
	return parallel.Try(context.Background(), hi+1-lo, func(_, i int) error { return g.readChunk(dst, first, lo+i) })
}

// span returns the first and last chunk that a range may touch. Once its ends
// differ along one axis, it may reach anywhere along the later ones.
func (g *Grid[T]) span(first, last int) (lo, hi int) {
	from, to, apart := Unravel(first, g.shape), Unravel(last, g.shape), false
	for axis, count := range ChunkCounts(g.shape, g.chunk) {
		if lo, hi = lo*count, hi*count; apart {
			hi += count - 1
		} else {
			lo, hi, apart = lo+from[axis]/g.chunk[axis], hi+to[axis]/g.chunk[axis], from[axis] != to[axis]
		}
	}
	return lo, hi
}

// run is a stretch that is contiguous both in a chunk and in the destination.
type run struct{ from, to, length int }

// readChunk fills the part of dst that one chunk covers.
func (g *Grid[T]) readChunk(dst []T, first, index int) error {
	position := Unravel(index, g.counts)
	runs, wanted, total := g.overlap(append(position, 0), first, len(dst))
	if wanted == 0 {
		return nil
	}
	if len(runs) == 1 && (g.source.Seekable || wanted == product(g.chunk)) {
		read, err := g.source.Find(position)
		if err != nil {
			return err
		}
		if read != nil {
			return read(dst[runs[0].to:][:wanted:wanted], runs[0].from)
		}
	}
	data, err := g.take(index, position, wanted, total)
	if err != nil {
		return err
	}
	for _, r := range runs {
		if data != nil {
			copy(dst[r.to:][:r.length], data[r.from:])
			continue
		}
		for i := range r.length {
			dst[r.to+i] = g.source.Fill[(r.from+i)%len(g.source.Fill)]
		}
	}
	return nil
}

// overlap lists where a chunk meets a range of the array. It also returns the
// number of Ts that they share, and the number that the chunk holds without padding.
func (g *Grid[T]) overlap(position []int, first, length int) (runs []run, shared, total int) {
	extent := func(axis int) int { return min(g.chunk[axis], g.shape[axis]-position[axis]*g.chunk[axis]) }
	var descend func(axis, inChunk, inArray int)
	descend = func(axis, inChunk, inArray int) {
		inChunk, inArray = inChunk*g.chunk[axis], inArray*g.shape[axis]+position[axis]*g.chunk[axis]
		stride := product(g.shape[axis+1:])
		lo, hi := max(0, first/stride-inArray), min(extent(axis), (first+length-1)/stride+1-inArray)
		if axis < len(g.shape)-1 {
			for i := lo; i < hi; i++ {
				descend(axis+1, inChunk+i, inArray+i)
			}
		} else if lo < hi {
			runs, shared = append(runs, run{inChunk + lo, inArray + lo - first, hi - lo}), shared+hi-lo
		}
	}
	descend(0, 0, 0)
	total = 1
	for axis := range g.shape {
		total *= extent(axis)
	}
	return runs, shared, total
}

// take returns a whole chunk, or nil if it is missing, and notes that wanted of its total Ts are now read.
func (g *Grid[T]) take(index int, position []int, wanted, total int) ([]T, error) {
	g.lock.Lock()
	entry := g.cache[index]
	if entry == nil {
		entry = &cachedChunk[T]{unread: total, load: sync.OnceValues(func() ([]T, error) { return g.load(position) })}
		if wanted < total && g.makeRoom(Ravel(position, g.counts[:min(1, len(position))])) {
			g.cache[index] = entry
		}
	}
	if entry.unread -= wanted; entry.unread <= 0 {
		delete(g.cache, index)
	}
	g.lock.Unlock()
	return entry.load()
}

// makeRoom empties a full cache only once in each band, so that a band too
// large for it is still kept in part.
func (g *Grid[T]) makeRoom(band int) bool {
	if len(g.cache) <= cacheLimit/product(g.chunk) {
		return true
	}
	if g.clearedAt == band {
		return false
	}
	clear(g.cache)
	g.clearedAt = band
	return true
}

func (g *Grid[T]) load(position []int) ([]T, error) {
	read, err := g.source.Find(position)
	if read == nil || err != nil {
		return nil, err
	}
	data := make([]T, product(g.chunk))
	return data, read(data, 0)
}
