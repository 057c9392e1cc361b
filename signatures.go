package scmosaic

import (
	"cmp"
	"context"
	"io"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// SignaturesOptions says whose signatures [Signatures] finds.
type SignaturesOptions struct {
	Scope
	// GroupBy is a column of the cells. If it is set, the signatures are those of its groups.
	GroupBy string
	// Top is the length of a signature. The default is 200, or less for a small panel.
	Top int
}

// Signatures writes the features nearest to each cell or group, in every
// modality, as signatures.tsv.gz, and the coordinates of all as signatures.h5ad.
func Signatures(ctx context.Context, o SignaturesOptions) error {
	if o.Top < 0 {
		return fault.Inputf("--top must be positive, not %d", o.Top)
	}
	err := o.run(ctx, []string{signature.TableFile, signature.CoordinatesFile}, nil, func(d *dataset, out output) error {
		modalities, err := d.modalities()
		if err := cmp.Or(err, d.checkColumn(o.GroupBy)); err != nil {
			return err
		}
		space, err := d.space(ctx, modalities[0], modalities)
		if err != nil {
			return err
		}
		owners, points, err := d.subjects(space, o.GroupBy)
		if err != nil {
			return err
		}
		if err := space.WriteCoordinates(out.Path(signature.CoordinatesFile), d.Obs, d.singularValues); err != nil {
			return err
		}
		return safefile.Write(out.Path(signature.TableFile), func(w io.Writer) error { return space.WriteSignatures(ctx, w, owners, points, o.Top) })
	})
	if err == nil {
		progress.Notef(ctx, "Wrote %s and %s in %s.", signature.TableFile, signature.CoordinatesFile, o.Out)
	}
	return err
}
