package scmosaic

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/impute"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/transfer"
)

// ImputeOptions says what [Impute] predicts, and for which cells.
type ImputeOptions struct {
	// Result is the folder of an integration, or of cells that [Map] placed in one.
	Result   string
	Modality string
	// Features lists the names to predict, or holds the path of one file of them. The default is all.
	Features []string
	// Cells is a file that lists the cells to predict. The default is all.
	Cells string
	// Output is the .h5ad file to write. The default is imputed/<modality>.h5ad in the result, where [Export] finds it.
	Output string
	// Reference is the folder of the integration of mapped cells, if that has moved.
	Reference string
	Seed      uint64
}

// Impute predicts a modality from where cells lie in an integration, and gives each feature's cross-validated accuracy.
func Impute(ctx context.Context, o ImputeOptions) (err error) {
	switch {
	case o.Output == "" && o.Cells != "":
		return fault.Inputf("--cells needs -o, since a result keeps predictions only for all of its cells")
	case o.Output == "":
		return o.intoResult(ctx)
	case !strings.EqualFold(filepath.Ext(o.Output), ".h5ad"):
		return fault.Inputf("%s must end in .h5ad", o.Output)
	}
	r, err := result.Open(ctx, o.Result)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	job, err := o.plan(ctx, r)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.source.Close()) }()
	own, err := r.Inputs()
	if err != nil {
		return err
	}
	references, err := job.source.Inputs()
	if err != nil {
		return err
	}
	file, err := safefile.NewFile(o.Output, slices.Concat(own, references)...)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := job.write(ctx, file.Path()); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	progress.Notef(ctx, "Wrote %s.", o.Output)
	return nil
}

func (o ImputeOptions) intoResult(ctx context.Context) error {
	var name string
	err := result.Update(ctx, o.Result, func(r *result.Result, edit *result.Edit) (err error) {
		job, err := o.plan(ctx, r)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, job.source.Close()) }()
		name = result.ImputedFile(job.about().Name)
		if err := errors.Join(edit.Reserve(name), os.Mkdir(edit.Path(result.ImputedDir), 0o777)); err != nil {
			return err
		}
		return job.write(ctx, edit.Path(name))
	})
	if err == nil {
		progress.Notef(ctx, "Wrote %s, which scmosaic export includes.", filepath.Join(o.Result, name))
	}
	return err
}

// imputation is the features and cells that the options name.
type imputation struct {
	source   *impute.Source
	modality int
	features []int32
	obs      *frame.Frame
	points   *linalg.Dense
}

func (job *imputation) about() mosaic.Modality { return job.source.Mosaic.Modalities[job.modality] }

// plan checks the options against a result. The caller must close the job's source.
func (o ImputeOptions) plan(ctx context.Context, r *result.Result) (job *imputation, err error) {
	source, err := impute.Open(ctx, r, o.Reference, o.Seed)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, source.Close())
		}
	}()
	job = &imputation{source: source, points: r.Embedding}
	if job.modality, err = impute.FindModality(source.Mosaic, o.Modality); err != nil {
		return nil, err
	}
	if job.features, err = impute.ChooseFeatures(ctx, job.about(), o.Features); err != nil {
		return nil, err
	}
	if job.obs = predictedCells(r, job.about().Name); o.Cells == "" {
		return job, nil
	}
	cells, err := r.Mosaic.Listed(ctx, o.Cells)
	job.obs, job.points = job.obs.Take(cells), job.points.Take(cells)
	return job, err
}

func (job *imputation) write(ctx context.Context, path string) error {
	if err := impute.CheckRoom(filepath.Dir(path), job.obs.Len(), len(job.features)); err != nil {
		return err
	}
	stage := progress.Begin(ctx, "learn", 0)
	fit, err := impute.NewLearner(job.source, job.modality).Learn(ctx, job.features)
	if stage.End(); err != nil {
		return err
	}
	if err := fit.Write(ctx, path, job.about(), job.points, job.obs); err != nil {
		return err
	}
	noteAccuracy(ctx, fit, job.about().Name, job.obs.Len())
	return nil
}

// predictedCells describes a result's cells, and marks those in which a modality was measured.
func predictedCells(r *result.Result, modality string) *frame.Frame {
	measured := make([]bool, r.Obs.Len())
	for _, matrix := range r.Mosaic.OfModality(r.Mosaic.ModalityIndex(modality)) {
		for _, cell := range matrix.Cells {
			measured[cell] = true
		}
	}
	obs := &frame.Frame{Index: r.Obs.Index, Columns: []frame.Column{*r.Obs.Column("batch"), *r.Obs.Column("barcode"), frame.Flags("has_modality", measured)}}
	if novel := r.Obs.Column(transfer.NovelColumn); novel != nil && r.Run.Reference != nil {
		obs.Set(*novel)
	}
	return obs
}

func noteAccuracy(ctx context.Context, fit *impute.Fit, modality string, cells int) {
	progress.Notef(ctx, "Predicted %d %s features in %d cells.", len(fit.Features), modality, cells)
	known := slices.DeleteFunc(slices.Clone(fit.Accuracy), func(r float32) bool { return math.IsNaN(float64(r)) })
	if slices.Sort(known); len(known) > 0 {
		weak, _ := slices.BinarySearch(known, 0.5)
		progress.Notef(ctx, "In cells left out, the correlation with measured values has a median of %.2f, and is at least 0.5 for %d features. The column accuracy of var gives each.",
			known[len(known)/2], len(known)-weak)
	}
	if within := slices.DeleteFunc(slices.Clone(fit.Test), func(t impute.Test) bool { return t != impute.HiddenFeatures }); len(within) > 0 {
		progress.Notef(ctx, "For %d features, too few cells also have another modality. Their accuracy is that for cells with other %s features, and may be lower without.",
			len(within), modality)
	}
}
