package scmosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// SetOptions names a file of sets of genes, antibodies or peaks, and says which of them to use.
type SetOptions struct {
	// Sets is a GMT file or a table.
	Sets string `json:"sets,omitempty"`
	// Species and Tissues choose the rows of a table that has such columns, as PanglaoDB's and CellMarker's do.
	Species string   `json:"species,omitempty"`
	Tissues []string `json:"tissues,omitempty"`
	// MinSize is the fewest members that a set must have in the data. The default
	// is 1 for antibodies, and otherwise 3 for the default method and 10 for the published ones.
	MinSize int `json:"min_size,omitempty"`
}

// The usual values of [SetOptions.MinSize].
const defaultMinSize, publishedMinSize = 3, 10

// files lists the file of sets, if there is one.
func (o SetOptions) files() []string {
	if o.Sets == "" {
		return nil
	}
	return []string{o.Sets}
}

// read returns nil if no file is named.
func (o SetOptions) read() (*geneset.File, error) {
	switch {
	case o.MinSize < 0:
		return nil, fault.Inputf("--min-size must be positive, not %d", o.MinSize)
	case o.Sets != "":
		return geneset.Read(o.Sets, geneset.Filter{Species: o.Species, Tissues: o.Tissues})
	case o.Species != "" || o.Tissues != nil:
		return nil, fault.Inputf("--species and --tissue choose among the sets of --sets, so they need that too")
	}
	return nil, nil
}

// match finds the sets of a file among the features of the dataset.
func (d *dataset) match(ctx context.Context, file *geneset.File) (*settest.Collection, error) {
	modalities, err := d.modalities()
	if err != nil {
		return nil, err
	}
	return settest.NewFinder(d.Mosaic.Modalities, modalities).MatchFile(ctx, file)
}

// spaceOfSets returns the space in which the published tests work, and the sets of a fit size within it.
func (d *dataset) spaceOfSets(ctx context.Context, sets *settest.Collection, sizes settest.Sizes) (*signature.Space, *settest.Collection, error) {
	sizes.Usual = publishedMinSize
	// Features are yet to be dropped, so a set that is too small now will stay so.
	if err := sets.KeepSized(ctx, settest.Sizes{Min: sizes.Min, Usual: sizes.Usual}); err != nil {
		return nil, nil, err
	}
	space, err := d.space(ctx, sets.Main, sets.Named())
	if err != nil {
		return nil, nil, err
	}
	sets = sets.InSpace(space)
	return space, sets, sets.KeepSized(ctx, sizes)
}
