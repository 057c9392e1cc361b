package explorer

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/signature"
	"github.com/scmosaic/scmosaic/internal/umap"
)

const (
	// shownOfSignature is how much of a signature fits beside the map.
	shownOfSignature = 24
	// A joint plot offers this many axes, and shows about this many features.
	jointAxes, jointFeatures = 10, 40
	// On the UMAP, a feature settles among this many of its nearest cells.
	cellsOfFeature = 30
)

type cell struct {
	Batch      string          `json:"batch"`
	Barcode    string          `json:"barcode"`
	Fields     []field         `json:"fields"`
	Signatures []cellSignature `json:"signatures"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type cellSignature struct {
	Modality string        `json:"modality"`
	Measured bool          `json:"measured"`
	Features []nearFeature `json:"features"`
}

type nearFeature struct {
	Name     string        `json:"name"`
	Gene     string        `json:"gene,omitempty"`
	Distance report.Number `json:"distance"`
}

// cell returns a cell's columns and the start of its signature in each modality.
func (e *Explorer) cell(_ context.Context, request struct{ Cell int }) (*cell, error) {
	if err := e.checkCell(request.Cell); err != nil {
		return nil, err
	}
	space, err := e.space()
	if err != nil {
		return nil, err
	}
	obs, row := e.state.Load().obs, request.Cell
	c := &cell{Batch: obs.Column("batch").At(row), Barcode: obs.Column("barcode").At(row), Signatures: []cellSignature{}}
	for _, column := range obs.Columns {
		if value := column.At(row); value != "" {
			c.Fields = append(c.Fields, field{column.Name, value})
		}
	}
	for modality, features := range space.Modalities {
		if len(features.Features) == 0 {
			continue
		}
		s := cellSignature{Modality: features.Name, Measured: e.measures(row, modality)}
		nearest, distances := features.Signatures(space.Cells.Slice(row, row+1), min(features.Length(), shownOfSignature)).Row(0)
		for i, feature := range nearest {
			name := features.Features[feature]
			s.Features = append(s.Features, nearFeature{name, e.geneOf(features.Name, name), report.Number(distances[i])})
		}
		c.Signatures = append(c.Signatures, s)
	}
	return c, nil
}

func (e *Explorer) measures(cell, modality int) bool {
	return slices.ContainsFunc(e.result.Mosaic.OfModality(modality), func(x *mosaic.Matrix) bool {
		_, found := slices.BinarySearch(x.Cells, int32(cell))
		return found
	})
}

type jointRequest struct {
	Modality string
	// Axes holds the numbers, from 0, of two principal axes. Without them the plot is on the UMAP.
	Axes *[2]int32
	// Also names a feature to show besides those nearest the groups.
	Also string
}

// jointPlot has all cells and some features in one plane.
type jointPlot struct {
	Axes     int             `json:"axes"`
	X        *report.Packed  `json:"x"`
	Y        *report.Packed  `json:"y"`
	Features []placedFeature `json:"features"`
}

type placedFeature struct {
	Name string  `json:"name"`
	X    float32 `json:"x"`
	Y    float32 `json:"y"`
}

func (e *Explorer) joint(ctx context.Context, request jointRequest) (*jointPlot, error) {
	axes, modality := min(e.result.Embedding.Cols, jointAxes), e.result.Mosaic.ModalityIndex(request.Modality)
	if modality < 0 || request.Axes != nil && (slices.Min(request.Axes[:]) < 0 || int(slices.Max(request.Axes[:])) >= axes) {
		return nil, fault.Inputf("a joint plot needs a modality of the result and two of its first %d axes", axes)
	}
	space, err := e.space()
	if err != nil {
		return nil, err
	}
	features := space.Modalities[modality]
	if len(features.Features) == 0 {
		return nil, fault.Inputf("no %s feature varies enough to have a place among the cells", request.Modality)
	}
	_, centroids := space.Centroids(e.state.Load().groups)
	chosen := typicalFeatures(features, centroids, request.Also)
	cells, places, err := e.flatten(ctx, space.Cells, features.Points.Take(chosen), request.Axes)
	if err != nil {
		return nil, err
	}
	plot := &jointPlot{axes, report.PackAxis(cells, 0), report.PackAxis(cells, 1), []placedFeature{}}
	for i, feature := range chosen {
		plot.Features = append(plot.Features, placedFeature{features.Features[feature], places.Row(i)[0], places.Row(i)[1]})
	}
	return plot, nil
}

// flatten brings cells and features to two of the cells' principal axes, or else to the UMAP.
func (e *Explorer) flatten(ctx context.Context, cells, features *linalg.Dense, axes *[2]int32) (flatCells, flatFeatures *linalg.Dense, err error) {
	if axes == nil {
		flatFeatures, err = umap.Place(ctx, linalg.Nearest(features, cells, min(cellsOfFeature, cells.Rows)), e.result.UMAP, 0)
		return e.result.UMAP, flatFeatures, err
	}
	principal, err := linalg.PrincipalAxes(cells, rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return nil, nil, err
	}
	plane := principal.Axes.Take(axes[:])
	flatCells, flatFeatures = linalg.NewDense(cells.Rows, 2), linalg.NewDense(features.Rows, 2)
	linalg.MulT(flatCells, cells, plane)
	linalg.MulT(flatFeatures, features, plane)
	return flatCells, flatFeatures, nil
}

// typicalFeatures returns the feature named first, if there is one, and then those nearest to each centroid.
func typicalFeatures(features signature.Features, centroids *linalg.Dense, first string) (chosen []int32) {
	if feature := slices.Index(features.Features, first); feature >= 0 {
		chosen = append(chosen, int32(feature))
	}
	nearest := features.Signatures(centroids, max(jointFeatures/max(centroids.Rows, 1), 1))
	for rank := range nearest.K {
		for group := range nearest.Rows {
			if feature := nearest.Index[group*nearest.K+rank]; !slices.Contains(chosen, feature) {
				chosen = append(chosen, feature)
			}
		}
	}
	return chosen
}
