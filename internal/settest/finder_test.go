package settest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

var panel = []mosaic.Modality{
	{Name: mosaic.RNA, Features: []string{"CD4", "IL7R", "CCR7", "LYZ"}},
	{Name: mosaic.Protein, Features: []string{"CD3-1", "CD3-2", "CD4", "CD45RA"}},
	{Name: mosaic.ATAC, Features: []string{"chr1:100-200", "chr2:100-200"}},
}

func match(t *testing.T, members ...string) (*Collection, error) {
	return NewFinder(panel, []int{0, 1, 2}).Match(t.Context(), "sets.gmt", []geneset.Set{{Name: "T", Members: members}})
}

func TestMembersGoToTheModalityOfTheirSet(t *testing.T) {
	for members, want := range map[string]string{
		"CD4 Il7r XIST":      "{T [[0 1] [] []] 0 3}",
		"CD4 CD3 LYZ CD45RA": "{T [[3] [0 2 3] []] 1 4}",
		"chr2_100_200":       "{T [[] [] [1]] 2 1}",
	} {
		c, err := match(t, strings.Fields(members)...)
		if err != nil || fmt.Sprint(c.Sets[0]) != want {
			t.Errorf("%s: got %v, %v, want %s", members, c, err, want)
		}
	}
}

func TestNoMatchShowsBothSides(t *testing.T) {
	if _, err := match(t, "ENSG01"); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "ENSG01") || !strings.Contains(err.Error(), "IL7R") {
		t.Errorf("got %v", err)
	}
}

func TestOneAntibodyIsASetButOneGeneIsNot(t *testing.T) {
	for member, refusal := range map[string]string{"CD45RA": "<nil>", "LYZ": "T (1 of 1)"} {
		c, err := match(t, member)
		if err == nil {
			err = c.KeepSized(t.Context(), Sizes{Usual: 3})
		}
		if !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s: got %v, want %s", member, err, refusal)
		}
	}
}

func TestWithinRenumbersMembers(t *testing.T) {
	c, err := match(t, "CD4", "CCR7", "LYZ")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(c.Within([]mosaic.Modality{{Features: []string{"IL7R", "CCR7", "LYZ"}}, {}, {}}).Sets[0]); got != "{T [[1 2] [] []] 0 3}" {
		t.Errorf("got %s", got)
	}
}
