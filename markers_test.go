package scmosaic

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func TestMarkersOfExtraMatrices(t *testing.T) {
	o := simulatedOptions(t, simulate.Layout(300, "rna"))
	testenv.Must(t, Integrate(t.Context(), o))
	r := openIntegration(t, o.Out)
	table, clusters := "cell,FLAT,PLANTED\n", r.Obs.Column(result.ClusterColumn)
	for cell, cluster := range slices.Backward(clusters.Codes) {
		table += fmt.Sprintf("%s,-0.5,%g\n", r.Obs.Column("barcode").At(cell), 0.5-2*float64(min(cluster, 1)))
	}
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "motifs.csv"), []byte(table), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "extra.csv"), []byte("batch,modality,path,orientation\nbatch1,motif,motifs.csv,cells\n"), 0o666))
	testenv.Must(t, Markers(t.Context(), MarkersOptions{Result: o.Out, Extra: filepath.Join(dir, "extra.csv")}))
	markers, err := r.Markers("")
	testenv.Must(t, err)
	best := markers[slices.IndexFunc(markers, func(m marker.Marker) bool { return m.Modality == "motif" })]
	if best.Group != "0" || best.Feature != "PLANTED" || !(best.Score > 0) || best.ShareIn != 1 || best.ShareOut != 0 {
		t.Errorf("got %+v", best)
	}
}

func TestCortexMarkers(t *testing.T) {
	out := t.TempDir()
	testenv.Must(t, Integrate(t.Context(), IntegrateOptions{Path: testenv.Shared(t, "data/cortex-snare/snare.rna.h5ad"), Out: out}))
	testenv.Must(t, Markers(t.Context(), MarkersOptions{Result: out, GroupBy: "cell_type", Top: 10}))
	markers, err := openIntegration(t, out).Markers("cell_type")
	testenv.Must(t, err)
	for group, gene := range map[string]string{"L6": "Foxp2", "Oligo": "Plp1", "Astro": "Slc1a2", "OPC": "Lhfpl3", "MGC": "Csf1r"} {
		if !slices.ContainsFunc(markers, func(m marker.Marker) bool { return m.Group == group && m.Feature == gene }) {
			t.Errorf("%s is not among the ten best markers of %s", gene, group)
		}
	}
}
