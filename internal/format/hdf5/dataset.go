package hdf5

import (
	"slices"
	"sync"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// byteReader fills dst with a dataset's bytes from offset on.
type byteReader = store.ChunkReader[byte]

type dataset struct {
	header
	shape, maxShape []int
	itemSize        int
}

// dataset leaves the layout for the first read, so that listing a file is
// quick and an unsupported filter matters only in an element that is needed.
func (h header) dataset() *store.Array {
	typeMessage, spaceMessage := h.find(msgDatatype), h.find(msgDataspace)
	require(typeMessage != nil && spaceMessage != nil, "dataset")
	item := typeMessage.datatype(0)
	d := &dataset{header: h, itemSize: item.bytes()}
	d.shape, d.maxShape = spaceMessage.dataspace()
	open := sync.OnceValues(d.open)
	return &store.Array{Shape: slices.Concat(d.shape, item.shape), Type: item.Type, Items: func(dst []byte, first int) error {
		read, err := open()
		if err != nil {
			return err
		}
		return read(dst, first*item.Size)
	}}
}

func (d *dataset) open() (_ byteReader, err error) {
	defer catch(&err)
	c, size := d.find(msgLayout), volume(d.shape, d.itemSize)
	version, rank := c.number(1), 0
	require(version >= 1 && version <= 5, "layout")
	if version < 3 {
		rank = c.number(1)
	}
	class := c.number(1)
	if version < 3 {
		c.skip(5)
	}
	switch {
	case class > layoutChunked || d.find(msgExternalFiles) != nil:
		fail("keeps its values elsewhere (a virtual or external dataset); %s", resave)
	case class == layoutChunked:
		return d.chunked(c, version, rank), nil
	case class == layoutContiguous:
		return d.contiguous(c.address(), size), nil
	}
	if c.skip(2); version < 3 {
		c.skip(4*rank + 2)
	}
	data := c.bytes(size)
	return func(dst []byte, offset int) error {
		copy(dst, data[offset:])
		return nil
	}, nil
}

func (d *dataset) contiguous(address, size int) byteReader {
	if address == undefined {
		fill := d.fill()
		return func(dst []byte, offset int) error {
			for i := range dst {
				dst[i] = fill[(offset+i)%len(fill)]
			}
			return nil
		}
	}
	d.file.requireInside(address, size)
	return func(dst []byte, offset int) (err error) {
		defer catch(&err)
		d.file.readAt(dst, address+offset)
		return nil
	}
}

// fill returns the item that stands wherever nothing was written.
func (d *dataset) fill() []byte {
	c := d.find(msgFill)
	if c == nil {
		c = d.find(msgOldFill)
	} else if !c.hasFillValue() {
		c = nil
	}
	if c != nil && c.number(4) == d.itemSize {
		return c.bytes(d.itemSize)
	}
	return make([]byte, d.itemSize)
}

func (c *cursor) hasFillValue() bool {
	if version := c.number(1); version >= 3 {
		return c.number(1)&(1<<5) != 0
	}
	c.skip(2) // when to allocate and when to fill
	return c.number(1) != 0
}
