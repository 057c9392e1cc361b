package explorer

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/impute"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
)

// imputer predicts one feature at a time. Its source is nil for a result that cannot be imputed.
type imputer struct {
	source *impute.Source
	// learners has an entry for each modality, which waits until it is needed.
	learners []func() *impute.Learner
}

func newImputer(ctx context.Context, r *result.Result) *imputer {
	source, err := impute.Open(ctx, r, "", 0)
	if err != nil {
		progress.Notef(ctx, "Only measured values can be shown: %v.", err)
		return &imputer{}
	}
	x := &imputer{source: source}
	for modality := range source.Mosaic.Modalities {
		x.learners = append(x.learners, sync.OnceValue(func() *impute.Learner { return impute.NewLearner(source, modality) }))
	}
	return x
}

func (x *imputer) close() error {
	if x.source == nil {
		return nil
	}
	return x.source.Close()
}

// feature predicts a feature in the cells of r. Mapped cells have the modalities and features of their reference.
func (x *imputer) feature(ctx context.Context, r *result.Result, modality, feature int) (*report.Feature, error) {
	if x.source == nil {
		return nil, fault.Inputf("this result has no model to impute with")
	}
	modality, err := impute.FindModality(x.source.Mosaic, r.Mosaic.Modalities[modality].Name)
	if err != nil {
		return nil, err
	}
	fit, err := x.learners[modality]().Learn(ctx, []int32{int32(feature)})
	if err != nil {
		return nil, err
	}
	values := make([]float32, 0, r.Embedding.Rows)
	if err := fit.Stream(ctx, r.Embedding, func(block *linalg.Dense) error {
		values = append(values, block.Data...)
		return nil
	}); err != nil {
		return nil, err
	}
	shown := report.NewFeature(x.source.Mosaic, modality, feature, values)
	shown.Caption = caption(fit.Accuracy[0], fit.Test[0])
	return &shown, nil
}

func caption(accuracy float32, test impute.Test) string {
	const lead = "Predicted, not measured. "
	switch {
	case math.IsNaN(float64(accuracy)):
		return lead + "Too few cells show this feature to test the prediction."
	case test == impute.HiddenModality:
		return lead + fmt.Sprintf("Correlation with measured values, in cells whose modality was hidden: %.2f.", accuracy)
	}
	return lead + fmt.Sprintf("Correlation with measured values, in cells where it was hidden: %.2f. It may be lower in cells that lack the whole modality.", accuracy)
}
