// Package simulate makes studies of blood cells whose truth is known, for the demo and for tests.
//
// A cell is a point on its type's continuum of gene programmes. Genes, peaks and antibodies all
// reflect that one state, through each batch's own efficiencies and Poisson sampling.
package simulate

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// Design says what to simulate.
type Design struct {
	Batches []Batch
	// Genes is the number of genes, 500 if zero. There are three peaks to a gene, and 27 antibodies.
	Genes int
	// Doublets and Dying are shares of the droplets.
	Doublets, Dying float64
	// Transitional is the share of cells that lean towards a related type, so that clusters touch as real ones do.
	Transitional float64
	Seed         uint64
}

// Batch is one donor's sample.
type Batch struct {
	Name string
	// Modalities holds any of mosaic.RNA, mosaic.ATAC and mosaic.Protein.
	Modalities []string
	Cells      int
	// Treated batches have the type [TreatedOnly] and more of the [TreatmentGenes].
	Treated bool
	// Lacks names the cell types that the batch does not have.
	Lacks []string
	// Unmeasured gives, by modality, the share of features that the batch does not have.
	Unmeasured map[string]float64
}

// Layout returns a design of clean, untreated batches named batch1, batch2 and so on.
// Each string lists a batch's modalities, as in Layout(300, "rna+atac", "rna", "atac").
func Layout(cellsPerBatch int, batches ...string) Design {
	var design Design
	for i, modalities := range batches {
		design.Batches = append(design.Batches, Batch{
			Name: fmt.Sprintf("batch%d", i+1), Modalities: strings.Split(modalities, "+"), Cells: cellsPerBatch,
		})
	}
	return design
}

// Trial returns the design of the demo: four healthy and four treated donors, measured by
// multiome, by CITE-seq or for RNA only, with doublets and dying cells among the droplets.
func Trial(cellsPerDonor int, seed uint64) Design {
	design := Layout(cellsPerDonor, "rna+atac", "rna+atac", "rna+adt", "rna", "rna+atac", "rna+adt", "rna+adt", "rna")
	design.Genes, design.Seed = 1200, seed
	design.Doublets, design.Dying, design.Transitional = 0.03, 0.02, 0.6
	for i := range design.Batches {
		donor := &design.Batches[i]
		donor.Name, donor.Treated = fmt.Sprintf("donor%d", i+1), i >= 4
		donor.Unmeasured = map[string]float64{mosaic.ATAC: 0.1}
	}
	return design
}

// Study is a simulated mosaic, held in memory, and the truth about it. Every matrix's Values
// is a *linalg.CSR. Peaks and antibodies are linked to genes whenever the mosaic has RNA.
type Study struct {
	*mosaic.Mosaic
	// Types is each cell's true type, as a column named cell_type. A doublet has its first cell's.
	Types          frame.Column
	Doublet, Dying []bool
	// Markers lists the marker genes of each type, in the order of Types.Levels.
	Markers [][]string

	design Design
	genes  *assay
	assays []*assay // one for each modality
}

// New simulates a study. The same design always gives the same study.
func New(design Design) *Study {
	rng := rand.New(rand.NewPCG(design.Seed, 0))
	genes := geneAssay(rng, cmp.Or(design.Genes, 500))
	s := &Study{Mosaic: &mosaic.Mosaic{}, Types: frame.Column{Name: "cell_type"}, design: design, genes: genes}
	s.addModalities(genes, peakAssay(rng, genes), proteinAssay(rng, genes))
	s.addTypes()

	droplets := make([][]droplet, len(design.Batches))
	for i, batch := range design.Batches {
		droplets[i] = drawDroplets(rng, design, batch)
		s.addBatch(batch, droplets[i])
	}
	s.describeCells(rng)
	parallel.For(len(s.Matrices), func(i int) {
		x := s.Matrices[i]
		s.fill(x, rand.New(rand.NewPCG(design.Seed, uint64(i+1))), droplets[x.Batch])
	})
	return s
}

// addModalities keeps the assays that some batch uses, and links them to the genes.
func (s *Study) addModalities(assays ...*assay) {
	for _, a := range assays {
		if !slices.ContainsFunc(s.design.Batches, func(b Batch) bool { return slices.Contains(b.Modalities, a.modality) }) {
			continue
		}
		if rna := s.ModalityIndex(mosaic.RNA); rna >= 0 {
			s.Links = append(s.Links, mosaic.Links{From: len(s.assays), To: rna, Pairs: a.links(len(s.genes.features))})
		}
		s.assays, s.Modalities = append(s.assays, a), append(s.Modalities, a.describe())
	}
}

func (s *Study) addTypes() {
	for _, kind := range cellTypes {
		var markers []string
		for _, p := range kind.markers {
			markers = append(markers, strings.Fields(namedGenes[p])...)
		}
		s.Types.Levels, s.Markers = append(s.Types.Levels, kind.name), append(s.Markers, markers)
	}
}

// addBatch records a batch's cells and its matrices, still without values.
func (s *Study) addBatch(batch Batch, droplets []droplet) {
	first := len(s.Doublet)
	var cells []int32
	for i, d := range droplets {
		cells = append(cells, int32(first+i))
		s.Types.Codes = append(s.Types.Codes, int32(d[0].kind))
		s.Doublet, s.Dying = append(s.Doublet, len(d) > 1), append(s.Dying, d[0].dying)
	}
	for modality, a := range s.assays {
		if slices.Contains(batch.Modalities, a.modality) {
			s.Matrices = append(s.Matrices, &mosaic.Matrix{Batch: len(s.Batches), Modality: modality, Cells: cells})
		}
	}
	s.Batches = append(s.Batches, mosaic.Batch{Name: batch.Name, First: first, End: first + len(droplets)})
}

// describeCells builds the table of cells, with barcodes like those of 10x Genomics.
func (s *Study) describeCells(rng *rand.Rand) {
	s.Cells = &frame.Frame{}
	var batches, barcodes, conditions []string
	for _, batch := range s.design.Batches {
		for _, barcode := range drawBarcodes(rng, batch.Cells) {
			s.Cells.Index = append(s.Cells.Index, batch.Name+"_"+barcode)
			batches, barcodes, conditions = append(batches, batch.Name), append(barcodes, barcode), append(conditions, batch.condition())
		}
	}
	s.Cells.Set(frame.Strings("batch", frame.Category, batches))
	s.Cells.Set(frame.Strings("barcode", frame.Text, barcodes))
	s.Cells.Set(frame.Strings("condition", frame.Category, conditions))
}

func (b Batch) condition() string {
	if b.Treated {
		return "treated"
	}
	return "healthy"
}

// drawBarcodes returns distinct barcodes in alphabetical order.
func drawBarcodes(rng *rand.Rand, n int) []string {
	barcodes := make([]string, n)
	for i := range barcodes {
		stride := (1 << 32) / uint64(n)
		number := uint64(i)*stride + rng.Uint64N(stride)
		var bases [16]byte
		for j := range bases {
			bases[j] = "ACGT"[number>>(30-2*j)&3]
		}
		barcodes[i] = string(bases[:]) + "-1"
	}
	return barcodes
}

// fill draws a matrix's counts.
func (s *Study) fill(x *mosaic.Matrix, rng *rand.Rand, droplets []droplet) {
	a := s.assays[x.Modality]
	for range a.features {
		x.Measured = append(x.Measured, rng.Float64() >= s.design.Batches[x.Batch].Unmeasured[a.modality])
	}
	counts := a.measure(rng, droplets, x.Measured)
	for row := range counts.Rows {
		_, values := counts.Row(row)
		var depth float32
		for _, value := range values {
			depth += value
		}
		x.Depth, x.Detected = append(x.Depth, depth), append(x.Detected, int32(len(values)))
	}
	x.Values = counts
}

// Counts returns the values of a study's matrix.
func Counts(x *mosaic.Matrix) *linalg.CSR { return x.Values.(*linalg.CSR) }
