package hdf5

import "github.com/scmosaic/scmosaic/internal/format/store"

// eachLeaf visits the children at the bottom of a version 1 B-tree, each with the key before it.
func (w *walk) eachLeaf(address, keySize, maxLevel int, visit func(key *cursor, child int)) {
	c := w.peek(address).expect("TREE", "B-tree")
	_, level, count := c.number(1), c.number(1), c.number(2)
	require(level <= maxLevel, "B-tree")
	for c = w.visit(address+8+2*w.addressSize, count*(keySize+w.addressSize)); c.left() > 0; {
		if key, child := c.part(keySize), c.address(); level == 0 {
			visit(key, child)
		} else {
			w.eachLeaf(child, keySize, level-1, visit)
		}
	}
}

// eachRecord visits the records of a version 2 B-tree, in no particular order.
func (f *file) eachRecord(address int, visit func(record *cursor)) {
	const prefixSize = 6 // signature, version and type
	c := f.peek(address).expect("BTHD\x00", "B-tree")
	_, nodeSize, recordSize, depth := c.number(1), c.number(4), c.number(2), c.number(2)
	c.skip(2) // when to split and merge
	root, rootCount, _ := c.address(), c.number(2), c.length()
	c.verify("a B-tree")
	require(recordSize > 0 && depth <= store.MaxDepth, "B-tree")

	// A pointer holds the child's address, its number of records and, above the
	// leaves, the number in its subtree, in fields just wide enough for full nodes.
	room := nodeSize - prefixSize - 4
	capacity := room / recordSize
	countSize, totalSize := widthOf(capacity), make([]int, depth+1)
	for level := 1; level <= depth; level++ {
		pointerSize := f.addressSize + countSize + totalSize[level-1]
		records := (room - pointerSize) / (recordSize + pointerSize)
		capacity = (records+1)*capacity + records
		totalSize[level] = widthOf(capacity)
	}

	w := f.walk()
	var descend func(address, count, level int)
	descend = func(address, count, level int) {
		require(count <= room/recordSize, "B-tree")
		magic, children, pointerSize := "BTLF", 0, 0
		if level > 0 {
			magic, children, pointerSize = "BTIN", count+1, f.addressSize+countSize+totalSize[level-1]
		}
		node := w.checked(address, prefixSize+count*recordSize+children*pointerSize, magic, "B-tree")
		node.skip(2)
		for range count {
			visit(node.part(recordSize))
		}
		for range children {
			pointer := node.part(pointerSize)
			descend(pointer.address(), pointer.number(countSize), level-1)
		}
	}
	if root != undefined {
		descend(root, rootCount, depth)
	}
}
