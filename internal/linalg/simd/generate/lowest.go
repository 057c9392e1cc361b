package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// heldKeys is the longest list that stays in registers, which halves the time of an insertion.
const heldKeys = 32

func keepLowest(m *machine) {
	list, keys, finished := base("list"), length("list"), m.label("finished")
	for size := keyLanes; size <= heldKeys; size += keyLanes {
		longer := m.label("longer")
		CMPQ(keys, U8(size))
		JNE(longer)
		m.scope(func() { keepInRegisters(m, Mem{Base: list}, 8*size/m.bytes()) })
		JMP(finished)
		Label(string(longer))
	}
	keepInMemory(m, list, keys)
	Label(string(finished))
}

func keepInRegisters(m *machine, list Mem, vectors int) {
	held := make([]reg.VecPhysical, vectors)
	for i := range held {
		held[i] = m.load(m.nth(list, i))
	}
	limit := m.broadcast(m.nth(list, vectors).Offset(-4))
	eachHit(m, limit, func(key reg.VecPhysical) {
		for i := vectors - 1; i > 0; i-- {
			insert(m, key, held[i-1], held[i])
		}
		insert(m, key, key, held[0])
	}, func() {
		for i, v := range held {
			VMOVUPD(v, m.nth(list, i))
		}
		VBROADCASTSS(m.nth(list, vectors).Offset(-4), limit)
	})
}

func keepInMemory(m *machine, list, keys reg.Register) {
	end := GP64()
	LEAQ(Mem{Base: list, Index: keys, Scale: 8}, end)
	lastScore := Mem{Base: end, Disp: -4}
	limit := m.broadcast(lastScore)
	eachHit(m, limit, func(key reg.VecPhysical) {
		previous, place, top := m.vector(), GP64(), m.label("insert")
		VMOVAPD(key, previous)
		MOVQ(list, place)
		Label(string(top))
		current := m.load(Mem{Base: place})
		insert(m, key, previous, current)
		VMOVUPD(Mem{Base: place}, previous)
		VMOVUPD(current, Mem{Base: place})
		ADDQ(U8(m.bytes()), place)
		CMPQ(place, end)
		JB(top)
	}, func() { VBROADCASTSS(lastScore, limit) })
}

// eachHit calls keep with the key of every score below the limit, and renew after each panel that had one.
func eachHit(m *machine, limit reg.VecPhysical, keep func(key reg.VecPhysical), renew func()) {
	scores, ids, chunk := base("scores"), base("ids"), zero()
	m.while(chunk, length("scores"), panelWidth, func() {
		next, done := m.label("next"), m.label("done")
		hits := below(m, at(scores, chunk), limit)
		TESTL(hits, hits)
		JZ(done)
		Label(string(next))
		j := GP64()
		TZCNTL(hits, j.As32())
		ADDQ(chunk, j)
		keep(newKey(m, at(scores, j), at(ids, j)))
		BLSRL(hits, hits)
		JNZ(next)
		renew()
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
// It changes one vector of the list, given the one before as it was.
func insert(m *machine, key, previous, current reg.VecPhysical) {
	m.scope(func() {
		shifted := m.vector()
		if m.wide() {
			VALIGNQ(U8(7), previous, current, shifted)
		} else {
			VPERM2F128(U8(0x21), current, previous, shifted)
			VSHUFPD(U8(0b0101), current, shifted, shifted)
		}
		VMAXPD(key, shifted, shifted)
		VMINPD(current, shifted, current)
	})
}
