package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// logInterval is how often a log, which has no bars, hears from a long stage.
const logInterval = 15 * time.Second

// display prints notes and a line for each finished stage. On a terminal,
// running stages also have bars. Between stages it leaves the terminal alone,
// so that a command can print its results.
type display struct {
	out      io.Writer
	terminal bool

	lock    sync.Mutex
	running map[string]*runningStage
	bars    *mpb.Progress // nil unless a bar is showing
}

type runningStage struct {
	start, logged time.Time
	done, total   int
	nested        int // further runs of the same stage, which share the bar
	bar           *mpb.Bar
}

func newDisplay(out *os.File) *display {
	terminal := term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &display{out: out, terminal: terminal, running: map[string]*runningStage{}}
}

func (d *display) Begin(name string, total int) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if stage := d.running[name]; stage != nil {
		stage.nested++
		stage.total += total
		return
	}
	stage := &runningStage{start: time.Now(), logged: time.Now(), total: total}
	d.running[name] = stage
	if d.terminal {
		stage.bar = d.addBar(name, total)
	}
}

func (d *display) addBar(name string, total int) *mpb.Bar {
	if d.bars == nil {
		d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(30), mpb.WithAutoRefresh(), mpb.WithRefreshRate(100*time.Millisecond))
	}
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if total == 0 {
		style = mpb.SpinnerStyle().PositionLeft()
	}
	return d.bars.New(0, style,
		mpb.PrependDecorators(decor.Name(stageLabel(name))),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))
}

func (d *display) Advance(name string, steps int) {
	d.lock.Lock()
	defer d.lock.Unlock()
	stage := d.running[name]
	if stage == nil || stage.total == 0 {
		return
	}
	stage.done = min(stage.done+steps, stage.total)
	if stage.bar != nil {
		stage.bar.SetTotal(int64(stage.total), false)
		stage.bar.SetCurrent(int64(stage.done))
	} else if time.Since(stage.logged) > logInterval {
		stage.logged = time.Now()
		d.println(fmt.Sprintf("%s %6d %%", stageLabel(name), 100*stage.done/stage.total))
	}
}

func (d *display) End(name string) {
	d.lock.Lock()
	defer d.lock.Unlock()
	stage := d.running[name]
	if stage == nil {
		return
	}
	if stage.nested > 0 {
		stage.nested--
		return
	}
	delete(d.running, name)
	if stage.bar != nil {
		stage.bar.Abort(true)
		if len(d.running) == 0 {
			d.bars.Wait()
			d.bars = nil
		}
	}
	d.println(fmt.Sprintf("%s %6.2f s", stageLabel(name), time.Since(stage.start).Seconds()))
}

func (d *display) Note(text string) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.println(text)
}

func (d *display) println(line string) {
	out := d.out
	if d.bars != nil {
		out = d.bars
	}
	_, _ = fmt.Fprintln(out, line) // Losing the display is no reason to stop the work.
}

func stageLabel(name string) string { return fmt.Sprintf("  %-20s", name) }
