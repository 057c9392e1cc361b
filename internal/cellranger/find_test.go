package cellranger

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindsEachPipelinesLayout(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{
		"GEO/GSM1_a_matrix.mtx.gz", "GEO/GSM1_a_barcodes.tsv.gz", "GEO/GSM2_filtered_feature_bc_matrix.h5",
		"arc/outs/filtered_feature_bc_matrix.h5", "arc/outs/atac_fragments.tsv.gz", "arc/outs/atac_fragments.tsv.gz.tbi",
		"atac/outs/filtered_peak_bc_matrix/matrix.mtx", "atac/outs/filtered_tf_bc_matrix/matrix.mtx", "atac/outs/fragments.tsv.gz",
		"count/donor/outs/filtered_feature_bc_matrix/matrix.mtx.gz", "count/donor/outs/raw_feature_bc_matrix.h5",
		"count/donor/SC_RNA_COUNTER_CS/fork0/filtered_feature_bc_matrix.h5",
		"old/outs/filtered_gene_bc_matrices/hg19/matrix.mtx",
		"pool1/outs/multi/count/raw_feature_bc_matrix.h5", "pool1/outs/per_sample_outs/s1/count/sample_filtered_feature_bc_matrix.h5",
		"pool2/outs/per_sample_outs/s1/sample_filtered_feature_bc_matrix.h5", "pool2/outs/per_sample_outs/s1/sample_raw_feature_bc_matrix.h5",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	f := finder{visited: map[string]bool{}}
	if err := f.walk(t.Context(), ".", nil); err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, name := range batchNames(f.runs, []string{"runs"}) {
		got = append(got, filepath.ToSlash(strings.TrimSpace(name+" "+f.runs[i].matrix+" "+f.runs[i].fragments)))
	}
	want := []string{
		"GSM1_a GEO/GSM1_a_matrix.mtx.gz",
		"GSM2 GEO/GSM2_filtered_feature_bc_matrix.h5",
		"arc arc/outs/filtered_feature_bc_matrix.h5 arc/outs/atac_fragments.tsv.gz",
		"atac atac/outs/filtered_peak_bc_matrix atac/outs/fragments.tsv.gz",
		"donor count/donor/outs/filtered_feature_bc_matrix",
		"old old/outs/filtered_gene_bc_matrices",
		"pool1_s1 pool1/outs/per_sample_outs/s1/count/sample_filtered_feature_bc_matrix.h5",
		"pool2_s1 pool2/outs/per_sample_outs/s1/sample_filtered_feature_bc_matrix.h5",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
