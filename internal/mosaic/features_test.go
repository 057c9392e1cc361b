package mosaic_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

const (
	id1, id2 = "ENSG00000000001", "ENSG00000000002"

	gtf = "chr1\tx\tgene\t5001\t6000\t.\t+\t.\tgene_id \"" + id1 + ".3\"; gene_name \"ACTB\";\n" +
		"chr1\tx\tgene\t20001\t21000\t.\t-\t.\tgene_id \"" + id2 + ".1\"; gene_name \"LYZ\";\n"
)

func TestFeatureNames(t *testing.T) {
	const symbols, joined = "ACTB LYZ | c 1 2", "rna: ACTB LYZ | a/c 1 2 | b/c 3 4"
	check(t, []kind{
		{
			name:  "partly shared",
			files: files{"a.rna.h5ad": symbols, "b.rna.h5ad": "CD4 ACTB | c 5 3"},
			want:  "rna: ACTB LYZ CD4 | a/c 1 2 ? | b/c 3 ? 5",
		}, {
			name:  "ids through a later batch's column",
			files: files{"a.rna.h5ad": id1 + ".7 " + id2 + ".2 | c 1 2", "b.rna.h5ad": "LYZ=" + id2 + " ACTB=" + id1 + " | c 4 3"},
			want:  joined, says: []string{"id column of b.rna.h5ad"},
		}, {
			name:  "ids through the GTF",
			files: files{"a.rna.h5ad": symbols, "b.rna.h5ad": id2 + " " + id1 + " | c 4 3", "g.gtf": gtf}, options: mosaic.Options{Genes: "g.gtf"},
			want: joined, says: []string{"through g.gtf"},
		}, {
			name:  "ids that nothing names",
			files: files{"a.rna.h5ad": symbols, "b.rna.h5ad": id1 + " | c 3"},
			says:  []string{id1, "ACTB", "--genes"},
		}, {
			name:  "a symbol that changed",
			files: files{"a.rna.h5ad": "ACTB=" + id1 + " LYZ=" + id2 + " | c 1 2", "b.rna.h5ad": "LYZ=" + id1 + " LZM=" + id2 + " | c 3 4"},
			want:  joined,
		}, {
			name:  "mouse against human",
			files: files{"a.rna.h5ad": symbols, "b.rna.h5ad": "Actb Lyz | c 3 4"},
			want:  joined, says: []string{"not orthology"},
		}, {
			name:  "repeated symbols",
			files: files{"a.rna.h5ad": "X=" + id1 + " X=" + id2 + " | c 1 2", "b.rna.h5ad": "X=" + id2 + " X=" + id1 + " | c 4 3"},
			want:  "rna: X X-1 | a/c 1 2 | b/c 3 4", says: []string{"repeated"},
		}, {
			name:  "dates",
			files: files{"a.rna.h5ad": "SEPT2 MARC1 MARCH1 | c 1 2 3", "b.rna.h5ad": "2-Sep 1-Mar 1-Mar | c 4 5 6"},
			want:  "rna: SEPT2 MARC1 MARCH1 1-Mar 1-Mar-1 | a/c 1 2 3 ? ? | b/c 4 ? ? 5 6", says: []string{"2-Sep = SEPT2"},
		}, {
			name:  "antibodies",
			files: files{"a.adt.h5ad": "CD3 CD4-1 CD8 | c 1 2 3", "b.adt.h5ad": "CD3_TotalSeqB CD41 cd8 | c 4 5 6"},
			want:  "adt: CD3 CD4-1 CD8 CD41 | a/c 1 2 3 ? | b/c 4 ? 6 5", says: []string{"CD3_TotalSeqB = CD3", "cd8 = CD8"},
		}, {
			name:  "controls and hashtags",
			files: files{"a.adt.h5ad": "CD3 IgG1_control Hashtag2 IgD | c 1 2 3 4", "a.hto.h5ad": "S1 | c 9"},
			want:  "adt: CD3 IgG1_control* Hashtag2* IgD | a/c 1 2 3 4\nhto: S1* | a/c 9", says: []string{"IgG1_control, Hashtag2"},
		}, {
			name:  "the wrong modality",
			files: files{"a.h5ad": "chr1:1-9 | c 1", "samples.csv": "batch,modality,path\na,rna,a.h5ad\n"},
			says:  []string{"line 2", "holds atac but no rna"},
		},
	})
}

func TestPeaks(t *testing.T) {
	const peaks = "chr1:100-200 chrUn_KI270302v1:500-900 | c 1 2"
	kinds := []kind{
		{
			name:  "their own sets",
			files: files{"a.atac.h5ad": "chr1:100-200 chr1:500-900 chr2:1-50 | c 1 2 3", "b.atac.h5ad": "1:150-260 1:480-600 1:700-950 1:2000-2100 | c 4 5 6 7"},
			want:  "atac: chr1:100-200 chr1:500-900 chr2:1-50 1:2000-2100 | a/c 1 2 3 ? | b/c 4 11 ? 7", says: []string{"3 of its 4 peaks"},
		}, {
			name:  "neighbours of one set",
			files: files{"a.atac.h5ad": "chr1:100-200 | c 1", "b.atac.h5ad": "chr1:100-200 chr1:150-300 | c 2 3"},
			want:  "atac: chr1:100-200 chr1:150-300 | a/c 1 ? | b/c 2 3",
		}, {
			name: "recounted from fragments",
			files: files{
				"a.h5ad": "chr1:100-200 | c 1", "b.h5ad": "chr1:110-190 chr1:500-900 | c 2 3",
				"a.tsv":       "chr1\t120\t180\tc\t1\nchr1\t130\t140\tother\t1\nchr1\t850\t950\tc\t1\n",
				"samples.csv": "batch,modality,path\na,atac,a.h5ad\na,fragments,a.tsv\nb,atac,b.h5ad\n",
			},
			want: "atac: chr1:100-200 chr1:500-900 | a/c 2 1 | b/c 2 3", says: []string{"from fragments"},
		}, {
			name: "fragments and a BED file",
			files: files{
				"a.h5ad": "G | c 5", "p.bed": "chr1\t100\t200\n", "a.tsv": "chr1\t120\t180\tc\t1\n",
				"samples.csv": "batch,modality,path\na,rna,a.h5ad\na,fragments,a.tsv\nall,peaks,p.bed\n",
			},
			want: "rna: G | a/c 5\natac: chr1:100-200 | a/c 2",
		}, {
			name:  "fragments without peaks",
			files: files{"a.tsv": "chr1\t120\t180\tc\t1\n", "samples.csv": "batch,modality,path\na,fragments,a.tsv\n"},
			says:  []string{"BED file"},
		},
	}
	for _, spelling := range []string{"%s-%d-%d", "%s_%d_%d", "%s.%d.%d"} {
		for _, prefix := range []string{"chr", ""} {
			other := fmt.Sprintf(spelling+" "+spelling+" | c 4 3", prefix+"Un-KI270302v1", 500, 900, prefix+"1", 100, 200)
			kinds = append(kinds, kind{
				name: prefix + spelling, files: files{"a.atac.h5ad": peaks, "b.atac.h5ad": other},
				want: "atac: chr1:100-200 chrUn_KI270302v1:500-900 | a/c 1 2 | b/c 3 4",
			})
		}
	}
	check(t, kinds)
}

func TestLinks(t *testing.T) {
	// Each gene's promoter reaches one peak, and misses another by a base.
	const peaks = "1_2900_3000 1_2900_3001 1_22999_23100 1_23000_23100"
	const linked = "rna: ACTB LYZ | a/c 1 2\natac: " + peaks + " | b/c 1 1 1 1\nlinks: 1_2900_3001>ACTB 1_22999_23100>LYZ"
	var kinds []kind
	add := func(name, content string, options mosaic.Options, want string, says ...string) {
		kinds = append(kinds, kind{name, files{"a.rna.h5ad": "ACTB LYZ | c 1 2", "b.atac.h5ad": peaks + " | c 1 1 1 1", "f": content}, options, want, says})
	}
	genes, links := mosaic.Options{Genes: "f"}, mosaic.Options{Links: "f"}
	add("GTF", gtf, genes, linked)
	add("BED", "chr1\t5000\t6000\tACTB\t0\t+\nchr1\t20000\t21000\tLYZ\t0\t-\n", genes, linked)
	add("GTF of another species", strings.NewReplacer("ACTB", "Actb", "LYZ", "Lyz").Replace(gtf), genes, "", `"Actb"`, `"ACTB"`, "species")
	add("GTF of other contigs", strings.ReplaceAll(gtf, "chr1", "NC_000001.11"), genes, "", "NC_000001.11", "1_2900_3000")
	add("table", "atac\trna\nchr1:2900-3001\tACTB\nchr1:22999-23100\tLYZ\nchr9:1-2\tLYZ\n", links, linked, "2 links")
	add("table the other way round", "Gene,Peak\nLYZ,1_22999_23100\nACTB,1_2900_3001\nACTB,1_2900_3001\n", links, linked)
	add("table with its headings swapped", "rna\tatac\n1_2900_3001\tACTB\n", links, "", "1_2900_3001", "ACTB")
	add("table without a header", "1_2900_3001\tACTB\n", links, "", "header", "rna, atac")
	add("none", "", mosaic.Options{}, "", "nothing connects b (atac) to a (rna)", "1 x 4", "--genes", "--links")
	check(t, append(kinds, kind{
		name:  "antibodies to genes",
		files: files{"a.rna.h5ad": "CD3D CD3E | c 1 2", "b.adt.h5ad": "CD3_TotalSeqB | c 3", "f": "antibody\tgene\nCD3\tCD3D\nCD3\tCD3E\n"}, options: links,
		want: "rna: CD3D CD3E | a/c 1 2\nadt: CD3_TotalSeqB | b/c 3\nlinks: CD3_TotalSeqB>CD3D CD3_TotalSeqB>CD3E",
	}, kind{
		name:  "ids in the table and symbols in the data",
		files: files{"a.rna.h5ad": "ACTB LYZ | c 1 2", "b.adt.h5ad": "P | c 3", "f": "adt,rna\nP," + id2, "g": gtf}, options: mosaic.Options{Links: "f", Genes: "g"},
		want: "rna: ACTB LYZ | a/c 1 2\nadt: P | b/c 3\nlinks: P>LYZ", says: []string{"through their ids"},
	}, kind{
		name:  "panels that share only a control",
		files: files{"a.adt.h5ad": "CD3 isotype | c 1 1", "b.adt.h5ad": "CD4 isotype | c 1 1"},
		says:  []string{"nothing connects", `"CD3"`, `"CD4"`},
	}))
}

// The benchmark's own script links the same peaks to the same genes.
func TestGenesGiveTheBenchmarksLinks(t *testing.T) {
	cases := t.TempDir()
	testenv.Python(t, testenv.Shared(t, "bench/cases.py"), cases, "blood-diagonal")
	genes := testenv.Shared(t, "data/annotations/genes.hg19.bed")
	t.Chdir(cases)
	got, _, err := open(t, "blood-diagonal/samples.csv", mosaic.Options{Genes: genes})
	must(t, err)
	want, _, err := open(t, "blood-diagonal/samples.csv", mosaic.Options{Links: "blood-diagonal/links.tsv"})
	must(t, err)
	if !reflect.DeepEqual(got.Links, want.Links) {
		t.Errorf("got %d links, unlike the %d of the case", got.Links[0].Pairs.NonZeros(), want.Links[0].Pairs.NonZeros())
	}
}

func TestReferenceLendsItsFeatures(t *testing.T) {
	files{
		"a.rna.h5ad": "ACTB=" + id1 + " LYZ=" + id2 + " | c 1 2", "a.atac.h5ad": "chr1:100-200 | c 3",
		"rna.h5ad": "NEW " + id2 + " | c1 9 4 | c2 9 0", "atac.h5ad": "1-90-150 1-160-210 2-1-9 | c1 1 2 9", "adt.h5ad": "P | c1 1",
		"new.csv": "batch,modality,path\nn,rna,rna.h5ad\nn,atac,atac.h5ad\nn,adt,adt.h5ad\n",
	}.write(t)
	reference, _, err := open(t, "samples.csv", mosaic.Options{})
	must(t, err)
	m, notes, err := open(t, "new.csv", mosaic.Options{Reference: reference})
	must(t, err)
	if got := describe(t, m); got != "rna: ACTB LYZ | n/c1 ? 4\natac: chr1:100-200 | n/c1 3" || !strings.Contains(notes, "left out adt") {
		t.Errorf("got\n%s\nwith the notes\n%s", got, notes)
	}
}

func TestExtraMatrices(t *testing.T) {
	files{
		"a.rna.h5ad": "G | c1 1 | c2 0 | c3 1", "b.rna.h5ad": "G | c1 1 | c2 1",
		"ma.h5ad": "M | c3 -0.7 | c2 5 | c1 0", "mb.h5ad": "M | c2 2",
		"extra.csv":   "batch,modality,path\nb,motif,mb.h5ad\na,motif,ma.h5ad\n",
		"unknown.csv": "batch,modality,path\nz,motif,mb.h5ad\n",
	}.write(t)
	m, _, err := open(t, "samples.csv", mosaic.Options{})
	must(t, err)
	for path, words := range map[string]string{"unknown.csv": `no batch "z"`, "samples.csv": "already"} {
		if err := m.AddExtra(t.Context(), path, "."); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", path, err, words)
		}
	}
	must(t, m.AddExtra(t.Context(), "extra.csv", "."))
	if got := describe(t, m); got != "rna: G | a/c1 1 | a/c3 1 | b/c1 1 | b/c2 1\nmotif: M | a/c1 0 | a/c3 -0.7 | b/c2 2" {
		t.Errorf("got\n%s", got)
	}
}
