package scmosaic

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/signature"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

const pbmc3kFile = "data/pbmc3k/pbmc3k.rna.h5ad"

// sharedSets returns those lines of a marker file whose set's name matches a pattern.
func sharedSets(t *testing.T, name, pattern string) SetOptions {
	t.Helper()
	gmt, err := os.ReadFile(testenv.Shared(t, "data/annotations/"+name))
	testenv.Must(t, err)
	return setsFile(t, strings.Join(regexp.MustCompile(`(?m)^(`+pattern+`)\t.*$`).FindAllString(string(gmt), -1), "\n"))
}

// labelsOf returns a look-up of a data file's labels.
func labelsOf(t *testing.T, path, column string) func(cellID) string {
	t.Helper()
	data, err := anndata.Read(path)
	testenv.Must(t, err)
	labels := map[string]string{}
	for cell, barcode := range data.Obs.Index {
		labels[barcode] = data.Obs.Column(column).At(cell)
	}
	return func(id cellID) string { return labels[id.barcode] }
}

var lineages = regexp.MustCompile(`\b(T|B|NK)\b|Mono|DC|Platelet`)

// lineage merges subtypes, however a list spells them.
func lineage(name string) string {
	return cmp.Or(lineages.FindString(strings.NewReplacer("CD4", "T ", "CD8", "T ", "Dendritic", "DC").Replace(name)), name)
}

func TestCellIDAgreesWithThePublishedPackage(t *testing.T) {
	scope, expected := scopeOf(t, testenv.Shared(t, pbmc3kFile)), testenv.Shared(t, "expected")
	testenv.Must(t, Signatures(t.Context(), SignaturesOptions{Scope: scope}))

	saved, err := anndata.Read(filepath.Join(scope.Out, signature.CoordinatesFile))
	testenv.Must(t, err)
	text, err := os.ReadFile(filepath.Join(expected, "pbmc3k.singular-values.txt"))
	testenv.Must(t, err)
	values, _ := saved.Uns["singular_values"].([]float64)
	worst := 0.0
	if !slices.EqualFunc(values, strings.Fields(string(text)), func(got float64, field string) bool {
		want, _ := strconv.ParseFloat(field, 64)
		worst = max(worst, math.Abs(got/want-1))
		return worst < 1e-4
	}) {
		t.Errorf("the singular values are %v", values)
	}

	theirs, shared := map[[2]string]bool{}, 0.0
	for _, r := range readRecords(t, expected, "pbmc3k.signatures.tsv.gz") {
		theirs[[2]string{r["barcode"], r["gene"]}] = true
	}
	for _, r := range readRecords(t, scope.Out, signature.TableFile) {
		if theirs[[2]string{r["barcode"], r["feature"]}] {
			shared += 1 / float64(len(theirs))
		}
	}
	if t.Logf("singular values within %.0e, signature genes %.3f", worst, shared); shared < 0.98 {
		t.Errorf("%.3f of the signature genes agree", shared)
	}

	calls := map[string]string{}
	for _, r := range readRecords(t, expected, "pbmc3k.blood-scores.tsv") {
		best := 2.0
		for set := range r {
			if set != "barcode" && r.number(t, set) > best {
				calls[r["barcode"]], best = set, r.number(t, set)
			}
		}
	}
	ours := annotated(t, AnnotateOptions{Scope: scope, SetOptions: sharedSets(t, "blood.gmt", `\w+`), Method: MethodCellID})
	expectLabels(t, "calls", ours, 0.98, func(id cellID) string { return cmp.Or(calls[id.barcode], naming.Unassigned) })
}

func TestDefaultNamesRealBlood(t *testing.T) {
	path := testenv.Shared(t, pbmc3kFile)
	truth := labelsOf(t, path, "cell_type")
	for _, file := range []string{"blood.gmt", "azimuth.pbmc_l1.gmt", "azimuth.pbmc_l2.gmt", "panglaodb.human.gmt"} {
		calls := annotated(t, AnnotateOptions{Scope: scopeOf(t, path), SetOptions: sharedSets(t, file, `[^\t\n]+`)})
		for _, call := range calls {
			call["label"] = lineage(call["label"])
		}
		expectLabels(t, file, calls, 0.92, func(id cellID) string { return lineage(truth(id)) })
	}

	calls := annotated(t, AnnotateOptions{Scope: scopeOf(t, path), SetOptions: sharedSets(t, "blood.gmt", `T|\w\w+`)})
	expectLabels(t, "B cells without their set", calls, 0.7, func(id cellID) string { return map[string]string{"B": naming.Unassigned}[truth(id)] })

	foreign := sharedSets(t, "panglaodb.human.gmt", "Hepatocytes|Neurons|Cardiomyocytes|Podocytes|Beta cells")
	calls = annotated(t, AnnotateOptions{Scope: scopeOf(t, path), SetOptions: foreign})
	expectLabels(t, "sets of other tissues", calls, 0.9, func(cellID) string { return naming.Unassigned })
}

func TestGenesNameRealATACCells(t *testing.T) {
	c, sets := readCase(t, filepath.Join(cutCases(t, "blood-diagonal"), "blood-diagonal")), sharedSets(t, "blood.gmt", `\w+`)
	calls := annotated(t, AnnotateOptions{Scope: scopeOf(t, c.integrate(t, everyCell)), SetOptions: sets})
	expectLabels(t, "ATAC cells", calls, 0.7, func(id cellID) string {
		if id.batch == "zheng_facs" {
			return ""
		}
		return lineage(c.truth[id].label)
	})

	sorted := testenv.Shared(t, "data/blood-diagonal/zheng_facs.rna.h5ad")
	calls = annotated(t, AnnotateOptions{Scope: scopeOf(t, sorted), SetOptions: sets})
	expectLabels(t, "sorted cells", calls, 0.9, labelsOf(t, sorted, "coarse_type"))
}

func TestHumanCellsNameMouseCells(t *testing.T) {
	dir := testenv.Shared(t, "data/pancreas-species")
	human, mouse := filepath.Join(dir, "baron_human.rna.h5ad"), filepath.Join(dir, "baron_mouse.rna.h5ad")
	for seed := range uint64(4) {
		calls := annotated(t, AnnotateOptions{Scope: scopeOf(t, mouse), Reference: human, Label: "cell_type", Seed: seed})
		expectLabels(t, "mouse cells", calls, 0.9, labelsOf(t, mouse, "cell_type"))
	}
}
