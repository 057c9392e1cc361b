package mosaic

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
	"github.com/scmosaic/scmosaic/internal/format/source"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// openInputs reads the sheet and the names in its files, and settles the list of modalities.
func (p *Plan) openInputs(ctx context.Context) error {
	s, err := p.readSheet()
	if err != nil {
		return err
	}
	s.Batches = slices.DeleteFunc(s.Batches, func(batch sheet.Batch) bool { return p.onlySample != "" && batch.Name != p.onlySample })
	files, err := p.openFiles(ctx, s)
	if err != nil {
		return err
	}
	p.columns = s.Columns
	for _, batch := range s.Batches {
		next := &sample{name: batch.Name, attributes: batch.Attributes}
		for _, entry := range batch.Entries {
			p.paths = append(p.paths, entry.Path)
			if err := p.addEntry(next, entry, files[requestOf(entry)]); err != nil {
				return p.blame(entry, err)
			}
		}
		if next.inputs != nil || next.fragments != "" { // a list of peaks may have a row to itself
			p.samples = append(p.samples, next)
		}
	}
	if p.samples == nil {
		return fault.Inputf("%s lists peaks but no counts; add rows of matrices or fragments", p.path)
	}
	return p.listModalities()
}

var dataSuffix = regexp.MustCompile(`(?i)(\.(h5ad|h5mu|h5|hdf5|loom|zarr|zip|tar|tgz|gz|csv|tsv|txt|mtx|xlsx))+$`)

// readSheet stands in a sheet of one row for a lone data file.
func (p *Plan) readSheet() (*sheet.Sheet, error) {
	if sheet.Is(p.path) {
		if p.options.Source != (source.Options{}) {
			return nil, fault.Inputf("%s is a sample sheet: give element, values and orientation as its columns, not as options", p.path)
		}
		return sheet.Read(p.path)
	}
	whole, err := filepath.Abs(p.path)
	name := filepath.Base(whole)
	o := p.options.Source
	return &sheet.Sheet{Batches: []sheet.Batch{{
		Name:    cmp.Or(dataSuffix.ReplaceAllString(name, ""), name),
		Entries: []sheet.Entry{{Path: p.path, Element: o.Element, Values: o.Values, Orientation: o.Orientation}},
	}}}, err
}

// blame adds the sheet's line to an error about a file that it lists.
func (p *Plan) blame(entry sheet.Entry, err error) error {
	if err == nil || entry.Line == 0 {
		return err
	}
	return fmt.Errorf("%s, line %d: %w", p.path, entry.Line, err)
}

// request is one way of opening one file. Rows that share it share the open file.
type request struct {
	path    string
	options source.Options
}

func requestOf(e sheet.Entry) request {
	return request{e.Path, source.Options{Element: e.Element, Values: e.Values, Orientation: e.Orientation}}
}

func (p *Plan) openFiles(ctx context.Context, s *sheet.Sheet) (map[request]*source.File, error) {
	files := map[request]*source.File{}
	var entries []sheet.Entry
	for _, batch := range s.Batches {
		for _, entry := range batch.Entries {
			if _, seen := files[requestOf(entry)]; !seen && entry.Modality != sheet.Fragments && entry.Modality != sheet.PeakList {
				files[requestOf(entry)] = nil
				entries = append(entries, entry)
			}
		}
	}
	opened := make([]*source.File, len(entries))
	lists := nameLists{}
	err := parallel.Ordered(ctx, len(entries), func(_, i int) (err error) {
		r := requestOf(entries[i])
		opened[i], err = source.Open(ctx, r.path, r.options)
		return p.blame(entries[i], err)
	}, func(_, i int) error {
		for _, m := range opened[i].Matrices {
			lists.share(&m.Features.Index)
			lists.share(&m.Cells.Index)
		}
		return nil
	})
	for i, file := range opened {
		if file != nil {
			files[requestOf(entries[i])] = file
			p.files = append(p.files, file)
		}
	}
	return files, err
}

// nameLists keeps the latest list of each length, so that many batches hold one copy of their peaks or raw barcodes.
type nameLists map[int][]string

func (l nameLists) share(list *[]string) {
	if known := l[len(*list)]; slices.Equal(known, *list) {
		*list = known
	}
	l[len(*list)] = *list
}

func (p *Plan) addEntry(s *sample, entry sheet.Entry, file *source.File) error {
	switch entry.Modality {
	case sheet.Fragments:
		s.fragments = entry.Path
		return nil
	case sheet.PeakList:
		p.peakLists = append(p.peakLists, entry.Path)
		return nil
	}
	matrices, err := chooseMatrices(entry, file.Matrices)
	if err != nil {
		return err
	}
	for _, m := range matrices {
		switch {
		case slices.ContainsFunc(s.inputs, func(in *input) bool { return in.Modality == m.Modality }):
			return fault.Inputf("%s gives batch %q a second %s matrix; name the modality and element of each in a sample sheet", entry.Path, s.name, m.Modality)
		case m.Scale == format.Signed && p.options.extends == nil:
			return fault.Inputf("%s holds only scaled values of %s, some of them negative; save it with its counts, or give such scores to markers --extra", entry.Path, m.Modality)
		}
		s.inputs = append(s.inputs, &input{Matrix: m, path: entry.Path})
		p.notes.add(entry.Path, m.Notes...)
	}
	return nil
}

// chooseMatrices returns copies of the matrices that a row asks for, each with its modality.
func chooseMatrices(entry sheet.Entry, matrices []*format.Matrix) ([]*format.Matrix, error) {
	var chosen []*format.Matrix
	var held []string
	for _, original := range matrices {
		m := *original
		m.Modality = ModalityOf(original)
		if held = append(held, m.Modality); entry.Modality == "" || entry.Modality == m.Modality {
			chosen = append(chosen, &m)
		}
	}
	if chosen != nil {
		return chosen, nil
	}
	// The sheet's word stands, unless the file plainly says that it holds another of the usual three.
	m := *matrices[0]
	contradicted := (IsUsual(m.Modality) || held[0] == ATAC) && IsUsual(entry.Modality)
	if len(matrices) == 1 && (entry.Element != "" || !contradicted) {
		m.Modality = entry.Modality
		return []*format.Matrix{&m}, nil
	}
	return nil, fault.Inputf("%s holds %s but no %s; correct the modality, or name the matrix in a column called element",
		entry.Path, strings.Join(held, " and "), entry.Modality)
}

// ModalityOf returns the modality that a matrix's file states, or else ATAC for peaks and RNA for anything else.
func ModalityOf(m *format.Matrix) string {
	if _, ok := genome.ParsePeaks(m.Features.Index[:min(m.Features.Len(), 1000)]); ok {
		return cmp.Or(m.Modality, ATAC)
	}
	return cmp.Or(m.Modality, RNA)
}

var usualModalities = []string{RNA, ATAC, Protein}

// IsUsual reports whether a modality has a normalisation of its own.
func IsUsual(modality string) bool { return slices.Contains(usualModalities, modality) }

// rank orders modalities, so that the order of a sheet's rows or of a file's matrices changes nothing.
func rank(modality string) int {
	if i := slices.Index(usualModalities, modality); i >= 0 {
		return i
	}
	return len(usualModalities)
}

func (p *Plan) listModalities() error {
	if reference := p.options.Reference; reference != nil {
		p.modalities = reference.Modalities
	} else if p.modalities == nil {
		p.modalities = p.ownModalities()
	}
	for _, s := range p.samples {
		for _, in := range s.inputs {
			if in.modality = p.modalityIndex(in.Modality); in.modality < 0 {
				p.notes.addf(in.path, "left out %s, which the reference lacks", in.Modality)
			}
		}
		s.inputs = slices.DeleteFunc(s.inputs, func(in *input) bool { return in.modality < 0 })
		if p.modalityIndex(ATAC) < 0 {
			s.fragments = ""
		}
		if len(s.inputs) == 0 && s.fragments == "" {
			return fault.Inputf("%s: batch %q has no counts of %s", p.path, s.name, strings.Join(modalityNames(p.modalities), " or "))
		}
		s.sortInputs()
	}
	return nil
}

func (s *sample) sortInputs() {
	slices.SortFunc(s.inputs, func(a, b *input) int { return a.modality - b.modality })
}

func (p *Plan) ownModalities() []Modality {
	var all []string
	for _, s := range p.samples {
		for _, in := range s.inputs {
			all = append(all, in.Modality)
		}
		if s.fragments != "" || p.peakLists != nil {
			all = append(all, ATAC)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	var modalities []Modality
	for _, name := range slices.Compact(all) {
		modalities = append(modalities, Modality{Name: name})
	}
	return modalities
}

func modalityNames(modalities []Modality) []string {
	list := make([]string, len(modalities))
	for i, modality := range modalities {
		list[i] = modality.Name
	}
	return list
}
