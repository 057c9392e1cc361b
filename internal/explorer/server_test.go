package explorer_test

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic"
	"github.com/scmosaic/scmosaic/internal/explorer"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// session is a running explorer of a small result.
type session struct {
	*testing.T
	dir, address, token string
}

func integrate(t *testing.T) string {
	t.Helper()
	inputs, dir := t.TempDir(), filepath.Join(t.TempDir(), "result")
	testenv.Must(t, simulate.New(simulate.Layout(150, "rna+adt", "rna")).Write(t.Context(), inputs))
	input := scmosaic.Input{Path: filepath.Join(inputs, simulate.SheetFile)}
	testenv.Must(t, scmosaic.Integrate(t.Context(), scmosaic.IntegrateOptions{Input: input, Out: dir}))
	return dir
}

func start(t *testing.T, dir string) *session {
	t.Helper()
	e, err := explorer.Open(t.Context(), dir)
	testenv.Must(t, err)
	server, err := explorer.Listen(t.Context(), e, 0)
	testenv.Must(t, err)
	done := make(chan error)
	go func() { done <- server.Serve(t.Context()) }()
	t.Cleanup(func() {
		testenv.Must(t, <-done)
		testenv.Must(t, e.Close())
	})
	address, token, _ := strings.Cut(server.URL(), "/#token=")
	return &session{t, dir, address, token}
}

// send makes the request that the page would, after letting change alter it.
func (s *session) send(path, body string, change func(*http.Request)) (status int, text string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.address+path, strings.NewReader(body))
	testenv.Must(s.T, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Origin", s.address)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	testenv.Must(s.T, err)
	answer, err := io.ReadAll(response.Body)
	testenv.Must(s.T, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(answer)
}

func TestOnlyItsOwnPageGetsAnswers(t *testing.T) {
	s := start(t, integrate(t))
	if !strings.HasPrefix(s.address, "http://127.0.0.1:") || len(s.token) < 26 {
		t.Fatalf("listening at %s with the secret %q", s.address, s.token)
	}
	strangers := map[string]func(*http.Request){
		"no secret":     func(r *http.Request) { r.Header.Del("Authorization") },
		"a part of it":  func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+s.token[:10]) },
		"another site":  func(r *http.Request) { r.Header.Set("Origin", "https://site.example") },
		"another port":  func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
		"a local file":  func(r *http.Request) { r.Header.Set("Origin", "null") },
		"DNS rebinding": func(r *http.Request) { r.Host = "site.example"; r.Header.Set("Origin", "http://site.example") },
	}
	for _, name := range []string{"page", "column", "search", "feature", "cell", "contrast", "joint", "names", "rename"} {
		for stranger, change := range strangers {
			if status, _ := s.send("/api/"+name, "{}", change); status != http.StatusForbidden {
				t.Errorf("%s with %s: status %d", name, stranger, status)
			}
		}
	}
	tunnel := func(r *http.Request) { r.Host = "localhost:9000"; r.Header.Set("Origin", "http://localhost:9000") }
	if status, text := s.send("/api/page", "{}", tunnel); status != http.StatusOK || !strings.Contains(text, "batch1") {
		t.Errorf("through a tunnel: status %d", status)
	}
	get := func(r *http.Request) { r.Method, r.Header = http.MethodGet, nil }
	if status, text := s.send("/", "", get); status != http.StatusOK || strings.Contains(text, "batch1") || strings.Contains(text, s.token) {
		t.Errorf("the public page has status %d, or holds data or the secret", status)
	}
	if status, _ := s.send("/"+result.CellsFile, "", get); status != http.StatusNotFound {
		t.Errorf("a file of the result: status %d", status)
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	s := start(t, integrate(t))
	for _, c := range [][3]string{
		{"column", `{"name": "barcodes"}`, "no column"},
		{"feature", `{"modality": "atac", "name": "CD3E"}`, "no atac feature"},
		{"cell", `{"cell": 300}`, "no cell 300"},
		{"contrast", `{"cells": [-1]}`, "no cell -1"},
		{"contrast", `{"cells": []}`, "select some cells"},
		{"joint", `{"modality": "rna", "axes": [0, 999]}`, "axes"},
		{"rename", `{"clusters": "leiden", "names": []}`, "do not fit"},
		{"search", `{"query": "` + strings.Repeat("a", 2<<20) + `"}`, "too large"},
	} {
		if status, text := s.send("/api/"+c[0], c[1], nil); status != http.StatusBadRequest || !strings.Contains(text, c[2]) {
			t.Errorf("%s %.60s: status %d, %.100s", c[0], c[1], status, text)
		}
	}
}

func TestFeatureIsImputedInCellsThatLackIt(t *testing.T) {
	s := start(t, integrate(t))
	_, text := s.send("/api/search", `{"query": "CD20"}`, nil)
	var found []report.FeatureName
	testenv.Must(t, json.Unmarshal([]byte(text), &found))
	for imputed, missing := range map[bool]int{false: 150, true: 0} {
		_, text := s.send("/api/feature", fmt.Sprintf(`{"modality": "adt", "name": %q, "imputed": %t}`, found[0].Name, imputed), nil)
		var feature report.Feature
		testenv.Must(t, json.Unmarshal([]byte(text), &feature))
		codes, err := io.ReadAll(flate.NewReader(bytes.NewReader(feature.Values.Data)))
		testenv.Must(t, err)
		if len(codes) != 300 || bytes.Count(codes, []byte{0}) != missing || strings.Contains(feature.Caption, "hidden: 0.") != imputed {
			t.Errorf("imputed %t: the codes are %v, and the caption is %q", imputed, codes, feature.Caption)
		}
	}
}

type naming struct {
	Clusters    string
	Names, Were []string
}

func (s *session) namings() (namings []naming) {
	s.Helper()
	_, text := s.send("/api/names", "{}", nil)
	testenv.Must(s.T, json.Unmarshal([]byte(text), &namings))
	return namings
}

// rename gives the first clusters of a naming new names, and returns the answer.
func (s *session) rename(n naming, names ...string) string {
	s.Helper()
	n.Were, n.Names = n.Names, slices.Concat(names, n.Names[len(names):])
	body, err := json.Marshal(n)
	testenv.Must(s.T, err)
	_, text := s.send("/api/rename", string(body), nil)
	return text
}

func (s *session) savedNames() []string {
	s.Helper()
	r, err := result.Open(s.Context(), s.dir)
	testenv.Must(s.T, err)
	groups, err := r.Groups("")
	testenv.Must(s.T, errors.Join(err, r.Close()))
	return groups.Levels
}

func TestRenameMergesAndLosesNothing(t *testing.T) {
	s := start(t, integrate(t))
	blank := s.namings()[0]
	s.rename(blank, "T cells ", "T cells")
	if text := s.rename(blank, "from a stale tab"); !strings.Contains(text, "nothing was saved") {
		t.Errorf("a stale tab was told %s", text)
	}
	if text := s.rename(s.namings()[0], "two\nlines"); !strings.Contains(text, "one line") {
		t.Errorf("a name of two lines was told %s", text)
	}
	if got := s.savedNames(); len(got) != len(blank.Names)-1 || got[0] != "T cells" || got[1] != "2" {
		t.Errorf("the result's groups are %q", got)
	}
	if got := start(t, s.dir).namings()[0].Names; !slices.Equal(got[:3], []string{"T cells", "T cells", ""}) {
		t.Errorf("a new explorer has the names %q", got)
	}
}

func TestNamesOfSubclustersAreNotOverwritten(t *testing.T) {
	dir := integrate(t)
	testenv.Must(t, result.Update(t.Context(), dir, func(r *result.Result, e *result.Edit) error {
		finer := make([]string, r.Obs.Len())
		for cell := range finer {
			finer[cell] = r.Obs.Column(result.ClusterColumn).At(cell) + []string{"a", "b"}[cell%2]
		}
		e.SetColumn(frame.Strings("leiden_fine", frame.Category, finer))
		return nil
	}))
	s := start(t, dir)
	namings := s.namings()
	s.rename(namings[1], "naive")
	if text := s.rename(namings[0], "coarse"); !strings.Contains(text, "nothing was saved") || s.savedNames()[0] != "naive" {
		t.Errorf("naming the coarse clusters was told %s, and left %q", text, s.savedNames())
	}
	if left := s.namings(); len(left) != 1 || left[0].Clusters != "leiden_fine" {
		t.Errorf("the clusterings on offer are %v", left)
	}
}
