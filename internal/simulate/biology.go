package simulate

import "strings"

// programme is a group of features that a cell turns up together.
type programme int

const (
	housekeeping programme = iota // never turned up
	tCell
	helper
	naiveT
	memoryT
	killer
	cytotoxic
	naturalKiller
	bCell
	memoryB
	myeloid
	classical
	patrolling
	dendritic
	plasmacytoid
	secretory
	interferon   // the planted effect of treatment
	mitochondria // takes over in dying cells
	programmes
)

// namedGenes gives each programme its best-known genes, so that results read like real blood.
var namedGenes = [programmes]string{
	housekeeping:  "MALAT1 B2M ACTB TMSB4X EEF1A1 RPL13 RPL10 RPS27 RPS18 GAPDH",
	tCell:         "CD3D CD3E CD3G TRAC TRBC2 CD2 IL32 LCK",
	helper:        "CD4 IL7R CD40LG MAL LTB TRAT1",
	naiveT:        "CCR7 LEF1 TCF7 SELL NOSIP",
	memoryT:       "S100A4 ITGB1 AQP3 KLRB1 ANXA1",
	killer:        "CD8A CD8B GZMK LAG3 CRTAM DUSP2",
	cytotoxic:     "NKG7 CCL5 GZMA CST7 GZMH PRF1",
	naturalKiller: "GNLY KLRF1 KLRD1 NCAM1 SPON2 XCL1 XCL2 FGFBP2 CLIC3 SH2D1B",
	bCell:         "MS4A1 CD79A CD79B CD19 BANK1 PAX5 CD22 FCER2 IGHD TCL1A",
	memoryB:       "TNFRSF13B AIM2 CD27 COCH",
	myeloid:       "LYZ CST3 TYROBP AIF1 SPI1 ITGAX",
	classical:     "CD14 S100A8 S100A9 VCAN FCN1 S100A12 MS4A6A CD36",
	patrolling:    "FCGR3A MS4A7 CDKN1C LST1 CSF1R LILRB2 HES4 RHOC",
	dendritic:     "FCER1A CD1C CLEC10A ENHO FLT3 CD1E HLA-DQA1 NDRG2",
	plasmacytoid:  "LILRA4 CLEC4C IL3RA TCF4 SERPINF1 ITM2C PLD4 SCT DNASE1L3 LRRC26",
	secretory:     "MZB1 JCHAIN XBP1 TNFRSF17 DERL3 PRDM1 CD38 FKBP11 SEC11C IGHG1",
	interferon:    "ISG15 IFI6 MX1 IFIT1 IFIT3 OAS1 RSAD2 IFI44L LY6E ISG20 XAF1 OASL",
	mitochondria:  "MT-ND1 MT-ND2 MT-CO1 MT-CO2 MT-ATP6 MT-CO3 MT-ND4 MT-CYB",
}

// TreatmentGenes returns the genes that treatment turns up, in cells of every type.
func TreatmentGenes() []string { return strings.Fields(namedGenes[interferon]) }

// antibodies is the protein panel, with the gene behind each target.
var antibodies = []struct{ name, gene string }{
	{"CD3", "CD3E"}, {"CD2", "CD2"}, {"CD4", "CD4"}, {"CD127", "IL7R"}, {"CD197", "CCR7"},
	{"CD62L", "SELL"}, {"CD29", "ITGB1"}, {"CD161", "KLRB1"}, {"CD8", "CD8A"}, {"CD223", "LAG3"},
	{"CD56", "NCAM1"}, {"CD94", "KLRD1"}, {"CD19", "CD19"}, {"CD20", "MS4A1"}, {"CD27", "CD27"},
	{"CD11c", "ITGAX"}, {"CD14", "CD14"}, {"CD36", "CD36"}, {"CD16", "FCGR3A"}, {"CD115", "CSF1R"},
	{"CD1c", "CD1C"}, {"FceRIa", "FCER1A"}, {"CD123", "IL3RA"}, {"CD303", "CLEC4C"},
	{"CD38", "CD38"}, {"CD269", "TNFRSF17"}, {isotypeControl, ""},
}

const isotypeControl = "IgG1_isotype_control"

// activity says how far a cell has turned up each programme, from 0 to about 1.
type activity [programmes]float64

// cellType is a continuum: each cell lies somewhere on the line between two activities.
type cellType struct {
	name     string
	share    float64
	size     float64 // relative amount of RNA
	markers  []programme
	from, to activity
}

// relatives gives the types that shade into each other.
var relatives = map[string][]string{
	"CD4 T": {"CD8 T"}, "CD8 T": {"CD4 T", "NK"}, "NK": {"CD8 T"},
	"CD14 monocyte": {"CD16 monocyte", "Dendritic cell"}, "CD16 monocyte": {"CD14 monocyte"}, "Dendritic cell": {"CD14 monocyte"},
}

// TreatedOnly is the type that untreated batches lack.
const TreatedOnly = "Plasmablast"

var cellTypes = []cellType{
	{"CD4 T", 0.27, 0.9, []programme{tCell, helper},
		activity{tCell: 1, helper: 1, naiveT: 1}, activity{tCell: 1, helper: 1, memoryT: 1}},
	{"CD8 T", 0.15, 0.9, []programme{tCell, killer},
		activity{tCell: 1, killer: 1, naiveT: 0.4}, activity{tCell: 1, killer: 1, cytotoxic: 0.8, memoryT: 0.3}},
	{"NK", 0.10, 0.9, []programme{naturalKiller, cytotoxic},
		activity{naturalKiller: 1, cytotoxic: 0.5}, activity{naturalKiller: 1, cytotoxic: 1.2, patrolling: 0.1}},
	{"B", 0.13, 1, []programme{bCell, memoryB},
		activity{bCell: 1.1}, activity{bCell: 0.8, memoryB: 1}},
	{"CD14 monocyte", 0.20, 1.3, []programme{myeloid, classical},
		activity{myeloid: 1, classical: 1.3}, activity{myeloid: 1, classical: 0.6, patrolling: 0.12, dendritic: 0.08}},
	{"CD16 monocyte", 0.07, 1.3, []programme{myeloid, patrolling},
		activity{myeloid: 1, classical: 0.15, patrolling: 0.7}, activity{myeloid: 1, patrolling: 1.2}},
	{"Dendritic cell", 0.05, 1.5, []programme{myeloid, dendritic},
		activity{myeloid: 0.8, dendritic: 1.2}, activity{myeloid: 0.9, dendritic: 0.8, classical: 0.15}},
	{"pDC", 0.03, 1.2, []programme{plasmacytoid},
		activity{plasmacytoid: 1}, activity{plasmacytoid: 1, secretory: 0.1}},
	{TreatedOnly, 0.07, 1.8, []programme{secretory},
		activity{secretory: 0.8, bCell: 0.15, memoryB: 0.4}, activity{secretory: 1.3}},
}
