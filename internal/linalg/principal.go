package linalg

import "math/rand/v2"

// principalSample is enough points to find the leading axes.
const principalSample = 4096

// Principal describes the spread of some points.
type Principal struct {
	Centre []float32
	// Axes has a row of unit length for each axis, by falling variance.
	Axes      *Dense
	Variances []float64
}

// PrincipalAxes finds the principal axes of a sample of the points.
func PrincipalAxes(points *Dense, random *rand.Rand) (*Principal, error) {
	sample := points.Take(Sample(points.Rows, principalSample, random))
	centre := sample.Mean()
	sample.Shift(-1, centre)
	variances, vectors, err := SymmetricEigen(Cross(sample, sample).Mat())
	if err != nil {
		return nil, err
	}
	for i := range variances {
		variances[i] /= float64(sample.Rows)
	}
	return &Principal{centre, FromMat(vectors.T()), variances}, nil
}
