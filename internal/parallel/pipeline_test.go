package parallel

import (
	"errors"
	"io"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

func TestPipelineConsumesInOrderUpToTheFirstFailure(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	broken := errors.New("broken")
	rapid.Check(t, func(t *rapid.T) {
		runtime.GOMAXPROCS(rapid.IntRange(1, 5).Draw(t, "threads"))
		n, failAt, stage := rapid.IntRange(0, 30).Draw(t, "n"), rapid.IntRange(0, 40).Draw(t, "failAt"), rapid.IntRange(0, 2).Draw(t, "stage")
		held, next, consumed := make([]int, Workers()), 0, 0
		fail := func(at, worker int) error {
			if at == stage && held[worker] == failAt {
				return broken
			}
			return nil
		}
		err := Pipeline(t.Context(), func(worker int) error {
			if held[worker], next = next, next+1; held[worker] >= n {
				return io.EOF
			}
			return fail(0, worker)
		}, func(worker int) error { return fail(1, worker) }, func(worker int) error {
			if held[worker] == consumed && fail(2, worker) == nil {
				consumed++
			}
			return fail(2, worker)
		})
		if consumed != min(n, failAt) || errors.Is(err, broken) != (failAt < n) || failAt >= n && err != nil {
			t.Fatalf("consumed %d in order, error %v", consumed, err)
		}
	})
}
