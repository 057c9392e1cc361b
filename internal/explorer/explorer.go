// Package explorer serves the front end of package report with all of a result's data.
package explorer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Explorer answers questions about one result. It is safe for concurrent use.
type Explorer struct {
	result  *result.Result
	index   *featureIndex
	finder  finder
	imputer *imputer
	// space holds cells and features together. It takes passes over the counts, so it waits until it is needed.
	space func() (*signature.Space, error)
	// state is replaced whole when the clusters are renamed.
	state atomic.Pointer[state]
}

type state struct {
	obs    *frame.Frame
	groups *frame.Column
	page   *report.Page
}

// Open reads a result and indexes its counts by feature. The explorer works until ctx ends, and the caller must close it.
func Open(ctx context.Context, dir string) (*Explorer, error) {
	r, err := result.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	e := &Explorer{result: r, finder: newFinder(r.Mosaic), imputer: newImputer(ctx, r)}
	e.space = sync.OnceValues(func() (*signature.Space, error) {
		return signature.OfEmbedding(progress.Silent(ctx), r.Mosaic, r.Embedding)
	})
	if err = e.show(ctx, r.Obs); err == nil {
		e.index, err = newFeatureIndex(ctx, r.Mosaic)
	}
	if err != nil {
		return nil, errors.Join(err, e.imputer.close(), r.Close())
	}
	return e, nil
}

// Close releases the result and removes the index.
func (e *Explorer) Close() error {
	return errors.Join(e.index.close(), e.imputer.close(), e.result.Close())
}

// show makes obs the table of cells that the explorer serves.
func (e *Explorer) show(ctx context.Context, obs *frame.Frame) error {
	r := *e.result
	r.Obs = obs
	subject, err := report.Of(&r)
	if err != nil {
		return err
	}
	page, err := report.Outline(ctx, subject)
	if err != nil {
		return err
	}
	page.Imputes = e.imputer.source != nil
	e.state.Store(&state{obs, subject.Groups, page})
	return nil
}

func (e *Explorer) page(context.Context, struct{}) (*report.Page, error) {
	return e.state.Load().page, nil
}

func (e *Explorer) column(_ context.Context, request struct{ Name string }) (*report.Packed, error) {
	if column := e.state.Load().obs.Column(request.Name); column != nil {
		if column = report.Drawable(column); column != nil {
			return report.PackColumn(column), nil
		}
	}
	return nil, fault.Inputf("there is no column %q to draw", request.Name)
}
