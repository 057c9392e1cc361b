package hdf5

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

func writeFile(b *testing.B, path string, fill func(w *Writer)) {
	out := must(os.Create(path))
	defer out.Close()
	w := NewWriter(out)
	fill(w)
	if err := w.Close(); err != nil {
		b.Fatal(err)
	}
}

// benchmarkBothWays times writing a file, then reading its dataset "x".
func benchmarkBothWays(b *testing.B, size int, write func(w *Writer), read func(x *store.Node)) {
	path := filepath.Join(b.TempDir(), "x.h5")
	writeFile(b, path, write)
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(size))
		for b.Loop() {
			writeFile(b, path, write)
		}
	})
	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(size))
		for b.Loop() {
			file := must(Open(path))
			read(must(file.Open("x")))
			file.Close()
		}
	})
}

func BenchmarkColumnIndices(b *testing.B) {
	const blockSize = 700_000
	indices, random := make([]int32, 20*blockSize), rand.New(rand.NewPCG(1, 2))
	for i := 1; i < len(indices); i++ {
		indices[i] = (indices[i-1] + 1 + random.Int32N(30)) % 30_000
	}
	for _, gzip := range []bool{false, true} {
		b.Run(fmt.Sprint("gzip=", gzip), func(b *testing.B) {
			benchmarkBothWays(b, 4*len(indices), func(w *Writer) {
				w.Gzip = gzip
				stream := NewStream[int32](w.Root(), "x")
				for block := range slices.Chunk(indices, blockSize) {
					must(0, stream.Append(block))
				}
			}, func(x *store.Node) {
				block := make([]int32, blockSize)
				for first := 0; first < len(indices); first += blockSize {
					must(0, store.Read(x, block, first))
				}
			})
		})
	}
}

func BenchmarkMillionStrings(b *testing.B) {
	texts := barcodes(1_000_000)
	benchmarkBothWays(b, 0, func(w *Writer) { w.Root().Write("x", texts) }, func(x *store.Node) { must(x.Strings()) })
}
