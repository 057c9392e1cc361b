package result

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// The columns of obs that group the cells unless the user names another.
const (
	// ClusterColumn holds the clusters of the integration, and never changes.
	ClusterColumn = "leiden"
	// NameColumn holds the names that the user gave them, if any.
	NameColumn = "cluster_name"
)

// Groups returns a column of obs as categories. For "" it is the user's names of the clusters, or else the clusters.
func (r *Result) Groups(name string) (*frame.Column, error) {
	if name == "" {
		if name = NameColumn; r.Obs.Column(name) == nil {
			name = ClusterColumn
		}
	}
	return Categories(r.Obs, name, r.Path(CellsFile))
}

// Categories returns a column of the obs of the file at path, with any numbers turned into categories.
func Categories(obs *frame.Frame, name, path string) (*frame.Column, error) {
	column := obs.Column(name)
	if column == nil {
		var names []string
		for _, c := range obs.Columns {
			names = append(names, c.Name)
		}
		return nil, fault.Inputf("%s has no column %q; it has %s", path, name, strings.Join(names, ", "))
	}
	if !column.IsNumeric() {
		return column, nil
	}
	return categories(column), nil
}

// categories makes a group of each distinct number, in rising order.
func categories(column *frame.Column) *frame.Column {
	distinct := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(column.Numbers), math.IsNaN))))
	groups := &frame.Column{Name: column.Name, Codes: make([]int32, column.Len()), Levels: make([]string, len(distinct))}
	for cell, number := range column.Numbers {
		code, found := slices.BinarySearch(distinct, number)
		if !found {
			code = -1
		} else if groups.Levels[code] == "" {
			groups.Levels[code] = column.At(cell)
		}
		groups.Codes[cell] = int32(code)
	}
	return groups
}

// MarkersFile returns the name of the file for the markers of a column's groups; "" means the clusters.
// Characters that some system forbids in a name are written as in a URL.
func MarkersFile(column string) string {
	if column == "" || column == ClusterColumn {
		return "markers.tsv"
	}
	var name strings.Builder
	for _, r := range column {
		if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|%`, r) {
			fmt.Fprintf(&name, "%%%02X", r)
		} else {
			name.WriteRune(r)
		}
	}
	return "markers." + name.String() + ".tsv"
}
