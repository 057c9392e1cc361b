package mosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// AddColumns adds columns of ours to the table of cells. A column of the inputs with the same name is renamed.
func (m *Mosaic) AddColumns(ctx context.Context, columns ...frame.Column) {
	for _, column := range columns {
		if theirs := m.Cells.Column(column.Name); theirs != nil {
			theirs.Name = giveWay(column.Name, columnNames(m.Cells))
			progress.Notef(ctx, "The inputs' column %s is kept as %s.", column.Name, theirs.Name)
		}
		m.Cells.Set(column)
	}
}
