package geneset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func isGene(name string) bool { return strings.HasPrefix(name, "CD") }

// read returns the sets of a file's content, and the notes on it.
func read(name, content string, filter Filter) ([]Set, string, error) {
	t, err := table.Parse(name, []byte(content))
	if err != nil {
		return nil, "", err
	}
	f, err := parse(t, filter)
	if err != nil {
		return nil, "", err
	}
	sets, err := f.Sets(isGene)
	return sets, strings.Join(f.Notes, "\n"), err
}

// layouts all hold the same two sets.
var layouts = map[string]string{
	"plain.gmt":       "T\tT cells\tCD3\tCD2\tCD5\nB\thttps://example.org\tCD19\tCD22\n",
	"undescribed.gmt": "T\tCD3\tCD2\tCD5\nB\tCD19\tCD22\n",
	"repeats.gmt":     "# sets\nT\t\tCD3\tCD2\tCD3\t\nB\t\tCD19\tCD22\nT\t\tCD5\n",
	"long.csv":        "My markers\nCell Type;Gene\nT;CD3\nT;CD2\nB;CD19\n;CD22\nT;CD5\nT;NA\n",
	"spellings.csv":   "set,gene\nT,CD3\nT,CD2\nt,CD5\nB,CD19\nB.,CD22\n",
	"lists.csv":       "cell_name,markers\nT,\"CD3, [CD2, CD5]\"\nB,CD19;CD22\n",
	"pairs.tsv":       "T\tCD3\nT\tCD2\nT\tCD5\nB\tCD19\nB\tCD22\n",
	"reversed.tsv":    "CD3\tT\nCD2\tT\nCD5\tT\nCD19\tB\nCD22\tB\n",
	"columns.csv":     "T,B\nCD3,CD19\nCD2,CD22\nCD5,\n",
	"pandas.csv":      ",T,B\n0,CD3,CD19\n1,CD2,CD22\n2,CD5,\n",
	"rows.csv":        "T,CD3,CD2,CD5\nB,CD19,CD22\n",
	"seurat.tsv":      "avg_log2FC\tcluster\tgene\nr1\t2\tT\tCD3\nr2\t1,5\tT\tCD2\nr3\tNA\tT\tCD5\nr4\t-1\tT\tCD19\nr5\t3\tB\tCD19\nr6\tInf\tB\tCD22\n",
}

func TestEveryLayoutGivesTheSameSets(t *testing.T) {
	for name, content := range layouts {
		if sets, _, err := read(name, content, Filter{}); fmt.Sprint(sets) != "[{B [CD19 CD22]} {T [CD2 CD3 CD5]}]" {
			t.Errorf("%s: got %v, %v", name, sets, err)
		}
	}
}

func TestGuessesAreNoted(t *testing.T) {
	for name, words := range map[string]string{"undescribed.gmt": "read as members", "spellings.csv": `"t" as "T"`, "seurat.tsv": "left out 1 rows"} {
		if _, notes, _ := read(name, layouts[name], Filter{}); !strings.Contains(notes, words) {
			t.Errorf("%s: the notes %q lack %q", name, notes, words)
		}
	}
}

const database = "species\tofficial gene symbol\tcell type\torgan\nMm Hs\tCD3\tT\tBlood\nHs\tCD2\tT\tBlood\nMm\tCD5\tT\tBlood\nHs\tCD81\tHepatocytes\tLiver\n"

func TestSets(t *testing.T) {
	for _, c := range []struct {
		name, content string
		filter        Filter
		want          string
	}{
		{"genes.txt", "CD3\nCD2\n", Filter{}, "[{genes [CD2 CD3]}]"},
		{"signs.gmt", "CD4+\t\tCD4\nCD4-\t\tCD8\n", Filter{}, "[{CD4+ [CD4]} {CD4- [CD8]}]"},
		{"db.tsv", database, Filter{Species: "Mus musculus"}, "[{T [CD3 CD5]}]"},
		{"db.tsv", database, Filter{Species: "human", Tissues: []string{"blood"}}, "[{T [CD2 CD3]}]"},
	} {
		if sets, _, err := read(c.name, c.content, c.filter); fmt.Sprint(sets) != c.want {
			t.Errorf("%s, %v: got %v, %v, want %s", c.name, c.filter, sets, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		content string
		filter  Filter
		words   string
	}{
		{"# nothing\n", Filter{}, "holds no sets"},
		{"set,gene\n", Filter{}, "holds no sets"},
		{"CD1,CD2,CD3\nCD4,CD5,CD6\nCD7,CD8,CD9\n", Filter{}, "in each row"},
		{"cluster,gene,logFC\nT,CD3,(1.5)\n", Filter{}, `line 2: logFC is "(1.5)"`},
		{database, Filter{Tissues: []string{"Brain"}}, "it has Blood"},
		{database, Filter{Species: "mouse", Tissues: []string{"Liver"}}, "species and tissue together"},
		{"set,gene\nT,CD3\n", Filter{Species: "human"}, "leave out --species"},
	} {
		if _, _, err := read("sets.csv", c.content, c.filter); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q: got %v, want a refusal with %q", c.content, err, c.words)
		}
	}
}

func TestRealDatabases(t *testing.T) {
	sets := func(name string, filter Filter) map[string][]string {
		f, err := Read(testenv.Shared(t, "data/annotations/"+name), filter)
		if err != nil {
			t.Fatal(err)
		}
		list, err := f.Sets(isGene)
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string][]string{}
		for _, set := range list {
			byName[set.Name] = set.Members
		}
		return byName
	}
	download, gmt := sets("PanglaoDB_markers_27_Mar_2020.tsv", Filter{Species: "human"}), sets("panglaodb.human.gmt", Filter{})
	if len(gmt) != 178 || !maps.EqualFunc(download, gmt, slices.Equal) {
		t.Errorf("PanglaoDB's download has %d sets and its GMT %d; want the same 178", len(download), len(gmt))
	}
	blood := sets("cellmarker_v1.csv", Filter{Species: "human", Tissues: []string{"Peripheral blood"}})
	if b := blood["B cell"]; !slices.Contains(b, "MS4A1") || blood["Hepatocyte"] != nil {
		t.Errorf("CellMarker's blood has the B cell markers %v, and the hepatocyte markers %v", b, blood["Hepatocyte"])
	}
}

func FuzzRead(f *testing.F) {
	for name, content := range layouts {
		f.Add(content, isGMT(name), "")
	}
	f.Add(database, false, "human")
	f.Fuzz(func(t *testing.T, content string, gmt bool, species string) {
		sets, _, err := read(map[bool]string{true: "sets.gmt", false: "sets.txt"}[gmt], content, Filter{Species: species})
		if err != nil && !errors.Is(err, fault.ErrInput) || err == nil && len(sets) == 0 {
			t.Fatalf("got %d sets and %v", len(sets), err)
		}
		for i, set := range sets {
			if set.Name == "" || i > 0 && set.Name <= sets[i-1].Name || len(set.Members) == 0 || !slices.IsSorted(set.Members) || set.Members[0] == "" {
				t.Fatalf("read the set %q", set)
			}
		}
	})
}
