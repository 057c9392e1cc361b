package scmosaic

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Cells are compared with at most referenceCells of the reference's, among them up to referenceFloor of every label.
const referenceCells, referenceFloor = 10_000, 100

// readReference returns the signatures of the reference's groups or cells, each under its label.
func (o AnnotateOptions) readReference(ctx context.Context, query *dataset, scratch string) (*guide, error) {
	reference, err := Scope{Path: o.Reference, Genes: o.Genes, MinCells: o.MinCells}.open(ctx, scratch)
	if err != nil {
		return nil, err
	}
	defer reference.opened.Close()
	shared, err := shareFeatures(ctx, query, reference)
	if err != nil {
		return nil, err
	}
	prepared, err := reference.prepare(ctx, shared.theirs, []int{shared.theirs})
	if err != nil {
		return nil, err
	}
	labels, err := o.referenceLabels(reference, shared.theirs)
	if err != nil {
		return nil, err
	}
	var sets []geneset.Set
	g := &guide{}
	if o.Method == MethodCellID {
		space, err := reference.place(ctx, prepared, shared.theirs)
		if err != nil {
			return nil, err
		}
		sets = o.publishedSignatures(ctx, prepared, space, shared, labels)
	} else {
		features := shared.translate(prepared.Modalities[shared.theirs].Features)
		if g.reference, err = naming.NewReference(ctx, prepared, shared.theirs, labels, features); err != nil {
			return nil, err
		}
		sets = g.reference.Signatures()
	}
	g.sets, err = settest.NewFinder(query.Mosaic.Modalities, []int{shared.ours}).Match(ctx, o.Reference, sets)
	return g, err
}

func (o AnnotateOptions) publishedSignatures(ctx context.Context, m *mosaic.Mosaic, space *signature.Space, shared *sharing, labels *frame.Column) []geneset.Set {
	owners, points := space.Centroids(labels)
	if o.CellToCell {
		cells := slices.DeleteFunc(m.Sample(labels, referenceCells, referenceFloor), func(cell int32) bool { return labels.Codes[cell] < 0 })
		if m.Len() > referenceCells {
			progress.Notef(ctx, "%s: using a sample of %d of its cells.", o.Reference, len(cells))
		}
		owners, points = make([]string, len(cells)), space.Cells.Take(cells)
		for i, cell := range cells {
			owners[i] = labels.At(int(cell))
		}
	}
	modality := space.Modalities[shared.theirs]
	features, signatures, sets := shared.translate(modality.Features), modality.Signatures(points, 0), make([]geneset.Set, len(owners))
	for i, label := range owners {
		nearest, _ := signatures.Row(i)
		sets[i].Name = label
		for _, feature := range nearest {
			sets[i].Members = append(sets[i].Members, features[feature])
		}
	}
	return sets
}

// referenceLabels returns the column of labels, in which unassigned cells have none.
func (o AnnotateOptions) referenceLabels(reference *dataset, modality int) (*frame.Column, error) {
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
	if !slices.ContainsFunc(reference.Mosaic.CellsWith(modality), func(cell int32) bool { return labels.Codes[cell] >= 0 }) {
		return nil, fault.Inputf("%s: no cell with %s has a label in column %q", o.Reference, reference.Mosaic.Modalities[modality].Name, o.Label)
	}
	return &labels, marker.CheckCount(&labels)
}

// sharing is the modality that a query and a reference are compared in.
type sharing struct {
	// ours is its number in the query, and theirs in the reference.
	ours, theirs int
	// names gives the query's name for each of the reference's features that both have.
	names map[string]string
}

func (s *sharing) translate(features []string) []string {
	ours := make([]string, len(features))
	for i, feature := range features {
		ours[i] = s.names[feature]
	}
	return ours
}

// shareFeatures finds the first modality that both have, and restricts the reference to the query's features in it.
func shareFeatures(ctx context.Context, query, reference *dataset) (*sharing, error) {
	modalities, err := query.modalities()
	if err != nil {
		return nil, err
	}
	for _, ours := range modalities {
		a := query.Mosaic.Modalities[ours]
		theirs := reference.Mosaic.ModalityIndex(a.Name)
		if theirs < 0 || len(reference.Mosaic.OfModality(theirs)) == 0 {
			continue
		}
		b := reference.Mosaic.Modalities[theirs]
		matches := names.NewIndex(a.Name, b.Features, b.IDs).Pair(a.Features, a.IDs)
		if matches.Count() == 0 {
			return nil, fault.Inputf("%s and %s share no %s feature: the first has %s, and the second %s; give --genes to turn gene ids into symbols",
				query.scope.Path, reference.scope.Path, a.Name, names.Examples(a.Features), names.Examples(b.Features))
		}
		for _, note := range matches.Notes() {
			progress.Notef(ctx, "%s: %s.", reference.scope.Path, note)
		}
		shared := &sharing{ours, theirs, map[string]string{}}
		for i, feature := range matches.To {
			if feature >= 0 {
				shared.names[b.Features[feature]] = a.Features[i]
			}
		}
		reference.allow(theirs, matches.To)
		return shared, nil
	}
	return nil, fault.Inputf("%s and %s share no modality; integrate them together to carry labels from one to the other", query.scope.Path, reference.scope.Path)
}
