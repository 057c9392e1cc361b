// Package model places all cells of a mosaic in one space.
//
// [Fit] factorises each modality on a sample of its cells. [Model.Project] then
// reduces one batch's counts to a few scores a cell; it is the only step that
// reads all counts, and batches can be projected on different machines.
// [Model.Embed] aligns the batches within each modality, bridges the modalities
// and aligns once more.
package model

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/bridge"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/record"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Version is that of the file format, which docs/model.md describes.
const Version = 1

// Options steer a fit.
type Options struct {
	// Preset is "" for the default pipeline.
	Preset string
	Seed   uint64
	// Flagged marks the cells that are placed but do not steer the fit. It may be nil.
	Flagged []bool
}

// Model holds every fitted parameter. Those from Joint on are set by [Model.Embed].
type Model struct {
	Version int      `h5:"format_version"`
	Batches []string `h5:"batches"`
	// Views has an entry for each modality that takes part.
	Views []*View `h5:"views"`
	// Objective is 1000 times the sum, over modalities, of the mean squared residual.
	Objective float64 `h5:"objective"`

	// Joint and Alignment are nil if there is only one view.
	Joint     *bridge.Joint     `h5:"joint"`
	Alignment *align.Correction `h5:"alignment"`
	Simplex   *factor.Simplex   `h5:"simplex"`
}

// Fit factorises each modality.
func Fit(ctx context.Context, m *mosaic.Mosaic, options Options) (*Model, error) {
	model := &Model{Version: Version}
	for _, batch := range m.Batches {
		model.Batches = append(model.Batches, batch.Name)
	}
	guides := chooseGuides(m)
	views := make([]*View, len(m.Modalities))
	// Two at a time fill each other's serial steps, and bound the samples held in memory.
	err := parallel.Few(ctx, len(views), 2, func(ctx context.Context, modality int) (err error) {
		views[modality], err = fitView(ctx, m, modality, guides.preferred(m, modality), options)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		if view != nil {
			model.Views = append(model.Views, view)
			model.Objective += 1000 * float64(view.Residual)
		}
	}
	if len(model.Views) == 0 {
		return nil, fault.Inputf("no modality has a feature to fit: all are controls or were never counted")
	}
	guides.fit(m, model)
	return model, model.teach(ctx, m, options)
}

// Write stores the model as HDF5.
func (md *Model) Write(path string) error { return record.Write(path, md) }

// Read loads a model that [Model.Write] stored.
func Read(path string) (*Model, error) {
	var head struct {
		Version int `h5:"format_version"`
	}
	if err := record.Read(path, &head); err != nil {
		return nil, err
	}
	switch {
	case head.Version < 1:
		return nil, fault.Inputf("%s is not a model that scmosaic wrote", path)
	case head.Version > Version:
		return nil, fault.Inputf("%s has format version %d, and this scmosaic reads up to %d: upgrade it", path, head.Version, Version)
	}
	model := &Model{}
	return model, record.Read(path, model)
}
