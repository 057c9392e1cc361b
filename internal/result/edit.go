package result

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// Edit collects changes to a result. Other files go to its Path.
type Edit struct {
	*safefile.Folder
	columns []frame.Column
	markers map[string][]marker.Marker
}

// SetColumn adds a column to obs, or replaces the one of its name.
func (e *Edit) SetColumn(column frame.Column) { e.columns = append(e.columns, column) }

// SetMarkers saves the markers of a column's groups.
func (e *Edit) SetMarkers(column string, markers []marker.Marker) {
	e.markers[MarkersFile(column)] = markers
}

// Update opens a result, lets change edit it, and saves all of the edit or none. Other writers wait meanwhile.
func Update(ctx context.Context, dir string, change func(r *Result, e *Edit) error) error {
	if err := locate(ctx, dir); err != nil {
		return err
	}
	folder, err := safefile.NewFolder(ctx, dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	folder.Adopt(CellsFile, RunFile, ReportFile, MarkersFile(""))
	r, err := Open(ctx, dir)
	if err != nil {
		return err
	}
	edit := &Edit{Folder: folder, markers: map[string][]marker.Marker{}}
	if err := errors.Join(change(r, edit), r.Close()); err != nil {
		return err
	}
	for name, markers := range edit.markers {
		if err := marker.Write(ctx, edit.Path(name), markers); err != nil {
			return err
		}
	}
	if edit.columns != nil {
		if err := edit.writeColumns(ctx, dir, r.Run); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return folder.Add()
}

func (e *Edit) writeColumns(ctx context.Context, dir string, run *Run) error {
	foreign := savedOver(dir, run)
	data, err := anndata.Read(filepath.Join(dir, CellsFile))
	if err != nil {
		return err
	}
	for _, column := range e.columns {
		data.Obs.Set(column)
		if !slices.Contains(run.AddedColumns, column.Name) {
			run.AddedColumns = append(run.AddedColumns, column.Name)
		}
	}
	if err := anndata.Write(e.Path(CellsFile), data); err != nil {
		return err
	}
	if err := run.Write(e.Dir()); err != nil || !foreign {
		return err
	}
	return keepCells(ctx, dir, "was saved by another program, and may hold elements that scmosaic does not carry over")
}

// KeepUsersWork is called before a new run replaces the result in dir. If that
// result's cells have gained clusterings or names, it keeps them in a file of their own.
func KeepUsersWork(ctx context.Context, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, CellsFile)); err != nil {
		return nil
	}
	if run, err := ReadRun(dir); err == nil && run.AddedColumns == nil && !savedOver(dir, run) {
		return nil
	}
	return keepCells(ctx, dir, "was changed after its run")
}

func savedOver(dir string, run *Run) bool {
	info, err := os.Stat(filepath.Join(dir, CellsFile))
	return err == nil && info.Size() != run.CellsBytes
}

// keepCells gives [CellsFile] a second name, which makes it the user's file and so safe from later runs.
func keepCells(ctx context.Context, dir, reason string) error {
	current := filepath.Join(dir, CellsFile)
	for n := 1; ; n++ {
		kept := filepath.Join(dir, fmt.Sprintf("integrated.earlier-%d.h5ad", n))
		if _, err := os.Lstat(kept); err == nil {
			continue
		}
		if err := safefile.Link(current, kept); err != nil {
			return err
		}
		progress.Notef(ctx, "%s %s, so it is kept as %s.", current, reason, filepath.Base(kept))
		return nil
	}
}
