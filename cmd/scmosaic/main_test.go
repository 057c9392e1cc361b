package main

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/scmosaic/scmosaic/internal/simulate"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scmosaic": main})
}

// TestScripts runs the sessions in testdata/script as a user would.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "simulate": simulateStudy},
	})
}

// exits runs a program and checks its exit status: exits STATUS PROGRAM ARGS...
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// simulateStudy writes a study's files: simulate DIR CELLS_PER_BATCH rna+atac rna ...
func simulateStudy(ts *testscript.TestScript, _ bool, args []string) {
	cells, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(simulate.New(simulate.Layout(cells, args[2:]...)).Write(context.Background(), ts.MkAbs(args[0])))
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range newParser(&globals{}).Model.Leaves(true) {
		if _, example, _ := strings.Cut(command.Detail, "Example"); !strings.Contains(example, "scmosaic ") {
			t.Errorf("the help of %q has no example", command.FullPath())
		}
	}
}
