package counttable

import (
	"context"
	"strings"

	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// record is a row of a long table. Its names point into the text being parsed.
type record struct {
	names [2][]byte
	value float32
}

// openLong opens a table with a row for each pair of a cell and a feature, as UMI-tools writes.
func (f *file) openLong(ctx context.Context, orientation, element string) (*format.Matrix, error) {
	if i := slices.Index(pick(f.header, f.values), element); i >= 0 {
		f.values = f.values[i : i+1]
	} else if len(f.values) > 1 {
		return nil, fault.Inputf("%s has several columns of values, %q; name one in the element column of a sample sheet", f.path, pick(f.header, f.values))
	}
	var names [2]scan.Numbering
	if err := eachRow(ctx, f, f.parseLong, func(records []record) error {
		for _, r := range records {
			names[0].Add(r.names[0])
			names[1].Add(r.names[1])
		}
		return fault.Input(scan.CheckShape(len(names[0].Names), len(names[1].Names)))
	}); err != nil {
		return nil, err
	}
	firstAre, err := orient(f.path, orientation, axis{f.header[f.names[0]], names[0].Names}, axis{f.header[f.names[1]], names[1].Names})
	if err != nil {
		return nil, err
	}
	cells, features := 0, 1
	if firstAre == ofFeatures {
		cells, features = 1, 0
	}
	m := &format.Matrix{Cells: &frame.Frame{Index: names[cells].Names}, Features: &frame.Frame{Index: names[features].Names}}
	m.Notes = []string{fmt.Sprintf("took each row for one count, of the cell in column %d and the feature in column %d", f.names[cells]+1, f.names[features]+1)}
	if twins := findTwins(slices.Concat(m.Cells.Index, m.Features.Index)); twins != nil {
		m.Notes = append(m.Notes, fmt.Sprintf("warning: kept apart %+q and %+q, which may be one name spelled in two ways", twins[0], twins[1]))
	}
	m.Scan = scan.Sorted(m.Cells.Len(), m.Features.Len(), func(ctx context.Context, sorter *scan.Sorter) error {
		return eachRow(ctx, f, f.parseLong, func(records []record) error {
			for _, r := range records {
				cell, feature := names[cells].Find(r.names[cells]), names[features].Find(r.names[features])
				if cell < 0 || feature < 0 {
					return scan.Changed(f.path)
				}
				sorter.Add(cell, feature, r.value)
			}
			return sorter.Err()
		})
	})
	return m, nil
}

func (f *file) parseLong(records []record, line []byte) (_ []record, err error) {
	var r record
	for column := range f.header {
		var field []byte
		field, line = f.cut(line)
		if i := slices.Index(f.names, column); i >= 0 {
			r.names[i], err = field, f.checkLabel(field, column)
		} else if column == f.values[0] {
			r.value, err = f.value(field, column)
		}
		if err != nil {
			return nil, err
		}
	}
	return append(records, r), f.checkEnd(line)
}

// findTwins returns two names that differ only in letter case, Unicode form or a final stop, or nil.
func findTwins(names []string) []string {
	seen := map[string]string{}
	for _, name := range names {
		key := strings.ToLower(strings.TrimRight(norm.NFKC.String(name), "."))
		if earlier, found := seen[key]; found && earlier != name {
			return []string{earlier, name}
		}
		seen[key] = name
	}
	return nil
}
