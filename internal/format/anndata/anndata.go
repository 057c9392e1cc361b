// Package anndata reads and writes AnnData and MuData, the formats of scanpy and muon.
//
// It reads every layout since anndata 0.6, from HDF5 or Zarr, and writes the
// current one to HDF5. See https://anndata.readthedocs.io/en/stable/fileformat-prose.html.
package anndata

import (
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Data is all of an AnnData but its matrix X, which is streamed.
type Data struct {
	// Obs describes the cells and Var the features. Var may be nil if there is no X.
	Obs, Var   *frame.Frame
	Obsm, Varm map[string]*linalg.Dense
	Obsp       map[string]*linalg.CSR
	// Uns holds strings, booleans, numbers, slices of these, and maps like itself.
	// Numbers are read back as int or float64. A *frame.Frame is written, but not read back.
	Uns map[string]any
}

// The attributes that say how an element is stored.
const (
	encodingType    = "encoding-type"
	encodingVersion = "encoding-version"
)
