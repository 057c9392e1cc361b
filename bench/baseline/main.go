// Baseline does the least work that a job could, to show how fast the machine allows it to be.
//
//	baseline pass RESULT     seconds to read a result's counts and multiply them once, on all cores
//	baseline inflate FILE    seconds to decompress a gzip file, on one core
//	baseline rates RESULT    Markdown rows: one core's rates, also those of sparse products on the result's counts
//
// It is a program of its own because Linux counts a parent's peak memory in that of its children.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// width is the number of dense columns in a sparse product.
const width = 32

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: baseline pass|inflate|rates PATH")
	}
	switch path := os.Args[2]; os.Args[1] {
	case "pass":
		fmt.Println(pass(load(path)))
	case "inflate":
		fmt.Println(inflate(path))
	case "rates":
		printRates(load(path))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func load(result string) *mosaic.Mosaic {
	m, err := mosaic.Load(context.Background(), result)
	check(err)
	return m
}

func ones(rows, cols int) *linalg.Dense {
	return &linalg.Dense{Rows: rows, Cols: cols, Data: slices.Repeat([]float32{1}, rows*cols)}
}

// stream visits a modality's blocks, each with dense rows for its cells and for its features.
func stream(m *mosaic.Mosaic, modality int, visit func(block *linalg.CSR, cells, features *linalg.Dense)) {
	features := ones(len(m.Modalities[modality].Features), width)
	for _, x := range m.Matrices {
		if x.Modality != modality {
			continue
		}
		cells := make([]*linalg.Dense, parallel.Workers())
		check(linalg.Stream(context.Background(), x.Values, func(worker, _ int, block *linalg.CSR) error {
			if cells[worker] == nil {
				cells[worker] = ones(linalg.BlockRows(x.Values), width)
			}
			visit(block, cells[worker].Slice(0, block.Rows), features)
			return nil
		}, nil))
	}
}

func pass(m *mosaic.Mosaic) float64 {
	return seconds(func() {
		for modality := range m.Modalities {
			stream(m, modality, func(block *linalg.CSR, cells, features *linalg.Dense) { linalg.SparseMul(cells, block, features) })
		}
	})
}

func inflate(path string) float64 {
	file, err := os.Open(path)
	check(err)
	defer file.Close()
	return seconds(func() {
		text, err := gzip.NewReader(file)
		check(err)
		_, err = io.Copy(io.Discard, text)
		check(err)
	})
}
