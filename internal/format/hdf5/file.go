package hdf5

import (
	"errors"
	"io"
	"os"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/store"
)

// file is what the superblock says, and the bytes that its addresses refer to.
type file struct {
	source                  io.ReaderAt
	base, size              int // the size leaves out the user block before base
	addressSize, lengthSize int
	root                    int
	ignoreChecksums         bool // lets a fuzzer reach what they guard
}

// Is reports whether path is an HDF5 file.
func Is(path string) bool {
	source, err := os.Open(path)
	if err != nil {
		return false
	}
	defer source.Close()
	return findSuperblock(source) != undefined
}

// Open opens an HDF5 file for reading.
func Open(path string) (*store.File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	size, err := source.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(fault.Input(err), source.Close())
	}
	root, err := (&file{source: source, size: int(size)}).open(path)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return &store.File{Node: root, Closer: source}, nil
}

func (f *file) open(name string) (*store.Node, error) {
	root, err := f.readRoot()
	if err != nil {
		return nil, fault.Inputf("%s: %w", name, err)
	}
	return store.Root(name, int64(f.size), root)
}

// findSuperblock looks at the start, then after user blocks of 512 bytes, 1024 and so on.
func findSuperblock(source io.ReaderAt) int {
	found := make([]byte, len(signature))
	for at := 0; at < 1<<32; at = max(512, 2*at) {
		if _, err := source.ReadAt(found, int64(at)); err != nil {
			break
		}
		if string(found) == signature {
			return at
		}
	}
	return undefined
}

func (f *file) readRoot() (_ *object, err error) {
	defer catch(&err)
	if f.base = findSuperblock(f.source); f.base == undefined {
		fail("not an HDF5 file")
	}
	f.size -= f.base
	c := f.peek(0).expect(signature, "superblock")
	version := c.number(1)
	if version > 3 {
		fail("version %d of the HDF5 superblock is newer than this program", version)
	}
	if version < 2 {
		c.skip(4) // versions of other structures
	}
	f.addressSize, f.lengthSize = c.number(1), c.number(1)
	require(min(f.addressSize, f.lengthSize) >= 2 && max(f.addressSize, f.lengthSize) <= 8, "superblock")
	c.skip([]int{9, 13, 1, 1}[version]) // B-tree parameters and flags
	base, _, end := c.address(), c.address(), c.address()
	if end-base > f.size {
		fail("the file is cut off: it has %d of its %d bytes; copy or download it again", f.base+f.size, f.base+end-base)
	}
	if version < 2 {
		c.skip(f.addressSize + f.lengthSize) // the driver's block and the root's name
	}
	f.root = c.address()
	if version >= 2 {
		c.verify("the superblock")
	}
	return f.object(f.root), nil
}

func (f *file) requireInside(address, size int) {
	require(address >= 0 && size >= 0 && size <= f.size-address, "address, outside the file")
}

func (f *file) readAt(dst []byte, address int) {
	f.requireInside(address, len(dst))
	if len(dst) > 0 {
		_, err := f.source.ReadAt(dst, int64(f.base+address))
		check(err)
	}
}

// read returns a cursor over size bytes of the file.
func (f *file) read(address, size int) *cursor {
	f.requireInside(address, size)
	data := make([]byte, size)
	f.readAt(data, address)
	return &cursor{file: f, data: data}
}

// peek reads enough for any header of a fixed size.
func (f *file) peek(address int) *cursor { return f.read(address, min(256, f.size-address)) }

// walk reads the blocks of one linked structure. In a sound file they neither
// repeat nor overlap, which bounds the work that a damaged one can cause.
type walk struct {
	*file
	seen  map[int]bool
	total int
}

func (f *file) walk() *walk { return &walk{file: f, seen: map[int]bool{}} }

func (w *walk) visit(address, size int) *cursor {
	c := w.read(address, size)
	w.total += size
	require(!w.seen[address] && w.total <= w.size, "structure, which contains itself")
	w.seen[address] = true
	return c
}

// checked visits a block that is followed by its checksum.
func (w *walk) checked(address, size int, magic, structure string) *cursor {
	c := w.visit(address, size+4)
	body := c.part(size).expect(magic, structure)
	c.verify(structure)
	return body
}
