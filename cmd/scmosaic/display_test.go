package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestDisplayShowsNotesAndEachStageOnce(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		var out strings.Builder
		d := &display{out: &out, terminal: terminal, running: map[string]*runningStage{}}
		d.Begin("read", 2)
		d.Begin("read", 1)
		d.Begin("umap", 0)
		d.Advance("read", 5)
		d.Note("A note.")
		d.End("read")
		d.End("umap")
		d.End("read")
		if !regexp.MustCompile(`(?s)A note\.\n.*  umap +[0-9.]+ s\n.*  read +[0-9.]+ s\n$`).MatchString(out.String()) || strings.Count(out.String(), " s\n") != 2 {
			t.Errorf("terminal %v: got %q", terminal, out.String())
		}
	}
}
