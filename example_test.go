package scmosaic_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// This takes the demo's files through an integration of its own, to tables for edgeR and a file for muon.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	demo, err := scmosaic.Demo(ctx, dir, 0)
	check(err)

	out, sums := filepath.Join(dir, "out"), filepath.Join(dir, "sums")
	check(scmosaic.Integrate(ctx, scmosaic.IntegrateOptions{Path: demo.Path, Out: out, DropFlagged: true}))
	column, err := scmosaic.Cluster(ctx, scmosaic.ClusterOptions{Result: out, Resolution: 0.2})
	check(err)
	check(scmosaic.Pseudobulk(ctx, scmosaic.PseudobulkOptions{Result: out, Output: sums, GroupBy: column}))
	check(scmosaic.Export(ctx, scmosaic.ExportOptions{Result: out, Output: filepath.Join(dir, "study.h5mu")}))

	tables, err := filepath.Glob(filepath.Join(sums, "*.counts.tsv"))
	check(err)
	for _, table := range tables {
		fmt.Println(filepath.Base(table), "by", column)
	}
	// Output:
	// adt.counts.tsv by leiden_0.2
	// atac.counts.tsv by leiden_0.2
	// rna.counts.tsv by leiden_0.2
}

func ExampleInspect() {
	found, err := scmosaic.Inspect(context.Background(), scmosaic.InspectOptions{Path: "testdata/counts.csv", Sums: true})
	check(err)
	for _, matrix := range found.Matrices {
		fmt.Printf("%s: %d cells, %d features, %.0f counts\n", matrix.Modality, matrix.Cells, matrix.Features, matrix.Sum)
	}
	// Output: rna: 3 cells, 4 features, 40 counts
}

// Mistakes in the input can be told from other failures.
func ExampleIntegrate_badInput() {
	options := scmosaic.IntegrateOptions{Path: "testdata/counts.csv", Out: "out", Resolution: -1}
	if err := scmosaic.Integrate(context.Background(), options); errors.Is(err, scmosaic.ErrInput) {
		fmt.Println(err)
	}
	// Output: --resolution must be a positive number, not -1
}
