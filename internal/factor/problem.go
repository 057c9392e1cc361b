// Package factor fits a low-rank model to a grid of sparse matrices with gaps:
//
//	X_gm ≈ C_g W_mᵀ + biases
//
// The cell factors C_g are shared by a group's modalities, and the loadings W_m
// by a modality's groups. The biases are a centring, which folds into the
// products as terms of rank one, so X stays sparse and a sweep costs its
// non-zeros times [Rank].
package factor

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Rank is the number of columns of all factors and loadings.
const Rank = 32

// PieceRows is the number of rows in each piece of a [Block] but the last.
const PieceRows = 256

// Problem is what [Solve] fits.
type Problem struct {
	// Groups lists the blocks of each set of cells that share their modalities.
	Groups [][]*Block
	// Factors is how many of the [Rank] columns to use. The rest stay zero.
	Factors int
	// Prior is the precision of a normal prior on cell factors, relative to the
	// noise. With 0 the fit is least squares. With more it is probabilistic PCA
	// (Tipping and Bishop 1999), in which a cell shrinks to zero along
	// directions that its features cannot see.
	Prior  float32
	Sweeps int
	// Rough lets the early sweeps of a large problem see only some of its cells.
	Rough bool
	Seed  uint64
	// Start holds loadings from which to carry on, or is nil.
	Start []*linalg.Dense
}

// Block is one group's matrix in one modality. The fit sees
//
//	(X - 1 Meanᵀ) (I - 1 Profileᵀ)
//
// so each feature loses its mean, and each cell a multiple of Profile.
type Block struct {
	// Modality numbers the loadings, from zero without gaps.
	Modality int
	Pieces   []*linalg.CSR
	// Measured marks the features that the block has. The others have no entries, Mean or Profile.
	Measured []bool
	Mean     []float32
	// Profile sums to 1, or is nil if cells have no bias.
	Profile []float32
	// Weight multiplies the block's squared residuals.
	Weight float32
}

// Rows returns the number of cells.
func (b *Block) Rows() int {
	return (len(b.Pieces)-1)*PieceRows + b.Pieces[len(b.Pieces)-1].Rows
}

// centring returns the 2 x features matrix R for which the centred block is X - Lᵀ R.
func (b *Block) centring() *linalg.Dense {
	right := linalg.NewDense(2, len(b.Mean))
	copy(right.Row(0), b.Mean)
	copy(right.Row(1), b.Profile)
	return right
}

// cellTerms returns, for each piece, its part of the L of [Block.centring].
func (b *Block) cellTerms() []*linalg.Dense {
	terms, meanSum := make([]*linalg.Dense, len(b.Pieces)), linalg.Sum(b.Mean)
	for p, piece := range b.Pieces {
		terms[p] = linalg.NewDense(2, piece.Rows)
		for i := range piece.Rows {
			terms[p].Row(0)[i] = 1
			if _, values := piece.Row(i); b.Profile != nil {
				terms[p].Row(1)[i] = linalg.Sum(values) - meanSum
			}
		}
	}
	return terms
}

// band is a set of one modality's features that the same blocks measure, so one system solves them all.
type band struct {
	features []int32
	blocks   []int
}

func (b band) unbroken() bool {
	return int(b.features[len(b.features)-1]-b.features[0]) == len(b.features)-1
}

// rowsOf returns the band's rows of d: a view if the band is unbroken, and otherwise a copy.
func (b band) rowsOf(d *linalg.Dense) *linalg.Dense {
	if first := int(b.features[0]); b.unbroken() {
		return d.Slice(first, first+len(b.features))
	}
	return d.Take(b.features)
}

// bandFeatures bounds a band, so that a modality without gaps still makes work for all threads.
const bandFeatures = 4096

func findBands(blocks []*Block) []band {
	var bands []band
	open, key := map[string]int{}, make([]byte, len(blocks))
	for feature := range blocks[0].Measured {
		for i, block := range blocks {
			if key[i] = 0; block.Measured[feature] {
				key[i] = 1
			}
		}
		at, seen := open[string(key)]
		if !seen || len(bands[at].features) == bandFeatures {
			at, bands = len(bands), append(bands, band{})
			open[string(key)] = at
			for i, has := range key {
				if has == 1 {
					bands[at].blocks = append(bands[at].blocks, i)
				}
			}
		}
		bands[at].features = append(bands[at].features, int32(feature))
	}
	return slices.DeleteFunc(bands, func(b band) bool { return len(b.blocks) == 0 })
}
