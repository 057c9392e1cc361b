package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestFewKeepsToItsLimitAndStopsAtAFailure(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var started atomic.Int32
	failure, second := errors.New("failure"), make(chan struct{})
	// The second call holds its place until the first has failed, so no third can start.
	err := Few(t.Context(), 100, 2, func(ctx context.Context, i int) error {
		started.Add(1)
		switch i {
		case 0:
			<-second
			return failure
		case 1:
			close(second)
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, failure) || started.Load() != 2 {
		t.Errorf("error %v after %d calls", err, started.Load())
	}
}
