package hdf5

import (
	"maps"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/store"
)

// The kinds of link. Any other leads to another file.
const (
	linkHard = 0
	linkSoft = 1
)

type link struct {
	kind    int
	address int    // of a hard link
	path    string // of a soft link
}

func (o *object) Members() ([]string, error) {
	links, err := o.links()
	return slices.Collect(maps.Keys(links)), err
}

func (o *object) Member(name string) (_ store.Object, err error) {
	defer catch(&err)
	hops := 0
	return o.follow(name, &hops), nil
}

func (o *object) follow(name string, hops *int) *object {
	links, err := o.links()
	check(err)
	target, found := links[name]
	switch {
	case !found:
		check(store.ErrNotFound)
	case target.kind == linkHard:
		return o.file.object(target.address)
	case target.kind != linkSoft:
		fail("is a link to another file, which is not followed; %s", resave)
	}
	if strings.HasPrefix(target.path, "/") {
		o = o.file.object(o.file.root)
	}
	for step := range strings.SplitSeq(target.path, "/") {
		if *hops++; *hops > store.MaxDepth {
			fail("soft links form a loop, or take more than %d steps", store.MaxDepth)
		}
		if step != "" && step != "." {
			o = o.follow(step, hops)
		}
	}
	return o
}

func (o *object) readLinks() (links map[string]link, err error) {
	defer catch(&err)
	links = map[string]link{}
	if c := o.find(msgSymbolTable); c != nil {
		o.file.readSymbolTable(c.address(), c.address(), links)
	}
	bodies := o.all(msgLink)
	o.eachDense(msgLinkInfo, 8, func(heap *fractalHeap, record *cursor) {
		record.skip(4) // the hash of the name
		bodies = append(bodies, heap.object(record))
	})
	for _, c := range bodies {
		name, target := c.link()
		links[name] = target
	}
	return links, nil
}

// eachDense visits the index records of links or attributes that have moved
// out of the header into a heap, as the message of the given kind describes.
func (h header) eachDense(kind, orderSize int, visit func(heap *fractalHeap, record *cursor)) {
	c := h.find(kind)
	if c == nil {
		return
	}
	c.skip(1)
	c.skip(sizeIf(c.number(1)&1, orderSize))
	if address := c.address(); address != undefined {
		heap := h.file.fractalHeap(address)
		h.file.eachRecord(c.address(), func(record *cursor) { visit(heap, record) })
	}
}

func (c *cursor) link() (name string, target link) {
	const hasOrder, hasKind, hasCharset = 1 << 2, 1 << 3, 1 << 4
	flags := c.expect("\x01", "link").number(1)
	target.kind = c.number(sizeIf(flags&hasKind, 1))
	c.skip(sizeIf(flags&hasOrder, 8) + sizeIf(flags&hasCharset, 1))
	name = string(c.bytes(c.number(1 << (flags & 3))))
	switch target.kind {
	case linkHard:
		target.address = c.address()
	case linkSoft:
		target.path = string(c.bytes(c.number(2)))
	}
	return name, target
}

// readSymbolTable reads a group of the original kind: a B-tree of entries whose names lie in a local heap.
func (f *file) readSymbolTable(tree, heap int, links map[string]link) {
	c := f.peek(heap).expect("HEAP\x00", "local heap")
	c.skip(3)
	size := c.length()
	c.skip(f.lengthSize) // the free list
	names, total := f.read(c.address(), size), 0
	nameAt := func(offset int) string {
		names.at = min(offset, size)
		name := names.name(false)
		total += len(name)
		require(total <= size, "local heap")
		return name
	}
	w, entrySize := f.walk(), f.lengthSize+f.addressSize+24
	w.eachLeaf(tree, f.lengthSize, store.MaxDepth, func(_ *cursor, node int) {
		count := f.peek(node).expect("SNOD\x01\x00", "symbol table").number(2)
		for entries := w.visit(node+8, count*entrySize); entries.left() > 0; {
			entry := entries.part(entrySize)
			name, target := nameAt(entry.length()), link{address: entry.address()}
			if cached := entry.number(4); cached == 2 {
				entry.skip(4)
				target = link{kind: linkSoft, path: nameAt(entry.number(4))}
			}
			links[name] = target
		}
	})
}
