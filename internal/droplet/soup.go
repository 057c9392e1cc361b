package droplet

import (
	"context"
	"math"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// ridge keeps a chance pair of counts in one rare feature from deciding the test.
	ridge = 1e-3
	// slack is the distance from the soup that empty droplets reach by being overdispersed.
	slack = 0.05
	// significance is in standard deviations, and high because many thousands of barcodes are tested.
	significance = 5
)

// soup is the composition p of the ambient counts.
type soup struct {
	shares []float64
	// constant is Σ p²/(p+ridge), and deviation is sqrt(2 Σ p²/(p+ridge)²).
	constant, deviation float64
}

// newSoup pools the rows that are surely empty.
func newSoup(ctx context.Context, counts linalg.RowSource, isEmpty func(row int) bool) (*soup, error) {
	_, features := counts.Dims()
	s, total := &soup{shares: make([]float64, features)}, 0.0
	err := linalg.Stream(ctx, counts, nil, func(_, first int, block *linalg.CSR) error {
		for i := range block.Rows {
			if !isEmpty(first + i) {
				continue
			}
			columns, values := block.Row(i)
			for j, column := range columns {
				s.shares[column] += float64(values[j])
				total += float64(values[j])
			}
		}
		return nil
	})
	variance := 0.0
	for i := range s.shares {
		p := s.shares[i] / max(total, 1)
		s.shares[i] = p
		s.constant += p * p / (p + ridge)
		variance += 2 * p * p / ((p + ridge) * (p + ridge))
	}
	s.deviation = math.Sqrt(variance)
	return s, err
}

// rejects reports whether a barcode's counts x, which sum to n, are unlike the soup. The statistic
//
//	Σ ((x - np)² - x) / (n² (p + ridge))
//
// estimates a chi-squared distance without bias (Valiant and Valiant 2017, doi:10.1137/151002526).
// For Poisson counts from the soup its mean is 0 and its standard deviation is deviation/n.
func (s *soup) rejects(columns []int32, values []float32) bool {
	var n, pairs, overlap float64
	for i, column := range columns {
		x, p := float64(values[i]), s.shares[column]
		n += x
		pairs += x * (x - 1) / (p + ridge)
		overlap += x * p / (p + ridge)
	}
	return pairs/(n*n)-2*overlap/n+s.constant > slack+significance*s.deviation/n
}
