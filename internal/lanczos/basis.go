package lanczos

import (
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// pieceLength is not a power of two, so that the rows of a piece fall in different cache sets.
const pieceLength = 1040

// basis holds orthonormal vectors, cut into pieces on which threads work apart.
type basis struct {
	length, size int
	// pieces[p] has a row for each vector, with its elements from p*pieceLength on.
	pieces []*linalg.Dense
}

func newBasis(length, capacity int) *basis {
	b := &basis{length: length}
	for lo := 0; lo < length; lo += pieceLength {
		b.pieces = append(b.pieces, linalg.NewDense(capacity, min(pieceLength, length-lo)))
	}
	return b
}

// each calls body, concurrently, with every piece and the matching rows of a matrix whose columns are vectors.
func (b *basis) each(columns *linalg.Dense, body func(p int, piece, rows *linalg.Dense)) {
	parallel.Ranges(b.length, pieceLength, func(_, lo, hi int) {
		body(lo/pieceLength, b.pieces[lo/pieceLength], columns.Slice(lo, hi))
	})
}

// add appends the columns of block.
func (b *basis) add(block *linalg.Dense) {
	b.each(block, func(_ int, piece, rows *linalg.Dense) { transpose(piece.Slice(b.size, b.size+Width), rows) })
	b.size += Width
}

// columns returns the first count vectors as the columns of a matrix.
func (b *basis) columns(count int) *linalg.Dense {
	vectors := linalg.NewDense(b.length, count)
	b.each(vectors, func(_ int, piece, rows *linalg.Dense) { transpose(rows, piece.Slice(0, count)) })
	return vectors
}

func transpose(dst, src *linalg.Dense) {
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Cols+i] = v
		}
	}
}

// remove takes from block its components along the vectors from first on, and returns them.
func (b *basis) remove(block *linalg.Dense, first int) *linalg.Dense {
	parts := make([]*linalg.Dense, len(b.pieces))
	b.each(block, func(p int, piece, rows *linalg.Dense) {
		parts[p] = linalg.NewDense(b.size-first, Width)
		linalg.Mul(parts[p], piece.Slice(first, b.size), rows)
	})
	components := linalg.NewDense(b.size-first, Width)
	for _, part := range parts {
		linalg.Axpy(-1, part.Data, components.Data)
	}
	b.each(block, func(_ int, piece, rows *linalg.Dense) { linalg.TMulAdd(rows, piece.Slice(first, b.size), components) })
	linalg.Scale(-1, components.Data)
	return components
}

// rotate replaces the vectors by the combinations of them in the columns of coefficients.
func (b *basis) rotate(coefficients *linalg.Dense) {
	parallel.For(len(b.pieces), func(p int) {
		rotated := linalg.NewDense(coefficients.Cols, b.pieces[p].Cols)
		linalg.TMulAdd(rotated, coefficients, b.pieces[p].Slice(0, b.size))
		copy(b.pieces[p].Data, rotated.Data)
	})
	b.size = coefficients.Cols
}
