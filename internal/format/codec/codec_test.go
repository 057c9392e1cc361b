package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

// The tests of hdf5 and zarr check every decoder against the reference libraries.

func compress(t interface{ Fatal(...any) }, name string, data []byte) []byte {
	var out bytes.Buffer
	var writer io.WriteCloser
	var err error
	switch name {
	case "zlib":
		writer = zlib.NewWriter(&out)
	case "gzip":
		writer = gzip.NewWriter(&out)
	default:
		writer, err = zstd.NewWriter(&out, zstd.WithWindowSize(1<<10), zstd.WithEncoderConcurrency(1))
	}
	if err == nil {
		_, err = writer.Write(data)
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestStreamsDecodeToTheirExactSizeOnly(t *testing.T) {
	decoders := map[string]Decoder{"zlib": Zlib, "gzip": Gzip, "zstd": Zstd}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"zlib", "gzip", "zstd"}).Draw(t, "name")
		data := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 99).Draw(t, "unit"), rapid.IntRange(1, 500).Draw(t, "times"))
		stored, chain, filled := compress(t, name, data), Chain{decoders[name]}, make([]byte, len(data))
		decoded, err := chain.Decode(stored, len(data))
		if err := errors.Join(err, chain.Fill(filled, stored)); err != nil || !bytes.Equal(decoded, data) || !bytes.Equal(filled, data) {
			t.Fatalf("wrong bytes, error %v", err)
		}
		if _, err := chain.Decode(stored, len(data)/2); err == nil {
			t.Fatal("went past the limit")
		}
		if chain.Fill(filled[1:], stored) == nil || chain.Fill(append(filled, 0), stored) == nil || chain.Fill(filled, stored[:len(stored)-1]) == nil {
			t.Fatal("accepted a wrong size")
		}
	})
}

func TestUnshuffleMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, data := rapid.IntRange(1, 13).Draw(t, "size"), rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "data")
		shuffled, count := slices.Clone(data), len(data)/size
		for i := range count * size {
			shuffled[i%size*count+i/size] = data[i]
		}
		if got, err := Unshuffle(size)(nil, shuffled, len(data)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %v, error %v", got, err)
		}
	})
}

func TestChecksumsRevealAnyFlippedBit(t *testing.T) {
	for stored, decode := range map[string]Decoder{"123456789\x83\x92\x06\xe3": CRC32C, "abcde\xc7\x29\xf0\x4f": Fletcher32} {
		if got, err := decode(nil, []byte(stored), 99); err != nil || string(got) != stored[:len(stored)-4] {
			t.Errorf("%q: got %q, error %v", stored, got, err)
		}
		for bit := range 8 * len(stored) {
			flipped := []byte(stored)
			flipped[bit/8] ^= 1 << (bit % 8)
			if _, err := decode(nil, flipped, 99); err == nil {
				t.Errorf("%q: bit %d went unnoticed", stored, bit)
			}
		}
	}
}

func FuzzDecoders(f *testing.F) {
	const limit = 1 << 16
	matches := []byte("\x03abcd\xe0\xf3\x03") // 256 bytes in LZF and BloscLZ alike
	f.Add(matches)
	f.Add(append([]byte{40, 0, 0, 0}, bytes.Repeat(matches, 9)...))
	f.Add(compress(f, "zlib", bytes.Repeat(matches, 40)))
	f.Add(compress(f, "zstd", bytes.Repeat(matches, 40)))
	f.Add([]byte("\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x08\x00\x00\x00\x04\x30abc"))
	for _, flags := range []byte{bloscByteShuffled, bloscBitShuffled, bloscStored, 1 << 5} {
		header, _ := binary.Append([]byte{2, 1, flags, 4}, binary.LittleEndian, []uint32{256, 256, 32, 20, uint32(len(matches))})
		f.Add(append(header, matches...))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		for i, decode := range []Decoder{Blosc, LZF, bloscLZ, LZ4, LZ4Blocks, Zlib, Zstd, Fletcher32, CRC32C, Szip{szipPredicted, 8, 16, 20}.Decode} {
			decoded, err := Chain{decode}.Decode(stored, limit)
			if err != nil {
				continue
			}
			filled := make([]byte, len(decoded))
			if err := (Chain{decode}).Fill(filled, stored); len(decoded) > limit+len(stored) || err == nil && !bytes.Equal(filled, decoded) {
				t.Errorf("decoder %d: %d bytes, too many or not the same twice", i, len(decoded))
			}
		}
	})
}
