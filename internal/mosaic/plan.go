package mosaic

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/source"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// Options says how to read a sample sheet or a data file.
type Options struct {
	// BatchKey names a column of the inputs' cells by which they are split into batches.
	BatchKey string
	// Genes is a GTF or BED file, Links a table of linked features, and Cells a list of the cells to keep.
	Genes, Links, Cells string
	// Source overrules guesses about a lone data file, as a sheet's columns do for its files.
	Source source.Options
	// Apart allows batches that nothing connects, for jobs that do not integrate them.
	Apart bool
	// Reference, if set, lends its modalities, features and links. Other features are passed over.
	Reference *Mosaic
	// Reserved names further columns of cells that the job will write, so that those of the inputs give way.
	Reserved []string

	// extends is the mosaic to whose cells extra matrices are added.
	extends *Mosaic
}

// Plan is how the inputs become a [Mosaic]. It is made from names alone.
type Plan struct {
	options Options
	path    string
	files   []io.Closer
	paths   []string
	// onlySample, if set, names the one batch of the sheet that is opened.
	onlySample string

	columns    []string // the sheet's further columns
	samples    []*sample
	peakLists  []string
	genes      []genome.Gene
	modalities []Modality
	batches    []*plannedBatch
	links      []Links

	notes notes
	// problems are reasons not to integrate that do not stop the planning.
	problems []error
}

// sample is a batch of the sheet, before any splitting by a batch key.
type sample struct {
	name       string
	attributes []string
	inputs     []*input // by modality
	fragments  string
}

// input is one matrix of a file.
type input struct {
	*format.Matrix
	path     string
	modality int
	// columns gives the modality's feature for each of the matrix's own, or -1.
	columns []int32
}

// plannedBatch numbers a batch's cells, including those that will prove empty.
type plannedBatch struct {
	name       string
	attributes []string
	barcodes   []string
	parts      []*part // by modality
	excerpt    excerpt
}

// part is the share of an input that belongs to one batch.
type part struct {
	*input
	rows  []int32 // rising
	cells []int32 // the place in the batch of each of the rows
	file  string  // its name in the folder of counts
}

// NewPlan opens a sample sheet or a data file, and makes every check that needs
// no values. It reports what it guessed as notes. The caller must close the plan.
func NewPlan(ctx context.Context, path string, options Options) (*Plan, error) {
	defer progress.Begin(ctx, "plan", 0).End()
	p, err := newPlan(ctx, path, options)
	if err != nil {
		return nil, err
	}
	if p.notes.report(ctx); len(p.problems) > 0 {
		p.Close()
		return nil, p.problems[0]
	}
	return p, nil
}

// newPlan returns a plan even if it has problems.
func newPlan(ctx context.Context, path string, options Options) (*Plan, error) {
	p := &Plan{options: options, path: path}
	if err := takeSteps(ctx, p.openInputs, p.readGenes, p.joinFeatures, p.recountFragments, p.pairCells, p.keepListedCells, p.linkFeatures); err != nil {
		p.Close()
		return nil, err
	}
	if options.needsConnection() {
		if err := p.outline().checkConnected(); err != nil {
			p.problems = append(p.problems, fault.Inputf("%s: %w", path, err))
		}
	}
	p.nameFiles()
	p.noteRenamedColumns()
	return p, nil
}

func takeSteps(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) needsConnection() bool { return !o.Apart && o.Reference == nil && o.extends == nil }

// Close closes the inputs.
func (p *Plan) Close() {
	closeAll(p.files)
	p.files = nil
}

// closeAll is for files that were only read, whose closing cannot lose anything.
func closeAll(files []io.Closer) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Batches returns the names of the batches, in order.
func (p *Plan) Batches() []string {
	batches := make([]string, len(p.batches))
	for i, batch := range p.batches {
		batches[i] = batch.name
	}
	return batches
}

// Inputs returns the path of everything that the plan reads.
func (p *Plan) Inputs() []string {
	var paths []string
	for _, path := range slices.Concat([]string{p.path}, p.paths, []string{p.options.Genes, p.options.Links, p.options.Cells}) {
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// inputsOf returns a modality's inputs, in the sheet's order.
func (p *Plan) inputsOf(modality int) []*input {
	var inputs []*input
	for _, s := range p.samples {
		if in := s.input(modality); in != nil {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (s *sample) input(modality int) *input {
	if i := slices.IndexFunc(s.inputs, func(in *input) bool { return in.modality == modality }); i >= 0 {
		return s.inputs[i]
	}
	return nil
}

func (p *Plan) modalityIndex(name string) int {
	return (&Mosaic{Modalities: p.modalities}).ModalityIndex(name)
}

// outline returns the mosaic as far as names tell: without values or a table of cells.
func (p *Plan) outline() *Mosaic {
	m := &Mosaic{Modalities: p.modalities, Links: p.links}
	measured := map[*input][]bool{}
	first := 0
	for i, batch := range p.batches {
		m.Batches = append(m.Batches, Batch{batch.name, first, first + len(batch.barcodes)})
		for _, part := range batch.parts {
			if measured[part.input] == nil {
				measured[part.input] = marked(part.columns, len(p.modalities[part.modality].Features))
			}
			cells := slices.Clone(part.cells)
			slices.Sort(cells)
			for row := range cells {
				cells[row] += int32(first)
			}
			m.Matrices = append(m.Matrices, &Matrix{Batch: i, Modality: part.modality, Scale: part.Scale, Cells: cells, Measured: measured[part.input]})
		}
		first += len(batch.barcodes)
	}
	return m
}

// marked returns n flags, set at the places that are not negative.
func marked(places []int32, n int) []bool {
	flags := make([]bool, n)
	for _, place := range places {
		if place >= 0 {
			flags[place] = true
		}
	}
	return flags
}

func countTrue(flags []bool) int {
	n := 0
	for _, flag := range flags {
		if flag {
			n++
		}
	}
	return n
}

// where returns the places in [0, n) that keep accepts.
func where(n int, keep func(i int) bool) []int32 {
	var places []int32
	for i := range n {
		if keep(i) {
			places = append(places, int32(i))
		}
	}
	return places
}
