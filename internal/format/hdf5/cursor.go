package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// parseError carries an error up the stack, from fail to catch.
type parseError struct{ error }

func fail(format string, args ...any) { panic(parseError{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(parseError{err})
	}
}

// require stops parsing unless the named structure is as it must be.
func require(sound bool, structure string) {
	if !sound {
		fail("the file is damaged: bad %s", structure)
	}
}

// catch, when deferred, turns a parser's failure into an error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case parseError:
		*err = cause.error
	default:
		panic(cause)
	}
}

// cursor reads the little-endian fields of a structure.
type cursor struct {
	file *file
	data []byte
	at   int
}

func (c *cursor) left() int { return len(c.data) - c.at }

func (c *cursor) bytes(count int) []byte {
	require(count >= 0 && count <= c.left(), "length of a field")
	c.at += count
	return c.data[c.at-count : c.at]
}

func (c *cursor) skip(count int) { c.bytes(count) }

// part returns a cursor over the next bytes.
func (c *cursor) part(count int) *cursor { return &cursor{file: c.file, data: c.bytes(count)} }

func (c *cursor) bits(width int) (value uint64) {
	if rest := c.data[c.at:]; len(rest) >= 8 && uint(width) <= 8 {
		c.at += width
		return binary.LittleEndian.Uint64(rest) & (1<<(8*uint(width)) - 1)
	}
	for i, b := range c.bytes(width) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// number reads an unsigned number that is small enough for sums of a few not to overflow.
func (c *cursor) number(width int) int {
	value := c.bits(width)
	require(value < 1<<56, "size or address")
	return int(value)
}

// optional reads a number for which all ones stands for undefined.
func (c *cursor) optional(width int) int {
	if c.bits(width) == 1<<(8*width)-1 {
		return undefined
	}
	c.at -= width
	return c.number(width)
}

func (c *cursor) address() int { return c.optional(c.file.addressSize) }
func (c *cursor) length() int  { return c.number(c.file.lengthSize) }

func (c *cursor) numbers(count, width int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = c.number(width)
	}
	return values
}

// name reads a string that ends in a zero and may be padded to a multiple of 8 bytes.
func (c *cursor) name(padded bool) string {
	length := bytes.IndexByte(c.data[c.at:], 0)
	text := string(c.bytes(length))
	c.skip(1)
	if padded {
		c.skip(padding(length + 1))
	}
	return text
}

// expect reads the signature that begins a structure.
func (c *cursor) expect(magic, structure string) *cursor {
	require(string(c.bytes(len(magic))) == magic, structure)
	return c
}

// verify reads the checksum of all that came before.
func (c *cursor) verify(structure string) {
	sum := checksum(c.data[:c.at])
	require(uint32(c.bits(4)) == sum || c.file.ignoreChecksums, "checksum of "+structure)
}
