package result

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ImputedDir holds a file <modality>.h5ad of predicted values for each modality that was imputed.
const ImputedDir = "imputed"

// Imputed returns the path of each modality's predicted values, by the name of its file.
func (r *Result) Imputed() (map[string]string, error) {
	entries, err := os.ReadDir(r.Path(ImputedDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	paths := map[string]string{}
	for _, entry := range entries {
		if modality, ok := strings.CutSuffix(entry.Name(), ".h5ad"); ok && !strings.HasPrefix(modality, ".") {
			paths[modality] = filepath.Join(r.Path(ImputedDir), entry.Name())
		}
	}
	return paths, err
}
