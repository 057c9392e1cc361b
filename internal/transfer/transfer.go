// Package transfer gives mapped cells the groups and the UMAP places of their nearest reference cells.
package transfer

import (
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/umap"
)

const (
	// NovelColumn marks the cells that are unlike any of the reference.
	NovelColumn = "novel"
	// NoveltyColumn is above 1 for those cells.
	NoveltyColumn = "novelty"
	// Unassigned is the group of novel cells.
	Unassigned = "unassigned"

	voters = 15
	// A larger reference is sampled, keeping at least fewestCells of each cluster and batch.
	maxCells, fewestCells = 200_000, 500
)

// ConfidenceColumn names the column that holds the share of neighbours who agree with another.
func ConfidenceColumn(name string) string { return name + "_confidence" }

// Atlas is what mapped cells learn from the reference's.
type Atlas struct {
	points, layout *linalg.Dense
	// groupings ends with the one that says most to a reader.
	groupings []frame.Column
}

// NewAtlas takes a reference's clusterings, its names for them, its annotation and the further columns named.
func NewAtlas(r *result.Result, further []string) (*Atlas, error) {
	clusters, err := r.Groups(result.ClusterColumn)
	if err != nil {
		return nil, err
	}
	cells := r.Mosaic.Sample(clusters, maxCells, fewestCells)
	a := &Atlas{points: r.Embedding.Take(cells), layout: r.UMAP.Take(cells)}
	annotation, _, _ := naming.ColumnNames(r.Obs)
	usual := slices.DeleteFunc(slices.Concat(r.Run.AddedColumns, []string{result.ClusterColumn, result.NameColumn, annotation}), func(name string) bool {
		column := r.Obs.Column(name)
		return name != result.ClusterColumn && (column == nil || column.Kind != frame.Category)
	})
	for _, name := range slices.Concat(usual, further) {
		groups, err := r.Groups(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(further, name) {
			if err := checkLabel(groups); err != nil {
				return nil, err
			}
		}
		a.groupings = append(slices.DeleteFunc(a.groupings, func(c frame.Column) bool { return c.Name == groups.Name }), groups.Take(cells))
	}
	return a, nil
}

// checkLabel refuses a column that would replace the new cells' identity, or that is no grouping.
func checkLabel(groups *frame.Column) error {
	if groups.Name == "batch" || groups.Name == "barcode" {
		return fault.Inputf("--label %s would replace the new cells' own; name a column of clusters or cell types", groups.Name)
	}
	return marker.CheckCount(groups)
}

// Label names the most telling column that is passed on.
func (a *Atlas) Label() string { return a.groupings[len(a.groupings)-1].Name }

// Columns names all that [Atlas.Transfer] sets.
func (a *Atlas) Columns() []string {
	columns := []string{NovelColumn, NoveltyColumn}
	for _, groups := range a.groupings {
		columns = append(columns, groups.Name, ConfidenceColumn(groups.Name))
	}
	return columns
}

// Transfer adds the groups of the new points to their table, and returns their places in the UMAP.
func (a *Atlas) Transfer(ctx context.Context, points *linalg.Dense, novelty []float32, obs *frame.Frame, seed uint64) (*linalg.Dense, error) {
	defer progress.Begin(ctx, "transfer", 0).End()
	lists, err := neighbors.Search(ctx, points, a.points, voters, seed)
	if err != nil {
		return nil, err
	}
	novel, count := make([]bool, len(novelty)), 0
	for cell, score := range novelty {
		if novel[cell] = score > 1; novel[cell] {
			count++
		}
	}
	for _, groups := range a.groupings {
		winners, shares := neighbors.Vote(lists, groups.Codes, len(groups.Levels))
		for cell, winner := range winners {
			if novel[cell] || winner < 0 {
				winners[cell], shares[cell] = -1, 0
			}
		}
		obs.Set(assigned(groups, winners))
		obs.Set(frame.Numbers(ConfidenceColumn(groups.Name), frame.Float, shares))
	}
	obs.Set(frame.Flags(NovelColumn, novel))
	obs.Set(frame.Numbers(NoveltyColumn, frame.Float, novelty))
	progress.Notef(ctx, "%d of %d cells (%.1f%%) are unlike any in the reference. Such cells are marked as novel and left unassigned.",
		count, len(novel), 100*float64(count)/float64(len(novel)))
	return umap.Place(ctx, lists, a.layout, seed)
}

// assigned returns the column of the given codes of groups, with -1 as [Unassigned] and without empty groups.
func assigned(groups frame.Column, codes []int32) frame.Column {
	levels := groups.Levels
	if !slices.Contains(levels, Unassigned) {
		levels = append(slices.Clone(levels), Unassigned)
	}
	unassigned := int32(slices.Index(levels, Unassigned))
	for cell, code := range codes {
		if code < 0 {
			codes[cell] = unassigned
		}
	}
	column := frame.Column{Name: groups.Name, Codes: codes}
	for level, cells := range linalg.Group(codes, len(levels)) {
		for _, cell := range cells {
			codes[cell] = int32(len(column.Levels))
		}
		if len(cells) > 0 {
			column.Levels = append(column.Levels, levels[level])
		}
	}
	return column
}
