package parallel

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// Pipeline is [Ordered] for a stream of unknown length. A worker calls read for
// the next piece, then produce, then consume. Calls of read take turns, and so do
// those of consume, in the same order. The stream ends when read returns [io.EOF].
func Pipeline(ctx context.Context, read, produce, consume func(worker int) error) error {
	workers := Workers()
	// Each turn goes round the workers. It carries the first error, after which nobody acts.
	newRing := func() []chan error {
		ring := make([]chan error, workers)
		for worker := range ring {
			ring[worker] = make(chan error, 1)
		}
		ring[0] <- nil
		return ring
	}
	reading, consuming := newRing(), newRing()
	var failure atomic.Pointer[error]
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for next := (worker + 1) % workers; ; {
				err := <-reading[worker]
				if err == nil {
					if err = ctx.Err(); err == nil {
						err = read(worker)
					}
				}
				reading[next] <- err
				if err == nil {
					err = produce(worker)
				}
				if earlier := <-consuming[worker]; earlier != nil {
					err = earlier
				} else if err == nil {
					err = consume(worker)
				}
				consuming[next] <- err
				if err != nil {
					failure.Store(&err)
					return
				}
			}
		})
	}
	group.Wait()
	if err := *failure.Load(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
