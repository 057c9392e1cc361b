package genome

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// Gene is a gene's body. ID and Type, such as "protein_coding", are empty for BED.
type Gene struct {
	Interval
	Name, ID, Type string
	Minus          bool // on the reverse strand
}

// Upstream is how far before a gene's start a peak is still linked to it (Zhang et al. 2023).
const Upstream = 2000

// WithPromoter returns the gene's body and the [Upstream] bases before its start.
func (g Gene) WithPromoter() Interval {
	if g.Minus {
		return Interval{g.Contig, g.Start, g.End + Upstream}
	}
	return Interval{g.Contig, g.Start - Upstream, g.End}
}

// ReadGenes reads the genes of a GTF, GFF3 or BED file, in the file's order.
// Where a GTF has no gene lines, as UCSC's do not, a gene spans all its parts.
func ReadGenes(path string) ([]Gene, error) {
	var genes []Gene
	var parts geneParts
	err := eachRecord(path, func(fields []string) error {
		if !isGTF(fields) {
			gene, err := parseBEDGene(fields)
			if err == nil {
				genes = append(genes, gene)
			}
			return err
		}
		whole := fields[2] == "gene" || fields[2] == "ncRNA_gene" || fields[2] == "pseudogene"
		if !whole && len(genes) > 0 {
			return nil
		}
		gene, err := parseGTFGene(fields, whole)
		switch {
		case err != nil || gene.Name == "":
		case whole:
			genes = append(genes, gene)
		default:
			parts.add(gene)
		}
		return err
	})
	if len(genes) == 0 {
		genes = parts.genes
	}
	if err == nil && len(genes) == 0 {
		err = fault.Inputf("%s names no genes; it needs gene_id or gene_name attributes", path)
	}
	return genes, err
}

// isGTF looks for the strand, which is the seventh field of GTF and a number in BED.
func isGTF(fields []string) bool {
	return len(fields) >= 9 && len(fields[6]) == 1 && strings.Contains("+-.?", fields[6])
}

func parseBEDGene(fields []string) (Gene, error) {
	body, err := parseBED(fields)
	if err != nil {
		return Gene{}, err
	}
	if len(fields) < 4 {
		return Gene{}, errors.New("a BED file of genes needs their names in its fourth column")
	}
	// The strand is the sixth field, or the fifth where the score was left out.
	return Gene{Interval: body, Name: strings.Clone(fields[3]), Minus: slices.Contains(fields[4:min(len(fields), 6)], "-")}, nil
}

func parseGTFGene(fields []string, whole bool) (Gene, error) {
	body, err := parseInterval(fields[0], fields[3], fields[4], 1)
	gene := Gene{Interval: body, Minus: fields[6] == "-"}
	var label string
	for attribute := range strings.SplitSeq(fields[8], ";") {
		attribute = strings.TrimSpace(attribute)
		cut := max(strings.IndexAny(attribute, " ="), 0)
		value := strings.Trim(attribute[cut:], ` ="`)
		switch attribute[:cut] {
		case "gene_id":
			gene.ID = strings.Clone(value)
		case "gene_name", "gene", "gene_symbol":
			gene.Name = strings.Clone(value)
		case "gene_type", "gene_biotype", "biotype":
			gene.Type = strings.Clone(value)
		case "Name":
			if whole {
				label = strings.Clone(value)
			}
		}
	}
	gene.Name = cmp.Or(gene.Name, label, gene.ID)
	return gene, err
}

// geneParts gathers transcripts and exons into genes.
type geneParts struct {
	genes  []Gene
	places map[Gene]int
}

func (p *geneParts) add(part Gene) {
	key := part
	key.Start, key.End = 0, 0
	if i, seen := p.places[key]; seen {
		p.genes[i].Start, p.genes[i].End = min(p.genes[i].Start, part.Start), max(p.genes[i].End, part.End)
		return
	}
	if p.places == nil {
		p.places = map[Gene]int{}
	}
	p.places[key] = len(p.genes)
	p.genes = append(p.genes, part)
}
