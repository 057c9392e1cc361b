package scmosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/scmomat"
)

// fittedModel is what the stages after the fit need of either preset's model.
type fittedModel interface {
	Project(ctx context.Context, m *mosaic.Mosaic, batch int) (*linalg.Dense, error)
	Embed(ctx context.Context, m *mosaic.Mosaic, projections []*linalg.Dense, options model.Options) (*model.Embedding, error)
	Write(path string) error
}

func (job *integration) fit(ctx context.Context) (fittedModel, error) {
	defer progress.Begin(ctx, "fit", 0).End()
	if job.options.Preset == PresetPaper {
		return scmomat.Fit(ctx, job.mosaic, job.modelOptions())
	}
	return model.Fit(ctx, job.mosaic, job.modelOptions())
}

// readModel loads what [integration.fit] returned in another job.
func (job *integration) readModel(path string) (fittedModel, error) {
	if job.options.Preset == PresetPaper {
		return scmomat.Read(path)
	}
	return model.Read(path)
}
