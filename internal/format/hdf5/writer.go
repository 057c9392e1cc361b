package hdf5

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

const superblockSize = 48

// Writer builds an HDF5 file. Values go to the file as they are given, and the
// structure follows on Close. The same calls always give the same bytes.
//
// After an error nothing more is written, and [Stream.Append] and Close return
// it. A Writer and all that comes from it belong to one goroutine at a time.
type Writer struct {
	// Gzip compresses the arrays of numbers that are begun while it is set.
	Gzip bool

	out     io.WriterAt
	end     int
	root    *Object
	streams []*chunkWriter
	heap    heapWriter
	err     error
}

// Object is a group or dataset that is being written.
type Object struct {
	writer     *Writer
	path       string
	messages   []message // what makes it a group or a dataset
	attributes named[[]byte]
	members    named[*Object]
}

// named is a map that remembers the order of insertion.
type named[T any] struct {
	names  []string
	values map[string]T
}

func (n *named[T]) set(name string, value T) {
	if n.values == nil {
		n.values = map[string]T{}
	}
	if _, found := n.values[name]; !found {
		n.names = append(n.names, name)
	}
	n.values[name] = value
}

// NewWriter begins a file in out, which must be empty.
func NewWriter(out io.WriterAt) *Writer {
	w := &Writer{out: out, end: superblockSize}
	w.root = &Object{writer: w, messages: groupMessages}
	return w
}

// groupMessages say that the links are in the header and the settings are the defaults.
var groupMessages = []message{
	{kind: msgLinkInfo, data: record{0, 0}.put(8, undefined, undefined)},
	{kind: msgGroupInfo, data: record{0, 0}},
}

// Root returns the top group.
func (w *Writer) Root() *Object { return w.root }

// Close finishes the streams and the file. It does not close the destination.
func (w *Writer) Close() error {
	for _, stream := range w.streams {
		stream.finish()
	}
	w.flushHeap()
	root := w.root.writeHeader()
	w.writeAt(record(signature).put(1, 2, 8, 8, 0).put(8, 0, undefined, w.end, root).sealed(), 0)
	return w.err
}

// reserve returns the address of size new bytes.
func (w *Writer) reserve(size int) int {
	w.end += size
	return w.end - size
}

func (w *Writer) writeAt(data []byte, address int) {
	if w.err == nil {
		_, w.err = w.out.WriteAt(data, int64(address))
	}
}

// write adds data to the end of the file and returns its address.
func (w *Writer) write(data []byte) int {
	address := w.reserve(len(data))
	w.writeAt(data, address)
	return address
}

func (o *Object) fail(format string, args ...any) {
	if o.writer.err == nil {
		o.writer.err = fmt.Errorf("writing HDF5 element %q: %s", o.path, fmt.Sprintf(format, args...))
	}
}

// Group returns the subgroup of that name, making it if it is new.
func (o *Object) Group(name string) *Object {
	if member := o.members.values[name]; member != nil && member.isGroup() {
		return member
	}
	group := o.add(name)
	group.messages = groupMessages
	return group
}

func (o *Object) isGroup() bool { return len(o.messages) > 0 && o.messages[0].kind == msgLinkInfo }

func (o *Object) add(name string) *Object {
	member := &Object{writer: o.writer, path: o.path + "/" + name}
	switch {
	case name == "" || name == "." || strings.ContainsAny(name, "/\x00"):
		member.fail(`a name cannot be empty or ".", or hold a slash or a zero byte`)
	case o.members.values[name] != nil || !o.isGroup():
		member.fail("it exists already, or its parent is no group")
	}
	o.members.set(name, member)
	return member
}

// SetAttr sets an attribute to a value of any type that [Object.Write] takes.
// The format has room for 64 KB of numbers, or 4,000 strings.
func (o *Object) SetAttr(name string, value any) {
	const version, utf8 = 3, 1
	v := o.encode(value, nil)
	space := encodeSpace(v.shape)
	head := record{version, 0}.put(2, len(name)+1, len(v.datatype), len(space)).put(1, utf8)
	o.attributes.set(name, slices.Concat(head, record(name), record{0}, v.datatype, space, v.data))
}

// Write adds a dataset. The value is a string, a bool, a store.Number or a
// slice of one of them, which has one axis unless a shape is given.
func (o *Object) Write(name string, value any, shape ...int) *Object {
	d, w := o.add(name), o.writer
	v := d.encode(value, shape)
	if w.Gzip && v.numbers && len(v.shape) > 0 && len(v.data) > 0 {
		d.stream(v.datatype, len(v.data)/volume(v.shape, 1), v.shape[1:]).append(v.data)
		return d
	}
	address := undefined
	if len(v.data) > 0 {
		address = w.write(v.data)
	}
	d.describe(v.datatype, v.shape, record{3, layoutContiguous}.put(8, address, len(v.data)))
	return d
}

// describe makes o a dataset.
func (o *Object) describe(datatype record, shape []int, layout record) {
	const lateAllocation, fillIfSet = 2, 2 << 2
	o.messages = append(o.messages,
		message{kind: msgDataspace, data: encodeSpace(shape)},
		message{kind: msgDatatype, data: datatype},
		message{kind: msgFill, data: record{3, lateAllocation | fillIfSet}},
		message{kind: msgLayout, data: layout})
}

// writeHeader writes the version 2 headers of o and all below it, and returns the address of o's.
func (o *Object) writeHeader() int {
	var body record
	add := func(kind int, name string, data []byte) {
		if len(data) > math.MaxUint16 {
			o.fail("%.80q takes %d bytes, past the limit of %d", name, len(data), math.MaxUint16)
		}
		body = append(body.put(1, kind).put(2, len(data)).put(1, 0), data...)
	}
	for _, m := range o.messages {
		add(m.kind, "", m.data)
	}
	for _, name := range o.members.names {
		const version, hasCharsetAndTwoByteLength, utf8 = 1, 1<<4 | 1, 1
		link := append(record{version, hasCharsetAndTwoByteLength, utf8}.put(2, len(name)), name...)
		add(msgLink, name, link.put(8, o.members.values[name].writeHeader()))
	}
	for _, name := range o.attributes.names {
		add(msgAttribute, name, o.attributes.values[name])
	}
	const version, fourByteSize = 2, 2
	return o.writer.write(append(record("OHDR").put(1, version, fourByteSize).put(4, len(body)), body...).sealed())
}

// record is a structure being encoded.
type record []byte

// put appends little-endian numbers of one width.
func (r record) put(width int, values ...int) record {
	for _, value := range values {
		r = binary.LittleEndian.AppendUint64(r, uint64(value))[:len(r)+width]
	}
	return r
}

func (r record) sealed() record { return r.put(4, int(checksum(r))) }
