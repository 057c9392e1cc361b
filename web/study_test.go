package web_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

// Names that would run as script, end the data or break an SVG if they were ever taken for markup.
const (
	oddBatch = `</script><img src=x onerror="console.error('batch')">`
	oddGene  = `<!--<script>console.error('gene')</script>&amp;`
	oddName  = `<b onmouseover="console.error('name')">T & "NK"</b>`
)

// The first two colours of the palette, and the grey of cells without one.
const blue, orange, grey = "#0072b2", "#e69f00", "#dde0e4"

// integrate runs a small study with odd names in it, and returns the study and the result's folder.
func integrate(t *testing.T) (*simulate.Study, string) {
	t.Helper()
	study, inputs, dir := simulate.New(simulate.Layout(300, "rna+atac", "rna+adt", "atac")), t.TempDir(), filepath.Join(t.TempDir(), "result")
	if err := study.Write(t.Context(), inputs); err != nil {
		t.Fatal(err)
	}
	sheet := filepath.Join(inputs, simulate.SheetFile)
	lists, _ := filepath.Glob(filepath.Join(inputs, "*", "outs", "*", "features.tsv.gz"))
	for _, list := range lists {
		replace(t, list, "\tS100A9\t", "\t"+oddGene+"\t")
	}
	replace(t, sheet, "\nbatch2,", "\n\""+strings.ReplaceAll(oddBatch, `"`, `""`)+"\",")
	if err := scmosaic.Integrate(t.Context(), scmosaic.IntegrateOptions{Path: sheet, Genes: filepath.Join(inputs, simulate.GenesFile), Out: dir}); err != nil {
		t.Fatal(err)
	}
	return study, dir
}

// replace changes the text of a file, which it leaves uncompressed whatever its name.
func replace(t *testing.T, path, from, to string) {
	t.Helper()
	file, err := table.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(file)
	if err := errors.Join(err, file.Close(), os.WriteFile(path, []byte(strings.ReplaceAll(string(text), from, to)), 0o600)); err != nil {
		t.Fatal(err)
	}
}
