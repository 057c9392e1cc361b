package mosaic

import (
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// checkRow returns the sum of a row and whether it has a negative value, which
// only a signed matrix may. It refuses NaN and infinity.
func (in *input) checkRow(row int32, index []int32, value []float32, signed bool) (total float64, negative bool, err error) {
	if total, negative = sum(value); math.Abs(total) <= math.MaxFloat32 && (signed || !negative) {
		return total, negative, nil
	}
	i := slices.IndexFunc(value, func(v float32) bool { return !(v >= 0 || v < 0 && signed) || math.IsInf(float64(v), 0) })
	if i < 0 { // each is finite, but not their sum
		i = slices.Index(value, slices.Max(value))
	}
	rule := "counts must be finite and not negative"
	if signed {
		rule = "values must be finite"
	}
	return 0, false, fault.Inputf("%s: cell %q has the value %v for the feature %q; %s, so correct it or remove the cell or feature",
		in.path, in.Cells.Index[row], value[i], in.Features.Index[index[i]], rule)
}

// sum also reports whether a sign bit is set. NaN and infinity show in the total.
func sum(values []float32) (total float64, negative bool) {
	var other float64 // two chains of additions run side by side
	var signs uint32
	for ; len(values) >= 4; values = values[4:] {
		total += float64(values[0]) + float64(values[1])
		other += float64(values[2]) + float64(values[3])
		signs |= math.Float32bits(values[0]) | math.Float32bits(values[1]) | math.Float32bits(values[2]) | math.Float32bits(values[3])
	}
	for _, value := range values {
		total += float64(value)
		signs |= math.Float32bits(value)
	}
	return total + other, signs>>31 != 0
}
