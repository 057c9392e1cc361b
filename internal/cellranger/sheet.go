package cellranger

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/format/source"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// Sheet lists each run under dir as a batch, with an empty condition for the user to fill in.
func Sheet(ctx context.Context, dir string) (*sheet.Sheet, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := finder{visited: map[string]bool{}}
	if err := f.walk(ctx, dir, nil); err != nil {
		return nil, err
	}
	if len(f.runs) == 0 {
		return nil, fault.Inputf("%s holds no Cell Ranger run: found no filtered_feature_bc_matrix, filtered_peak_bc_matrix or matrix.mtx in it or below it", dir)
	}
	s := &sheet.Sheet{Columns: []string{"condition"}, Batches: make([]sheet.Batch, len(f.runs))}
	batches := batchNames(f.runs, strings.Split(filepath.ToSlash(whole), "/"))
	err = parallel.Try(ctx, len(f.runs), func(_, i int) (err error) {
		s.Batches[i] = sheet.Batch{Name: batches[i], Attributes: []string{""}}
		s.Batches[i].Entries, err = entriesOf(ctx, f.runs[i].matrix)
		return err
	})
	if err != nil {
		return nil, err
	}
	addFragments(s, f.runs)
	return s, nil
}

func entriesOf(ctx context.Context, path string) ([]sheet.Entry, error) {
	file, err := source.Open(ctx, path, source.Options{})
	if err != nil {
		return nil, err
	}
	var entries []sheet.Entry
	for _, m := range file.Matrices {
		if modality := mosaic.ModalityOf(m); mosaic.IsUsual(modality) {
			entries = append(entries, sheet.Entry{Modality: modality, Path: path})
		} else {
			progress.Notef(ctx, "%s: left out its %s features; add a row to keep them.", path, modality)
		}
	}
	return entries, file.Close()
}

// addFragments lists fragments where they help: each run calls its own peaks, so several runs are best recounted on one set.
func addFragments(s *sheet.Sheet, runs []run) {
	var withPeaks []int
	for i, batch := range s.Batches {
		if slices.ContainsFunc(batch.Entries, func(e sheet.Entry) bool { return e.Modality == mosaic.ATAC }) {
			withPeaks = append(withPeaks, i)
		}
	}
	for _, i := range withPeaks {
		if len(withPeaks) > 1 && runs[i].fragments != "" {
			s.Batches[i].Entries = append(s.Batches[i].Entries, sheet.Entry{Modality: sheet.Fragments, Path: runs[i].fragments})
		}
	}
}

// batchNames calls each run after its sample or folder, with as many of the folders above as tell it from the others.
func batchNames(runs []run, root []string) []string {
	places := make([][]string, len(runs))
	for i, r := range runs {
		places[i] = slices.DeleteFunc(slices.Concat(root, r.place), func(name string) bool {
			return slices.Contains([]string{"", "outs", "count", "per_sample_outs"}, name)
		})
	}
	batches := make([]string, len(runs))
	for i, place := range places {
		for n := 1; n <= len(place); n++ {
			batches[i] = lastNames(place, n)
			if !slices.ContainsFunc(slices.Concat(places[:i], places[i+1:]), func(other []string) bool { return strings.EqualFold(lastNames(other, n), batches[i]) }) {
				break
			}
		}
		batches[i] = cmp.Or(strings.TrimLeft(batches[i], "#"), "sample") // a row that starts with # is a comment
	}
	return names.Unique(batches)
}

func lastNames(place []string, n int) string { return strings.Join(place[max(len(place)-n, 0):], "_") }
