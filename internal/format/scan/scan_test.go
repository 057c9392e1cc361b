package scan

import (
	"bytes"
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

// dense collects a matrix, and checks that its blocks are tidy.
func dense(t rapid.TB, scan Func, scratch string) (values []float32) {
	if err := scan(context.Background(), scratch, func(block *linalg.CSR) error {
		for row := range block.Rows {
			index, value := block.Row(row)
			if !rising(index) || slices.Contains(value, 0) {
				t.Fatalf("the row %v, %v is not tidy", index, value)
			}
			line := make([]float32, block.Cols)
			for i, column := range index {
				line[column] = value[i]
			}
			values = append(values, line...)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestSorterAgreesWithADenseSum(t *testing.T) {
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(1, 4*bandRows).Draw(t, "rows"), rapid.IntRange(1, 6).Draw(t, "cols")
		places, want := rapid.SliceOfN(rapid.IntRange(0, rows*cols-1), 0, 300).Draw(t, "places"), make([]float32, rows*cols)
		if rapid.Bool().Draw(t, "in order") {
			slices.Sort(places)
		}
		got := dense(t, Sorted(rows, cols, func(_ context.Context, sorter *Sorter) error {
			sorter.limit = rapid.IntRange(1, 20).Draw(t, "held") * entryWords
			for i, place := range places {
				want[place] += float32(i%4 - 1)
				sorter.Add(int32(place/cols), int32(place%cols), float32(i%4-1))
			}
			return nil
		}), scratch)
		if left, _ := os.ReadDir(scratch); !slices.Equal(got, want) || len(left) > 0 {
			t.Fatalf("got %v, want %v; left behind %v", got, want, left)
		}
	})
}

func TestSplitDecodesOnce(t *testing.T) {
	scans := 0
	parts := Split(Sorted(2, 4, func(_ context.Context, sorter *Sorter) error {
		scans++
		return sorter.AddAll([]Entry{{0, 0, 1}, {0, 1, 2}, {0, 2, 3}, {1, 2, 4}, {1, 3, 5}})
	}), []int32{0, 1, 0, 2}, 3)
	scratch, want := t.TempDir(), [][]float32{{1, 3, 0, 4}, {2, 0}, {0, 5}}
	for round, wantScans := range []int{1, 4} {
		for _, group := range []int{1, 0, 2} {
			if got := dense(t, parts[group], scratch); !slices.Equal(got, want[group]) {
				t.Errorf("round %d, group %d: got %v, want %v", round, group, got, want[group])
			}
		}
		if scans != wantScans {
			t.Errorf("round %d: %d scans so far, want %d", round, scans, wantScans)
		}
	}
}

func TestJudge(t *testing.T) {
	counts := slices.Repeat([]float32{1, 1, 1, 2, 0, 3, 1, 7, 1, 150}, 30)
	changed := func(change func(i int, count float64) float64) (values []float32) {
		for i, count := range counts {
			values = append(values, float32(change(i, float64(count))))
		}
		return values
	}
	for name, c := range map[string]struct {
		values []float32
		want   Nature
	}{
		"counts":               {counts, Whole},
		"a negative count":     {append(counts[:9:9], -1), Whole},
		"NaN and infinity":     {append(counts[:9:9], float32(math.NaN()), float32(math.Inf(1))), Whole},
		"halves":               {[]float32{0.5, 1, 0.5, 1.5}, Fractional},
		"rescaled and shallow": {changed(func(_ int, c float64) float64 { return min(c, 7) * 0.37 }), Fractional},
		"logged and rounded":   {changed(func(i int, c float64) float64 { return math.Round(100*math.Log1p(c*float64(2+i/10))) / 100 }), Logged},
		"corrected":            {changed(func(_ int, c float64) float64 { return c * 0.93 }), Fractional},
		"one negative":         {append(changed(func(_ int, c float64) float64 { return c * 0.93 }), -0.3), Fractional},
		"logged":               {changed(func(_ int, c float64) float64 { return math.Log1p(4.1 * c) }), Logged},
		"log2 per million":     {changed(func(_ int, c float64) float64 { return math.Log2(1 + 400*c) }), Logged},
		"scaled":               {changed(func(_ int, c float64) float64 { return math.Log1p(c) - 0.9 }), Signed},
		"zeros":                {[]float32{0, 0}, Empty},
	} {
		if got := Judge(c.values); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFirstOutside(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, index := rapid.Int32Range(1, MaxNames).Draw(t, "n"), make([]int32, rapid.IntRange(1, 40).Draw(t, "length"))
		index[rapid.IntRange(0, len(index)-1).Draw(t, "at")] = rapid.OneOf(rapid.Int32(), rapid.Int32Range(n-1, n)).Draw(t, "value")
		if got, want := firstOutside(index, uint32(n)), slices.IndexFunc(index, func(i int32) bool { return i < 0 || i >= n }); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestParseKeepsLinesWholeAndCounted(t *testing.T) {
	input := strings.Repeat("short\n", pieceBytes/4) + strings.Repeat("x", 3*pieceBytes) + "\n\nno end"
	var got []byte
	err := Parse(t.Context(), &Text{Reader: strings.NewReader(input)}, func(piece, _ Piece) (Piece, error) { return piece, nil },
		func(piece Piece) error {
			if before := bytes.Count(got, []byte("\n")); piece.Line != before+1 || !bytes.HasSuffix(piece.Text, []byte("\n")) {
				t.Errorf("the piece after %d lines is numbered %d, or ends within a line", before, piece.Line)
			}
			got = append(got, piece.Text...)
			return nil
		})
	if err != nil || string(got) != input+"\n" {
		t.Errorf("got %d bytes of %d, error %v", len(got), len(input)+1, err)
	}
}
