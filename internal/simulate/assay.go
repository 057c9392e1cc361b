package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// feature is a gene, a peak or an antibody. Its rate in a cell is
// base + induced * (the cell's activity of its programme).
type feature struct {
	name          string
	programme     programme
	base, induced float64
	gene          int // index of the linked gene, or -1
	place         interval
}

// interval is a stretch of the genome, 0-based and half open.
type interval struct {
	chromosome string
	start, end int
}

func (i interval) String() string { return fmt.Sprintf("%s:%d-%d", i.chromosome, i.start, i.end) }

// assay is a modality's features and how they are measured.
type assay struct {
	modality string
	features []feature
	// depth is the typical sum of a cell, and batchNoise the standard deviation
	// of a feature's log efficiency from batch to batch.
	depth, batchNoise float64
}

const (
	chromosomes = 22
	geneSpacing = 100_000
	geneLength  = 20_000
	peakWidth   = 800
	// typeGeneShare is the share of the unnamed genes that belong to a cell type's programme.
	typeGeneShare = 0.3
)

func logNormal(rng *rand.Rand, sigma float64) float64 { return math.Exp(sigma * rng.NormFloat64()) }

// typeProgramme draws one of the programmes that tell cell types apart.
func typeProgramme(rng *rand.Rand) programme {
	return tCell + programme(rng.IntN(int(interferon-tCell)))
}

// geneAssay returns the named genes, then unnamed ones up to the given number.
func geneAssay(rng *rand.Rand, genes int) *assay {
	var features []feature
	for p, names := range namedGenes {
		for name := range strings.FieldsSeq(names) {
			gene := feature{name: name, programme: programme(p), base: 0.04, induced: 3 * logNormal(rng, 0.4)}
			switch gene.programme {
			case housekeeping:
				gene.base = 0.02 * float64(genes) * logNormal(rng, 0.4)
			case mitochondria:
				gene.base = 0.006 * float64(genes) * logNormal(rng, 0.3)
				gene.induced = gene.base
			case interferon:
				gene.base, gene.induced = 0.3, 0.9*logNormal(rng, 0.2)
			}
			features = append(features, gene)
		}
	}
	for len(features) < genes {
		gene := feature{name: fmt.Sprintf("SIM%04d", len(features)), base: 0.35 * logNormal(rng, 1.2)}
		if rng.Float64() < typeGeneShare {
			gene.programme, gene.base, gene.induced = typeProgramme(rng), 0.1*logNormal(rng, 0.8), 0.7*logNormal(rng, 0.7)
		}
		features = append(features, gene)
	}
	for i := range features {
		start := (i/chromosomes + 1) * geneSpacing
		features[i].place = interval{fmt.Sprintf("chr%d", i%chromosomes+1), start, start + geneLength}
		if features[i].programme == mitochondria {
			features[i].place = interval{"chrM", 50 * i, 50*i + 40}
		}
	}
	return &assay{mosaic.RNA, features, 1.2 * float64(len(features)), 0.25}
}

// peakAssay gives each nuclear gene a peak at its start, one in its body and one too far
// away to be linked. As in real chromatin, only some of them follow the gene.
func peakAssay(rng *rand.Rand, genes *assay) *assay {
	var features []feature
	for first := range chromosomes {
		for g := first; g < len(genes.features); g += chromosomes {
			gene := genes.features[g]
			if gene.programme == mitochondria {
				continue
			}
			for _, offset := range []int{-peakWidth / 2, geneLength / 2, geneSpacing / 2} {
				start := gene.place.start + offset
				peak := feature{gene: g, base: 0.15 * logNormal(rng, 0.8), place: interval{gene.place.chromosome, start, start + peakWidth}}
				peak.name = peak.place.String()
				if offset > geneLength {
					peak.gene = -1
				}
				switch chance := rng.Float64(); {
				case gene.programme != housekeeping && chance < 0.8:
					peak.programme = gene.programme
				case chance < 0.1:
					peak.programme = typeProgramme(rng)
				}
				if peak.programme != housekeeping {
					peak.base, peak.induced = peak.base/4, 0.6*logNormal(rng, 0.5)
				}
				features = append(features, peak)
			}
		}
	}
	return &assay{mosaic.ATAC, features, 0.25 * float64(len(features)), 0.2}
}

// proteinAssay gives every antibody a background, as unspecific binding does.
func proteinAssay(rng *rand.Rand, genes *assay) *assay {
	var features []feature
	for _, antibody := range antibodies {
		protein := feature{name: antibody.name, base: logNormal(rng, 0.4)}
		protein.gene = slices.IndexFunc(genes.features, func(gene feature) bool { return gene.name == antibody.gene })
		if protein.gene >= 0 {
			protein.programme, protein.induced = genes.features[protein.gene].programme, 15*logNormal(rng, 0.4)
		}
		features = append(features, protein)
	}
	return &assay{mosaic.Protein, features, 500, 0.3}
}

// geneID makes up an id in Ensembl's style, from a range that no real gene has.
func geneID(gene int) string { return fmt.Sprintf("ENSG9%010d", gene) }

// describe returns the assay's features as a mosaic lists them.
func (a *assay) describe() mosaic.Modality {
	modality := mosaic.Modality{Name: a.modality}
	for i, f := range a.features {
		modality.Features = append(modality.Features, f.name)
		modality.Control = append(modality.Control, f.name == isotypeControl)
		if a.modality == mosaic.RNA {
			modality.IDs = append(modality.IDs, geneID(i))
		}
	}
	return modality
}

// links returns the matrix that ties the assay's features to genes.
func (a *assay) links(genes int) *linalg.CSR {
	pairs := &linalg.CSR{}
	pairs.Reset(genes)
	for _, f := range a.features {
		if f.gene >= 0 {
			pairs.Add(int32(f.gene), 1)
		}
		pairs.EndRow()
	}
	return pairs
}
