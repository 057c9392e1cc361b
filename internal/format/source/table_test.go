package source

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/scmosaic/scmosaic/internal/format"
)

const (
	cellNames = "AAACCTGA-1,CCGTACGT-1,TTTGGTCA-1\n"
	geneRows  = "CD3E,1,0,0\nMS4A1,0,2,0\nLYZ,0,0,5\nRPL10,30,41,0\n"
	wide      = "gene," + cellNames + geneRows
	long      = "CD3E,AAACCTGA-1,1\nMS4A1,CCGTACGT-1,2\nLYZ,TTTGGTCA-1,5\nRPL10,AAACCTGA-1,30\nRPL10,CCGTACGT-1,41\n"
)

func tableOf(t testing.TB, text string) string {
	return filepath.Join(folderOf(t, files{"counts.txt": text}), "counts.txt")
}

func workbook(t testing.TB, text string) string {
	book := excelize.NewFile()
	for i, line := range strings.Split(text, "\n") {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("B", i+2), new(strings.Split(line, ","))); err != nil {
			t.Fatal(err)
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func tables(t testing.TB) map[string]string {
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(wide) }
	return map[string]string{
		"plain":            wide,
		"zipped":           zipped(wide),
		"workbook":         workbook(t, "Counts\n"+wide),
		"header one short": cellNames + geneRows,
		"empty corner":     "," + cellNames + geneRows,
		"cells as rows":    ",CD3E,MS4A1,LYZ,RPL10\nAAACCTGA-1,1,0,0,30\nCCGTACGT-1,0,2,0,41\nTTTGGTCA-1,0,0,5,0",
		"from Windows":     "\ufeff" + replaced(",", ";", "\n", "\r\n"),
		"from an old Mac":  replaced("\n", "\r"),
		"tabs, trailing":   replaced(",", "\t", "\n", "\t\n"),
		"aligned":          replaced(",", "   "),
		"quoted":           `"` + replaced(",", `", "`, "\n", "\"\n\"") + `"`,
		"title and gaps":   "Counts of donor 1,,,\n# made by hand\n\n" + replaced("LYZ", ",,,\nLYZ") + "Total,31,43,5\n",
		"decimal points":   replaced(",1,", ",1.0,", "30", "3e1"),
		"decimal commas":   replaced(",1,", ";1,0;", ",", ";"),
		"row numbers":      ",gene," + cellNames + "0,CD3E,1,0,0\n1,MS4A1,0,2,0\n2,LYZ,0,0,5\n3,RPL10,30,41,0\n",
		"ids and lengths": "Geneid,symbol,Length," + cellNames + strings.NewReplacer("CD3E", "ENSG00000000001,CD3E,900", "MS4A1", "ENSG00000000002,MS4A1,800",
			"LYZ", "ENSG00000000003,LYZ,700", "RPL10", "ENSG00000000004,RPL10,600").Replace(geneRows),
		"names last, remarks": "AAACCTGA-1,CCGTACGT-1,TTTGGTCA-1,gene,remarks\n1,0,0,CD3E\n0,2,0,MS4A1,checked\n0,0,5,LYZ\n30,41,0,RPL10\n",
		"long, count first":   "count,gene,cell\n" + regexp.MustCompile(`(.*),(\d+)\n`).ReplaceAllString(long, "$2,$1\n"),
		"long":                "gene,cell,count\n" + long,
		"long, no header":     long,
	}
}

func TestTables(t *testing.T) {
	for name, text := range tables(t) {
		t.Run(name, func(t *testing.T) {
			if m := expect(t, tableOf(t, text), Options{}, rna); m.Scale != format.Counts || m.Features.Len() != 4 {
				t.Errorf("got %v of %q", m.Scale, m.Features.Index)
			}
		})
	}
}

func TestRepeatedNamesStayApart(t *testing.T) {
	expect(t, tableOf(t, "gene,a,a\n1-Mar,1,2\n1-Mar,3,0\n"), Options{}, "a 1-Mar 1; a 1-Mar 3; a 1-Mar 2")
}

func TestAmbiguousOrientation(t *testing.T) {
	path := tableOf(t, ",a,b\nx,1,0\ny,2,3\n")
	expectRefusal(t, path, Options{}, "orientation")
	expect(t, path, Options{Orientation: "cells"}, "x a 1; y a 2; y b 3")
	expect(t, path, Options{Orientation: "features"}, "a x 1; a y 2; b y 3")
}

func TestLongTableWithSeveralMeasures(t *testing.T) {
	path := tableOf(t, "Cell_Index,Gene,Reads,Molecules\n17,CD3E,40,4\n23,LYZ,90,7\n")
	expectRefusal(t, path, Options{}, `["Reads" "Molecules"]`)
	expect(t, path, Options{Element: "Molecules"}, "17 CD3E 4; 23 LYZ 7")
}

func TestMissingValuesArePassedOn(t *testing.T) {
	expect(t, tableOf(t, strings.Replace(wide, ",5", ",NA", 1)), Options{}, strings.Replace(rna, "LYZ 5", "LYZ NaN", 1))
}

func TestBadTables(t *testing.T) {
	for cause, text := range map[string]string{
		"line 5: has no value":        strings.TrimSuffix(wide, ",0\n"),
		"line 3: has no value":        strings.Replace(wide, ",2,", ",,", 1),
		`line 3: "two"`:               strings.Replace(wide, ",2,", ",two,", 1),
		"line 4: has more than the 4": strings.Replace(wide, "LYZ", "LYZ,2", 1),
		"add a column of names":       cellNames + "1,0,0\n0,2,0\n0,0,5\n",
		"line 4: has no name":         strings.Replace(wide, "LYZ", "", 1),
		"add a header":                geneRows,
		"in the thousands":            strings.Replace(wide, "41", `"1,041"`, 1),
		"not UTF-8":                   strings.Replace(wide, "LYZ", "IFN-\xe3", 1),
		"describes cells":             "cell,depth,type\nAAACCTGA-1,500,T\nCCGTACGT-1,600,B\n",
	} {
		expectRefusal(t, tableOf(t, text), Options{}, cause)
	}
}
