// Package bridge joins the embeddings of several modalities into one.
//
// Two modalities are linked through pairs of cells: the same cell measured in
// both or, where there are none, cells matched through linked features. A link
// predicts the one embedding from the other. Each cell is then described in
// every modality, measured or predicted, so what only one modality sees is kept
// and cell types that only one of them sampled stay apart.
package bridge

import (
	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// ridge is added to each variance, as a share of their mean, before whitening.
	ridge float32 = 0.03
	// caution is the power of its correlation by which a predicted direction shrinks:
	// 1 is regression, and 0 gives predictions the spread of measurements.
	caution float32 = 0.45
	// The linear prediction is corrected by its mean error in each of some cell states.
	localStates int     = 64
	localWidth  float32 = 0.2
	localRidge  float32 = 2
)

// Pairs are cells taken to be the same in two modalities, a pair a row.
type Pairs struct {
	Modalities [2]int
	Points     [2]*linalg.Dense
	// Weights sum to 1.
	Weights []float32
}

// Link predicts the embedding of modality To from that of From:
//
//	(point - Origin) · Map + memberships((point - Origin) · Shared) · Offsets
type Link struct {
	From int `h5:"from"`
	To   int `h5:"to"`
	// Strength is the share of the variance of To that the link explains.
	Strength float32       `h5:"strength"`
	Origin   []float32     `h5:"origin"`
	Map      *linalg.Dense `h5:"map"`
	// Shared leads to the canonical variates, each scaled by its correlation.
	Shared  *linalg.Dense `h5:"shared"`
	States  align.States  `h5:"states"`
	Offsets *linalg.Dense `h5:"offsets"`
}

func (l *Link) predict(points *linalg.Dense) *linalg.Dense {
	centred := points.Clone().Shift(-1, l.Origin)
	shares := l.States.Memberships(linalg.Product(centred, l.Shared).Unit(), nil)
	return linalg.Product(centred, l.Map).AddScaled(1, linalg.Product(shares, l.Offsets))
}

// side is one modality's half of a canonical correlation analysis.
type side struct {
	origin     []float32
	centred    *linalg.Dense
	covariance *linalg.Dense
	whiten     *linalg.Dense
}

func newSide(points *linalg.Dense, weights []float32) side {
	s := side{origin: linalg.Product(linalg.RowVector(weights), points).Data}
	s.centred = points.Clone().Shift(-1, s.origin)
	s.covariance = linalg.Cross(s.centred.Clone().ScaleRows(weights), s.centred)
	// Few pairs would otherwise find perfect correlations in noise.
	share := ridge + float32(points.Cols)/float32(points.Rows)
	s.covariance.AddDiagonal(share * s.covariance.Trace() / float32(points.Cols))
	s.whiten = linalg.Power(s.covariance, -0.5)
	return s
}

// newLink fits the link that starts at the given end of the pairs.
func newLink(p Pairs, end int, sides [2]side, seed uint64) Link {
	from, to := sides[end], sides[1-end]
	weighted := from.centred.Clone().ScaleRows(p.Weights)
	coupling := linalg.Product(from.whiten, linalg.Cross(weighted, to.centred), to.whiten)
	squared, restore := linalg.Product(coupling, coupling.T()), linalg.Product(to.whiten, to.covariance)
	explained := linalg.Product(coupling, restore)
	link := Link{
		From: p.Modalities[end], To: p.Modalities[1-end], Origin: from.origin,
		Strength: linalg.Dot(explained.Data, explained.Data) / (to.covariance.Trace() + 1e-20),
		Map:      linalg.Product(from.whiten, linalg.Power(squared, (caution-1)/2), explained),
		Shared:   linalg.Product(from.whiten, linalg.Power(squared, 0.5)),
	}

	shared := linalg.Product(from.centred, link.Shared).Unit()
	link.States = align.FindStates(shared, min(localStates, shared.Rows/10), localWidth, seed)
	shares := link.States.Memberships(shared, nil).ScaleRows(p.Weights)
	errors := linalg.Product(from.centred, link.Map).Scale(-1).AddScaled(1, to.centred)
	shrink := shares.Mean()
	for k, share := range shrink {
		shrink[k] = 1 / (share*float32(shares.Rows) + localRidge/float32(shares.Rows))
	}
	link.Offsets = linalg.Cross(shares, errors).ScaleRows(shrink).Shift(1, to.origin)
	return link
}
