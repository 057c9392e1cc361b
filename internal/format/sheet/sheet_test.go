package sheet_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/sheet"
)

// save writes a file beside the data files a.h5 and runs/b.h5, and returns its path.
func save(t *testing.T, content string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "table.csv")
	err := errors.Join(os.Mkdir(filepath.Join(dir, "runs"), 0o777), os.WriteFile(path, []byte(content), 0o666),
		os.WriteFile(filepath.Join(dir, "a.h5"), nil, 0o666), os.WriteFile(filepath.Join(dir, "runs", "b.h5"), nil, 0o666))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

const clean = "batch,modality,path,condition\n007,rna,a.h5,healthy\n007,adt,a.h5,healthy\n'=b,atac,runs/b.h5,\n"

func TestSheetsAsTyped(t *testing.T) {
	for name, content := range map[string]string{
		"clean":          clean,
		"other words":    "Sample;Assay;File;condition\n007;Gene Expression;a.h5;healthy\n007;Protein;a.h5;healthy\n=b;ATAC;runs\\b.h5\n",
		"rows apart":     "path,condition,batch,modality,notes\na.h5,,007,rna\nruns/b.h5,,=b,atac\n./a.h5,healthy,007,adt\n",
		"with comments":  "# the study\n#batch,modality,path,condition\n007,rna,a.h5,healthy\n#old,rna,gone.h5\n007,adt,a.h5\n=b,atac,runs/b.h5\n",
		"with row names": "\"\",batch,modality,path,condition\n1,007,rna,a.h5,healthy\n2,007,adt,a.h5,healthy\n3,=b,atac,runs/b.h5,\n",
	} {
		path := save(t, content)
		s, err := sheet.Read(path)
		if err != nil || !sheet.Is(path) {
			t.Errorf("%s: is no sheet: %v", name, err)
			continue
		}
		var got strings.Builder
		if err := s.Write(&got, filepath.Dir(path)); err != nil || got.String() != clean {
			t.Errorf("%s: got\n%s%v", name, got.String(), err)
		}
	}
}

func TestBadSheetsNameTheCause(t *testing.T) {
	const header = "batch,modality,path,dose\n"
	for content, want := range map[string]string{
		"a,rna,a.h5\n":                          "no header",
		"batch,modality,where\na,rna,a.h5\n":    `no column "path"`,
		"batch,modality,path,Path\n":            `two columns are called "Path"`,
		header:                                  "no files",
		header + "a,rna,gone.h5\n":              "gone.h5 does not exist",
		header + "a,rna,a.h5\n,adt,a.h5\n":      "line 3: the row has no batch",
		header + "a,rna,a.h5\na,RNA,a.h5\n":     "already has its rna on line 2",
		header + "a,rna,a.h5\nA,adt,a.h5\n":     "only in case",
		header + "a,rna,a.h5,1\na,adt,a.h5,2\n": `dose is "2" here but "1"`,
		header + "a,rna,a.h5,1,5\n":             `"5" has no heading`,
		header + "a,rna,a.h5,\xb5g\n":           "not UTF-8",
		header + strings.Repeat("a,b,c\n", 1e5): "limit",
	} {
		path := save(t, content)
		if _, err := sheet.Read(path); !sheet.Is(path) || !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

func TestCountsAreNoSheet(t *testing.T) {
	for _, content := range []string{"gene,c1,c2\nACTB,1,2\n", "cell,gene,count,batch\nc1,ACTB,1,a\n", "\x89HDF\r\n\x1a\n\x00\nbatch,path"} {
		if sheet.Is(save(t, content)) {
			t.Errorf("%q was taken for a sheet", content)
		}
	}
}

func TestLinksAsTyped(t *testing.T) {
	want := &sheet.Links{Modalities: [2]int{0, 1}, Features: [2][]string{{"A", "B"}, {"chr1:1-2", "chr1:5-9"}}}
	for _, content := range []string{
		"atac\trna\nchr1:1-2\tA\nchr1:5-9\tB\n",
		"Links\n\nRNA;score;ATAC\nA;0,5;chr1:1-2\n;;chr2:1-2\nB;1,5;chr1:5-9\n",
		"\"peak\" \"gene\"\n\"1\" \"chr1:1-2\" \"A\"\n\"2\" \"chr1:5-9\" \"B\"\n",
	} {
		if got, err := sheet.ReadLinks(save(t, content), []string{"rna", "atac"}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", content, got, err)
		}
	}
}

func TestCellListsAsTyped(t *testing.T) {
	for batch, lists := range map[string][]string{
		"":  {"c1\nc2\n", "Barcode,Cluster\nc1,3\nc2,4\n", "\"\",\"x\"\n\"1\",\"c1\"\n\"2\",\"c2\"\n", ",leiden\nc1,0\nc2,0\n", "c1,T\nc2,B\n"},
		"a": {"batch\tbarcode\na\tc1\na\tc2\n", "a,c1\na,c2\n", ",batch\nc1,a\nc2,a\n"},
	} {
		for _, content := range lists {
			got, err := sheet.ReadCells(save(t, content), []string{"a"})
			if want := []sheet.Cell{{Batch: batch, Barcode: "c1"}, {Batch: batch, Barcode: "c2"}}; err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %v, %v", content, got, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, "atac\trna\nchr1:1-2\tA\n", "batch,barcode\na,c1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, content)
		sheet.Is(path)
		_, sheetErr := sheet.Read(path)
		_, linksErr := sheet.ReadLinks(path, []string{"rna", "atac", "adt"})
		_, cellsErr := sheet.ReadCells(path, []string{"a"})
		for _, err := range []error{sheetErr, linksErr, cellsErr} {
			if err != nil && !errors.Is(err, fault.ErrInput) {
				t.Fatal(err)
			}
		}
	})
}
