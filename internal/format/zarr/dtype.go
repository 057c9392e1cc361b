package zarr

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// unreadable is any type that is not understood.
var unreadable = &store.Type{Kind: store.Other}

// variableString has no stored size: its chunks are decoded to strings.
var variableString = &store.Type{Kind: store.String}

var numpyCode = regexp.MustCompile(`^([<>|])([a-zA-Z])([0-9]{0,7})`)

// numpyType parses a version 2 type: a code such as "<f4", or a list of [name, type, shape].
func numpyType(dtype any) *store.Type {
	if fields, ok := dtype.([]any); ok {
		return record(fields, numpyType)
	}
	code, _ := dtype.(string)
	match := numpyCode.FindStringSubmatch(code)
	if match == nil {
		return unreadable
	}
	size, _ := strconv.Atoi(match[3])
	item := &store.Type{Size: size, BigEndian: match[1] == ">"}
	switch letter := match[2]; {
	case letter == "O":
		return variableString
	case size == 0:
		return unreadable
	case letter == "S":
		return store.FixedString(size, "")
	case letter == "U":
		return utf32(size, item.BigEndian)
	case slices.Contains([]int{2, 4, 8}, size) || size == 1 && letter != "f":
		item.Kind = map[string]store.Kind{"b": store.Bool, "i": store.Int, "u": store.Uint, "f": store.Float}[letter]
	}
	return item
}

var numpyCodes = map[string]string{
	"bool": "b1", "int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8",
	"uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
	"float16": "f2", "float32": "f4", "float64": "f8", "complex64": "c8", "complex128": "c16",
	"string": "O", "bytes": "O", "variable_length_bytes": "O",
}

// namedType parses a version 3 type, whose byte order ("<" or ">") comes from the codecs.
func namedType(dataType any, order string) *store.Type {
	object, _ := dataType.(map[string]any)
	name, plain := dataType.(string)
	if !plain {
		name, _ = object["name"].(string)
	}
	configuration, _ := object["configuration"].(map[string]any)
	size, _ := configuration["length_bytes"].(float64)
	switch size := int(min(max(size, 0), store.MaxItemSize/2)); name {
	case "struct", "structured":
		fields, _ := configuration["fields"].([]any)
		return record(fields, func(field any) *store.Type { return namedType(field, order) })
	case "fixed_length_utf32":
		return numpyType(order + "U" + strconv.Itoa(size/4))
	case "null_terminated_bytes":
		return numpyType("|S" + strconv.Itoa(size))
	}
	return numpyType(order + numpyCodes[name])
}

// record lays out fields without padding. Each is a list [name, type, shape] or an object.
func record(fields []any, parse func(any) *store.Type) *store.Type {
	item := &store.Type{Kind: store.Compound}
	for _, description := range fields {
		parts, _ := description.([]any)
		if object, ok := description.(map[string]any); ok {
			parts = []any{object["name"], object["data_type"]}
		}
		parts = append(parts, nil, nil, nil)
		field := store.Field{Offset: item.Size, Type: parse(parts[1])}
		field.Name, _ = parts[0].(string)
		lengths, _ := parts[2].([]any)
		for _, value := range lengths {
			length, _ := value.(float64)
			field.Shape = append(field.Shape, int(min(length, store.MaxItemSize)))
		}
		size, err := store.Volume(field.Shape, field.Type.Size)
		if item.Size += size; err != nil || size == 0 || item.Size > store.MaxItemSize {
			return unreadable
		}
		item.Fields = append(item.Fields, field)
	}
	return item
}

// utf32 is NumPy's string of a fixed number of code points, padded with zeros.
func utf32(length int, bigEndian bool) *store.Type {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	return &store.Type{Kind: store.String, Size: 4 * length, Decode: func(dst []string, items []byte) error {
		runes := make([]rune, length)
		for i := range dst {
			for j := range runes {
				runes[j] = rune(order.Uint32(items[4*(i*length+j):]))
			}
			dst[i] = strings.TrimRight(string(runes), "\x00")
		}
		return nil
	}}
}

// fillItem encodes the value that stands for a missing chunk. It fails for the
// rare forms that it does not know, which matters only if a chunk is missing.
func fillItem(item *store.Type, value json.RawMessage) (fill []byte, known bool) {
	fill, text := make([]byte, item.Size), strings.Trim(string(value), `"`)
	var fields map[string]json.RawMessage
	var stored []byte
	switch {
	case len(value) == 0 || slices.Contains([]string{"null", "false", `""`}, string(value)):
		return fill, true
	case item.Kind.IsNumber():
		bits, known := numberBits(item, text)
		if copy(fill, binary.LittleEndian.AppendUint64(nil, bits)); item.BigEndian {
			slices.Reverse(fill)
		}
		return fill, known
	case item.Kind == store.Compound && json.Unmarshal(value, &fields) == nil:
		for _, field := range item.Fields {
			if stored, known = fillItem(field.Type, fields[field.Name]); !known {
				return fill, false
			}
			copy(fill[field.Offset:], stored)
		}
		return fill, true
	case item.Kind == store.Compound && json.Unmarshal(value, &stored) == nil: // base64
		return fill, copy(fill, stored) == item.Size
	}
	return fill, false
}

func numberBits(item *store.Type, text string) (bits uint64, known bool) {
	if text == "true" {
		return 1, true
	}
	if item.Kind != store.Float || strings.HasPrefix(text, "0x") {
		magnitude, negative := strings.CutPrefix(text, "-")
		bits, err := strconv.ParseUint(magnitude, 0, 64)
		if negative {
			bits = -bits
		}
		return bits, err == nil
	}
	number, err := strconv.ParseFloat(text, 64) // which knows NaN and Infinity
	switch item.Size {
	case 2:
		return 0, err == nil && number == 0
	case 4:
		return uint64(math.Float32bits(float32(number))), err == nil
	default:
		return math.Float64bits(number), err == nil
	}
}
