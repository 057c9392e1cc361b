// Package format defines what every reader of counts returns. Its subpackages
// turn bytes into values and back, and know no science.
package format

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Scale says what a matrix's values are.
type Scale uint8

// The scales that values come on.
const (
	Counts Scale = iota // whole or fractional
	Logged              // already normalised and log-transformed
	Signed              // centred or scaled, like motif deviations
)

// IDColumn is the column of [Matrix.Features] that holds stable ids, such as Ensembl's.
const IDColumn = "gene_ids"

// Matrix is one cells x features matrix in a file. Opening it reads the names; Scan reads the values.
type Matrix struct {
	// Element is the place in the file, such as "layers/counts", or "" if there is only one.
	Element string
	// Modality is "rna", "atac", "adt", another name that the file gives, or "" if it gives no hint.
	Modality string
	Scale    Scale
	// Cells is indexed by barcode and Features by name. Names may repeat.
	Cells, Features *frame.Frame
	// NonZeros is an estimate, or 0 if there is none without reading the values.
	NonZeros int
	// Notes lists what was guessed or passed over, in words for the user.
	Notes []string
	// Scan yields all rows in order, in valid blocks with rising columns and no
	// stored zeros. The receiver may change a block, but not keep it. Temporary
	// files go in the folder scratch, which the caller removes in the end.
	Scan func(ctx context.Context, scratch string, yield func(block *linalg.CSR) error) error
}
