package result

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/scmosaic/scmosaic/internal/evaluate"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg/simd"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// Run is the record of a run, kept in [RunFile].
type Run struct {
	Version string         `json:"version"`
	Command []string       `json:"command,omitempty"`
	Options map[string]any `json:"options"`
	Inputs  []string       `json:"inputs"`
	Notes   []string       `json:"notes"`
	Threads int            `json:"threads"`
	Kernels string         `json:"kernels"`
	// Seconds holds each stage's wall time. Stages may overlap, so "total" is not their sum.
	Seconds    map[string]float64 `json:"seconds"`
	PeakMemory int64              `json:"peak_memory_bytes"`
	Objective  float64            `json:"objective,omitempty"`
	// Checks holds the measures of quality that need no labels.
	Checks *evaluate.Checks `json:"checks,omitempty"`
	// Reference is set if the cells were mapped.
	Reference *Reference `json:"reference,omitempty"`
	// AddedColumns lists the columns that later commands put in obs.
	AddedColumns []string `json:"added_columns,omitempty"`
	// CellsBytes is the size of [CellsFile] as we wrote it, which tells if another program has saved over it.
	CellsBytes int64 `json:"integrated_bytes,omitempty"`
}

// ReadRun reads the record in a folder.
func ReadRun(dir string) (*Run, error) {
	path := filepath.Join(dir, RunFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	var run Run
	if err := json.Unmarshal(text, &run); err != nil {
		return nil, fault.Inputf("%s is damaged: %w", path, err)
	}
	return &run, nil
}

// Write saves the record in a folder, after [CellsFile] if there is to be one.
func (run *Run) Write(dir string) error {
	if info, err := os.Stat(filepath.Join(dir, CellsFile)); err == nil {
		run.CellsBytes = info.Size()
	}
	return safefile.Write(filepath.Join(dir, RunFile), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(run)
	})
}

type commandKey struct{}

// WithCommand returns a context whose runs record the command line that started them.
func WithCommand(ctx context.Context, command []string) context.Context {
	return context.WithValue(ctx, commandKey{}, command)
}

// Recorder is the [progress.Observer] that times stages and keeps notes.
type Recorder struct {
	command []string
	start   time.Time

	lock    sync.Mutex
	open    map[string]int // runs of each stage that have not ended
	began   map[string]time.Time
	seconds map[string]float64
	notes   []string
	peak    int64
}

// Record starts to record the stages that run in the returned context.
func Record(ctx context.Context) (context.Context, *Recorder) {
	command, _ := ctx.Value(commandKey{}).([]string)
	r := &Recorder{command: command, start: time.Now(), open: map[string]int{}, began: map[string]time.Time{}, seconds: map[string]float64{}}
	return progress.With(ctx, r), r
}

// Begin implements [progress.Observer].
func (r *Recorder) Begin(stage string, _ int) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.open[stage]++; r.open[stage] == 1 {
		r.began[stage] = time.Now()
	}
}

// Advance implements [progress.Observer].
func (r *Recorder) Advance(string, int) {}

// End implements [progress.Observer].
func (r *Recorder) End(stage string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.open[stage]--; r.open[stage] == 0 {
		r.seconds[stage] += time.Since(r.began[stage]).Seconds()
	}
}

// Note implements [progress.Observer].
func (r *Recorder) Note(text string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// Include adds the record of an earlier job: its notes, its times, and its memory if that was higher.
func (r *Recorder) Include(run *Run) {
	for _, note := range run.Notes {
		r.Note(note)
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	for stage, seconds := range run.Seconds {
		r.seconds[stage] += seconds
	}
	r.peak = max(r.peak, run.PeakMemory)
}

// Run returns the record so far. The options are a struct or a map, and are recorded as JSON gives them.
func (r *Recorder) Run(version string, options any, inputs []string) *Run {
	r.lock.Lock()
	defer r.lock.Unlock()
	run := &Run{
		Version: version, Command: r.command, Inputs: inputs, Notes: append([]string{}, r.notes...),
		Threads: runtime.GOMAXPROCS(0), Kernels: simd.Name(), Seconds: maps.Clone(r.seconds), PeakMemory: max(r.peak, peakMemory()),
	}
	run.Seconds["total"] += time.Since(r.start).Seconds()
	for stage, seconds := range run.Seconds {
		run.Seconds[stage] = math.Round(seconds*1e4) / 1e4
	}
	if text, err := json.Marshal(options); err == nil {
		_ = json.Unmarshal(text, &run.Options) // It was just encoded.
	}
	return run
}
