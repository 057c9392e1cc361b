package source

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// The counts that most files of these tests hold, as [entries] spells them.
const (
	rna = "AAACCTGA-1 CD3E 1; AAACCTGA-1 RPL10 30; CCGTACGT-1 MS4A1 2; CCGTACGT-1 RPL10 41; TTTGGTCA-1 LYZ 5"
	adt = "AAACCTGA-1 CD3 7; CCGTACGT-1 CD3 8; CCGTACGT-1 CD19 100; TTTGGTCA-1 CD19 9"
)

// visit opens a file and passes each of its entries to use.
func visit(t testing.TB, path string, options Options, use func(m *format.Matrix, cell, feature int, value float32)) ([]*format.Matrix, error) {
	file, err := Open(t.Context(), path, options)
	if err != nil {
		return nil, err
	}
	scratch := t.TempDir()
	for _, m := range file.Matrices {
		cell := 0
		err = cmp.Or(err, m.Scan(t.Context(), scratch, func(block *linalg.CSR) error {
			for row := range block.Rows {
				features, values := block.Row(row)
				for i, feature := range features {
					use(m, cell, int(feature), values[i])
				}
				cell++
			}
			return nil
		}))
		if err == nil && cell != m.Cells.Len() {
			t.Errorf("%s: %d rows for %d cells", path, cell, m.Cells.Len())
		}
	}
	return file.Matrices, errors.Join(err, file.Close())
}

// entries spells out a file's matrices, that of proteins last.
func entries(t testing.TB, path string, options Options) (string, []*format.Matrix, error) {
	var spelled, proteins []string
	matrices, err := visit(t, path, options, func(m *format.Matrix, cell, feature int, value float32) {
		entry := fmt.Sprint(m.Cells.Index[cell], " ", m.Features.Index[feature], " ", value)
		if m.Modality == "adt" {
			proteins = append(proteins, entry)
		} else {
			spelled = append(spelled, entry)
		}
	})
	if text := strings.Join(spelled, "; "); proteins != nil {
		return text + " | " + strings.Join(proteins, "; "), matrices, err
	}
	return strings.Join(spelled, "; "), matrices, err
}

func expect(t *testing.T, path string, options Options, want string) *format.Matrix {
	t.Helper()
	got, matrices, err := entries(t, path, options)
	if err != nil || got != want {
		t.Fatalf("%s with %+v:\n got %s, error %v\nwant %s", path, options, got, err, want)
	}
	return matrices[0]
}

func expectRefusal(t *testing.T, path string, options Options, cause string) {
	t.Helper()
	_, _, err := entries(t, path, options)
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), filepath.Base(path)) {
		t.Errorf("%s: got %v, want bad input that names the file and says %q", path, err, cause)
	}
}

func TestRealFiles(t *testing.T) {
	folder := testenv.Shared(t, "data/formats")
	list, err := os.ReadFile(testenv.Shared(t, "expected/formats.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	expected := map[string]string{}
	for line := range strings.Lines(string(list)) {
		name, totals, _ := strings.Cut(strings.TrimSpace(line), "\t")
		expected[name] = totals
	}
	paths, err := fs.Glob(os.DirFS(folder), "*/*")
	if err != nil {
		t.Fatal(err)
	}
	refusals := map[string]string{
		"anndata-0.11.4": "no matrix", "x-none": "no matrix", "metadata": "not a table of counts", ".gtf": "not a table of counts",
		"fragments/": "scmosaic count",
	}
	for _, name := range paths {
		t.Run(name, func(t *testing.T) {
			path, totals := filepath.Join(folder, name), expected[name]
			delete(expected, name)
			if strings.HasSuffix(name, ".tbi") {
				expectRefusal(t, path, Options{}, "in no format")
				return
			}
			for part, cause := range refusals {
				if strings.Contains(name, part) {
					expectRefusal(t, path, Options{}, cause)
					return
				}
			}
			features, sum := 0, 0.0
			matrices, err := visit(t, path, Options{}, func(_ *format.Matrix, _, _ int, value float32) { sum += float64(value) })
			for _, m := range matrices {
				features += m.Features.Len()
				if scaled := strings.Contains(name, "h5ad/pbmc-small"); scaled != (m.Scale == format.Signed) {
					t.Errorf("took the values for %v", m.Scale)
				}
			}
			if got := fmt.Sprintf("%d\t%.0f", features, sum); err != nil || totals != "" && got != totals {
				t.Errorf("got %s, want %s; error %v", got, totals, err)
			}
		})
	}
	if delete(expected, "path"); len(expected) > 0 {
		t.Errorf("did not find %v", expected)
	}
}

func TestFilesFromPython(t *testing.T) {
	folder := t.TempDir()
	testenv.Python(t, "testdata/write.py", folder)
	in := func(name string) string { return filepath.Join(folder, name) }
	t.Run("same counts", func(t *testing.T) {
		for pattern, want := range map[string]string{"rna.*": rna, "cite.*": rna + " | " + adt} {
			paths, _ := filepath.Glob(in(pattern))
			if len(paths) < 5 {
				t.Fatalf("only %v match %s", paths, pattern)
			}
			for _, path := range paths {
				if m := expect(t, path, Options{}, want); m.Scale != format.Counts {
					t.Errorf("%s: took the values for %v", path, m.Scale)
				}
			}
		}
	})
	t.Run("choice of values", func(t *testing.T) { testChoices(t, in) })
	t.Run("columns", func(t *testing.T) {
		m := expect(t, in("rna.columns.h5ad"), Options{}, rna)
		got := fmt.Sprint(scan.Texts(m.Cells.Column("donor")), scan.Texts(m.Cells.Column("age")), m.Features.Column(format.IDColumn).At(2))
		if got != "[a  b] [30 40 ]ENSG00000000002" || !strings.Contains(strings.Join(m.Notes, "\n"), `left out the column "future"`) {
			t.Errorf("got %s and the notes %q", got, m.Notes)
		}
		if m := expect(t, in("cite.mu.h5mu"), Options{Element: "RNA"}, rna); m.Cells.Column("donor").At(2) != "b" || m.Modality != "rna" {
			t.Errorf("the modality %q has the cells %+v", m.Modality, m.Cells)
		}
	})
	t.Run("damage", func(t *testing.T) {
		for name, cause := range map[string]string{
			"falling": "X/indptr: offset 2", "overflowed": "overflowed", "too-long": "X/indptr: runs from 0 to 9", "outside": "X/indices: entry 3 is 4",
			"giant": "X/indptr: offset 1", "wrapping": "X/indices", "names": "names 3 and 3", "encoding": `encoding "coo"`,
		} {
			expectRefusal(t, in("bad."+name+".h5ad"), Options{}, cause)
		}
		expect(t, in("unsound.h5ad"), Options{}, strings.NewReplacer("MS4A1 2", "MS4A1 -2", "LYZ 5", "LYZ NaN").Replace(rna))
	})
}

func testChoices(t *testing.T, in func(string) string) {
	for _, c := range []struct {
		file          string
		options       Options
		element, note string
		scale         format.Scale
	}{
		{"rna.layer.h5ad", Options{}, "layers/counts", "using the counts in layers/counts", format.Counts},
		{"rna.raw.h5ad", Options{}, "raw/X", "since X holds scaled values", format.Counts},
		{"rna.raw.h5ad", Options{Element: "raw"}, "raw/X", "", format.Counts},
		{"rna.layer.h5ad", Options{Element: "ambiguous"}, "layers/ambiguous", "", format.Counts},
		{"rna.layer.h5ad", Options{Element: "X"}, "X", "not normalised again", format.Logged},
		{"rna.layer.h5ad", Options{Values: "log"}, "X", "", format.Logged},
		{"logged.h5ad", Options{}, "X", "not normalised again", format.Logged},
		{"logged.h5ad", Options{Values: "counts"}, "X", "", format.Counts},
		{"scaled.h5ad", Options{}, "X", "scaled", format.Signed},
		{"cite.obsm.h5ad", Options{Element: "obsm/protein_expression"}, "obsm/protein_expression", "", format.Counts},
		{"cite.mu.h5mu", Options{Element: "mod/RNA/X"}, "mod/RNA/X", "not normalised again", format.Logged},
		{"rna.layers.loom", Options{Element: "matrix"}, "matrix", "not normalised again", format.Logged},
	} {
		_, matrices, err := entries(t, in(c.file), c.options)
		if err != nil {
			t.Fatal(err)
		}
		m := matrices[0]
		if notes := strings.Join(m.Notes, "\n"); m.Element != c.element || m.Scale != c.scale || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s with %+v: got %v in %s, with the notes %q", c.file, c.options, m.Scale, m.Element, m.Notes)
		}
	}
	expectRefusal(t, in("rna.layer.h5ad"), Options{Element: "umis"}, "it has X, layers/ambiguous, layers/counts")
}

func TestAdvice(t *testing.T) {
	for name, c := range map[string]struct{ content, cause string }{
		"pbmc.rds":      {zipped("X\n\x00\x00\x00\x03"), "readRDS("},
		"xz.RDS":        {"\xfd7zXZ\x00", "Matrix::writeMM"},
		"workspace":     {zipped("RDX3\nX\n"), "get(load("},
		"empty.csv":     {"", "is empty"},
		"page.h5ad":     {"<html>Not found</html>", "not an HDF5 file"},
		"pointer.h5":    {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		"data.h5ad.gz":  {zipped("\x89HDF\r\n\x1a\n"), "gunzip"},
		"atac.tsv.gz":   {zipped("# id=x\nchr1\t10\t90\tAAACCTGAGT-1\t2\n"), "scmosaic count"},
		"picture.png":   {"\x89PNG\r\n\x1a\n\x00\x00", "in no format"},
		"cut.csv.gz":    {zipped(wide)[:40], "cut off"},
		"cut.zarr.zip":  {"PK\x03\x04\x00\x00", "cut off"},
		"cut-short.h5":  {"\x89HDF\r\n\x1a\n\x00", ""},
		"sentences.txt": {"Dear colleague,\nhere are the counts.\n", "not a table of counts"},
	} {
		expectRefusal(t, filepath.Join(folderOf(t, files{name: c.content}), name), Options{}, c.cause)
	}
	expectRefusal(t, filepath.Join(t.TempDir(), "absent.h5ad"), Options{}, "does not exist")
}

// files is the content of a folder or archive, by path.
type files map[string]string

func folderOf(t testing.TB, content files) string {
	folder := t.TempDir()
	for name, text := range content {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func zipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		panic(err)
	}
	return out.String()
}

func TestTheAdviceForSeuratWorks(t *testing.T) {
	folder := folderOf(t, files{"counts.csv": wide})
	rscript := testenv.Rscript(t, "SeuratObject")
	inR := func(code string) {
		command := exec.CommandContext(t.Context(), rscript, "-e", code)
		command.Dir = folder
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	inR(`saveRDS(SeuratObject::CreateSeuratObject(as.matrix(read.csv("counts.csv", row.names = 1, check.names = FALSE))), "pbmc.rds")`)
	_, err := Open(t.Context(), filepath.Join(folder, "pbmc.rds"), Options{})
	_, line, _ := strings.Cut(fmt.Sprint(err), "\n")
	inR(line)
	expect(t, filepath.Join(folder, "counts"), Options{}, rna)
}
