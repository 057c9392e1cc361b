package main

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// atLimit matches the functions that run as fast as the machine allows, so that only doing less can save their time:
// the vector kernels, copying and clearing memory, decompression with its checksums, and system calls.
var atLimit = regexp.MustCompile(`/simd\.\w+Vector$|^runtime\.(memmove|memclr)|/format/codec\.|klauspost/compress|^hash/crc32\.|syscall.*\.Syscall6$`)

// effort is a stage's CPU seconds: all of them, and those at the machine's limit.
type effort struct{ cpu, atLimit float64 }

// profiled holds the effort of each stage of a job, and the multiplications and CPU seconds of each sparse product.
type profiled struct {
	title                       string
	stages                      map[string]effort
	productWork, productSeconds map[string]float64
}

// outsideStages names the samples without a label, such as the garbage collector's.
const outsideStages = "other"

// addProfile reads the two files that scmosaic's --profile writes.
func (t *tables) addProfile(title, path string) error {
	packed, profileErr := os.ReadFile(path)
	work, workErr := os.ReadFile(path + ".json")
	recorded, parseErr := profile.ParseData(packed)
	p := profiled{title: title, stages: map[string]effort{}, productSeconds: map[string]float64{}}
	if err := cmp.Or(profileErr, workErr, parseErr, json.Unmarshal(work, &p.productWork)); err != nil {
		return err
	}
	nanoseconds := slices.IndexFunc(recorded.SampleType, func(kind *profile.ValueType) bool { return kind.Type == "cpu" })
	for _, sample := range recorded.Sample {
		p.add(cmp.Or(append(sample.Label["stage"], outsideStages)...), functions(sample), 1e-9*float64(sample.Value[nanoseconds]))
	}
	t.profiles = append(t.profiles, p)
	return nil
}

// preempted stands on top of the stack of a function that Go's scheduler interrupted, and does none of the work.
const preempted = "runtime.asyncPreempt"

// functions names a sample's stack, innermost first.
func functions(sample *profile.Sample) (stack []string) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if line.Function.Name != preempted {
				stack = append(stack, line.Function.Name)
			}
		}
	}
	return stack
}

func (p profiled) add(stage string, stack []string, seconds float64) {
	sum := p.stages[stage]
	sum.cpu += seconds
	if len(stack) > 0 && atLimit.MatchString(stack[0]) {
		sum.atLimit += seconds
	}
	p.stages[stage] = sum
	for product := range p.productWork {
		if slices.ContainsFunc(stack, func(name string) bool { return strings.HasSuffix(name, "/linalg."+product) }) {
			p.productSeconds[product] += seconds
		}
	}
}

// fewestSeconds is the shortest time that a profile's 100 samples a second can tell.
const fewestSeconds = 0.1

// stageRows lists the whole job and then its stages.
func (p profiled) stageRows() [][]string {
	var total effort
	for _, e := range p.stages {
		total = effort{total.cpu + e.cpu, total.atLimit + e.atLimit}
	}
	if total.cpu < fewestSeconds {
		return nil
	}
	row := func(title, stage string, e effort) []string {
		return []string{title, stage, figure(e.cpu), percent(e.cpu, total.cpu), percent(e.atLimit, e.cpu)}
	}
	rows := [][]string{row(p.title, "all", total)}
	for _, stage := range largestFirst(p.stages, func(e effort) float64 { return e.cpu }) {
		if e := p.stages[stage]; e.cpu >= max(fewestSeconds, total.cpu/50) {
			rows = append(rows, row("", stage, e))
		}
	}
	return rows
}

// productRows gives each sparse product's rate, as if all its dense matrices had the baseline's 32 columns.
func (p profiled) productRows() (rows [][]string) {
	const columns = 32
	for _, product := range largestFirst(p.productWork, func(work float64) float64 { return work }) {
		if seconds := p.productSeconds[product]; seconds >= fewestSeconds {
			rows = append(rows, []string{p.title, "`" + product + "`", figure(seconds), figure(1e-6 * p.productWork[product] / columns / seconds)})
		}
	}
	return rows
}
