package anndata

import (
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// modalities returns the counts of a MuData. The wanted element may begin with
// a modality, as in "mod/rna/layers/counts" or "rna", or else applies to all that have it.
func modalities(root *store.Node, want scan.Want) ([]*format.Matrix, error) {
	names, err := keys(root, "mod")
	if err != nil {
		return nil, err
	}
	if name, rest, _ := strings.Cut(strings.TrimPrefix(strings.Trim(want.Element, "/"), "mod/"), "/"); slices.Contains(names, name) {
		names, want.Element = []string{name}, rest
	}
	var matrices []*format.Matrix
	var found []string
	for _, name := range names {
		group, err := root.Open("mod/" + name)
		if err != nil {
			return nil, err
		}
		e, err := listElements(group)
		if err != nil {
			return nil, err
		}
		for _, element := range e.all() {
			found = append(found, group.Path+"/"+element)
		}
		if len(e.primary)+len(e.layers) == 0 || want.Element != "" && e.find(want.Element) == "" {
			continue // such as the receptors of scirpy, which have no matrix
		}
		own, err := e.matrices(want)
		if err != nil {
			return nil, err
		}
		own[0].Modality = name
		matrices = append(matrices, own...)
	}
	switch {
	case matrices == nil && want.Element != "":
		return nil, root.Errorf("has no matrix %q; it has %s", want.Element, strings.Join(found, ", "))
	case matrices == nil:
		return nil, root.Errorf("holds no matrix of counts in any modality; save it again with its counts")
	case !root.Has("obs"):
		return matrices, nil
	}
	shared, _, err := readFrame(root, "obs")
	if err != nil {
		return nil, err
	}
	for _, m := range matrices {
		inherit(m.Cells, shared)
	}
	return matrices, nil
}

// inherit gives a modality's cells the columns that only the whole MuData has.
// Those named "modality:column" are copies, and are left out.
func inherit(cells, shared *frame.Frame) {
	wanted := slices.DeleteFunc(slices.Clone(shared.Columns), func(column frame.Column) bool {
		return strings.Contains(column.Name, ":") || cells.Column(column.Name) != nil
	})
	if len(wanted) == 0 {
		return
	}
	// The n-th cell of a name is the n-th of that name in the whole, as in mudata.
	places := map[string][]int32{}
	for row, name := range shared.Index {
		places[name] = append(places[name], int32(row))
	}
	rows := make([]int32, cells.Len())
	for i, name := range cells.Index {
		if len(places[name]) == 0 {
			return
		}
		rows[i], places[name] = places[name][0], places[name][1:]
	}
	for _, column := range wanted {
		cells.Set(column.Take(rows))
	}
}
