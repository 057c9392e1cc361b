package naming

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// A group's signature has signatureLength features, and pairLength tell it from each other group.
const signatureLength, pairLength = 30, 15

// Reference holds the mean levels of one modality in the groups of a labelled study.
type Reference struct {
	// groups are sorted, and levels has a row for each and a column for each feature.
	groups, features []string
	levels           *linalg.Dense
	unit             float32
}

// NewReference averages a modality of a prepared mosaic by label. Features gives the names that the study
// to be annotated has for the modality's features. Some cell with that modality must have a label.
func NewReference(ctx context.Context, m *mosaic.Mosaic, modality int, labels *frame.Column, features []string) (*Reference, error) {
	labelled := slices.DeleteFunc(m.CellsWith(modality), func(cell int32) bool { return labels.Codes[cell] < 0 })
	r := &Reference{features: features}
	for _, cell := range labelled {
		if i, found := slices.BinarySearch(r.groups, labels.At(int(cell))); !found {
			r.groups = slices.Insert(r.groups, i, labels.At(int(cell)))
		}
	}
	s := &states{len(r.groups), linalg.NewLists(len(labelled), 1), slices.Repeat([]float32{1}, len(labelled))}
	for i, cell := range labelled {
		group, _ := slices.BinarySearch(r.groups, labels.At(int(cell)))
		s.nearest.Index[i] = int32(group)
	}
	sample, cells := s.sample(m.Take(labelled))
	sums, err := s.pool(ctx, sample, cells, modality)
	if err != nil {
		return nil, err
	}
	p := sums.profile(false)
	r.levels, r.unit = p.level.T(), p.unit
	return r, nil
}

// Signatures returns the features that set each group apart from the mean of the others.
func (r *Reference) Signatures() []geneset.Set {
	sets, mean := make([]geneset.Set, len(r.groups)), r.levels.Mean()
	for group, name := range r.groups {
		others, share := make([]float32, len(mean)), 1/float32(max(len(r.groups)-1, 1))
		linalg.Axpy(share*float32(len(r.groups)), mean, others)
		linalg.Axpy(-share, r.levels.Row(group), others)
		sets[group].Name = name
		for _, feature := range r.markers(group, others, signatureLength) {
			sets[group].Members = append(sets[group].Members, r.features[feature])
		}
	}
	return sets
}

// markers returns up to count features that are higher in a group than in other. They
// are ranked by the difference times its share of the level, so both high and exclusive.
func (r *Reference) markers(group int, other []float32, count int) []int32 {
	const faint = 0.1
	best, merits := make([]int32, 0, count+1), make([]float32, 0, count+1)
	for feature, level := range r.levels.Row(group) {
		lead := max(level-other[feature], 0)
		merit := lead * lead / (level + faint*r.unit)
		if merit > 0 && (len(best) < count || merit > merits[count-1]) {
			i, _ := slices.BinarySearchFunc(merits, merit, func(a, b float32) int { return cmp.Compare(b, a) })
			kept := min(len(best)+1, count)
			best, merits = slices.Insert(best, i, int32(feature))[:kept], slices.Insert(merits, i, merit)[:kept]
		}
	}
	return best
}

// likeness has a row for each state and a column for each group. Every two groups contest a state by their
// correlations with it over the features that tell them apart, as in the last step of SingleR (Aran et al. 2019,
// doi:10.1038/s41590-018-0276-y). A group scores the state's best correlation over all such features, less its worst defeat.
func (r *Reference) likeness(p *profile, modality mosaic.Modality) *linalg.Dense {
	groups, states := len(r.groups), p.level.Cols
	theirs, ours := contrast(r.levels.T(), r.unit), linalg.NewDense(len(r.features), states)
	for feature, row := range names.NewIndex("", modality.Features, nil).Match(r.features).To {
		if row >= 0 {
			copy(ours.Row(feature), p.level.Row(int(row)))
		}
	}
	contrast(ours, p.unit)

	markers := make([][]int32, groups*groups)
	parallel.For(len(markers), func(pair int) {
		other := r.levels.Row(pair % groups)
		if groups == 1 { // A lone group is known by its highest features.
			other = make([]float32, len(other))
		}
		markers[pair] = r.markers(pair/groups, other, pairLength)
	})
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(markers...))))
	overall, defeats := correlate(theirs.Take(all), ours.Take(all)).T(), linalg.NewDense(groups, states)
	parallel.For(groups, func(group int) {
		for rival := range groups {
			features := slices.Concat(markers[group*groups+rival], markers[rival*groups+group])
			pair := linalg.NewDense(len(features), 2)
			for i, feature := range features {
				pair.Row(i)[0], pair.Row(i)[1] = theirs.Row(int(feature))[group], theirs.Row(int(feature))[rival]
			}
			contest, worst := correlate(pair, ours.Take(features)), defeats.Row(group)
			for state := range worst {
				worst[state] = max(worst[state], contest.Row(1)[state]-contest.Row(0)[state])
			}
		}
	})
	scores := defeats.T()
	for state := range states {
		best, row := slices.Max(overall.Row(state)), scores.Row(state)
		for group, defeat := range row {
			row[group] = max(best-defeat, 0)
		}
	}
	return scores
}

// contrast rescales each row in place, so that studies agree better: it takes off most of the
// lowest level, which is largely ambient, and damps the highest features.
func contrast(levels *linalg.Dense, unit float32) *linalg.Dense {
	const ambient, faint = 0.65, 0.2
	for feature := range levels.Rows {
		row := levels.Row(feature)
		low, scale := ambient*slices.Min(row), float32(1/math.Sqrt(float64(slices.Max(row)+faint*unit)))
		for i, level := range row {
			row[i] = (level - low) * scale
		}
	}
	return levels
}

// correlate returns Pearson's r of each column of a with each of b, or 0 for a constant one. It changes both.
func correlate(a, b *linalg.Dense) *linalg.Dense {
	if a.Rows == 0 {
		return linalg.NewDense(a.Cols, b.Cols)
	}
	unit := func(d *linalg.Dense) *linalg.Dense { return d.Shift(-1, d.Mean()).T().Unit() }
	return linalg.Product(unit(a), unit(b).T())
}
