package scmosaic

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

var caseSeed = flag.Uint64("seed", 0, "seed of the benchmark's splits, and of the runs on them")

// benchCase is one of the benchmark's cases of real data.
type benchCase struct {
	dir   string
	truth map[cellID]cellTruth
	cells []cellID
}

type cellID struct{ batch, barcode string }

// cellTruth holds a cell's label and, where pairs were hidden, the number that it shares with its partner.
type cellTruth struct{ label, pair string }

func idOf(obs *frame.Frame, cell int) cellID {
	return cellID{obs.Column("batch").At(cell), obs.Column("barcode").At(cell)}
}

// cutCases makes the named cases, and returns the folder that holds them.
func cutCases(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Python(t, append([]string{testenv.Shared(t, "bench/cases.py"), fmt.Sprint("--seed=", *caseSeed), dir}, names...)...)
	return dir
}

func readCase(t *testing.T, dir string) *benchCase {
	t.Helper()
	truth, err := table.Read(filepath.Join(dir, "truth.tsv"))
	testenv.Must(t, err)
	c, header := &benchCase{dir: dir, truth: map[cellID]cellTruth{}}, truth.Rows[0]
	for _, row := range truth.Rows[1:] {
		id := cellID{row.At(header.Column("batch")), row.At(header.Column("barcode"))}
		c.cells, c.truth[id] = append(c.cells, id), cellTruth{row.At(header.Column("label")), row.At(header.Column("pair"))}
	}
	return c
}

// input returns the input of the cells that keep accepts.
func (c *benchCase) input(t *testing.T, keep func(batch, label string) bool) Input {
	t.Helper()
	lines := []string{"batch\tbarcode"}
	for _, id := range c.cells {
		if keep(id.batch, c.truth[id].label) {
			lines = append(lines, id.batch+"\t"+id.barcode)
		}
	}
	in := Input{Path: filepath.Join(c.dir, "samples.csv"), Cells: filepath.Join(t.TempDir(), "cells.tsv")}
	testenv.Must(t, os.WriteFile(in.Cells, []byte(strings.Join(lines, "\n")), 0o666))
	return in
}

// integrate returns the folder of an integration of the cells that keep accepts.
func (c *benchCase) integrate(t *testing.T, keep func(batch, label string) bool) string {
	t.Helper()
	o := IntegrateOptions{Input: c.input(t, keep), Out: filepath.Join(t.TempDir(), "out"), Seed: *caseSeed}
	if _, err := os.Stat(filepath.Join(c.dir, "links.tsv")); err == nil {
		o.Links = filepath.Join(c.dir, "links.tsv")
	}
	testenv.Must(t, Integrate(t.Context(), o))
	return o.Out
}

func everyCell(_, _ string) bool { return true }
