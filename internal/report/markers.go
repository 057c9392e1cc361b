package report

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/normalize"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	// A dot plot gives every group as many markers as fit across the page, within these bounds.
	dotsAcross, maxDotsOfGroup, maxDots = 48, 5, 120
	// A report can colour its map by up to topMarkers of each group. Beyond
	// those of the dot plots, it takes them while they hold under spareValues.
	topMarkers, spareValues = 10, 1_500_000
	// In a smaller group than this, any feature that one cell happens to have would pass for a marker.
	fewestMarked = 5
)

// candidate is a feature that a page shows. Rank is its place among its group's markers.
type candidate struct {
	feature, group, rank int
	dotted               bool
}

// addMarkers adds the dot plots and, if embed is set, the markers' values in the sampled cells.
func (s Subject) addMarkers(ctx context.Context, p *Page, sample []int32, embed bool) (err error) {
	all := Drawable(s.Groups)
	if all == nil || len(all.Levels) < 2 {
		return nil
	}
	m, groups, table := s.Mosaic.Take(sample), new(all.Take(sample)), s.Markers
	if table == nil {
		if table, err = marker.Find(ctx, m, groups); err != nil {
			return err
		}
	}
	spare := 0
	if embed {
		spare = spareValues / m.Len() / len(m.Modalities)
	}
	ranks := map[FeatureName]int{}
	for modality, about := range m.Modalities {
		chosen := chooseMarkers(table, modality, countLevels(groups), spare)
		if len(chosen) == 0 {
			continue
		}
		columns, err := gather(ctx, m, modality, chosen)
		if err != nil {
			return err
		}
		dots, features := make([]Marker, len(chosen)), make([]Feature, len(chosen))
		parallel.For(len(chosen), func(i int) {
			values := columns[i]
			if chosen[i].dotted {
				dots[i] = describeMarker(chosen[i], about.Features, values, groups, table.Scores(modality))
				dots[i].Gene = GeneOfPeak(m, modality, chosen[i].feature)
			}
			if embed {
				features[i] = NewFeature(m, modality, chosen[i].feature, values)
			}
		})
		dots = slices.DeleteFunc(dots, func(dot Marker) bool { return dot.Mean == nil })
		slices.SortStableFunc(dots, func(a, b Marker) int { return a.Group - b.Group })
		p.Markers = append(p.Markers, Markers{about.Name, dots})
		for i := 0; embed && i < len(chosen); i++ {
			p.Features, ranks[features[i].FeatureName] = append(p.Features, features[i]), chosen[i].rank
		}
	}
	slices.SortStableFunc(p.Features, func(a, b Feature) int { return ranks[a.FeatureName] - ranks[b.FeatureName] })
	return nil
}

// chooseMarkers deals out a modality's features: in each round, every group takes its best that is left.
func chooseMarkers(table *marker.Table, modality int, sizes []int, spare int) []candidate {
	groups := len(sizes)
	rounds := min(max(dotsAcross/groups, 1), maxDotsOfGroup)
	best := make([][]int, groups)
	parallel.For(groups, func(group int) { best[group] = table.Best(modality, group, 2*topMarkers) })
	var chosen []candidate
	taken := map[int]bool{}
	for rank := range topMarkers {
		for group := range groups {
			i := slices.IndexFunc(best[group], func(feature int) bool { return !taken[feature] })
			if i < 0 || sizes[group] < fewestMarked || table.Scores(modality).Row(group)[best[group][i]] <= 0 {
				continue
			}
			dotted := rank < rounds && len(chosen) < maxDots
			if !dotted {
				if spare--; spare < 0 {
					return chosen
				}
			}
			taken[best[group][i]] = true
			chosen = append(chosen, candidate{best[group][i], group, rank, dotted})
		}
	}
	return chosen
}

// gather reads the normalised values of the chosen features in one pass, into columns as from [Blank].
func gather(ctx context.Context, m *mosaic.Mosaic, modality int, chosen []candidate) ([][]float32, error) {
	slots, columns := slices.Repeat([]int16{-1}, len(m.Modalities[modality].Features)), make([][]float32, len(chosen))
	parallel.For(len(chosen), func(i int) {
		slots[chosen[i].feature], columns[i] = int16(i), Blank(m, modality, chosen[i].feature)
	})
	for _, matrix := range m.OfModality(modality) {
		err := normalize.Stream(ctx, m, matrix, func(_, first int, block *linalg.CSR) error {
			for row, cell := range matrix.Cells[first:][:block.Rows] {
				features, values := block.Row(row)
				for i, feature := range features {
					if slot := slots[feature]; slot >= 0 {
						columns[slot][cell] = values[i]
					}
				}
			}
			return nil
		}, nil)
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func describeMarker(c candidate, names []string, values []float32, groups *frame.Column, scores *linalg.Dense) Marker {
	count := len(groups.Levels)
	dot := Marker{Name: names[c.feature], Group: c.group, Mean: make([]Number, count), Share: make([]Number, count), Score: make([]Number, count)}
	measured := make([]Number, count)
	for cell, group := range groups.Codes {
		if value := float64(values[cell]); group >= 0 && !math.IsNaN(value) {
			measured[group]++
			if dot.Mean[group] += Number(value); value > 0 {
				dot.Share[group]++
			}
		}
	}
	for group, cells := range measured {
		dot.Mean[group] /= cells
		dot.Share[group] /= cells
		dot.Score[group] = Number(scores.Row(group)[c.feature])
	}
	return dot
}

// GeneOfPeak returns the genes that a peak is linked to, which tell a reader more than its position.
// It is empty for a feature of any other modality.
func GeneOfPeak(m *mosaic.Mosaic, modality, feature int) string {
	var names []string
	for _, links := range m.Links {
		if to := m.Modalities[links.To]; links.From == modality && m.Modalities[modality].Name == mosaic.ATAC && to.Name == mosaic.RNA {
			genes, _ := links.Pairs.Row(feature)
			for _, gene := range genes {
				names = append(names, to.Features[gene])
			}
		}
	}
	return strings.Join(names, ", ")
}

// Blank returns a value for each cell: zero where the feature was measured, and NaN elsewhere.
func Blank(m *mosaic.Mosaic, modality, feature int) []float32 {
	values := slices.Repeat([]float32{float32(math.NaN())}, m.Len())
	for _, matrix := range m.OfModality(modality) {
		if matrix.Measured[feature] {
			for _, cell := range matrix.Cells {
				values[cell] = 0
			}
		}
	}
	return values
}

// NewFeature packs a feature's normalised values.
func NewFeature(m *mosaic.Mosaic, modality, feature int, values []float32) Feature {
	about, unit := m.Modalities[modality], "log normalised counts"
	if about.Name == mosaic.ATAC {
		unit = "normalised accessibility"
	}
	if slices.ContainsFunc(m.OfModality(modality), func(x *mosaic.Matrix) bool { return x.Scale != format.Counts }) {
		unit = "values as given"
	}
	return Feature{FeatureName: FeatureName{about.Name, about.Features[feature]}, Unit: unit, Values: Pack(values, Coarse)}
}
