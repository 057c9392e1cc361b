// Package linalgtest makes matrices for tests.
package linalgtest

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// Normal returns a matrix of standard normal values.
func Normal(rows, cols int, seed uint64) *linalg.Dense {
	d, random := linalg.NewDense(rows, cols), rand.New(rand.NewPCG(seed, 1))
	for i := range d.Data {
		d.Data[i] = float32(random.NormFloat64())
	}
	return d
}

// Blobs returns points of unit length, of which point i belongs to group i % groups.
// The noise around a group's centre is relative to the centres' own spread.
func Blobs(rows, cols, groups int, noise float32, seed uint64) *linalg.Dense {
	points, centres := Normal(rows, cols, seed), Normal(groups, cols, seed+1)
	for i := range rows {
		linalg.Axpy(1/noise, centres.Row(i%groups), points.Row(i))
	}
	linalg.NormalizeRows(points)
	return points
}

// Repeatable returns what compute gives, and fails the test if that differs between one thread and three.
func Repeatable[T any](t *testing.T, compute func() T) T {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	single := compute()
	runtime.GOMAXPROCS(3)
	if !reflect.DeepEqual(single, compute()) {
		t.Error("the result depends on the number of threads")
	}
	return single
}
