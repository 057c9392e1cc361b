// Package safefile writes files and folders so that a kill, Ctrl-C or a full
// disk leaves no half-written file under a final name and harms nothing that
// was there. Work in progress is hidden at its destination: on the same disk,
// which makes a rename atomic, and not in a temporary folder that may be RAM.
//
// Nothing is flushed to the disk, so the promise does not cover a power cut.
package safefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// File is a file being written, which takes its name on [File.Commit].
type File struct {
	final, work string
	lock        *flock.Flock
}

// NewFile prepares to write the file at path, making its folder if need be. It
// refuses a path that is one of the inputs, or that holds something other than
// an ordinary file. The caller must call [File.Close].
func NewFile(path string, inputs ...string) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Inputf("cannot write %s: it is a folder or a device; name an ordinary file", path)
	}
	if err := protect(inputs, []string{path}); err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+".partial-"
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, unwritable(path, err)
	}
	removeAbandoned(dir, prefix)
	work, err := os.MkdirTemp(dir, prefix)
	if err != nil {
		return nil, unwritable(path, err)
	}
	f := &File{path, work, flock.New(filepath.Join(work, lockName))}
	_, _ = f.lock.TryLock() // Where the disk has no locks, leftovers are merely never cleaned.
	return f, nil
}

// Path returns where to write the content.
func (f *File) Path() string { return filepath.Join(f.work, "content") }

// Scratch returns a folder for temporary files, which [File.Close] removes.
func (f *File) Scratch() string { return f.work }

// Commit gives the content its final name.
func (f *File) Commit() error { return os.Rename(f.Path(), f.final) }

// Close discards whatever was not committed.
func (f *File) Close() {
	_ = f.lock.Close()
	_ = os.RemoveAll(f.work) // What stays is removed by the next writer.
}

// Write creates the file at path from what fill writes, through a buffer.
func Write(path string, fill func(w io.Writer) error) error {
	f, err := NewFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	out, err := os.Create(f.Path())
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(out, 1<<18)
	if err = fill(buffer); err == nil {
		err = buffer.Flush()
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return f.Commit()
}

// Link gives a file that will not change a second name, by a copy if the disk has no hard links.
func Link(existing, path string) error {
	if os.Link(existing, path) == nil {
		return nil
	}
	return Write(path, func(w io.Writer) error {
		source, err := os.Open(existing)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, source)
		return errors.Join(err, source.Close())
	})
}

// workInProgress matches what the path of an unfinished file has beyond its final one.
var workInProgress = regexp.MustCompile(`[/\\]\.scmosaic[/\\]partial[/\\]new|\.([^/\\ ][^/\\]*)\.partial-\d+[/\\]content`)

// FinalNames rewrites a message to name files as the user knows them.
func FinalNames(message string) string { return workInProgress.ReplaceAllString(message, "$1") }

const lockName = "lock"

// removeAbandoned removes the work folders that killed runs left: those whose lock nobody holds.
func removeAbandoned(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		work := filepath.Join(dir, entry.Name())
		lock := flock.New(filepath.Join(work, lockName))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = os.RemoveAll(work)
		}
	}
}

// protect refuses outputs that are inputs, under whatever name.
func protect(inputs, outputs []string) error {
	var existing []fs.FileInfo
	for _, output := range outputs {
		if info, err := os.Stat(output); err == nil {
			existing = append(existing, info)
		}
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		for _, output := range existing {
			if err == nil && os.SameFile(info, output) {
				return fault.Inputf("%s is an input, and the output would replace it; choose another output", input)
			}
		}
	}
	return nil
}

// unwritable explains a failure to start writing. A full disk is not the user's mistake; a wrong path is.
func unwritable(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("cannot write %s: %w", path, syscall.ENOSPC)
	}
	return fault.Inputf("cannot write %s: %w; choose another output", path, cmp.Or(errors.Unwrap(err), err))
}
