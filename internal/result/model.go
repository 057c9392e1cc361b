package result

import (
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/model"
)

// Reference returns the folder, as it was typed, of the integration in which a
// result's cells were placed by map. It is "" for an integration.
func (r *Result) Reference() string {
	reference, _ := r.Run.Options["reference"].(string)
	return reference
}

// Model reads the fitted model, in order to place cells with it.
func (r *Result) Model() (*model.Model, error) {
	if reference := r.Reference(); reference != "" {
		return nil, fault.Inputf("%s holds mapped cells and no model; use the integration that they were mapped to, %s", r.Dir, reference)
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
