package linalg

import (
	"math/rand/v2"
	"testing"
)

func TestPowersOfACovarianceCompose(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 0))
	// With fewer rows than columns, the covariance is singular.
	for _, rows := range []int{3, 50} {
		points := NewDense(rows, 8)
		for i := range points.Data {
			points.Data[i] = float32(random.NormFloat64())
		}
		covariance := Cross(points, points)
		root := Power(covariance, 0.5)
		for name, got := range map[string]*Dense{"root": Product(root, root), "inverse": Product(covariance, Inverse(covariance), covariance)} {
			if e := SquaredDistance(got.Data, covariance.Data) / Dot(covariance.Data, covariance.Data); !(e < 1e-9) {
				t.Errorf("%s of %d rows: relative error %v", name, rows, e)
			}
		}
	}
}
