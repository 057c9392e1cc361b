package main

import "github.com/scmosaic/scmosaic"

// inputFlags is the INPUT argument, with the flags that say how to read it.
type inputFlags struct {
	Path        string `arg:"" name:"input" help:"A sample sheet, or one data file."`
	BatchKey    string `group:"Input:" placeholder:"COLUMN" help:"Split the files into batches by this column of their cells."`
	Genes       string `group:"Input:" placeholder:"GTF|BED" help:"Gene positions and ids: links peaks to genes, and names Ensembl ids."`
	Links       string `group:"Input:" placeholder:"TSV" help:"Pairs of linked features, in two columns headed by modalities."`
	Cells       string `group:"Input:" placeholder:"FILE" help:"Keep only these cells: barcodes, or the columns batch and barcode."`
	Element     string `group:"Input:" placeholder:"NAME" help:"The matrix to read in one data file, such as layers/counts."`
	Values      string `group:"Input:" placeholder:"counts|log" help:"What its values are (default: guessed)."`
	Orientation string `group:"Input:" placeholder:"cells|features" help:"What the rows of a count table are (default: guessed)."`
}

func (f inputFlags) input() scmosaic.Input { return scmosaic.Input(f) }
