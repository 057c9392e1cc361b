package store

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

func nodeOf[T Number](values ...T) *Node {
	array := InMemory([]int{len(values)}, TypeOf[T](), Bytes(values))
	return &Node{File: "f.h5", Path: "X/indices", Shape: array.Shape, Type: array.Type, array: array, limit: MaxDecoded(0)}
}

func TestIntegersAreNeverChangedByConversion(t *testing.T) {
	if got, err := ReadAll[int32](nodeOf(0, -3.0, math.MaxInt32)); err != nil || !slices.Equal(got, []int32{0, -3, math.MaxInt32}) {
		t.Errorf("got %v, error %v", got, err)
	}
	for _, node := range []*Node{nodeOf(0.5), nodeOf(math.NaN()), nodeOf(1e10), nodeOf[int64](1 << 31), nodeOf[uint32](1 << 31)} {
		got, err := ReadAll[int32](node)
		if !errors.Is(err, fault.ErrInput) || !strings.HasPrefix(err.Error(), "f.h5: X/indices: holds") {
			t.Errorf("got %v, error %v", got, err)
		}
	}
}

func TestReadsStayInsideTheArray(t *testing.T) {
	for _, row := range []int{-1, 2, 4, math.MaxInt} {
		if err := Read(nodeOf(1, 2, 3), make([]int, 2), row); !errors.Is(err, fault.ErrInput) {
			t.Errorf("row %d: %v", row, err)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x0001: 0x1p-24, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		if got := fromHalf(bits); float64(got) != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
}

// The array holds each item's own index, so any misplaced item shows.
func TestGridScanDecodesEachChunkOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(1, 7), 1, 3).Draw(t, "shape")
		chunk := rapid.SliceOfN(rapid.IntRange(1, 8), len(shape), len(shape)).Draw(t, "chunk")
		var decoded atomic.Int64
		grid, err := NewGrid(Chunks[int]{Shape: shape, Chunk: chunk, Fill: []int{0}, Find: func(position []int) (ChunkReader[int], error) {
			return func(dst []int, _ int) error {
				decoded.Add(1)
				for i := range dst {
					place := Unravel(i, chunk)
					for axis := range place {
						place[axis] += position[axis] * chunk[axis]
					}
					dst[i] = Ravel(place, shape)
				}
				return nil
			}, nil
		}}, MaxDecoded(0))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]int, product(shape))
		parallel.Ranges(len(got), rapid.IntRange(1, 60).Draw(t, "piece"), func(_, lo, hi int) {
			if err := grid.Read(got[lo:hi], lo); err != nil {
				t.Error(err)
			}
		})
		for i, value := range got {
			if value != i {
				t.Fatalf("got %v", got)
			}
		}
		if want := product(ChunkCounts(shape, chunk)); int(decoded.Load()) != want || len(grid.cache) > 0 {
			t.Fatalf("decoded %d chunks of %d and kept %d", decoded.Load(), want, len(grid.cache))
		}
	})
}
