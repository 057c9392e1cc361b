package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A quick job is repeated, and its median run reported.
const (
	mostRuns      = 5
	enoughSeconds = 2
	genesToImpute = 100
)

// runner runs the command lines of one study.
type runner struct {
	options
	study                     study
	scratch, outputs, profile string
	names                     map[string]string
	peerSeconds               map[peer]float64
	found                     *tables
}

func newRunner(o options, scratch string, s study, found *tables) *runner {
	outputs := filepath.Join(scratch, "outputs")
	return &runner{o, s, scratch, outputs, filepath.Join(scratch, "profile"), map[string]string{
		"SCMOSAIC": filepath.Join(scratch, "scmosaic"), "BASELINE": filepath.Join(scratch, "baseline"), "PYTHON": o.Python,
		"BENCH": "bench", "SHARED": o.Shared, "INPUTS": o.Inputs, "IN": filepath.Join(o.Inputs, s.name),
		"RESULT": filepath.Join(scratch, "result"), "OUT": filepath.Join(outputs, "out"),
	}, map[peer]float64{}, found}
}

// command returns a line ready to run, with the peers' libraries free to use the machine as they would by default.
func (r *runner) command(ctx context.Context, line string, extra ...string) *exec.Cmd {
	args := strings.Fields(line)
	for i, arg := range args {
		args[i] = os.Expand(arg, func(name string) string { return r.names[name] })
	}
	command := exec.CommandContext(ctx, args[0], append(args[1:], extra...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "OPENBLAS_") || strings.HasPrefix(entry, "OMP_")
	})
	command.Env = append(command.Env, "PYTHONDONTWRITEBYTECODE=1")
	if filepath.IsAbs(r.Python) {
		command.Env = append(command.Env, "PATH="+filepath.Dir(r.Python)+":"+os.Getenv("PATH"))
	}
	command.Stderr = &bytes.Buffer{}
	return command
}

func explain(command *exec.Cmd, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, command.Stderr)
	}
	return nil
}

func (r *runner) output(ctx context.Context, line string) (string, error) {
	command := r.command(ctx, line)
	text, err := command.Output()
	return string(text), explain(command, err)
}

// prepare makes the study's input unless it is there. It appears only when it is whole.
func (r *runner) prepare(ctx context.Context) error {
	final := r.names["IN"]
	if _, err := os.Stat(final); err == nil || r.study.make == "" {
		return nil
	}
	if i := slices.IndexFunc(studies, func(s study) bool { return s.name == r.study.from }); i >= 0 {
		if err := newRunner(r.options, r.scratch, studies[i], nil).prepare(ctx); err != nil {
			return err
		}
	}
	log.Printf("making %s", final)
	maker := newRunner(r.options, r.scratch, r.study, nil)
	maker.names["IN"] = filepath.Join(r.scratch, r.study.name)
	if err := os.Mkdir(maker.names["IN"], 0o777); err != nil {
		return err
	}
	if _, err := maker.output(ctx, r.study.make); err != nil {
		return err
	}
	return os.Rename(maker.names["IN"], final)
}

// warm brings the study's input into the page cache, and notes the genes to impute.
func (r *runner) warm() error {
	if r.study.make == "" {
		return nil
	}
	input := os.DirFS(r.names["IN"])
	links, _ := fs.ReadFile(input, "links.tsv") // A study without links imputes nothing.
	var genes []string
	for line := range strings.Lines(string(links)) {
		if gene := strings.Fields(line)[1]; gene != "rna" && len(genes) < genesToImpute && !slices.Contains(genes, gene) {
			genes = append(genes, gene)
		}
	}
	r.names["GENES"] = strings.Join(genes, ",")
	return fs.WalkDir(input, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := input.Open(name)
		if err == nil {
			_, err = io.Copy(io.Discard, file)
			err = errors.Join(err, file.Close())
		}
		return err
	})
}

// cost is what a job took: seconds on the clock and of all cores, and its peak resident memory.
type cost struct{ wall, cpu, megabytes float64 }

func (r *runner) repeat(ctx context.Context, j job, flags ...string) (cost, error) {
	var runs []cost
	for spent := 0.0; len(runs) < mostRuns && spent < enoughSeconds; {
		run, err := r.once(ctx, j, flags...)
		if err != nil {
			return run, err
		}
		runs, spent = append(runs, run), spent+run.wall
	}
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2], nil
}

// once runs a job, with nothing of an earlier run in its way.
func (r *runner) once(ctx context.Context, j job, flags ...string) (total cost, err error) {
	if err = errors.Join(os.RemoveAll(r.outputs), os.Mkdir(r.outputs, 0o777)); err == nil && j.writesResult() {
		err = os.RemoveAll(r.names["RESULT"])
	}
	if err != nil {
		return total, err
	}
	for _, line := range j.lines {
		command := r.command(ctx, "$SCMOSAIC "+line, flags...)
		start := time.Now()
		if j.name == "view" {
			gene, _, _ := strings.Cut(r.names["GENES"], ",")
			err = showGene(ctx, command, gene)
		} else {
			err = command.Run()
		}
		if err != nil {
			return total, explain(command, err)
		}
		state := command.ProcessState
		total = cost{
			total.wall + time.Since(start).Seconds(), total.cpu + (state.UserTime() + state.SystemTime()).Seconds(),
			max(total.megabytes, peakMegabytes(state)),
		}
	}
	return total, nil
}

func peakMegabytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}

// timePeer runs a peer, once for all the jobs of the study that share it.
func (r *runner) timePeer(ctx context.Context, p peer) (float64, error) {
	if seconds, ok := r.peerSeconds[p]; ok {
		return seconds, nil
	}
	text, err := r.output(ctx, p.line)
	if err != nil {
		return 0, err
	}
	text = strings.TrimSpace(text)
	seconds, err := strconv.ParseFloat(text[strings.LastIndex(text, "\n")+1:], 64)
	if err == nil {
		log.Printf("%s, %s: %.2f s", r.study.name, p.name, seconds)
		r.peerSeconds[p] = seconds
	}
	return seconds, err
}
