// Package scmomat is scMoMaT as published (Zhang et al. 2023, doi:10.1038/s41467-023-36066-2):
//
//	X_im ≈ α_im C_i (Σ + Σ_im) F_mᵀ + b_im 1ᵀ + 1 c_imᵀ
//
//	objective = 1000 Σ_im [ mean squared residual of X_im + λ ‖Σ_im‖² ]
//
// for each batch i and modality m, where the rows of C and F lie on the simplex and Σ is not negative.
//
// The constraints cost no fit, so [Fit] leaves them out and hands the problem to [factor.Solve].
// [Model.Project] reduces one batch's values to the few sums that the objective
// depends on, and [Model.Embed] turns those into the published parameters.
package scmomat

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/record"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

const (
	// Version is that of the file format, which docs/scmomat.md describes.
	Version = 1
	// corners is the paper's K.
	corners = 30
	// penalty is the paper's λ.
	penalty = 0.001
	// objectiveScale is that on which the authors' program prints its loss.
	objectiveScale = 1000
)

// Model holds every fitted parameter. The published ones, which are marked by their symbols, are set by [Model.Embed].
type Model struct {
	Version    int         `h5:"format_version"`
	Preset     string      `h5:"preset"`
	Modalities []*Modality `h5:"modalities"`
	Batches    []*Batch    `h5:"batches"`
	// Association is Σ. Its entries span 0 to 1, which fixes the scale that α could otherwise take from it.
	Association *linalg.Dense `h5:"association"`
	Objective   float64       `h5:"objective"`
}

// Modality is the features that are fitted in one modality.
type Modality struct {
	Name string `h5:"name"`
	// Columns gives each feature's column in the mosaic, and Features its name.
	Columns  []int32  `h5:"columns"`
	Features []string `h5:"features"`
	// Loadings is the fit without constraints.
	Loadings *linalg.Dense `h5:"loadings"`
	// Factors is F.
	Factors *linalg.Dense `h5:"factors"`
}

// Batch is one batch's part in the model.
type Batch struct {
	Name     string    `h5:"name"`
	Matrices []*Matrix `h5:"matrices"`
	// Factors is C.
	Factors *linalg.Dense `h5:"factors"`
}

// Matrix is one term of the objective.
type Matrix struct {
	// Modality numbers one of the model's. Source names the one that was counted, and differs for pseudo-counts.
	Modality int    `h5:"modality"`
	Source   string `h5:"source"`
	// Features lists, rising, those of the modality that the matrix has. Means describes their prepared values.
	Features []int32   `h5:"features"`
	Means    []float32 `h5:"means"`
	// Share is α without the factor that is common to all matrices.
	Share float32 `h5:"share"`

	// Cells lists, rising, those of the batch that the matrix has.
	Cells []int32 `h5:"cells"`
	// Scale is α, and Association Σ_im.
	Scale       float32       `h5:"scale"`
	Association *linalg.Dense `h5:"association"`
	// CellBias is b, and FeatureBias c. They cancel a large constant in the product, and so need double precision.
	CellBias    []float64 `h5:"cell_bias"`
	FeatureBias []float64 `h5:"feature_bias"`
}

// Write stores the model as HDF5.
func (md *Model) Write(path string) error { return record.Write(path, md) }

// Read loads a model that [Model.Write] stored.
func Read(path string) (*Model, error) {
	md := &Model{}
	return md, record.Read(path, md)
}

// modality returns the index of a modality, or -1.
func (md *Model) modality(name string) int {
	return slices.IndexFunc(md.Modalities, func(modality *Modality) bool { return modality.Name == name })
}
