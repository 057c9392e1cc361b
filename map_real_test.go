package scmosaic

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/testenv"
	"github.com/scmosaic/scmosaic/internal/transfer"
)

// mapOnto returns the folder of the cells that keep accepts, mapped to a reference.
func (c *benchCase) mapOnto(t *testing.T, reference string, keep func(batch, label string) bool) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "new")
	testenv.Must(t, Map(t.Context(), MapOptions{Reference: reference, Input: c.input(t, keep), Out: out, Seed: *caseSeed}))
	return out
}

// labelTransfer scores the cells of several results together.
func (c *benchCase) labelTransfer(t *testing.T, results ...string) float64 {
	t.Helper()
	var (
		points          []*linalg.Dense
		batches, labels []string
	)
	for _, dir := range results {
		r := openIntegration(t, dir)
		points = append(points, r.Embedding)
		for cell := range r.Obs.Len() {
			batches, labels = append(batches, idOf(r.Obs, cell).batch), append(labels, c.truth[idOf(r.Obs, cell)].label)
		}
	}
	codes := func(values []string) []int32 { return frame.Strings("", frame.Category, values).Codes }
	scores, err := evaluate.Score(t.Context(), linalg.Stack(points...), nil, codes(batches), codes(labels), 0)
	testenv.Must(t, err)
	return scores.Transfer
}

// novelShares returns the share that was flagged of the cells with a label, and of the others.
func (c *benchCase) novelShares(t *testing.T, mapped, label string) (with, others float64) {
	t.Helper()
	obs := openIntegration(t, mapped).Obs
	flagged, all := map[bool]float64{}, map[bool]float64{}
	for cell, novel := range obs.Column(transfer.NovelColumn).Numbers {
		has := c.truth[idOf(obs, cell)].label == label
		flagged[has], all[has] = flagged[has]+novel, all[has]+1
	}
	return flagged[true] / max(all[true], 1), flagged[false] / max(all[false], 1)
}

func (c *benchCase) batches() []string {
	names := map[string]bool{}
	for _, id := range c.cells {
		names[id.batch] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func TestMappedBatchesScoreAsInTheJointFit(t *testing.T) {
	names := []string{"adt", "chemistries", "cite-mosaic", "cortex-mosaic"}
	// The aim is a loss of 0.02. These miss it, as docs/prediction.md explains, and must not get worse.
	missed := map[string]float64{"5p": 0.03, "bridge": 0.04}
	cases := cutCases(t, names...)
	for _, name := range names {
		c := readCase(t, filepath.Join(cases, name))
		joint := c.labelTransfer(t, c.integrate(t, everyCell))
		for _, late := range c.batches() {
			reference := c.integrate(t, func(batch, _ string) bool { return batch != late })
			mapped := c.mapOnto(t, reference, func(batch, _ string) bool { return batch == late })
			transfer := c.labelTransfer(t, reference, mapped)
			_, flagged := c.novelShares(t, mapped, "")
			t.Logf("%s, %s mapped: transfer %.3f, joint %.3f, %.1f%% flagged", name, late, transfer, joint, 100*flagged)
			if limit := cmp.Or(missed[late], 0.02); !(transfer >= joint-limit) {
				t.Errorf("%s, %s mapped: want transfer within %g of the joint fit", name, late, limit)
			}
		}
	}
}

func TestBCellsAreNovelToAReferenceWithoutThem(t *testing.T) {
	labels := map[string]string{"adt": "4", "chemistries": "B", "cite-mosaic": "B"} // The authors' cluster 4 is their B cells.
	// The aim is to flag at most 5% of other cells. These miss it on some seeds or all, and must not get worse.
	missed := map[string]float64{"p1_0": 0.08, "p4_0": 0.06}
	names := slices.Sorted(maps.Keys(labels))
	cases := cutCases(t, names...)
	for _, name := range names {
		c := readCase(t, filepath.Join(cases, name))
		for _, late := range c.batches() {
			reference := c.integrate(t, func(batch, label string) bool { return batch != late && label != labels[name] })
			found, others := c.novelShares(t, c.mapOnto(t, reference, func(batch, _ string) bool { return batch == late }), labels[name])
			t.Logf("%s, %s mapped: %.0f%% of B cells and %.1f%% of the others are flagged", name, late, 100*found, 100*others)
			if limit := cmp.Or(missed[late], 0.05); found < 0.8 || others > limit {
				t.Errorf("%s, %s mapped: want shares of at least 0.8 and at most %g", name, late, limit)
			}
		}
	}
}
