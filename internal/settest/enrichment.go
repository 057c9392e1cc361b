package settest

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// EnrichmentFile is the name of the table that [GSEA.Write] makes.
const EnrichmentFile = "enrichment.tsv.gz"

// Write tests the points a block at a time, and writes a row for each point and set as gzip.
func (g *GSEA) Write(ctx context.Context, to io.Writer, owners signature.Owners, points *linalg.Dense) error {
	stage := progress.Begin(ctx, "enrich", points.Rows)
	defer stage.End()
	w := table.Writer{To: to, Gzip: true}
	if err := w.Header(slices.Concat(owners.Headings, []string{"set", "modality", "size", "es", "nes", "p_value", "p_adjusted"})...); err != nil {
		return err
	}
	sets := g.collection.Sets
	for lo, hi := range signature.Blocks(points.Rows, max(len(sets), 1024)) {
		e := g.Test(points.Slice(lo, hi))
		err := w.Rows(ctx, hi-lo, func(b *table.Builder, i int) {
			for j, set := range sets {
				owners.Write(b, lo+i)
				b.Text(set.Name)
				b.Text(g.collection.Modalities[set.Main].Name)
				b.Int(g.sizes[j])
				b.Float(float64(e.Score.Row(i)[j]))
				b.Float(float64(e.Normalised.Row(i)[j]))
				b.Float(math.Pow(10, -float64(e.LogP.Row(i)[j])))
				b.Float(math.Pow(10, -float64(e.LogAdjusted.Row(i)[j])))
				b.EndRow()
			}
		})
		if err != nil {
			return err
		}
		stage.Advance(hi - lo)
	}
	return nil
}
