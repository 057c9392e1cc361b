package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
)

// Kind is the command that a page reports on.
type Kind string

// The commands that write a report.
const (
	Integration Kind = "integrate"
	Annotation  Kind = "annotate"
	Mapping     Kind = "map"
)

const (
	scMoMaTPaper  = "Zhang Z, et al. scMoMaT jointly performs single cell mosaic integration and multi-modal bio-marker detection. Nat Commun 14, 384 (2023). doi:10.1038/s41467-023-36066-2"
	cellIDPaper   = "Cortal A, Martignetti L, Six E, Rausell A. Gene signature extraction and cell identity recognition at the single-cell level with Cell-ID. Nat Biotechnol 39, 1095–1102 (2021). doi:10.1038/s41587-021-00896-6"
	harmonyPaper  = "Korsunsky I, et al. Fast, sensitive and accurate integration of single-cell data with Harmony. Nat Methods 16, 1289–1296 (2019). doi:10.1038/s41592-019-0619-0"
	leidenPaper   = "Traag VA, Waltman L, van Eck NJ. From Louvain to Leiden: guaranteeing well-connected communities. Sci Rep 9, 5233 (2019). doi:10.1038/s41598-019-41695-z"
	umapPaper     = "McInnes L, Healy J, Melville J. UMAP: uniform manifold approximation and projection for dimension reduction. arXiv:1802.03426 (2018)."
	scrubletPaper = "Wolock SL, Lopez R, Klein AM. Scrublet: computational identification of cell doublets in single-cell transcriptomic data. Cell Syst 8, 281–291 (2019). doi:10.1016/j.cels.2018.11.005"
)

// paragraph is a text with numbered references.
type paragraph struct {
	sentences, references []string
}

func (p *paragraph) say(format string, args ...any) {
	p.sentences = append(p.sentences, fmt.Sprintf(format, args...))
}

func (p *paragraph) cite(paper string) string {
	if !slices.Contains(p.references, paper) {
		p.references = append(p.references, paper)
	}
	return fmt.Sprintf("[%d]", slices.Index(p.references, paper)+1)
}

// methods says what was done, in words fit for a paper.
func (s Subject) methods() (text string, references []string) {
	var p paragraph
	p.say("We analysed %s in %s (%s) with scmosaic %s.", counted(s.Mosaic.Len(), "cell", "cells"),
		counted(len(s.Mosaic.Batches), "batch", "batches"), strings.Join(s.measuredModalities(), ", "), s.Run.Version)
	if s.Kind == Integration && s.Obs.Column(quality.DoubletColumn) != nil {
		fate := "were kept, but took no part in fitting"
		if s.Run.Options["drop_flagged"] == true {
			fate = "had been removed"
		}
		p.say("Cells flagged within their batch for low depth, a high mitochondrial share or likeness to simulated doublets %s %s.", p.cite(scrubletPaper), fate)
	}
	switch s.Kind {
	case Integration:
		s.describeIntegration(&p)
	case Mapping:
		p.say("They were placed in a finished integration, which did not move, through its fitted model, which builds on scMoMaT %s, "+
			"and took their clusters, labels and UMAP %s coordinates from their nearest reference cells.", p.cite(scMoMaTPaper), p.cite(umapPaper))
	case Annotation:
		p.say("Cells were laid out by UMAP %s.", p.cite(umapPaper))
	}
	if s.Label != "" && s.Kind != Mapping {
		s.describeAnnotation(&p)
	}
	p.say("Markers were scored by a least-squares fit of group and batch effects to each feature's normalised values, in the cells that measured it %s.", p.cite(scMoMaTPaper))
	return strings.Join(p.sentences, " "), p.references
}

// measuredModalities leaves out those that mapped cells have only through their reference.
func (s Subject) measuredModalities() (names []string) {
	for i, modality := range s.Mosaic.Modalities {
		if len(s.Mosaic.OfModality(i)) > 0 {
			names = append(names, modality.Name)
		}
	}
	return names
}

func (s Subject) describeIntegration(p *paragraph) {
	if s.Run.Options["preset"] == "paper" {
		p.say("The matrices were prepared and tri-factorised as published for scMoMaT %s, and each cell's neighbours were divided among the batches in proportion to their sizes.", p.cite(scMoMaTPaper))
	} else {
		s.describeNormalization(p)
		p.say("In a scheme that builds on scMoMaT %s, each modality was factorised by probabilistic PCA, "+
			"with the features that a batch lacked treated as unknown.", p.cite(scMoMaTPaper))
		if len(s.Mosaic.Batches) > 1 {
			p.say("Batches were registered by their closest points, and then aligned on the cell states that they share, "+
				"using soft clusters as in Harmony %s.", p.cite(harmonyPaper))
		}
		if len(s.Mosaic.Modalities) > 1 {
			p.say("Modalities were joined by canonical correlation on cells measured in two of them or, failing those, cells matched by linked features.")
		}
	}
	resolution := ""
	if value, given := s.Run.Options["resolution"]; given {
		resolution = fmt.Sprintf(" at resolution %v", value)
	}
	p.say("The graph of nearest neighbours was divided into %s by the Leiden algorithm %s%s, and laid out by UMAP %s.",
		counted(len(s.Obs.Column(result.ClusterColumn).Levels), "cluster", "clusters"), p.cite(leidenPaper), resolution, p.cite(umapPaper))
}

func (s Subject) describeNormalization(p *paragraph) {
	for i, modality := range s.Mosaic.Modalities {
		matrices := s.Mosaic.OfModality(i)
		if slices.ContainsFunc(matrices, func(x *mosaic.Matrix) bool { return x.Scale != format.Counts }) {
			p.say("Values of %s that were already normalised were used as given.", modality.Name)
		}
		if !slices.ContainsFunc(matrices, func(x *mosaic.Matrix) bool { return x.Scale == format.Counts }) {
			continue
		}
		switch modality.Name {
		case mosaic.RNA:
			p.say("RNA counts were scaled to the median depth and log-transformed.")
		case mosaic.ATAC:
			p.say("ATAC counts were binarised and divided by the square root of the cell's relative depth.")
		case mosaic.Protein:
			p.say("Antibody counts were divided by the cell's geometric mean and log-transformed.")
		default:
			p.say("Counts of %s were scaled to the median depth and log-transformed.", modality.Name)
		}
	}
}

func (s Subject) describeAnnotation(p *paragraph) {
	against := "the given marker sets"
	if reference, _ := s.Run.Options["reference"].(string); reference != "" {
		against = "the signatures of a labelled reference"
	}
	if s.Run.Options["method"] == "cellid" {
		p.say("Each cell's Cell-ID signature %s was compared with %s by the hypergeometric test, and the best match "+
			"named the cell if its Benjamini–Hochberg adjusted p-value was under 0.01.", p.cite(cellIDPaper), against)
		return
	}
	p.say("Cells were named by an extension of Cell-ID %s that pools similar cells before comparing them with %s; "+
		"those without a match were left unassigned.", p.cite(cellIDPaper), against)
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine quotes arguments so that a POSIX shell reads them back unchanged.
func commandLine(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
