package web_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scmosaic/scmosaic"
	"github.com/scmosaic/scmosaic/internal/marker"
	"github.com/scmosaic/scmosaic/internal/result"
)

// serve starts the explorer and returns its address.
func serve(t *testing.T, dir string) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	ready, done := make(chan string, 1), make(chan error, 1)
	go func() {
		done <- scmosaic.View(ctx, scmosaic.ViewOptions{Result: dir, Ready: func(url string) { ready <- url }})
	}()
	select {
	case err := <-done:
		stop()
		t.Fatal(err)
		return ""
	case url := <-ready:
		t.Cleanup(func() {
			stop()
			if err := <-done; err != nil {
				t.Error(err)
			}
		})
		return url
	}
}

func TestExplorer(t *testing.T) {
	study, dir := integrate(t)
	b := open(t, serve(t, dir))
	b.seeMap("leiden")
	if address := b.evaluate[string]("location.href + document.cookie"); strings.Contains(address, "token") {
		t.Errorf("the secret is still in %s", address)
	}
	r, err := result.Open(t.Context(), dir)
	b.check(err)
	b.check(r.Close())

	t.Log("click a cell of the first cluster")
	spots := b.painted(blue)
	b.drag(chromedp.ModifierNone, spots[len(spots)/2])
	for _, modality := range []string{"rna", "atac", "adt"} {
		b.see("#cell h4", modality+" signature")
	}
	b.see("#cell h4", "not measured in this cell")
	if cluster := b.evaluate[string]("[...document.querySelectorAll('dt')].find(e => e.textContent === 'leiden').nextSibling.textContent"); cluster != "0" {
		t.Errorf("the cell is of cluster %s", cluster)
	}

	t.Log("lasso that cluster; its markers are those of markers.tsv")
	b.drag(chromedp.ModifierShift, around(spots)...)
	b.see("#contrast th", "rna")
	markers, err := r.Markers(result.ClusterColumn)
	b.check(err)
	best := markers[slices.IndexFunc(markers, func(m marker.Marker) bool { return m.Modality == "rna" })]
	b.see("#contrast td", best.Feature)

	t.Log("search for a gene that is no marker")
	genes := study.Modalities[study.ModalityIndex("rna")].Features
	gene := genes[len(genes)-1]
	b.keys("#search", strings.ToLower(gene)+kb.Enter)
	b.seeMap(gene + " (rna)")
	checkSVG(t, b.download("#map [data-format=svg]", "svg"))

	t.Log("see it imputed")
	b.evaluate[bool]("[...document.querySelectorAll('#map button')].find(e => e.textContent === 'Imputed').click() ?? true")
	b.seeMap(gene + " (rna, imputed)")
	b.see("#map figcaption", "Predicted, not measured")

	t.Log("see it in the joint plot")
	b.do(chromedp.ScrollIntoView(chromedp.CSS("#joint")))
	b.see("#joint svg", gene)
	checkPNG(t, b.download("#joint [data-format=png]", "png"))

	t.Log("name a cluster")
	b.keys("#names input", oddName+kb.Enter)
	b.see("#names", "Saved as the column "+result.NameColumn)
	b.see(".legend", oddName)
	checkNamed(t, dir)

	t.Log("the names and the secret outlast a reload")
	b.do(chromedp.Reload())
	b.seeMap(result.NameColumn)
	b.keys(".live", kb.Enter)
	b.see("#cell dt", result.NameColumn)
}

// around returns a loop round some points.
func around(points []point) (loop []point) {
	var centre point
	for _, p := range points {
		centre.X, centre.Y = centre.X+p.X/float64(len(points)), centre.Y+p.Y/float64(len(points))
	}
	var radii []float64
	for _, p := range points {
		radii = append(radii, math.Hypot(p.X-centre.X, p.Y-centre.Y))
	}
	slices.Sort(radii)
	for angle, radius := 0.0, radii[len(radii)*3/4]; angle < 2*math.Pi; angle += 0.5 {
		loop = append(loop, point{centre.X + radius*math.Cos(angle), centre.Y + radius*math.Sin(angle)})
	}
	return loop
}

// checkNamed wants the first cluster's name in the result's default grouping, and in its report.
func checkNamed(t *testing.T, dir string) {
	t.Helper()
	r, err := result.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	groups, err := r.Groups("")
	if err != nil {
		t.Fatal(err)
	}
	for cell := range groups.Len() {
		want := r.Obs.Column(result.ClusterColumn).At(cell)
		if want == "0" {
			want = oddName
		}
		if got := groups.At(cell); got != want {
			t.Fatalf("cell %d is named %q, want %q", cell, got, want)
		}
	}
	if page, err := os.ReadFile(filepath.Join(dir, result.ReportFile)); err != nil || !strings.Contains(string(page), `\u003cb onmouseover`) {
		t.Errorf("the report does not hold the name (%v)", err)
	}
}

func TestExplorerWithoutTheSecret(t *testing.T) {
	_, dir := integrate(t)
	address, _, _ := strings.Cut(serve(t, dir), "#")
	open(t, address).see("[role=alert]", "Open the whole address")
}
