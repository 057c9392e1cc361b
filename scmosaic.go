package scmosaic

import (
	"context"
	"runtime/debug"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
)

// ErrInput matches, through errors.Is, every error caused by bad input or options.
var ErrInput = fault.ErrInput

// Observer hears of a run's stages, and of what it guessed, dropped or found.
type Observer = progress.Observer

// WithObserver returns a context whose runs report to o.
func WithObserver(ctx context.Context, o Observer) context.Context { return progress.With(ctx, o) }

// WithCommand returns a context whose runs record a command line, for their run.json and report.
func WithCommand(ctx context.Context, command []string) context.Context {
	return result.WithCommand(ctx, command)
}

// version is set by the linker for a release.
var version string

// Version returns the release of scmosaic, or the commit that it was built from.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/scmosaic/scmosaic" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
