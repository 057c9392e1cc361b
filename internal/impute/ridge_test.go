package impute

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

func unitPoints(cells int, random *rand.Rand) *linalg.Dense {
	points := linalg.NewDense(cells, 8)
	for i := range points.Data {
		points.Data[i] = float32(random.NormFloat64())
	}
	return points.Unit()
}

// plainRidge returns the slopes for centred rows and values, leaving out one row, or none for -1.
func plainRidge(t *testing.T, centred *mat.Dense, values []float64, penalty float32, without int) *mat.VecDense {
	x := mat.DenseCopyOf(centred)
	if without >= 0 {
		x.SetRow(without, make([]float64, regressors))
	}
	var (
		gram            mat.Dense
		product, slopes mat.VecDense
	)
	gram.Mul(x.T(), x)
	for k := range regressors {
		gram.Set(k, k, gram.At(k, k)+float64(penalty))
	}
	product.MulVec(x.T(), mat.NewVecDense(len(values), values))
	if err := slopes.SolveVec(&gram, &product); err != nil {
		t.Fatal(err)
	}
	return &slopes
}

func TestFitAndAccuracyMatchRefittingWithoutEachCell(t *testing.T) {
	const cells = 150
	random := rand.New(rand.NewPCG(1, 0))
	points := unitPoints(cells, random)
	b := newBasis(points, 0)
	design, blind := b.expand(points), b.expand(unitPoints(cells, random).Scale(0.3).AddScaled(1, points).Unit())
	r := newRidge(linalg.Cross(design, design))
	centred, centredBlind := design.Clone().Shift(-1, r.mean).Mat(), blind.Clone().Shift(-1, r.mean).Mat()
	// Every third cell is not tested.
	e := &exam{rows: slices.DeleteFunc(linalg.Sequence(cells), func(row int32) bool { return row%3 == 0 })}
	e.own, e.blind = r.turn(design.Take(e.rows)), r.turn(blind.Take(e.rows))
	e.echoes = r.echoes(e.own, e.blind)

	var chosen []int
	for _, signal := range []float64{5, 0.7, 0} {
		var stored linalg.CSR
		stored.Reset(cells)
		values, single := make([]float64, cells), make([]float32, cells)
		for i := range values {
			single[i] = float32(max(signal*float64(points.Row(i)[0])+random.NormFloat64(), 0))
			if values[i] = float64(single[i]); single[i] > 0 {
				stored.Add(int32(i), single[i])
			}
		}
		stored.EndRow()
		s := r.solve(linalg.Product(linalg.RowVector(single), design), []float64{float64(linalg.Dot(single, single))})
		chosen = append(chosen, s.penalties[0])

		mean, penalty := stat.Mean(values, nil), penalties[s.penalties[0]]
		for i := range values {
			values[i] -= mean
		}
		whole, got := plainRidge(t, centred, values, penalty, -1), (&Fit{Features: []int32{0}, basis: b, weights: r.weights(s)}).Predict(points)
		var predicted, measured []float64
		for _, row := range e.rows {
			if want := max(mean+mat.Dot(centred.RowView(int(row)), whole), 0); math.Abs(want-float64(got.Data[row])) > 1e-3 {
				t.Fatalf("signal %v: cell %d is predicted as %v, want %v", signal, row, got.Data[row], want)
			}
			slopes := plainRidge(t, centred, values, penalty, int(row))
			predicted, measured = append(predicted, max(mean+mat.Dot(centredBlind.RowView(int(row)), slopes), 0)), append(measured, values[row])
		}
		accuracy, want := e.score(s, &stored, []int32{0}, false)[0], stat.Correlation(predicted, measured, nil)
		if math.Abs(float64(accuracy)-want) > 2e-3 {
			t.Errorf("signal %v: accuracy %v, want %v", signal, accuracy, want)
		}
	}
	if !slices.IsSorted(chosen) || chosen[0] == chosen[2] {
		t.Errorf("weaker signals should get stronger penalties, and got %v", chosen)
	}
}
