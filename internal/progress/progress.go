// Package progress carries news from running stages to whoever is watching.
// The observer travels in the context, so that no stage prints.
package progress

import (
	"context"
	"fmt"
)

// Observer hears about a run. Its methods may be called concurrently.
type Observer interface {
	// Begin announces a stage of total steps, or 0 if that is unknown.
	Begin(stage string, total int)
	// Advance reports that more steps of a stage are done.
	Advance(stage string, steps int)
	// End reports that a stage is over.
	End(stage string)
	// Note passes on something that was guessed, dropped or found.
	Note(text string)
}

type observersKey struct{}

// With returns a context whose stages report to o as well as to earlier observers.
func With(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, observersKey{}, append([]Observer{o}, observers(ctx)...))
}

func observers(ctx context.Context) []Observer {
	list, _ := ctx.Value(observersKey{}).([]Observer)
	return list
}

// Stage is a running stage.
type Stage struct {
	name      string
	observers []Observer
}

// Begin starts a stage. The caller must call [Stage.End].
func Begin(ctx context.Context, name string, total int) Stage {
	stage := Stage{name, observers(ctx)}
	for _, o := range stage.observers {
		o.Begin(name, total)
	}
	return stage
}

// Advance reports that more steps are done.
func (s Stage) Advance(steps int) {
	for _, o := range s.observers {
		o.Advance(s.name, steps)
	}
}

// End finishes the stage.
func (s Stage) End() {
	for _, o := range s.observers {
		o.End(s.name)
	}
}

// Notef tells the user something that was guessed, dropped or found.
func Notef(ctx context.Context, format string, args ...any) {
	for _, o := range observers(ctx) {
		o.Note(fmt.Sprintf(format, args...))
	}
}
