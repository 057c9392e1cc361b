package scmosaic

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// nameCells saves the user's names for a result's cells, as the explorer does.
func nameCells(t *testing.T, dir string, name func(obs *frame.Frame, cell int) string) {
	t.Helper()
	testenv.Must(t, result.Update(t.Context(), dir, func(r *result.Result, edit *result.Edit) error {
		names := make([]string, r.Obs.Len())
		for cell := range names {
			names[cell] = name(r.Obs, cell)
		}
		edit.SetColumn(frame.Strings(result.NameColumn, frame.Category, names))
		return nil
	}))
}

func TestSubclustersSeparateCD8FromCD4(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Path: testenv.Shared(t, "data/pbmc3k/pbmc3k.rna.h5ad"), Out: out}))
	nameCells(t, out, func(obs *frame.Frame, cell int) string {
		if strings.HasSuffix(obs.Column("cell_type").At(cell), " T") {
			return "T"
		}
		return "other"
	})
	column, err := Cluster(t.Context(), ClusterOptions{Result: out, Within: "T"})
	testenv.Must(t, err)

	r := openIntegration(t, out)
	types, clusters := r.Obs.Column("cell_type"), r.Obs.Column(column)
	var cd8 []string // the clusters in which CD8 cells are the commonest
	for _, cluster := range clusters.Levels {
		if kind, _ := commonest(types, func(cell int) bool { return clusters.At(cell) == cluster }); kind == "CD8 T" {
			cd8 = append(cd8, cluster)
		}
	}
	one := map[bool]float64{true: 1}
	var hits, truly, called float64
	for cell := range r.Obs.Len() {
		isCD8, inCD8 := types.At(cell) == "CD8 T", slices.Contains(cd8, clusters.At(cell))
		hits, truly, called = hits+one[isCD8 && inCD8], truly+one[isCD8], called+one[inCD8]
	}
	t.Logf("clusters %v hold %.2f of the CD8 cells, and are %.2f CD8", cd8, hits/truly, hits/called)
	if f1 := 2 * hits / (truly + called); f1 < 0.8 { // The labels are themselves clusters, so 1 is out of reach.
		t.Errorf("F1 is %.2f, want at least 0.8", f1)
	}
	markers, err := r.Markers(column)
	testenv.Must(t, err)
	if !slices.ContainsFunc(markers, func(m marker.Marker) bool {
		return slices.Contains(cd8, m.Group) && m.Feature == "CD8A" && m.Rank <= 30
	}) {
		t.Error("CD8A is not among their markers")
	}
}

func TestClusteringsAreNeverOverwritten(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(300, "rna"))
	testenv.Must(t, Integrate(t.Context(), o))
	nameCells(t, o.Out, func(_ *frame.Frame, cell int) string { return []string{"L2/3, deep", "b", "c"}[cell%3] })
	before := openIntegration(t, o.Out).Obs

	for _, step := range []struct {
		options ClusterOptions
		column  string
	}{
		{ClusterOptions{Resolution: 2}, "leiden_2"},
		{ClusterOptions{Resolution: 2, Seed: 1}, "leiden_2_2"},
		{ClusterOptions{Within: "0"}, "leiden_0_sub"},
		{ClusterOptions{Within: "L2/3, deep"}, "cluster_name_L2_3, deep_sub"},
		{ClusterOptions{Within: "L2/3, deep"}, "cluster_name_L2_3, deep_sub_2"},
		{ClusterOptions{Within: "b, c"}, "cluster_name_b+c_sub"},
		{ClusterOptions{Within: "0", GroupBy: "leiden_2"}, "leiden_2_0_sub"},
	} {
		step.options.Result = o.Out
		column, err := Cluster(t.Context(), step.options)
		testenv.Must(t, err)
		r := openIntegration(t, o.Out)
		if column != step.column || !reflect.DeepEqual(r.Obs.Columns[:len(r.Obs.Columns)-1], before.Columns) {
			t.Fatalf("%+v made column %q, want %q, or changed another", step.options, column, step.column)
		}
		_, err = r.Markers(column)
		testenv.Must(t, err)
		before = r.Obs
	}
	for cell := range before.Len() {
		parent, child := before.Column(result.NameColumn).At(cell), before.Column("cluster_name_b+c_sub").At(cell)
		if divided := parent == "b" || parent == "c"; divided && !strings.HasPrefix(child, "b+c_") || !divided && child != parent {
			t.Fatalf("a cell of %q went to %q", parent, child)
		}
	}
}
