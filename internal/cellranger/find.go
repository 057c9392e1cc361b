// Package cellranger finds the runs of Cell Ranger (count, multi, ARC and ATAC) in a folder, and lists them as a sample sheet.
package cellranger

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// run is the output for one sample.
type run struct {
	// place is the folders down to the matrix, and any name before the matrix's own.
	place             []string
	matrix, fragments string
}

var (
	// A name before Cell Ranger's own is the sample's, as in downloads from 10x and GEO.
	matrixName   = regexp.MustCompile(`^(.*?)[-_.]?(sample_)?(filtered_|raw_)?(?:feature|peak|gene)_bc_matri(?:x|ces)(?:_h5|_mex)?(\.h5|\.tar\.gz)?$`)
	marketName   = regexp.MustCompile(`^(.*?)[-_.]?matrix\.mtx(?:\.gz)?$`)
	fragmentName = regexp.MustCompile(`^(.*?)[-_.]?(?:atac_)?fragments\.tsv\.gz$`)
	// The pipeline's working folders hold copies of its outputs.
	passedOver = regexp.MustCompile(`^(\..*|SC_.*_CS|analysis|filtered_tf_bc_matrix)$`)
)

// maxDepth is how far below the given folder a matrix is looked for.
const maxDepth = 8

// finder walks a tree, through symbolic links but into no folder twice.
type finder struct {
	visited map[string]bool
	runs    []run
}

func (f *finder) walk(ctx context.Context, dir string, place []string) error {
	target, err := filepath.EvalSymlinks(dir)
	if err != nil || f.visited[target] || len(place) > maxDepth {
		return fault.Input(err)
	}
	f.visited[target] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fault.Input(err)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return passedOver.MatchString(e.Name()) })
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "per_sample_outs" }); i >= 0 {
		entries = entries[i : i+1] // the rest is the pool from which these samples were drawn
	}
	f.runs = append(f.runs, runsIn(dir, place, entries)...)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && !matrixName.MatchString(entry.Name()) {
			if err := cmp.Or(ctx.Err(), f.walk(ctx, path, append(slices.Clip(place), entry.Name()))); err != nil {
				return err
			}
		}
	}
	return nil
}

// runsIn returns the best matrix of each sample among a folder's entries.
func runsIn(dir string, place []string, entries []fs.DirEntry) []run {
	var samples []string
	best, fragments := map[string]string{}, map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if m := fragmentName.FindStringSubmatch(name); m != nil {
			fragments[m[1]] = filepath.Join(dir, name)
		}
		m := matrixName.FindStringSubmatch(name)
		if m == nil {
			m = marketName.FindStringSubmatch(name)
		}
		if m == nil {
			continue
		}
		if best[m[1]] == "" {
			samples = append(samples, m[1])
		} else if preference(best[m[1]]) <= preference(name) {
			continue
		}
		best[m[1]] = name
	}
	var runs []run
	for _, sample := range samples {
		runs = append(runs, run{append(slices.Clip(place), sample), filepath.Join(dir, best[sample]), fragments[sample]})
	}
	return runs
}

// preference is lowest for a filtered matrix in HDF5, which is the quickest to read.
func preference(name string) (rank int) {
	m := matrixName.FindStringSubmatch(name)
	if m == nil || m[3] == "raw_" {
		rank = 2
	}
	if !strings.HasSuffix(name, ".h5") {
		rank++
	}
	return rank
}
