package safefile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// An output folder keeps its bookkeeping in one hidden folder:
//
//	lock      held by the one run that may write
//	files     the files that we wrote; no other is ever replaced or removed
//	partial/  a run's work: new/ with the files to come, and scratch/
//	commit/   partial/ once it is complete, while its files move into place
const (
	hiddenName  = ".scmosaic"
	listName    = "files"
	partialName = "partial"
	commitName  = "commit"
	newName     = "new"
	scratchName = "scratch"
)

// Folder is a set of files being written, which enter an output folder all or not at all.
type Folder struct {
	dir   string
	lock  *flock.Flock
	made  bool     // the folder did not exist
	owned []string // files of earlier runs, relative to dir and with slashes
}

// NewFolder prepares to write into dir, and waits while another run does. It
// refuses if one of the inputs is a file of an earlier run there. The caller
// must call [Folder.Close].
func NewFolder(ctx context.Context, dir string, inputs ...string) (*Folder, error) {
	if dir == "" {
		return nil, fault.Inputf("no output folder was named")
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return nil, fault.Inputf("cannot write into %s: it is a file; name a folder", dir)
	}
	f := &Folder{dir: dir, lock: flock.New(hidden(dir, lockName), flock.SetPermissions(0o666)), made: err != nil}
	if err := os.MkdirAll(hidden(dir), 0o777); err != nil {
		return nil, unwritable(dir, err)
	}
	if free, err := f.lock.TryLock(); err == nil && !free { // An error means a disk without locks.
		progress.Notef(ctx, "Waiting for another run that is writing to %s.", dir)
		if _, err := f.lock.TryLockContext(ctx, 50*time.Millisecond); ctx.Err() != nil {
			return nil, errors.Join(err, f.lock.Close())
		}
	}
	if err := f.prepare(inputs); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) prepare(inputs []string) (err error) {
	if err := finishCommit(f.dir); err != nil {
		return err
	}
	if f.owned, err = readList(hidden(f.dir, listName)); err != nil {
		return err
	}
	err = os.RemoveAll(hidden(f.dir, partialName))
	for _, dir := range []string{f.Dir(), f.Scratch()} {
		err = cmp.Or(err, os.MkdirAll(dir, 0o777))
	}
	if err != nil {
		return unwritable(f.dir, err)
	}
	var earlier []string
	for _, name := range f.owned {
		earlier = append(earlier, filepath.Join(f.dir, name))
	}
	return protect(inputs, earlier)
}

// Dir returns the folder in which to write the new files.
func (f *Folder) Dir() string { return hidden(f.dir, partialName, newName) }

// Path returns where to write the file that will have the given name.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir(), name) }

// Scratch returns a folder for temporary files, which [Folder.Close] removes.
func (f *Folder) Scratch() string { return hidden(f.dir, partialName, scratchName) }

// Adopt declares files to be of our making, for a folder that was copied without its hidden part.
func (f *Folder) Adopt(names ...string) { f.owned = append(f.owned, names...) }

// Reserve refuses if one of the names is taken by a file or folder that we did
// not write. Committing checks that too; calling this says so before the long work.
func (f *Folder) Reserve(names ...string) error {
	for _, name := range names {
		path := filepath.Join(f.dir, name)
		ours := slices.ContainsFunc(f.owned, func(own string) bool { return own == name || strings.HasPrefix(own, name+"/") })
		if _, err := os.Lstat(path); err == nil && !ours {
			return fault.Inputf("%s is in the way, and scmosaic has no record of writing it; move it, or choose another output folder", path)
		}
	}
	return nil
}

// Add commits the new files. The other files of earlier runs stay.
func (f *Folder) Add() error { return f.commit(f.owned) }

// Replace commits the new files and removes the other files of earlier runs. The user's own files stay.
func (f *Folder) Replace() error { return f.commit(nil) }

func (f *Folder) commit(kept []string) error {
	names, err := filesUnder(f.Dir())
	if err != nil {
		return err
	}
	if err := f.Reserve(names...); err != nil {
		return err
	}
	names = append(names, kept...)
	slices.Sort(names)
	list := strings.Join(slices.Compact(names), "\n") + "\n"
	if err := os.WriteFile(hidden(f.dir, partialName, listName), []byte(list), 0o666); err != nil {
		return err
	}
	// This rename decides: after it, whoever next opens the folder completes the move.
	if err := os.Rename(hidden(f.dir, partialName), hidden(f.dir, commitName)); err != nil {
		return err
	}
	f.made = false
	return finishCommit(f.dir)
}

// Close discards whatever was not committed, and the folder itself if this run made it for nothing.
func (f *Folder) Close() {
	_ = os.RemoveAll(hidden(f.dir, partialName)) // What stays is removed by the next writer.
	_ = f.lock.Close()
	if entries, _ := os.ReadDir(hidden(f.dir)); len(entries) <= 1 { // Only the lock: nothing was ever committed.
		_ = os.Remove(f.lock.Path())
		_ = os.Remove(hidden(f.dir))
	}
	if f.made {
		_ = os.Remove(f.dir)
	}
}

// Settle completes a commit that is under way in dir, or that a kill cut short. Readers call it first.
func Settle(ctx context.Context, dir string) error {
	if _, err := os.Stat(hidden(dir, commitName, listName)); err != nil {
		return nil
	}
	f, err := NewFolder(ctx, dir)
	if err == nil {
		f.Close()
	}
	return err
}

// finishCommit moves committed files into place. It can be cut short and repeated.
func finishCommit(dir string) error {
	committed, err := readList(hidden(dir, commitName, listName))
	if err != nil {
		return err
	}
	if committed != nil {
		if err := moveIntoPlace(dir, committed); err != nil {
			return err
		}
		if err := os.Rename(hidden(dir, commitName, listName), hidden(dir, listName)); err != nil {
			return err
		}
	}
	return os.RemoveAll(hidden(dir, commitName))
}

func moveIntoPlace(dir string, committed []string) error {
	earlier, err := readList(hidden(dir, listName))
	if err != nil {
		return err
	}
	pending, err := filesUnder(hidden(dir, commitName, newName))
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(earlier, func(name string) bool { return slices.Contains(committed, name) })
	// Old files are first moved aside, since freeing a large file takes far longer than renaming it.
	for i, name := range slices.Concat(stale, pending) {
		final := filepath.Join(dir, name)
		if info, absent := os.Lstat(final); absent == nil && !info.IsDir() {
			err = os.Rename(final, hidden(dir, commitName, "old"+strconv.Itoa(i)))
		}
		if i >= len(stale) {
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(final), 0o777), os.Rename(hidden(dir, commitName, newName, name), final))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hidden(dir string, names ...string) string {
	return filepath.Join(dir, hiddenName, filepath.Join(names...))
}

// readList returns the names in a list of files, or nil if there is no list.
func readList(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(name string) bool { return !filepath.IsLocal(name) }), err
}

func filesUnder(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
