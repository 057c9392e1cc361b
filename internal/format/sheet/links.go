package sheet

import (
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// Links is a table that ties the features of two modalities in pairs.
type Links struct {
	// Modalities gives the place of each side in the list passed to [ReadLinks], the lower first.
	Modalities [2]int
	Features   [2][]string
}

// featureHeadings lets a column be headed by what its modality measures.
var featureHeadings = map[string]string{"gene": "rna", "genes": "rna", "peak": "atac", "antibody": "adt", "antibodies": "adt"}

// ReadLinks reads the two columns of a table that are headed by one of the given modalities.
func ReadLinks(path string, modalities []string) (*Links, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	if len(t.Rows) == 0 {
		return nil, fault.Inputf("%s is empty", path)
	}
	first := t.Rows[0]
	header, found := t.HeaderFunc(func(row table.Row) bool {
		headed, _ := modalityColumns(row, modalities)
		return len(headed) >= 2
	})
	if !found {
		return nil, t.Errorf(first, "links need a header that names two modalities of the data (which has %s), but the file starts with %.80q",
			strings.Join(modalities, ", "), strings.Join(first.Fields, ", "))
	}
	headed, columns := modalityColumns(header, modalities)
	if len(headed) > 2 {
		return nil, t.Errorf(header, "%d columns are headed by modalities; keep the two that are linked", len(headed))
	}
	links := &Links{Modalities: [2]int(headed)}
	for _, row := range t.Rows {
		if len(row.Fields) == len(header.Fields)+1 && isRowName(row.At(0)) {
			row.Fields = row.Fields[1:]
		}
		if a, b := row.At(columns[0]), row.At(columns[1]); a != "" && b != "" {
			links.Features[0], links.Features[1] = append(links.Features[0], a), append(links.Features[1], b)
		}
	}
	if links.Features[0] == nil {
		return nil, t.Errorf(header, "no pair of features follows the header")
	}
	return links, nil
}

// isRowName recognises the row numbers that R's write.table adds without a heading.
func isRowName(field string) bool { return strings.Trim(field, "0123456789") == "" }

// modalityColumns returns the modalities that a row names, in rising order, and their columns.
func modalityColumns(row table.Row, modalities []string) (headed, columns []int) {
	for i, modality := range modalities {
		column := slices.IndexFunc(row.Fields, func(field string) bool {
			name, _ := format.Modality(strings.TrimPrefix(field, "#"))
			return name == modality || featureHeadings[name] == modality && !slices.Contains(modalities, name)
		})
		if column >= 0 {
			headed, columns = append(headed, i), append(columns, column)
		}
	}
	return headed, columns
}
