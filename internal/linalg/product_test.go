package linalg_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/linalg/linalgtest"
)

// checkProduct compares got with start + A B, computed in float64.
func checkProduct(t *rapid.T, name string, got, start, a, b *linalg.Dense) {
	for i := range a.Rows {
		for j := range b.Cols {
			want := float64(start.Row(i)[j])
			for d, v := range a.Row(i) {
				want += float64(v) * float64(b.Row(d)[j])
			}
			if !(math.Abs(float64(got.Row(i)[j])-want) < 1e-3) {
				t.Fatalf("%s: element (%d, %d) is %g, want %g", name, i, j, got.Row(i)[j], want)
			}
		}
	}
}

// checkOperations runs products that overwrite their destination, and one that adds to it.
func checkOperations(t *rapid.T, a, b *linalg.Dense, add func(*linalg.Dense), sets ...func(*linalg.Dense)) {
	filled := func() *linalg.Dense { return linalgtest.Normal(a.Rows, b.Cols, 0) }
	for _, set := range sets {
		got := filled()
		set(got)
		checkProduct(t, "set", got, linalg.NewDense(a.Rows, b.Cols), a, b)
	}
	got := filled()
	add(got)
	checkProduct(t, "add", got, filled(), a, b)
}

func TestDenseProducts(t *testing.T) {
	side := rapid.OneOf(rapid.IntRange(0, 40), rapid.IntRange(120, 300))
	rapid.Check(t, func(t *rapid.T) {
		a := linalgtest.Normal(rapid.IntRange(0, 20).Draw(t, "rows"), side.Draw(t, "depth"), 1)
		b := linalgtest.Normal(a.Cols, side.Draw(t, "columns"), 2)
		checkOperations(t, a, b,
			func(dst *linalg.Dense) { linalg.TMulAdd(dst, a.T(), b) },
			func(dst *linalg.Dense) { linalg.Mul(dst, a, b) },
			func(dst *linalg.Dense) { linalg.MulT(dst, a, b.T()) })
	})
}

func sparse(d *linalg.Dense) *linalg.CSR {
	m := new(linalg.CSR)
	m.Reset(d.Cols)
	for i := range d.Rows {
		for j, v := range slices.Backward(d.Row(i)) {
			if v != 0 {
				m.Add(int32(j), v)
			}
		}
		m.EndRow()
	}
	return m
}

func TestSparseProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := linalgtest.Normal(rapid.IntRange(0, 30).Draw(t, "rows"), rapid.IntRange(0, 30).Draw(t, "depth"), 1)
		for i, v := range a.Data {
			a.Data[i] = max(v-0.5, 0)
		}
		b := linalgtest.Normal(a.Cols, linalg.PaddedWidth(rapid.IntRange(1, 100).Draw(t, "width")), 2)
		checkOperations(t, a, b,
			func(dst *linalg.Dense) { linalg.SparseTMulAdd(dst, sparse(a.T()), b) },
			func(dst *linalg.Dense) { linalg.SparseMul(dst, sparse(a), b) })
	})
}

func TestNormalizeRowsLeavesZeros(t *testing.T) {
	d := &linalg.Dense{Rows: 2, Cols: 2, Data: []float32{0, -4, 0, 0}}
	if linalg.NormalizeRows(d); !slices.Equal(d.Data, []float32{0, -1, 0, 0}) {
		t.Errorf("got %v", d.Data)
	}
}

func TestSymmetricEigen(t *testing.T) {
	values, vectors, err := linalg.SymmetricEigen(mat.NewDense(2, 2, []float64{41, -12, -12, 34}))
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(values[0]-50)+math.Abs(values[1]-25) > 1e-9 || !mat.EqualApprox(vectors, mat.NewDense(2, 2, []float64{0.8, 0.6, -0.6, 0.8}), 1e-9) {
		t.Errorf("values %v, vectors %v", values, mat.Formatted(vectors))
	}
	if _, _, err := linalg.SymmetricEigen(mat.NewDense(1, 1, []float64{math.NaN()})); err == nil {
		t.Error("NaN was accepted")
	}
}
