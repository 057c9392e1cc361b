package result

import (
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/model"
)

// Model reads the fitted model, in order to place cells with it.
func (r *Result) Model() (*model.Model, error) {
	if r.Run.Reference != nil {
		return nil, fault.Inputf("%s holds mapped cells and no model; use the integration that they were mapped to, %s", r.Dir, r.referenceDir())
	}
	if r.Run.Options["preset"] == "paper" {
		return nil, fault.Inputf("%s was made with --preset paper, whose model cannot place further cells or predict features; integrate again without it", r.Dir)
	}
	md, err := model.Read(r.Path(ModelFile))
	if err != nil {
		return nil, err
	}
	if !md.Describes(r.Mosaic) {
		return nil, fault.Inputf("%s is not the model of the counts beside it; integrate again", r.Path(ModelFile))
	}
	return md, nil
}
