// Package shard keeps the work folder through which the stages of an integration
// talk when they run as separate jobs. Each job commits a folder of its own, whose
// run.json marks it as done and names the plan that it served.
package shard

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// Job names one job, and its folder.
type Job string

// The jobs that do not belong to one batch.
const (
	Plan  Job = "plan"
	Fit   Job = "fit"
	Align Job = "align"
)

// Summarise names the job that reads a batch.
func Summarise(batch int) Job { return Job(fmt.Sprintf("summarise-%d", batch)) }

// Project names the job that places a batch's cells.
func Project(batch int) Job { return Job(fmt.Sprintf("project-%d", batch)) }

// Annotate names the job that names a batch's cells.
func Annotate(batch int) Job { return Job(fmt.Sprintf("annotate-%d", batch)) }

const planFile = "plan.json"

// Work is a planned integration.
type Work struct {
	Dir string `json:"-"`
	// ID changes with the version, the options, and the size or date of any input.
	ID      string          `json:"id"`
	Version string          `json:"version"`
	Options json.RawMessage `json:"options"`
	Inputs  []string        `json:"inputs"`
	Batches []string        `json:"batches"`
	// Memory is the estimated need of a job for all batches, and BatchMemory that of a job for each, for a scheduler.
	Memory      uint64   `json:"memory_bytes"`
	BatchMemory []uint64 `json:"batch_memory_bytes"`
}

// Save gives the plan its ID and writes it, with its excerpts for the batches and the record of its making.
func (w *Work) Save(ctx context.Context, recorder *result.Recorder, plan *mosaic.Plan) (err error) {
	if w.ID, err = w.fingerprint(); err != nil {
		return err
	}
	text, err := json.MarshalIndent(w, "", "  ")
	if err != nil {
		return err
	}
	return w.Do(ctx, Plan, recorder, func(out *safefile.Folder) error {
		return errors.Join(plan.WriteExcerpts(out.Dir()), os.WriteFile(out.Path(planFile), append(text, '\n'), 0o666))
	})
}

// Open reads the plan in a work folder, which this version must have made.
func Open(dir, version string) (*Work, error) {
	w := &Work{Dir: dir}
	text, err := os.ReadFile(w.Path(Plan, planFile))
	if err == nil {
		err = json.Unmarshal(text, w)
	}
	if err != nil {
		return nil, fault.Inputf("%s holds no plan (%w); run scmosaic shard plan first", dir, err)
	}
	if w.Version != version {
		return nil, fault.Inputf("%s was planned by scmosaic %s, and this is %s; run scmosaic shard plan again", dir, w.Version, version)
	}
	return w, nil
}

func (w *Work) fingerprint() (string, error) {
	text, err := json.Marshal([]any{w.Version, w.Options})
	for _, input := range w.Inputs {
		if resolved, err := filepath.EvalSymlinks(input); err == nil {
			input = resolved
		}
		err = errors.Join(err, filepath.WalkDir(input, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if info, err := os.Stat(path); err == nil {
				text = fmt.Appendln(text, entry.Name(), info.Size(), info.ModTime().Unix())
			}
			return nil
		}))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text)), fault.Input(err)
}

// CheckInputs refuses if an input has changed since the plan was made.
func (w *Work) CheckInputs() error {
	id, err := w.fingerprint()
	if err == nil && id != w.ID {
		return fault.Inputf("an input has changed since %s was planned; run scmosaic shard plan again", w.Dir)
	}
	return err
}

// CheckBatch refuses a number that is no batch's.
func (w *Work) CheckBatch(batch int) error {
	if batch < 0 || batch >= len(w.Batches) {
		return fault.Inputf("%s has no batch %d; its batches are numbered 0 to %d", w.Dir, batch, len(w.Batches)-1)
	}
	return nil
}

// Path returns the path of a finished job's file, or of its folder.
func (w *Work) Path(job Job, name ...string) string {
	return filepath.Join(w.Dir, string(job), filepath.Join(name...))
}

// Do runs a job, and commits what it writes together with its record.
func (w *Work) Do(ctx context.Context, job Job, recorder *result.Recorder, write func(out *safefile.Folder) error) error {
	out, err := safefile.NewFolder(ctx, w.Path(job))
	if err != nil {
		return err
	}
	defer out.Close()
	if err := write(out); err != nil {
		return err
	}
	if err := recorder.Run(w.Version, map[string]string{"plan": w.ID}, nil).Write(out.Dir()); err != nil {
		return err
	}
	return out.Replace()
}

// Require refuses unless the jobs have finished for this plan.
func (w *Work) Require(ctx context.Context, jobs ...Job) error {
	_, err := w.records(ctx, jobs)
	return err
}

func (w *Work) records(ctx context.Context, jobs []Job) (runs []*result.Run, err error) {
	for _, job := range jobs {
		if err := safefile.Settle(ctx, w.Path(job)); err != nil {
			return nil, err
		}
		run, err := result.ReadRun(w.Path(job))
		if err != nil || run.Options["plan"] != w.ID {
			return nil, fault.Inputf("the job %s has not finished for the present plan in %s; run it first", job, w.Dir)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// Each returns one job for each batch.
func (w *Work) Each(job func(batch int) Job) []Job {
	jobs := make([]Job, len(w.Batches))
	for batch := range jobs {
		jobs[batch] = job(batch)
	}
	return jobs
}

// Resume requires all jobs before the merge, and adds their records to its own.
func (w *Work) Resume(ctx context.Context, recorder *result.Recorder, annotated bool) error {
	jobs := slices.Concat([]Job{Plan}, w.Each(Summarise), []Job{Fit}, w.Each(Project), []Job{Align})
	if annotated {
		jobs = append(jobs, w.Each(Annotate)...)
	}
	runs, err := w.records(ctx, jobs)
	for _, run := range runs {
		recorder.Include(run)
	}
	return err
}
