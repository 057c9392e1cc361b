package mosaic

import (
	"cmp"
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

func (p *Plan) readGenes(context.Context) (err error) {
	if p.options.Genes != "" {
		p.genes, err = genome.ReadGenes(p.options.Genes)
	}
	return err
}

// joinFeatures makes each modality's union of features, and gives every input its place in it.
func (p *Plan) joinFeatures(ctx context.Context) error {
	for i := range p.modalities {
		u := &union{Modality: &p.modalities[i], fixed: p.options.Reference != nil}
		if u.Name == ATAC {
			if err := p.addPeakLists(u); err != nil {
				return err
			}
		}
		inputs := p.inputsOf(i)
		symbols := p.symbols(u.Modality, inputs)
		for j, in := range inputs {
			if err := ctx.Err(); err != nil {
				return err
			}
			same := slices.IndexFunc(inputs[:j], func(other *input) bool { return sameFeatures(in, other) })
			if same >= 0 {
				in.columns = inputs[same].columns
			} else {
				p.join(u, in, symbols)
			}
		}
		if !u.fixed {
			p.markControls(u.Modality)
		}
	}
	return nil
}

func sameFeatures(a, b *input) bool {
	return slices.Equal(a.Features.Index, b.Features.Index) && slices.Equal(a.ids(), b.ids())
}

// ids returns the stable ids of the features, or "" where the file has none.
func (in *input) ids() []string {
	ids, column := make([]string, in.Features.Len()), in.Features.Column(format.IDColumn)
	for i, name := range in.Features.Index {
		if names.IsID(name) {
			ids[i] = name
		} else if column != nil && !column.IsNumeric() && column.At(i) != name {
			ids[i] = column.At(i)
		}
	}
	return ids
}

// symbol is a gene's name, and the file that gave it.
type symbol struct{ name, origin string }

// symbols returns a function that names stable ids after whichever file knows both.
func (p *Plan) symbols(modality *Modality, inputs []*input) func(id string) symbol {
	var known map[string]symbol
	learn := func(id, name, origin string) {
		if id = names.Unversioned(id); names.IsID(id) && !names.IsID(name) && known[id].name == "" {
			known[id] = symbol{name, origin}
		}
	}
	return func(id string) symbol {
		if known == nil {
			known = map[string]symbol{}
			for i, id := range modality.IDs {
				learn(id, modality.Features[i], "the id column of another batch")
			}
			for _, in := range inputs {
				for i, id := range in.ids() {
					learn(id, in.Features.Index[i], "the id column of "+in.path)
				}
			}
			for _, gene := range p.genes {
				learn(gene.ID, gene.Name, p.options.Genes)
			}
		}
		return known[names.Unversioned(id)]
	}
}

// join matches an input's features to the union, and adds those that are new.
func (p *Plan) join(u *union, in *input, symbolOf func(id string) symbol) {
	features, ids := p.nameFeatures(in, symbolOf), in.ids()
	earlier := u.Features
	var matched []string
	in.columns, matched = u.add(features, ids)
	p.notes.add(in.path, matched...)
	shared := len(where(len(features), func(i int) bool { return in.columns[i] >= 0 && int(in.columns[i]) < len(earlier) }))
	switch fewer := min(len(features), len(earlier)); {
	case 2*shared >= fewer:
	case u.Name == RNA && !enoughShared(shared, fewer) && mostlyIDs(features) != mostlyIDs(earlier) && !p.options.Apart:
		p.problems = append(p.problems, fault.Inputf("%s names its genes %s, but other batches name theirs %s; give a GTF as --genes to match ids with symbols",
			in.path, names.Examples(features), names.Examples(earlier)))
	case shared == 0 && u.fixed:
		p.problems = append(p.problems, fault.Inputf("%s shares no %s feature with the reference: it has %s, and the reference %s",
			in.path, u.Name, names.Examples(features), names.Examples(earlier)))
	default:
		p.notes.addf(in.path, "shares only %d of its %d %s features with earlier batches: it has %s, and they have %s",
			shared, len(features), u.Name, names.Examples(features), names.Examples(earlier))
	}
}

// enoughShared tells a real overlap from the few names that unrelated lists have in common.
func enoughShared(shared, fewer int) bool { return shared > 0 && 100*shared >= fewer }

func mostlyIDs(features []string) bool {
	return 2*len(where(len(features), func(i int) bool { return names.IsID(features[i]) })) > len(features)
}

// nameFeatures returns unique names for an input's features, with symbols in place of ids where they are known.
func (p *Plan) nameFeatures(in *input, symbolOf func(id string) symbol) []string {
	features := slices.Clone(in.Features.Index)
	renamed, origin := 0, ""
	for i, name := range features {
		if !names.IsID(name) {
			continue
		}
		if s := symbolOf(name); s.name != "" {
			features[i], renamed, origin = s.name, renamed+1, cmp.Or(origin, s.origin)
		}
	}
	if renamed > 0 {
		p.notes.addf(in.path, "turned %d gene ids into symbols through %s", renamed, origin)
	}
	unique := names.Unique(features)
	if repeats := linalg.Pick(unique, where(len(unique), func(i int) bool { return unique[i] != features[i] })); len(repeats) > 0 {
		p.notes.addf(in.path, "kept repeated feature names apart as %s", names.List(repeats, 4))
	}
	return unique
}

// union is a modality while its features are gathered. A fixed one takes no new features.
type union struct {
	*Modality
	fixed bool
	peaks []genome.Interval // of the leading features, parsed when first needed
}

// add returns the place in the union of each feature, and notes on how they were matched.
func (u *union) add(features, ids []string) ([]int32, []string) {
	places, matched := u.match(features, ids)
	if u.fixed {
		return places, matched
	}
	known := len(u.Features)
	for i, place := range places {
		if place < 0 {
			places[i] = int32(len(u.Features))
			u.Features = append(u.Features, features[i])
		}
	}
	if known > 0 && len(u.Features) > known {
		u.Features = names.Unique(u.Features)
	}
	if u.IDs != nil || slices.ContainsFunc(ids, func(id string) bool { return id != "" }) {
		u.IDs = append(u.IDs, make([]string, len(u.Features)-len(u.IDs))...)
		for i, id := range ids {
			u.IDs[places[i]] = cmp.Or(u.IDs[places[i]], id)
		}
	}
	return places, matched
}

func (u *union) match(features, ids []string) ([]int32, []string) {
	if len(u.Features) == 0 {
		return slices.Repeat([]int32{-1}, len(features)), nil
	}
	if peaks, ok := genome.ParsePeaks(features); ok && u.Name == ATAC {
		return u.matchPeaks(features, peaks)
	}
	matches := names.NewIndex(u.Name, u.Features, u.IDs).Pair(features, ids)
	return matches.To, matches.Notes()
}

// markControls keeps out of the fit what tells of the assay or the sample, not of the cell's state.
func (p *Plan) markControls(m *Modality) {
	tags := slices.Contains([]string{"hto", "hashtag", "hashtags", "multiplexing", "crispr"}, m.Name)
	m.Control = make([]bool, len(m.Features))
	var controls []string
	for i, name := range m.Features {
		if m.Control[i] = tags || m.Name == Protein && names.IsControl(name); m.Control[i] {
			controls = append(controls, name)
		}
	}
	if controls != nil {
		p.notes.addf(m.Name, "controls and tags stay out of the fit: %s", names.List(controls, 40))
	}
}
