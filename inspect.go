package scmosaic

import (
	"context"

	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// InspectOptions configures [Inspect].
type InspectOptions struct {
	Input
	// Sums has all values read and checked, which takes as long as reading them does in a run.
	Sums bool
}

// Inspection lists an input's matrices, how they overlap, what would be guessed, and what would stop an integration.
type Inspection = mosaic.Summary

// Inspect says what a sample sheet or data file holds, and how it would be read. It writes nothing.
func Inspect(ctx context.Context, options InspectOptions) (*Inspection, error) {
	return mosaic.Inspect(ctx, options.Path, options.options(), options.Sums)
}
