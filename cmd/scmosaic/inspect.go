package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/scmosaic/scmosaic"
)

type inspectCommand struct {
	inputFlags
	JSON bool `help:"Print JSON. This also reads and checks all values, for their sums."`
}

func (*inspectCommand) Help() string {
	return `Prints the grid of batches and modalities, how well features and barcodes overlap, everything that would be guessed or dropped, and what would stop integrate. It reads only names, and writes nothing.

Example:

	scmosaic inspect samples.csv --genes genes.gtf.gz`
}

func (c *inspectCommand) Run(ctx context.Context) error {
	found, err := scmosaic.Inspect(ctx, scmosaic.InspectOptions{Input: c.input(), Sums: c.JSON})
	if err != nil {
		return err
	}
	if c.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(found)
	}
	return printInspection(found)
}

func printInspection(found *scmosaic.Inspection) error {
	fmt.Println(found.Grid)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, "batch\tmodality\tvalues\tpaired cells\tshared features\tfile")
	for _, m := range found.Matrices {
		fmt.Fprintf(w, "%s\t%s\t%s\t%d of %d\t%d of %d\t%s\n", m.Batch, m.Modality, m.Values,
			m.PairedCells, m.Cells, m.SharedFeatures, m.Features, strings.TrimSpace(m.Path+" "+m.Element))
	}
	fmt.Fprintln(w, "\nmodality\tbatches\tfeatures in any\tin all")
	for _, m := range found.Modalities {
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\n", m.Name, m.Batches, m.Features, m.CommonFeatures)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if len(found.Notes) > 0 {
		fmt.Printf("\nNotes:\n- %s\n", strings.Join(found.Notes, "\n- "))
	}
	for _, problem := range found.Problems {
		fmt.Printf("\nintegrate would refuse this: %s\n", problem)
	}
	if len(found.Problems) == 0 {
		fmt.Printf("\nintegrate needs about %s of memory and %s of disk.\n", humanize.Bytes(found.Memory), humanize.Bytes(found.Disk))
	}
	return nil
}
