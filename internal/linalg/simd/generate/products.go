package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sparseRow is the state of a pass over one sparse row, for one strip of dense columns.
type sparseRow struct {
	*machine
	dense                              Mem
	index, value, count, strip, stride reg.Register
	next                               reg.Register
}

// strips covers the dense columns with the widest strips that fit, so that the
// usual widths need one pass. It gives body the number of vectors in a strip.
func strips(m *machine, body func(row sparseRow, vectors int)) {
	width, column, rows := length("dense"), zero(), base("rows")
	row := sparseRow{m, at(base("dense"), column), base("index"), base("value"), length("index"), GP64(), GP64(), nil}
	LEAQ(Mem{Base: width, Index: width, Scale: 1}, row.stride)
	ADDQ(row.stride, row.stride)
	for columns := 4 * lanes; columns > 0; columns -= lanes {
		m.while(column, width, columns, func() {
			LEAQ(at(rows, column), row.strip)
			row.next = zero()
			body(row, columns/m.lanes())
		})
	}
}

// row addresses the strip of the dense row that belongs to an entry after the next.
func (r sparseRow) row(after int) Mem {
	row := GP64()
	MOVLQSX(at(r.index, r.next).Offset(4*after), row)
	IMULQ(r.stride, row)
	ADDQ(r.strip, row)
	return Mem{Base: row}
}

// entries runs body for the entries up to end, in groups of the given size.
func (r sparseRow) entries(end reg.Register, group int, body func(member int, value reg.VecPhysical, row Mem)) {
	r.while(r.next, end, group, func() {
		value := r.vector()
		for member := range group {
			VBROADCASTSS(at(r.value, r.next).Offset(4*member), value)
			body(member, value, r.row(member))
		}
	})
}

// prefetched runs body for all but the last entries, while fetching the dense rows of later ones.
// By itself the processor does not run far enough ahead to hide a miss of its own cache.
func (r sparseRow) prefetched(vectors, group int, body func(member int, value reg.VecPhysical, row Mem)) {
	const ahead, cacheLine = 16, 64
	early := GP64()
	LEAQ(Mem{Base: r.count, Disp: -ahead}, early)
	r.entries(early, group, func(member int, value reg.VecPhysical, row Mem) {
		coming := r.row(member + ahead)
		for offset := 0; offset < vectors*r.bytes(); offset += cacheLine {
			PREFETCHT0(coming.Offset(offset))
		}
		body(member, value, row)
	})
}

func gather(m *machine) {
	strips(m, func(r sparseRow, vectors int) {
		// Narrow strips take turns between sets of sums, to hide the adder's latency.
		sets := min(8/vectors, 4)
		sums := m.zeros(sets * vectors)
		add := func(set int, value reg.VecPhysical, row Mem) {
			for v := range vectors {
				VFMADD231PS(m.nth(row, v), value, sums[set*vectors+v])
			}
		}
		r.prefetched(vectors, sets, add)
		if sets > 1 {
			r.entries(r.count, sets, add)
		}
		r.entries(r.count, 1, add)
		for v, total := range sums[:vectors] {
			for set := 1; set < sets; set++ {
				VADDPS(sums[set*vectors+v], total, total)
			}
			VMOVUPS(total, m.nth(r.dense, v))
		}
	})
}

func scatter(m *machine) {
	strips(m, func(r sparseRow, vectors int) {
		source, sum := m.newVectors(vectors), m.vector()
		for v := range source {
			VMOVUPS(m.nth(r.dense, v), source[v])
		}
		add := func(_ int, value reg.VecPhysical, row Mem) {
			for v := range source {
				VMOVUPS(m.nth(row, v), sum)
				VFMADD231PS(source[v], value, sum)
				VMOVUPS(sum, m.nth(row, v))
			}
		}
		r.prefetched(vectors, 1, add)
		r.entries(r.count, 1, add)
	})
}

// tile keeps six rows of two vectors in registers, which AVX2 needs twice for a panel.
func tile(m *machine) {
	left, starts := base("left"), integer("starts")
	var rows [tileRows]reg.Register
	for r := range rows {
		rows[r] = GP64()
		MOVQ(Mem{Base: starts, Disp: 8 * r}, rows[r])
		LEAQ(at(left, rows[r]), rows[r])
	}
	panel, step, column := base("panels"), integer("step"), zero()
	m.while(column, integer("width"), panelWidth, func() {
		right := GP64()
		for first := 0; first < panelWidth; first += 2 * m.lanes() {
			LEAQ(Mem{Base: panel, Disp: 4 * first}, right)
			m.scope(func() {
				sums := tileSums(m, rows, step, right)
				out := base("out")
				LEAQ(at(out, column).Offset(4*first), out)
				width := integer("width")
				for r := range rows {
					VMOVUPS(sums[2*r], Mem{Base: out})
					VMOVUPS(sums[2*r+1], m.nth(Mem{Base: out}, 1))
					LEAQ(at(out, width), out)
				}
			})
		}
		LEAQ(m.nth(Mem{Base: right}, 2), panel)
	})
}

// tileSums walks right down a panel, leaving it at the last row.
func tileSums(m *machine, rows [tileRows]reg.Register, step, right reg.Register) []reg.VecPhysical {
	sums := m.newVectors(2 * tileRows)
	for i, sum := range sums {
		VMOVUPS(m.nth(Mem{Base: right}, i%2), sum)
	}
	offset, remaining := zero(), integer("depth")
	top, done := m.label("depth"), m.label("done")
	TESTQ(remaining, remaining)
	JZ(done)
	Label(string(top))
	ADDQ(U32(4*panelWidth), right)
	low, high, value := m.load(Mem{Base: right}), m.load(m.nth(Mem{Base: right}, 1)), m.vector()
	for r, row := range rows {
		VBROADCASTSS(at(row, offset), value)
		VFMADD231PS(low, value, sums[2*r])
		VFMADD231PS(high, value, sums[2*r+1])
	}
	ADDQ(step, offset)
	DECQ(remaining)
	JNZ(top)
	Label(string(done))
	return sums
}
