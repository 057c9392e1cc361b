// Package pending holds the place of package model until that is merged. Every call fails.
package pending

import (
	"context"
	"errors"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

var errAbsent = errors.New("this build has no model")

type (
	Options struct {
		Preset  string
		Seed    uint64
		Flagged []bool
	}
	Embedding struct {
		Points, Factors *linalg.Dense
		Objective       float64
	}
	Model struct{}
)

func Fit(context.Context, *mosaic.Mosaic, Options) (*Model, error) { return nil, errAbsent }
func Read(string) (*Model, error)                                  { return nil, errAbsent }
func (*Model) Write(string) error                                  { return errAbsent }
func (*Model) Project(context.Context, *mosaic.Mosaic, int) (*linalg.Dense, error) {
	return nil, errAbsent
}
func (*Model) Embed(context.Context, *mosaic.Mosaic, []*linalg.Dense, Options) (*Embedding, error) {
	return nil, errAbsent
}
