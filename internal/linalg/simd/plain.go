package simd

import "math"

// The plain kernels define what the vector ones compute, and run on processors without them.

func dotPlain(a, b []float32) float32 {
	var sum float32
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func squaredDistancePlain(a, b []float32) float32 {
	var sum float32
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

func axpyPlain(alpha float32, x, y []float32) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scalePlain(alpha float32, x []float32) {
	for i := range x {
		x[i] *= alpha
	}
}

func log1pPlain(values []float32, scale float32) {
	for i, v := range values {
		values[i] = float32(math.Log1p(float64(scale * v)))
	}
}

func expPlain(values []float32) {
	for i, v := range values {
		values[i] = float32(math.Exp(float64(v)))
	}
}

func gatherPlain(dst []float32, index []int32, value, rows []float32) {
	clear(dst)
	for j, row := range index {
		axpyPlain(value[j], rows[int(row)*len(dst):][:len(dst)], dst)
	}
}

func scatterPlain(src []float32, index []int32, value, rows []float32) {
	for j, row := range index {
		axpyPlain(value[j], src, rows[int(row)*len(src):])
	}
}

func tilePlain(out []float32, width int, left []float32, starts *[TileRows]int, step int, panels []float32, depth int) {
	for column := 0; column < width; column += PanelWidth {
		panel := panels[column*(depth+1):]
		for r, start := range starts {
			sums := out[r*width+column:][:PanelWidth]
			copy(sums, panel)
			for d := range depth {
				axpyPlain(left[start+d*step], panel[(d+1)*PanelWidth:][:PanelWidth], sums)
			}
		}
	}
}

func keepLowestPlain(list []Key, scores []float32, ids []int32) {
	last := len(list) - 1
	for lo := 0; lo < len(scores); lo += PanelWidth {
		limit := list[last].Score()
		for j := lo; j < lo+PanelWidth; j++ {
			if !(scores[j] < limit) {
				continue
			}
			key := NewKey(scores[j], ids[j])
			for i := last; i >= 0 && list[i] > key; i-- {
				if i < last {
					list[i+1] = list[i]
				}
				list[i] = key
			}
		}
	}
}

func lowerPlain(best []float32, ids []int32, scores []float32, offset float32, id int32) {
	for i := range best {
		if score := scores[i] + offset; score < best[i] {
			best[i], ids[i] = score, id
		}
	}
}

func nudgePlain(x, y, px, py []float32, f *Force) {
	for i := range x {
		dx, dy := x[i]-px[i], y[i]-py[i]
		squared := dx*dx + dy*dy
		strength := f.Gain / ((f.Base + f.Slope*squared) * (1 + squared))
		x[i] += min(max(strength*dx, -f.Limit), f.Limit)
		y[i] += min(max(strength*dy, -f.Limit), f.Limit)
	}
}
