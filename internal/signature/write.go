package signature

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// The files of signatures and of coordinates.
const (
	TableFile       = "signatures.tsv.gz"
	CoordinatesFile = "signatures.h5ad"
)

// Owners says whose the rows of a table are: cells' or groups'.
type Owners struct {
	Headings []string
	columns  []*frame.Column
}

// OfCells identifies cells by their batch and barcode.
func OfCells(cells *frame.Frame) Owners {
	return Owners{[]string{"batch", "barcode"}, []*frame.Column{cells.Column("batch"), cells.Column("barcode")}}
}

// OfGroups identifies groups by their names.
func OfGroups(names []string) Owners {
	return Owners{[]string{"group"}, []*frame.Column{new(frame.Strings("", frame.Text, names))}}
}

// Write starts a row with the fields of owner i.
func (o Owners) Write(b *table.Builder, i int) {
	for _, column := range o.columns {
		b.Text(column.At(i))
	}
}

// Blocks cuts n rows of the given width into blocks of a few megabytes, so that no stage holds cells x features or cells x sets.
func Blocks(n, width int) iter.Seq2[int, int] {
	size := min(max(1<<20/(width+1), 64), 16384)
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < n && yield(lo, min(lo+size, n)); {
			lo += size
		}
	}
}

// WriteSignatures writes, as gzip, the signatures of points in every modality. A length of 0 stands for [Features.Length].
func (s *Space) WriteSignatures(ctx context.Context, to io.Writer, owners Owners, points *linalg.Dense, length int) error {
	stage := progress.Begin(ctx, "signatures", points.Rows)
	defer stage.End()
	w := table.Writer{To: to, Gzip: true}
	if err := w.Header(slices.Concat(owners.Headings, []string{"modality", "rank", "feature", "distance"})...); err != nil {
		return err
	}
	lists := make([]*linalg.Lists, len(s.Modalities))
	for lo, hi := range Blocks(points.Rows, max(length, published)*len(lists)) {
		for modality, features := range s.Modalities {
			lists[modality] = features.Signatures(points.Slice(lo, hi), length)
		}
		err := w.Rows(ctx, hi-lo, func(b *table.Builder, i int) {
			for modality, features := range s.Modalities {
				nearest, distances := lists[modality].Row(i)
				for rank, feature := range nearest {
					owners.Write(b, lo+i)
					b.Text(features.Name)
					b.Int(rank + 1)
					b.Text(features.Features[feature])
					b.Float(float64(distances[rank]))
					b.EndRow()
				}
			}
		})
		if err != nil {
			return err
		}
		stage.Advance(hi - lo)
	}
	return nil
}

// WriteCoordinates saves the cells in obsm and the features of all modalities in varm, with any singular values in uns.
func (s *Space) WriteCoordinates(path string, cells *frame.Frame, singularValues []float64) error {
	const key = "X_cellid"
	var features, modalities []string
	points := linalg.NewDense(0, s.Cells.Cols)
	for _, f := range s.Modalities {
		features, modalities = append(features, f.Features...), append(modalities, slices.Repeat([]string{f.Name}, len(f.Features))...)
		points.Rows, points.Data = points.Rows+f.Points.Rows, append(points.Data, f.Points.Data...)
	}
	uns := map[string]any{}
	if singularValues != nil {
		uns["singular_values"] = singularValues
	}
	about := &frame.Frame{Index: names.Unique(features)}
	about.Set(frame.Strings("feature", frame.Text, features))
	about.Set(frame.Strings("modality", frame.Category, modalities))
	return anndata.Write(path, &anndata.Data{
		Obs: cells, Var: about, Obsm: map[string]*linalg.Dense{key: s.Cells}, Varm: map[string]*linalg.Dense{key: points}, Uns: uns,
	})
}
