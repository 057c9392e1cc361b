package scmosaic

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// dataset is the data of a [Scope]. That of a sheet or data file has no Run, and no Embedding until it is given a space.
type dataset struct {
	result.Result
	scope Scope
	// allowed restricts the features of some modalities, by number.
	allowed map[int][]bool
	// singularValues belong to the correspondence analysis, if there was one.
	singularValues []float64
	// opened holds the counts as they were opened, whatever view of them Mosaic has become.
	opened io.Closer
}

func newDataset(s Scope, r *result.Result) *dataset {
	return &dataset{Result: *r, scope: s, allowed: map[int][]bool{}, opened: r.Mosaic}
}

// modalities returns the one that the user chose, or else all that have cells, with genes first.
func (d *dataset) modalities() ([]int, error) {
	var all []int
	var known []string
	for i, modality := range d.Mosaic.Modalities {
		if len(d.Mosaic.OfModality(i)) == 0 {
			continue
		}
		if chosen, _ := format.Modality(d.scope.Modality); chosen == modality.Name {
			return []int{i}, nil
		}
		if all, known = append(all, i), append(known, modality.Name); modality.Name == mosaic.RNA {
			all[0], all[len(all)-1] = i, all[0]
		}
	}
	if d.scope.Modality != "" {
		return nil, fault.Inputf("%s has no modality %q; it has %s", d.scope.Path, d.scope.Modality, names.List(known, len(known)))
	}
	return all, nil
}

// prepare filters and normalises some modalities. Without an integration, the
// cells' space will be that of the main one, so only the cells that have it stay.
func (d *dataset) prepare(ctx context.Context, main int, modalities []int) (*mosaic.Mosaic, error) {
	defer progress.Begin(ctx, "filter", 0).End()
	name, all := d.Mosaic.Modalities[main].Name, d.Mosaic.Len()
	if cells := d.Mosaic.CellsWith(main); d.Embedding == nil && len(cells) < all {
		progress.Notef(ctx, "%s: left out %d of %d cells, which have no %s. To include them, run scmosaic integrate and give its folder here.", d.scope.Path, all-len(cells), all, name)
		d.Mosaic, d.Obs = d.Mosaic.Take(cells), d.Obs.Take(cells)
	}
	if err := cmp.Or(d.keepListed(ctx), d.keepProteinCoding(ctx)); err != nil {
		return nil, err
	}
	filter := signature.Filter{MinCells: cmp.Or(d.scope.MinCells, signature.DefaultMinCells), Allowed: d.allowed}
	prepared, err := signature.Prepare(ctx, d.Mosaic, modalities, filter)
	if err != nil {
		return nil, err
	}
	kept := len(prepared.Modalities[main].Features)
	if kept == 0 {
		return nil, fault.Inputf("%s: none of the chosen %s features is seen in %d cells; lower --min-cells", d.scope.Path, name, filter.MinCells)
	}
	progress.Notef(ctx, "%s: using %d of %d %s features, each seen in at least %d cells.", d.scope.Path, kept, len(d.Mosaic.Modalities[main].Features), name, filter.MinCells)
	return prepared, nil
}

// allow keeps, of the features of a modality that are allowed so far, only the given ones. Negative numbers are ignored.
func (d *dataset) allow(modality int, features []int32) {
	before, after := d.allowed[modality], make([]bool, len(d.Mosaic.Modalities[modality].Features))
	for _, feature := range features {
		if feature >= 0 {
			after[feature] = before == nil || before[feature]
		}
	}
	d.allowed[modality] = after
}

func (d *dataset) keepListed(ctx context.Context) error {
	if d.scope.Features == "" {
		return nil
	}
	file, err := SetOptions{Sets: d.scope.Features}.read()
	if err != nil {
		return err
	}
	lists, err := d.match(ctx, file)
	if err != nil {
		return err
	}
	var features []int32
	for _, list := range lists.Sets {
		features = append(features, list.Members[lists.Main]...)
	}
	d.allow(lists.Main, features)
	return nil
}

func (d *dataset) keepProteinCoding(ctx context.Context) error {
	modality := d.Mosaic.ModalityIndex(mosaic.RNA)
	if !d.scope.ProteinCoding || modality < 0 {
		return nil
	}
	genes, err := genome.ReadGenes(d.scope.Genes)
	if err != nil {
		return err
	}
	var coding []string
	for _, gene := range genes {
		if gene.Type == "protein_coding" {
			coding = append(coding, gene.Name, gene.ID)
		}
	}
	if coding == nil {
		return fault.Inputf("%s calls no gene protein_coding; use a GTF from Ensembl or GENCODE, or list the genes with --features", d.scope.Genes)
	}
	rna := d.Mosaic.Modalities[modality]
	matches := names.NewIndex(rna.Name, rna.Features, rna.IDs).Match(slices.DeleteFunc(coding, func(name string) bool { return name == "" }))
	if matches.Count() == 0 {
		return fault.Inputf("no protein-coding gene of %s is in the data: it has %s, and the data have %s", d.scope.Genes, names.Examples(coding), names.Examples(rna.Features))
	}
	d.allow(modality, matches.To)
	return ctx.Err()
}

// space places the features of some modalities among the cells: those of the
// integration, or else those of the main modality's correspondence analysis.
func (d *dataset) space(ctx context.Context, main int, modalities []int) (*signature.Space, error) {
	prepared, err := d.prepare(ctx, main, modalities)
	if err != nil {
		return nil, err
	}
	return d.place(ctx, prepared, main)
}

// place is [dataset.space] for modalities that are already prepared.
func (d *dataset) place(ctx context.Context, prepared *mosaic.Mosaic, main int) (_ *signature.Space, err error) {
	if d.Embedding == nil {
		d.Embedding, d.singularValues, err = signature.Correspondence(ctx, prepared, main)
		if err != nil || d.Embedding == nil {
			return nil, cmp.Or(err, d.nothingVaries(main))
		}
	}
	return signature.Place(ctx, prepared, d.Embedding)
}

func (d *dataset) nothingVaries(modality int) error {
	return fault.Inputf("%s: no %s feature that all batches have differs between cells; if their features differ, run scmosaic integrate and give its folder here",
		d.scope.Path, d.Mosaic.Modalities[modality].Name)
}

// subjects returns the cells of a space, or the centroids of the groups in a column if one is named.
func (d *dataset) subjects(space *signature.Space, column string) (signature.Owners, *linalg.Dense, error) {
	if column == "" {
		return signature.OfCells(d.Obs), space.Cells, nil
	}
	groups, err := result.Categories(d.Obs, column, d.scope.Path)
	if err != nil {
		return signature.Owners{}, nil, err
	}
	names, centroids := space.Centroids(groups)
	return signature.OfGroups(names), centroids, nil
}

// checkColumn refuses, before the long work, a column that is named but cannot group the cells.
func (d *dataset) checkColumn(column string) (err error) {
	if column != "" {
		_, err = result.Categories(d.Obs, column, d.scope.Path)
	}
	return err
}
