package impute

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

var genes = mosaic.Modality{Name: mosaic.RNA, Features: []string{"LYZ", "CD3E", "HLA-A", "MS4A1"}, IDs: []string{"ENSG00000090382", "", "", ""}}

func fileOf(t *testing.T, text string) []string {
	path := filepath.Join(t.TempDir(), "genes.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestFeatureListsAsUsersWriteThem(t *testing.T) {
	for _, list := range [][]string{
		{"HLA-A", "LYZ"},
		{"hla-a", " ENSG00000090382.3", "", "LYZ"},
		fileOf(t, "HLA-A\nLYZ\n"),
		fileOf(t, "\ufeffHLA.A\r\nXIST\r\nLYZ"),
		fileOf(t, "HLA-A, LYZ\n"),
		fileOf(t, "\"\",\"x\"\n\"1\",\"HLA-A\"\n\"2\",\"LYZ\"\n"),
		fileOf(t, "group\tmodality\tfeature\trank\n0\trna\tHLA-A\t1\n0\tadt\tCD14\t1\n1\trna\tLYZ\t1\n"),
	} {
		if got, err := ChooseFeatures(t.Context(), genes, list); err != nil || !slices.Equal(got, []int32{2, 0}) {
			t.Errorf("%q gave %v, %v", list, got, err)
		}
	}
}

func TestRefusedFeatureLists(t *testing.T) {
	for cause, list := range map[string][]string{
		`no rna feature "CD3"`: {"LYZ", "CD3"},
		"neither a file":       {"absent.txt"},
		"names no feature":     {" "},
		`look like "LYZ"`:      fileOf(t, "Xist\nTsix\n"),
	} {
		if _, err := ChooseFeatures(t.Context(), genes, list); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want bad input that says %q", err, cause)
		}
	}
}
