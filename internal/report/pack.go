package report

import (
	"bytes"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Packed is an array rounded to codes of Width bytes and deflated. Code 0 is a
// missing value, and code c stands for Min + (c-1) Step. All low bytes come
// before all high bytes, which are alike and so compress well.
type Packed struct {
	Width int     `json:"width"`
	Min   float64 `json:"min"`
	Step  float64 `json:"step"`
	Data  []byte  `json:"data"`
}

// The widths of codes. One byte is finer than the eye is on a colour ramp.
const (
	Coarse = 1
	Fine   = 2
)

// Pack rounds values to codes of the given width. Whole numbers stay exact if
// their range allows, and values that are no finite float32 become missing.
func Pack[T float32 | float64](values []T, width int) *Packed {
	low, high, whole := math.Inf(1), math.Inf(-1), true
	for _, value := range values {
		if v := float64(value); math.Abs(v) <= math.MaxFloat32 {
			if v < low {
				low = v
			}
			if v > high {
				high = v
			}
			whole = whole && v == math.Trunc(v)
		}
	}
	packed := &Packed{Width: width, Step: 1}
	if steps := float64(int(1)<<(8*width) - 2); low <= high {
		packed.Min = low
		if step := (high - low) / steps; step > 1 || step > math.SmallestNonzeroFloat32 && !whole {
			packed.Step = step
		}
	}
	codes, scale := make([]byte, width*len(values)), 1/packed.Step
	for i, value := range values {
		if v := float64(value); math.Abs(v) <= math.MaxFloat32 {
			code := int((v-packed.Min)*scale + 1.5)
			if codes[i] = byte(code); width == Fine {
				codes[len(values)+i] = byte(code >> 8)
			}
		}
	}
	packed.Data = deflate(codes)
	return packed
}

// Cells come in no useful order, so looking for repeats gains little over Huffman coding alone.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.HuffmanOnly) // The level is valid.
	return w
}}

func deflate(data []byte) []byte {
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	var out bytes.Buffer
	w.Reset(&out)
	_, _ = w.Write(data) // Writing to memory cannot fail.
	_ = w.Close()
	return out.Bytes()
}

// PackAxis packs one coordinate of some points.
func PackAxis(points *linalg.Dense, axis int) *Packed {
	values := make([]float32, points.Rows)
	for i := range values {
		values[i] = points.Row(i)[axis]
	}
	return Pack(values, Fine)
}
