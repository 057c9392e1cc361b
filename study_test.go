package scmosaic

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// TestStudyFromFoldersToComparison goes the way of docs/study.md, with default settings throughout.
func TestStudyFromFoldersToComparison(t *testing.T) {
	dir, study := t.TempDir(), simulate.New(simulate.Trial(500, 1))
	runs := filepath.Join(dir, "runs")
	testenv.Must(t, study.Write(t.Context(), runs))
	o := IntegrateOptions{
		Path: sheetWithConditions(t, runs), Genes: filepath.Join(runs, simulate.GenesFile),
		Sets: filepath.Join(runs, simulate.SetsFile),
		Out:  filepath.Join(dir, "out"),
	}
	testenv.Must(t, Integrate(t.Context(), o))

	moved, sums := filepath.Join(dir, "moved"), filepath.Join(dir, "sums")
	testenv.Must(t, os.Rename(o.Out, moved))
	testenv.Must(t, os.RemoveAll(runs))
	testenv.Must(t, Pseudobulk(t.Context(), PseudobulkOptions{Result: moved, Output: sums, GroupBy: "label"}))
	obs := openIntegration(t, moved).Obs
	if obs.Len() != study.Len() {
		t.Fatalf("%d of %d cells are in the result", obs.Len(), study.Len())
	}

	t.Run("cells are named", func(t *testing.T) {
		for _, kind := range study.Types.Levels {
			name, share := commonest(obs.Column("label"), soundCells(study, kind))
			t.Logf("%.3f of the %s cells are named %s", share, kind, name)
			if name != kind || share < 0.9 {
				t.Errorf("want at least 0.9 named %s", kind)
			}
		}
	})
	t.Run("the treated-only type keeps its own cluster", func(t *testing.T) {
		clusters := obs.Column(result.ClusterColumn)
		own, held := commonest(clusters, soundCells(study, simulate.TreatedOnly))
		kind, purity := commonest(&study.Types, func(cell int) bool { return clusters.At(cell) == own && !study.Doublet[cell] })
		t.Logf("cluster %s holds %.3f of the type, and is %.3f %s", own, held, purity, kind)
		if held < 0.95 || kind != simulate.TreatedOnly || purity < 0.95 {
			t.Error("want both at least 0.95")
		}
	})
	t.Run("sums are those of the input", func(t *testing.T) {
		for _, modality := range []string{mosaic.RNA, mosaic.ATAC, mosaic.Protein} {
			expectExactSums(t, study, obs.Column("label"), modality, readSums(t, sums, modality))
		}
	})
	t.Run("the planted genes lead the comparison", func(t *testing.T) {
		planted := simulate.TreatmentGenes()
		leaders := readSums(t, sums, mosaic.RNA).mostRaised("CD14 monocyte")[:len(planted)]
		found := slices.DeleteFunc(slices.Clone(leaders), func(gene string) bool { return !slices.Contains(planted, gene) })
		t.Logf("%d of the %d leading genes were planted", len(found), len(leaders))
		if len(found) < len(planted)-2 {
			t.Errorf("the leading genes are %v, and the planted ones %v", leaders, planted)
		}
	})
}

// sheetWithConditions has the sample sheet written, and fills in the conditions as a user would.
func sheetWithConditions(t *testing.T, runs string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(runs), "samples.csv")
	testenv.Must(t, Sheet(t.Context(), SheetOptions{Folder: runs, Output: path}))
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	lines := strings.Fields(string(text))
	for i, line := range lines[1:] {
		if line < "donor5" {
			lines[i+1] += "healthy"
		} else {
			lines[i+1] += "treated"
		}
	}
	testenv.Must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666))
	return path
}

func soundCells(study *simulate.Study, kind string) func(cell int) bool {
	return func(cell int) bool { return study.Types.At(cell) == kind && !study.Doublet[cell] && !study.Dying[cell] }
}

// commonest returns the value that most of the chosen cells have, and the share that have it.
func commonest(column *frame.Column, chosen func(cell int) bool) (value string, share float64) {
	counts := make([]float64, len(column.Levels))
	for cell, code := range column.Codes {
		if chosen(cell) && code >= 0 {
			counts[code]++
		}
	}
	return column.Levels[floats.MaxIdx(counts)], floats.Max(counts) / floats.Sum(counts)
}

// sumTables is a modality's two tables of pseudobulk.
type sumTables struct {
	features []string
	samples  []summedSample
}

type summedSample struct {
	batch, group, condition string
	counts                  []float64
}

func readSums(t *testing.T, dir, modality string) (sums sumTables) {
	t.Helper()
	counts, err := table.Read(filepath.Join(dir, modality+".counts.tsv"))
	testenv.Must(t, err)
	samples, err := table.Read(filepath.Join(dir, modality+".samples.tsv"))
	testenv.Must(t, err)
	header, _ := samples.Header("sample")
	for _, row := range counts.Rows[1:] {
		sums.features = append(sums.features, row.At(0))
	}
	for _, row := range samples.Rows {
		sample := summedSample{batch: row.At(header.Column("batch")), group: row.At(header.Column("group")), condition: row.At(header.Column("condition"))}
		column := slices.Index(counts.Rows[0].Fields, row.At(0))
		for _, feature := range counts.Rows[1:] {
			count, err := strconv.Atoi(feature.At(column))
			testenv.Must(t, err)
			sample.counts = append(sample.counts, float64(count))
		}
		sums.samples = append(sums.samples, sample)
	}
	return sums
}

func expectExactSums(t *testing.T, study *simulate.Study, groups *frame.Column, modality string, sums sumTables) {
	t.Helper()
	index := study.ModalityIndex(modality)
	features, want := study.Modalities[index].Features, map[[2]string][]float64{}
	for _, x := range study.OfModality(index) {
		for row, cell := range x.Cells {
			key := [2]string{study.Batches[x.Batch].Name, groups.At(int(cell))}
			if want[key] == nil {
				want[key] = make([]float64, len(features))
			}
			columns, values := simulate.Counts(x).Row(row)
			for i, column := range columns {
				want[key][column] += float64(values[i])
			}
		}
	}
	everywhere := slices.DeleteFunc(linalg.Sequence(len(features)), func(feature int32) bool {
		return slices.ContainsFunc(study.OfModality(index), func(x *mosaic.Matrix) bool { return !x.Measured[feature] })
	})
	if len(sums.samples) != len(want) || len(sums.features) != len(everywhere) {
		t.Fatalf("%s has %d samples of %d features, want %d of %d", modality, len(sums.samples), len(sums.features), len(want), len(everywhere))
	}
	columns := make([]int32, len(sums.features))
	for i, name := range sums.features {
		if columns[i] = int32(slices.IndexFunc(features, sameFeature(name))); columns[i] < 0 {
			t.Fatalf("the input has no %s feature %s", modality, name)
		}
	}
	for _, sample := range sums.samples {
		if !slices.Equal(sample.counts, linalg.Pick(want[[2]string{sample.batch, sample.group}], columns)) {
			t.Errorf("the %s of %s in %s differs from the input's", modality, sample.group, sample.batch)
		}
	}
}

// sameFeature matches a peak by overlap, since each donor's calls have ends of their own.
func sameFeature(name string) func(other string) bool {
	peak, isPeak := genome.ParsePeak(name)
	return func(other string) bool {
		if !isPeak {
			return other == name
		}
		place, _ := genome.ParsePeak(other)
		return place.Contig == peak.Contig && place.Shared(peak) > 0
	}
}

// mostRaised orders the features by a moderated t statistic of log counts per million, treated against healthy.
func (s sumTables) mostRaised(group string) []string {
	const priorVariance = 0.1
	statistic := map[string]float64{}
	for i, feature := range s.features {
		levels := map[string][]float64{}
		for _, sample := range s.samples {
			if sample.group == group {
				levels[sample.condition] = append(levels[sample.condition], math.Log(1e6*(sample.counts[i]+1)/floats.Sum(sample.counts)))
			}
		}
		treated, treatedVariance := stat.MeanVariance(levels["treated"], nil)
		healthy, healthyVariance := stat.MeanVariance(levels["healthy"], nil)
		statistic[feature] = (treated - healthy) / math.Sqrt(treatedVariance+healthyVariance+2*priorVariance)
	}
	return slices.SortedFunc(slices.Values(s.features), func(a, b string) int { return cmp.Compare(statistic[b], statistic[a]) })
}
