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
func (x *Index) Overlaps(v Interval) iter.Seq[int] { return x.Track(v.Contig).Overlaps(v.Start, v.End) }

// Track is the part of an index that lies on one contig.
type Track []entry

// Track looks a contig up once, for many searches.
func (x *Index) Track(contig string) Track { return x.contigs[ContigKey(contig)] }

// Overlaps is [Index.Overlaps] for the bases from start up to end.
func (t Track) Overlaps(start, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, e := range t.From(start) {
			if e.start >= end || e.end > start && !yield(e.place) {
				return
			}
		}
	}
}

// From drops the leading intervals, which nothing from start on can overlap.
// Rising queries that keep the result seldom need a search.
func (t Track) From(start int) Track {
	if len(t) == 0 || t[0].reach > start {
		return t
	}
	return t[sort.Search(len(t), func(i int) bool { return t[i].reach > start }):]
}
