package scmosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// Cells are compared with at most referenceCells of the reference's, among them up to referenceFloor of every label.
const referenceCells, referenceFloor = 10_000, 100

// referenceSets returns the signatures of the reference's groups or cells, each under its label.
func (o AnnotateOptions) referenceSets(ctx context.Context, query *dataset, scratch string) (*settest.Collection, error) {
	reference, err := Scope{Input: Input{Path: o.Reference, Genes: o.Genes}, MinCells: o.MinCells}.open(ctx, scratch)
	if err != nil {
		return nil, err
	}
	defer reference.close()
	if _, err := o.referenceLabels(reference); err != nil {
		return nil, err
	}
	ours, theirs, err := shareFeatures(query, reference)
	if err != nil {
		return nil, err
	}
	space, err := reference.space(ctx, theirs, []int{theirs})
	if err != nil {
		return nil, err
	}
	labels, err := o.referenceLabels(reference) // again, since cells without the modality are gone
	if err != nil {
		return nil, err
	}
	owners, points := space.Centroids(labels)
	if o.CellToCell {
		cells := slices.DeleteFunc(reference.Mosaic.Sample(labels, referenceCells, referenceFloor), func(cell int32) bool { return labels.Codes[cell] < 0 })
		if reference.Mosaic.Len() > referenceCells {
			progress.Notef(ctx, "%s: using a sample of %d of its cells.", o.Reference, len(cells))
		}
		owners, points = make([]string, len(cells)), space.Cells.Take(cells)
		for i, cell := range cells {
			owners[i] = labels.At(int(cell))
		}
	}
	features := space.Modalities[theirs]
	signatures, sets := features.Signatures(points, 0), make([]geneset.Set, len(owners))
	for i, label := range owners {
		nearest, _ := signatures.Row(i)
		for sets[i].Name = label; len(nearest) > 0; nearest = nearest[1:] {
			sets[i].Members = append(sets[i].Members, features.Features[nearest[0]])
		}
	}
	return settest.NewFinder(query.Mosaic.Modalities, []int{ours}).Match(ctx, o.Reference, sets)
}

// referenceLabels returns the column of labels, in which unassigned cells have none.
func (o AnnotateOptions) referenceLabels(reference *dataset) (*frame.Column, error) {
	column, err := result.Categories(reference.Obs, o.Label, o.Reference)
	if err != nil {
		return nil, err
	}
	labels := *column
	labels.Codes = slices.Clone(column.Codes)
	for cell := range labels.Codes {
		if label := labels.At(cell); label == "" || label == naming.Unassigned {
			labels.Codes[cell] = -1
		}
	}
	if slices.Max(labels.Codes) < 0 {
		return nil, fault.Inputf("%s: no cell has a label in column %q", o.Reference, o.Label)
	}
	return &labels, marker.CheckCount(&labels)
}

// shareFeatures finds the first modality that both have, and restricts the reference to the query's features in it.
func shareFeatures(query, reference *dataset) (ours, theirs int, err error) {
	modalities, err := query.modalities()
	if err != nil {
		return 0, 0, err
	}
	for _, ours := range modalities {
		a := query.Mosaic.Modalities[ours]
		if theirs := reference.Mosaic.ModalityIndex(a.Name); theirs >= 0 && len(reference.Mosaic.OfModality(theirs)) > 0 {
			b := &reference.Mosaic.Modalities[theirs]
			matches := names.NewIndex(a.Name, b.Features, b.IDs).Pair(a.Features, a.IDs)
			if matches.Count() == 0 {
				return 0, 0, fault.Inputf("%s and %s share no %s feature: the first has %s, and the second %s; give --genes to turn gene ids into symbols",
					query.scope.Path, reference.scope.Path, a.Name, names.Examples(a.Features), names.Examples(b.Features))
			}
			reference.allow(theirs, matches.To)
			return ours, theirs, nil
		}
	}
	return 0, 0, fault.Inputf("%s and %s share no modality; integrate them together to carry labels from one to the other", query.scope.Path, reference.scope.Path)
}
