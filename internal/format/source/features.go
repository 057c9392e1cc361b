package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// textColumn returns the first column of text with one of the names, compared as by [table.Fold], or nil.
func textColumn(features *frame.Frame, accept func(*frame.Column) bool, names ...string) *frame.Column {
	for _, name := range names {
		for i := range features.Columns {
			if column := &features.Columns[i]; !column.IsNumeric() && table.Fold(column.Name) == name && accept(column) {
				return column
			}
		}
	}
	return nil
}

var ensemblID = regexp.MustCompile(`^ENS[A-Z]*G\d{11}`)

func mostlyIDs(names []string) bool {
	names = names[:min(len(names), 1000)]
	return 2*len(slices.DeleteFunc(slices.Clone(names), ensemblID.MatchString)) < len(names)
}

// findIDs arranges features as Cell Ranger does: named by symbol where the file has symbols, with their ids in [format.IDColumn].
func findIDs(m *format.Matrix) {
	features := m.Features
	if mostlyIDs(features.Index) {
		symbols := textColumn(features, func(c *frame.Column) bool { return 2*len(c.Levels) > c.Len() && !mostlyIDs(c.Levels) },
			"genesymbols", "genesymbol", "symbol", "featurename", "genename", "genenames", "geneshortname", "hgncsymbol", "gene", "name")
		if symbols == nil {
			return
		}
		m.Notes = append(m.Notes, fmt.Sprintf("named the features by their symbols in the column %q, and kept their ids", symbols.Name))
		ids := features.Index
		features.Index = scan.Texts(symbols)
		for i, symbol := range features.Index {
			if symbol == "" || symbol == "NA" || symbol == "nan" {
				features.Index[i] = ids[i]
			}
		}
		features.Set(scan.TextColumn(format.IDColumn, ids))
	} else if features.Column(format.IDColumn) == nil {
		if ids := textColumn(features, func(c *frame.Column) bool { return mostlyIDs(c.Levels) },
			"geneids", "geneid", "ensemblid", "ensemblids", "ensembl", "ensemblgeneid", "featureid", "accession", "id"); ids != nil {
			features.Set(scan.TextColumn(format.IDColumn, scan.Texts(ids)))
		}
	}
}

// splitByType returns a matrix for each of Cell Ranger's feature types. A column
// of that name may also hold kinds of gene, so it must name a usual modality.
func splitByType(m *format.Matrix) []*format.Matrix {
	m.Modality, _ = format.Modality(m.Modality)
	types := textColumn(m.Features, func(c *frame.Column) bool { return slices.ContainsFunc(c.Levels, isUsual) },
		"featuretypes", "featuretype", "modality")
	if types == nil {
		return []*format.Matrix{m}
	}
	modalities := scan.Texts(types)
	for i, name := range modalities {
		modalities[i], _ = format.Modality(name)
	}
	groups := frame.Strings("", frame.Category, modalities)
	// Joining files leaves the type empty for the features that one of them lacked.
	named := slices.DeleteFunc(slices.Clone(groups.Levels), func(name string) bool { return name == "" || name == "nan" })
	if len(named) <= 1 || len(named) > maxTypes {
		if len(named) == 1 && m.Modality == "" {
			m.Modality = named[0]
		}
		return []*format.Matrix{m}
	}
	var parts []*format.Matrix
	scans := scan.Split(m.Scan, groups.Codes, len(groups.Levels))
	for group, features := range linalg.Group(groups.Codes, len(groups.Levels)) {
		part := *m
		part.Modality, part.Scan = cmp.Or(groups.Levels[group], "other"), scans[group]
		part.Features, part.Notes = m.Features.Take(features), slices.Clone(m.Notes)
		part.NonZeros = int(float64(m.NonZeros) * float64(len(features)) / float64(m.Features.Len())) // the parts add up to the whole
		parts = append(parts, &part)
	}
	return parts
}

// maxTypes is more feature types than Cell Ranger has.
const maxTypes = 16

func isUsual(name string) bool {
	_, usual := format.Modality(name)
	return usual
}

// oneForEachModality keeps the first matrix of each modality, as when proteins are both in X and in obsm.
func oneForEachModality(matrices []*format.Matrix) (kept []*format.Matrix) {
	for _, m := range matrices {
		if i := slices.IndexFunc(kept, func(k *format.Matrix) bool { return k.Modality == m.Modality }); i >= 0 {
			kept[i].Notes = append(kept[i].Notes, fmt.Sprintf("left out %s, a second matrix of %s; a sample sheet can name it as the element", m.Element, m.Modality))
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}
