package hdf5

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// The kinds of chunk index in a version 4 layout.
const (
	indexSingle = 1 + iota
	indexImplicit
	indexFixedArray
	indexExtensibleArray
	indexTree
)

// readOldTree reads the only index that HDF5 had before version 1.10.
func (x *chunkedDataset) readOldTree(address int) {
	x.file.walk().eachLeaf(address, 8+8*(len(x.shape)+1), store.MaxDepth, func(key *cursor, child int) {
		found := chunk{address: child, size: key.number(4), skipped: key.number(4)}
		position := key.numbers(len(x.shape), 8)
		for axis, length := range x.chunkShape {
			require(position[axis]%length == 0, "index of chunks")
			position[axis] /= length
		}
		x.add(position, found)
	})
}

func (x *chunkedDataset) readIndex(c *cursor) {
	kind := c.number(1)
	require(kind >= indexSingle && kind <= indexTree, "kind of chunk index")
	single := chunk{size: x.chunkSize}
	if kind == indexSingle && x.flags&singleChunkFiltered != 0 {
		single.size, single.skipped = c.length(), c.number(4)
	}
	c.skip(map[int]int{indexFixedArray: 1, indexExtensibleArray: 5, indexTree: 6}[kind]) // repeated in the index
	address := c.address()
	if address == undefined {
		return
	}
	switch kind {
	case indexSingle:
		single.address = address
		x.add(make([]int, len(x.shape)), single)
	case indexImplicit:
		locate, count := x.numbering()
		require(count <= x.file.size/x.chunkSize, "index of chunks")
		for i := range count {
			x.add(locate(i), chunk{address: address + i*x.chunkSize, size: x.chunkSize})
		}
	case indexFixedArray:
		x.arrayIndex().readFixed(address)
	case indexExtensibleArray:
		x.arrayIndex().readExtensible(address)
	case indexTree:
		x.file.eachRecord(address, func(record *cursor) {
			found := x.entry(record.part(record.left() - 8*len(x.shape)))
			x.add(record.numbers(len(x.shape), 8), found)
		})
	}
}

// entry parses an address, followed by a size and a filter mask if there are filters.
func (x *chunkedDataset) entry(c *cursor) chunk {
	found := chunk{address: c.address(), size: x.chunkSize}
	if c.left() > 0 {
		found.size, found.skipped = c.number(c.left()-4), c.number(4)
	}
	return found
}

// numbering returns the position of each chunk that an array lists, and how
// many there can be. The order is row-major at the dataset's largest shape,
// with an unlimited axis moved to the front.
func (x *chunkedDataset) numbering() (locate func(i int) []int, count int) {
	shape, unlimited := slices.Clone(x.maxShape), slices.Index(x.maxShape, undefined)
	if unlimited >= 0 {
		shape[unlimited] = 1
	}
	require(!slices.Contains(shape, undefined), "index of chunks")
	counts := store.ChunkCounts(shape, x.chunkShape)
	count = volume(counts, 1)
	return func(i int) []int {
		position := store.Unravel(i%count, counts)
		if unlimited >= 0 {
			position[unlimited] = i / count
		}
		return position
	}, count
}

// arrayIndex reads the fixed and extensible arrays, which list chunks in data
// blocks. A large block is cut into pages, and a bitmap says which exist.
type arrayIndex struct {
	*walk
	entrySize, pageLength int
	add                   func(i int, entry *cursor)
}

func (x *chunkedDataset) arrayIndex() *arrayIndex {
	locate, _ := x.numbering()
	return &arrayIndex{walk: x.file.walk(), add: func(i int, entry *cursor) { x.add(locate(i), x.entry(entry)) }}
}

// block visits a block with size bytes after its signature, version, client and owner.
func (a *arrayIndex) block(address, size int, magic string) *cursor {
	c := a.checked(address, 6+a.addressSize+size, magic, "index of chunks")
	c.skip(2 + a.addressSize)
	return c
}

func (a *arrayIndex) entries(c *cursor, first, count int) {
	for i := range count {
		a.add(first+i, c.part(a.entrySize))
	}
}

func (a *arrayIndex) pageCount(length int) int {
	if length <= a.pageLength {
		return 0
	}
	return parallel.Count(length, a.pageLength)
}

// dataBlock reads length entries, which follow skip bytes of the block or, if
// paged, the block itself. The pages' bits begin at firstBit of bitmap, or of
// the skipped bytes if that is nil.
func (a *arrayIndex) dataBlock(address int, magic string, skip, first, length int, bitmap []byte, firstBit int) {
	if address == undefined {
		return
	}
	if a.pageCount(length) == 0 {
		c := a.block(address, skip+length*a.entrySize, magic)
		c.skip(skip)
		a.entries(c, first, length)
		return
	}
	c := a.block(address, skip, magic)
	if bitmap == nil {
		bitmap = c.bytes(skip)
	}
	require(firstBit+a.pageCount(length) <= 8*len(bitmap), "index of chunks")
	for page := range a.pageCount(length) {
		if bit := firstBit + page; bitmap[bit/8]&(0x80>>(bit%8)) != 0 {
			start, count := address+len(c.data)+4+page*(a.pageLength*a.entrySize+4), min(a.pageLength, length-page*a.pageLength)
			a.entries(a.checked(start, count*a.entrySize, "", "index of chunks"), first+page*a.pageLength, count)
		}
	}
}

func (a *arrayIndex) readFixed(address int) {
	c := a.peek(address).expect("FAHD\x00", "index of chunks")
	c.skip(1)
	a.entrySize, a.pageLength = c.number(1), 1<<min(c.number(1), 32)
	length, block := c.length(), c.address()
	c.verify("an index of chunks")
	require(length <= store.MaxChunks, "index of chunks")
	a.dataBlock(block, "FADB", (a.pageCount(length)+7)/8, 0, length, nil, 0)
}

// readExtensible reads an index block that holds the first entries, then the
// addresses of the first data blocks, then those of secondary blocks that list
// the others. Tier t has 2^(t/2) data blocks of minLength 2^((t+1)/2) entries.
func (a *arrayIndex) readExtensible(address int) {
	c := a.peek(address).expect("EAHD\x00", "index of chunks")
	c.skip(1)
	a.entrySize = c.number(1)
	maxBits, inline, minLength, minBlocks := c.number(1), c.number(1), c.number(1), c.number(1)
	a.pageLength = 1 << min(c.number(1), 32)
	c.skip(6 * a.lengthSize) // statistics
	address = c.address()
	c.verify("an index of chunks")
	require(minLength > 0 && minBlocks > 0 && minBlocks&(minBlocks-1) == 0 && maxBits <= 48, "index of chunks")
	if address == undefined {
		return
	}
	tiers, directTiers, offsetSize := 1+maxBits-log2(minLength), 2*log2(minBlocks), (maxBits+7)/8
	index := a.block(address, inline*a.entrySize+(2*(minBlocks-1)+tiers-directTiers)*a.addressSize, "EAIB")
	a.entries(index, 0, inline)
	for tier, first := 0, inline; tier < tiers; tier++ {
		blocks, length := 1<<(tier/2), minLength<<((tier+1)/2)
		list, bitmap := index, []byte{}
		if tier >= directTiers {
			secondary, bitmapSize := index.address(), blocks*((a.pageCount(length)+7)/8)
			if secondary == undefined {
				first += blocks * length
				continue
			}
			list = a.block(secondary, offsetSize+bitmapSize+blocks*a.addressSize, "EASB")
			list.skip(offsetSize)
			bitmap = list.bytes(bitmapSize)
		}
		for i := range blocks {
			a.dataBlock(list.address(), "EADB", offsetSize, first, length, bitmap, i*a.pageCount(length))
			first += length
		}
	}
}
