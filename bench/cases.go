package main

import (
	"fmt"
	"slices"
	"strings"
)

// Command lines are split at spaces, and these names in them are then replaced:
//
//	$SCMOSAIC $BASELINE $PYTHON   programs
//	$BENCH $SHARED                this folder, and that of the real data and its scripts
//	$INPUTS $IN                   the folder of all generated inputs, and the case's own
//	$RESULT $OUT                  the case's integration, and a path for any other output
//	$GENES                        the case's first 100 linked genes, with commas

// A study is one input, and the jobs that are timed on it.
type study struct {
	name string
	// make fills the folder $IN, once the study named by from has been made.
	make, from string
	jobs       []job
	// A large study's jobs are profiled while they are timed, which adds up to 0.2 s and saves a run.
	large bool
	// typed says that $IN/truth.tsv gives each cell's type, so that the fate of the rarest can be shown.
	typed bool
}

func (s study) title(j job) string { return s.name + "/" + j.name }

// A job is timed as a whole, and its peers straight after it.
type job struct {
	name  string
	lines []string // without the program
	peers []peer
	// detailed asks for a run on one thread, and one for the table of stages.
	detailed bool
}

// A peer prints its seconds as the last line of its output.
type peer struct{ name, line string }

const (
	scale    = "$PYTHON $SHARED/bench/scale.py $IN "
	derive   = "$PYTHON $BENCH/inputs.py "
	compare  = "$PYTHON $BENCH/peers.py "
	linked   = "$IN/samples.csv --links $IN/links.tsv"
	pbmc3k   = "$SHARED/data/pbmc3k/pbmc3k.rna.h5ad"
	blood    = " --sets $SHARED/data/annotations/blood.gmt"
	cortex   = " --sets $SHARED/data/annotations/azimuth.mouse_cortex_subclass.gmt"
	tenxRun  = "$IN/run/outs/filtered_feature_bc_matrix"
	realCase = "$PYTHON $SHARED/bench/cases.py $IN/.. "
)

var (
	scanpy  = peer{"scanpy", "$PYTHON $SHARED/bench/peers.py $IN scanpy $OUT.h5ad"}
	harmony = peer{"Seurat with Harmony", "$PYTHON $SHARED/bench/peers.py $IN harmony $OUT.h5ad"}
	svds    = peer{"SciPy's svds alone", compare + "axes " + pbmc3k}
	onePass = peer{"one pass", "$BASELINE pass $RESULT"}
)

func timed(name, line string, peers ...peer) job {
	return job{name: name, lines: []string{line}, peers: peers}
}

func (j job) inDetail() job {
	j.detailed = true
	return j
}

// integrate is the job that writes $RESULT.
func integrate(input string, peers ...peer) job {
	return timed("integrate", "integrate "+input+" -o $RESULT", peers...)
}

var (
	// streaming holds the jobs on a result that are meant for any size.
	streaming = []job{
		timed("annotate", "annotate $RESULT -o $OUT"+cortex, onePass),
		timed("map", "map $RESULT $IN/samples.csv -o $OUT", onePass),
		timed("impute", "impute $RESULT --modality rna --features $GENES -o $OUT.h5ad", onePass),
		timed("markers", "markers $RESULT", onePass),
		timed("view", "view $RESULT --no-browser", onePass),
	}
	others = []job{
		timed("inspect", "inspect "+linked, onePass),
		timed("signatures", "signatures $RESULT -o $OUT --group-by leiden", onePass),
		timed("enrich", "enrich $RESULT -o $OUT --group-by leiden"+cortex, onePass),
		timed("pseudobulk", "pseudobulk $RESULT -o $OUT", onePass),
		timed("export", "export $RESULT -o $OUT.h5mu", onePass),
		timed("evaluate", "evaluate $RESULT --label leiden", onePass),
		timed("cluster", "cluster $RESULT --resolution 1", peer{"igraph's Leiden alone", compare + "leiden $RESULT/integrated.h5ad"}),
	}
)

// studies is the whole benchmark. In a study with jobs on $RESULT, the first job writes it.
var studies = []study{
	{name: "demo", jobs: []job{timed("demo", "demo -o $RESULT", onePass)}},
	{name: "adt", make: realCase + "adt", jobs: []job{integrate("$IN/samples.csv", scanpy, harmony).inDetail()}},
	{name: "cortex-mosaic", make: realCase + "cortex-mosaic", jobs: slices.Concat(
		[]job{
			integrate(linked, scanpy, harmony).inDetail(),
			timed("integrate --preset paper", "integrate "+linked+" --preset paper -o $OUT", onePass),
		}, streaming, others)},
	{name: "pbmc3k", jobs: []job{
		timed("annotate", "annotate "+pbmc3k+" -o $OUT --no-report"+blood, svds).inDetail(),
		timed("annotate --reference", "annotate "+pbmc3k+" -o $OUT --no-report --label cell_type --reference "+pbmc3k, svds),
		timed("signatures", "signatures "+pbmc3k+" -o $OUT", svds),
		timed("enrich", "enrich "+pbmc3k+" -o $OUT"+blood, svds),
	}},
	{name: "pbmc200k", make: derive + "large " + pbmc3k + " $IN", jobs: []job{
		timed("annotate", "annotate $IN/cells.h5ad -o $OUT"+blood, peer{"anndata's reading alone", compare + "read_h5ad $IN/cells.h5ad"}),
	}},
	{name: "formats", make: derive + "formats " + pbmc3k + " $IN", jobs: []job{
		timed("inspect --json, gzip .h5ad", "inspect --json $IN/cells.h5ad", peer{"anndata", compare + "read_h5ad $IN/cells.h5ad"}),
		timed("inspect --json, 10x folder", "inspect --json "+tenxRun, peer{"scanpy", compare + "read_10x " + tenxRun}, inflateMatrix),
		timed("sheet", "sheet $IN -o $OUT.csv", inflateMatrix),
	}},
	{name: "fragments", make: derive + "fragments - $IN", jobs: []job{
		timed("count", "count $IN/fragments.tsv.gz --peaks $IN/peaks.bed -o $OUT.h5ad", inflating("$IN/fragments.tsv.gz")).inDetail(),
	}},
	{name: "100k", typed: true, make: scale + "--cells 100000", jobs: slices.Concat(
		[]job{integrate(linked, onePass, scanpy, harmony).inDetail(), inShards(12)}, streaming, others)},
	{name: "gzip", large: true, from: "100k", make: derive + "zipped $INPUTS/100k $IN", jobs: []job{integrate(linked, onePass)}},
	{name: "batches", large: true, from: "100k", make: derive + "batches $INPUTS/100k $IN", jobs: []job{integrate(linked, onePass)}},
	{name: "deep", large: true, typed: true, make: scale + "--cells 200000 --pooled 60", jobs: []job{integrate(linked, onePass)}},
	{name: "wide", large: true, from: "deep", make: derive + "wide $INPUTS/deep $IN", jobs: []job{integrate(linked, onePass)}},
	{name: "1m", large: true, typed: true, make: scale + "--cells 1000000", jobs: append([]job{integrate(linked, onePass)}, streaming...)},
}

var inflateMatrix = inflating(tenxRun + "/matrix.mtx.gz")

func inflating(path string) peer { return peer{"decompression alone", "$BASELINE inflate " + path} }

// inShards runs the workflow's jobs one after another.
func inShards(batches int) job {
	each := func(stage string) (lines []string) {
		for batch := range batches {
			lines = append(lines, fmt.Sprintf("shard %s $OUT %d", stage, batch))
		}
		return lines
	}
	return job{name: "shard", peers: []peer{onePass}, lines: slices.Concat(
		[]string{"shard plan " + linked + " --work $OUT -o $OUT.result"},
		each("summarise"), []string{"shard fit $OUT"}, each("project"), []string{"shard align $OUT", "shard merge $OUT"})}
}

func (j job) writesResult() bool { return strings.HasSuffix(j.lines[0], "-o $RESULT") }

// ratesStudy gives the counts on which the rates of sparse products are measured.
const ratesStudy = "100k"
