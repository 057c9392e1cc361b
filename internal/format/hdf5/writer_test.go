package hdf5

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// memory is a file that never touches the disk.
type memory struct{ data []byte }

func (m *memory) WriteAt(data []byte, at int64) (int, error) {
	m.data = append(m.data, make([]byte, max(0, int(at)+len(data)-len(m.data)))...)
	return copy(m.data[at:], data), nil
}

func openBytes(data []byte) (*store.Node, error) {
	return (&file{source: bytes.NewReader(data), size: len(data)}).open("test.h5")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(fill func(w *Writer)) ([]byte, error) {
	out := new(memory)
	w := NewWriter(out)
	fill(w)
	err := w.Close()
	return out.data, err
}

func ramp[T store.Number](length int) []T {
	values := make([]T, length)
	for i := range values {
		values[i] = T(i % 1000)
	}
	return values
}

func barcodes(count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprint("cell-é-", i)
	}
	return texts
}

// writeSample writes what testdata/check_written.py expects.
func writeSample(w *Writer) {
	root := w.Root()
	root.SetAttr("text", "replaced")
	root.SetAttr("text", "größe")
	root.SetAttr("texts", []string{"a", "", "ç"})
	root.SetAttr("none", []string{})
	root.SetAttr("flag", true)
	root.SetAttr("shape", []int{3, 4})
	root.Write("scalar", 2.5).SetAttr("unit", "µm")
	root.Write("word", strings.Repeat("long", 300_000))
	root.Write("flags", []bool{true, false, true})
	root.Write("matrix", ramp[uint16](12), 3, 4)
	root.Write("empty", []float32{}, 0, 4)
	root.Write("barcodes", barcodes(70_000))
	root.Write("blanks", make([]string, 70_000))
	for i := range 300 {
		root.Group("many").Write(fmt.Sprint("β", i), int8(i%100))
	}
	data, indices := NewStream[float32](root, "data"), NewStream[int64](root, "indices")
	rows := NewStream[float64](root, "rows", 100)
	NewStream[int32](root, "unused")
	for range 22 { // enough chunks for a B-tree of two levels
		_, _, _ = data.Append(ramp[float32](1000)), indices.Append(ramp[int64](100_000)), rows.Append(ramp[float64](3000))
	}
}

func TestH5pyReadsAndEditsWhatWeWrite(t *testing.T) {
	args := []string{"testdata/check_written.py"}
	for _, gzip := range []bool{false, true} {
		write := func(w *Writer) { w.Gzip = gzip; writeSample(w) }
		data, path := must(build(write)), filepath.Join(t.TempDir(), "sample.h5")
		if !bytes.Equal(data, must(build(write))) {
			t.Errorf("gzip %v: two runs wrote different bytes", gzip)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	testenv.Python(t, args...)
}

func TestStreamsReadBackInAnyRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 700).Draw(t, "width")
		rows := rapid.IntRange(0, 300).Draw(t, "rows")
		values := ramp[int32](rows * width)
		data := must(build(func(w *Writer) {
			w.Gzip = rapid.Bool().Draw(t, "gzip")
			stream := NewStream[int32](w.Root(), "x", width)
			for piece := range slices.Chunk(values, rapid.IntRange(100, 200_000).Draw(t, "piece")) {
				if err := stream.Append(piece); err != nil {
					t.Fatal(err)
				}
			}
		}))
		lo := rapid.IntRange(0, rows).Draw(t, "lo")
		got := make([]int32, width*rapid.IntRange(0, rows-lo).Draw(t, "count"))
		if err := store.Read(must(must(openBytes(data)).Open("x")), got, lo); err != nil || !slices.Equal(got, values[lo*width:][:len(got)]) {
			t.Fatalf("wrong values, error %v", err)
		}
	})
}

func TestStringsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOfN(rapid.SliceOf(rapid.StringMatching(`[^\x00]*`)), 1, 5).Draw(t, "lists")
		root := must(openBytes(must(build(func(w *Writer) {
			for i, texts := range lists {
				w.Root().Write(fmt.Sprint(i), texts).SetAttr("copy", texts)
			}
		}))))
		for i, texts := range lists {
			node := must(root.Open(fmt.Sprint(i)))
			if got, copied := must(node.Strings()), must(must(node.Attr("copy")).Strings()); !slices.Equal(got, texts) || !slices.Equal(copied, texts) {
				t.Fatalf("got %q and %q", got, copied)
			}
		}
	})
}

func TestWriterRefusesWhatTheFormatCannotHold(t *testing.T) {
	for want, fill := range map[string]func(root *Object){
		"slash":             func(root *Object) { root.Write("CD4/CD8", 1) },
		"exists already":    func(root *Object) { root.Write("x", 1); root.Group("x") },
		"do not have shape": func(root *Object) { root.Write("x", []int{1, 2, 3}, 2, 2) },
		"do not make rows":  func(root *Object) { _ = NewStream[int](root, "x", 2).Append([]int{1}) },
		"cannot store":      func(root *Object) { root.Write("x", 1i) },
		"zero byte":         func(root *Object) { root.Write("x", "a\x00b") },
		"past the limit":    func(root *Object) { root.SetAttr("x", ramp[int](9000)) },
	} {
		if _, err := build(func(w *Writer) { fill(w.Root()) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
