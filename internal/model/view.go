package model

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/align"
	"github.com/scmosaic/scmosaic/internal/factor"
	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// maxEntries bounds the non-zeros, of 8 bytes each, that a modality is fitted on.
	maxEntries int = 48 << 20
	sweeps     int = 14
	// prior is the noise of a feature, in units of the mean variance of features.
	prior float32 = 0.5
	// Floors soften the scaling of features; see softScales.
	scaleFloor     float32 = 2
	peakScaleFloor float32 = 0.3
	// Each factor is scaled by (1 - noiseShare·noise/variance)^denoising / variance^(whitening/2).
	noiseShare float32 = 0.75
	denoising  float32 = 0.5
	whitening  float32 = 0.6
	// noiseEdge allows for counts having heavier tails than the normal noise that the edge is derived for.
	noiseEdge float32 = 1.3
	// evenPower takes the rows of ATAC half way to one length; see evenLengths.
	evenPower float32 = 0.25
	// gainCells is the size at which a batch's gain is taken half from its own variance.
	gainCells float32 = 20
)

// View is the factorisation of one modality.
type View struct {
	Modality string `h5:"modality"`
	// Depth is the one that cells are normalised to.
	Depth float32 `h5:"depth"`
	// Features gives the modality's column of each feature in the fit, and Names its name.
	Features []int32  `h5:"features"`
	Names    []string `h5:"names"`
	// Normalised values are multiplied by Scales. Means and Variances describe the products.
	Scales    []float32 `h5:"scales"`
	Means     []float32 `h5:"means"`
	Variances []float32 `h5:"variances"`
	// Loadings is features x factors. Its columns are orthogonal, and Strengths holds their squared lengths.
	Loadings  *linalg.Dense `h5:"loadings"`
	Strengths []float32     `h5:"strengths"`
	// Prior is the noise of a feature that the fit assumed.
	Prior float32 `h5:"prior"`
	// Weights turn cell factors into scores, between which distances are measured.
	Weights []float32 `h5:"weights"`
	// Residual is the mean squared residual of the fit.
	Residual float32 `h5:"residual"`
	// Overfit is the variance that each factor owes to the cells of the fit explaining themselves.
	Overfit float32 `h5:"overfit"`
	// Samples has an entry for each batch with this modality.
	Samples []Sample `h5:"samples"`
	// Guide is nil unless links tie this modality to another.
	Guide *Guide `h5:"guide"`
	// Lessons holds the loadings that each bridged modality taught this one.
	Lessons []*linalg.Dense `h5:"lessons"`
	// Alignment is set by [Model.Embed], if the modality has several batches.
	Alignment *align.Correction `h5:"alignment"`
}

// Sample is one batch's part in a [View].
type Sample struct {
	Batch string `h5:"batch"`
	// Rows are those of the batch's matrix that were fitted.
	Rows []int32 `h5:"rows"`
	// Gain brings the batch's scaled features to a mean variance of 1.
	Gain   float32 `h5:"gain"`
	Echoes []Echo  `h5:"echoes"`
}

// fitView returns nil for a modality with no feature to fit.
func fitView(ctx context.Context, m *mosaic.Mosaic, modality int, preferred []bool, options Options) (*View, error) {
	v := &View{Modality: m.Modalities[modality].Name, Depth: normalize.TypicalDepth(m, modality), Prior: prior}
	matrices := m.OfModality(modality)
	cells := make([][]int32, len(matrices))
	for i, matrix := range matrices {
		cells[i] = unflagged(matrix.Cells, options.Flagged)
	}
	cells = share(cells, mosaic.SampleSize(m.Len()), options.Seed)
	all, err := v.measureCells(ctx, m, modality, slices.Concat(cells...))
	if err != nil {
		return nil, err
	}
	if v.Features = selectFeatures(&m.Modalities[modality], all, preferred); len(v.Features) == 0 {
		return nil, nil
	}
	v.Names = linalg.Pick(m.Modalities[modality].Features, v.Features)
	if entries := v.entries(all); entries > maxEntries {
		cells = share(cells, len(slices.Concat(cells...))*maxEntries/entries, options.Seed)
		if all, err = v.measureCells(ctx, m, modality, slices.Concat(cells...)); err != nil {
			return nil, err
		}
	}
	if err := v.standardise(all); err != nil {
		return nil, err
	}

	problem := factor.Problem{Factors: factor.Rank, Prior: prior, Sweeps: sweeps, Rough: true, Seed: options.Seed}
	for i, matrix := range matrices {
		sample := Sample{Batch: m.Batches[matrix.Batch].Name, Rows: positions(cells[i], matrix.Cells), Gain: v.gain(all[i])}
		block, err := v.load(ctx, m, all[i], sample.Gain)
		if err != nil {
			return nil, err
		}
		if block.Profile != nil {
			evenLengths(block)
		}
		v.Samples, problem.Groups = append(v.Samples, sample), append(problem.Groups, []*factor.Block{block})
	}
	loadings, err := factor.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	v.weigh(loadings[0], len(slices.Concat(cells...)))
	return v, nil
}

func (v *View) measureCells(ctx context.Context, m *mosaic.Mosaic, modality int, cells []int32) ([]moments, error) {
	matrices := m.Take(cells).OfModality(modality)
	all := make([]moments, len(matrices))
	return all, parallel.Try(ctx, len(matrices), func(_, i int) (err error) {
		all[i], err = measure(ctx, matrices[i], normalize.To(m, matrices[i], v.Depth))
		return err
	})
}

func (v *View) entries(all []moments) (total int) {
	for _, m := range all {
		for _, feature := range v.Features {
			total += int(m.entries[feature])
		}
	}
	return total
}

// standardise sets each feature's scale from its variance within batches, and its mean over all cells.
func (v *View) standardise(all []moments) error {
	v.Means, v.Variances = make([]float32, len(v.Features)), make([]float32, len(v.Features))
	for i, feature := range v.Features {
		var cells float32
		for _, m := range all {
			if n := float32(len(m.matrix.Cells)); m.matrix.Measured[feature] {
				cells, v.Means[i], v.Variances[i] = cells+n, v.Means[i]+n*m.mean[feature], v.Variances[i]+n*m.variance[feature]
			}
		}
		v.Means[i], v.Variances[i] = v.Means[i]/cells, v.Variances[i]/cells
		if !(v.Means[i]*v.Means[i]+v.Variances[i] < 1e24) {
			return fault.Inputf("the %s values of %q are too large to be counts or their logarithms", v.Modality, v.Names[i])
		}
	}
	floor := scaleFloor
	if v.Modality == mosaic.ATAC {
		floor = peakScaleFloor
	}
	v.Scales = softScales(v.Variances, floor)
	linalg.RowVector(v.Variances).ScaleColumns(v.Scales).ScaleColumns(v.Scales)
	if mean := linalg.Sum(v.Variances) / float32(len(v.Features)); mean > 0 {
		linalg.Scale(1/mean, v.Variances)
		linalg.Scale(linalg.Pow(mean, -0.5), v.Scales)
	}
	linalg.RowVector(v.Means).ScaleColumns(v.Scales)
	return nil
}

// gain evens out the contrast of batches, which differs with depth and technology.
func (v *View) gain(m moments) float32 {
	var own, usual float32
	for i, feature := range v.Features {
		if m.matrix.Measured[feature] {
			own, usual = own+m.variance[feature]*v.Scales[i]*v.Scales[i], usual+v.Variances[i]
		}
	}
	if usual == 0 {
		return 1
	}
	cells := float32(len(m.matrix.Cells))
	return linalg.Pow((cells*own/usual+gainCells)/(cells+gainCells), -0.5)
}

// profile returns what each cell loses a multiple of, given the means of the
// measured features. Only ATAC has one: a deeper cell has more of every peak.
func (v *View) profile(means []float32) []float32 {
	total := linalg.Sum(means)
	if v.Modality != mosaic.ATAC || total <= 0 {
		return nil
	}
	return linalg.RowVector(means).Clone().Scale(1 / total).Data
}

// load reads the scaled values of the view's features.
func (v *View) load(ctx context.Context, m *mosaic.Mosaic, from moments, gain float32) (*factor.Block, error) {
	matrix, transform := from.matrix, normalize.To(m, from.matrix, v.Depth)
	scales := linalg.RowVector(v.Scales).Clone().Scale(gain).Data
	block := &factor.Block{
		Pieces:   make([]*linalg.CSR, parallel.Count(len(matrix.Cells), factor.PieceRows)),
		Measured: linalg.Pick(matrix.Measured, v.Features),
		Mean:     linalg.RowVector(linalg.Pick(from.mean, v.Features)).ScaleColumns(scales).Data,
		Weight:   1,
	}
	block.Profile = v.profile(block.Mean)
	places, spaces := linalg.Places(v.Features, len(matrix.Measured)), make([]linalg.CSR, parallel.Workers())
	return block, parallel.Try(ctx, len(block.Pieces), func(worker, i int) error {
		rows, first := &spaces[worker], i*factor.PieceRows
		if err := matrix.Values.ReadRows(rows, first, min(first+factor.PieceRows, len(matrix.Cells))); err != nil {
			return err
		}
		transform.Apply(first, rows)
		rows.KeepColumns(places, len(scales))
		block.Pieces[i] = scaled(rows, scales)
		return nil
	})
}

// evenLengths scales the rows of a block towards one length. In very sparse data, a
// cell with many rare features would otherwise be given a factor of its own.
func evenLengths(block *factor.Block) {
	var total float32
	for _, piece := range block.Pieces {
		total += linalg.Dot(piece.Value, piece.Value)
	}
	for _, piece := range block.Pieces {
		for row := range piece.Rows {
			_, values := piece.Row(row)
			linalg.Scale(linalg.Pow(linalg.Dot(values, values)*float32(block.Rows())/total, -evenPower), values)
		}
	}
}

// scaled returns a copy of rows with each column multiplied by its scale.
func scaled(rows *linalg.CSR, scales []float32) *linalg.CSR {
	values := make([]float32, len(rows.Value))
	for i, column := range rows.Index {
		values[i] = rows.Value[i] * scales[column]
	}
	return &linalg.CSR{Rows: rows.Rows, Cols: rows.Cols, Ptr: slices.Clone(rows.Ptr), Index: slices.Clone(rows.Index), Value: values}
}

// weigh turns the loadings to their principal axes and weights each by how far
// it rises above what noise alone would give (Marchenko and Pastur 1967).
func (v *View) weigh(loadings *linalg.Dense, cells int) {
	strengths, axes := linalg.Spectrum(linalg.Cross(loadings, loadings))
	v.Loadings, v.Strengths, v.Weights = linalg.Product(loadings, axes), strengths, make([]float32, factor.Rank)
	features := float32(len(v.Features))
	v.Residual = max(linalg.Sum(v.Variances)-linalg.Sum(strengths), 0) / features
	v.Overfit = v.Residual * features / float32(cells)
	edge := 1 + linalg.Pow(features/float32(cells), 0.5)
	noise := min(noiseEdge*v.Residual*edge*edge, strengths[factor.Rank-1])
	for k, strength := range strengths {
		if strength > 0 {
			v.Weights[k] = linalg.Pow(1-noiseShare*noise/strength, denoising) * linalg.Pow(strength, (1-whitening)/2)
		}
	}
	linalg.Scale(linalg.Pow(linalg.Dot(v.Weights, v.Weights), -0.5), v.Weights)
}
