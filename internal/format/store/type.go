package store

import (
	"bytes"
	"slices"
)

// Kind is the class of an array's items.
type Kind uint8

// The kinds of item. Bool, Int, Uint and Float are read as numbers.
const (
	Other Kind = iota // references, JSON objects and the like, which cannot be read
	Bool
	Int
	Uint
	Float
	String
	Compound
)

func (k Kind) String() string {
	return [...]string{"values of an unsupported type", "booleans", "integers", "integers", "real numbers", "text", "records"}[k]
}

// IsNumber reports whether [Read] accepts the kind.
func (k Kind) IsNumber() bool { return k >= Bool && k <= Float }

// Type describes one item.
type Type struct {
	Kind Kind
	// Size is in bytes: 1, 2, 4 or 8 for a number.
	Size      int
	BigEndian bool
	// Enum names the values of an enumerated Int or Uint.
	Enum map[int64]string
	// Fields are the parts of a Compound.
	Fields []Field
	// Decode turns the stored bytes of len(dst) items of a String into text.
	Decode func(dst []string, items []byte) error
}

// Field is a part of a compound item.
type Field struct {
	Name   string
	Offset int
	Shape  []int // empty unless the field is an array
	Type   *Type
}

// FixedString is the type of strings padded to size bytes, with zeros or with the bytes in padding.
func FixedString(size int, padding string) *Type {
	return &Type{Kind: String, Size: size, Decode: func(dst []string, items []byte) error {
		for i := range dst {
			text, _, _ := bytes.Cut(items[i*size:(i+1)*size], []byte{0})
			dst[i] = string(bytes.TrimRight(text, padding))
		}
		return nil
	}}
}

// of returns the view of a compound array that holds only this field.
func (f Field) of(records *Array) *Array {
	stride, width := records.Type.Size, product(f.Shape)*f.Type.Size
	items := func(dst []byte, first int) error {
		record, skip := first*f.Type.Size/width, first*f.Type.Size%width
		buffer := make([]byte, max(1, min(pieceBytes/stride, len(dst)/width))*stride)
		for len(dst) > 0 {
			count := min(len(buffer)/stride, (skip+len(dst)+width-1)/width)
			if err := records.Items(buffer[:count*stride], record); err != nil {
				return err
			}
			for i := range count {
				dst, skip = dst[copy(dst, buffer[i*stride+f.Offset:][skip:width]):], 0
			}
			record += count
		}
		return nil
	}
	return &Array{Shape: slices.Concat(records.Shape, f.Shape), Type: f.Type, Items: items}
}

// InMemory returns an array whose items are the given bytes, which must fill the shape.
func InMemory(shape []int, item *Type, data []byte) *Array {
	return &Array{Shape: shape, Type: item, Items: func(dst []byte, first int) error {
		copy(dst, data[first*item.Size:])
		return nil
	}}
}
