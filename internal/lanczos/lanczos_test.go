package lanczos

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// withSpectrum returns H diag(spectrum) H for a random reflection H, so that the answer is known at any size.
func withSpectrum(n int, spectrum func(i int) float64) *linalg.Dense {
	random, normal := rand.New(rand.NewPCG(1, 2)), linalg.NewDense(1, n)
	for i := range normal.Data {
		normal.Data[i] = float32(random.NormFloat64())
	}
	normal = normal.Unit()
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(spectrum(i))
	}
	reflection := linalg.Identity(n).AddScaled(-2, linalg.Product(normal.T(), normal))
	return linalg.Product(reflection.Clone().ScaleColumns(values), reflection)
}

func TestLeading(t *testing.T) {
	const count, tolerance = 20, 1e-4
	for _, c := range []struct {
		name     string
		n, want  int
		spectrum func(i int) float64
	}{
		{"flat", pieceLength + 7, count, func(i int) float64 { return 2 - float64(i)/1000 }},
		{"repeated", 300, count, func(i int) float64 { return 1 / float64(1+i/4) }},
		{"low rank", 300, 5, func(i int) float64 { return float64(max(5-i, 0)) }},
		{"small", 12, 12, func(i int) float64 { return float64(12 - i) }},
		{"zero", 300, 0, func(int) float64 { return 0 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := withSpectrum(c.n, c.spectrum)
			values, vectors, err := Leading(func(dst, x *linalg.Dense) error {
				linalg.Mul(dst, a, x)
				return nil
			}, c.n, count, tolerance)
			if err != nil || len(values) != c.want {
				t.Fatalf("got %d values and %v, want %d", len(values), err, c.want)
			}
			if c.want == 0 {
				return
			}
			rows, images := vectors.T(), linalg.Product(a, vectors).T()
			for i, value := range values {
				linalg.Axpy(float32(-value), rows.Row(i), images.Row(i))
				if residual := math.Sqrt(float64(linalg.Dot(images.Row(i), images.Row(i)))); residual > 2*tolerance*value || math.Abs(value/c.spectrum(i)-1) > tolerance {
					t.Errorf("value %d is %g with a residual of %g, want %g", i, value, residual, c.spectrum(i))
				}
			}
			for _, excess := range linalg.Product(rows, vectors).AddDiagonal(-1).Data {
				if math.Abs(float64(excess)) > 1e-4 {
					t.Fatalf("the vectors are %g from orthonormal", excess)
				}
			}
		})
	}
}

func TestOperatorsErrorIsReturned(t *testing.T) {
	failure := errors.New("unreadable")
	for _, n := range []int{10, 1000} {
		if _, _, err := Leading(func(_, _ *linalg.Dense) error { return failure }, n, 5, 1e-3); !errors.Is(err, failure) {
			t.Errorf("size %d: got %v", n, err)
		}
	}
}
