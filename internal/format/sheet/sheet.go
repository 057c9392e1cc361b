// Package sheet reads the small tables that describe a study: its sample sheet, links and lists of cells.
package sheet

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// MaxRows is the limit on the rows of a sample sheet.
const MaxRows = 10_000

// The rows that are not matrices have these in place of a modality.
const (
	Fragments = "fragments" // ATAC fragments, to be counted on the common peaks
	PeakList  = "peak_list" // a BED file of peaks
)

// Sheet is a sample sheet.
type Sheet struct {
	// Columns names the further columns, which describe batches.
	Columns []string
	Batches []Batch
}

// Batch gathers the rows of one batch.
type Batch struct {
	Name string
	// Attributes has a value or "" for each of the sheet's further columns.
	Attributes []string
	Entries    []Entry
}

// Entry is one row. An empty Modality stands for all that the file holds.
type Entry struct {
	Line           int
	Modality, Path string
	// Element, Values and Orientation overrule the reader's guesses.
	Element, Values, Orientation string
}

// The headings that are understood, each with our own first.
var (
	batchHeadings    = []string{"batch", "batch_id", "batch_name", "sample", "sample_id", "sample_name"}
	modalityHeadings = []string{"modality", "assay"}
	pathHeadings     = []string{"path", "file", "file_path", "file_name"}
)

// layout gives the place of each column, or -1.
type layout struct {
	batch, modality, path, element, values, orientation int
	further                                             []int
}

func newLayout(header table.Row) layout {
	l := layout{
		batch: header.Column(batchHeadings...), modality: header.Column(modalityHeadings...), path: header.Column(pathHeadings...),
		element: header.Column("element"), values: header.Column("values"), orientation: header.Column("orientation"),
	}
	for i, heading := range header.Fields {
		if heading != "" && !slices.Contains([]int{l.batch, l.modality, l.path, l.element, l.values, l.orientation}, i) {
			l.further = append(l.further, i)
		}
	}
	return l
}

// isHeader asks for two of the three main columns, so that a sheet that lacks one can be told so.
func isHeader(row table.Row) bool {
	batch, modality, path := row.Column(batchHeadings...) >= 0, row.Column(modalityHeadings...) >= 0, row.Column(pathHeadings...) >= 0
	return batch && modality || batch && path || modality && path
}

// Is reports whether a file is meant as a sample sheet, sound or not, rather than as data.
func Is(path string) bool {
	const headBytes = 16 << 10
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		t, err := table.Read(path)
		return err != nil || resemblesSheet(t)
	}
	file, err := table.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headBytes))
	// A wrong encoding and stray quotes are for Read to report. Binary files fail by their zero bytes.
	t, err := table.Parse(path, []byte(strings.ReplaceAll(strings.ToValidUTF8(string(head), ""), `"`, "")))
	return err == nil && resemblesSheet(t)
}

func resemblesSheet(t *table.Table) bool {
	if len(t.Rows) > 0 && len(t.Rows[0].Fields) >= 3 {
		if _, usual := format.Modality(t.Rows[0].At(1)); usual && strings.ContainsAny(t.Rows[0].At(2), `./\`) {
			return true // it lacks only its header
		}
	}
	_, found := t.HeaderFunc(isHeader)
	return found
}

// Read reads a sample sheet, and checks that its files exist. Paths are relative to the sheet.
func Read(path string) (*Sheet, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	s, err := parse(t)
	if err != nil {
		return nil, err
	}
	for _, batch := range s.Batches {
		for i, entry := range batch.Entries {
			if batch.Entries[i].Path, err = locate(filepath.Dir(path), entry.Path); err != nil {
				return nil, t.Errorf(table.Row{Line: entry.Line}, "%w; paths are relative to the sheet", err)
			}
		}
	}
	return s, nil
}

// locate finds a path as typed in a shell, or on Windows.
func locate(dir, typed string) (string, error) {
	path := filepath.FromSlash(typed)
	if rest, ok := strings.CutPrefix(typed, "~/"); ok {
		home, _ := os.UserHomeDir()
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && strings.Contains(typed, `\`) {
		return locate(dir, strings.ReplaceAll(typed, `\`, "/"))
	}
	if errors.Is(err, os.ErrNotExist) {
		err = errors.New(path + " does not exist")
	}
	return path, err
}

func parse(t *table.Table) (*Sheet, error) {
	header, found := t.HeaderFunc(isHeader)
	if !found {
		return nil, fault.Inputf("%s has no header; a sample sheet starts with the line batch,modality,path", t.Path)
	}
	l := newLayout(header)
	if err := checkHeader(t, header, l); err != nil {
		return nil, err
	}
	if len(t.Rows) > MaxRows {
		return nil, fault.Inputf("%s has %d rows, and the limit is %d", t.Path, len(t.Rows), MaxRows)
	}
	s := &Sheet{}
	t.Rows = slices.DeleteFunc(t.Rows, isComment)
	l.further = slices.DeleteFunc(l.further, func(i int) bool { // a column that was never filled in
		return !slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.At(i) != "" })
	})
	for _, i := range l.further {
		s.Columns = append(s.Columns, header.At(i))
	}
	for _, row := range t.Rows {
		if len(row.Fields) > len(header.Fields) {
			return nil, t.Errorf(row, "%q has no heading; add one, or put quotes around a value that holds the separator", row.At(len(row.Fields)-1))
		}
		if err := s.add(l, row); err != nil {
			return nil, t.Errorf(row, "%w", err)
		}
	}
	if len(s.Batches) == 0 {
		return nil, fault.Inputf("%s lists no files below its header", t.Path)
	}
	return s, nil
}

// isComment spares a batch called #1.
func isComment(row table.Row) bool {
	rest, marked := strings.CutPrefix(row.At(0), "#")
	return marked && (rest == "" || strings.Trim(rest, "0123456789") != "")
}

func checkHeader(t *table.Table, header table.Row, l layout) error {
	for i, place := range []int{l.batch, l.modality, l.path} {
		if place < 0 {
			return t.Errorf(header, "there is no column %q among %s; a sample sheet needs batch, modality and path",
				[]string{"batch", "modality", "path"}[i], strings.Join(header.Fields, ", "))
		}
	}
	seen := map[string]bool{}
	for _, heading := range header.Fields {
		key := strings.ToLower(heading)
		if seen[key] && key != "" {
			return t.Errorf(header, "two columns are called %q; rename one", heading)
		}
		seen[key] = true
	}
	return nil
}
