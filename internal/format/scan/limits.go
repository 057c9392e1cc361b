package scan

import "fmt"

// MaxNames is the most cells, and the most features, in one matrix. It leaves
// room for every barcode of a raw matrix and for a genome in 100-base tiles.
const MaxNames = 200_000_000

// CheckShape returns an error if a matrix is past the limits.
func CheckShape(rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) > MaxNames {
		return fmt.Errorf("a shape of %d x %d is negative or past the limit of %d a side", rows, cols, MaxNames)
	}
	return nil
}

// MaxLineBytes is the longest line of text: enough for a header of ten million barcodes.
const MaxLineBytes = 256 << 20
