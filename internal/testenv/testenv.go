// Package testenv finds what tests need outside the repository. A test skips
// when that is absent, except in CI, where it fails.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Shared returns a path in the folder of real data and benchmark scripts beside the repository.
func Shared(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(Root(t), "..", "shared", filepath.FromSlash(path))
	_, err := os.Stat(path)
	need(t, err)
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	need(t, err)
	return path
}

// Superuser requires that the test runs as root.
func Superuser(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		need(t, errors.New("this test must run as root"))
	}
}

// Python runs Python with the given arguments and returns its standard output.
// The interpreter is $SCMOSAIC_PYTHON, which must have scanpy and its companions.
func Python(t testing.TB, args ...string) string {
	t.Helper()
	python, err := exec.LookPath(os.Getenv("SCMOSAIC_PYTHON"))
	if err != nil {
		need(t, &exec.Error{Name: "$SCMOSAIC_PYTHON", Err: exec.ErrNotFound})
	}
	command := exec.CommandContext(t.Context(), python, append([]string{"-B"}, args...)...)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatalf("python: %v\n%s", err, out)
	}
	return string(out)
}

// Rscript returns the first Rscript on PATH that has the packages. There may be several,
// since conda-forge has no edgeR and Debian's Seurat is old.
func Rscript(t testing.TB, packages ...string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, "Rscript")
		if exec.CommandContext(t.Context(), path, append([]string{"-e", "stopifnot(commandArgs(TRUE) %in% .packages(TRUE))"}, packages...)...).Run() == nil {
			return path
		}
	}
	need(t, fmt.Errorf("no Rscript on PATH has the packages %q", packages))
	return ""
}

func need(t testing.TB, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

// Must stops the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
