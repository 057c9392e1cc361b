package anndata

import (
	"errors"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// AddObsm writes an array with a row for each cell now, so that it need not be held until [Writer.Finish].
func (w *Writer) AddObsm(name string, array *linalg.Dense) {
	writeArray(dict(w.hdf5.Root(), "obsm"), name, array.Data, array.Rows, array.Cols)
}

// AddObsp does the same for a graph over the cells.
func (w *Writer) AddObsp(name string, graph *linalg.CSR) error {
	matrix := Matrix{parent: dict(w.hdf5.Root(), "obsp"), name: name}
	return errors.Join(matrix.Append(graph), matrix.finish(graph.Rows, graph.Rows))
}
