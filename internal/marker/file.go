package marker

import (
	"cmp"
	"context"
	"io"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

var columns = []string{"group", "modality", "feature", "rank", "score", "log2_fold_change", "share_in", "share_out", "consistency"}

// numbers returns the fields that follow the rank, in the order of the columns.
func (m *Marker) numbers() [5]*float64 {
	return [...]*float64{&m.Score, &m.LogFoldChange, &m.ShareIn, &m.ShareOut, &m.Consistency}
}

// Write saves markers as a table.
func Write(ctx context.Context, path string, markers []Marker) error {
	return safefile.Write(path, func(file io.Writer) error {
		w := table.Writer{To: file}
		if err := w.Header(columns...); err != nil {
			return err
		}
		return w.Rows(ctx, len(markers), func(row *table.Builder, i int) {
			m := &markers[i]
			row.Text(m.Group)
			row.Text(m.Modality)
			row.Text(m.Feature)
			row.Int(m.Rank)
			for _, number := range m.numbers() {
				row.Float(*number)
			}
			row.EndRow()
		})
	})
}

// Read loads a table that [Write] saved.
func Read(path string) ([]Marker, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	header, found := t.Header(columns...)
	if !found {
		return nil, fault.Inputf("%s is not a table of markers; make it again with scmosaic markers", path)
	}
	at := make([]int, len(columns))
	for i, name := range columns {
		at[i] = header.Column(name)
	}
	markers := make([]Marker, len(t.Rows))
	for i, row := range t.Rows {
		m := &markers[i]
		m.Group, m.Modality, m.Feature = row.At(at[0]), row.At(at[1]), row.At(at[2])
		m.Rank, err = strconv.Atoi(row.At(at[3]))
		for j, number := range m.numbers() {
			if err == nil {
				*number, err = strconv.ParseFloat(cmp.Or(row.At(at[4+j]), "NaN"), 64)
			}
		}
		if err != nil {
			return nil, t.Errorf(row, "%w", err)
		}
	}
	return markers, nil
}
