package sheet

import (
	"encoding/csv"
	"io"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/table"
)

// Write writes the batches, modalities, paths and further columns as CSV, for a sheet that will lie in dir.
func (s *Sheet) Write(w io.Writer, dir string) error {
	records := [][]string{slices.Concat([]string{"batch", "modality", "path"}, s.Columns)}
	for _, batch := range s.Batches {
		for _, entry := range batch.Entries {
			path, err := relative(dir, entry.Path)
			if err != nil {
				return err
			}
			record := slices.Concat([]string{batch.Name, entry.Modality, filepath.ToSlash(path)}, batch.Attributes)
			for i, field := range record {
				record[i] = table.Guard(field)
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// relative returns a path as seen from dir if it lies inside, so that the two can be moved together, and otherwise in full.
func relative(dir, path string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
		return inside, nil
	}
	return path, nil
}
