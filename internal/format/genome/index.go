package genome

import (
	"cmp"
	"iter"
	"slices"
	"sort"
)

// Index finds the intervals of a list that overlap a given one.
type Index struct {
	contigs map[string][]entry // sorted by start
}

type entry struct {
	start, end int
	reach      int // the furthest end of this entry and those before it
	place      int
}

// NewIndex indexes a list of intervals, which may overlap each other.
func NewIndex(intervals []Interval) *Index {
	x := &Index{map[string][]entry{}}
	for i, v := range intervals {
		if key := ContigKey(v.Contig); v.Start < v.End {
			x.contigs[key] = append(x.contigs[key], entry{start: v.Start, end: v.End, place: i})
		}
	}
	for _, entries := range x.contigs {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.start, b.start) })
		reach := entries[0].end
		for i := range entries {
			reach = max(reach, entries[i].end)
			entries[i].reach = reach
		}
	}
	return x
}

// Overlaps yields the places in the list of the intervals that share a base with v, by rising start.
func (x *Index) Overlaps(v Interval) iter.Seq[int] {
	return func(yield func(int) bool) {
		entries := x.contigs[ContigKey(v.Contig)]
		first := sort.Search(len(entries), func(i int) bool { return entries[i].reach > v.Start })
		for _, e := range entries[first:] {
			if e.start >= v.End || e.end > v.Start && !yield(e.place) {
				return
			}
		}
	}
}
