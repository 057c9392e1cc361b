package mosaic

import (
	"cmp"
	"context"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

// linkFeatures reads the table of links, and links peaks to genes by position unless the table does.
func (p *Plan) linkFeatures(context.Context) (err error) {
	if reference := p.options.Reference; reference != nil {
		p.links = reference.Links
		return nil
	}
	rna, atac := p.modalityIndex(RNA), p.modalityIndex(ATAC)
	var genes []int32
	if p.genes != nil && rna < 0 {
		p.notes.add(p.options.Genes, "not used, as no batch has RNA")
	} else if p.genes != nil {
		if genes, err = p.findGenes(&p.modalities[rna]); err != nil {
			return err
		}
		p.lendIDs(&p.modalities[rna], genes)
	}
	if p.options.Links != "" {
		if err := p.linkByTable(); err != nil {
			return err
		}
	}
	if genes == nil || atac < 0 || len(p.links) > 0 && p.links[0].From == atac && p.links[0].To == rna {
		return nil
	}
	return p.linkByPosition(atac, rna, genes)
}

// lendIDs gives the annotation's ids to the features that have none, so that links and gene sets may use them.
func (p *Plan) lendIDs(m *Modality, genes []int32) {
	for i, feature := range genes {
		if id := p.genes[i].ID; feature >= 0 && names.IsID(id) {
			if m.IDs == nil {
				m.IDs = make([]string, len(m.Features))
			}
			m.IDs[feature] = cmp.Or(m.IDs[feature], id)
		}
	}
}

// linkByTable points links at the modality that ranks first, so at genes wherever it has them.
func (p *Plan) linkByTable() error {
	path := p.options.Links
	table, err := sheet.ReadLinks(path, modalityNames(p.modalities))
	if err != nil {
		return err
	}
	var features [2][]int32
	for side, modality := range table.Modalities {
		if features[side] = p.modalities[modality].placesOfPeaks(table.Features[side]); features[side] != nil {
			continue
		}
		listed := frame.Strings("", frame.Text, table.Features[side])
		places, err := p.findLinked(&p.modalities[modality], listed.Levels)
		if err != nil {
			return err
		}
		features[side] = linalg.Pick(places, listed.Codes)
	}
	return p.addLinks(path, table.Modalities[1], table.Modalities[0], features[1], features[0])
}

// placesOfPeaks returns nil unless all names are peaks of m, spelt alike. That is usual, and matching intervals is slow.
func (m *Modality) placesOfPeaks(listed []string) []int32 {
	if m.Name != ATAC {
		return nil
	}
	known := make(map[string]int32, len(m.Features))
	for place, name := range m.Features {
		known[name] = int32(place)
	}
	places := make([]int32, len(listed))
	for i, name := range listed {
		var found bool
		if places[i], found = known[name]; !found {
			return nil
		}
	}
	return places
}

// findLinked returns the feature that each name in the table of links stands for, or -1.
func (p *Plan) findLinked(m *Modality, listed []string) ([]int32, error) {
	var places []int32
	var matched []string
	if peaks, ok := genome.ParsePeaks(listed); ok && m.Name == ATAC {
		places, matched = (&union{Modality: m}).matchPeaks(listed, peaks)
	} else {
		matches := names.NewIndex(m.Name, m.Features, m.IDs).Match(listed)
		places, matched = matches.To, matches.Notes()
	}
	if found := countTrue(marked(places, len(m.Features))); !enoughShared(found, min(len(listed), len(m.Features))) {
		return nil, fault.Inputf("%s: only %d of its %d %s features are in the data: it has %s, and the data have %s; are the columns and the species right?",
			p.options.Links, found, len(listed), m.Name, names.Examples(listed), names.Examples(m.Features))
	}
	p.notes.add(p.options.Links, matched...)
	return places, nil
}

// linkByPosition links a peak to a gene if it overlaps the gene's body or promoter. Genes is as from findGenes.
func (p *Plan) linkByPosition(atac, rna int, genes []int32) error {
	path, peakNames := p.options.Genes, p.modalities[atac].Features
	peaks, ok := genome.ParsePeaks(peakNames)
	if !ok {
		return fault.Inputf("%s: --genes needs peaks named like chr1:100-200, but they are %s; give --links instead", p.path, names.Examples(peakNames))
	}
	index := genome.NewIndex(peaks)
	var from, to []int32
	for i, gene := range p.genes {
		for peak := range index.Overlaps(gene.WithPromoter()) {
			from, to = append(from, int32(peak)), append(to, genes[i])
		}
	}
	if from == nil {
		return fault.Inputf("%s: no gene overlaps a peak: its first gene is at %v, and the peaks are %s; is it for the same genome?",
			path, p.genes[0].Interval, names.Examples(peakNames))
	}
	return p.addLinks(path, atac, rna, from, to)
}

// findGenes returns the feature that each gene of the annotation is, or -1.
func (p *Plan) findGenes(m *Modality) ([]int32, error) {
	index := names.NewIndex(m.Name, m.Features, m.IDs)
	places, rules, listed := make([]int32, len(p.genes)), make([]names.Rule, len(p.genes)), make([]string, len(p.genes))
	firm := make([]bool, len(m.Features)) // found by id or exact name
	tally := map[names.Rule]int{}
	for i, gene := range p.genes {
		place, rule := -1, names.None
		if names.IsID(gene.ID) {
			place, rule = index.Find(gene.ID)
		}
		if place < 0 {
			place, rule = index.Find(gene.Name)
		}
		places[i], rules[i], listed[i] = int32(place), rule, gene.Name
		if tally[rule]++; rule == names.Exact || rule == names.ByID {
			firm[place] = true
		}
	}
	// Human and mouse symbols agree but for case, and their positions do not.
	if found := countTrue(firm); 50*found < min(len(listed), len(m.Features)) || tally[names.Case] > found {
		return nil, fault.Inputf("%s: only %d of its %d genes are in the data: it has %s, and the data have %s; is it for the same species?",
			p.options.Genes, found, len(listed), names.Examples(listed), names.Examples(m.Features))
	}
	for i, rule := range rules {
		if rule > names.ByID && firm[places[i]] {
			places[i] = -1
		}
	}
	p.notes.addf(p.options.Genes, "matched %d genes by id and %d by name", tally[names.ByID], len(listed)-tally[names.ByID]-tally[names.None])
	return places, nil
}

// addLinks records the pairs of features of which both were found.
func (p *Plan) addLinks(path string, from, to int, sources, targets []int32) error {
	a, b := p.modalities[from], p.modalities[to]
	found := where(len(sources), func(i int) bool { return sources[i] >= 0 && targets[i] >= 0 })
	if len(found) == 0 {
		return fault.Inputf("%s ties none of the data's %s features (%s) to one of their %s features (%s)",
			path, a.Name, names.Examples(a.Features), b.Name, names.Examples(b.Features))
	}
	sources, targets = linalg.Pick(sources, found), linalg.Pick(targets, found)
	pairs := linkMatrix(sources, targets, len(a.Features), len(b.Features))
	p.links = append(p.links, Links{from, to, pairs})
	p.notes.addf(path, "%d links tie %d of %d %s features to %d of %d %s features", pairs.NonZeros(),
		countTrue(marked(sources, pairs.Rows)), pairs.Rows, a.Name, countTrue(marked(targets, pairs.Cols)), pairs.Cols, b.Name)
	return nil
}

// linkMatrix has a 1 for each pair, whatever their order and however often they are given.
func linkMatrix(sources, targets []int32, rows, cols int) *linalg.CSR {
	pairs := &linalg.CSR{Cols: cols, Ptr: make([]int, 1, rows+1), Index: make([]int32, 0, len(sources)), Value: make([]float32, 0, len(sources))}
	for _, linked := range linalg.Group(sources, rows) {
		for i, place := range linked {
			linked[i] = targets[place]
		}
		slices.Sort(linked)
		for _, target := range slices.Compact(linked) {
			pairs.Add(target, 1)
		}
		pairs.EndRow()
	}
	return pairs
}
