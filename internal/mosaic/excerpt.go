package mosaic

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// excerpt is what a plan decided about one batch with the other batches in view.
// With it and the manifest, a job reads the batch without opening any other's files.
type excerpt struct {
	// The batch is the Place-th of those that the sheet's Sample gave, with or without being Split by the batch key.
	Sample string
	Split  bool
	Place  int
	// Listed marks the cells that [Options.Cells] kept, and is nil without that.
	Listed []bool
	// Columns holds those of each part's input.
	Columns [][]int32
}

func excerptPath(dir string, batch int) string {
	return filepath.Join(dir, fmt.Sprintf("batch-%d.gob", batch))
}

// WriteExcerpts saves in dir what [IngestBatch] needs.
func (p *Plan) WriteExcerpts(dir string) error {
	for i, batch := range p.batches {
		e := batch.excerpt
		for _, part := range batch.parts {
			e.Columns = append(e.Columns, part.columns)
		}
		var packed bytes.Buffer
		if err := errors.Join(gob.NewEncoder(&packed).Encode(e), os.WriteFile(excerptPath(dir, i), packed.Bytes(), 0o666)); err != nil {
			return err
		}
	}
	return p.write(dir)
}

// IngestBatch writes the manifest and one batch's matrices into dir, as [Plan.IngestAll] would.
// The folder planned has the excerpts of a plan of the same path and options.
func IngestBatch(ctx context.Context, path string, options Options, planned string, batch int, dir string) error {
	p := &Plan{options: options, path: path}
	defer p.Close()
	if err := p.restore(ctx, planned, batch); err != nil {
		return err
	}
	if err := p.ingest(ctx, dir, diskForCounts(p.batches)); err != nil {
		return err
	}
	return safefile.Link(filepath.Join(planned, ManifestFile), filepath.Join(dir, ManifestFile))
}

// restore makes p the plan of one batch. Its notes were given when the whole was planned.
func (p *Plan) restore(ctx context.Context, dir string, index int) error {
	defer progress.Begin(ctx, "plan", 0).End()
	stored, err := readManifest(dir)
	if err != nil {
		return err
	}
	var e excerpt
	path := excerptPath(dir, index)
	packed, err := os.ReadFile(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(packed)).Decode(&e) != nil || index >= len(stored.Batches) {
		return damaged(path)
	}
	if p.modalities, p.onlySample = stored.features().Modalities, e.Sample; !e.Split {
		p.options.BatchKey = ""
	}
	if err := takeSteps(ctx, p.openInputs, p.recountFragments, p.pairCells); err != nil {
		return err
	}
	if e.Place < 0 || e.Place >= len(p.batches) || !p.follow(p.batches[e.Place], e, stored.Batches[index]) {
		return damaged(path)
	}
	p.batches = p.batches[e.Place : e.Place+1]
	return nil
}

// follow gives a batch its planned cells, features and names, and reports whether they fit it.
func (p *Plan) follow(batch *plannedBatch, e excerpt, stored storedBatch) bool {
	if len(e.Listed) == len(batch.barcodes) {
		batch.keep(e.Listed)
	}
	if len(batch.barcodes) != stored.Barcodes || len(batch.parts) != len(stored.Files) || len(batch.parts) != len(e.Columns) {
		return false
	}
	batch.name = stored.Name
	for i, part := range batch.parts {
		part.columns, part.file = e.Columns[i], stored.Files[i].Name
		if len(part.columns) != part.Features.Len() || !within(part.columns, -1, len(p.modalities[part.modality].Features)) {
			return false
		}
	}
	return true
}
