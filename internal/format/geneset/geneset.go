// Package geneset reads named sets of features: GMT, tables with a row or a column for
// each set, and tables with a row for each marker, such as PanglaoDB's and CellMarker's.
package geneset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/names"
)

// MaxSets is the limit on the number of sets, above that of all of MSigDB.
const MaxSets = 100_000

// Set is a name and its members, which are sorted and do not repeat.
type Set struct {
	Name    string
	Members []string
}

// Filter chooses the rows of a table that says where each marker was seen. Empty fields choose all.
type Filter struct {
	Species string
	Tissues []string
}

// File is a file of sets. Some layouts can be told apart only by what the data call a feature.
type File struct {
	// Notes lists what was guessed or passed over, in words for the user.
	Notes []string

	table *table.Table
	// labelled holds the sets of a table with a row for each marker, and is nil for the other layouts.
	labelled members
}

// members collects the members of each set.
type members map[string][]string

// Read reads a file as text, zipped or not, or as .xlsx.
func Read(path string, filter Filter) (*File, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(t, filter)
}

func parse(t *table.Table, filter Filter) (*File, error) {
	f := &File{table: t}
	if !isGMT(t.Path) {
		if header, found := t.HeaderFunc(isHeader); found {
			return f, f.readLabelled(header, filter)
		}
	}
	if filter.Species != "" || filter.Tissues != nil {
		return nil, fault.Inputf("%s has no column of species or tissue, so leave out --species and --tissue", t.Path)
	}
	if f.dropFraming(); len(t.Rows) == 0 {
		return nil, fault.Inputf("%s holds no sets", t.Path)
	}
	return f, nil
}

// Path returns where the file was read from.
func (f *File) Path() string { return f.table.Path }

// Sets returns the sets in order of name, so that no result depends on the order of the file.
func (f *File) Sets(isFeature func(name string) bool) ([]Set, error) {
	found := f.labelled
	if found == nil {
		var err error
		if found, err = f.readBare(isFeature); err != nil {
			return nil, err
		}
	}
	switch {
	case len(found) == 0:
		return nil, fault.Inputf("%s holds no sets; give a GMT file, or a table with the columns set and gene", f.table.Path)
	case len(found) > MaxSets:
		return nil, fault.Inputf("%s holds %d sets, past the limit of %d; is it the right file?", f.table.Path, len(found), MaxSets)
	}
	f.joinSpellings(found)
	var sets []Set
	for _, name := range slices.Sorted(maps.Keys(found)) {
		sets = append(sets, Set{name, slices.Compact(slices.Sorted(slices.Values(found[name])))})
	}
	return sets, nil
}

// joinSpellings makes one set of those whose names differ only as typing makes them, under the spelling with most members.
// Signs are kept, since CD4+ is not CD4-.
func (f *File) joinSpellings(found members) {
	usual, joined := map[string]string{}, []string(nil)
	for _, name := range slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(len(found[b])-len(found[a]), cmp.Compare(a, b)) }) {
		key := strings.TrimRight(strings.ToLower(norm.NFKC.String(name)), ".")
		if first, seen := usual[key]; seen {
			found[first], joined = append(found[first], found[name]...), append(joined, fmt.Sprintf("%q as %q", name, first))
			delete(found, name)
		} else {
			usual[key] = name
		}
	}
	if joined != nil {
		f.notef("read the set %s", names.List(joined, 4))
	}
}

// add takes the members in some fields. A field may list several, as in CellMarker's "CD14, [CD3D, CD3E]".
func (m members) add(set string, fields ...string) {
	for _, field := range fields {
		for name := range strings.FieldsFuncSeq(field, isSeparator) {
			if name = strings.Trim(name, " []'\"\u00a0"); !isMissing(name) {
				m[set] = append(m[set], name)
			}
		}
	}
}

func isSeparator(r rune) bool { return strings.ContainsRune(",;\t\n", r) }

// isMissing spares "na" and "nan", which are genes of the fly.
func isMissing(field string) bool {
	return field == "" || field == "NA" || field == "NaN" || field == "#N/A" || field == "-"
}

func (f *File) notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}
