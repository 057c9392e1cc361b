package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func dot(m *machine) {
	reduce(m, func(a reg.VecPhysical, b Mem, sum reg.VecPhysical) { VFMADD231PS(b, a, sum) })
}

func squaredDistance(m *machine) {
	reduce(m, func(a reg.VecPhysical, b Mem, sum reg.VecPhysical) {
		VSUBPS(b, a, a)
		VFMADD231PS(a, a, sum)
	})
}

// reduce returns a sum over a and b, kept in four parts to hide the adder's latency.
func reduce(m *machine, add func(a reg.VecPhysical, b Mem, sum reg.VecPhysical)) {
	a, b, n, i := base("a"), base("b"), length("a"), zero()
	sums := m.zeros(4)
	for _, parts := range []int{4, 1} {
		m.while(i, n, parts*m.lanes(), func() {
			for p, sum := range sums[:parts] {
				add(m.load(m.nth(at(a, i), p)), m.nth(at(b, i), p), sum)
			}
		})
	}
	total, half := sums[0], sums[1]
	VADDPS(sums[1], sums[0], sums[0])
	VADDPS(sums[3], sums[2], sums[2])
	VADDPS(sums[2], sums[0], total)
	if m.wide() {
		VEXTRACTF64X4(U8(1), total, half.AsY())
		VADDPS(half.AsY(), total.AsY(), total.AsY())
	}
	VEXTRACTF128(U8(1), total.AsY(), half.AsX())
	VADDPS(half.AsX(), total.AsX(), total.AsX())
	VMOVHLPS(total.AsX(), total.AsX(), half.AsX())
	VADDPS(half.AsX(), total.AsX(), total.AsX())
	VMOVSHDUP(total.AsX(), half.AsX())
	VADDSS(half.AsX(), total.AsX(), total.AsX())
	VZEROUPPER() // The store is an SSE instruction, which is slow while upper halves are in use.
	Store(total.AsX(), ReturnIndex(0))
}

func axpy(m *machine) {
	alpha, x, y := m.broadcast(address(Param("alpha"))), base("x"), base("y")
	m.each("x", func(i reg.Register) {
		v := m.load(at(y, i))
		VFMADD231PS(at(x, i), alpha, v)
		VMOVUPS(v, at(y, i))
	})
}

func scale(m *machine) {
	alpha, x, v := m.broadcast(address(Param("alpha"))), base("x"), m.vector()
	m.each("x", func(i reg.Register) {
		VMULPS(at(x, i), alpha, v)
		VMOVUPS(v, at(x, i))
	})
}

// log1p follows the comment on log1pConstants.
func log1p(m *machine) {
	c := m.constants(global("log1pConstants"), 9)
	one, two, rootHalf, ln2, series := c[0], c[1], c[2], c[3], c[4:]
	scale, values := m.broadcast(address(Param("scale"))), base("values")
	x, e, power, s, sum := m.vector(), m.vector(), m.vector(), m.vector(), m.vector()
	m.each("values", func(i reg.Register) {
		VMULPS(at(values, i), scale, x)
		VADDPS(one, x, e)
		VPSUBD(rootHalf, e, e)
		VPSRAD(U8(23), e, e)
		VPSLLD(U8(23), e, power)
		VPSUBD(power, one, power) // 2⁻ᵉ
		VSUBPS(one, power, s)
		VFMADD231PS(x, power, s) // f
		VADDPS(two, s, x)
		VDIVPS(x, s, s)
		VMULPS(s, s, x)
		horner(series, x, sum)
		VMULPS(s, sum, sum)
		VCVTDQ2PS(e, e)
		VFMADD231PS(ln2, e, sum)
		VMOVUPS(sum, at(values, i))
	})
}

// exp follows the comment on expConstants.
func exp(m *machine) {
	c := m.constants(global("expConstants"), 6)
	lowest, highest, log2e, rounder, ln2 := c[0], c[1], c[2], c[3], c[4:]
	series := m.constants(global("expConstants").Offset(4*len(c)), 7)
	series = append(series, series[6]) // The last two terms are both 1 and share a register.
	values, v, n, sum := base("values"), m.vector(), m.vector(), m.vector()
	m.each("values", func(i reg.Register) {
		VMAXPS(at(values, i), lowest, v) // In this order a NaN passes through.
		VMINPS(v, highest, v)
		VMOVAPS(rounder, n)
		VFMADD231PS(log2e, v, n)
		VSUBPS(rounder, n, sum)
		VFNMADD231PS(ln2[0], sum, v)
		VFNMADD231PS(ln2[1], sum, v)
		horner(series, v, sum)
		VPSLLD(U8(23), n, n)
		VMULPS(n, sum, sum)
		VMOVUPS(sum, at(values, i))
	})
}

func horner(series []reg.VecPhysical, x, sum reg.VecPhysical) {
	VMOVAPS(series[0], sum)
	for _, coefficient := range series[1:] {
		VFMADD213PS(coefficient, x, sum)
	}
}

func nudge(m *machine) {
	force := m.constants(Mem{Base: integer("force")}, 4)
	gain, offset, slope, limit := force[0], force[1], force[2], force[3]
	floor := m.zeros(1)[0]
	VSUBPS(limit, floor, floor)
	points, partners := []reg.Register{base("x"), base("y")}, []reg.Register{base("px"), base("py")}
	position, delta, squared, strength := m.newVectors(2), m.newVectors(2), m.vector(), m.vector()
	m.each("x", func(i reg.Register) {
		for axis := range 2 {
			VMOVUPS(at(points[axis], i), position[axis])
			VSUBPS(at(partners[axis], i), position[axis], delta[axis])
		}
		VMULPS(delta[0], delta[0], squared)
		VFMADD231PS(delta[1], delta[1], squared)
		VMOVAPS(offset, strength)
		VFMADD231PS(slope, squared, strength)
		VFMADD231PS(squared, strength, strength)
		VDIVPS(strength, gain, strength)
		for axis, step := range delta {
			VMULPS(strength, step, step)
			VMAXPS(floor, step, step)
			VMINPS(limit, step, step)
			VADDPS(position[axis], step, step)
			VMOVUPS(step, at(points[axis], i))
		}
	})
}

func lower(m *machine) {
	const less = 1
	offset, id := m.broadcast(address(Param("offset"))), m.broadcast(address(Param("id")))
	best, ids, scores := base("best"), base("ids"), base("scores")
	m.each("best", func(i reg.Register) {
		score, old, holder := m.vector(), m.load(at(best, i)), m.load(at(ids, i))
		VADDPS(at(scores, i), offset, score)
		if m.wide() {
			VCMPPS(U8(less), old, score, reg.K1)
			VMOVAPS(id, reg.K1, holder)
		} else {
			mask := m.vector()
			VCMPPS(U8(less), old, score, mask)
			VBLENDVPS(mask, id, holder, holder)
		}
		VMINPS(old, score, score) // In this order a NaN leaves the old value.
		VMOVUPS(score, at(best, i))
		VMOVUPS(holder, at(ids, i))
	})
}
