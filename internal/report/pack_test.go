package report

import (
	"bytes"
	"compress/flate"
	"io"
	"math"
	"testing"

	"pgregory.net/rapid"
)

// unpack is the plain reading of [Packed].
func unpack(t rapid.TB, p *Packed) []float64 {
	codes, err := io.ReadAll(flate.NewReader(bytes.NewReader(p.Data)))
	if err != nil {
		t.Fatal(err)
	}
	values := make([]float64, len(codes)/p.Width)
	for i := range values {
		code := int(codes[i])
		if p.Width == Fine {
			code += 256 * int(codes[len(values)+i])
		}
		if values[i] = p.Min + float64(code-1)*p.Step; code == 0 {
			values[i] = math.NaN()
		}
	}
	return values
}

func TestPackRoundsToTheNearestStep(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-1e9, 1e9), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.MaxFloat64}))
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(value).Draw(t, "values")
		packed := Pack(values, rapid.IntRange(Coarse, Fine).Draw(t, "width"))
		for i, got := range unpack(t, packed) {
			if finite := math.Abs(values[i]) <= math.MaxFloat32; finite == math.IsNaN(got) || finite && math.Abs(got-values[i]) > 0.501*packed.Step {
				t.Fatalf("%v came back as %v, with a step of %v", values[i], got, packed.Step)
			}
		}
	})
}

func TestPackKeepsCodesExact(t *testing.T) {
	for width, largest := range map[int]float32{Coarse: 254, Fine: 65534} {
		values := []float32{0, 7, largest}
		for i, got := range unpack(t, Pack(values, width)) {
			if got != float64(values[i]) {
				t.Errorf("%v came back as %v", values[i], got)
			}
		}
	}
}
