package web_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scmosaic/scmosaic"
)

func reportURL(dir string) string { return "file://" + filepath.Join(dir, "report.html") }

func TestReport(t *testing.T) {
	_, dir := integrate(t)
	b := open(t, reportURL(dir))
	b.seeMap("leiden")
	b.see("header", "900 cells · 3 batches")
	b.see("#data", "Batches mix in")
	b.see("#data svg", "not measured")
	b.see("#quality svg", "rna_depth")
	b.see("#composition svg", "300 cells")
	b.see("#methods", "Nat Commun")
	for _, modality := range []string{"rna", "atac", "adt"} {
		b.see("#markers h3", modality)
	}

	t.Log("colour by a column, and pick out one of its groups")
	ofCluster := len(b.painted(blue))
	b.choose("Colour by", "batch")
	b.seeMap("batch")
	b.see(".legend", oddBatch)
	if ofBatch := len(b.painted(blue)); ofCluster == 0 || ofBatch == 0 || ofBatch == ofCluster {
		t.Errorf("the first colour has %d pixels by cluster and %d by batch", ofCluster, ofBatch)
	}
	spot := b.painted(orange)[0]
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, spot.X, spot.Y))
	b.see(".tooltip", "batch")
	b.click(".legend button:nth-of-type(2)")
	b.until("the other batches to turn grey", func() bool { return len(b.painted(blue)) == 0 && len(b.painted(orange)) > 0 })

	t.Log("colour by a marker, from the keyboard")
	b.do(chromedp.KeyEvent("/" + kb.Backspace + "<!--" + kb.Enter)) // chromedp types the slash even though the page takes it.
	b.until("the map of a marker", func() bool {
		return b.evaluate[bool]("!!document.querySelector('.live[aria-busy=false]')?.ariaLabel.includes(%s)", oddGene)
	})
	b.see("#map aside", "not measured")
	unmeasured := b.painted(grey)
	if len(unmeasured) == 0 {
		t.Error("the cells without RNA are not grey")
	}
	b.keys(".live", "+"+kb.ArrowLeft)
	b.until("the map to move", func() bool { return !slices.Equal(b.painted(grey), unmeasured) })

	t.Log("export every figure")
	for i := range b.evaluate[int]("[...document.querySelectorAll('[data-format=svg]')].map((e, i) => e.id = 'save' + i).length") {
		checkSVG(t, b.download(fmt.Sprint("#save", i), "svg"))
	}
	b.choose("Split by", "batch")
	b.see(".panels", "300 cells")
	checkPNG(t, b.download("#map [data-format=png]", "png"))

	if n := b.evaluate[int]("document.querySelectorAll('img, main script').length"); n > 0 {
		t.Errorf("%d names became elements", n)
	}
}

func TestReportOfAnAnnotation(t *testing.T) {
	_, dir := integrate(t)
	sets := filepath.Join(t.TempDir(), "sets.gmt")
	if err := os.WriteFile(sets, []byte(oddName+"\t\tMS4A1\tCD79A\tCD79B\tCD19\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := scmosaic.Annotate(t.Context(), scmosaic.AnnotateOptions{Path: dir, Sets: sets, Out: dir}); err != nil {
		t.Fatal(err)
	}
	b := open(t, reportURL(dir))
	b.seeMap("label")
	b.see(".legend", oddName)
	b.see("#confidence svg", "label_margin")
	b.see("#markers title", " in "+oddName+" · ")
	b.see("#markers figcaption", "the gene that it is linked to")
	if labels := b.evaluate[string]("document.querySelector('.live svg').textContent"); !strings.Contains(labels, oddName[:10]) || strings.Contains(labels, "unassigned") {
		t.Errorf("the map is labelled %q, want the named cells only", labels)
	}
}

func TestReportWithoutWebGL(t *testing.T) {
	_, dir := integrate(t)
	b := open(t, reportURL(dir), chromedp.Flag("disable-3d-apis", true))
	b.see("#map figcaption", "WebGL turned off")
	b.choose("Colour by", "batch")
	b.see(".legend", oddBatch)
	b.see(".plot image[href^='data:image/png']", "")
	checkPNG(t, b.download("#map [data-format=png]", "png"))
}

func checkSVG(t *testing.T, data []byte) {
	t.Helper()
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Inner   []byte   `xml:",innerxml"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(svg.Inner, []byte("<text")) || bytes.Contains(svg.Inner, []byte("<script")) || bytes.Contains(svg.Inner, []byte(`"NaN`)) {
		t.Errorf("want text, no script and no NaN in %.500s", data)
	}
}

// checkPNG wants a picture that is large enough for print, with more on it than text.
func checkPNG(t *testing.T, data []byte) {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	size, coloured := picture.Bounds().Size(), 0
	for y := 0; y < size.Y; y += 4 {
		for x := 0; x < size.X*3/4; x += 4 {
			if red, _, blue, _ := picture.At(x, y).RGBA(); red > blue+0x2000 {
				coloured++
			}
		}
	}
	if size.X < 3000 || coloured < 500 {
		t.Errorf("the picture is %v, with %d coloured spots", size, coloured)
	}
}
