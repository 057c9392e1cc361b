package anndata

import (
	"path"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/store"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// Is reports whether a store holds an AnnData or a MuData.
func Is(root *store.Node) bool { return root.Has("mod") || root.Has("obs") && root.Has("var") }

// Matrices returns the counts of an AnnData, followed by any protein counts in
// its obsm, or those of each modality of a MuData.
func Matrices(root *store.Node, want scan.Want) ([]*format.Matrix, error) {
	if root.Has("mod") {
		return modalities(root, want)
	}
	a, err := listElements(root)
	if err != nil {
		return nil, err
	}
	return a.matrices(want)
}

// elements lists the matrices of one AnnData by their paths.
type elements struct {
	root                  *store.Node
	primary, layers, obsm []string
}

func listElements(root *store.Node) (*elements, error) {
	e := &elements{root: root}
	for _, name := range []string{"X", "raw/X", "raw.X"} {
		if root.Has(name) {
			e.primary = append(e.primary, name)
		}
	}
	for mapping, paths := range map[string]*[]string{"layers": &e.layers, "obsm": &e.obsm} {
		names, err := keys(root, mapping)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			*paths = append(*paths, mapping+"/"+name)
		}
	}
	return e, nil
}

func (e *elements) all() []string { return slices.Concat(e.primary, e.layers, e.obsm) }

// find returns the path of an element, named in full or as in "counts" or "raw", or "" if there is none.
func (e *elements) find(name string) string {
	name, all := strings.Trim(name, "/"), e.all()
	for _, spelling := range []string{name, "layers/" + name, "obsm/" + name, name + "/X", name + ".X", strings.Replace(name, ".", "/", 1)} {
		if slices.Contains(all, spelling) {
			return spelling
		}
	}
	return ""
}

func (e *elements) matrices(want scan.Want) ([]*format.Matrix, error) {
	cells, notes, err := readFrame(e.root, "obs")
	if err != nil {
		return nil, err
	}
	main, err := e.main(want, cells)
	if err != nil {
		return nil, err
	}
	main.Notes = append(main.Notes, notes...)
	matrices := []*format.Matrix{main}
	if want.Element == "" {
		protein, notes, err := e.protein(cells)
		if main.Notes = append(main.Notes, notes...); err != nil {
			return nil, err
		}
		if protein != nil {
			matrices = append(matrices, protein)
		}
	}
	for _, m := range matrices {
		m.Element = path.Join(e.root.Path, m.Element)
	}
	return matrices, nil
}

// main returns the element that is wanted, or else the best one.
func (e *elements) main(want scan.Want, cells *frame.Frame) (*format.Matrix, error) {
	element := e.find(want.Element)
	var choice *scan.Choice
	var err error
	switch {
	case want.Element == "":
		choice, err = scan.Choose(e.primary, e.layers, want.Scale, e.open)
	case element == "":
		err = e.root.Errorf("has no matrix %q; it has %s", want.Element, strings.Join(e.all(), ", "))
	case slices.Contains(e.obsm, element):
		return e.ofCells(element, cells)
	default:
		choice, err = scan.Examine(element, e.open)
	}
	if err != nil {
		return nil, err
	}
	if choice == nil {
		return nil, e.root.Errorf("holds no matrix of counts in X, raw or a layer; save it again with its counts")
	}
	table := "var"
	if strings.HasPrefix(choice.Element, "raw") {
		table = strings.TrimSuffix(choice.Element, "X") + "var"
	}
	features, notes, err := readFrame(e.root, table)
	if err != nil {
		return nil, err
	}
	m, err := choice.Matrix(cells, features)
	if err != nil {
		return nil, err
	}
	m.Notes = append(m.Notes, notes...)
	return m, nil
}

func (e *elements) node(element string) (*store.Node, error) {
	if name, ok := strings.CutPrefix(element, "obsm/"); ok {
		return member(e.root, "obsm", name)
	}
	return e.root.Open(element)
}

func (e *elements) open(element string) (*scan.Stored, error) {
	node, err := e.node(element)
	if err != nil {
		return nil, err
	}
	return openMatrix(node)
}
