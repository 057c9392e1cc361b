package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// add files a row under its batch.
func (s *Sheet) add(l layout, row table.Row) error {
	name := row.At(l.batch)
	entry := Entry{
		Line: row.Line, Path: row.At(l.path), Modality: modalityOf(row.At(l.modality), row.At(l.path)),
		Element: row.At(l.element), Values: strings.ToLower(row.At(l.values)), Orientation: strings.ToLower(row.At(l.orientation)),
	}
	switch {
	case entry.Path == "":
		return errors.New("the row has no path; give one, or start the row with # to make it a comment")
	case name == "":
		return errors.New("the row has no batch; repeat the batch's name on each of its rows")
	}
	i := slices.IndexFunc(s.Batches, func(b Batch) bool { return strings.EqualFold(b.Name, name) })
	if i < 0 {
		i = len(s.Batches)
		s.Batches = append(s.Batches, Batch{Name: name, Attributes: make([]string, len(s.Columns))})
	}
	batch := &s.Batches[i]
	if batch.Name != name {
		return fmt.Errorf("batch %q differs from %q on line %d only in case; spell them alike, or apart", name, batch.Name, batch.Entries[0].Line)
	}
	for _, other := range batch.Entries {
		if other.Modality == entry.Modality && entry.Modality != "" {
			return fmt.Errorf("batch %q already has its %s on line %d; remove one row, or give it a batch of its own", name, entry.Modality, other.Line)
		}
	}
	for j, place := range l.further {
		value, earlier := row.At(place), batch.Attributes[j]
		if value != "" && earlier != "" && value != earlier {
			return fmt.Errorf("%s is %q here but %q on an earlier row of batch %q; further columns describe the whole batch, so make them agree or leave one empty",
				s.Columns[j], value, earlier, name)
		}
		batch.Attributes[j] = cmp.Or(earlier, value)
	}
	batch.Entries = append(batch.Entries, entry)
	return nil
}

func modalityOf(word, path string) string {
	modality, _ := format.Modality(word)
	if modality == "fragment" {
		return Fragments
	}
	if modality == "atac" && strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".bed") {
		return PeakList
	}
	return modality
}
