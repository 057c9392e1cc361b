package impute

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// labelBytes is a generous allowance for the name and columns of a cell or a feature.
const labelBytes = 200

// CheckRoom refuses a file of predictions that the disk of dir cannot hold.
func CheckRoom(dir string, cells, features int) error {
	need := 4*uint64(cells)*uint64(features) + labelBytes*uint64(cells+features)
	if free := safefile.FreeSpace(dir); need > free {
		return fault.Inputf("%d features of %d cells need %s, but the disk has %s free; choose some with --features or --cells, or another disk with -o",
			features, cells, humanize.Bytes(need), humanize.Bytes(free))
	}
	return nil
}

// Write saves the predictions for some points as .h5ad, with obs describing those.
func (f *Fit) Write(ctx context.Context, path string, modality mosaic.Modality, points *linalg.Dense, obs *frame.Frame) (err error) {
	w, err := anndata.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	stage := progress.Begin(ctx, "predict", points.Rows)
	defer stage.End()
	if err := f.Stream(ctx, points, func(values *linalg.Dense) error {
		stage.Advance(values.Rows)
		return w.AppendDense(values)
	}); err != nil {
		return err
	}
	return w.Finish(&anndata.Data{Obs: obs, Var: f.describe(modality), Uns: map[string]any{"imputed": map[string]any{
		"modality": modality.Name,
		"note":     "Every value of X is a prediction of scmosaic impute, on the normalised scale. None is a measurement.",
	}}})
}

func (f *Fit) describe(modality mosaic.Modality) *frame.Frame {
	features, tests := &frame.Frame{Index: linalg.Pick(modality.Features, f.Features)}, make([]string, len(f.Test))
	for i, test := range f.Test {
		tests[i] = test.String()
	}
	if modality.IDs != nil {
		features.Set(frame.Strings(format.IDColumn, frame.Text, linalg.Pick(modality.IDs, f.Features)))
	}
	features.Set(frame.Numbers("accuracy", frame.Float, f.Accuracy))
	features.Set(frame.Strings("accuracy_test", frame.Category, tests))
	features.Set(frame.Numbers("training_cells", frame.Integer, f.Cells))
	return features
}
