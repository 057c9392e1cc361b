package scmosaic

import (
	"cmp"
	"context"
	"io"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/settest"
)

// EnrichOptions says which sets [Enrich] tests, and in what.
type EnrichOptions struct {
	Scope
	SetOptions
	// GroupBy is a column of the cells. If it is set, its groups are tested in place of the cells.
	GroupBy string
	// MaxSize is the most members that a set may have in the data. The default is 500.
	MaxSize int
}

// Enrich runs gene set enrichment analysis on each cell's or group's ranking of the features, and writes enrichment.tsv.gz.
func Enrich(ctx context.Context, o EnrichOptions) error {
	const defaultMaxSize = 500
	file, err := o.read()
	switch {
	case err != nil:
		return err
	case file == nil:
		return fault.Inputf("name a file of sets with --sets")
	case o.MaxSize < 0:
		return fault.Inputf("--max-size must be positive, not %d", o.MaxSize)
	}
	err = o.run(ctx, []string{settest.EnrichmentFile}, []string{o.Sets}, func(d *dataset, out output) error {
		sets, err := d.match(ctx, file)
		if err := cmp.Or(err, d.checkColumn(o.GroupBy)); err != nil {
			return err
		}
		space, sets, err := d.spaceOfSets(ctx, sets, settest.Sizes{Min: o.MinSize, Max: cmp.Or(o.MaxSize, defaultMaxSize)})
		if err != nil {
			return err
		}
		owners, points, err := d.subjects(space, o.GroupBy)
		if err != nil {
			return err
		}
		return safefile.Write(out.Path(settest.EnrichmentFile), func(w io.Writer) error { return settest.NewGSEA(space, sets).Write(ctx, w, owners, points) })
	})
	if err == nil {
		progress.Notef(ctx, "Wrote %s in %s.", settest.EnrichmentFile, o.Out)
	}
	return err
}
