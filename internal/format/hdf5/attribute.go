package hdf5

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

func (h header) readAttributes() (attributes map[string]*store.Array, err error) {
	defer catch(&err)
	bodies := h.all(msgAttribute)
	h.eachDense(msgAttributeInfo, 2, func(heap *fractalHeap, record *cursor) {
		id := record.part(8)
		require(record.number(1)&messageShared == 0, "attribute")
		bodies = append(bodies, heap.object(id))
	})
	attributes = map[string]*store.Array{}
	for _, c := range bodies {
		name, array := c.attribute()
		attributes[name] = array
	}
	return attributes, nil
}

func (c *cursor) attribute() (string, *store.Array) {
	const typeShared, spaceShared = 1 << 0, 1 << 1
	version, flags, sizes := c.number(1), c.number(1), c.numbers(3, 2)
	require(version >= 1 && version <= 3, "attribute")
	if version == 3 {
		c.skip(1) // the name's character set
	}
	next := func(size int) *cursor {
		if version == 1 {
			size += padding(size)
		}
		return c.part(size)
	}
	name := next(sizes[0]).name(false)
	item := next(sizes[1]).resolve(msgDatatype, flags&typeShared).datatype(0)
	shape, _ := next(sizes[2]).resolve(msgDataspace, flags&spaceShared).dataspace()
	shape = slices.Concat(shape, item.shape)
	return name, store.InMemory(shape, item.Type, c.bytes(volume(shape, item.Size)))
}
