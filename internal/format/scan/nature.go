package scan

import (
	"maps"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
)

// Nature is what a sample of values looks like, from the most to the least useful.
type Nature uint8

// The natures that [Judge] tells apart.
const (
	Whole      Nature = iota // counts
	Fractional               // estimated or corrected counts, or counts per million
	Logged
	Signed
	Empty
)

// sampleSize is about how many values are read to judge a matrix.
const sampleSize = 1 << 16

// maxLog bounds log-normalised values: log2 of counts per million stays under it.
const maxLog = 20

// Judge tells counts from logged and from scaled values. Values that no scale
// allows, and the stray negative among counts, do not sway it: whoever reads
// the whole matrix refuses those by name.
func Judge(sample []float32) Nature {
	var seen, whole, round, negative, above int
	largest, unit := 0.0, smallest(sample)
	for _, single := range sample {
		value := float64(single)
		if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		seen++
		largest = max(largest, value)
		if value < 0 {
			negative++
		} else if value > unit {
			above++
		}
		if value == math.Trunc(value) {
			whole++
		}
		// Shared reads give halves and quarters, and rescaled counts give multiples of one value. Logarithms do neither.
		if steps := value / unit; 4*value == math.Trunc(4*value) || unit > 0.1 && steps > 1.5 && math.Abs(steps-math.Round(steps)) < 1e-5 {
			round++
		}
	}
	switch {
	case seen == 0:
		return Empty
	case whole == seen:
		return Whole
	case negative > seen/100 && 2*round < seen:
		return Signed
	case largest <= maxLog && 4*round < above:
		return Logged
	default:
		return Fractional
	}
}

func smallest(sample []float32) float64 {
	least := math.Inf(1)
	for _, value := range sample {
		if value > 0 {
			least = min(least, float64(value))
		}
	}
	return least
}

// Scale returns the scale on which such values are used.
func (n Nature) Scale() format.Scale {
	return [...]format.Scale{format.Counts, format.Counts, format.Logged, format.Signed, format.Counts}[n]
}

func (n Nature) String() string {
	return [...]string{"counts", "fractional values", "log-normalised values", "scaled values", "only zeros"}[n]
}

var guesses = map[Nature]string{
	Fractional: "the values are fractional, and are taken as counts",
	Logged:     "the values look log-normalised, and are not normalised again",
	Signed:     "the values look scaled, as some are negative",
}

// Notes says what a reader made of such values, unless they are plain counts.
func (n Nature) Notes() []string {
	if guess, found := guesses[n]; found {
		return []string{guess}
	}
	return nil
}

// IsGuess reports whether a note came from [Nature.Notes].
func IsGuess(note string) bool { return slices.Contains(slices.Collect(maps.Values(guesses)), note) }
