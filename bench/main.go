// Bench times every scmosaic command beside a peer or a baseline, and prints Markdown tables.
// Run it from the repository's root, on Linux or macOS; docs/development.md explains the tables.
//
//	go run ./bench [--inputs DIR] [--run REGEXP] [--skip REGEXP] [--list]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type options struct {
	Inputs string         `default:"../bench-inputs" type:"path" help:"Folder in which the generated inputs are kept between runs (13 GB)."`
	Run    *regexp.Regexp `help:"Time only the jobs whose STUDY/JOB matches, such as 100k/integrate."`
	Skip   *regexp.Regexp `help:"Leave out what matches: STUDY/JOB, STUDY/JOB/PEER, or STUDY/JOB/detail."`
	List   bool           `help:"Print the chosen jobs and their peers, and run nothing."`
	Python string         `env:"SCMOSAIC_PYTHON" default:"python3" help:"Python with scanpy. Rscript, with Seurat and Harmony, lies beside it or on PATH."`
	Shared string         `default:"../shared" type:"path" help:"Folder of the real data and its scripts."`
}

func main() {
	log.SetFlags(log.Ltime)
	var o options
	kong.Parse(&o, kong.Name("bench"))
	if o.List {
		o.list()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	found, err := o.benchmark(ctx)
	stop()
	found.print(os.Stdout) // also after a failure or Ctrl-C
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) skips(name string) bool { return o.Skip != nil && o.Skip.MatchString(name) }

// chosen returns the study's jobs that are to be timed, each without the peers that are not.
func (o options) chosen(s study) (jobs []job) {
	for _, j := range s.jobs {
		if title := s.title(j); (o.Run == nil || o.Run.MatchString(title)) && !o.skips(title) {
			j.peers = slices.DeleteFunc(slices.Clone(j.peers), func(p peer) bool { return o.skips(title + "/" + p.name) })
			j.detailed = j.detailed && !o.skips(title+"/detail")
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (o options) list() {
	for _, s := range studies {
		for _, j := range o.chosen(s) {
			fmt.Println(s.title(j))
			for _, p := range j.peers {
				fmt.Printf("%s/%s\n", s.title(j), p.name)
			}
		}
	}
}

func (o options) benchmark(ctx context.Context) (found tables, err error) {
	if err := os.MkdirAll(o.Inputs, 0o777); err != nil {
		return found, err
	}
	scratch, err := os.MkdirTemp(o.Inputs, "scratch-")
	if err != nil {
		return found, err
	}
	defer os.RemoveAll(scratch)
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", scratch, "./cmd/scmosaic", "./bench/baseline").CombinedOutput(); err != nil {
		return found, fmt.Errorf("go build: %w\n%s", err, output)
	}
	var failures error
	for _, s := range studies {
		r := newRunner(o, scratch, s, &found)
		failures = errors.Join(failures, r.runStudy(ctx), os.RemoveAll(r.names["RESULT"]))
		if ctx.Err() != nil {
			return found, ctx.Err()
		}
	}
	return found, failures
}

// runStudy times the study's chosen jobs. One that fails does not stop the others.
func (r *runner) runStudy(ctx context.Context) (failures error) {
	jobs := r.chosen(r.study)
	if len(jobs) == 0 {
		return nil
	}
	if err := errors.Join(r.prepare(ctx), r.warm()); err != nil {
		return err
	}
	if first := r.study.jobs[0]; first.writesResult() && jobs[0].name != first.name {
		if _, err := r.once(ctx, first); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		failures = errors.Join(failures, r.runJob(ctx, j))
	}
	return failures
}

func (r *runner) runJob(ctx context.Context, j job) (failures error) {
	var flags []string
	if r.study.large {
		flags = []string{"--profile", r.profile}
	}
	cost, err := r.repeat(ctx, j, flags...)
	if err != nil {
		return err
	}
	log.Printf("%s: %.2f s, %.2f s of CPU, %.0f MB", r.study.title(j), cost.wall, cost.cpu, cost.megabytes)
	row := timing{study: r.study.name, job: j.name, cost: cost}
	if j.writesResult() {
		failures = r.describeResult(ctx)
	}
	if r.study.large {
		failures = errors.Join(failures, r.found.addProfile(r.study.title(j), r.profile))
	}
	if j.detailed {
		failures = errors.Join(failures, r.detail(ctx, j, &row))
	}
	for _, p := range j.peers {
		seconds, err := r.timePeer(ctx, p)
		if failures = errors.Join(failures, err); err == nil {
			row.peers = append(row.peers, peerTiming{p.name, seconds})
		}
	}
	r.found.timings = append(r.found.timings, row)
	return errors.Join(failures, os.RemoveAll(r.outputs))
}

// describeResult notes the shares of an integration's stages, and whether its rarest types kept their own clusters.
func (r *runner) describeResult(ctx context.Context) error {
	if err := r.found.addShares(r.study.name, r.names["RESULT"]); err != nil || !r.study.typed {
		return err
	}
	rows, err := r.output(ctx, "$PYTHON $BENCH/rare.py $IN/truth.tsv $RESULT/integrated.h5ad")
	for row := range strings.Lines(rows) {
		r.found.rare = append(r.found.rare, strings.Split(r.study.name+"\t"+strings.TrimSpace(row), "\t"))
	}
	return err
}

// detail times a job on one thread, profiles it, and measures the machine's rates on the first large result.
func (r *runner) detail(ctx context.Context, j job, row *timing) error {
	single, err := r.repeat(ctx, j, "--threads", "1")
	if err != nil {
		return err
	}
	row.singleThread = single.wall
	if _, err := r.once(ctx, j, "--profile", r.profile); err != nil {
		return err
	}
	if err := r.found.addProfile(r.study.title(j), r.profile); err != nil || r.study.name != ratesStudy {
		return err
	}
	r.found.rates, err = r.output(ctx, "$BASELINE rates $RESULT")
	return err
}
