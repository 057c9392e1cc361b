package scmosaic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/leiden"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// ClusterOptions says how [Cluster] divides a result's cells.
type ClusterOptions struct {
	// Result is the folder of an integration.
	Result string
	// Resolution is higher for more clusters. The default is that of [Integrate].
	Resolution float64
	// Within names one group to divide, or several joined by commas to divide together. The default is all cells.
	Within string
	// GroupBy is the column that has those groups. The default is the first that does, of
	// the user's names, the clusters and the other columns of categories.
	GroupBy string
	Seed    uint64
}

// Cluster adds a clustering to a result, with its markers, and returns the name of its column.
// The column is always a new one, so earlier clusterings and the user's names stay as they are.
func Cluster(ctx context.Context, o ClusterOptions) (column string, err error) {
	if !(o.Resolution >= 0) || math.IsInf(o.Resolution, 0) {
		return "", fault.Inputf("--resolution must be a positive number, not %g", o.Resolution)
	}
	if o.GroupBy != "" && o.Within == "" {
		return "", fault.Inputf("--group-by says where to look for the group of --within, so it needs that too")
	}
	o.Resolution = cmp.Or(o.Resolution, leiden.DefaultResolution)
	divide, count := o.divideAll, 0
	if o.Within != "" {
		divide = o.divideGroup
	}
	err = result.Update(ctx, o.Result, func(r *result.Result, edit *result.Edit) error {
		everyone, compared, err := divide(ctx, r)
		if err != nil {
			return err
		}
		if count = len(compared.Levels); count > marker.MaxGroups {
			return fault.Inputf("resolution %g gives %d clusters, past the limit of %d; choose a lower one", o.Resolution, count, marker.MaxGroups)
		}
		table, err := marker.Find(ctx, r.Mosaic, &compared)
		if err != nil {
			return err
		}
		column = unusedName(r.Obs, everyone.Name)
		everyone.Name = column
		edit.SetColumn(everyone)
		edit.SetMarkers(column, table.Top(marker.DefaultTop))
		return nil
	})
	if err != nil {
		return "", err
	}
	if count == 1 {
		progress.Notef(ctx, "Resolution %g leaves these cells in one cluster, saved as column %s; a higher one will divide them.", o.Resolution, column)
	} else {
		progress.Notef(ctx, "Saved %d clusters as column %s, with their markers in %s.", count, column, result.MarkersFile(column))
	}
	return column, nil
}

// divideAll clusters the result's own graph. Like divideGroup, it returns the column to save and the groups whose markers to find.
func (o ClusterOptions) divideAll(ctx context.Context, r *result.Result) (everyone, compared frame.Column, err error) {
	defer progress.Begin(ctx, "cluster", 0).End()
	graph, err := r.Graph()
	if err != nil {
		return everyone, compared, err
	}
	order := neighbors.NewOrder(r.Embedding) // as in the integration, whose resolution and seed then give its clusters
	clusters, err := leiden.Cluster(ctx, order.OverVertices(graph), o.Resolution, o.Seed)
	if err != nil {
		return everyone, compared, err
	}
	everyone = leiden.Column(fmt.Sprintf("%s_%g", result.ClusterColumn, o.Resolution), linalg.Pick(clusters, order.Vertex))
	return everyone, everyone, nil
}

// divideGroup clusters some cells on a graph of their own. The others keep their groups, and take no part in the markers.
func (o ClusterOptions) divideGroup(ctx context.Context, r *result.Result) (everyone, compared frame.Column, err error) {
	parent, chosen, err := o.findGroups(r)
	if err != nil {
		return everyone, compared, err
	}
	cells := slices.DeleteFunc(linalg.Sequence(parent.Len()), func(cell int32) bool { return !slices.Contains(chosen, parent.At(int(cell))) })
	if len(cells) < 2 {
		return everyone, compared, fault.Inputf("%q has fewer than two cells in column %q, so there is nothing to divide", o.Within, parent.Name)
	}
	defer progress.Begin(ctx, "cluster", 0).End()
	lists, err := neighbors.Self(ctx, r.Embedding.Take(cells), subclusterNeighbours, o.Seed)
	if err != nil {
		return everyone, compared, err
	}
	clusters, err := leiden.Cluster(ctx, neighbors.Connectivities(lists), o.Resolution, o.Seed)
	if err != nil {
		return everyone, compared, err
	}
	everyone, compared = nest(parent, chosen, cells, clusters)
	return everyone, compared, nil
}

// subclusterNeighbours is small so that a group of a hundred cells can still be divided.
const subclusterNeighbours = 15

// nest puts the clusters of some cells in the place of their groups, under names like "3_0" and "3_1".
func nest(parent *frame.Column, chosen []string, cells, clusters []int32) (everyone, compared frame.Column) {
	stem, first := strings.Join(chosen, "+"), int32(0)
	name := fmt.Sprintf("%s_%.40s_sub", parent.Name, strings.ReplaceAll(stem, "/", "_")) // HDF5 allows no slash in a name.
	everyone = frame.Column{Name: name, Codes: slices.Repeat([]int32{-1}, parent.Len())}
	compared.Codes = slices.Clone(everyone.Codes)
	codes := make([]int32, len(parent.Levels))
	for group, level := range parent.Levels {
		if codes[group] = first; !slices.Contains(chosen, level) {
			everyone.Levels, first = append(everyone.Levels, level), first+1
		}
	}
	for cluster := range slices.Max(clusters) + 1 {
		everyone.Levels = append(everyone.Levels, fmt.Sprintf("%s_%d", stem, cluster))
	}
	everyone.Levels = names.Unique(everyone.Levels)
	compared.Levels = everyone.Levels[first:]
	for cell, group := range parent.Codes {
		if group >= 0 {
			everyone.Codes[cell] = codes[group]
		}
	}
	for i, cell := range cells {
		everyone.Codes[cell], compared.Codes[cell] = first+clusters[i], clusters[i]
	}
	return everyone, compared
}

// findGroups returns the column that has the groups to divide, and their names.
func (o ClusterOptions) findGroups(r *result.Result) (*frame.Column, []string, error) {
	usual, err := r.Groups(o.GroupBy)
	if err != nil {
		return nil, nil, err
	}
	candidates := []*frame.Column{usual}
	if o.GroupBy == "" {
		candidates = append(candidates, r.Obs.Column(result.ClusterColumn))
		for i := range r.Obs.Columns {
			candidates = append(candidates, &r.Obs.Columns[i])
		}
	}
	several := strings.Split(o.Within, ",")
	for i := range several {
		several[i] = strings.TrimSpace(several[i])
	}
	for _, column := range candidates {
		for _, chosen := range [][]string{{o.Within}, several} {
			if column != nil && !slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(column.Levels, name) }) {
				return column, chosen, nil
			}
		}
	}
	return nil, nil, fault.Inputf("%s has no group %q; column %q has %s", r.Path(result.CellsFile), o.Within, usual.Name, names.List(usual.Levels, 30))
}

// unusedName returns name, with a number after it if the table has such a column. Letter
// case does not count, because on some systems it does not in the file of markers.
func unusedName(obs *frame.Frame, name string) string {
	for n, candidate := 2, name; ; n++ {
		if !slices.ContainsFunc(obs.Columns, func(c frame.Column) bool { return strings.EqualFold(c.Name, candidate) }) {
			return candidate
		}
		candidate = fmt.Sprintf("%s_%d", name, n)
	}
}
