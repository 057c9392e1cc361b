package main

import "github.com/scmosaic/scmosaic"

// scopeFlags says what signatures, annotate and enrich work on.
type scopeFlags struct {
	inputFlags    `embed:""`
	Out           string `short:"o" required:"" help:"Folder to write; it may be the integration itself." placeholder:"OUT"`
	Modality      string `group:"Features:" help:"Use only this modality." placeholder:"NAME"`
	MinCells      int    `group:"Features:" default:"5" help:"Drop features seen in fewer cells (default: ${default})." placeholder:"N"`
	Features      string `group:"Features:" help:"Keep only the features in this list." placeholder:"FILE"`
	ProteinCoding bool   `group:"Features:" help:"Keep only the genes that the GTF of --genes calls protein-coding."`
}

func (f scopeFlags) scope() scmosaic.Scope {
	if f.MinCells == 0 { // The library takes 0 for its default, and a feature that no cell shows has no place anyway.
		f.MinCells = 1
	}
	return scmosaic.Scope{Input: f.input(), Out: f.Out, Modality: f.Modality, MinCells: f.MinCells, Features: f.Features, ProteinCoding: f.ProteinCoding}
}

// setFlags names a file of sets.
type setFlags struct {
	Sets    string   `group:"Sets:" help:"Sets of genes, antibodies or peaks, as GMT or a table." placeholder:"FILE"`
	Species string   `group:"Sets:" help:"Keep the table's rows of this species." placeholder:"NAME"`
	Tissues []string `group:"Sets:" name:"tissue" help:"Keep the table's rows of these tissues or organs." placeholder:"NAME"`
	MinSize int      `group:"Sets:" help:"Fewest members of a set in the data (default: 3; 10 for cellid and enrich; 1 for antibodies)." placeholder:"N"`
}

func (f setFlags) setOptions() scmosaic.SetOptions { return scmosaic.SetOptions(f) }
