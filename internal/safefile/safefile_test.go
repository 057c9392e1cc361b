package safefile

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

type files = map[string]string

func put(t *testing.T, dir string, contents files) {
	t.Helper()
	for name, text := range contents {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

// expect compares all files under dir, but for the lock and the list, with the given ones.
func expect(t *testing.T, dir string, want files) {
	t.Helper()
	names, err := filesUnder(dir)
	testenv.Must(t, err)
	got := files{}
	for _, name := range names {
		if name != hiddenName+"/"+lockName && name != hiddenName+"/"+listName {
			text, err := os.ReadFile(filepath.Join(dir, name))
			testenv.Must(t, err)
			got[name] = string(text)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func staged(t *testing.T, dir string, contents files) *Folder {
	t.Helper()
	f, err := NewFolder(t.Context(), dir)
	testenv.Must(t, err)
	put(t, f.Dir(), contents)
	put(t, f.Scratch(), files{"spill": "temporary"})
	return f
}

func commit(t *testing.T, dir string, how func(*Folder) error, contents files) {
	t.Helper()
	f := staged(t, dir, contents)
	defer f.Close()
	testenv.Must(t, how(f))
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, files{"out": "old"})
	err := Write(filepath.Join(dir, "out"), func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return errors.Join(err, io.ErrShortWrite)
	})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	expect(t, dir, files{"out": "old"})
}

func TestFileRemovesOnlyAbandonedWork(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	put(t, dir, files{".out.partial-1/content": "from a killed run"})
	live, err := NewFile(path)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(live.Path(), []byte("live"), 0o666))
	testenv.Must(t, Write(path, func(io.Writer) error { return nil }))
	testenv.Must(t, live.Commit())
	live.Close()
	expect(t, dir, files{"out": "live"})
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	commit(t, dir, (*Folder).Replace, files{"ours": "1"})
	put(t, dir, files{"input": "2"})
	testenv.Must(t, os.Link(filepath.Join(dir, "input"), filepath.Join(dir, "alias")))
	file := func(name string, inputs ...string) error {
		_, err := NewFile(filepath.Join(dir, name), inputs...)
		return err
	}
	folder := func(name string, inputs ...string) error {
		_, err := NewFolder(t.Context(), filepath.Join(dir, name), inputs...)
		return err
	}
	for name, err := range map[string]error{
		"an input by another name":   file("alias", filepath.Join(dir, "input")),
		"a folder as a file":         file("."),
		"a path through a file":      file("input/below"),
		"a file as a folder":         folder("input"),
		"an earlier output as input": folder(".", filepath.Join(dir, "ours")),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	expect(t, dir, files{"ours": "1", "input": "2", "alias": "2"})
}

func TestFolderKeepsUsersFiles(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, files{"notes": "mine"})
	commit(t, dir, (*Folder).Replace, files{"a": "1", "counts/b": "1"})
	put(t, dir, files{"counts/plot": "mine"})
	commit(t, dir, (*Folder).Add, files{"a": "2", "c": "2"})
	expect(t, dir, files{"notes": "mine", "counts/plot": "mine", "a": "2", "counts/b": "1", "c": "2"})
	commit(t, dir, (*Folder).Replace, files{"a": "3", "counts/d": "3"})
	expect(t, dir, files{"notes": "mine", "counts/plot": "mine", "a": "3", "counts/d": "3"})

	f := staged(t, dir, files{"a": "4", "notes": "4"})
	if err := f.Replace(); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "notes") {
		t.Errorf("replacing the user's file gave %v", err)
	}
	f.Close()
	expect(t, dir, files{"notes": "mine", "counts/plot": "mine", "a": "3", "counts/d": "3"})
}

func TestUnusedFolderIsRemoved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	staged(t, dir, files{"a": "1"}).Close()
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder stayed")
	}
}

func TestKilledRun(t *testing.T) {
	earlier := files{"a": "old", "b": "old", "stale": "old"}
	for name, c := range map[string]struct{ left, want files }{
		"before the commit": {files{".scmosaic/partial/new/a": "half"}, earlier},
		"in the commit": {
			files{"a": "new", ".scmosaic/commit/new/b": "new", ".scmosaic/commit/files": "a\nb\n"},
			files{"a": "new", "b": "new"},
		},
		"after the commit": {files{".scmosaic/commit/old0": "older"}, earlier},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			commit(t, dir, (*Folder).Replace, earlier)
			put(t, dir, c.left)
			testenv.Must(t, Settle(t.Context(), dir))
			if text, _ := os.ReadFile(filepath.Join(dir, "b")); string(text) != c.want["b"] {
				t.Errorf("a reader sees %q", text)
			}
			staged(t, dir, nil).Close()
			expect(t, dir, c.want)
		})
	}
}

func TestSecondWriterWaits(t *testing.T) {
	dir := t.TempDir()
	first := staged(t, dir, files{"a": "first"})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := NewFolder(ctx, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	testenv.Must(t, first.Replace())
	first.Close()
	expect(t, dir, files{"a": "first"})
}

func TestFinalNames(t *testing.T) {
	dir := t.TempDir()
	folder := staged(t, dir, nil)
	defer folder.Close()
	file, err := NewFile(folder.Path("markers.cell type.tsv"))
	testenv.Must(t, err)
	defer file.Close()
	if got, want := FinalNames("write "+file.Path()+": full"), "write "+filepath.Join(dir, "markers.cell type.tsv")+": full"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
