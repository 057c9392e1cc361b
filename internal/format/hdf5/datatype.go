package hdf5

import (
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// datatype is an item, or an array of items if it has a shape.
type datatype struct {
	*store.Type
	shape []int
}

func (t datatype) bytes() int { return volume(t.shape, t.Size) }

func volume(shape []int, itemSize int) int {
	size, err := store.Volume(shape, itemSize)
	check(err)
	return size
}

// datatype parses a datatype message. A type that cannot be read has the kind store.Other.
func (c *cursor) datatype(depth int) datatype {
	first, flags, size := c.number(1), c.number(3), c.number(4)
	class, version := first&15, first>>4
	require(depth < store.MaxDepth && size > 0 && class <= classComplex, "datatype")
	item := &store.Type{Size: size}
	switch class {
	case classInteger, classBitField:
		c.integer(item, class, flags)
	case classFloat:
		const vaxOrder = 1 << 6
		if string(c.bytes(12)) == ieee[size] && flags&vaxOrder == 0 {
			item.Kind, item.BigEndian = store.Float, flags&1 != 0
		}
	case classTime:
		c.skip(2)
	case classString:
		const spacePadded = 2
		if item = store.FixedString(size, ""); flags&15 == spacePadded {
			item = store.FixedString(size, " ")
		}
	case classOpaque:
		c.skip(flags & 0xff)
	case classCompound:
		item.Kind = store.Compound
		for range flags & 0xffff {
			item.Fields = append(item.Fields, c.field(version, size, depth))
		}
	case classEnum:
		item = c.enum(version, flags&0xffff, depth)
	case classVariable:
		c.datatype(depth + 1)
		if flags&15 == 1 && size == 8+c.file.addressSize {
			item.Kind, item.Decode = store.String, c.file.decodeStrings
		}
	case classArray:
		return c.arrayType(version, depth)
	case classComplex:
		c.datatype(depth + 1)
	}
	return datatype{Type: item}
}

func (c *cursor) integer(item *store.Type, class, flags int) {
	const signed = 1 << 3
	offset, precision := c.number(2), c.number(2)
	item.BigEndian = flags&1 != 0
	switch {
	case offset != 0 || precision != 8*item.Size || !slices.Contains([]int{1, 2, 4, 8}, item.Size):
	case class == classBitField && item.Size == 1: // as PyTables stores booleans
		item.Kind = store.Bool
	case class == classInteger && flags&signed != 0:
		item.Kind = store.Int
	default:
		item.Kind = store.Uint
	}
}

func (c *cursor) field(version, recordSize, depth int) store.Field {
	field, offsetSize := store.Field{Name: c.name(version < 3)}, 4
	if version >= 3 {
		offsetSize = widthOf(recordSize)
	}
	field.Offset = c.number(offsetSize)
	if version == 1 {
		rank := c.number(1)
		c.skip(11)
		field.Shape = c.numbers(4, 4)[:min(rank, 4)]
	}
	member := c.datatype(depth + 1)
	field.Type, field.Shape = member.Type, slices.Concat(field.Shape, member.shape)
	require(field.Offset+volume(field.Shape, member.Size) <= recordSize, "compound type")
	return field
}

func (c *cursor) enum(version, count, depth int) *store.Type {
	item := c.datatype(depth + 1).Type
	var names []string
	for range count {
		names = append(names, c.name(version < 3))
	}
	values := c.part(count * item.Size)
	if item.Kind != store.Int && item.Kind != store.Uint {
		return &store.Type{Size: item.Size}
	}
	item.Enum = map[int64]string{}
	for _, name := range names {
		value := values.part(item.Size)
		if item.BigEndian {
			value.data = slices.Clone(value.data)
			slices.Reverse(value.data)
		}
		number := int64(value.bits(item.Size))
		if unused := 64 - 8*item.Size; item.Kind == store.Int {
			number = number << unused >> unused
		}
		item.Enum[number] = name
	}
	if count == 2 && strings.EqualFold(item.Enum[0], "FALSE") && strings.EqualFold(item.Enum[1], "TRUE") {
		item.Kind, item.Enum = store.Bool, nil
	}
	return item
}

func (c *cursor) arrayType(version, depth int) datatype {
	rank := c.number(1)
	if version < 3 {
		c.skip(3)
	}
	shape := c.numbers(rank, 4)
	if version < 3 {
		c.skip(4 * rank) // a permutation, never used
	}
	item := c.datatype(depth + 1)
	item.shape = slices.Concat(shape, item.shape)
	require(item.bytes() > 0 && item.bytes() <= store.MaxItemSize, "array type")
	return item
}

// dataspace returns the shape of an array and the largest that it may grow to.
func (c *cursor) dataspace() (shape, maxShape []int) {
	const null = 2
	version, rank, flags, class := c.number(1), c.number(1), c.number(1), c.number(1)
	require(version == 1 || version == 2, "dataspace")
	if version == 1 {
		c.skip(4)
	} else if class == null {
		return []int{0}, []int{0}
	}
	shape = c.numbers(rank, c.file.lengthSize)
	maxShape = slices.Clone(shape)
	if flags&1 != 0 {
		for axis := range maxShape {
			maxShape[axis] = c.optional(c.file.lengthSize)
			require(maxShape[axis] == undefined || maxShape[axis] >= shape[axis], "dataspace")
		}
	}
	return shape, maxShape
}
