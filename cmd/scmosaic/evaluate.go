package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"

	"github.com/scmosaic/scmosaic"
)

type evaluateCommand struct {
	Result    string `arg:"" help:"Folder of an integration, or any .h5ad file."`
	Label     string `help:"Column of the cells with their known types." required:"" placeholder:"COLUMN"`
	BatchKey  string `help:"Column of the cells with their batches (default: batch)." placeholder:"COLUMN"`
	Embedding string `help:"Array in obsm to score (default: X_scmosaic)." placeholder:"KEY"`
	JSON      bool   `help:"Print one JSON object."`
}

func (*evaluateCommand) Help() string {
	return `Scores an integration, ours or another tool's, against known cell types. For every measure 1 is best.
Those that do not apply, such as transfer with a single batch, are left out.

Examples:

	scmosaic evaluate out --label cell_type
	scmosaic evaluate harmony.h5ad --label cell_type --embedding X_pca_harmony --batch-key donor`
}

func (c *evaluateCommand) Run(ctx context.Context, g *globals) error {
	scores, err := scmosaic.Evaluate(ctx, scmosaic.EvaluateOptions{
		Path: c.Result, Label: c.Label, BatchKey: c.BatchKey, Embedding: c.Embedding, Seed: g.Seed,
	})
	if err != nil {
		return err
	}
	values := map[string]float64{}
	for _, measure := range []struct {
		name, meaning string
		value         float64
	}{
		{"transfer", "accuracy of label transfer between batches", scores.Transfer},
		{"f1", "the same, with rare types counting fully", scores.F1},
		{"mixing", "mixing of batches within each type", scores.Mixing},
		{"apart", "separation of the types that some batches lack", scores.Apart},
		{"gc", "graph connectivity of each type", scores.Connectivity},
		{"ari", "adjusted Rand index of the clusters, at the best resolution", scores.ARI},
		{"nmi", "normalised mutual information, at the best resolution", scores.NMI},
	} {
		if math.IsNaN(measure.value) {
			continue
		}
		if values[measure.name] = math.Round(measure.value*1e4) / 1e4; !c.JSON {
			fmt.Printf("%-8s  %.3f  %s\n", measure.name, measure.value, measure.meaning)
		}
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(values)
	}
	return nil
}
