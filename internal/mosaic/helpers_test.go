package mosaic_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// files maps names to contents. An .h5ad is given as its features and then its
// rows, such as "A B | c1 1 0 | c2 0 2". A feature may be name=id, and one that
// starts with @ is a column of the cells instead.
type files map[string]string

// write saves the files in a new folder, which becomes the working one.
func (f files) write(t *testing.T) {
	t.Chdir(f.save(t))
}

// save puts the files in a new folder. Unless there is one, it adds a samples.csv
// that lists each file called <batch>.<modality>.h5ad, in alphabetical order.
func (f files) save(t testing.TB) (dir string) {
	dir, sheet := t.TempDir(), "batch,modality,path\n"
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if filepath.Ext(name) != ".h5ad" {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(f[name]), 0o666))
			continue
		}
		values, data := parseMatrix(f[name])
		writeMatrix(t, filepath.Join(dir, name), values, data)
		if parts := strings.Split(name, "."); len(parts) == 3 {
			sheet += parts[0] + "," + parts[1] + "," + name + "\n"
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "samples.csv"), []byte(cmp.Or(f["samples.csv"], sheet)), 0o666))
	return dir
}

func parseMatrix(text string) (*linalg.CSR, *anndata.Data) {
	rows := strings.Split(text, "|")
	data, values := &anndata.Data{Obs: &frame.Frame{}, Var: &frame.Frame{}}, &linalg.CSR{}
	header := strings.Fields(rows[0])
	var ids []string
	for _, heading := range header {
		if name, id, _ := strings.Cut(heading, "="); name[0] != '@' {
			data.Var.Index, ids = append(data.Var.Index, name), append(ids, id)
		}
	}
	if strings.Contains(rows[0], "=") {
		data.Var.Set(frame.Strings("gene_ids", frame.Text, ids))
	}
	values.Reset(len(ids))
	columns := make([][]string, len(header))
	for _, row := range rows[1:] {
		fields := strings.Fields(row)
		data.Obs.Index = append(data.Obs.Index, fields[0])
		for j, field := range fields[1:] {
			columns[j] = append(columns[j], field)
			if value, _ := strconv.ParseFloat(field, 32); value != 0 && j < len(ids) {
				values.Add(int32(j), float32(value))
			}
		}
		values.EndRow()
	}
	for j := len(ids); j < len(header); j++ {
		data.Obs.Set(frame.Strings(header[j][1:], frame.Category, columns[j]))
	}
	return values, data
}

type failer interface {
	Helper()
	Fatal(args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeMatrix(t failer, path string, values *linalg.CSR, data *anndata.Data) {
	w, err := anndata.Create(path)
	must(t, err)
	must(t, errors.Join(w.Append(values), w.Finish(data), w.Close()))
}

func readAll(t failer, x *mosaic.Matrix) *linalg.CSR {
	var values linalg.CSR
	must(t, x.Values.ReadRows(&values, 0, len(x.Cells)))
	return &values
}

// describe writes a mosaic as "rna: A B | a/c1 1 0 | b/c1 2 ?", a line for each modality,
// where ? is unmeasured and * marks a control. It checks each row's depth on the way.
func describe(t *testing.T, m *mosaic.Mosaic) string {
	t.Helper()
	var lines []string
	for i, modality := range m.Modalities {
		line := modality.Name + ":"
		for j, name := range modality.Features {
			if line += " " + name; modality.Control[j] {
				line += "*"
			}
		}
		for _, x := range m.OfModality(i) {
			values := readAll(t, x)
			for row, cell := range x.Cells {
				dense, depth := make([]float32, values.Cols), float32(0)
				index, value := values.Row(row)
				for k, column := range index {
					dense[column], depth = value[k], depth+value[k]
				}
				if depth != x.Depth[row] || len(index) != int(x.Detected[row]) {
					t.Errorf("cell %d has %v in %d features, but is said to have %v in %d", cell, depth, len(index), x.Depth[row], x.Detected[row])
				}
				line += fmt.Sprintf(" | %s/%s", m.Cells.Column("batch").At(int(cell)), m.Cells.Column("barcode").At(int(cell)))
				for j, value := range dense {
					line += map[bool]string{true: fmt.Sprint(" ", value), false: " ?"}[x.Measured[j]]
				}
			}
		}
		lines = append(lines, line)
	}
	for _, links := range m.Links {
		line := "links:"
		for from, name := range m.Modalities[links.From].Features {
			targets, _ := links.Pairs.Row(from)
			for _, to := range targets {
				line += " " + name + ">" + m.Modalities[links.To].Features[to]
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// listener keeps a run's notes.
type listener struct{ notes strings.Builder }

func (*listener) Begin(string, int)   {}
func (*listener) Advance(string, int) {}
func (*listener) End(string)          {}
func (l *listener) Note(text string)  { l.notes.WriteString(text + "\n") }

func open(t *testing.T, path string, options mosaic.Options) (m *mosaic.Mosaic, notes string, err error) {
	t.Helper()
	var heard listener
	if m, err = mosaic.Open(progress.With(context.Background(), &heard), path, t.TempDir(), options); err == nil {
		t.Cleanup(func() { must(t, m.Close()) })
	}
	return m, heard.notes.String(), err
}

// kind is one sort of input, with the mosaic that it must give or else the refusal.
type kind struct {
	name    string
	files   files
	options mosaic.Options
	want    string
	// says lists what the notes, or the refusal, must hold.
	says []string
}

func check(t *testing.T, kinds []kind) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			k.files.write(t)
			m, said, err := open(t, "samples.csv", k.options)
			if k.want == "" {
				if !errors.Is(err, fault.ErrInput) {
					t.Fatalf("want a refusal, got %v", err)
				}
				said = err.Error()
			} else if must(t, err); describe(t, m) != k.want {
				t.Errorf("got\n%s\nwant\n%s", describe(t, m), k.want)
			} else {
				checkShards(t, "samples.csv", k.options)
			}
			for _, words := range k.says {
				if !strings.Contains(said, words) {
					t.Errorf("%q is missing from:\n%s", words, said)
				}
			}
		})
	}
}
