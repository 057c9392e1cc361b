package report

import (
	"math"
	"strconv"

	"github.com/scmosaic/scmosaic/internal/evaluate"
)

// Page is all that the front end shows. web/src/data/page.ts mirrors these types.
type Page struct {
	Title string `json:"title"`
	// Kind is the command that made the result, and Command its whole command line.
	Kind       Kind             `json:"kind"`
	Command    string           `json:"command"`
	Methods    string           `json:"methods"`
	References []string         `json:"references,omitempty"`
	Notes      []string         `json:"notes,omitempty"`
	Checks     *evaluate.Checks `json:"checks,omitempty"`
	Grid       Grid             `json:"grid"`

	// Cells counts all cells. Every Packed array has a value for each of the Drawn ones.
	Cells   int      `json:"cells"`
	Drawn   int      `json:"drawn"`
	X       *Packed  `json:"x"`
	Y       *Packed  `json:"y"`
	Columns []Column `json:"columns"`
	// Omitted names the columns for which a report had no room.
	Omitted []string `json:"omitted,omitempty"`

	// These name columns: the groups of the markers, the annotation and how sure it is, and the quality measures.
	Group      string   `json:"group"`
	Label      string   `json:"label,omitempty"`
	Confidence []string `json:"confidence,omitempty"`
	Quality    []string `json:"quality,omitempty"`

	Crosstabs []Crosstab `json:"crosstabs,omitempty"`
	Markers   []Markers  `json:"markers,omitempty"`
	Features  []Feature  `json:"features,omitempty"`
	// Imputes is set if the explorer can predict features.
	Imputes bool `json:"imputes,omitempty"`
}

// Grid is the batches and modalities, with a tile for each matrix.
type Grid struct {
	Batches    []Batch  `json:"batches"`
	Modalities []string `json:"modalities"`
	Tiles      []Tile   `json:"tiles"`
}

// Batch is a row of the grid.
type Batch struct {
	Name  string `json:"name"`
	Cells int    `json:"cells"`
}

// Tile gives the size of one matrix.
type Tile struct {
	Batch    int `json:"batch"`
	Modality int `json:"modality"`
	Cells    int `json:"cells"`
	Features int `json:"features"`
}

// Column is a column of obs. One of categories has Levels, and Counts of all cells.
// The explorer leaves out the values, and serves them when they are asked for.
type Column struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels,omitempty"`
	Counts []int    `json:"counts,omitempty"`
	Values *Packed  `json:"values,omitempty"`
}

// Crosstab counts all cells by the levels of two columns.
type Crosstab struct {
	Rows    string  `json:"rows"`
	Columns string  `json:"columns"`
	Counts  [][]int `json:"counts"`
}

// Markers is one modality's dot plot.
type Markers struct {
	Modality string   `json:"modality"`
	Features []Marker `json:"features"`
}

// Marker is a feature that marks Group. For each group it has the mean normalised
// value, the share of cells above zero, and the score. Gene is as from [GeneOfPeak].
type Marker struct {
	Name  string   `json:"name"`
	Gene  string   `json:"gene,omitempty"`
	Group int      `json:"group"`
	Mean  []Number `json:"mean"`
	Share []Number `json:"share"`
	Score []Number `json:"score"`
}

// FeatureName identifies a feature.
type FeatureName struct {
	Modality string `json:"modality"`
	Name     string `json:"name"`
}

// Feature is a feature's normalised value in each cell.
type Feature struct {
	FeatureName
	Unit   string  `json:"unit"`
	Values *Packed `json:"values"`
	// Caption says how far predicted values can be trusted.
	Caption string `json:"caption,omitempty"`
}

// Number goes into JSON with four digits, or as null if it is not finite.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', 4, 64), nil
}
