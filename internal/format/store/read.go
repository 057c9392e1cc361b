package store

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// Number lists the types that values are read into and written from.
type Number interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// TypeOf returns the stored type that has the layout of T in memory. All
// supported processors are little-endian.
func TypeOf[T Number]() *Type {
	item, kind := reflect.TypeFor[T](), Int
	if zero := reflect.Zero(item); zero.CanFloat() {
		kind = Float
	} else if zero.CanUint() {
		kind = Uint
	}
	return &Type{Kind: kind, Size: int(item.Size())}
}

// Bytes returns the memory of values, without copying it.
func Bytes[T Number | bool](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// view is the inverse of Bytes, for aligned memory.
func view[T Number](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

// pieceBytes is how much is read at a time when it must be converted: enough
// chunks to keep the threads busy, and little enough to stay in the cache.
const pieceBytes = 4 << 20

var pieces = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

// Read fills dst with the values from the given row on, in row-major order.
// Stored values of type T go straight into dst. Others are converted, and one
// that an integer T cannot hold exactly is an error.
func Read[T Number](n *Node, dst []T, row int) error {
	if n.Len() > 0 && !n.Type.Kind.IsNumber() || n.IsGroup() {
		return n.mismatch("numbers")
	}
	first := row * product(n.Shape[min(1, len(n.Shape)):])
	if row < 0 || row > n.Len() && first != 0 || len(dst) > n.Len()-first {
		return n.Errorf("has shape %v, too small for %d values from row %d", n.Shape, len(dst), row)
	}
	if len(dst) == 0 {
		return nil
	}
	if want := TypeOf[T](); n.Type.Kind == want.Kind && n.Type.Size == want.Size && !n.Type.BigEndian {
		return n.wrap(n.array.Items(Bytes(dst), first))
	}
	buffer := pieces.Get().(*[pieceBytes]byte)
	defer pieces.Put(buffer)
	for piece := range slices.Chunk(dst, pieceBytes/n.Type.Size) {
		items := buffer[:len(piece)*n.Type.Size]
		if err := n.array.Items(items, first); err != nil {
			return n.wrap(err)
		}
		if err := convert(piece, items, n.Type); err != nil {
			return n.wrap(err)
		}
		first += len(piece)
	}
	return nil
}

// ReadAll returns all values as [Read] does.
func ReadAll[T Number](n *Node) ([]T, error) {
	if err := n.checkWhole(TypeOf[T]().Size); err != nil {
		return nil, err
	}
	values := make([]T, n.Len())
	return values, Read(n, values, 0)
}

// Strings returns all values of an array of text. An empty array of any type has none.
func (n *Node) Strings() ([]string, error) {
	if n.Len() > 0 && n.Type.Kind != String || n.IsGroup() {
		return nil, n.mismatch("text")
	}
	if err := n.checkWhole(max(n.Type.Size, int(unsafe.Sizeof("")))); err != nil {
		return nil, err
	}
	texts := make([]string, n.Len())
	if len(texts) == 0 {
		return texts, nil
	}
	if n.array.Texts != nil {
		return texts, n.wrap(n.array.Texts(texts, 0))
	}
	items := make([]byte, len(texts)*n.Type.Size)
	if err := n.array.Items(items, 0); err != nil {
		return nil, n.wrap(err)
	}
	return texts, n.wrap(n.Type.Decode(texts, items))
}

func (n *Node) checkWhole(itemSize int) error {
	if n.Len() > n.limit/itemSize {
		return n.Errorf("claims shape %v, more than a file of this size can hold", n.Shape)
	}
	return nil
}

func (n *Node) mismatch(want string) error {
	if n.IsGroup() {
		return n.Errorf("is a group, not an array of %s", want)
	}
	return n.Errorf("holds %v, not %s", n.Type.Kind, want)
}

func convert[T Number](dst []T, items []byte, from *Type) error {
	if from.BigEndian {
		for item := range slices.Chunk(items, from.Size) {
			slices.Reverse(item)
		}
	}
	switch {
	case from.Kind == Float && from.Size == 2:
		singles := make([]float32, len(dst))
		for i, bits := range view[uint16](items) {
			singles[i] = fromHalf(bits)
		}
		return cast(dst, singles)
	case from.Kind == Float && from.Size == 4:
		return cast(dst, view[float32](items))
	case from.Kind == Float:
		return cast(dst, view[float64](items))
	case from.Size == 1:
		return castInteger[int8, uint8](dst, items, from)
	case from.Size == 2:
		return castInteger[int16, uint16](dst, items, from)
	case from.Size == 4:
		return castInteger[int32, uint32](dst, items, from)
	default:
		return castInteger[int64, uint64](dst, items, from)
	}
}

func castInteger[Signed, Unsigned, T Number](dst []T, items []byte, from *Type) error {
	if from.Kind == Int {
		return cast(dst, view[Signed](items))
	}
	return cast(dst, view[Unsigned](items))
}

func cast[T, S Number](dst []T, src []S) error {
	dst = dst[:len(src)]
	if TypeOf[T]().Kind == Float {
		for i, value := range src {
			dst[i] = T(value)
		}
		return nil
	}
	for i, value := range src {
		converted := T(value)
		if S(converted) != value || (converted < 0) != (value < 0) {
			return fmt.Errorf("holds %v where a whole number in the range of %T is needed", value, converted)
		}
		dst[i] = converted
	}
	return nil
}

// fromHalf widens an IEEE 754 binary16 number.
func fromHalf(bits uint16) float32 {
	sign, rest := uint32(bits&0x8000)<<16, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // infinity or NaN
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // the difference of the exponent biases
}
