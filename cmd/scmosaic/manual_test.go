package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/simulate"
	"github.com/scmosaic/scmosaic/internal/testenv"
)

// A page's blocks of code are fenced and name their language, or else indented.
var (
	fencedBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	indentedBlock = regexp.MustCompile(`\n((?:\n {4}.*)+)`)
)

// TestManual follows each page as a reader would, in a folder with the files that the page speaks of.
func TestManual(t *testing.T) {
	testenv.Program(t, "bash")
	study := &reader{t, t.TempDir()}
	study.check(simulate.New(simulate.Trial(300, 0)).Write(t.Context(), study.path("runs")))
	study.shell("cp -R runs/* . && scmosaic integrate samples.csv -o out --sets cell_types.gmt")
	followPages(t, study.dir, "docs/tutorial.md", "docs/report.md", "docs/study.md", "docs/annotation.md", "docs/recipes.md")
	t.Run("other formats", func(t *testing.T) {
		dir := copyOf(t, study.dir)
		testenv.Python(t, "-Wignore", "testdata/manual/files.py", dir)
		followPages(t, dir, "README.md", "docs/layouts.md", "docs/inputs.md", "docs/formats.md", "docs/results.md", "docs/evaluation.md", "docs/prediction.md", "docs/scmomat.md")
	})
}

func followPages(t *testing.T, dir string, pages ...string) {
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			(&reader{t, copyOf(t, dir)}).follow(page)
		})
	}
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// reader works in one folder. A failed step ends the test.
type reader struct {
	*testing.T
	dir string
}

func (r *reader) path(name string) string { return filepath.Join(r.dir, name) }

func (r *reader) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// follow takes a page's indented blocks in order, and then its programs, each with the checks of its name in testdata.
func (r *reader) follow(page string) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(r), page))
	r.check(err)
	blocks := indentedBlock.FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(text), ""), -1)
	if len(blocks) == 0 {
		r.Fatal("the page has no commands")
	}
	for i, block := range blocks {
		usedNext := i+1 < len(blocks) && strings.Contains(blocks[i+1][1], "integrate samples.csv")
		r.take(strings.TrimSpace(strings.ReplaceAll(block[1], "\n    ", "\n"))+"\n", usedNext)
	}
	programs := map[string]string{}
	for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		programs[block[1]] += block[2]
	}
	for language, run := range map[string]func(*reader, string){"python": (*reader).python, "r": (*reader).rscript} {
		if programs[language] == "" {
			continue
		}
		r.Run(language, func(t *testing.T) {
			r := &reader{t, r.dir}
			name := strings.TrimSuffix(filepath.Base(page), ".md") + map[string]string{"python": ".py", "r": ".R"}[language]
			checks, err := os.ReadFile(filepath.Join("testdata/manual", name))
			r.check(err)
			run(r, programs[language]+string(checks))
		})
	}
}

// take does what an indented block asks for. A sheet is integrated, unless the next block does that.
func (r *reader) take(block string, usedNext bool) {
	switch {
	case strings.HasPrefix(block, "batch,modality,path"):
		r.check(os.WriteFile(r.path("samples.csv"), []byte(block), 0o600))
		if !usedNext {
			r.shell("scmosaic integrate samples.csv -o result")
		}
	case strings.HasPrefix(block, "adt,rna"):
		r.check(os.WriteFile(r.path("links.csv"), []byte(block), 0o600))
		r.shell(`printf 'batch,modality,path\na,rna,rna.h5ad\nb,adt,protein.csv\n' >linked.csv; scmosaic integrate linked.csv -o result --links links.csv`)
	default:
		for line := range strings.Lines(block) {
			r.command(strings.TrimSpace(line))
		}
	}
}

func (r *reader) command(line string) {
	switch words := strings.Fields(line); {
	case words[0] == "go": // The README's two are this test run, and the demo of the tutorial.
	case words[0] == "cd":
		r.dir = r.path(words[1])
	case words[0] != "scmosaic":
		r.Fatalf("%q is neither a command nor a sample sheet; fence it as text", line)
	case words[1] == "view":
		r.view(words[1:])
	case words[1] == "sheet":
		r.shell("rm -f samples.csv; " + line)
		r.fillInConditions()
	default:
		r.shell(line)
	}
}

func (r *reader) run(program string, args ...string) {
	r.Helper()
	command := exec.CommandContext(r.Context(), program, args...)
	command.Dir = r.dir
	if out, err := command.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func (r *reader) shell(line string) { r.run("bash", "-ec", line) }

// view starts the explorer, waits for its address, and stops it as Ctrl-C does.
func (r *reader) view(args []string) {
	command := exec.CommandContext(r.Context(), "scmosaic", append(args, "--no-browser")...)
	command.Dir, command.Stderr = r.dir, r.Output()
	out, err := command.StdoutPipe()
	r.check(err)
	r.check(command.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "http://127.0.0.1:") {
			r.check(command.Process.Signal(os.Interrupt))
		}
	}
	r.check(command.Wait())
}

// fillInConditions completes the sheet that scmosaic sheet wrote for the simulated trial.
func (r *reader) fillInConditions() {
	sheet, err := os.ReadFile(r.path("samples.csv"))
	r.check(err)
	for donors, condition := range map[string]string{"1-4": "healthy", "5-8": "treated"} {
		sheet = regexp.MustCompile(`(?m)^donor[`+donors+`],.*,$`).ReplaceAll(sheet, []byte("${0}"+condition))
	}
	r.check(os.WriteFile(r.path("samples.csv"), sheet, 0o600))
}

func (r *reader) python(program string) {
	testenv.Python(r.T, "-Wignore", "-c", "import os, sys; os.environ['MPLBACKEND'] = 'agg'; os.chdir(sys.argv[1])\n"+program, r.dir)
}

func (r *reader) rscript(program string) {
	var packages []string
	for _, call := range regexp.MustCompile(`library\((\w+)\)`).FindAllStringSubmatch(program, -1) {
		packages = append(packages, call[1])
	}
	r.check(os.WriteFile(r.path("page.R"), []byte(program), 0o600))
	r.run(testenv.Rscript(r.T, packages...), "page.R")
}

// TestLinks wants every link within the manual to lead to a file, and to a heading if it names one.
func TestLinks(t *testing.T) {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	link, heading := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, _ := os.ReadFile(page)
		for _, found := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(text), ""), -1) {
			path := page
			if found[1] != "" {
				path = filepath.Join(filepath.Dir(page), found[1])
			}
			_, err := os.Stat(path)
			target, _ := os.ReadFile(path)
			anchors := map[string]bool{"": err == nil}
			for _, title := range heading.FindAllStringSubmatch(string(target), -1) {
				anchors[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
			}
			if !anchors[found[2]] {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), found[0][1:])
			}
		}
	}
}
