package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
)

// The choices of cells, features and links that both presets make alike.

// SampleCells draws rising cells to fit, some from each matrix, with no more non-zeros among them than a fit may hold.
func SampleCells(m *mosaic.Mosaic, entriesPerCell int, options Options) []int32 {
	var lists [][]int32
	for _, matrix := range m.Matrices {
		lists = append(lists, unflagged(matrix.Cells, options.Flagged))
	}
	cells := slices.Concat(share(lists, min(mosaic.SampleSize(m.Len()), maxEntries/max(entriesPerCell, 1)), options.Seed)...)
	slices.Sort(cells)
	return slices.Compact(cells)
}

// SelectFeatures returns a modality's rising features that are worth fitting. Of RNA they are the most variable genes.
func SelectFeatures(ctx context.Context, m *mosaic.Mosaic, modality int, options Options) ([]int32, error) {
	var cells [][]int32
	for _, matrix := range m.OfModality(modality) {
		cells = append(cells, unflagged(matrix.Cells, options.Flagged))
	}
	v := &View{Depth: normalize.TypicalDepth(m, modality)}
	all, err := v.measureCells(ctx, m, modality, slices.Concat(share(cells, mosaic.SampleSize(m.Len()), options.Seed)...))
	if err != nil {
		return nil, err
	}
	features := selectFeatures(&m.Modalities[modality], all, chooseGuides(m).preferred(m, modality))
	if m.Modalities[modality].Name == mosaic.RNA && len(features) > variableFeatures {
		excess := excessVariance(all, features)
		slices.SortStableFunc(features, func(a, b int32) int { return cmp.Compare(excess[b], excess[a]) })
		features = features[:variableFeatures]
		slices.Sort(features)
	}
	return features, nil
}

// LinksFrom returns the links along which a modality gives pseudo-counts, if it has any.
func LinksFrom(m *mosaic.Mosaic, modality int) (mosaic.Links, bool) {
	links, found := chooseGuides(m)[modality]
	return links, found
}
