package zarr

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// whole is the length that stands for all of a file.
const whole = -1

// storage holds a store's files under keys such as "X/data/0".
type storage interface {
	io.Closer
	// read returns a part of a file, or fs.ErrNotExist. A negative offset counts from the end.
	read(key string, offset, length int) ([]byte, error)
	folders(dir string) ([]string, error)
	// size returns the bytes that the store takes on disk.
	size() int64
}

func openStorage(name string) (storage, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	info, err := file.Stat()
	if err != nil || info.IsDir() {
		return newFolder(name), errors.Join(err, file.Close())
	}
	files, err := newArchive(file, info.Size())
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	files.Closer = file
	return files, nil
}

func readPart(source io.ReaderAt, size, offset, length int) ([]byte, error) {
	if length == whole {
		length = size
	}
	if offset < 0 {
		offset += size
	}
	if offset < 0 || length < 0 || length > size-offset {
		return nil, errors.New("the file is cut off or damaged")
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(source, int64(offset), int64(length)), data)
	return data, err
}

type folder struct {
	root  string
	total int64
}

func newFolder(root string) *folder {
	f, files := &folder{root: root}, os.DirFS(root)
	// What cannot be listed is reported when it is read.
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if info, err := fs.Stat(files, name); err == nil {
			f.total += info.Size()
		}
		return nil
	})
	return f
}

func (f *folder) size() int64  { return f.total }
func (f *folder) Close() error { return nil }

func (f *folder) read(key string, offset, length int) ([]byte, error) {
	file, err := os.Open(filepath.Join(f.root, key))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readPart(file, int(info.Size()), offset, length)
}

func (f *folder) folders(dir string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(f.root, dir))
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(f.root, dir, entry.Name())); err == nil && info.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

const (
	// maxUnpacked is the size past which an uncompressed entry is read in place, and so without its checksum.
	maxUnpacked = 32 << 20
	// keptEntries is how many unpacked entries are kept, since a shard is read in many parts.
	keptEntries = 4
)

type archive struct {
	io.Closer
	source  io.ReaderAt
	total   int64
	entries map[string]*zip.File
	// nodes lists the folders in each folder that describe a group or array.
	nodes map[string]map[string]bool

	lock sync.Mutex
	kept []unpacked
}

type unpacked struct {
	entry *zip.File
	data  func() ([]byte, error)
}

// newArchive indexes a zip of a store's content, or of its folder. Of entries
// with one name the last counts, since that is how zarr-python updates a zip.
func newArchive(source io.ReaderAt, size int64) (*archive, error) {
	reader, err := zip.NewReader(source, size)
	if err != nil {
		return nil, fmt.Errorf("not a whole zip file (%w); copy or download it again", err)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	root, found := "", false
	for _, entry := range reader.File {
		entry.Name = strings.TrimPrefix(strings.ReplaceAll(entry.Name, `\`, "/"), "./")
		if dir, name := path.Split(entry.Name); slices.Contains(metadataNames, name) && (!found || len(dir) < len(root)) {
			root, found = dir, true
		}
	}
	a := &archive{source: source, total: size, entries: map[string]*zip.File{}, nodes: map[string]map[string]bool{}}
	for _, entry := range reader.File {
		key, inside := strings.CutPrefix(entry.Name, root)
		if !inside {
			continue
		}
		a.entries[key] = entry
		if dir := path.Dir(key); slices.Contains(metadataNames, path.Base(key)) {
			if a.nodes[path.Dir(dir)] == nil {
				a.nodes[path.Dir(dir)] = map[string]bool{}
			}
			a.nodes[path.Dir(dir)][path.Base(dir)] = true
		}
	}
	return a, nil
}

func (a *archive) size() int64 { return a.total }

func (a *archive) folders(dir string) ([]string, error) {
	return slices.Collect(maps.Keys(a.nodes[dir])), nil
}

func (a *archive) read(key string, offset, length int) ([]byte, error) {
	entry := a.entries[key]
	if entry == nil {
		return nil, fs.ErrNotExist
	}
	size := entry.UncompressedSize64
	if size > uint64(store.MaxDecoded(a.total)) && entry.Method != zip.Store || entry.CompressedSize64 > uint64(a.total) {
		return nil, fmt.Errorf("%s claims to be larger than the zip file can hold", key)
	}
	if length == whole {
		return unpack(entry)
	}
	if entry.Method == zip.Store && size > maxUnpacked {
		start, err := entry.DataOffset()
		if err != nil {
			return nil, err
		}
		return readPart(io.NewSectionReader(a.source, start, a.total), int(entry.CompressedSize64), offset, length)
	}
	data, err := a.keep(entry)()
	if err != nil {
		return nil, err
	}
	return readPart(bytes.NewReader(data), len(data), offset, length)
}

func (a *archive) keep(entry *zip.File) func() ([]byte, error) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for _, kept := range a.kept {
		if kept.entry == entry {
			return kept.data
		}
	}
	data := sync.OnceValues(func() ([]byte, error) { return unpack(entry) })
	a.kept = slices.Insert(a.kept[:min(len(a.kept), keptEntries-1)], 0, unpacked{entry, data})
	return data
}

func unpack(entry *zip.File) ([]byte, error) {
	reader, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", entry.Name, err)
	}
	defer reader.Close()
	data := bytes.NewBuffer(make([]byte, 0, entry.CompressedSize64+bytes.MinRead))
	if _, err := data.ReadFrom(reader); err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", entry.Name, err)
	}
	return data.Bytes(), nil
}
