package hdf5

import (
	"sync"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// messageShared flags a message that only points to the real one.
const messageShared = 1 << 1

type message struct {
	kind, flags int
	data        []byte
}

// header is the list of messages that describe a group, a dataset or a named type.
type header struct {
	file     *file
	messages []message
}

// object implements [store.Object].
type object struct {
	header
	array      *store.Array
	links      func() (map[string]link, error)
	attributes func() (map[string]*store.Array, error)
}

func (f *file) object(address int) *object {
	o := &object{header: f.header(address)}
	o.links, o.attributes = sync.OnceValues(o.readLinks), sync.OnceValues(o.readAttributes)
	if o.find(msgLayout) != nil {
		o.array = o.dataset()
	}
	return o
}

func (o *object) Array() *store.Array                          { return o.array }
func (o *object) Attributes() (map[string]*store.Array, error) { return o.attributes() }

func (f *file) header(address int) header {
	h, w := header{file: f}, f.walk()
	first, modern, prefixSize := w.firstHeaderBlock(address)
	for blocks := []*cursor{first}; len(blocks) > 0; blocks = blocks[1:] {
		for c := blocks[0]; c.left() >= prefixSize; {
			prefix, kindSize := c.part(prefixSize), 2
			if modern {
				kindSize = 1
			}
			kind, body := prefix.number(kindSize), c.part(prefix.number(2))
			switch {
			case kind != msgContinuation:
				h.messages = append(h.messages, message{kind, prefix.number(1), body.data})
			case modern:
				blocks = append(blocks, w.checked(body.address(), body.length()-4, "OCHK", "object header"))
			default:
				blocks = append(blocks, w.visit(body.address(), body.length()))
			}
		}
	}
	return h
}

// firstHeaderBlock also reports whether the header has version 2, and how many bytes precede each message.
func (w *walk) firstHeaderBlock(address int) (block *cursor, modern bool, prefixSize int) {
	c := w.peek(address)
	if c.number(1) == 1 {
		c.skip(7)
		return w.visit(address+16, c.number(4)), false, 8
	}
	const hasOrder, hasThresholds, hasTimes = 1 << 2, 1 << 4, 1 << 5
	flags := c.expect("HDR\x02", "object header").number(1)
	c.skip(sizeIf(flags&hasTimes, 16) + sizeIf(flags&hasThresholds, 4))
	size := c.number(1 << (flags & 3))
	block = w.checked(address, c.at+size, "OHDR", "object header")
	block.at = c.at
	return block, true, 4 + sizeIf(flags&hasOrder, 2)
}

// sizeIf returns the size of a field that is present only if a flag is set.
func sizeIf(flag, size int) int {
	if flag == 0 {
		return 0
	}
	return size
}

// all returns the bodies of the messages of one kind.
func (h header) all(kind int) (bodies []*cursor) {
	for _, m := range h.messages {
		if m.kind == kind {
			bodies = append(bodies, (&cursor{file: h.file, data: m.data}).resolve(kind, m.flags&messageShared))
		}
	}
	return bodies
}

// find returns the body of the first message of a kind, or nil.
func (h header) find(kind int) *cursor {
	if bodies := h.all(kind); len(bodies) > 0 {
		return bodies[0]
	}
	return nil
}

// resolve returns the message that c points to if it is shared, and otherwise c.
func (c *cursor) resolve(kind, shared int) *cursor {
	if shared == 0 {
		return c
	}
	version, place := c.number(1), c.number(1)
	if version == 1 {
		c.skip(6 + c.file.lengthSize)
	} else if version == 3 && place == 1 {
		fail("tables of shared messages are not supported; %s", resave)
	}
	for _, m := range c.file.header(c.address()).messages {
		if m.kind == kind && m.flags&messageShared == 0 {
			return &cursor{file: c.file, data: m.data}
		}
	}
	require(false, "shared message")
	return nil
}

// resave is the way out of any feature that is not supported.
const resave = "load the data and save them again with default settings"
