//go:build unix

package main

import (
	"bufio"
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/scmosaic/scmosaic/internal/simulate"
)

// digests returns a hash of every file under dir. Work in progress is left out if it is allowed.
func digests(t *testing.T, dir string, allowPartial bool) map[string][32]byte {
	t.Helper()
	sums := map[string][32]byte{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || allowPartial && strings.Contains(path, ".scmosaic/partial/") {
			return err
		}
		content, err := os.ReadFile(path)
		sums[path] = sha256.Sum256(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

// signalAfter starts a command, sends it a signal once a stage has ended, and waits for it.
func signalAfter(t *testing.T, command *exec.Cmd, stage string, signal os.Signal) {
	t.Helper()
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	for lines := bufio.NewScanner(stderr); err == nil && lines.Scan(); {
		if strings.HasPrefix(lines.Text(), stageLabel(stage)) {
			err = command.Process.Signal(signal)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = command.Wait() // The caller looks at the status.
}

func TestFailedRunsHarmNothing(t *testing.T) {
	dir := t.TempDir()
	if err := simulate.New(simulate.Layout(1500, "rna+adt", "rna")).Write(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	integrate := func(limit, seed string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f "$0"; exec scmosaic integrate samples.csv -o out --seed "$1"`, limit, seed)
		command.Dir = dir
		return command
	}
	if out, err := integrate("unlimited", "0").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	before := digests(t, dir, false)

	for _, stage := range []string{"plan", "read", "project"} {
		for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: exitFailure} {
			command := integrate("unlimited", "1")
			signalAfter(t, command, stage, signal)
			if got := command.ProcessState.ExitCode(); got != status {
				t.Fatalf("%v after %s: exit status %d", signal, stage, got)
			}
			if !maps.Equal(before, digests(t, dir, true)) {
				t.Fatalf("%v after %s changed the files", signal, stage)
			}
		}
	}
	// A limit on the size of files, in blocks of 512 bytes, fails writes as a full disk does.
	for _, blocks := range []string{"1", "200", "4000"} {
		command := integrate(blocks, "1")
		if out, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != exitFailure || !strings.Contains(string(out), "file too large") {
			t.Fatalf("with files of %s blocks: %v\n%s", blocks, command.ProcessState, out)
		}
		if !maps.Equal(before, digests(t, dir, false)) {
			t.Fatalf("with files of %s blocks, files were changed or left behind", blocks)
		}
	}
}
