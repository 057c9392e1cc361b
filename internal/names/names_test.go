package names_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/names"
)

func TestFind(t *testing.T) {
	genes := []string{"ACTB", "HLA-A", "SEPTIN2", "MARC1", "MARCH1", "MARCHF3", "Abc", "ABC", "ENSG00000000009.2"}
	ids := append([]string{"ENSG00000000001.5"}, make([]string, len(genes)-1)...)
	antibodies := []string{"CD3", "CD4-1", "CD4-2", "PD-1_TotalSeqB", "CD117(c-kit)", "CD8_TotalSeqA", "CD8_TotalSeqB"}
	features := map[string][]string{"rna": genes, "adt": antibodies, "atac": {"chr1:10-20"}}
	for _, c := range []struct {
		modality, query, want string
		rule                  names.Rule
	}{
		{"rna", "ABC", "ABC", names.Exact},
		{"rna", "abc", "", names.None},
		{"rna", "Actb", "ACTB", names.Case},
		{"rna", "ENSG00000000001", "ACTB", names.ByID},
		{"rna", "ENSG00000000001.6_PAR_Y", "", names.None},
		{"rna", "ENSG00000000009.3", "ENSG00000000009.2", names.ByID},
		{"rna", "HLA.A", "HLA-A", names.Spelling},
		{"rna", "2-Sep", "SEPTIN2", names.Date},
		{"rna", "Sep-02", "SEPTIN2", names.Date},
		{"rna", "2021-03-03 00:00:00", "MARCHF3", names.Date},
		{"rna", "1-Mar", "", names.None},
		{"rna", "MARC3", "", names.None},
		{"rna", "", "", names.None},
		{"atac", "1_10_20", "chr1:10-20", names.Interval},
		{"adt", "cd3", "CD3", names.Case},
		{"adt", "adt_CD3-ACGTACGTACGTACG", "CD3", names.Antibody},
		{"adt", "Hu.CD3", "CD3", names.Antibody},
		{"adt", "PD1", "PD-1_TotalSeqB", names.Antibody},
		{"adt", "cd117", "CD117(c-kit)", names.Antibody},
		{"adt", "cd4.2", "CD4-2", names.Spelling},
		{"adt", "CD41", "", names.None},
		{"adt", "CD8", "", names.None},
	} {
		index := names.NewIndex(c.modality, features[c.modality], map[string][]string{"rna": ids}[c.modality])
		if i, rule := index.Find(c.query); i != slices.Index(features[c.modality], c.want) || rule != c.rule {
			t.Errorf("%q found feature %d by rule %d, want %q by %d", c.query, i, rule, c.want, c.rule)
		}
	}
}

func TestIsControl(t *testing.T) {
	controls := []string{"IgG1_control_TotalSeqB", "Mouse IgG2a, κ isotype Ctrl", "Rat-IgG2b", "Rat-IgG1-1", "IgG2a", "HTO_1", "HTO3", "Hashtag 10", "CMO301", "ArmenianHamsterIgG"}
	for _, name := range slices.Concat(controls, []string{"IgG", "IgG_Fc", "IgM", "CD3", "Notch1", "TIGIT", "CD275-1"}) {
		if got := names.IsControl(name); got != slices.Contains(controls, name) {
			t.Errorf("IsControl(%q) is %v", name, got)
		}
	}
}

func TestUniqueFollowsAnnData(t *testing.T) {
	if got, want := names.Unique([]string{"A", "A", "A-1", "A", "B"}), []string{"A", "A-2", "A-1", "A-3", "B"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func checkPair(t interface{ Fatalf(string, ...any) }, modality string, known, others []string) {
	known, others = names.Unique(known), names.Unique(others)
	matches := names.NewIndex(modality, known, nil).Pair(others, nil)
	taken := map[int32]bool{}
	for i, to := range matches.To {
		if same := slices.Index(known, others[i]); to >= 0 && taken[to] || same >= 0 && others[i] != "" && int(to) != same {
			t.Fatalf("%q were paired with %q as %v", others, known, matches.To)
		}
		taken[to] = true
	}
}

func TestPairIsOneToOneAndPrefersTheSameName(t *testing.T) {
	list := rapid.SliceOf(rapid.SampledFrom([]string{"CD3", "cd3", "CD3-1", "CD3.1", "CD3_TotalSeqB", "1-Mar", "MARCH1", "chr1:1-2", "1_1_2"}))
	rapid.Check(t, func(t *rapid.T) {
		checkPair(t, rapid.SampledFrom([]string{"rna", "adt", "atac"}).Draw(t, "modality"), list.Draw(t, "known"), list.Draw(t, "others"))
	})
}

func FuzzPair(f *testing.F) {
	f.Add("CD3,1-Mar,chr1:1-2,ENSG00000000001.2", "cd3_TotalSeqB,MARCH1,1_1_2,ENSG00000000001")
	f.Fuzz(func(t *testing.T, known, others string) {
		for _, modality := range []string{"rna", "adt", "atac"} {
			checkPair(t, modality, strings.Split(known, ","), strings.Split(others, ","))
		}
	})
}
