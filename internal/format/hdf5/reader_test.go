package hdf5

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/format/store/storetest"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

var seeds = []string{"testdata/seed-earliest.h5", "testdata/seed-latest.h5"}

func TestReadsWhatH5pyWritesWithEachOption(t *testing.T) {
	storetest.Compare(t, "testdata/write_variants.py", Open)
}

func TestReadsAllOfRealFiles(t *testing.T) {
	for _, folder := range []string{"10x-h5", "h5ad", "h5mu", "loom"} {
		for _, entry := range must(os.ReadDir(testenv.Shared(t, "data/formats/"+folder))) {
			path := testenv.Shared(t, filepath.Join("data/formats", folder, entry.Name()))
			file := must(Open(path))
			if count, err := storetest.Walk(file.Node, "encoding-type", "column-order"); err != nil || count < 5 || !Is(path) {
				t.Errorf("%s: %d nodes, error %v", path, count, err)
			}
			file.Close()
		}
	}
}

func TestCutOffFilesAreRefusedOnOpening(t *testing.T) {
	for _, seed := range seeds {
		data := must(os.ReadFile(seed))
		for size := range data {
			_, err := openBytes(data[:size])
			if !errors.Is(err, fault.ErrInput) || size > 100 && !strings.Contains(err.Error(), "cut off") {
				t.Fatalf("%s cut to %d bytes: %v", seed, size, err)
			}
		}
	}
}

func TestChecksumsRevealDamage(t *testing.T) {
	for _, magic := range []string{"OHDR", "BTLF", "FADB", "EAIB"} {
		data := must(os.ReadFile(seeds[1]))
		data[bytes.LastIndex(data, []byte(magic))+12] ^= 1
		if _, err := storetest.Walk(must(openBytes(data)), "a0"); err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("%s: %v", magic, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range seeds {
		f.Add(must(os.ReadFile(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		storetest.Survive(t, len(data), func() (*store.Node, error) {
			return (&file{source: bytes.NewReader(data), size: len(data), ignoreChecksums: true}).open("fuzz.h5")
		})
	})
}

func TestReadsPluginFilters(t *testing.T) {
	root := must(openBytes(must(os.ReadFile("testdata/plugins.h5"))))
	for _, name := range []string{"pytables", "zstd", "lz4", "bzip2"} {
		if got, err := store.ReadAll[int](must(root.Open(name))); err != nil || !slices.Equal(got, ramp[int](1200)) {
			t.Errorf("%s: wrong values, error %v", name, err)
		}
	}
}
