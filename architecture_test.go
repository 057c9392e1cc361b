package scmosaic

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/testenv"
)

// TestLayers holds the code to the table of docs/architecture.md.
func TestLayers(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	testenv.Must(t, err)
	rows := map[string]int{}
	for row, found := range regexp.MustCompile("(?m)^\\|[^|]+\\| `(.+?)` \\|").FindAllStringSubmatch(string(page), -1) {
		for name := range strings.SplitSeq(found[1], "`, `") {
			rows[name] = row
			if _, err := os.Stat(filepath.Join("internal", name)); err != nil {
				t.Errorf("the table names a package that is not there: %v", err)
			}
		}
	}
	rowOf := func(path string) int {
		name, _, _ := strings.Cut(path, "/")
		row, listed := rows[name]
		if !listed {
			t.Fatalf("the table lacks the package %s", name)
		}
		return row
	}
	testenv.Must(t, fs.WalkDir(os.DirFS("internal"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." || !entry.IsDir() {
			return err
		}
		row := rowOf(path)
		found, _ := build.ImportDir(filepath.Join("internal", path), 0) // A folder of data has no imports.
		for _, imported := range found.Imports {
			if other, ours := strings.CutPrefix(imported, "github.com/scmosaic/scmosaic/internal/"); ours && rowOf(other) < row {
				t.Errorf("%s imports %s, from a layer above it", path, other)
			}
		}
		return nil
	}))
}
