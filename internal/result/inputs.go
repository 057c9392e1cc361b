package result

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// Inputs lists the files that an output must not replace: the result's own, and those that it was made from.
func (r *Result) Inputs() ([]string, error) {
	paths := append([]string{r.Path(CellsFile), r.Path(ModelFile)}, r.Run.Inputs...)
	for _, dir := range []string{mosaic.CountsDir, ImputedDir} {
		entries, err := os.ReadDir(r.Path(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(r.Path(dir), entry.Name()))
		}
	}
	return paths, nil
}
