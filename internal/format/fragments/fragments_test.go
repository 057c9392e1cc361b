package fragments

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/source"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// bgzip packs text in blocks of the given size, and ends with an empty one.
func bgzip(text string, size int) (packed []byte) {
	for _, piece := range append(slices.Collect(slices.Chunk([]byte(text), size)), nil) {
		var block bytes.Buffer
		w, _ := gzip.NewWriterLevel(&block, gzip.BestSpeed)
		w.Extra = []byte("BC\x02\x00\x00\x00")
		if _, err := w.Write(piece); err != nil || w.Close() != nil {
			panic(err)
		}
		binary.LittleEndian.PutUint16(block.Bytes()[headerSize-2:], uint16(block.Len()-1))
		packed = append(packed, block.Bytes()...)
	}
	return packed
}

type place struct {
	barcode string
	peak    int32
}

func collect(rows scan.Func, scratch string, barcodes []string) (map[place]float32, error) {
	counts := map[place]float32{}
	return counts, rows(context.Background(), scratch, func(block *linalg.CSR) error {
		for row, barcode := range barcodes[:block.Rows] {
			peaks, values := block.Row(row)
			for i, peak := range peaks {
				counts[place{barcode, peak}] = values[i]
			}
		}
		barcodes = barcodes[block.Rows:]
		return nil
	})
}

func count(folder string, content []byte, peaks []genome.Interval, barcodes []string) (map[place]float32, error) {
	path := filepath.Join(folder, "fragments.tsv.gz")
	if err := os.WriteFile(path, content, 0o666); err != nil {
		return nil, err
	}
	m, err := Matrix(context.Background(), path, make([]string, len(peaks)), peaks, barcodes)
	if err != nil {
		return nil, err
	}
	return collect(m.Scan, folder, m.Cells.Index)
}

func TestCountAgreesWithThePlainRule(t *testing.T) {
	folder := t.TempDir()
	interval := rapid.Custom(func(t *rapid.T) genome.Interval {
		start := rapid.IntRange(0, 60).Draw(t, "start")
		return genome.Interval{Contig: rapid.SampledFrom([]string{"1", "X"}).Draw(t, "contig"), Start: start, End: start + rapid.IntRange(1, 30).Draw(t, "length")}
	})
	rapid.Check(t, func(t *rapid.T) {
		peaks, want := rapid.SliceOfN(interval, 1, 8).Draw(t, "peaks"), map[place]float32{}
		wanted := rapid.SampledFrom([][]string{nil, {"C-1", "T-1", "A-1"}}).Draw(t, "barcodes")
		text, ending := rapid.SampledFrom([]string{"", "# id=test\n#\n"}).Draw(t, "header"), rapid.SampledFrom([]string{"\n", "\r\n", "\t3\n"}).Draw(t, "ending")
		for i, f := range rapid.SliceOfN(interval, 1, 40).Draw(t, "fragments") {
			barcode := "ACG"[i%3:][:1] + "-1"
			text += fmt.Sprint("chr", f.Contig, "\t", f.Start, "\t", f.End, "\t", barcode, ending)
			for j, peak := range peaks {
				for _, cut := range []int{f.Start, f.End} {
					if f.Contig == peak.Contig && peak.Start <= cut && cut < peak.End && (wanted == nil || slices.Contains(wanted, barcode)) {
						want[place{barcode, int32(j)}]++
					}
				}
			}
		}
		content := []byte(text)
		if size := rapid.SampledFrom([]int{0, 20, 500}).Draw(t, "block"); size > 0 {
			content = bgzip(text, size)
		}
		if got, err := count(folder, content, peaks, wanted); !maps.Equal(got, want) || (err != nil) != (len(want) == 0) {
			t.Fatalf("got %v and the error %v, want %v", got, err, want)
		}
	})
}

// The file has the fragments of only some stretches of the genome, so other peaks fall short.
func TestCountReproducesCellRanger(t *testing.T) {
	file, err := source.Open(t.Context(), testenv.Shared(t, "data/formats/h5mu/multiome-rna-atac.h5mu"), source.Options{Element: "atac"})
	if err != nil {
		t.Fatal(err)
	}
	theirs := file.Matrices[0]
	want, err := collect(theirs.Scan, t.TempDir(), theirs.Cells.Index)
	content, readErr := os.ReadFile(testenv.Shared(t, "data/formats/fragments/multiome.fragments.tsv.gz"))
	peaks, _ := genome.ParsePeaks(theirs.Features.Index)
	got, countErr := count(t.TempDir(), content, peaks, theirs.Cells.Index)
	if err := errors.Join(err, readErr, countErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	short := map[int32]bool{}
	for at, value := range got {
		if value > want[at] {
			t.Errorf("%v: counted %v, Cell Ranger %v", at, value, want[at])
		}
	}
	for at, value := range want {
		if got[at] != value {
			short[at.peak] = true
		}
	}
	if exact := len(peaks) - len(short); exact < 123 {
		t.Errorf("only %d of %d peaks agree in every cell", exact, len(peaks))
	}
}

const sample = "chr1\t10\t90\tAAAC-1\t2\nchr1\t1e+02\t150\tCCCG-1\t1\n"

var samplePeaks = []genome.Interval{{Contig: "chr1", Start: 0, End: 120}}

func TestBarcodesMayLackTheirSuffix(t *testing.T) {
	got, err := count(t.TempDir(), []byte(sample), samplePeaks, []string{"CCCG", "AAAC"})
	if want := (map[place]float32{{"AAAC", 0}: 2, {"CCCG", 0}: 1}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	packed, flipped := bgzip(sample, 20), bgzip(sample, 20)
	flipped[headerSize+8] ^= 1
	for cause, content := range map[string]string{
		"is empty":                 "",
		"holds no fragments":       "# id=test\n",
		"line 3":                   sample + "chr1\t200\t2",
		"line 2":                   strings.Replace(sample, "150", "50", 1),
		"same genome":              strings.ReplaceAll(sample, "chr1", "2L"),
		"none of the wanted cells": strings.ReplaceAll(sample, "-1", "-2"),
		"unexpected EOF":           string(packed[:30]),
		"ends a bgzip file":        string(packed[:len(packed)-len(bgzip("", 1))]),
		"damaged":                  string(flipped),
	} {
		if _, err := count(t.TempDir(), []byte(content), samplePeaks, []string{"AAAC-1"}); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want bad input that says %q", err, cause)
		}
	}
}

func FuzzCount(f *testing.F) {
	f.Add([]byte(sample))
	f.Add(bgzip(sample, 20))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := count(folder, content, samplePeaks, nil); err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatalf("not reported as bad input: %v", err)
		}
	})
}

// synthetic returns a sorted file of fragments, with six in ten of them in its peaks, as in a good experiment.
func synthetic(fragments int) (packed []byte, peaks []genome.Interval, size int) {
	random, barcodes := rand.New(rand.NewPCG(1, 0)), make([][]byte, 200_000)
	for i := range barcodes {
		for range 16 {
			barcodes[i] = append(barcodes[i], "ACGT"[random.IntN(4)])
		}
	}
	var text []byte
	for i := range fragments {
		start, pool := 10_000_000+5*i, 10_000
		if start%2000 == 0 {
			peaks = append(peaks, genome.Interval{Contig: "chr1", Start: start, End: start + 1000})
		}
		if i%10 == 0 { // from an empty droplet
			pool = len(barcodes)
		}
		text = fmt.Appendf(text, "chr1\t%d\t%d\t%s-1\t%d\n", start, start+30+random.IntN(400), barcodes[random.IntN(pool)], 1+random.IntN(4))
	}
	return bgzip(string(text), 0xff00), peaks, len(text)
}

func BenchmarkCount(b *testing.B) {
	folder := b.TempDir()
	path := filepath.Join(folder, "fragments.tsv.gz")
	packed, peaks, size := synthetic(5_000_000)
	if err := os.WriteFile(path, packed, 0o666); err != nil {
		b.Fatal(err)
	}
	drain := func(r io.Reader, err error) error {
		if err == nil {
			_, err = io.Copy(io.Discard, r)
		}
		return err
	}
	for name, job := range map[string]func() error{
		"gunzip":         func() error { return drain(gzip.NewReader(bytes.NewReader(packed))) },
		"parallel bgzip": func() error { return read(path, func(text *scan.Text) error { return drain(text.Reader, nil) }) },
		"count": func() error {
			_, err := Count(b.Context(), path, peaks, nil, folder, func(*linalg.CSR) error { return nil })
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := job(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
