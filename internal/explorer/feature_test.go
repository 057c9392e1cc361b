package explorer

import (
	"fmt"
	"testing"

	"github.com/scmosaic/scmosaic/internal/mosaic"
)

func TestFindPutsTheClosestNameFirst(t *testing.T) {
	f := newFinder(&mosaic.Mosaic{Modalities: []mosaic.Modality{
		{Name: "rna", Features: []string{"PDCD4", "CD40LG", "CD4"}, IDs: []string{"ENSG1", "ENSG2", "ENSG3"}},
		{Name: "adt", Features: []string{"CD45", "CD8", "Cd4"}},
	}})
	for query, want := range map[string]string{
		"cd4":   "[{rna CD4} {adt Cd4} {adt CD45} {rna CD40LG} {rna PDCD4}]",
		"Cd4":   "[{adt Cd4} {rna CD4} {adt CD45} {rna CD40LG} {rna PDCD4}]",
		"ensg2": "[{rna CD40LG}]",
		".*":    "[]",
	} {
		if got := fmt.Sprint(f.find(query)); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}
