package mosaic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

func TestPairing(t *testing.T) {
	const rna = "G | AAAACCCC-1 1 | GGGGTTTT-1 2"
	const paired = "rna: G | a/AAAACCCC-1 1 | a/GGGGTTTT-1 2\nadt: P | a/AAAACCCC-1 3 | a/GGGGTTTT-1 4"
	kinds := []kind{
		{
			name:  "one barcode in two batches",
			files: files{"a.rna.h5ad": "G | c 1", "b.rna.h5ad": "G | c 2"},
			want:  "rna: G | a/c 1 | b/c 2",
		}, {
			name:  "partly shared",
			files: files{"a.rna.h5ad": "G | c1 1 | c2 2", "a.adt.h5ad": "P | c3 5 | c2 6"},
			want:  "rna: G | a/c1 1 | a/c2 2\nadt: P | a/c2 6 | a/c3 5",
			says:  []string{"1 cells of adt are paired", "1 that lack it and 1 that have only it"},
		}, {
			name:  "suffixes that tell wells apart",
			files: files{"a.rna.h5ad": "G | AAAACCCC-1 1 | GGGGTTTT-1 2", "a.adt.h5ad": "P | AAAACCCC-1 3 | GGGGTTTT-2 4"},
			want:  "rna: G | a/AAAACCCC-1 1 | a/GGGGTTTT-1 2\nadt: P | a/AAAACCCC-1 3 | a/GGGGTTTT-2 4",
		}, {
			name:  "none shared",
			files: files{"a.rna.h5ad": "G | rna-1 1", "a.adt.h5ad": "P | adt-1 3"},
			says:  []string{"share no barcode", `"rna-1"`, `"adt-1"`, "a batch of its own"},
		}, {
			name:  "repeated in one matrix",
			files: files{"a.rna.h5ad": "G | c 1 | c 2", "a.adt.h5ad": "P | c 3 | c 4"},
			want:  "rna: G | a/c 1 | a/c-1 2\nadt: P | a/c 3 | a/c-1 4",
			says:  []string{"repeated barcodes"},
		}, {
			name:  "repeated and in another order",
			files: files{"a.rna.h5ad": "G | c 1 | c 2 | d 1", "a.adt.h5ad": "P | d 1 | c 3 | c 4"},
			says:  []string{`"c" more than once`, "--batch-key"},
		},
	}
	for _, spelling := range []string{"%s-1", "%s", "%s.1", "%s_1", "%s-2", "donor1_%s-1", "donor1#%s-1", "donor1:%sx"} {
		for _, recase := range []func(string) string{strings.Clone, strings.ToLower} {
			adt := fmt.Sprintf("P | "+spelling+" 4 | "+spelling+" 3", recase("GGGGTTTT"), recase("AAAACCCC"))
			kinds = append(kinds, kind{name: "reversed as " + spelling, files: files{"a.rna.h5ad": rna, "a.adt.h5ad": adt}, want: paired})
		}
	}
	check(t, kinds)
}

func TestValues(t *testing.T) {
	kinds := []kind{
		{
			name:  "fractional",
			files: files{"a.rna.h5ad": "G H | c1 0.5 100.25"},
			want:  "rna: G H | a/c1 0.5 100.25",
		}, {
			name:  "empty cells",
			files: files{"a.rna.h5ad": "G | c1 0 | c2 1 | c3 0", "a.adt.h5ad": "P | c1 0 | c2 0 | c3 2"},
			want:  "rna: G | a/c2 1\nadt: P | a/c3 2", options: mosaic.Options{Apart: true},
			says: []string{"left out 1 of 3 cells as empty", "1 cells have no rna counts"},
		}, {
			name:  "a barcode with only a hashtag",
			files: files{"a.rna.h5ad": "G | c1 1", "a.hto.h5ad": "S | c1 2 | c2 3"},
			want:  "rna: G | a/c1 1\nhto: S* | a/c1 2",
		}, {
			name:  "an empty batch",
			files: files{"a.rna.h5ad": "G | c1 1", "b.rna.h5ad": "G | c1 0"},
			says:  []string{"b.rna.h5ad", "no cell with any counts"},
		}, {
			name:  "a protein at zero",
			files: files{"a.adt.h5ad": "CD3 CD4 | c1 1 2", "b.adt.h5ad": "CD3 CD4 | c1 3 0 | c2 4 0"},
			want:  "adt: CD3 CD4 | a/c1 1 2 | b/c1 3 ? | b/c2 4 ?",
			says:  []string{"batch b", "unmeasured", "CD4"},
		}, {
			name:  "a gene at zero",
			files: files{"a.rna.h5ad": "G H | c1 1 0"},
			want:  "rna: G H | a/c1 1 0",
		}, {
			name:  "the only bridge at zero",
			files: files{"a.adt.h5ad": "CD3 CD4 | c1 1 2", "b.adt.h5ad": "CD4 CD8 | c1 0 1"},
			says:  []string{"nothing connects"},
		}, {
			name:  "only scaled values",
			files: files{"a.rna.h5ad": "G H | c1 -0.31 1.17 | c2 0.31 -1.17"},
			says:  []string{"a.rna.h5ad", "scaled"},
		},
	}
	for _, bad := range []string{"NaN", "+Inf", "-2"} {
		kinds = append(kinds, kind{
			name:  bad,
			files: files{"a.rna.h5ad": "A B C D E | c1 1 1 1 1 1 | c2 1 1 " + bad + " 1 1"},
			says:  []string{"a.rna.h5ad", `"c2"`, `"C"`, bad},
		})
	}
	check(t, kinds)
}

func TestLoggedValues(t *testing.T) {
	const logged = "G H | c1 0.693 1.609 | c2 2.197 1.099"
	files{"a.h5ad": logged, "samples.csv": "batch,modality,path,values\nguessed,rna,a.h5ad,\ntold,rna,a.h5ad,Counts\n"}.write(t)
	m, notes, err := open(t, "samples.csv", mosaic.Options{})
	must(t, err)
	if m.Matrices[0].Scale != format.Logged || m.Matrices[1].Scale != format.Counts || !strings.Contains(notes, "log-normalised") {
		t.Errorf("got the scales %v and %v, and the notes %s", m.Matrices[0].Scale, m.Matrices[1].Scale, notes)
	}
}

func TestBatchKey(t *testing.T) {
	donor := mosaic.Options{BatchKey: "donor"}
	check(t, []kind{
		{
			name:  "interleaved, with one barcode in both",
			files: files{"all.rna.h5ad": "G @donor | c1 1 y | c1 2 x | c2 3 y"}, options: donor,
			want: "rna: G | y/c1 1 | y/c2 3 | x/c1 2",
		}, {
			name:  "only one modality has the column",
			files: files{"all.rna.h5ad": "G @donor | c1 1 x | c2 2 y", "all.adt.h5ad": "P | c2 4 | c1 3"}, options: donor,
			want: "rna: G | x/c1 1 | y/c2 2\nadt: P | x/c1 3 | y/c2 4",
		}, {
			name:  "several files",
			files: files{"a.rna.h5ad": "G @donor | c1 1 x | c2 2 y", "b.rna.h5ad": "G | c1 3"}, options: donor,
			want: "rna: G | a_x/c1 1 | a_y/c2 2 | b/c1 3",
		}, {
			name:  "a modality padded with zeros",
			files: files{"all.rna.h5ad": "G @donor | c1 1 x | c2 2 y", "all.adt.h5ad": "P @donor | c1 3 x | c2 0 y"}, options: donor,
			want: "rna: G | x/c1 1 | y/c2 2\nadt: P | x/c1 3", says: []string{"batch y: left out its adt"},
		}, {
			name:  "no such column",
			files: files{"all.rna.h5ad": "G @patient | c1 1 x"}, options: donor,
			says: []string{`"donor"`, "patient"},
		},
	})
}

func TestListedCells(t *testing.T) {
	var kinds []kind
	add := func(name, list, want string, says ...string) {
		kinds = append(kinds, kind{name, files{
			"a.rna.h5ad": "G | c1 1 | c2 2 | c3 3", "a.adt.h5ad": "P | c3 6 | c1 4", "b.rna.h5ad": "G | c1 7 | c4 8", "cells.txt": list,
		}, mosaic.Options{Cells: "cells.txt"}, want, says})
	}
	const two = "rna: G | a/c3 3 | b/c1 7\nadt: P | a/c3 6"
	add("with batches", "label,barcode,batch\nT,c1,b\nB,c3,a\n", two, "kept 2 of 5")
	add("without a header", "b\tc1\na\tc3\n", two)
	add("by names in a result", "c1-b\nc3-a\nc9\n", two, `not in the data ("c9")`)
	add("all in one batch", "c3\nc2\n", "rna: G | a/c2 2 | a/c3 3\nadt: P | a/c3 6", "batch b: left out")
	add("ambiguous", "c1\n", "", `"c1" is in both`)
	add("of other data", "x1\nx2\n", "", `"x1"`, `"c1"`)
	check(t, kinds)
}

func TestColumnsOfCells(t *testing.T) {
	files{
		"samples.csv": "batch,modality,path,condition,leiden\na,rna,a1.h5ad,ill,k\na,adt,a2.h5ad,,\nb,rna,b.h5ad,,\n",
		"a1.h5ad":     "G @batch @type @counts | c1 1 old T 10 | c2 1 old B 20",
		"a2.h5ad":     "P @type @counts | c2 1 B 3 | c3 1 NK 4",
		"b.h5ad":      "G @condition | c1 1 own",
	}.write(t)
	m, notes, err := open(t, "samples.csv", mosaic.Options{})
	must(t, err)
	got := []string{strings.Join(m.Cells.Index, ",")}
	for _, column := range m.Cells.Columns {
		got = append(got, fmt.Sprintf("%s=%s,%s,%s,%s", column.Name, column.At(0), column.At(1), column.At(2), column.At(3)))
	}
	want := []string{
		"c1-a,c2-a,c3-a,c1-b", "batch=a,a,a,b", "barcode=c1,c2,c3,c1", "condition=ill,ill,ill,", "leiden_input=k,k,k,",
		"batch_input=old,old,,", "type=T,B,NK,", "counts_rna=10,20,,", "counts_adt=,3,4,", "condition_input=,,,own",
	}
	if !slices.Equal(got, want) || !strings.Contains(notes, "batch is kept as batch_input") {
		t.Errorf("got %q\nwant %q\nwith the notes %s", got, want, notes)
	}
}
