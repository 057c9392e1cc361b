package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestRangesCoverEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 64, 1000} {
		seen := make([]int, n)
		Ranges(n, 7, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				seen[i]++
			}
		})
		if slices.ContainsFunc(seen, func(count int) bool { return count != 1 }) {
			t.Errorf("n = %d: visits %v", n, seen)
		}
	}
}

func TestOrderedConsumesInOrderUpToTheFirstError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	scratch := make([]int, Workers())
	var got []int
	err := Ordered(t.Context(), 500, func(worker, i int) error {
		scratch[worker] = i
		if i >= 300 {
			return fmt.Errorf("piece %d", i)
		}
		return nil
	}, func(worker, _ int) error {
		got = append(got, scratch[worker])
		return nil
	})
	if err == nil || err.Error() != "piece 300" || len(got) != 300 || !slices.IsSorted(got) {
		t.Errorf("error %v after consuming %v", err, got)
	}
}

func TestTryStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Try(ctx, 10, func(_, _ int) error { return errors.New("ran") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
