// Package table opens text as people and spreadsheets save it, and writes TSV.
package table

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scmosaic/scmosaic/internal/fault"
)

const gzipMagic = "\x1f\x8b"

// Text returns the content of r without gzip and, if it has a byte order mark, as UTF-8 without the mark.
func Text(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	r = buffered
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// Open is [Text] for a file. Its errors, and those of reading, name the file and count as bad input.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	text, err := Text(file)
	if err != nil {
		return nil, errors.Join(unreadable(path, err), file.Close())
	}
	return textFile{text, file}, nil
}

type textFile struct {
	text io.Reader
	file *os.File
}

func (f textFile) Read(p []byte) (int, error) {
	n, err := f.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable(f.file.Name(), err)
	}
	return n, err
}

func (f textFile) Close() error { return f.file.Close() }

func unreadable(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named {
		return fault.Input(err)
	}
	return fault.Inputf("%s is cut off or damaged (%w); copy or download it again", path, err)
}
