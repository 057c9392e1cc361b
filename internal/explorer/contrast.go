package explorer

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/report"
)

const (
	// A contrast reads at most maxCompared cells, among them fewestCompared of each side.
	maxCompared, fewestCompared = 50_000, 5_000
	markersOfContrast           = 15
)

// contrast holds the markers of some cells against all others.
type contrast struct {
	Sampled    bool               `json:"sampled"`
	Modalities []modalityContrast `json:"modalities"`
}

type modalityContrast struct {
	Modality string            `json:"modality"`
	Features []featureContrast `json:"features,omitempty"`
}

type featureContrast struct {
	Name    string        `json:"name"`
	Gene    string        `json:"gene,omitempty"`
	Score   report.Number `json:"score"`
	Inside  report.Number `json:"inside"`
	Outside report.Number `json:"outside"`
}

func (e *Explorer) contrast(ctx context.Context, request struct{ Cells []int }) (*contrast, error) {
	m := e.result.Mosaic
	sides := &frame.Column{Levels: []string{"outside", "inside"}, Codes: make([]int32, m.Len())}
	for _, cell := range request.Cells {
		if err := e.checkCell(cell); err != nil {
			return nil, err
		}
		sides.Codes[cell] = 1
	}
	if !slices.Contains(sides.Codes, 0) || !slices.Contains(sides.Codes, 1) {
		return nil, fault.Inputf("markers compare some cells with the rest, so select some cells but not all")
	}
	sample := m.Sample(sides, maxCompared, fewestCompared)
	table, err := marker.Find(ctx, m.Take(sample), new(sides.Take(sample)))
	if err != nil {
		return nil, err
	}
	answer := &contrast{Sampled: len(sample) < m.Len()}
	for _, modality := range m.Modalities {
		answer.Modalities = append(answer.Modalities, modalityContrast{Modality: modality.Name})
	}
	for _, found := range table.Top(markersOfContrast) {
		if list := &answer.Modalities[m.ModalityIndex(found.Modality)].Features; found.Group == "inside" && found.Score > 0 {
			*list = append(*list, featureContrast{
				Name: found.Feature, Gene: e.geneOf(found.Modality, found.Feature),
				Score: report.Number(found.Score), Inside: report.Number(found.ShareIn), Outside: report.Number(found.ShareOut),
			})
		}
	}
	return answer, nil
}

func (e *Explorer) checkCell(cell int) error {
	if cell < 0 || cell >= e.result.Mosaic.Len() {
		return fault.Inputf("there is no cell %d", cell)
	}
	return nil
}
