package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/result"
)

// tables collects what the benchmark measured.
type tables struct {
	timings  []timing
	shares   []shares
	profiles []profiled
	rare     [][]string
	rates    string // rows of Markdown
}

type timing struct {
	study, job string
	cost
	singleThread float64 // 0 if not measured
	peers        []peerTiming
}

type peerTiming struct {
	name    string
	seconds float64
}

// shares holds the wall seconds of an integration's stages, and their "total".
type shares struct {
	study   string
	seconds map[string]float64
}

func (t *tables) addShares(study, dir string) error {
	run, err := result.ReadRun(dir)
	if err == nil {
		t.shares = append(t.shares, shares{study, run.Seconds})
	}
	return err
}

func (t tables) print(w io.Writer) {
	var times, threads, limits, products [][]string
	for _, row := range t.timings {
		var peers []string
		for _, p := range row.peers {
			peers = append(peers, fmt.Sprintf("%s: %s s, %s", p.name, figure(p.seconds), relation(row.wall, p.seconds)))
		}
		times = append(times, []string{row.study, "`" + row.job + "`", figure(row.wall), figure(row.cpu), fmt.Sprintf("%.0f", row.megabytes), strings.Join(peers, "; ")})
		if row.singleThread > 0 {
			threads = append(threads, []string{row.study + "/" + row.job, figure(row.singleThread), figure(row.wall), figure(row.singleThread / row.wall)})
		}
	}
	for _, p := range t.profiles {
		limits, products = append(limits, p.stageRows()...), append(products, p.productRows()...)
	}
	printTable(w, "Commands", []string{"input", "command", "seconds", "of CPU", "peak MB", "beside it"}, times)
	printTable(w, "Threads", []string{"job", "seconds on 1", fmt.Sprint("on ", runtime.GOMAXPROCS(0)), "speed-up"}, threads)
	printTable(w, "The rarest types", []string{"input", "type", "cells", "share in its main cluster", "purity of that cluster"}, t.rare)
	t.printShares(w)
	printTable(w, "Distance from the machine's limit", []string{"job", "stage", "CPU seconds", "share of the job's", "at the limit"}, limits)
	printTable(w, "Sparse products inside the jobs", []string{"job", "product", "CPU seconds", "million non-zeros a second, at 32 columns"}, products)
	if t.rates != "" {
		fmt.Fprintf(w, "## Rates of one core\n\n| work | in a second |\n|---|---|\n%s", t.rates)
	}
}

func (t tables) printShares(w io.Writer) {
	head, weight := []string{"stage"}, map[string]float64{}
	for _, s := range t.shares {
		head = append(head, s.study)
		for stage, seconds := range s.seconds {
			weight[stage] += seconds / s.seconds["total"]
		}
	}
	delete(weight, "total")
	var rows [][]string
	for _, stage := range largestFirst(weight, func(share float64) float64 { return share }) {
		row := []string{stage}
		for _, s := range t.shares {
			row = append(row, percent(s.seconds[stage], s.seconds["total"]))
		}
		rows = append(rows, row)
	}
	printTable(w, "Stages, as shares of the wall time (some overlap)", head, rows)
}

func largestFirst[T any](values map[string]T, size func(T) float64) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(values[b]), size(values[a])), cmp.Compare(a, b))
	})
}

func printTable(w io.Writer, title string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "## %s\n\n| %s |\n|%s\n", title, strings.Join(head, " | "), strings.Repeat("---|", len(head)))
	for _, row := range rows {
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
	}
	fmt.Fprintln(w)
}

// relation says how a peer's time compares with ours.
func relation(ours, theirs float64) string {
	if theirs >= ours {
		return figure(theirs/ours) + " times ours"
	}
	return "1/" + figure(ours/theirs) + " of ours"
}

// figure gives a positive number to three digits, or two below 1.
func figure(x float64) string {
	decimals := 2 - int(math.Floor(math.Log10(x)))
	if x < 1 {
		decimals--
	}
	return strconv.FormatFloat(x, 'f', min(max(decimals, 0), 4), 64)
}

func percent(part, whole float64) string { return fmt.Sprintf("%.0f%%", 100*part/whole) }
