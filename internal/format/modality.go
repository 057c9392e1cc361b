package format

import "strings"

// TypeColumn is the column of [Matrix.Features] that holds Cell Ranger's feature types.
const TypeColumn = "feature_types"

var modalityOfName = map[string]string{
	"rna": "rna", "gex": "rna", "gene_expression": "rna",
	"atac": "atac", "peaks": "atac", "chromatin_accessibility": "atac",
	"adt": "adt", "antibody_capture": "adt", "prot": "adt", "protein": "adt", "proteins": "adt",
	"protein_expression": "adt", "cite": "adt",
	"crispr_guide_capture": "crispr", "multiplexing_capture": "multiplexing", "antigen_capture": "antigen",
}

// Modality returns our name for a feature type or a modality of a file, and
// whether it is a usual one. Any other is put in lower case, without spaces.
func Modality(name string) (modality string, usual bool) {
	name = strings.Join(strings.Fields(strings.ToLower(name)), "_")
	if modality, usual = modalityOfName[name]; usual {
		return modality, true
	}
	return name, false
}
