package anndata

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// MuWriter writes an .h5mu file: first its modalities, and then what they share.
// See https://mudata.readthedocs.io/en/latest/io/spec.html.
type MuWriter struct {
	output
	modalities []writtenModality
	features   frame.Frame
}

type writtenModality struct {
	name            string
	cells, features []int32 // places in the whole
}

// CreateMu starts an .h5mu file. The caller must close the writer.
func CreateMu(path string) (*MuWriter, error) {
	var userBlock [512]byte
	copy(userBlock[:], "MuData (format-version=0.1.0;creator=scmosaic)")
	out, err := create(path, userBlock[:])
	if err != nil {
		return nil, err
	}
	return &MuWriter{output: out}, nil
}

// Add writes a modality, whose rows are the given cells of the whole. Fill appends the rows of its X.
func (w *MuWriter) Add(name string, data *Data, cells []int32, fill func(x *Matrix) error) error {
	name = elementName(name)
	for slices.ContainsFunc(w.modalities, func(m writtenModality) bool { return m.name == name }) {
		name += "_"
	}
	group := w.hdf5.Root().Group("mod").Group(name)
	x := &Matrix{parent: group, name: "X"}
	if err := fill(x); err != nil {
		return err
	}
	features := make([]int32, data.Var.Len())
	for i := range features {
		features[i] = int32(w.features.Len() + i)
	}
	w.modalities = append(w.modalities, writtenModality{name, cells, features})
	w.features.Index = append(w.features.Index, data.Var.Index...)
	return writeAnnData(group, data, x)
}

// Finish writes what describes all cells, and closes the file. The table of all features is its own work.
func (w *MuWriter) Finish(data Data) error {
	root := encoded(w.hdf5.Root(), "MuData", "0.1.0")
	root.SetAttr("axis", 0)
	data.Var = &w.features
	if err := writeAnnotations(root, &data); err != nil {
		return err
	}
	var names []string
	for _, m := range w.modalities {
		names = append(names, m.name)
		writeMembership(root, "obs", m.name, m.cells, data.Obs.Len())
		writeMembership(root, "var", m.name, m.features, data.Var.Len())
	}
	root.Group("mod").SetAttr("mod-order", names)
	return w.finish()
}

// writeMembership says of each row of an axis whether a modality has it, and where, counted from 1.
func writeMembership(root *hdf5.Object, axis, modality string, rows []int32, total int) {
	has, place := make([]bool, total), make([]uint32, total)
	for i, row := range rows {
		has[row], place[row] = true, uint32(i+1)
	}
	writeArray(root.Group(axis+"m"), modality, has, total, 1)
	writeArray(dict(root, axis+"map"), modality, place, total, 1)
}
