package scmosaic

import (
	"context"
	"errors"

	"github.com/scmosaic/scmosaic/internal/explorer"
)

// ViewOptions says what [View] serves, and where.
type ViewOptions struct {
	// Result is the folder of an integration.
	Result string
	// Port is the port on 127.0.0.1, or 0 for any free one.
	Port uint16
	// Ready is called with the explorer's address once it listens. The address
	// holds a secret that lets whoever knows it read the result and rename its clusters.
	Ready func(url string)
}

// View serves the explorer of a result until ctx ends, and then returns nil.
func View(ctx context.Context, options ViewOptions) (err error) {
	e, err := explorer.Open(ctx, options.Result)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	server, err := explorer.Listen(ctx, e, options.Port)
	if err != nil {
		return err
	}
	if options.Ready != nil {
		options.Ready(server.URL())
	}
	return server.Serve(ctx)
}
