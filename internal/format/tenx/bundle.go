package tenx

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// Limits on the search for a matrix. The depth reaches from a run of Cell Ranger's "multi" to its samples.
const (
	maxDepth = 6
	maxFiles = 100_000
)

// Bundle is a folder or an archive that may hold a matrix and its names.
type Bundle struct {
	path  string
	files []string // relative to path, with slashes
	// read passes the text of a file to use.
	read func(file string, use func(io.Reader) error) error
}

// Folder lists a folder, or a zip archive, with its subfolders if deep is set. The path is for messages.
func Folder(path string, folder fs.FS, deep bool) (*Bundle, error) {
	b := &Bundle{path: path}
	b.read = func(name string, use func(io.Reader) error) error {
		file, err := folder.Open(name)
		if err != nil {
			return fault.Inputf("%s: %w", path, err)
		}
		return errors.Join(b.readText(name, file, use), file.Close())
	}
	return b, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return fault.Inputf("%s: %w", path, err)
		case name == ".":
			return nil
		case err != nil || entry.IsDir() && (!deep || strings.Count(name, "/") >= maxDepth):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		return b.add(name)
	})
}

// Tar lists a tar archive, zipped or not. Each file is then read by going through the archive again.
func Tar(path string) (*Bundle, error) {
	b := &Bundle{path: path}
	b.read = func(name string, use func(io.Reader) error) error {
		found := false
		err := walkTar(path, func(member string, content io.Reader) (bool, error) {
			if found = member == name; !found {
				return true, nil
			}
			return false, b.readText(name, content, use)
		})
		if err == nil && !found {
			return scan.Changed(path)
		}
		return err
	}
	return b, walkTar(path, func(member string, _ io.Reader) (bool, error) { return true, b.add(member) })
}

func walkTar(archive string, visit func(member string, content io.Reader) (more bool, err error)) (err error) {
	file, err := table.Open(archive)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	members := tar.NewReader(file)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return scan.Damaged(archive, err)
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if more, err := visit(path.Clean(header.Name), members); !more || err != nil {
			return err
		}
	}
}

func (b *Bundle) add(file string) error {
	if len(b.files) == maxFiles {
		return fault.Inputf("%s holds more than the limit of %d files; name the folder of one matrix", b.path, maxFiles)
	}
	if !strings.HasPrefix(path.Base(file), ".") { // macOS puts a hidden twin beside each file
		b.files = append(b.files, file)
	}
	return nil
}

// place names a file in messages.
func (b *Bundle) place(file string) string { return filepath.Join(b.path, filepath.FromSlash(file)) }

func (b *Bundle) readText(file string, content io.Reader, use func(io.Reader) error) error {
	text, err := table.Text(content)
	if err != nil {
		return scan.Damaged(b.place(file), err)
	}
	return use(scan.Named(b.place(file), text))
}
