package scmosaic

import (
	"cmp"
	"context"
	"encoding/gob"
	"io"
	"os"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/shard"
)

// What Align hands to Annotate, and Annotate to Merge. Only the version that wrote them reads them.
const keyFile, callsFile = "key.gob", "calls.gob"

// writeKey learns how to name the cells, if there are sets.
func (job *integration) writeKey(ctx context.Context, embedding *linalg.Dense, out *safefile.Folder) error {
	if err := job.matchSets(ctx); err != nil || job.guide == nil {
		return err
	}
	o, d := job.annotation(embedding)
	key, err := o.learn(ctx, d, job.guide)
	if err != nil {
		return err
	}
	return writeGob(out.Path(keyFile), key)
}

// Annotate names one batch's cells and writes their scores. It has nothing to do if the plan has no sets.
func (s Shards) Annotate(ctx context.Context, batch int) error {
	ctx, work, job, err := s.open(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(work.CheckBatch(batch), work.Require(ctx, shard.Align)); err != nil {
		return err
	}
	return work.Do(ctx, shard.Annotate(batch), job.recorder, func(out *safefile.Folder) error {
		if job.options.Sets == "" {
			return nil
		}
		var key naming.Key
		cells, err := anndata.Read(work.Path(shard.Align, embeddingFile(batch)))
		if err := cmp.Or(err, readGob(work.Path(shard.Align, keyFile), &key)); err != nil {
			return err
		}
		return safefile.Write(out.Path(naming.ScoresFile), func(w io.Writer) error {
			annotation, err := key.Method(cells.Obsm[result.EmbeddingKey]).Annotate(ctx, cells.Obs, []mosaic.Batch{{End: cells.Obs.Len()}}, w, batch == 0)
			if err != nil {
				return err
			}
			return writeGob(out.Path(callsFile), annotation)
		})
	})
}

// joinAnnotations writes the batches' annotations as one, if there are sets.
func (job *integration) joinAnnotations(ctx context.Context, work *shard.Work) error {
	if job.options.Sets == "" {
		return nil
	}
	var whole naming.Annotation
	err := safefile.Write(job.out.Path(naming.ScoresFile), func(w io.Writer) error {
		for _, done := range work.Each(shard.Annotate) {
			var part naming.Annotation
			err := withFile(work.Path(done, naming.ScoresFile), func(r io.Reader) error {
				_, err := io.Copy(w, r)
				return err
			})
			if err := cmp.Or(err, readGob(work.Path(done, callsFile), &part)); err != nil {
				return err
			}
			whole.Names, whole.Calls = part.Names, append(whole.Calls, part.Calls...)
		}
		return nil
	})
	if err == nil {
		_, err = saveCalls(ctx, &whole, job.mosaic.Cells, job.out)
	}
	return err
}

func writeGob(path string, value any) error {
	return safefile.Write(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func readGob(path string, value any) error {
	return withFile(path, func(r io.Reader) error { return gob.NewDecoder(r).Decode(value) })
}

func withFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}
