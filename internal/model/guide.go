package model

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

const (
	// guideWeight is the spread of the guide's scores beside that of a view's own.
	guideWeight float32 = 0.4
	// guideFloor softens the scaling of pseudo-counts; see softScales.
	guideFloor float32 = 1
	// minPairs is the number of cells measured in two modalities that makes a bridge between them.
	minPairs int = 50
)

// Guide gives a view further scores, in the space of a view that its features are linked to.
//
// They are those of pseudo-counts: for each gene, say, the sum of its peaks,
// centred and scaled on its own. That is linear in the peaks, so the sums fold
// into the loadings and are never formed.
type Guide struct {
	// Modality is the one that the links lead to.
	Modality string `h5:"modality"`
	// Loadings has a row for each of the view's features.
	Loadings *linalg.Dense `h5:"loadings"`
}

// guides holds the links that each modality uses, if any, by the modality they start from.
type guides map[int]mosaic.Links

// chooseGuides points links at RNA where they touch it, and lets each modality start at most one set.
func chooseGuides(m *mosaic.Mosaic) guides {
	chosen := guides{}
	for _, links := range m.Links {
		if _, taken := chosen[links.From]; taken || m.Modalities[links.From].Name == mosaic.RNA {
			links = mosaic.Links{From: links.To, To: links.From, Pairs: links.Pairs.Transpose()}
		}
		if _, taken := chosen[links.From]; !taken {
			chosen[links.From] = links
		}
	}
	return chosen
}

// preferred marks a modality's features that are its only tie to another modality.
func (g guides) preferred(m *mosaic.Mosaic, modality int) []bool {
	linked := make([]bool, len(m.Modalities[modality].Features))
	for _, links := range g {
		if links.To == modality && len(slices.Concat(pairedCells(m, links.From, links.To)...)) < minPairs {
			for _, feature := range links.Pairs.Index {
				linked[feature] = true
			}
		}
	}
	return linked
}

// pairedCells returns, by batch, the cells that have both modalities.
func pairedCells(m *mosaic.Mosaic, a, b int) [][]int32 {
	has, paired := make([]bool, m.Len()), make([][]int32, len(m.Batches))
	for _, matrix := range m.OfModality(a) {
		for _, cell := range matrix.Cells {
			has[cell] = true
		}
	}
	for _, matrix := range m.OfModality(b) {
		paired[matrix.Batch] = slices.DeleteFunc(slices.Clone(matrix.Cells), func(cell int32) bool { return !has[cell] })
	}
	return paired
}

func (g guides) fit(m *mosaic.Mosaic, md *Model) {
	for _, links := range g {
		from, to := md.view(m.Modalities[links.From].Name), md.view(m.Modalities[links.To].Name)
		if from >= 0 && to >= 0 {
			md.Views[from].Guide = newGuide(md.Views[from], md.Views[to], links.Pairs)
		}
	}
}

// view returns the index of a modality's view, or -1.
func (md *Model) view(modality string) int {
	return slices.IndexFunc(md.Views, func(v *View) bool { return v.Modality == modality })
}

// newGuide returns nil if no link joins features of the two fits.
func newGuide(from, to *View, pairs *linalg.CSR) *Guide {
	// sums takes the scaled features of from to the pseudo-counts of those of to.
	var sums linalg.CSR
	sums.Reset(len(to.Features))
	means, variances := make([]float32, len(to.Features)), make([]float32, len(to.Features))
	for i, feature := range from.Features {
		linked, _ := pairs.Row(int(feature))
		for _, target := range linked {
			if j, fitted := slices.BinarySearch(to.Features, target); fitted {
				sums.Add(int32(j), 1/from.Scales[i])
				means[j] += from.Means[i] / from.Scales[i]
				variances[j] += from.Variances[i] / (from.Scales[i] * from.Scales[i])
			}
		}
		sums.EndRow()
	}
	if sums.NonZeros() == 0 {
		return nil
	}
	guide := &Guide{to.Modality, linalg.NewDense(sums.Rows, factor.Rank)}
	scoring := to.Loadings.Clone().ScaleColumns(to.unitColumns()).ScaleColumns(to.unitColumns()).ScaleColumns(to.Weights)
	scoring.ScaleRows(softScales(variances, guideFloor))
	// Like counts, pseudo-counts say nothing by their total.
	if total := linalg.Sum(means); total > 0 {
		scoring.Shift(-1/total, linalg.Product(linalg.RowVector(means), scoring).Data)
	}
	linalg.SparseMul(guide.Loadings, &sums, scoring)

	// The scores' variance is what the view's factors explain, and the noise of the rest.
	explained := linalg.Cross(from.Loadings, guide.Loadings)
	variance := linalg.Dot(explained.Data, explained.Data)
	for i, own := range from.Variances {
		variance += from.Residual * own * linalg.Dot(guide.Loadings.Row(i), guide.Loadings.Row(i))
	}
	guide.Loadings.Scale(guideWeight * linalg.Pow(variance, -0.5))
	return guide
}
