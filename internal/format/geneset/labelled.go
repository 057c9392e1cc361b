package geneset

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/names"
)

// The headings of each column, the most telling first: in CellMarker, cellType says only
// whether a cell is cancerous, and cellMarker gives a protein's common name.
var (
	setHeadings = []string{
		"cell name", "cell type", "cell types", "set", "set name", "gene set", "gs_name", "signature", "pathway", "term",
		"label", "annotation", "type", "cluster", "group", "population", "cell", "source", "name",
	}
	memberHeadings = []string{
		"official gene symbol", "gene symbol", "gene symbols", "symbol", "gene name", "gene", "genes", "genesymbol", "geneSymbolmore1", "feature", "features",
		"marker", "markers", "marker gene", "marker genes", "member", "members", "antibody", "antibodies", "peak", "peaks", "names", "target", "gene id",
	}
	effectHeadings  = []string{"avg_log2FC", "avg_logFC", "logfoldchanges", "log_fold_change", "log2FC", "logFC", "weight"}
	speciesHeadings = []string{"species", "speciesType", "organism"}
	tissueHeadings  = []string{"organ", "tissue", "tissue type", "tissue class"}
)

func isHeader(row table.Row) bool {
	return row.Column(setHeadings...) >= 0 && row.Column(memberHeadings...) >= 0
}

// readLabelled reads a table whose header names a column of sets and one of members.
func (f *File) readLabelled(header table.Row, filter Filter) error {
	rows := f.table.Rows
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(row table.Row) bool { return len(row.Fields) != len(header.Fields)+1 }) {
		header.Fields = append([]string{""}, header.Fields...) // R gives its row names no heading.
	}
	set, member, effect := header.Column(setHeadings...), header.Column(memberHeadings...), header.Column(effectHeadings...)
	species, tissues := newChoice(header, "species", speciesHeadings), newChoice(header, "tissue", tissueHeadings)
	species.spellings = speciesOf
	if err := cmp.Or(species.want(f.table, filter.Species), tissues.want(f.table, filter.Tissues...)); err != nil {
		return err
	}
	f.labelled = members{}
	name, negative := "", 0
	for _, row := range rows {
		name = cmp.Or(row.At(set), name) // Merged cells name a set only in its first row.
		size, err := strconv.ParseFloat(strings.Replace(row.At(effect), ",", ".", 1), 64)
		switch {
		case isMissing(name) || isMissing(row.At(member)) || !species.allows(row) || !tissues.allows(row):
		case err != nil && !isMissing(row.At(effect)):
			return f.table.Errorf(row, "%s is %q, which is not a plain number such as -1.5", header.At(effect), row.At(effect))
		case size < 0:
			negative++
		default:
			f.labelled.add(name, row.At(member))
		}
	}
	if negative > 0 {
		f.notef("left out %d rows with a negative %s, since a set lists what its cells have", negative, header.At(effect))
	}
	if len(f.labelled) == 0 && (species.wanted != nil || tissues.wanted != nil) {
		return fault.Inputf("%s has no marker for that species and tissue together", f.table.Path)
	}
	for _, c := range []*choice{species, tissues} {
		if values := c.values(f.table); c.wanted == nil && len(values) > 1 {
			f.notef("using the markers of every %s (%s); --%s chooses", c.option, names.List(slices.Sorted(maps.Values(values)), 4), c.option)
		}
	}
	return nil
}

// choice filters rows by their species or their tissue.
type choice struct {
	option  string
	columns []int
	// spellings returns the values that a field stands for.
	spellings func(field string) []string
	wanted    []string
}

func newChoice(header table.Row, option string, headings []string) *choice {
	c := &choice{option: option, spellings: func(field string) []string { return []string{field} }}
	for _, heading := range headings {
		if column := header.Column(heading); column >= 0 {
			c.columns = append(c.columns, column)
		}
	}
	return c
}

// values returns the table's values, under their folded forms.
func (c *choice) values(t *table.Table) map[string]string {
	const longest = 100 // A longer field is the overflow of a cell that a spreadsheet cut.
	values := map[string]string{}
	for _, row := range t.Rows {
		for _, column := range c.columns {
			for _, value := range c.spellings(row.At(column)) {
				if !isMissing(value) && len(value) < longest {
					values[table.Fold(value)] = value
				}
			}
		}
	}
	return values
}

// want checks that the table has each of the values, and keeps only their rows from now on.
func (c *choice) want(t *table.Table, wanted ...string) error {
	if strings.Join(wanted, "") == "" {
		return nil
	}
	if c.columns == nil {
		return fault.Inputf("%s has no column of %s, so leave out --%s", t.Path, c.option, c.option)
	}
	values := c.values(t)
	for _, field := range wanted {
		for _, value := range c.spellings(field) {
			if values[table.Fold(value)] == "" {
				return fault.Inputf("%s has no %s %q; it has %s", t.Path, c.option, field, names.List(slices.Sorted(maps.Values(values)), 200))
			}
			c.wanted = append(c.wanted, table.Fold(value))
		}
	}
	return nil
}

func (c *choice) allows(row table.Row) bool {
	return c.wanted == nil || slices.ContainsFunc(c.columns, func(column int) bool {
		return slices.ContainsFunc(c.spellings(row.At(column)), func(value string) bool { return slices.Contains(c.wanted, table.Fold(value)) })
	})
}

// speciesOf knows the usual spellings of human and mouse, and PanglaoDB's "Mm Hs" for both.
func speciesOf(field string) []string {
	switch table.Fold(field) {
	case "hs", "human", "homosapiens":
		return []string{"human"}
	case "mm", "mouse", "musmusculus":
		return []string{"mouse"}
	case "mmhs", "hsmm":
		return []string{"human", "mouse"}
	}
	return []string{field}
}
