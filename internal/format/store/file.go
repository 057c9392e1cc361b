package store

import "io"

// File is an open store. Its nodes can be read until it is closed.
type File struct {
	*Node
	io.Closer
}
