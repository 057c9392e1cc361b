package mosaic_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

func FuzzLoad(f *testing.F) {
	dir := files{"a.rna.h5ad": "G=" + id1 + " | c 1", "b.adt.h5ad": "P isotype | c 1 2", "links": "adt,rna\nP,G\n"}.save(f)
	plan, err := mosaic.NewPlan(f.Context(), filepath.Join(dir, "samples.csv"), mosaic.Options{Links: filepath.Join(dir, "links")})
	must(f, err)
	defer plan.Close()
	must(f, plan.IngestAll(f.Context(), dir))
	path := filepath.Join(dir, mosaic.ManifestFile)
	seed, err := os.ReadFile(path)
	must(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, manifest []byte) {
		must(t, os.WriteFile(path, manifest, 0o666))
		m, err := mosaic.Load(t.Context(), dir)
		if err == nil {
			describe(t, m)
			must(t, m.Close())
		} else if !errors.Is(err, fault.ErrInput) {
			t.Fatal(err)
		}
	})
}
