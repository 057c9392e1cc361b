package factor

import "github.com/scmosaic/scmosaic/internal/linalg"

// Times returns the centred block times a matrix with a row for each feature.
func (b *Block) Times(loadings *linalg.Dense) *linalg.Dense {
	product, centred := linalg.NewDense(b.Rows(), loadings.Cols), linalg.Product(b.centring(), loadings).Scale(-1)
	for i, terms := range b.cellTerms() {
		rows := product.Slice(i*PieceRows, i*PieceRows+terms.Cols)
		linalg.SparseMul(rows, b.Pieces[i], loadings)
		linalg.TMulAdd(rows, terms, centred)
	}
	return product
}

// AddTransposedTimes adds to sum the transpose of the centred block times a matrix with a row for each cell.
func (b *Block) AddTransposedTimes(sum, factors *linalg.Dense) {
	biases := linalg.NewDense(2, factors.Cols)
	for i, terms := range b.cellTerms() {
		rows := factors.Slice(i*PieceRows, i*PieceRows+terms.Cols)
		linalg.SparseTMulAdd(sum, b.Pieces[i], rows)
		biases.AddScaled(-1, linalg.Product(terms, rows))
	}
	linalg.TMulAdd(sum, b.centring(), biases)
}

// SquaredLengths returns that of each row of the centred block.
func (b *Block) SquaredLengths() []float32 {
	right := b.centring()
	gram, lengths := linalg.NewDense(2, 2), make([]float32, 0, b.Rows())
	linalg.MulT(gram, right, right)
	means, profile := right.Row(0), right.Row(1)
	for i, terms := range b.cellTerms() {
		for row, bias := range terms.Row(1) {
			length := gram.Data[0] + bias*(2*gram.Data[1]+bias*gram.Data[3])
			features, values := b.Pieces[i].Row(row)
			for j, feature := range features {
				length += values[j] * (values[j] - 2*(means[feature]+bias*profile[feature]))
			}
			lengths = append(lengths, length)
		}
	}
	return lengths
}
