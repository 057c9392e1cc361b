// Package workflow_test runs the Snakemake workflow, on this machine and on a Slurm of its own.
package workflow_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// awkward would break or hijack a command if it reached a shell or one of Snakemake's patterns.
const awkward = `it's {batch} "é" $(exit 1); *`

// binary is where build puts the command.
var binary string

var build = sync.OnceValue(func() error { return exec.Command("go", "build", "-o", binary, "../cmd/scmosaic").Run() })

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "scmosaic-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "scmosaic")
	m.Run()
}

// study is a simulated study, with awkward names throughout, and the means to run the workflow on it.
type study struct {
	*testing.T
	source, control, input, work, out string
}

func newStudy(t *testing.T) *study {
	t.Parallel()
	testenv.Program(t, "snakemake")
	dir := t.TempDir()
	s := &study{
		T: t, source: filepath.Join(testenv.Root(t), "workflow"), control: t.TempDir(),
		input: filepath.Join(dir, awkward), work: filepath.Join(dir, "Ann's work"), out: filepath.Join(dir, "out "+awkward),
	}
	design := simulate.Layout(400, "rna+atac", "rna")
	design.Batches[1].Name = "$(exit 1) {batch}'s"
	s.succeed(simulate.New(design).Write(t.Context(), s.input))
	s.succeed(build())
	return s
}

func (s *study) succeed(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *study) run(line ...string) (string, error) {
	command := exec.CommandContext(s.Context(), line[0], line[1:]...)
	command.Env = append(os.Environ(), "SCMOSAIC="+binary, "CONTROL="+s.control,
		"PATH="+filepath.Join(s.source, "testdata", "bin")+":"+os.Getenv("PATH"),
		"CI=true") // Snakemake then asks after its jobs every second, not every ten.
	output, err := command.CombinedOutput()
	return string(output), err
}

func (s *study) mustRun(line ...string) {
	s.Helper()
	if output, err := s.run(line...); err != nil {
		s.Fatalf("%q: %v\n%s", line, err, output)
	}
}

// scmosaic runs a command that takes the study's sheet and genes.
func (s *study) scmosaic(args ...string) {
	s.Helper()
	s.mustRun(slices.Concat([]string{binary}, args,
		[]string{filepath.Join(s.input, simulate.SheetFile), "--genes", filepath.Join(s.input, simulate.GenesFile)})...)
}

func (s *study) plan(options ...string) {
	s.Helper()
	s.scmosaic(append([]string{"shard", "plan", "--work", s.work, "-o", s.out}, options...)...)
}

func (s *study) snakemake(profile string, options ...string) []string {
	return append([]string{
		"snakemake", "--snakefile", filepath.Join(s.source, "Snakefile"),
		"--profile", filepath.Join(s.source, "profiles", profile), "--directory", s.work, "--max-threads", "2",
	}, options...)
}

// killOnce has a job killed the next time that it runs.
func (s *study) killOnce(job string) {
	s.succeed(os.WriteFile(filepath.Join(s.control, "kill-"+job), nil, 0o666))
}

// expectJobs checks which jobs have started since the last call, and returns their nodes.
func (s *study) expectJobs(want string) []string {
	s.Helper()
	path := filepath.Join(s.control, "started")
	text, err := os.ReadFile(path)
	s.succeed(err)
	s.succeed(os.Truncate(path, 0))
	jobs, nodes := []string{}, map[string]bool{}
	for line := range strings.Lines(string(text)) {
		job, node, _ := strings.Cut(strings.TrimSpace(line), " ")
		jobs, nodes[node] = append(jobs, job), true
	}
	if !slices.Equal(slices.Sorted(slices.Values(jobs)), slices.Sorted(strings.FieldsSeq(want))) {
		s.Fatalf("these jobs started: %v; want %s", jobs, want)
	}
	return slices.Sorted(maps.Keys(nodes))
}

// expectResultOfIntegrate compares the workflow's result with that of one process, byte for byte.
func (s *study) expectResultOfIntegrate(options ...string) {
	s.Helper()
	whole := s.TempDir()
	s.scmosaic(append([]string{"integrate", "-o", whole}, options...)...)
	names := []string{"integrated.h5ad", "model.h5"}
	for _, pattern := range []string{"*.tsv", "counts/*"} {
		matches, err := filepath.Glob(filepath.Join(whole, pattern))
		s.succeed(err)
		for _, match := range matches {
			names = append(names, strings.TrimPrefix(match, whole))
		}
	}
	for _, name := range names {
		want, err := os.ReadFile(filepath.Join(whole, name))
		s.succeed(err)
		if got, err := os.ReadFile(filepath.Join(s.out, name)); !bytes.Equal(got, want) {
			s.Errorf("%s differs from that of integrate (%v)", name, err)
		}
	}
}

func TestLocalRunResumesAndFollowsThePlan(t *testing.T) {
	s := newStudy(t)
	s.plan()
	s.killOnce("fit")
	if output, err := s.run(s.snakemake("local", "--retries", "0")...); err == nil {
		t.Fatalf("the killed job went unnoticed:\n%s", output)
	}
	s.expectJobs("summarise-0 summarise-1 fit")

	s.plan()
	s.mustRun(s.snakemake("local")...)
	s.expectJobs("fit project-0 project-1 align merge")
	s.expectResultOfIntegrate()

	s.plan("--seed", "7")
	s.mustRun(s.snakemake("local")...)
	s.expectJobs("summarise-0 summarise-1 fit project-0 project-1 align merge")
	s.expectResultOfIntegrate("--seed", "7")
}

func TestBadInputIsNotRetried(t *testing.T) {
	s := newStudy(t)
	matrix := filepath.Join(s.input, "batch1", "outs", "filtered_feature_bc_matrix", "matrix.mtx.gz")
	packed, err := os.ReadFile(matrix)
	s.succeed(err)
	s.succeed(os.WriteFile(matrix, packed[:len(packed)-100], 0o666)) // Planning reads only the start.
	s.plan()
	output, err := s.run(s.snakemake("local", "summarise-0/run.json")...)
	if err == nil || !strings.Contains(output, "Bad input is not retried") || !strings.Contains(output, matrix) {
		t.Errorf("want a refusal that names the file; got %v:\n%s", err, output)
	}
	s.expectJobs("summarise-0")
}

func TestRefusesAWorkFolderThatSnakemakeCannotQuote(t *testing.T) {
	s := newStudy(t)
	s.work += " $HOME"
	s.plan()
	if output, err := s.run(s.snakemake("local")...); err == nil || !strings.Contains(output, "to a shell") {
		t.Errorf("want a refusal; got %v:\n%s", err, output)
	}
}

func TestSlurmSurvivesAKilledJob(t *testing.T) {
	testenv.Program(t, "slurmd")
	testenv.Superuser(t)
	s := newStudy(t)
	sets := []string{"--sets", filepath.Join(s.input, simulate.SetsFile)}
	s.plan(sets...)
	s.killOnce("fit")
	s.mustRun(append([]string{
		"unshare", "--net", "--uts", "--pid", "--kill-child", "--mount-proc", "testdata/with-slurm", t.TempDir(),
	}, s.snakemake("slurm")...)...)
	nodes := s.expectJobs("summarise-0 summarise-1 fit fit project-0 project-1 align annotate-0 annotate-1 merge")
	if !slices.Equal(nodes, []string{"n1", "n2"}) {
		t.Errorf("the jobs ran on %v, want both nodes", nodes)
	}
	s.expectResultOfIntegrate(sets...)
}
