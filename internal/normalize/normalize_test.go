package normalize

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// normalised returns the non-zeros of a cell that also has some measured zeros and one unmeasured feature.
func normalised(modality string, scale format.Scale, counts []float32, zeros int, typical float32) []float32 {
	matrix := &mosaic.Matrix{
		Scale: scale, Depth: []float32{linalg.Sum(counts)}, Detected: []int32{int32(len(counts))},
		Measured: append(slices.Repeat([]bool{true}, len(counts)+zeros), false),
	}
	values := slices.Clone(counts)
	To(&mosaic.Mosaic{Modalities: []mosaic.Modality{{Name: modality}}}, matrix, typical).Row(0, values)
	return values
}

func TestEachModalityFollowsItsFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var counts []float32
		var depth, logs float64
		for _, count := range rapid.SliceOfN(rapid.IntRange(1, 100_000), 1, 300).Draw(t, "counts") {
			counts, depth, logs = append(counts, float32(count)), depth+float64(count), logs+math.Log1p(float64(count))
		}
		zeros, typical := rapid.IntRange(0, 50).Draw(t, "zeros"), rapid.Float64Range(10, 1e5).Draw(t, "typical")
		for modality, formula := range map[string]func(float64) float64{
			mosaic.RNA:     func(x float64) float64 { return math.Log1p(x * typical / depth) },
			mosaic.Protein: func(x float64) float64 { return math.Log1p(x / math.Exp(logs/float64(len(counts)+zeros))) },
			mosaic.ATAC:    func(float64) float64 { return math.Sqrt(typical / float64(len(counts))) },
		} {
			for i, got := range normalised(modality, format.Counts, counts, zeros, float32(typical)) {
				if want := formula(float64(counts[i])); math.Abs(float64(got)-want) > 1e-4*want+1e-6 {
					t.Fatalf("%s count %v became %v, want %v", modality, counts[i], got, want)
				}
			}
		}
	})
}

func TestLoggedValuesPassThrough(t *testing.T) {
	logged := []float32{0.7, 2.1}
	if got := normalised(mosaic.RNA, format.Logged, logged, 3, 1000); !slices.Equal(got, logged) {
		t.Errorf("got %v", got)
	}
}
