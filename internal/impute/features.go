package impute

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// FindModality returns the index of a modality that some cell has, under any of its usual names.
func FindModality(m *mosaic.Mosaic, name string) (int, error) {
	usual, _ := format.Modality(name)
	var known []string
	for i, modality := range m.Modalities {
		if len(m.OfModality(i)) == 0 {
			continue
		}
		if known = append(known, modality.Name); modality.Name == usual {
			return i, nil
		}
	}
	return 0, fault.Inputf("no cell of the integration has the modality %q, so there is nothing to learn it from; it has %s", name, strings.Join(known, ", "))
}

// ChooseFeatures returns the features that a list names, in its order, or all for an empty one. A list of one
// entry may be the path of a file of names. Those of a file that are unknown are passed over with a note.
func ChooseFeatures(ctx context.Context, modality mosaic.Modality, list []string) (features []int32, err error) {
	if len(list) == 0 {
		return linalg.Sequence(len(modality.Features)), nil
	}
	index, origin, typed := names.NewIndex(modality.Name, modality.Features, modality.IDs), "--features", true
	if info, absent := os.Stat(list[0]); len(list) == 1 && absent == nil && !info.IsDir() {
		origin, typed = list[0], false
		if list, err = readNames(origin, index); err != nil {
			return nil, err
		}
	}
	var unknown []string
	list = slices.DeleteFunc(trimmed(list), func(name string) bool { return name == "" })
	matches, taken := index.Match(list), map[int32]bool{}
	for i, feature := range matches.To {
		if feature < 0 {
			unknown = append(unknown, list[i])
		} else if !taken[feature] {
			taken[feature], features = true, append(features, feature)
		}
	}
	switch {
	case len(list) == 0:
		return nil, fault.Inputf("%s names no feature", origin)
	case typed && len(list) == 1 && unknown != nil:
		return nil, fault.Inputf("--features %s is neither a file nor one %s feature, such as %s", list[0], modality.Name, names.Examples(modality.Features))
	case typed && unknown != nil, features == nil:
		return nil, fault.Inputf("%s: there is no %s feature %s; the names look like %s", origin, modality.Name, names.Examples(unknown), names.Examples(modality.Features))
	case unknown != nil:
		progress.Notef(ctx, "%s: passed over %d names that are no %s feature (%s).", origin, len(unknown), modality.Name, names.Examples(unknown))
	}
	for _, note := range matches.Notes() {
		progress.Notef(ctx, "%s: %s", origin, note)
	}
	return features, nil
}

func trimmed(list []string) []string {
	list = slices.Clone(list)
	for i, name := range list {
		list[i] = strings.TrimSpace(name)
	}
	return list
}

// readNames returns the fields of a table that hold names: those of each column in which some are
// known, without a header. So a list, a row, a table of markers and R's numbered vector all serve.
func readNames(path string, index *names.Index) ([]string, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	known := func(name string) bool {
		feature, _ := index.Find(name)
		return feature >= 0
	}
	rows := t.Rows
	if len(rows) > 1 && !slices.ContainsFunc(rows[0].Fields, known) && (len(rows[0].Fields) > 1 || rows[0].Column("feature", "features", "gene", "genes", "name", "x") >= 0) {
		rows = rows[1:]
	}
	useful := map[int]bool{}
	for _, row := range rows {
		for column, field := range row.Fields {
			useful[column] = useful[column] || len(rows) == 1 || known(field)
		}
	}
	var list, all []string
	for _, row := range rows {
		for column, field := range row.Fields {
			if all = append(all, field); useful[column] {
				list = append(list, field)
			}
		}
	}
	if list == nil {
		return all, nil // for the message that none is known
	}
	return list, nil
}
