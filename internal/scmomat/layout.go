package scmomat

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// chooseFeatures adds the modalities that have a feature to fit.
func (md *Model) chooseFeatures(ctx context.Context, m *mosaic.Mosaic, options model.Options) error {
	chosen := make([][]int32, len(m.Modalities))
	for modality := range chosen {
		var err error
		if chosen[modality], err = model.SelectFeatures(ctx, m, modality, options); err != nil {
			return err
		}
	}
	if atac := m.ModalityIndex(mosaic.ATAC); atac >= 0 {
		if peaks := linkedPeaks(m, atac, chosen); len(peaks) > 0 {
			chosen[atac] = peaks
		}
	}
	for i, columns := range chosen {
		modality := &Modality{Name: m.Modalities[i].Name, Columns: columns}
		for _, column := range columns {
			modality.Features = append(modality.Features, m.Modalities[i].Features[column])
		}
		if len(columns) > 0 {
			md.Modalities = append(md.Modalities, modality)
		}
	}
	if len(md.Modalities) == 0 {
		return fault.Inputf("no modality has a feature to fit: all are controls or were never counted")
	}
	return nil
}

// linkedPeaks returns the peaks that are linked to a chosen gene.
func linkedPeaks(m *mosaic.Mosaic, atac int, chosen [][]int32) []int32 {
	links, found := model.LinksFrom(m, atac)
	if !found || m.Modalities[links.To].Name != mosaic.RNA {
		return nil
	}
	targets := among(links.Pairs, chosen[links.To])
	return slices.DeleteFunc(linalg.Sequence(targets.Rows), func(peak int32) bool { return targets.Ptr[peak] == targets.Ptr[peak+1] })
}

// addMatrices gives each batch a term for each of its matrices, and one of
// pseudo-counts for each that links to a modality which none of its cells has.
func (md *Model) addMatrices(m *mosaic.Mosaic) {
	for i, span := range m.Batches {
		batch := &Batch{Name: span.Name}
		for _, counted := range m.OfBatch(i) {
			targets := []int{counted.Modality}
			if links, found := model.LinksFrom(m, counted.Modality); found && !isPaired(m, counted, links.To) {
				targets = append(targets, links.To)
			}
			for _, target := range targets {
				x := &Matrix{Modality: md.modality(m.Modalities[target].Name), Source: m.Modalities[counted.Modality].Name, Share: 1}
				if x.Modality < 0 {
					continue
				}
				if x.Features = reached(md.routes(m, counted, x), counted.Measured); len(x.Features) > 0 {
					batch.Matrices = append(batch.Matrices, x)
				}
			}
		}
		md.Batches = append(md.Batches, batch)
	}
}

// isPaired reports whether any cell of a matrix has another modality.
func isPaired(m *mosaic.Mosaic, counted *mosaic.Matrix, modality int) bool {
	other := countsOf(m, counted.Batch, m.Modalities[modality].Name)
	return other != nil && slices.ContainsFunc(counted.Cells, func(cell int32) bool {
		_, found := slices.BinarySearch(other.Cells, cell)
		return found
	})
}

// countsOf returns a batch's matrix of a modality, or nil.
func countsOf(m *mosaic.Mosaic, batch int, modality string) *mosaic.Matrix {
	for _, counted := range m.OfBatch(batch) {
		if m.Modalities[counted.Modality].Name == modality {
			return counted
		}
	}
	return nil
}

// routes has a row for each column of the counts, which lists the features of x that the column adds to.
func (md *Model) routes(m *mosaic.Mosaic, counted *mosaic.Matrix, x *Matrix) *linalg.CSR {
	modality := md.Modalities[x.Modality]
	if x.Source != modality.Name {
		links, _ := model.LinksFrom(m, counted.Modality)
		return among(links.Pairs, modality.Columns)
	}
	var same linalg.CSR
	same.Reset(len(counted.Measured))
	for column := range counted.Measured {
		same.Add(int32(column), 1)
		same.EndRow()
	}
	return among(&same, modality.Columns)
}

// among returns the given rising columns of a matrix of ones.
func among(pairs *linalg.CSR, columns []int32) *linalg.CSR {
	var kept linalg.CSR
	kept.Reset(len(columns))
	for row := range pairs.Rows {
		index, _ := pairs.Row(row)
		for _, column := range index {
			if at, found := slices.BinarySearch(columns, column); found {
				kept.Add(int32(at), 1)
			}
		}
		kept.EndRow()
	}
	return &kept
}

// reached returns the rising features to which a measured column adds.
func reached(routes *linalg.CSR, measured []bool) []int32 {
	var features []int32
	for column, has := range measured {
		if targets, _ := routes.Row(column); has {
			features = append(features, targets...)
		}
	}
	slices.Sort(features)
	return slices.Compact(features)
}

// checkConnected refuses a model in which the chosen features leave some batches with no tie to the others.
func (md *Model) checkConnected() error {
	rest := slices.DeleteFunc(slices.Clone(md.Batches), func(b *Batch) bool { return len(b.Matrices) == 0 })
	tied, rest := slices.Clone(rest[:1]), rest[1:]
	for next := 0; next < len(tied); next++ {
		rest = slices.DeleteFunc(rest, func(b *Batch) bool {
			shares := b.sharesFeature(tied[next])
			if shares {
				tied = append(tied, b)
			}
			return shares
		})
	}
	if len(rest) > 0 {
		return fault.Inputf("none of the features that --preset paper keeps ties batch %q to batch %q; "+
			"add a batch that measures some of both, or give --links or --genes", rest[0].Name, tied[0].Name)
	}
	return nil
}

func (b *Batch) sharesFeature(other *Batch) bool {
	for _, x := range b.Matrices {
		for _, y := range other.Matrices {
			if x.Modality == y.Modality && slices.ContainsFunc(x.Features, func(feature int32) bool {
				_, found := slices.BinarySearch(y.Features, feature)
				return found
			}) {
				return true
			}
		}
	}
	return false
}
