package quality

import (
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// humanMitoIDs are Ensembl's ids of the 13 mitochondrial proteins, for data that has no symbols.
var humanMitoIDs = strings.Fields(`
	ENSG00000198888 ENSG00000198763 ENSG00000198804 ENSG00000198712 ENSG00000228253 ENSG00000198899 ENSG00000198938
	ENSG00000198840 ENSG00000212907 ENSG00000198886 ENSG00000198786 ENSG00000198695 ENSG00000198727`)

// isMito recognises MT-CO1, mt-Co1, the fly's mt:CoI and R's MT.CO1, also after a genome's name as in GRCh38_MT-CO1.
func isMito(gene string) bool {
	gene = gene[strings.LastIndexByte(gene, '_')+1:]
	if len(gene) > 3 && strings.EqualFold(gene[:2], "mt") {
		return strings.ContainsRune("-:.", rune(gene[2]))
	}
	id, _, _ := strings.Cut(gene, ".")
	return slices.Contains(humanMitoIDs, id)
}

// mitoGenes marks the measured mitochondrial genes, or returns nil if there are none.
func mitoGenes(modality mosaic.Modality, x *mosaic.Matrix) (marks []bool) {
	if modality.Name != mosaic.RNA {
		return nil
	}
	for feature, name := range modality.Features {
		if x.Measured[feature] && isMito(name) {
			if marks == nil {
				marks = make([]bool, len(modality.Features))
			}
			marks[feature] = true
		}
	}
	return marks
}

// setShares writes, for each row of a block, the share of its counts in the marked columns.
func setShares(shares []float64, depths []float32, marks []bool, block *linalg.CSR) {
	for row := range block.Rows {
		columns, values := block.Row(row)
		var sum float32
		for i, column := range columns {
			if marks[column] {
				sum += values[i]
			}
		}
		shares[row] = float64(sum / depths[row])
	}
}
