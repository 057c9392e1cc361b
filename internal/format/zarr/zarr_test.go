package zarr

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/format/store/storetest"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func TestReadsWhatZarrWritesWithEachOption(t *testing.T) {
	storetest.Compare(t, "testdata/write_variants.py", Open)
}

func TestReadsAllOfRealStores(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/formats/zarr"), "*.zip"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no stores (%v)", err)
	}
	for _, path := range paths {
		file, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if count, err := storetest.Walk(file.Node, "encoding-type", "column-order"); err != nil || count < 5 {
			t.Errorf("%s: %d nodes, error %v", path, count, err)
		}
		file.Close()
	}
}

func TestRefusesWhatIsNoStore(t *testing.T) {
	dir := t.TempDir()
	cut := filepath.Join(dir, "cut.zip")
	if err := os.WriteFile(cut, seeds(t)[0][:1000], 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{dir: "not a Zarr store", cut: "not a whole zip", cut + "x": "cut.zipx"} {
		if _, err := Open(path); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", path, want, err)
		}
	}
}

func seeds(t testing.TB) (zips [][]byte) {
	for _, name := range []string{"testdata/seed-v2.zip", "testdata/seed-v3.zip"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		zips = append(zips, data)
	}
	return zips
}

func FuzzZip(f *testing.F) {
	for _, seed := range seeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		storetest.Survive(t, len(data), func() (*store.Node, error) {
			files, err := newArchive(bytes.NewReader(data), int64(len(data)))
			if err != nil {
				return nil, fault.Input(err)
			}
			return open("fuzz.zip", files)
		})
	})
}

// uniform is a store of one array whose chunks are all alike. It has no checksums to stop a fuzzer.
type uniform struct {
	folder
	name            string
	metadata, chunk []byte
}

func (u *uniform) folders(string) ([]string, error) { return nil, nil }

func (u *uniform) read(key string, offset, length int) ([]byte, error) {
	switch {
	case key == u.name:
		return u.metadata, nil
	case strings.Trim(key, "c/.01") != "":
		return nil, fs.ErrNotExist
	}
	return readPart(bytes.NewReader(u.chunk), len(u.chunk), offset, length)
}

func FuzzArray(f *testing.F) {
	for _, seed := range seeds(f) {
		files, err := newArchive(bytes.NewReader(seed), int64(len(seed)))
		if err != nil {
			f.Fatal(err)
		}
		for _, key := range slices.Sorted(maps.Keys(files.entries)) {
			dir, _, _ := strings.Cut(key, "/")
			for _, name := range metadataNames {
				if metadata, err := files.read(path.Join(dir, name), 0, whole); err == nil && strings.HasSuffix(key, "0") {
					chunk, _ := files.read(key, 0, whole)
					f.Add(name, metadata, chunk)
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, name string, metadata, chunk []byte) {
		storetest.Survive(t, len(metadata)+len(chunk), func() (*store.Node, error) {
			return open("fuzz.zarr", &uniform{name: name, metadata: metadata, chunk: chunk})
		})
	})
}

func TestPartsOfZipEntries(t *testing.T) {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for name, size := range map[string]int{"unpacked": 100, "in place": maxUnpacked} {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = entry.Write(append(make([]byte, size), "index"...))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	closed := writer.Close()
	files, err := newArchive(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err := errors.Join(closed, err); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"unpacked", "in place"} {
		if got, err := files.read(name, -5, 5); err != nil || string(got) != "index" {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
		if _, err := files.read(name, -5, 6); err == nil {
			t.Errorf("%s: read past the end", name)
		}
	}
}
