package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// machine emits code for one instruction set.
type machine struct {
	name           string
	size           reg.Spec
	vectors, marks int
}

func (m *machine) wide() bool { return m.size == reg.S512 }

// bytes and lanes measure one vector register.
func (m *machine) bytes() int { return int(m.size.Size()) }
func (m *machine) lanes() int { return m.bytes() / 4 }

// vector takes the next register. They are handed out here, not by avo, which
// might give AVX2 code one of the upper sixteen that only AVX-512 has.
func (m *machine) vector() reg.VecPhysical {
	if m.vectors++; m.vectors > 16 {
		panic("out of vector registers")
	}
	return reg.Vector.Lookup(reg.Index(m.vectors-1), m.size).(reg.VecPhysical)
}

func (m *machine) newVectors(n int) []reg.VecPhysical {
	vectors := make([]reg.VecPhysical, n)
	for i := range vectors {
		vectors[i] = m.vector()
	}
	return vectors
}

// scope frees the vector registers that body takes.
func (m *machine) scope(body func()) {
	taken := m.vectors
	body()
	m.vectors = taken
}

func (m *machine) zeros(n int) []reg.VecPhysical {
	vectors := m.newVectors(n)
	for _, v := range vectors {
		VXORPS(v.AsX(), v.AsX(), v.AsX())
	}
	return vectors
}

func (m *machine) load(from Mem) reg.VecPhysical {
	v := m.vector()
	VMOVUPS(from, v)
	return v
}

func (m *machine) broadcast(from Mem) reg.VecPhysical {
	v := m.vector()
	VBROADCASTSS(from, v)
	return v
}

// constants broadcasts each of the n values of an array.
func (m *machine) constants(array Mem, n int) []reg.VecPhysical {
	vectors := make([]reg.VecPhysical, n)
	for i := range vectors {
		vectors[i] = m.broadcast(array.Offset(4 * i))
	}
	return vectors
}

// nth addresses vector i of those that start at base.
func (m *machine) nth(base Mem, i int) Mem { return base.Offset(i * m.bytes()) }

func (m *machine) label(purpose string) LabelRef {
	m.marks++
	return LabelRef(fmt.Sprintf("%s_%s%d", m.name, purpose, m.marks))
}

// while repeats body, and adds step to i, as long as i + step <= end.
func (m *machine) while(i, end reg.Register, step int, body func()) {
	top, done, last := m.label("loop"), m.label("done"), GP64()
	LEAQ(Mem{Base: end, Disp: -step}, last)
	CMPQ(i, last)
	JG(done)
	Label(string(top))
	m.scope(body)
	ADDQ(U32(step), i)
	CMPQ(i, last)
	JLE(top)
	Label(string(done))
}

// each runs body for every vector of a slice, at a rising element index.
func (m *machine) each(slice string, body func(i reg.Register)) {
	i := zero()
	m.while(i, length(slice), m.lanes(), func() { body(i) })
}

func zero() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }
func global(name string) Mem           { return NewDataAddr(Symbol{Name: "·" + name}, 0) }

// at addresses element i of an array of four-byte values.
func at(array, i reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} }

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}
