package scmosaic

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/transfer"
)

// mapOnto returns the folder of the cells that keep accepts, mapped to a reference.
func (c *benchCase) mapOnto(t *testing.T, reference string, keep func(batch, label string) bool) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "new")
	succeed(t, Map(t.Context(), MapOptions{Reference: reference, Input: c.input(t, keep), Out: out, Seed: *caseSeed}))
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
	succeed(t, err)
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

func TestMappedBatchesScoreAsInTheJointFit(t *testing.T) {
	left := map[string][]string{
		"adt": {"batch2"}, "chemistries": {"3pv1", "5p"}, "cite-mosaic": {"p1_0", "p2_0", "p3_0"}, "cortex-mosaic": {"rna_only", "atac_only"},
	}
	cases := cutCases(t, slices.Sorted(maps.Keys(left))...)
	for name, batches := range left {
		c := readCase(t, filepath.Join(cases, name))
		joint := c.labelTransfer(t, c.integrate(t, everyCell))
		for _, late := range batches {
			reference := c.integrate(t, func(batch, _ string) bool { return batch != late })
			mapped := c.mapOnto(t, reference, func(batch, _ string) bool { return batch == late })
			transfer := c.labelTransfer(t, reference, mapped)
			_, flagged := c.novelShares(t, mapped, "")
			t.Logf("%s, %s mapped: transfer %.3f, joint %.3f, %.1f%% flagged", name, late, transfer, joint, 100*flagged)
			if !(transfer >= joint-0.02) {
				t.Errorf("%s, %s mapped: want transfer within 0.02 of the joint fit", name, late)
			}
		}
	}
}

func TestBCellsAreNovelToAReferenceWithoutThem(t *testing.T) {
	cases := cutCases(t, "adt", "chemistries", "cite-mosaic")
	for _, trial := range []struct{ name, late, label string }{
		{"adt", "batch2", "4"}, // The authors' cluster 4 is their B cells.
		{"chemistries", "3pv1", "B"}, {"chemistries", "5p", "B"}, {"cite-mosaic", "p2_0", "B"}, {"cite-mosaic", "p3_0", "B"},
	} {
		c := readCase(t, filepath.Join(cases, trial.name))
		reference := c.integrate(t, func(batch, label string) bool { return batch != trial.late && label != trial.label })
		found, others := c.novelShares(t, c.mapOnto(t, reference, func(batch, _ string) bool { return batch == trial.late }), trial.label)
		t.Logf("%v: %.0f%% of B cells and %.1f%% of the others are flagged", trial, 100*found, 100*others)
		if found < 0.8 || others > 0.05 {
			t.Errorf("%v: want at least 80%% and at most 5%%", trial)
		}
	}
}
