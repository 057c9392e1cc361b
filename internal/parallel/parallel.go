// Package parallel spreads loops over GOMAXPROCS threads.
//
// Results must not depend on the number of threads. So callers cut work into
// pieces of a fixed size, and either write each piece to its own place or
// combine the pieces in index order with [Ordered].
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Workers returns the number of goroutines that a loop may use.
func Workers() int { return runtime.GOMAXPROCS(0) }

// ForWorker calls body for each i in [0, n). No two concurrent calls share a
// worker number, which is below [Workers], so it can index scratch space.
func ForWorker(n int, body func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(worker, i)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(Workers(), n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

// For calls body for each i in [0, n).
func For(n int, body func(i int)) {
	ForWorker(n, func(_, i int) { body(i) })
}

// Count returns how many pieces of the given size cover n items.
func Count(n, size int) int { return (n + size - 1) / size }

// Ranges cuts [0, n) into pieces of the given size and calls body for each.
func Ranges(n, size int, body func(worker, lo, hi int)) {
	ForWorker(Count(n, size), func(worker, i int) { body(worker, i*size, min((i+1)*size, n)) })
}

// Try is [ForWorker] for bodies that can fail. It starts no more work after a
// failure or once ctx ends, and returns the error of the lowest index.
func Try(ctx context.Context, n int, body func(worker, i int) error) error {
	return Ordered(ctx, n, body, nil)
}

// Few calls body for each i in [0, n), at most limit at a time, for work that takes much
// memory. The first failure is returned, and ends the context of the others.
func Few(ctx context.Context, n, limit int, body func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(Workers(), limit))
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return body(ctx, i)
		})
	}
	return group.Wait()
}

// Ordered runs produce concurrently and follows each call with consume, on the
// same worker, one at a time and in order of i. A worker's scratch space is
// therefore still intact when consume reads it. Errors are as for [Try].
func Ordered(ctx context.Context, n int, produce, consume func(worker, i int) error) error {
	var (
		lock     sync.Mutex
		changed  = sync.NewCond(&lock)
		turn     int
		failedAt = n
		failure  error
	)
	// proceed reports whether index i still matters, after waiting for its turn if asked.
	proceed := func(i int, wait bool) bool {
		lock.Lock()
		defer lock.Unlock()
		for wait && turn < i && i < failedAt {
			changed.Wait()
		}
		return i < failedAt
	}
	ForWorker(n, func(worker, i int) {
		if !proceed(i, false) {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = produce(worker, i)
		}
		if err == nil && consume != nil && proceed(i, true) {
			err = consume(worker, i)
		}
		lock.Lock()
		defer lock.Unlock()
		if err == nil {
			turn++
		} else if i < failedAt {
			failedAt, failure = i, err
		}
		changed.Broadcast()
	})
	return failure
}
