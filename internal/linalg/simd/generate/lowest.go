package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func keepLowest(m *machine) {
	list, end, scores, ids, chunk := base("list"), GP64(), base("scores"), base("ids"), zero()
	LEAQ(Mem{Base: list, Index: length("list"), Scale: 8}, end)
	lastScore := Mem{Base: end, Disp: -4}
	m.while(chunk, length("scores"), panelWidth, func() {
		next, done := m.label("next"), m.label("done")
		hits := below(m, at(scores, chunk), m.broadcast(lastScore))
		TESTL(hits, hits)
		JZ(done)
		Label(string(next))
		j := GP64()
		TZCNTL(hits, j.As32())
		ADDQ(chunk, j)
		insert(m, newKey(m, at(scores, j), at(ids, j)), list, end)
		BLSRL(hits, hits)
		JNZ(next)
		Label(string(done))
	})
}

// below returns a bit for each of a panel's scores that is below the limit.
func below(m *machine, scores Mem, limit reg.VecPhysical) reg.Register {
	const greater = 14
	hits, mask := GP32(), m.vector()
	for v := range panelWidth / m.lanes() {
		part := hits
		if v > 0 {
			part = GP32()
		}
		if m.wide() {
			VCMPPS(U8(greater), m.nth(scores, v), limit, reg.K1)
			KMOVW(reg.K1, part)
		} else {
			VCMPPS(U8(greater), m.nth(scores, v), limit, mask)
			VMOVMSKPS(mask, part)
		}
		if v > 0 {
			SHLL(U8(v*m.lanes()), part)
			ORL(part, hits)
		}
	}
	return hits
}

// newKey is simd.NewKey, in every lane.
func newKey(m *machine, score, id Mem) reg.VecPhysical {
	high, low, key := m.broadcast(score), m.broadcast(id), m.vector()
	VPSRAD(U8(31), high, key)
	VXORPS(key.AsX(), low.AsX(), low.AsX())
	VUNPCKLPS(high.AsX(), low.AsX(), key.AsX())
	VBROADCASTSD(key.AsX(), key)
	return key
}

// insert needs no search: in a rising list, place i becomes min(list[i], max(list[i-1], key)).
func insert(m *machine, key reg.VecPhysical, list, end reg.Register) {
	previous, shifted, place, top := m.vector(), m.vector(), GP64(), m.label("insert")
	VMOVAPD(key, previous)
	MOVQ(list, place)
	Label(string(top))
	current := m.load(Mem{Base: place})
	if m.wide() {
		VALIGNQ(U8(7), previous, current, shifted)
	} else {
		VPERM2F128(U8(0x21), current, previous, shifted)
		VSHUFPD(U8(0b0101), current, shifted, shifted)
	}
	VMAXPD(key, shifted, shifted)
	VMINPD(current, shifted, shifted)
	VMOVUPD(shifted, Mem{Base: place})
	VMOVAPD(current, previous)
	ADDQ(U8(m.bytes()), place)
	CMPQ(place, end)
	JB(top)
}
