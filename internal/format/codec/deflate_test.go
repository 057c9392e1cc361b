package codec

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// skewed makes bytes with rare values, which get long codes, and repeats at all distances.
func skewed(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var data []byte
	for len(data) < size {
		if len(data) == 0 || random.IntN(1+int(seed%8)) > 0 {
			data = append(data, byte(random.ExpFloat64()*float64(1+seed%40)))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func zipped(t rapid.TB, data []byte, level int) []byte {
	var out bytes.Buffer
	w, err := zlib.NewWriterLevel(&out, level)
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("compressing:", err)
	}
	return out.Bytes()
}

func TestZlibUndoesTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := skewed(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 200_000).Draw(t, "size"))
		packed := zipped(t, data, rapid.IntRange(zlib.HuffmanOnly, 6).Draw(t, "level"))
		guarded := bytes.Repeat([]byte{7}, len(data)+32)
		for _, dst := range [][]byte{nil, guarded[:0:len(data)]} {
			if got, err := Zlib(dst, packed, len(data)); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("got %d of %d bytes, error %v", len(got), len(data), err)
			}
		}
		if bytes.Count(guarded[len(data):], []byte{7}) != 32 {
			t.Fatal("wrote past the end of the output")
		}
		if _, err := Zlib(nil, packed[:rapid.IntRange(0, len(packed)-1).Draw(t, "cut")], len(data)); err == nil {
			t.Fatal("accepted a stream that is cut off")
		}
		if _, err := Zlib(nil, packed, len(data)/2); err == nil && len(data) > 0 {
			t.Fatal("went past the limit")
		}
	})
}

func TestAdlerAgreesWithTheStandardLibrary(t *testing.T) {
	for _, data := range [][]byte{nil, skewed(39, 127), skewed(39, 100_003), bytes.Repeat([]byte{255}, 1<<27)} {
		if got, want := adler(data), adler32.Checksum(data); got != want {
			t.Errorf("%d bytes: got %x, want %x", len(data), got, want)
		}
	}
}

// FuzzDeflate checks that we accept the streams that the standard library does, with the same result.
func FuzzDeflate(f *testing.F) {
	for level := zlib.HuffmanOnly; level < 7; level++ {
		f.Add(zipped(f, skewed(uint64(level+31), 1<<(level+4)), level)[2:])
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		const limit = 1 << 20
		want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), limit+1))
		got, err := Deflate(nil, packed, limit)
		if valid := wantErr == nil && len(want) <= limit; valid != (err == nil) || valid && !bytes.Equal(got, want) {
			t.Fatalf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

// BenchmarkZlib decodes rising column numbers, the larger part of a sparse matrix.
func BenchmarkZlib(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	var data []byte
	for column := uint32(0); len(data) < 1<<19; column = (column + 1 + random.Uint32N(30)) % 30_000 {
		data = binary.LittleEndian.AppendUint32(data, column)
	}
	packed := zipped(b, data, 4)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Zlib(data, packed, len(data)); err != nil {
			b.Fatal(err)
		}
	}
}
