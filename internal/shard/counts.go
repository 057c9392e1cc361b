package shard

import (
	"context"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// Gather links the counts of all batches into dir, and loads them as one mosaic. The caller must close it.
func (w *Work) Gather(ctx context.Context, dir string) (*mosaic.Mosaic, error) {
	jobs := w.Each(Summarise)
	if err := w.Require(ctx, jobs...); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, mosaic.CountsDir), 0o777); err != nil {
		return nil, err
	}
	for _, job := range jobs {
		files, err := os.ReadDir(w.Path(job, mosaic.CountsDir))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := filepath.Join(mosaic.CountsDir, file.Name())
			if err := safefile.Link(w.Path(job, name), filepath.Join(dir, name)); err != nil {
				return nil, err
			}
		}
	}
	if err := safefile.Link(w.Path(jobs[0], mosaic.ManifestFile), filepath.Join(dir, mosaic.ManifestFile)); err != nil {
		return nil, err
	}
	return mosaic.Load(ctx, dir)
}
