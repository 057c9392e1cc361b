package frame

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Kind says what a column holds, and so how it is stored in a file.
type Kind uint8

// Category and Text columns use Codes and Levels; the others use Numbers.
const (
	Category Kind = iota // few distinct strings, such as cluster names
	Text                 // strings that seldom repeat, such as barcodes
	Float
	Integer
	Boolean // 0 or 1
)

// Column is one named column of a [Frame].
type Column struct {
	Name    string
	Kind    Kind
	Codes   []int32 // each row's index into Levels; -1 is missing
	Levels  []string
	Numbers []float64 // NaN is missing
}

// Strings makes a Category or Text column, with levels in order of first appearance.
func Strings(name string, kind Kind, values []string) Column {
	c := Column{Name: name, Kind: kind, Codes: make([]int32, len(values))}
	codes := map[string]int32{}
	for i, value := range values {
		// Values that begin without a repeat are most likely names, and growing the map would take most of the time.
		if i == 256 && len(codes) == i {
			names := make(map[string]int32, len(values))
			maps.Copy(names, codes)
			codes, c.Levels = names, slices.Grow(c.Levels, len(values)-i)
		}
		code, seen := codes[value]
		if !seen {
			code = int32(len(c.Levels))
			codes[value] = code
			c.Levels = append(c.Levels, value)
		}
		c.Codes[i] = code
	}
	return c
}

// Numbers makes a Float or Integer column.
func Numbers[T ~int | ~int32 | ~int64 | ~float32 | ~float64](name string, kind Kind, values []T) Column {
	c := Column{Name: name, Kind: kind, Numbers: make([]float64, len(values))}
	for i, value := range values {
		c.Numbers[i] = float64(value)
	}
	return c
}

// Flags makes a Boolean column.
func Flags(name string, values []bool) Column {
	c := Column{Name: name, Kind: Boolean, Numbers: make([]float64, len(values))}
	for i, value := range values {
		if value {
			c.Numbers[i] = 1
		}
	}
	return c
}

// IsNumeric reports whether the values are in Numbers.
func (c *Column) IsNumeric() bool { return c.Kind >= Float }

// Len returns the number of rows.
func (c *Column) Len() int { return len(c.Codes) + len(c.Numbers) }

// At returns a row's value as text, or "" if it is missing.
func (c *Column) At(row int) string {
	switch {
	case !c.IsNumeric() && c.Codes[row] >= 0:
		return c.Levels[c.Codes[row]]
	case !c.IsNumeric() || math.IsNaN(c.Numbers[row]):
		return ""
	case c.Kind == Boolean:
		return strconv.FormatBool(c.Numbers[row] != 0)
	default:
		return strconv.FormatFloat(c.Numbers[row], 'f', -1, 64)
	}
}

// Take returns the given rows as a new column.
func (c *Column) Take(rows []int32) Column {
	return Column{c.Name, c.Kind, linalg.Pick(c.Codes, rows), c.Levels, linalg.Pick(c.Numbers, rows)}
}
