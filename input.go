package scmosaic

import (
	"github.com/scmosaic/scmosaic/internal/format/source"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// Input names the data of a run, and says how to read them. Only Path is needed.
type Input struct {
	// Path is a sample sheet or one data file.
	Path string `json:"path"`
	// BatchKey names a column of the files' cells by which they are split into batches.
	BatchKey string `json:"batch_key,omitempty"`
	// Genes is a GTF or BED file, by which peaks are linked to genes and gene ids are named.
	Genes string `json:"genes,omitempty"`
	// Links is a table of linked features, with two columns headed by modalities.
	Links string `json:"links,omitempty"`
	// Cells lists the cells to keep: barcodes, or the columns batch and barcode.
	Cells string `json:"cells,omitempty"`

	// Element, Values and Orientation overrule the guesses about one data file,
	// as the columns of these names do in a sample sheet.
	Element     string `json:"element,omitempty"`
	Values      string `json:"values,omitempty"`
	Orientation string `json:"orientation,omitempty"`
}

func (in Input) options() mosaic.Options {
	return mosaic.Options{
		BatchKey: in.BatchKey, Genes: in.Genes, Links: in.Links, Cells: in.Cells,
		Source: source.Options{Element: in.Element, Values: in.Values, Orientation: in.Orientation},
	}
}
