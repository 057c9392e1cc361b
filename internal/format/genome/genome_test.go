package genome_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "annotation")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSpellingsOfAPeak(t *testing.T) {
	for want, spellings := range map[genome.Interval][]string{
		{Contig: "1", Start: 10, End: 20}:          {"chr1:10-20", "chr1-10-20", "chr1_10_20", "1:10-20", "Chr1.10.20", "chr1:10:20"},
		{Contig: "MT", Start: 0, End: 5}:           {"chrM:0-5", "MT-0-5"},
		{Contig: "GL000194_1", Start: 10, End: 20}: {"GL000194.1:10-20", "GL000194.1-10-20", "GL000194_1_10_20"},
	} {
		for _, name := range spellings {
			if got, ok := genome.ParsePeak(name); !ok || got.Key() != want {
				t.Errorf("%s: got %v, want %v", name, got.Key(), want)
			}
		}
	}
	for _, name := range []string{"", "ACTB", "RP11-34P13.7", "10-20", "chr1:20-10", "chr1:1-99999999999999999999"} {
		if got, ok := genome.ParsePeak(name); ok {
			t.Errorf("%q was taken for %v", name, got)
		}
	}
}

func TestOverlapsAgreeWithComparingAll(t *testing.T) {
	interval := rapid.Custom(func(t *rapid.T) genome.Interval {
		start := rapid.IntRange(0, 50).Draw(t, "start")
		contig := rapid.SampledFrom([]string{"chr1", "1", "chr2"}).Draw(t, "contig")
		return genome.Interval{Contig: contig, Start: start, End: start + rapid.IntRange(1, 30).Draw(t, "length")}
	})
	rapid.Check(t, func(t *rapid.T) {
		list, query := rapid.SliceOf(interval).Draw(t, "list"), interval.Draw(t, "query")
		var want []int
		for i, v := range list {
			if v.Key().Contig == query.Key().Contig && v.Shared(query) > 0 {
				want = append(want, i)
			}
		}
		if got := slices.Sorted(genome.NewIndex(list).Overlaps(query)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

var annotations = map[string]string{
	"GENCODE": "##provider\nchr1\tH\tgene\t101\t900\t.\t-\t.\tgene_id \"G1\"; gene_type \"protein_coding\"; gene_name \"A B\"; level 2;\n" +
		"chr1\tH\texon\t101\t200\t.\t-\t.\tgene_id \"G1\"; gene_name \"A B\";\n",
	"only exons": "chr1\tH\texon\t800\t900\t.\t-\t.\tgene_id \"G1\"; gene_name \"A B\"; gene_biotype \"protein_coding\"\r\n" +
		"chr1\tH\texon\t101\t200\t.\t-\t.\tgene_id \"G1\"; gene_name \"A B\"; gene_biotype \"protein_coding\"\r\n",
	"GFF3": "chr1\tE\tchromosome\t1\t5000\t.\t.\t.\tID=chromosome:1\n" +
		"chr1\tE\tgene\t101\t900\t.\t-\t.\tID=gene:G1;Name=A B;biotype=protein_coding;gene_id=G1\n##FASTA\n>chr1\nACGT\n",
	"BED":   "track name=genes\nchrom\tstart\tend\tname\tscore\tstrand\nchr1\t1e+02\t900\tA B\t0\t-\n",
	"BED12": "\ufeffchr1\t100\t900\tA B\t0\t-\t100\t900\t0\t1\t800,\t0,\n",
}

func TestReadGenes(t *testing.T) {
	for name, content := range annotations {
		want := genome.Gene{Contig: "chr1", Start: 100, End: 900, Name: "A B", Minus: true}
		if !strings.HasPrefix(name, "BED") {
			want.ID, want.Type = "G1", "protein_coding"
		}
		if got, err := genome.ReadGenes(file(t, content)); err != nil || !slices.Equal(got, []genome.Gene{want}) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
	for content, want := range map[string]string{
		"":                                    "no intervals",
		"chr1\t1\t2\n":                        "fourth column",
		"chr1\t9\t2\tA\nchr1\t1\t2\tB\n":      "line 1",
		"chr1\t1\t2\tA\nchr1\tx\ty\tB\n":      "line 2",
		"chr1\tH\tgene\t1\t2\t.\t+\t.\tx y\n": "names no genes",
	} {
		if _, err := genome.ReadGenes(file(t, content)); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestReadGenesOfGENCODE(t *testing.T) {
	genes, err := genome.ReadGenes(testenv.Shared(t, "data/formats/gtf/hg38-subset.gtf"))
	want := genome.Gene{Contig: "chr1", Start: 65418, End: 71585, Name: "OR4F5", ID: "ENSG00000186092.6", Type: "protein_coding"}
	if err != nil || genes[0] != want {
		t.Fatalf("got %.100v, %v", genes, err)
	}
}

func TestReadPeaks(t *testing.T) {
	want := []genome.Interval{{Contig: "chr2", Start: 5, End: 9}, {Contig: "chr1", Start: 1, End: 3}}
	for _, content := range []string{"# id=x\nchr2\t5\t9\tp1\nchr1\t1\t3\tp2\n", "chr2  5 9\nchr1 1 3", "chr,start,end\nchr2,5,9\nchr1,1,3\n", "peak\nchr2:5-9\nchr1-1-3\n"} {
		if got, err := genome.ReadPeaks(file(t, content)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", content, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range annotations {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := file(t, content)
		peaks, peaksErr := genome.ReadPeaks(path)
		genes, genesErr := genome.ReadGenes(path)
		for _, err := range []error{peaksErr, genesErr} {
			if err != nil && !errors.Is(err, fault.ErrInput) {
				t.Fatal(err)
			}
		}
		for _, gene := range genes {
			peaks = append(peaks, gene.Interval)
		}
		for _, v := range peaks {
			if v.Start < 0 || v.End < v.Start || v.End > genome.MaxPosition {
				t.Fatalf("read the interval %v", v)
			}
		}
	})
}
