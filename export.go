package scmosaic

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/scmosaic/scmosaic/internal/export"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// ExportOptions says what [Export] writes.
type ExportOptions struct {
	// Result is the folder of an integration.
	Result string
	// Output is the file to write, which ends in .h5mu or, for one modality, in .h5ad.
	Output string
	// Modality restricts the file to one modality, such as "rna" or "adt_imputed".
	Modality string
}

// Export writes a result, its counts and any imputed values as one file for muon or scanpy.
func Export(ctx context.Context, o ExportOptions) (err error) {
	write := map[string]func(*export.Export, context.Context, string) error{
		".h5mu": (*export.Export).MuData, ".h5ad": (*export.Export).AnnData,
	}[strings.ToLower(filepath.Ext(o.Output))]
	if write == nil {
		return fault.Inputf("%s must end in .h5mu or, for one modality, in .h5ad", o.Output)
	}
	r, err := result.Open(ctx, o.Result)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	inputs, err := r.Inputs()
	if err != nil {
		return err
	}
	file, err := safefile.NewFile(o.Output, inputs...)
	if err != nil {
		return err
	}
	defer file.Close()
	e, err := export.New(r, o.Modality)
	if err != nil {
		return err
	}
	if err := errors.Join(write(e, ctx, file.Path()), e.Close()); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	progress.Notef(ctx, "Wrote %s.", o.Output)
	return nil
}
