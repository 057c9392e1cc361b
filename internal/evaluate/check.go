package evaluate

import (
	"fmt"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// Checks is what can be said of an integration without labels. Mixing and Tie are both the share
// of neighbours in other batches, over the share if batches made no difference: 1 is fully mixed.
type Checks struct {
	Clusters []ClusterCheck `json:"clusters"`
	Batches  []BatchCheck   `json:"batches"`
	// Findings puts the figures in plain words. The first sums up, and each other is a caution.
	Findings []string `json:"findings"`
}

// ClusterCheck says how well the batches mix in one cluster, and which of them supplies most of it.
type ClusterCheck struct {
	Cluster   string  `json:"cluster"`
	Cells     int     `json:"cells"`
	Mixing    float64 `json:"mixing"`
	MainBatch string  `json:"main_batch"`
	MainShare float64 `json:"main_share"`
}

// BatchCheck says how strongly one batch is tied to the rest.
type BatchCheck struct {
	Batch string  `json:"batch"`
	Cells int     `json:"cells"`
	Tie   float64 `json:"tie"`
	// SharedFeatures counts the batch's features that another batch measured too.
	SharedFeatures int `json:"shared_features"`
}

// poorMixing is the value of Mixing or Tie under which the user is cautioned.
const poorMixing = 0.3

// Check judges an integration from each cell's [Foreign] share of neighbours in the embedding.
func Check(m *mosaic.Mosaic, foreign []float64, clusters *frame.Column) *Checks {
	if len(m.Batches) == 1 {
		return &Checks{Findings: []string{"There is only one batch, so there is no mixing to check."}}
	}
	checks, batch := &Checks{}, m.BatchOfCells()
	elsewhere := make([]float64, len(m.Batches)) // the share of all cells outside each batch
	shared := sharedFeatures(m)
	for b, seen := range groupMeans(foreign, batch, len(m.Batches)) {
		cells := m.Batches[b].End - m.Batches[b].First
		elsewhere[b] = 1 - float64(cells)/float64(m.Len())
		checks.Batches = append(checks.Batches, BatchCheck{m.Batches[b].Name, cells, ratio(seen, elsewhere[b]), shared[b]})
	}
	seen := groupMeans(foreign, clusters.Codes, len(clusters.Levels))
	for c, counts := range census(clusters.Codes, len(clusters.Levels), batch, len(m.Batches)) {
		cells, main, expected := sum(counts), slices.Index(counts, slices.Max(counts)), 0.0
		for b, n := range counts {
			expected += elsewhere[b] * float64(n) / float64(cells)
		}
		checks.Clusters = append(checks.Clusters, ClusterCheck{
			clusters.Levels[c], cells, ratio(seen[c], expected), m.Batches[main].Name, ratio(float64(counts[main]), float64(cells)),
		})
	}
	checks.Findings = checks.explain()
	return checks
}

// ratio returns a over b, at most 1, to three decimals; or 0 if there is nothing to divide.
func ratio(a, b float64) float64 {
	if math.IsNaN(a / b) {
		return 0
	}
	return math.Round(1000*min(a/b, 1)) / 1000
}

func sharedFeatures(m *mosaic.Mosaic) []int {
	shared := make([]int, len(m.Batches))
	for modality := range m.Modalities {
		matrices := m.OfModality(modality)
		batches := make([]int32, len(m.Modalities[modality].Features))
		for _, x := range matrices {
			for feature, measured := range x.Measured {
				if measured {
					batches[feature]++
				}
			}
		}
		for _, x := range matrices {
			for feature, measured := range x.Measured {
				if measured && batches[feature] > 1 {
					shared[x.Batch]++
				}
			}
		}
	}
	return shared
}

func (c *Checks) explain() []string {
	findings := []string{""}
	for _, batch := range c.Batches {
		if batch.Tie < poorMixing {
			findings = append(findings, fmt.Sprintf(
				"Batch %s is weakly tied to the rest (%.2f, where 1 is fully mixed). Either its cells really differ, or it was not aligned.",
				batch.Batch, batch.Tie))
		}
		if batch.SharedFeatures == 0 {
			findings = append(findings, fmt.Sprintf(
				"Batch %s shares no feature with another batch, so its place rests on the links alone. Confirm it with known markers.", batch.Batch))
		}
	}
	mixed, mixedCells, cells := 0, 0, 0
	for _, cluster := range c.Clusters {
		if cells += cluster.Cells; cluster.Mixing >= poorMixing {
			mixed, mixedCells = mixed+1, mixedCells+cluster.Cells
			continue
		}
		findings = append(findings, fmt.Sprintf(
			"Cluster %s mixes poorly (%.2f), and %.0f%% of it comes from batch %s. Its markers will tell a real population from a batch effect.",
			cluster.Cluster, cluster.Mixing, 100*cluster.MainShare, cluster.MainBatch))
	}
	findings[0] = fmt.Sprintf("Batches mix in %d of %d clusters, which hold %d%% of the cells.", mixed, len(c.Clusters), 100*mixedCells/cells)
	return findings
}
