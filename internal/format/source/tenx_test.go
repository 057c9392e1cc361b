package source

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	banner   = "%%MatrixMarket matrix coordinate integer general\n"
	market   = banner + "%metadata\n4 3 5\n4 1 30\n1 1 1\n4 2 41\n2 2 2\n3 3 5\n"
	barcodes = "AAACCTGA-1\nCCGTACGT-1\nTTTGGTCA-1\n"
	genes    = "E1\tCD3E\nE2\tMS4A1\nE3\tLYZ\nE4\tRPL10\n"
	other    = banner + "4 3 1\n1 1 9\n"
)

// run returns the files of a 10x folder whose names start with prefix, along with those of others.
func run(prefix, matrix string, others ...files) files {
	all := files{prefix + "matrix.mtx.gz": zipped(matrix), prefix + "barcodes.tsv": barcodes, prefix + "features.tsv.gz": zipped(genes)}
	for _, more := range others {
		maps.Copy(all, more)
	}
	return all
}

func TestFolders(t *testing.T) {
	for name, content := range map[string]files{
		"version 2":      {"matrix.mtx": market, "barcodes.tsv": barcodes, "genes.tsv": genes},
		"partly zipped":  run("", market),
		"also unzipped":  run("", market, files{"matrix.mtx": market, "._matrix.mtx": "junk"}),
		"GEO":            run("GSM1_T_cells_", market),
		"GEO, by suffix": {"GSM1_matrix_d1.mtx": market, "GSM2_barcodes_d1.txt": barcodes, "GSM3_genes_d1.txt": genes},
		"a run":          run("outs/filtered_feature_bc_matrix/", market, run("outs/raw_feature_bc_matrix/", other)),
		"any order":      run("", banner+"4 3 7\n3 3 5\n4 2 40\n1 1 1\n2 2 2\n4 1 30\n4 2 1\n1 3 0"),
		"cells as rows":  run("", banner+"3 4 5\n1 4 30\n1 1 1\n2 4 41\n2 2 2\n3 3 5\n"),
		"other spacing":  run("", "%%MatrixMarket matrix coordinate real general\r\n\r\n 4 3 5\r\n4\t1\t3.0e+01\r\n1e+00  1 1.\r\n4 2 41 \r\n\r\n2 2 2\r\n3 3 5\r\n"),
		"names alone":    {"matrix.mtx": market, "barcodes.tsv": strings.ReplaceAll(barcodes, "\n", "\r\n"), "genes.txt": "CD3E\nMS4A1\nLYZ\nRPL10"},
		"from R":         run("", market, files{"barcodes.tsv": "\"x\"\n\"1\"\t\"AAACCTGA-1\"\n\"2\"\t\"CCGTACGT-1\"\n\"3\"\t\"TTTGGTCA-1\"\n"}),
		"with headers":   {"DGE.mtx": market, "cell_metadata.csv": "bc_wells\n" + barcodes, "all_genes.csv": "gene_id,gene_name\n" + strings.ReplaceAll(genes, "\t", ",")},
	} {
		t.Run(name, func(t *testing.T) { expect(t, folderOf(t, content), Options{}, rna) })
	}
}

func TestFolderOfSeveralSamples(t *testing.T) {
	folder := folderOf(t, run("GSM1_a_", other, run("GSM2_b_", market)))
	expectRefusal(t, folder, Options{}, "several matrices (GSM1_a_matrix.mtx.gz, GSM2_b_matrix.mtx.gz)")
	expect(t, folder, Options{Element: "GSM2"}, rna)
	expect(t, filepath.Join(folder, "GSM2_b_matrix.mtx.gz"), Options{}, rna)

	series := files{"GSE7_genes.tsv": genes, "GSM1_matrix.mtx": other, "GSM1_barcodes.tsv": barcodes, "GSM2_matrix.mtx": market, "GSM2_barcodes.tsv": barcodes}
	expect(t, folderOf(t, series), Options{Element: "GSM2"}, rna)
}

func TestFeatureTypesGenomesAndPeaks(t *testing.T) {
	typed := strings.ReplaceAll(genes, "\n", "\tGene Expression\n") + "A1\tCD3\tAntibody Capture\nA2\tCD19\tAntibody Capture\n"
	both := strings.Replace(market, "4 3 5", "6 3 9", 1) + "5 1 7\n5 2 8\n6 2 100\n6 3 9\n"
	expect(t, folderOf(t, run("", both, files{"features.tsv.gz": typed})), Options{}, rna+" | "+adt)

	mouse := files{"filtered_gene_bc_matrices/mm10/barcodes.tsv": "GGGGGGGG-1\nAAACCTGA-1\nTTTGGTCA-1\n"}
	genomes := run("filtered_gene_bc_matrices/hg19/", market, run("filtered_gene_bc_matrices/mm10/", other), mouse)
	expect(t, folderOf(t, genomes), Options{}, rna+"; GGGGGGGG-1 CD3E 9")

	peaks := files{"matrix.mtx": other, "barcodes.tsv": barcodes, "peaks.bed": "chr1\t10\t20\nchr1\t30\t40\nchr2\t10\t20\nchrX\t5\t9\n"}
	if m := expect(t, folderOf(t, peaks), Options{}, "AAACCTGA-1 chr1:10-20 9"); m.Modality != "atac" {
		t.Errorf("took peaks for %q", m.Modality)
	}
}

func archives(t testing.TB, content files) files {
	var tarred, packed strings.Builder
	tarWriter, zipWriter, folder := tar.NewWriter(&tarred), zip.NewWriter(&packed), os.DirFS(folderOf(t, content))
	if err := errors.Join(tarWriter.AddFS(folder), tarWriter.Close(), zipWriter.AddFS(folder), zipWriter.Close()); err != nil {
		t.Fatal(err)
	}
	return files{"run.tar": tarred.String(), "run.tar.gz": zipped(tarred.String()), "run.zip": packed.String()}
}

func TestArchives(t *testing.T) {
	content := archives(t, run("filtered_feature_bc_matrix/", market))
	folder := folderOf(t, content)
	for name, archive := range content {
		expect(t, filepath.Join(folder, name), Options{}, rna)
		expectRefusal(t, filepath.Join(folderOf(t, files{name: archive[:len(archive)/2]}), name), Options{}, "")
	}
}

func TestBadFolders(t *testing.T) {
	for cause, content := range map[string]files{
		"it holds barcodes.tsv, matrix.mtx":  {"matrix.mtx": market, "barcodes.tsv": barcodes},
		"lists 2 barcodes":                   run("", market, files{"barcodes.tsv": "A-1\nC-1\n"}),
		"lists 4 barcodes":                   run("", market, files{"barcodes.tsv": "GGGGGGGG-1\n" + barcodes}),
		"4 entries where its header":         run("", strings.TrimSuffix(market, "3 3 5\n")),
		`line 8: "3 3"`:                      run("", strings.TrimSuffix(market, " 5\n")),
		"line 3: row 5, column 1 is outside": run("", banner+"4 3 1\n5 1 9\n"),
		"row 0, column 0 is outside":         run("", banner+"4 3 1\n0 0 9\n"),
		"past the limit":                     run("", banner+"4 3000000000 1\n"),
		"symmetric":                          run("", strings.Replace(market, "general", "symmetric", 1)),
		"not a Matrix Market file":           run("", wide),
		"cut off or damaged":                 run("", "", files{"matrix.mtx.gz": zipped(market)[:50]}),
	} {
		expectRefusal(t, folderOf(t, content), Options{}, cause)
	}
}
