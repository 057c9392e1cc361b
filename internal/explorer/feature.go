package explorer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/report"
)

const maxMatches = 50

// finder holds every feature's name and id in lower case.
type finder []searchable

type searchable struct {
	report.FeatureName
	name, id string
}

func newFinder(m *mosaic.Mosaic) (f finder) {
	for _, modality := range m.Modalities {
		for i, name := range modality.Features {
			entry := searchable{Modality: modality.Name, Name: name, name: strings.ToLower(name)}
			if modality.IDs != nil {
				entry.id = strings.ToLower(modality.IDs[i])
			}
			f = append(f, entry)
		}
	}
	return f
}

// find returns the features whose name holds the query or whose id starts with it:
// first the name as it was typed, then those that start with it, and of those the shortest.
func (f finder) find(query string) []report.FeatureName {
	type match struct{ inside, length, feature int }
	var matches []match
	lower := strings.ToLower(query)
	for i, entry := range f {
		if entry.Name == query {
			matches = append(matches, match{-1, 0, i})
		} else if at := strings.Index(entry.name, lower); at >= 0 {
			matches = append(matches, match{min(at, 1), len(entry.name), i})
		} else if strings.HasPrefix(entry.id, lower) {
			matches = append(matches, match{2, len(entry.id), i})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.inside-b.inside, a.length-b.length, a.feature-b.feature) })
	found := make([]report.FeatureName, min(len(matches), maxMatches))
	for i := range found {
		found[i] = f[matches[i].feature].FeatureName
	}
	return found
}

func (e *Explorer) search(_ context.Context, request struct{ Query string }) ([]report.FeatureName, error) {
	if request.Query != "" {
		return e.finder.find(request.Query), nil
	}
	suggestions := []report.FeatureName{}
	for _, markers := range e.state.Load().page.Markers {
		for _, marker := range markers.Features {
			suggestions = append(suggestions, report.FeatureName{Modality: markers.Modality, Name: marker.Name})
		}
	}
	return suggestions, nil
}

func (e *Explorer) locate(name report.FeatureName) (modality, feature int, err error) {
	m := e.result.Mosaic
	if modality = m.ModalityIndex(name.Modality); modality >= 0 {
		if feature = slices.Index(m.Modalities[modality].Features, name.Name); feature >= 0 {
			return modality, feature, nil
		}
	}
	return 0, 0, fault.Inputf("there is no %s feature %q", name.Modality, name.Name)
}

// geneOf is [report.GeneOfPeak] for a feature's name.
func (e *Explorer) geneOf(modality, name string) string {
	index, feature, err := e.locate(report.FeatureName{Modality: modality, Name: name})
	if err != nil {
		return ""
	}
	return report.GeneOfPeak(e.result.Mosaic, index, feature)
}

type featureRequest struct {
	report.FeatureName
	Imputed bool
}

func (e *Explorer) feature(ctx context.Context, request featureRequest) (*report.Feature, error) {
	modality, feature, err := e.locate(request.FeatureName)
	if err != nil {
		return nil, err
	}
	if request.Imputed {
		return e.imputer.feature(ctx, e.result, modality, feature)
	}
	values := report.Blank(e.result.Mosaic, modality, feature)
	if err := e.index.read(ctx, modality, feature, values); err != nil {
		return nil, err
	}
	return new(report.NewFeature(e.result.Mosaic, modality, feature, values)), nil
}
