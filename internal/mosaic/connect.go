package mosaic

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

// Grid draws the batches by the modalities, with the cells x features of each matrix.
func (m *Mosaic) Grid() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintf(w, "batch\tcells\t%s\n", strings.Join(printable(modalityNames(m.Modalities)), "\t"))
	for i, name := range printable(m.batchNames()) {
		sizes := slices.Repeat([]string{"-"}, len(m.Modalities))
		for _, x := range m.OfBatch(i) {
			sizes[x.Modality] = fmt.Sprintf("%d x %d", len(x.Cells), countTrue(x.Measured))
		}
		_, _ = fmt.Fprintf(w, "%s\t%d\t%s\n", name, m.Batches[i].End-m.Batches[i].First, strings.Join(sizes, "\t"))
	}
	_ = w.Flush() // a strings.Builder does not fail
	return text.String()
}

// printable quotes the names that would upset a terminal or the columns.
func printable(list []string) []string {
	for i, name := range list {
		if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			list[i] = fmt.Sprintf("%q", name)
		}
	}
	return list
}

// checkConnected refuses a mosaic unless shared cells, shared features and links lead from each matrix to every other.
func (m *Mosaic) checkConnected() error {
	var reached, rest []*Matrix
	for _, x := range m.Matrices {
		if m.sharedFeatures(x, x) > 0 { // a matrix of nothing but controls takes no part
			rest = append(rest, x)
		}
	}
	if len(rest) == 0 {
		return fault.Inputf("there is nothing to integrate but controls and tags")
	}
	reached, rest = append(reached, rest[0]), rest[1:]
	for next := 0; next < len(reached) && len(rest) > 0; next++ {
		rest = slices.DeleteFunc(rest, func(x *Matrix) bool {
			tied := m.ties(reached[next], x)
			if tied {
				reached = append(reached, x)
			}
			return tied
		})
	}
	if len(rest) == 0 {
		return nil
	}
	return fault.Inputf("nothing connects %s to %s:\n\n%s\n%s", m.describe(rest), m.describe(reached), m.Grid(), m.remedy(reached, rest))
}

func (m *Mosaic) ties(a, b *Matrix) bool {
	if a.Modality == b.Modality {
		return enoughShared(m.sharedFeatures(a, b), min(countTrue(a.Measured), countTrue(b.Measured)))
	}
	return a.Batch == b.Batch && sharedCells(a, b) > 0 || m.linked(a, b) || m.linked(b, a)
}

// sharedFeatures counts the features, other than controls, that two matrices of one modality both measure.
func (m *Mosaic) sharedFeatures(a, b *Matrix) int {
	control, shared := m.Modalities[a.Modality].Control, 0
	for i, measured := range a.Measured {
		if measured && b.Measured[i] && !control[i] {
			shared++
		}
	}
	return shared
}

func sharedCells(a, b *Matrix) int {
	shared, rest := 0, b.Cells
	for _, cell := range a.Cells {
		for len(rest) > 0 && rest[0] < cell {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0] == cell {
			shared++
		}
	}
	return shared
}

func (m *Mosaic) linked(from, to *Matrix) bool {
	for _, links := range m.Links {
		if links.From != from.Modality || links.To != to.Modality {
			continue
		}
		for feature, measured := range from.Measured {
			targets, _ := links.Pairs.Row(feature)
			if measured && slices.ContainsFunc(targets, func(target int32) bool { return to.Measured[target] }) {
				return true
			}
		}
	}
	return false
}

func (m *Mosaic) describe(matrices []*Matrix) string {
	list := make([]string, len(matrices))
	for i, x := range matrices {
		list[i] = fmt.Sprintf("%s (%s)", m.Batches[x.Batch].Name, m.Modalities[x.Modality].Name)
	}
	return names.List(list, 4)
}

// remedy says what would connect two groups of matrices.
func (m *Mosaic) remedy(these, those []*Matrix) string {
	for _, a := range these {
		if i := slices.IndexFunc(those, func(b *Matrix) bool { return b.Modality == a.Modality }); i >= 0 {
			return fmt.Sprintf("Their %s features do not match: one side has %s, and the other %s. Name them alike, or add a batch that has some of each.",
				m.Modalities[a.Modality].Name, m.featureExamples(a), m.featureExamples(those[i]))
		}
	}
	a, b := m.Modalities[min(these[0].Modality, those[0].Modality)].Name, m.Modalities[max(these[0].Modality, those[0].Modality)].Name
	genes := ""
	if a == RNA && b == ATAC {
		genes = "give --genes (a GTF or BED file) to link peaks to genes, "
	}
	return fmt.Sprintf("To connect them, %sgive --links (a table with the columns %s and %s), or add a batch with both measured in the same cells.", genes, b, a)
}

func (m *Mosaic) featureExamples(x *Matrix) string {
	return names.Examples(linalg.Pick(m.Modalities[x.Modality].Features, where(len(x.Measured), func(i int) bool { return x.Measured[i] })))
}
