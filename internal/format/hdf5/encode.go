package hdf5

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// encoded is a value as the file stores it.
type encoded struct {
	datatype record
	shape    []int
	data     []byte
	numbers  bool
}

func (o *Object) encode(value any, shape []int) (v encoded) {
	items := reflect.ValueOf(value)
	if items.Kind() != reflect.Slice {
		items = reflect.Append(reflect.Zero(reflect.SliceOf(items.Type())), items)
	} else if len(shape) == 0 {
		shape = []int{items.Len()}
	}
	if count, err := store.Volume(shape, 1); err != nil || count != items.Len() {
		o.fail("%d values do not have shape %v", items.Len(), shape)
		return v
	}
	item := items.Type().Elem()
	if v.shape = shape; item.Kind() == reflect.String {
		v.datatype, v.data = stringType, o.writer.storeStrings(unsafe.Slice((*string)(items.UnsafePointer()), items.Len()))
		return v
	}
	if v.datatype, v.numbers = encodeType(item), true; v.datatype == nil {
		o.fail("cannot store a %T", value)
	}
	v.data = unsafe.Slice((*byte)(items.UnsafePointer()), items.Len()*int(item.Size()))
	return v
}

// typeHeader begins a version 1 datatype.
func typeHeader(class, flags, size int) record {
	return record{}.put(1, 1<<4|class).put(3, flags).put(4, size)
}

// stringType is UTF-8 text of variable length.
var stringType = slices.Concat(typeHeader(classVariable, 1|1<<8, 16), encodeType(reflect.TypeFor[uint8]()))

// encodeType returns nil unless item is a number or a bool.
func encodeType(item reflect.Type) record {
	const signed, impliedLeadingBit = 1 << 3, 2 << 4
	switch size, zero := int(item.Size()), reflect.Zero(item); {
	case zero.CanInt():
		return typeHeader(classInteger, signed, size).put(2, 0, 8*size)
	case zero.CanUint():
		return typeHeader(classInteger, 0, size).put(2, 0, 8*size)
	case zero.CanFloat():
		return append(typeHeader(classFloat, impliedLeadingBit|(8*size-1)<<8, size), ieee[size]...)
	case item.Kind() == reflect.Bool: // the enumeration that h5py reads as booleans
		return slices.Concat(typeHeader(classEnum, 2, 1), encodeType(reflect.TypeFor[int8]()), record("FALSE\x00\x00\x00TRUE\x00\x00\x00\x00\x00\x01"))
	}
	return nil
}

// encodeSpace returns a version 2 dataspace, scalar if the shape is empty.
func encodeSpace(shape []int) record {
	return record{}.put(1, 2, len(shape), 0, min(len(shape), 1)).put(8, shape...)
}

// The sizes of a collection in the global heap. The largest has room for as
// many objects as a 16-bit index can number.
const (
	heapPrefixSize    = 16 // before a collection, and before each object
	minCollectionSize = 4096
	maxCollectionSize = heapPrefixSize << 16
)

// heapWriter is the collection being filled. Its place in the file is reserved.
type heapWriter struct {
	data                 record
	address, size, count int
}

// storeStrings puts strings in the global heap and returns the references to them.
func (w *Writer) storeStrings(texts []string) record {
	footprint := func(text string) int { return heapPrefixSize + len(text) + padding(len(text)) }
	needed := 0
	for _, text := range texts {
		needed += footprint(text)
	}
	references, h := make(record, 0, 16*len(texts)+8), &w.heap
	for _, text := range texts {
		if strings.IndexByte(text, 0) >= 0 {
			w.root.fail("the text %.80q holds a zero byte", text)
		}
		if footprint(text) > h.size-len(h.data) {
			w.flushHeap()
			h.size = max(minCollectionSize, min(heapPrefixSize+needed, maxCollectionSize), heapPrefixSize+footprint(text))
			h.data = append(h.data[:0], "GCOL\x01\x00\x00\x00"...).put(8, h.size)
			h.address, h.count = w.reserve(h.size), 0
		}
		h.count++
		h.data = append(h.data.put(8, h.count, len(text)), text...).put(padding(len(text)), 0)
		references = references.put(4, len(text)).put(8, h.address).put(4, h.count)
		needed -= footprint(text)
	}
	return references
}

// flushHeap writes the collection, whose unused end is an object with index 0.
func (w *Writer) flushHeap() {
	h := &w.heap
	if free := h.size - len(h.data); free >= heapPrefixSize {
		h.data = h.data.put(8, 0, free)
	}
	w.writeAt(append(h.data, make([]byte, h.size-len(h.data))...), h.address)
}
