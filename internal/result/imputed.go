package result

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// ImputedDir holds a file <modality>.h5ad of predicted values for each modality that was imputed.
const ImputedDir = "imputed"

// ImputedFile returns the name, within a result, of a modality's predicted values.
func ImputedFile(modality string) string {
	return ImputedDir + "/" + url.QueryEscape(modality) + ".h5ad"
}

// Imputed returns the path of each modality's predicted values.
func (r *Result) Imputed() (map[string]string, error) {
	entries, err := os.ReadDir(r.Path(ImputedDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	paths := map[string]string{}
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".h5ad")
		if modality, malformed := url.QueryUnescape(stem); ok && malformed == nil && !strings.HasPrefix(stem, ".") {
			paths[modality] = filepath.Join(r.Path(ImputedDir), entry.Name())
		}
	}
	return paths, err
}
