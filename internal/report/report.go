// Package report gathers what there is to see of a result, and writes it
// with the front end in web/ as one HTML file that opens offline.
//
// A report is small and quick whatever the study's size: it draws a sample of the cells, reads
// their counts once, and rounds what it stores. Counts of cells are always of all cells.
package report

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/parallel"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/transfer"
	"github.com/scmosaic/scmosaic/internal/umap"
)

const (
	// maxDrawn is the number of cells past which a report draws a sample, and
	// maxLaidOut that number for a report that has to compute its own UMAP.
	maxDrawn, maxLaidOut = 100_000, 20_000
	// fewestDrawn is how many cells of each group and batch a sample keeps.
	fewestDrawn = 200
	// These bound the packed values of the columns, and of columns and features together.
	// In base 64, and with all else, they keep the file under 15 MB.
	columnBytes, valueBytes = 6 << 20, 8 << 20
)

// Subject is what a page is about.
type Subject struct {
	// Result needs no UMAP if it has an embedding. Its Dir gives the page its title.
	*result.Result
	Kind Kind
	// Groups divides the cells for the markers, and must be a column of Obs.
	Groups *frame.Column
	// Markers, if not nil, was found for Groups, of which none is empty. It saves a pass over the counts.
	Markers *marker.Table
	// Label names the column of an annotation, if any, and Confidence those that say how sure it is.
	Label      string
	Confidence []string
}

// Of returns the subject of a finished integration, grouped by the user's names or else by its clusters.
func Of(r *result.Result) (Subject, error) {
	groups, err := r.Groups("")
	s := Subject{Result: r, Kind: Integration, Groups: groups}
	if reference := r.Run.Reference; reference != nil {
		s.Kind, s.Label, s.Confidence = Mapping, reference.Label, []string{transfer.ConfidenceColumn(reference.Label), transfer.NoveltyColumn}
	}
	if label, score, margin := naming.ColumnNames(r.Obs); r.Obs.Column(label) != nil && r.Obs.Column(score) != nil && r.Obs.Column(margin) != nil {
		s.Label, s.Confidence = label, []string{score, margin}
	}
	return s, err
}

// Write saves the report on s at path.
func Write(ctx context.Context, path string, s Subject) error {
	stage := progress.Begin(ctx, "report", 0)
	defer stage.End()
	page, err := s.describe(progress.Silent(ctx), true)
	if err != nil {
		return err
	}
	return safefile.Write(path, func(w io.Writer) error { return WriteHTML(w, page) })
}

// Outline returns the explorer's page, which draws all cells and holds no values but their places.
func Outline(ctx context.Context, s Subject) (*Page, error) {
	return s.describe(progress.Silent(ctx), false)
}

func (s Subject) describe(ctx context.Context, embed bool) (*Page, error) {
	p := &Page{
		Title: title(s.Dir), Kind: s.Kind, Command: commandLine(s.Run.Command), Notes: sentences(s.Run.Notes), Checks: s.Run.Checks,
		Grid: grid(s.Mosaic), Cells: s.Mosaic.Len(), Drawn: s.Mosaic.Len(),
		Group: s.Groups.Name, Label: s.Label, Confidence: s.Confidence, Quality: s.qualityColumns(),
	}
	p.Methods, p.References = s.methods()
	columns := drawableColumns(s.Obs, slices.Concat([]string{p.Group, p.Label, result.ClusterColumn, "batch"}, p.Confidence, p.Quality))
	p.Crosstabs = crosstabs(columns)
	for _, c := range columns {
		p.Columns = append(p.Columns, Column{Name: c.Name, Levels: c.Levels, Counts: countLevels(c)})
	}

	limit := maxDrawn
	if s.UMAP == nil {
		limit = maxLaidOut
	}
	sample := s.Mosaic.Sample(s.Groups, limit, fewestDrawn)
	if err := s.addMarkers(ctx, p, sample, embed); err != nil {
		return nil, err
	}
	layout := s.UMAP
	if embed {
		var err error
		if layout, err = s.layOut(ctx, sample); err != nil {
			return nil, err
		}
		p.embedColumns(columns, sample)
	}
	p.X, p.Y = PackAxis(layout, 0), PackAxis(layout, 1)
	return p, nil
}

func title(dir string) string {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	return filepath.Base(dir)
}

// sentences leaves out the notes that are tables for a terminal.
func sentences(notes []string) []string {
	return slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return strings.Contains(note, "\n") })
}

func grid(m *mosaic.Mosaic) (g Grid) {
	for _, batch := range m.Batches {
		g.Batches = append(g.Batches, Batch{batch.Name, batch.End - batch.First})
	}
	for _, modality := range m.Modalities {
		g.Modalities = append(g.Modalities, modality.Name)
	}
	for _, matrix := range m.Matrices {
		tile := Tile{Batch: matrix.Batch, Modality: matrix.Modality, Cells: len(matrix.Cells)}
		for _, measured := range matrix.Measured {
			if measured {
				tile.Features++
			}
		}
		g.Tiles = append(g.Tiles, tile)
	}
	return g
}

func (s Subject) qualityColumns() []string {
	var names []string
	for _, modality := range s.Mosaic.Modalities {
		names = append(names, modality.Name+"_depth", modality.Name+"_features")
	}
	return slices.DeleteFunc(append(names, quality.MitoColumn, quality.DoubletColumn), func(name string) bool {
		column := s.Obs.Column(name)
		return column == nil || !column.IsNumeric() || Drawable(column) == nil
	})
}

// layOut returns the UMAP of the sampled cells.
func (s Subject) layOut(ctx context.Context, sample []int32) (*linalg.Dense, error) {
	if s.UMAP != nil {
		return s.UMAP.Take(sample), nil
	}
	const neighbours = 14 // with the cell itself, UMAP's usual 15
	points := s.Embedding.Take(sample)
	linalg.NormalizeRows(points)
	lists, err := neighbors.Self(ctx, points, neighbours, 0)
	if err != nil {
		return nil, err
	}
	return umap.Embed(ctx, neighbors.Connectivities(lists), points, 0)
}

// embedColumns adds the sampled cells' values, then leaves out the columns and features that have no room.
func (p *Page) embedColumns(columns []*frame.Column, sample []int32) {
	p.Drawn = len(sample)
	parallel.For(len(columns), func(i int) {
		taken := columns[i].Take(sample)
		p.Columns[i].Values = PackColumn(&taken)
	})
	size, kept := 0, p.Columns[:0]
	for _, c := range p.Columns {
		if size+len(c.Values.Data) > columnBytes {
			p.Omitted = append(p.Omitted, c.Name)
			continue
		}
		size, kept = size+len(c.Values.Data), append(kept, c)
	}
	p.Columns = kept
	for i, feature := range p.Features {
		if size += len(feature.Values.Data); size > valueBytes {
			p.Features = p.Features[:i]
			return
		}
	}
}
