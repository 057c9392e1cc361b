package hdf5

import (
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// fractalHeap holds the links or attributes of an object that has many. Its
// blocks form a table in which each row after the second doubles in block size.
type fractalHeap struct {
	*walk
	width, firstBlockSize, maxDirectSize int
	offsetSize, objectSizeSize           int
	root, rootRows                       int
	huge                                 map[int][2]int // address and size of objects kept outside the blocks
}

func (f *file) fractalHeap(address int) *fractalHeap {
	h := &fractalHeap{walk: f.walk(), huge: map[int][2]int{}}
	c := f.peek(address).expect("FRHP\x00", "fractal heap")
	_, filtered, _, maxObjectSize := c.number(2), c.number(2), c.number(1), c.number(4)
	if filtered != 0 {
		fail("compressed groups are not supported; %s", resave)
	}
	_, hugeTree := c.length(), c.address()
	c.skip(9*f.lengthSize + f.addressSize) // statistics
	h.width, h.firstBlockSize, h.maxDirectSize = c.number(2), c.length(), c.length()
	h.offsetSize = (c.number(2) + 7) / 8
	h.objectSizeSize = min((log2(h.maxDirectSize)+7)/8, widthOf(maxObjectSize))
	c.skip(2)
	h.root, h.rootRows = c.address(), c.number(2)
	c.verify("a fractal heap")
	require(h.width > 0 && h.firstBlockSize > 0 && h.firstBlockSize < 1<<32, "fractal heap")
	if hugeTree != undefined {
		f.eachRecord(hugeTree, func(record *cursor) {
			place := [2]int{record.address(), record.length()}
			h.huge[record.length()] = place
		})
	}
	return h
}

// object returns the object with the given heap id.
func (h *fractalHeap) object(id *cursor) *cursor {
	const managed, huge = 0, 1
	switch first := id.number(1); first >> 4 {
	case managed:
		return h.visit(h.locate(id.number(h.offsetSize)), id.number(h.objectSizeSize))
	case huge:
		place := h.huge[id.number(min(id.left(), h.lengthSize))]
		return h.visit(place[0], place[1])
	default: // so small that it lies in the id
		return id.part(first&15 + 1)
	}
}

// locate turns an offset in the heap into an address.
func (h *fractalHeap) locate(offset int) int {
	block := h.root
	for depth, direct := 0, h.rootRows == 0; !direct; depth++ {
		row, blockSize := log2(offset/(h.width*h.firstBlockSize))+1, h.firstBlockSize
		if row > 0 {
			blockSize <<= row - 1
			offset -= h.width * blockSize
		}
		h.read(block, 4).expect("FHIB", "fractal heap")
		entries := block + 5 + h.addressSize + h.offsetSize
		block = h.read(entries+(row*h.width+offset/blockSize)*h.addressSize, h.addressSize).address()
		offset, direct = offset%blockSize, blockSize <= h.maxDirectSize
		require(depth < store.MaxDepth && block != undefined, "fractal heap")
	}
	return block + offset
}

// decodeStrings looks up strings of variable length, each stored as its length,
// the address of a collection in the global heap, and an index into that.
func (f *file) decodeStrings(dst []string, items []byte) (err error) {
	defer catch(&err)
	references, total := &cursor{file: f, data: items}, 0
	for range dst {
		total += references.number(4)
		references.skip(f.addressSize + 4)
	}
	require(total <= store.MaxDecoded(int64(f.size)), "length of a string")
	var text strings.Builder // one allocation serves all strings
	text.Grow(min(total, f.size))

	w, collections := f.walk(), map[int]collection{}
	current, currentAddress := collection{}, undefined
	references.at = 0
	for i := range dst {
		length, address, index := references.number(4), references.address(), references.number(4)
		if length == 0 {
			continue
		}
		if address != currentAddress {
			if _, found := collections[address]; !found {
				collections[address] = w.collection(address)
			}
			current, currentAddress = collections[address], address
		}
		require(index < len(current.objects) && length == int(current.objects[index].size), "reference to a string")
		text.Write(current.data[current.objects[index].offset:][:length])
		dst[i] = text.String()[text.Len()-length:]
	}
	return nil
}

type collection struct {
	data    []byte
	objects []struct{ offset, size uint32 }
}

func (w *walk) collection(address int) (found collection) {
	size := w.peek(address).expect("GCOL\x01\x00\x00\x00", "global heap").length()
	require(size < 1<<32, "global heap")
	c, prefixSize := w.visit(address, size), 8+w.lengthSize+padding(w.lengthSize)
	found.data = c.data
	for c.skip(prefixSize); c.left() >= prefixSize; {
		index := c.number(2)
		if index == 0 { // free space
			break
		}
		c.skip(6)
		length := c.length()
		c.skip(padding(w.lengthSize))
		for len(found.objects) <= index {
			found.objects = append(found.objects, struct{ offset, size uint32 }{})
		}
		found.objects[index].offset, found.objects[index].size = uint32(c.at), uint32(length)
		c.skip(length + padding(length))
	}
	return found
}
