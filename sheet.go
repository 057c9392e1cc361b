package scmosaic

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/cellranger"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// SheetOptions configures [Sheet].
type SheetOptions struct {
	// Folder holds runs of Cell Ranger count, multi, ARC or ATAC, at any depth.
	Folder string
	// Output is the sample sheet to write. It must not exist, since it may hold the user's edits.
	Output string
}

// Sheet writes a sample sheet with a batch for each run in a folder.
func Sheet(ctx context.Context, options SheetOptions) error {
	if _, err := os.Lstat(options.Output); err == nil {
		return fault.Inputf("%s exists, and may hold your edits; remove it, or name another file with -o", options.Output)
	}
	s, err := cellranger.Sheet(ctx, options.Folder)
	if err != nil {
		return err
	}
	err = safefile.Write(options.Output, func(w io.Writer) error { return s.Write(w, filepath.Dir(options.Output)) })
	if err == nil {
		progress.Notef(ctx, "Listed %d batches in %s. Check their names, and fill in their conditions.", len(s.Batches), options.Output)
	}
	return err
}
