package explorer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
)

const maxNameLength = 100

// naming gives each cluster of a clustering its name, or "".
type naming struct {
	Clusters string   `json:"clusters"`
	Names    []string `json:"names"`
}

// names lists the clusterings that can be named, with their present names.
func (e *Explorer) names(context.Context, struct{}) ([]naming, error) {
	obs, namings := e.state.Load().obs, []naming{}
	for i := range obs.Columns {
		// scmosaic cluster names a new clustering after the one that it divides.
		if clusters := &obs.Columns[i]; strings.HasPrefix(clusters.Name, result.ClusterColumn) || strings.HasPrefix(clusters.Name, result.NameColumn+"_") {
			if names, ok := namesOf(report.Drawable(clusters), obs); ok {
				namings = append(namings, naming{clusters.Name, names})
			}
		}
	}
	return namings, nil
}

// namesOf returns the saved name of each cluster. It fails if a cluster holds cells of
// different names, as after a finer clustering was named: naming it would lose those.
func namesOf(clusters *frame.Column, obs *frame.Frame) (names []string, ok bool) {
	if clusters == nil || clusters.IsNumeric() {
		return nil, false
	}
	names, seen := make([]string, len(clusters.Levels)), make([]bool, len(clusters.Levels))
	saved := obs.Column(result.NameColumn)
	for cell := 0; saved != nil && cell < saved.Len(); cell++ {
		name, cluster := saved.At(cell), clusters.Codes[cell]
		if cluster < 0 && name != "" || cluster >= 0 && seen[cluster] && names[cluster] != name {
			return nil, false
		}
		if cluster >= 0 {
			names[cluster], seen[cluster] = name, true
		}
	}
	for cluster, level := range clusters.Levels {
		if names[cluster] == level {
			names[cluster] = ""
		}
	}
	return names, true
}

// renaming replaces the names that the user saw, Were, by new ones.
type renaming struct {
	naming
	Were []string
}

// rename saves the names in obs, rewrites the report with them, and returns the name of their column.
func (e *Explorer) rename(ctx context.Context, request renaming) (string, error) {
	shown := e.state.Load().obs.Column(request.Clusters)
	if shown != nil {
		shown = report.Drawable(shown)
	}
	if shown == nil || shown.IsNumeric() || len(request.Names) != len(shown.Levels) {
		return "", fault.Inputf("the names do not fit the clusters of %q", request.Clusters)
	}
	column, err := nameColumn(shown, request.Names)
	if err != nil {
		return "", err
	}
	// A closed tab does not undo a save that was asked for.
	ctx = context.WithoutCancel(ctx)
	err = result.Update(ctx, e.result.Dir, func(r *result.Result, edit *result.Edit) error {
		if !unchanged(r.Obs, shown, request.Were) {
			return fault.Inputf("the clusters or their names have changed since this page was loaded, so nothing was saved; " +
				"reload it, or start scmosaic view again if another program changed them")
		}
		edit.SetColumn(column)
		r.Obs.Set(column)
		subject, err := report.Of(r)
		if err != nil {
			return err
		}
		return report.Write(ctx, edit.Path(result.ReportFile), subject)
	})
	if err != nil {
		return "", err
	}
	obs := *e.state.Load().obs
	obs.Columns = slices.Clone(obs.Columns)
	obs.Set(column)
	return column.Name, e.show(ctx, &obs)
}

// unchanged reports whether obs still has the clusters and names that the user was shown.
func unchanged(obs *frame.Frame, shown *frame.Column, were []string) bool {
	clusters := obs.Column(shown.Name)
	if clusters == nil {
		return false
	}
	clusters = report.Drawable(clusters)
	names, ok := namesOf(clusters, obs)
	return ok && slices.Equal(names, were) && slices.Equal(clusters.Codes, shown.Codes)
}

// nameColumn gives each cell its cluster's name. A cluster without one keeps its number.
func nameColumn(clusters *frame.Column, names []string) (frame.Column, error) {
	names = slices.Clone(names)
	for cluster, name := range names {
		if strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > maxNameLength {
			return frame.Column{}, fault.Inputf("the name of cluster %s must be one line of at most %d characters", clusters.Levels[cluster], maxNameLength)
		}
		names[cluster] = cmp.Or(strings.TrimSpace(name), clusters.Levels[cluster])
	}
	column := frame.Strings(result.NameColumn, frame.Category, names)
	ofCluster := column.Codes
	column.Codes = slices.Clone(clusters.Codes)
	for cell, cluster := range column.Codes {
		if cluster >= 0 {
			column.Codes[cell] = ofCluster[cluster]
		}
	}
	return column, nil
}
