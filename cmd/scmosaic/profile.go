package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime/pprof"

	"github.com/scmosaic/scmosaic"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// startProfile records a CPU profile whose samples carry the label "stage". When
// stopped, it saves the work of the sparse products beside it, with ".json" added to the name.
func startProfile(ctx context.Context, path string) (labelled context.Context, stop func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, nil, err
	}
	stop = func() {
		pprof.StopCPUProfile()
		work, err := json.Marshal(linalg.SparseWork())
		if err := errors.Join(err, file.Close(), os.WriteFile(path+".json", work, 0o666)); err != nil {
			complain(err)
		}
	}
	return scmosaic.WithObserver(ctx, stageLabeller{}), stop, pprof.StartCPUProfile(file)
}

// stageLabeller labels the goroutine that begins a stage, from which the stage's workers inherit the label.
type stageLabeller struct{}

func (stageLabeller) Begin(stage string, _ int) {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("stage", stage)))
}
func (stageLabeller) End(string)          { pprof.SetGoroutineLabels(context.Background()) }
func (stageLabeller) Advance(string, int) {}
func (stageLabeller) Note(string)         {}
