package scmosaic

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// record is a row of a table, by heading.
type record map[string]string

func (r record) cell() cellID { return cellID{r["batch"], r["barcode"]} }

func (r record) number(t *testing.T, heading string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(r[heading], 64)
	testenv.Must(t, err)
	return x
}

func readRecords(t *testing.T, path ...string) (records []record) {
	t.Helper()
	rows, err := table.Read(filepath.Join(path...))
	testenv.Must(t, err)
	for _, row := range rows.Rows[1:] {
		r := record{}
		for i, heading := range rows.Rows[0].Fields {
			r[heading] = row.At(i)
		}
		records = append(records, r)
	}
	return records
}

func scopeOf(t *testing.T, path string) Scope {
	return Scope{Input: Input{Path: path}, Out: t.TempDir()}
}

func setsFile(t *testing.T, gmt string) SetOptions {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sets.gmt")
	testenv.Must(t, os.WriteFile(path, []byte(gmt), 0o666))
	return SetOptions{Sets: path}
}

// annotated returns the rows of annotation.tsv.
func annotated(t *testing.T, o AnnotateOptions) []record {
	t.Helper()
	o.NoReport = true
	testenv.Must(t, Annotate(t.Context(), o))
	return readRecords(t, o.Out, naming.CallsFile)
}

// expectLabels checks the share of cells whose label is the wanted one. Cells for which that is "" do not count.
func expectLabels(t *testing.T, what string, calls []record, least float64, want func(cellID) string) {
	t.Helper()
	var right, all float64
	for _, call := range calls {
		if label := want(call.cell()); label != "" {
			if all++; call["label"] == label {
				right++
			}
		}
	}
	if t.Logf("%s: %.3f", what, right/all); !(right/all >= least) {
		t.Errorf("%s: %g of %g cells are right, want a share of %g", what, right, all, least)
	}
}

func TestSetsOfOneModalityNameCellsOfTheOthers(t *testing.T) {
	design := simulate.Layout(300, "rna+atac", "rna+adt", "atac", "adt")
	o := simulatedOptions(t, design)
	testenv.Must(t, Integrate(t.Context(), o))
	c, genes := readCase(t, filepath.Dir(o.Path)), SetOptions{Sets: filepath.Join(filepath.Dir(o.Path), simulate.SetsFile)}
	bCellsOf := func(batch string) func(cellID) string {
		return func(id cellID) string {
			if id.batch != batch || c.truth[id].label != "B" {
				return ""
			}
			return "B"
		}
	}

	calls := annotated(t, AnnotateOptions{Scope: Scope{Input: Input{Path: o.Out}, Out: o.Out}, SetOptions: genes})
	expectLabels(t, "genes", calls, 0.8, func(id cellID) string { return c.truth[id].label })
	expectLabels(t, "genes, on ATAC cells", calls, 0.9, bCellsOf("batch3"))
	expectLabels(t, "genes, on protein cells", calls, 0.9, bCellsOf("batch4"))
	labels := openIntegration(t, o.Out).Obs.Column("label")
	for cell, call := range calls {
		if labels.At(cell) != call["label"] {
			t.Fatalf("cell %d is %s in obs and %s in the table", cell, labels.At(cell), call["label"])
		}
	}

	// The groups' signatures in the other modalities serve in turn as sets.
	scope := scopeOf(t, o.Out)
	testenv.Must(t, Signatures(t.Context(), SignaturesOptions{Scope: scope, GroupBy: "label"}))
	for modality, batch := range map[string]string{mosaic.ATAC: "batch4", mosaic.Protein: "batch3"} {
		var gmt strings.Builder
		for _, r := range readRecords(t, scope.Out, signature.TableFile) {
			if r["modality"] == modality && r["group"] != naming.Unassigned && r.number(t, "rank") <= 20 {
				gmt.WriteString(r["group"] + "\t\t" + r["feature"] + "\n")
			}
		}
		calls := annotated(t, AnnotateOptions{Scope: scopeOf(t, o.Out), SetOptions: setsFile(t, gmt.String())})
		expectLabels(t, modality+" sets", calls, 0.9, bCellsOf(batch))
	}
}

func TestReferenceNamesAnotherStudy(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(400, "rna", "rna"))
	c, query := readCase(t, filepath.Dir(o.Path)), func(batch, _ string) bool { return batch == "batch2" }
	o.Input, o.Sets = c.input(t, func(batch, label string) bool { return batch == "batch1" && label != "B" }), filepath.Join(c.dir, simulate.SetsFile)
	testenv.Must(t, Integrate(t.Context(), o))
	for _, way := range []struct {
		name    string
		options AnnotateOptions
		least   float64
	}{{"default", AnnotateOptions{}, 0.85}, {"groups", AnnotateOptions{Method: MethodCellID}, 0.6}, {"cells", AnnotateOptions{CellToCell: true}, 0.6}} {
		options := way.options
		options.Scope, options.Reference, options.Label = Scope{Input: c.input(t, query), Out: t.TempDir()}, o.Out, "label"
		expectLabels(t, way.name, annotated(t, options), way.least, func(id cellID) string {
			if c.truth[id].label == "B" {
				return naming.Unassigned
			}
			return c.truth[id].label
		})
	}
}

func TestSignaturesAreTheNearestOfTheSavedCoordinates(t *testing.T) {
	const top = 7
	scope := scopeOf(t, simulatedOptions(t, simulate.Layout(100, "rna")).Path)
	testenv.Must(t, Signatures(t.Context(), SignaturesOptions{Scope: scope, Top: top}))
	saved, err := anndata.Read(filepath.Join(scope.Out, signature.CoordinatesFile))
	testenv.Must(t, err)
	cells, genes, rows := saved.Obsm["X_cellid"], saved.Varm["X_cellid"], readRecords(t, scope.Out, signature.TableFile)
	if len(rows) != top*cells.Rows {
		t.Fatalf("%d rows for %d cells", len(rows), cells.Rows)
	}
	for i, r := range rows {
		squares := make([]float32, genes.Rows)
		for gene := range squares {
			squares[gene] = linalg.SquaredDistance(cells.Row(i/top), genes.Row(gene))
		}
		distance, own := r.number(t, "distance"), squares[slices.Index(saved.Var.Index, r["feature"])]
		slices.Sort(squares)
		expectClose(t, []float32{own / squares[i%top], float32(distance*distance) / own}, []float32{1, 1})
	}
}

func TestGroupsAreMostEnrichedForTheirOwnMarkers(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(400, "rna+atac", "atac"))
	o.Sets = filepath.Join(filepath.Dir(o.Path), simulate.SetsFile)
	testenv.Must(t, Integrate(t.Context(), o))
	scope := scopeOf(t, o.Out)
	testenv.Must(t, Enrich(t.Context(), EnrichOptions{Scope: scope, SetOptions: o.SetOptions, GroupBy: "label"}))
	rows := slices.DeleteFunc(readRecords(t, scope.Out, settest.EnrichmentFile), func(r record) bool { return r["group"] != "B" })
	best := slices.MaxFunc(rows, func(a, b record) int { return int(1000 * (a.number(t, "nes") - b.number(t, "nes"))) })
	if best["set"] != "B" || best.number(t, "p_adjusted") > 0.001 {
		t.Errorf("B cells are most enriched for %v", best)
	}
}

func TestSignatureCommandsAreIdenticalForAnyThreads(t *testing.T) {
	path := simulatedOptions(t, simulate.Layout(250, "rna", "rna")).Path
	sets := SetOptions{Sets: filepath.Join(filepath.Dir(path), simulate.SetsFile)}
	run := func(threads int) (tables [][]record) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		scope := scopeOf(t, path)
		testenv.Must(t, Signatures(t.Context(), SignaturesOptions{Scope: scope, Top: 10}))
		testenv.Must(t, Enrich(t.Context(), EnrichOptions{Scope: scope, SetOptions: sets}))
		for _, method := range []string{MethodDefault, MethodCellID} {
			tables = append(tables, annotated(t, AnnotateOptions{Scope: scope, SetOptions: sets, Method: method}))
		}
		return append(tables, readRecords(t, scope.Out, signature.TableFile), readRecords(t, scope.Out, settest.EnrichmentFile))
	}
	if !reflect.DeepEqual(run(1), run(3)) {
		t.Error("the results differ")
	}
}
