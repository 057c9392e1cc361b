// NEON versions of the kernels in plain.go. The generator of the amd64
// assembly describes the same steps with named registers.

#include "textflag.h"

// Go's assembler lacks these vector instructions. They take register numbers,
// in its own order: VFSUB(m, n, d) sets Vd to Vn - Vm.
#define OP3(code, m, n, d) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define VFADD(m, n, d)  OP3(0x4E20D400, m, n, d)
#define VFADDP(m, n, d) OP3(0x6E20D400, m, n, d)
#define VFSUB(m, n, d)  OP3(0x4EA0D400, m, n, d)
#define VFMUL(m, n, d)  OP3(0x6E20DC00, m, n, d)
#define VFDIV(m, n, d)  OP3(0x6E20FC00, m, n, d)
#define VFMAX(m, n, d)  OP3(0x4E20F400, m, n, d)
#define VFMIN(m, n, d)  OP3(0x4EA0F400, m, n, d)
#define VFMAXD(m, n, d) OP3(0x4E60F400, m, n, d)
#define VFMIND(m, n, d) OP3(0x4EE0F400, m, n, d)
#define VFCMGT(m, n, d) OP3(0x6EA0E400, m, n, d)
#define VSSHR(by, n, d) OP3(0x4F000400, 64-by, n, d)
#define VSCVTF(n, d)    OP3(0x4E21D800, 0, n, d)
#define VFNEG(n, d)     OP3(0x6EA0F800, 0, n, d)

#define CLEAR4(a, b, c, d) \
	VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

// FMLA4 adds s times V0 to V3 to a, b, c and d.
#define FMLA4(s, a, b, c, d) \
	VFMLA s.S4, V0.S4, a.S4; VFMLA s.S4, V1.S4, b.S4; \
	VFMLA s.S4, V2.S4, c.S4; VFMLA s.S4, V3.S4, d.S4

// TOTAL sums all lanes of V16 to V19 into F16.
#define TOTAL \
	VFADD(17, 16, 16); VFADD(19, 18, 18); VFADD(18, 16, 16); \
	VFADDP(16, 16, 16); VFADDP(16, 16, 16)

// HORNER sets next to sum·x + coefficient.
#define HORNER(coefficient, x, sum, next) \
	VMOV coefficient.B16, next.B16; VFMLA x.S4, sum.S4, next.S4

TEXT ·dotVector(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	CLEAR4(V16, V17, V18, V19)

loop:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	VFMLA  V0.S4, V4.S4, V16.S4
	VFMLA  V1.S4, V5.S4, V17.S4
	VFMLA  V2.S4, V6.S4, V18.S4
	VFMLA  V3.S4, V7.S4, V19.S4
	SUBS   $16, R2
	BGT    loop
	TOTAL
	FMOVS  F16, ret+48(FP)
	RET

TEXT ·squaredDistanceVector(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	CLEAR4(V16, V17, V18, V19)

loop:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	VFSUB(4, 0, 0); VFSUB(5, 1, 1); VFSUB(6, 2, 2); VFSUB(7, 3, 3)
	VFMLA  V0.S4, V0.S4, V16.S4
	VFMLA  V1.S4, V1.S4, V17.S4
	VFMLA  V2.S4, V2.S4, V18.S4
	VFMLA  V3.S4, V3.S4, V19.S4
	SUBS   $16, R2
	BGT    loop
	TOTAL
	FMOVS  F16, ret+48(FP)
	RET

TEXT ·axpyVector(SB), NOSPLIT, $0-56
	FMOVS alpha+0(FP), F16
	MOVD  x_base+8(FP), R0
	MOVD  x_len+16(FP), R2
	MOVD  y_base+32(FP), R1
	VDUP  V16.S[0], V16.S4

loop:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1   (R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	FMLA4(V16, V4, V5, V6, V7)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R1)
	SUBS   $16, R2
	BGT    loop
	RET

TEXT ·scaleVector(SB), NOSPLIT, $0-32
	FMOVS alpha+0(FP), F16
	MOVD  x_base+8(FP), R0
	MOVD  x_len+16(FP), R2
	VDUP  V16.S[0], V16.S4

loop:
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VFMUL(16, 0, 0); VFMUL(16, 1, 1); VFMUL(16, 2, 2); VFMUL(16, 3, 3)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	SUBS   $16, R2
	BGT    loop
	RET

TEXT ·log1pVector(SB), NOSPLIT, $0-28
	MOVD    values_base+0(FP), R0
	MOVD    values_len+8(FP), R2
	FMOVS   scale+24(FP), F25
	CBZ     R2, done
	VDUP    V25.S[0], V25.S4
	MOVD    $·log1pConstants(SB), R1
	VLD4R.P 16(R1), [V16.S4, V17.S4, V18.S4, V19.S4] // 1, 2, √½, log 2
	VLD4R.P 16(R1), [V20.S4, V21.S4, V22.S4, V23.S4] // the series
	VLD1R   (R1), [V24.S4]

loop:
	VLD1   (R0), [V0.S4]
	VFMUL(25, 0, 0)             // x
	VFADD(16, 0, 1)
	VSUB   V18.S4, V1.S4, V1.S4
	VSSHR(23, 1, 1)             // e
	VSHL   $23, V1.S4, V2.S4
	VSUB   V2.S4, V16.S4, V2.S4 // 2⁻ᵉ
	VFSUB(16, 2, 3)
	VFMLA  V0.S4, V2.S4, V3.S4  // f
	VFADD(17, 3, 0)
	VFDIV(0, 3, 3)              // s
	VFMUL(3, 3, 0)
	HORNER(V21, V0, V20, V4)
	HORNER(V22, V0, V4, V5)
	HORNER(V23, V0, V5, V4)
	HORNER(V24, V0, V4, V5)
	VFMUL(3, 5, 5)
	VSCVTF(1, 1)
	VFMLA  V19.S4, V1.S4, V5.S4
	VST1.P [V5.S4], 16(R0)
	SUBS   $4, R2
	BGT    loop

done:
	RET

TEXT ·expVector(SB), NOSPLIT, $0-24
	MOVD    values_base+0(FP), R0
	MOVD    values_len+8(FP), R2
	CBZ     R2, done
	MOVD    $·expConstants(SB), R1
	VLD4R.P 16(R1), [V16.S4, V17.S4, V18.S4, V19.S4] // lowest, highest, 1 / log 2, rounder
	VLD2R.P 8(R1), [V20.S4, V21.S4]                  // log 2
	VLD4R.P 16(R1), [V22.S4, V23.S4, V24.S4, V25.S4] // the series
	VLD4R   (R1), [V26.S4, V27.S4, V28.S4, V29.S4]

loop:
	VLD1   (R0), [V0.S4]
	VFMAX(16, 0, 0)
	VFMIN(17, 0, 0)
	HORNER(V19, V18, V0, V1)
	VFSUB(19, 1, 2)             // n
	VFMLS  V20.S4, V2.S4, V0.S4
	VFMLS  V21.S4, V2.S4, V0.S4
	HORNER(V23, V0, V22, V2)
	HORNER(V24, V0, V2, V3)
	HORNER(V25, V0, V3, V2)
	HORNER(V26, V0, V2, V3)
	HORNER(V27, V0, V3, V2)
	HORNER(V28, V0, V2, V3)
	HORNER(V29, V0, V3, V2)
	VSHL   $23, V1.S4, V1.S4    // 2ⁿ
	VFMUL(1, 2, 2)
	VST1.P [V2.S4], 16(R0)
	SUBS   $4, R2
	BGT    loop

done:
	RET

// The sparse kernels cover the dense columns in strips of 32, and then one of
// 16 if it is left. R0 and R5 point at the strip in dense and in the first row,
// R1 counts the columns left, and R6 is a row's size in bytes.
#define STRIP_START MOVD R2, R7; MOVD R4, R8; MOVD R3, R9

// ENTRY points R10 at the next entry's strip and puts its value in V4, or leaves for end.
#define ENTRY(end) \
	CBZ R9, end; SUB $1, R9; \
	MOVW.P 4(R7), R10; MADD R6, R5, R10, R10; VLD1R.P 4(R8), [V4.S4]

TEXT ·gatherVector(SB), NOSPLIT, $0-96
	MOVD dense_base+0(FP), R0
	MOVD dense_len+8(FP), R1
	MOVD index_base+24(FP), R2
	MOVD index_len+32(FP), R3
	MOVD value_base+48(FP), R4
	MOVD rows_base+72(FP), R5
	LSL  $2, R1, R6

strip:
	CBZ R1, done
	STRIP_START
	CLEAR4(V16, V17, V18, V19)
	CLEAR4(V20, V21, V22, V23)
	CMP $32, R1
	BLT narrow

wide:
	ENTRY(storeWide)
	VLD1.P 64(R10), [V0.S4, V1.S4, V2.S4, V3.S4]
	FMLA4(V4, V16, V17, V18, V19)
	VLD1   (R10), [V0.S4, V1.S4, V2.S4, V3.S4]
	FMLA4(V4, V20, V21, V22, V23)
	B      wide

storeWide:
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], 64(R0)
	ADD    $128, R5
	SUB    $32, R1
	B      strip

narrow:
	ENTRY(storeNarrow)
	VLD1 (R10), [V0.S4, V1.S4, V2.S4, V3.S4]
	FMLA4(V4, V16, V17, V18, V19)
	B    narrow

storeNarrow:
	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R0)

done:
	RET

// ADD_TO_ROW adds V4 times a, b, c and d to the sixteen values at R10, and moves past them.
#define ADD_TO_ROW(a, b, c, d) \
	VLD1 (R10), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VFMLA V4.S4, a.S4, V0.S4; VFMLA V4.S4, b.S4, V1.S4; \
	VFMLA V4.S4, c.S4, V2.S4; VFMLA V4.S4, d.S4, V3.S4; \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R10)

TEXT ·scatterVector(SB), NOSPLIT, $0-96
	MOVD dense_base+0(FP), R0
	MOVD dense_len+8(FP), R1
	MOVD index_base+24(FP), R2
	MOVD index_len+32(FP), R3
	MOVD value_base+48(FP), R4
	MOVD rows_base+72(FP), R5
	LSL  $2, R1, R6

strip:
	CBZ    R1, done
	STRIP_START
	VLD1.P 64(R0), [V16.S4, V17.S4, V18.S4, V19.S4]
	CMP    $32, R1
	BLT    narrow
	VLD1.P 64(R0), [V20.S4, V21.S4, V22.S4, V23.S4]

wide:
	ENTRY(nextStrip)
	ADD_TO_ROW(V16, V17, V18, V19)
	ADD_TO_ROW(V20, V21, V22, V23)
	B wide

nextStrip:
	ADD $128, R5
	SUB $32, R1
	B   strip

narrow:
	ENTRY(done)
	ADD_TO_ROW(V16, V17, V18, V19)
	B narrow

done:
	RET

// TILE_ROW adds the element at offset R13 of a left row, times V0 to V3, to its sums.
#define TILE_ROW(row, a, b, c, d) \
	ADD R13, row, R15; VLD1R (R15), [V4.S4]; FMLA4(V4, a, b, c, d)

#define TILE_BIAS(a, b, c, d)  VLD1 (R12), [a.S4, b.S4, c.S4, d.S4]
#define TILE_STORE(a, b, c, d) VST1 [a.S4, b.S4, c.S4, d.S4], (R15); ADD R1<<2, R15

// tileVector keeps six rows of half a panel in V8 to V31.
TEXT ·tileVector(SB), NOSPLIT, $0-104
	MOVD out_base+0(FP), R0
	MOVD width+24(FP), R1
	MOVD left_base+32(FP), R2
	MOVD starts+56(FP), R3
	MOVD step+64(FP), R4
	MOVD panels_base+72(FP), R5
	LDP  (R3), (R6, R7)
	LDP  16(R3), (R8, R9)
	LDP  32(R3), (R10, R11)
	ADD  R6<<2, R2, R6
	ADD  R7<<2, R2, R7
	ADD  R8<<2, R2, R8
	ADD  R9<<2, R2, R9
	ADD  R10<<2, R2, R10
	ADD  R11<<2, R2, R11
	MOVD R1, R2                 // columns left

half:
	CBZ  R2, done
	MOVD R5, R12 // the panel's current row
	TILE_BIAS(V8, V9, V10, V11)
	TILE_BIAS(V12, V13, V14, V15)
	TILE_BIAS(V16, V17, V18, V19)
	TILE_BIAS(V20, V21, V22, V23)
	TILE_BIAS(V24, V25, V26, V27)
	TILE_BIAS(V28, V29, V30, V31)
	MOVD $0, R13
	MOVD depth+96(FP), R14
	CBZ  R14, store

deeper:
	ADD  $128, R12
	VLD1 (R12), [V0.S4, V1.S4, V2.S4, V3.S4]
	TILE_ROW(R6, V8, V9, V10, V11)
	TILE_ROW(R7, V12, V13, V14, V15)
	TILE_ROW(R8, V16, V17, V18, V19)
	TILE_ROW(R9, V20, V21, V22, V23)
	TILE_ROW(R10, V24, V25, V26, V27)
	TILE_ROW(R11, V28, V29, V30, V31)
	ADD  R4<<2, R13
	SUBS $1, R14
	BGT  deeper

store:
	MOVD R0, R15
	TILE_STORE(V8, V9, V10, V11)
	TILE_STORE(V12, V13, V14, V15)
	TILE_STORE(V16, V17, V18, V19)
	TILE_STORE(V20, V21, V22, V23)
	TILE_STORE(V24, V25, V26, V27)
	TILE_STORE(V28, V29, V30, V31)
	ADD  $64, R0
	ADD  $64, R5
	SUB  $16, R2
	TBNZ $4, R2, half
	ADD  $64, R12, R5 // After a second half, the next panel follows the last row.
	B    half

done:
	RET

// keepLowestVector takes sixteen scores at a time. NEON has no instruction that
// collects a bit from each lane, so the comparisons are narrowed to four bits each.
TEXT ·keepLowestVector(SB), NOSPLIT, $0-72
	MOVD list_base+0(FP), R0
	MOVD list_len+8(FP), R1
	MOVD scores_base+24(FP), R2
	MOVD scores_len+32(FP), R3
	MOVD ids_base+48(FP), R4
	ADD  R1<<3, R0, R1          // the list's end
	SUB  $4, R1, R5             // the last key's score
	CBZ  R3, done

chunk:
	TBNZ  $4, R3, compare // The limit is renewed once for each panel, as in plain Go.
	VLD1R (R5), [V16.S4]

compare:
	VLD1  (R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	VFCMGT(0, 16, 0); VFCMGT(1, 16, 1); VFCMGT(2, 16, 2); VFCMGT(3, 16, 3)
	VUZP1 V1.H8, V0.H8, V0.H8
	VUZP1 V3.H8, V2.H8, V2.H8
	VUZP1 V2.B16, V0.B16, V0.B16
	VUSHR $4, V0.H8, V0.H8
	VUZP1 V0.B16, V0.B16, V0.B16
	VMOV  V0.D[0], R6
	ANDS  $0x1111111111111111, R6
	BEQ   advance

hit:
	RBIT  R6, R7
	CLZ   R7, R7          // four times the lane, which is its offset in bytes
	MOVWU (R2)(R7), R8
	MOVWU (R4)(R7), R9
	EORW  R8->31, R9, R9
	ORR   R8<<32, R9, R9
	VDUP  R9, V4.D2       // the key
	VMOV  V4.B16, V1.B16
	MOVD  R0, R10

insert:
	VMOV   V1.B16, V5.B16
	VLD1   (R10), [V0.D2, V1.D2]
	VEXT   $8, V0.B16, V5.B16, V2.B16
	VEXT   $8, V1.B16, V0.B16, V3.B16
	VFMAXD(4, 2, 2); VFMAXD(4, 3, 3)
	VFMIND(0, 2, 2); VFMIND(1, 3, 3)
	VST1.P [V2.D2, V3.D2], 32(R10)
	CMP    R1, R10
	BLO    insert
	SUB    $1, R6, R7
	ANDS   R7, R6
	BNE    hit

advance:
	ADD  $64, R2
	ADD  $64, R4
	SUBS $16, R3
	BGT  chunk

done:
	RET

TEXT ·lowerVector(SB), NOSPLIT, $0-80
	MOVD  best_base+0(FP), R0
	MOVD  best_len+8(FP), R3
	MOVD  ids_base+24(FP), R1
	MOVD  scores_base+48(FP), R2
	FMOVS offset+72(FP), F16
	MOVW  id+76(FP), R4
	CBZ   R3, done
	VDUP  V16.S[0], V16.S4
	VDUP  R4, V17.S4

loop:
	VLD1   (R0), [V0.S4]
	VLD1   (R1), [V1.S4]
	VLD1.P 16(R2), [V2.S4]
	VFADD(16, 2, 2)
	VFCMGT(2, 0, 3)
	VBIT   V3.B16, V2.B16, V0.B16
	VBIT   V3.B16, V17.B16, V1.B16
	VST1.P [V0.S4], 16(R0)
	VST1.P [V1.S4], 16(R1)
	SUBS   $4, R3
	BGT    loop

done:
	RET

TEXT ·nudgeVector(SB), NOSPLIT, $0-104
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), R4
	MOVD  y_base+24(FP), R1
	MOVD  px_base+48(FP), R2
	MOVD  py_base+72(FP), R3
	MOVD  force+96(FP), R5
	CBZ   R4, done
	VLD4R (R5), [V16.S4, V17.S4, V18.S4, V19.S4] // gain, base, slope, limit
	VFNEG(19, 20)

loop:
	VLD1   (R0), [V0.S4]
	VLD1   (R1), [V1.S4]
	VLD1.P 16(R2), [V2.S4]
	VLD1.P 16(R3), [V3.S4]
	VFSUB(2, 0, 2); VFSUB(3, 1, 3)
	VFMUL(2, 2, 4)
	VFMLA  V3.S4, V3.S4, V4.S4 // d²
	HORNER(V17, V18, V4, V5)
	VFMLA  V4.S4, V5.S4, V5.S4
	VFDIV(5, 16, 5)            // strength
	VFMUL(5, 2, 2); VFMUL(5, 3, 3)
	VFMAX(20, 2, 2); VFMAX(20, 3, 3)
	VFMIN(19, 2, 2); VFMIN(19, 3, 3)
	VFADD(2, 0, 0); VFADD(3, 1, 1)
	VST1.P [V0.S4], 16(R0)
	VST1.P [V1.S4], 16(R1)
	SUBS   $4, R4
	BGT    loop

done:
	RET
