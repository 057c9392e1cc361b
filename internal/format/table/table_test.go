package table_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

func read(t *testing.T, content string) (*table.Table, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return table.Read(path)
}

func fields(t *table.Table) (rows [][]string) {
	for _, row := range t.Rows {
		rows = append(rows, row.Fields)
	}
	return rows
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func workbook(t testing.TB) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	err = errors.Join(err, book.SetCellStr("Sheet1", "A1", "Read me first"))
	for i, row := range [][]any{{"name", "value"}, {"Müller", "a, b"}, {"B cell", 7}} {
		err = errors.Join(err, book.SetSheetRow("Data", "B"+strconv.Itoa(i+3), &row))
	}
	content, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestEverySavingReadsAlike(t *testing.T) {
	const clean = "name,value\nMüller,\"a, b\"\nB cell,7\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"gzip":            zipped(clean),
		"xlsx":            workbook(t),
		"tabs":            "name\tvalue\nMüller\ta, b\nB cell\t7",
		"semicolons":      "sep=;\nname;value\nMüller;a, b\nB cell;7\n",
		"spaces, as in R": "\"name\" \"value\"\n\"Müller\" \"a, b\"\n\"B cell\"   7\n",
		"stray spaces":    " Name , VALUE\u00a0\nMüller , \"a, b\"\n B cell,7 \n",
		"title and gaps":  "My study; 2024,,\n,,\nname,value,\n\nMüller,\"a, b\",\n,,\nB cell,7,\n,,\n",
		"a margin":        ",name,value\n,Müller,\"a, b\"\n,B cell,7\n",
		"two joined":      "name,value\nMüller,\"a, b\"\n\ufeffname,value\nB cell,7\n",
	} {
		got, err := read(t, content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if header, found := got.Header("value", "name"); !found || header.Column("value") != 1 || !reflect.DeepEqual(fields(got), [][]string{{"Müller", "a, b"}, {"B cell", "7"}}) {
			t.Errorf("%s: got %q under %q", name, fields(got), header.Fields)
		}
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	long := zipped(strings.Repeat("a,b\n", 1000))
	for content, want := range map[string]string{
		"a,b\nM\xfcller,c\n":          "line 2",
		"a,b\n\"open,c\nd,e\n":        "line 2",
		"a,5\"\nb,c\n\"open,c\nd,e\n": "line 3",
		long[:len(long)-9]:            "cut off",
		workbook(t)[:200]:             "workbook",
	} {
		if _, err := read(t, content); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", content, err, want)
		}
	}
}

func TestWrittenTextStaysText(t *testing.T) {
	var out strings.Builder
	err := table.Writer{To: &out}.Rows(t.Context(), 1, func(b *table.Builder, _ int) {
		for _, text := range []string{"=1+1", " @x", "-1", "-x", "a\t\"b\"", "CD4+"} {
			b.Text(text)
		}
		b.Int(-3)
		for _, x := range []float64{float64(float32(0.1)), 123456789, 1e-300, math.NaN()} {
			b.Float(x)
		}
		b.EndRow()
	})
	if want := "'=1+1\t' @x\t-1\t'-x\t\"a\t\"\"b\"\"\"\tCD4+\t-3\t0.1\t123456789\t1e-300\t\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v\nwant %q", out.String(), err, want)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("a1é'\"=-+@,;| \t\n#")), 1, 6, -1).Filter(func(s string) bool { return strings.TrimSpace(s) == s })
	rapid.Check(t, func(t *rapid.T) {
		distinct := rapid.SliceOfN(rapid.SliceOfN(text, 2, 2), 1, 5).Draw(t, "rows")
		want := [][]string{{"first", "second"}}
		for i := range rapid.SampledFrom([]int{5, 700}).Draw(t, "length") {
			want = append(want, distinct[i%len(distinct)])
		}
		var out bytes.Buffer
		w := table.Writer{To: &out, Gzip: rapid.Bool().Draw(t, "gzip")}
		err := errors.Join(w.Header(want[0]...), w.Rows(t.Context(), len(want)-1, func(b *table.Builder, i int) {
			b.Text(want[i+1][0])
			b.Text(want[i+1][1])
			b.EndRow()
		}))
		got, readErr := parse(out.Bytes())
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(fields(got), want) {
			t.Fatalf("got %.200q", fields(got))
		}
	})
}

func parse(content []byte) (*table.Table, error) {
	text, err := table.Text(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(text, 1<<20))
	}
	if err != nil {
		return nil, fault.Input(err)
	}
	return table.Parse("table", content)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a,b\n\"c\"\"\",d\r\n", "\xff\xfea\x00;\x00b\x00", ",'=a\n,b c", zipped("a\tb"), workbook(f)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := parse(content)
		if err != nil {
			if !errors.Is(err, fault.ErrInput) {
				t.Fatal(err)
			}
			return
		}
		for _, row := range got.Rows {
			if row.At(len(row.Fields)-1) == "" {
				t.Fatalf("line %d ends in an empty field", row.Line)
			}
		}
	})
}
