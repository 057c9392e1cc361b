package settest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// Finder looks names up in some of the modalities.
type Finder struct {
	modalities []mosaic.Modality
	indexes    []*names.Index
	// order lists the modalities to look in, the preferred first.
	order []int
}

// NewFinder returns a finder that looks in the modalities numbered in order, and prefers the earlier.
func NewFinder(modalities []mosaic.Modality, order []int) Finder {
	f := Finder{modalities: modalities, order: order}
	for _, modality := range modalities {
		f.indexes = append(f.indexes, names.NewIndex(modality.Name, modality.Features, modality.IDs))
	}
	return f
}

func (f Finder) has(name string) bool {
	return slices.ContainsFunc(f.order, func(modality int) bool {
		return f.finds(modality, f.spell(modality, name))
	})
}

func (f Finder) finds(modality int, name string) bool {
	feature, _ := f.indexes[modality].Find(name)
	return feature >= 0
}

// spell returns the name to look up. A panel with two clones against CD3 calls them
// CD3-1 and CD3-2, and the first stands for the antigen, so that it counts once.
func (f Finder) spell(modality int, name string) string {
	if clone := name + "-1"; f.modalities[modality].Name == mosaic.Protein && !f.finds(modality, name) && f.finds(modality, clone) {
		return clone
	}
	return name
}

// MatchFile is [Finder.Match] for the sets of a file.
func (f Finder) MatchFile(ctx context.Context, file *geneset.File) (*Collection, error) {
	sets, err := file.Sets(f.has)
	if err != nil {
		return nil, err
	}
	for _, note := range file.Notes {
		progress.Notef(ctx, "%s: %s.", file.Path(), note)
	}
	return f.Match(ctx, file.Path(), sets)
}

// Match finds the sets' members, and orders the sets by name. A name such as CD4, which is both a gene and
// an antibody, goes to the modality that has most of its set, or else most of the whole collection.
func (f Finder) Match(ctx context.Context, source string, sets []geneset.Set) (*Collection, error) {
	places, all := map[string]int{}, []string(nil)
	for _, set := range sets {
		for _, name := range set.Members {
			if _, seen := places[name]; !seen {
				places[name], all = len(all), append(all, name)
			}
		}
	}
	matches, counts := make([]names.Matches, len(f.indexes)), make([]int, len(f.indexes))
	for _, modality := range f.order {
		spelt := make([]string, len(all))
		for i, name := range all {
			spelt[i] = f.spell(modality, name)
		}
		matches[modality] = f.indexes[modality].Match(spelt)
		counts[modality] = matches[modality].Count()
	}
	order := byFallingCount(f.order, counts)
	c := &Collection{Source: source, Modalities: f.modalities, Main: order[0]}
	if counts[c.Main] == 0 {
		return nil, fault.Inputf("no name in %s is a feature of the data: it has %s, and the data have %s; "+
			"check the species, or give --genes to turn the data's gene ids into symbols", source, names.Examples(all), f.examples())
	}
	for _, set := range sets {
		c.Sets = append(c.Sets, place(set, places, matches, order))
	}
	slices.SortStableFunc(c.Sets, func(a, b Set) int { return strings.Compare(a.Name, b.Name) })
	for _, modality := range c.Named() {
		for _, note := range matches[modality].Notes() {
			progress.Notef(ctx, "%s: %s.", source, note)
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(all), f.has); len(missing) > 0 {
		progress.Notef(ctx, "%s: %d of its %d names are not in the data, such as %s; the data have %s.",
			source, len(missing), len(all), names.Examples(missing), f.examples())
	}
	return c, nil
}

// byFallingCount sorts a copy of order, keeping that of ties.
func byFallingCount(order, counts []int) []int {
	return slices.SortedStableFunc(slices.Values(order), func(a, b int) int { return counts[b] - counts[a] })
}

// place finds one set's members. Places gives each name's position in the matches of every modality.
func place(set geneset.Set, places map[string]int, matches []names.Matches, order []int) Set {
	counts := make([]int, len(matches))
	for _, name := range set.Members {
		for _, modality := range order {
			if matches[modality].To[places[name]] >= 0 {
				counts[modality]++
			}
		}
	}
	order = byFallingCount(order, counts)
	placed := Set{Name: set.Name, Members: make([][]int32, len(matches)), Main: order[0]}
	for _, name := range set.Members {
		if i := slices.IndexFunc(order, func(modality int) bool { return matches[modality].To[places[name]] >= 0 }); i >= 0 {
			placed.Members[order[i]] = append(placed.Members[order[i]], matches[order[i]].To[places[name]])
		} else {
			placed.Listed++
		}
	}
	for modality, members := range placed.Members {
		slices.Sort(members)
		placed.Members[modality] = slices.Compact(members)
	}
	placed.Listed += placed.Size()
	return placed
}

func (f Finder) examples() string {
	var parts []string
	for _, modality := range f.order {
		parts = append(parts, fmt.Sprintf("%s (%s)", names.Examples(f.modalities[modality].Features), f.modalities[modality].Name))
	}
	return strings.Join(parts, " and ")
}
