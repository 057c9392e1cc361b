package anndata

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/hdf5"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
)

// output is an HDF5 file being written.
type output struct {
	file *os.File
	hdf5 *hdf5.Writer
}

// create starts a file, whose HDF5 part follows the given user block.
func create(path string, userBlock []byte) (output, error) {
	file, err := os.Create(path)
	if err != nil {
		return output{}, err
	}
	if _, err := file.Write(userBlock); err != nil {
		return output{}, errors.Join(err, file.Close())
	}
	return output{file, hdf5.NewWriter(io.NewOffsetWriter(file, int64(len(userBlock))))}, nil
}

func (o output) finish() error { return errors.Join(o.hdf5.Close(), o.file.Close()) }

// Close releases the file, which stays incomplete unless it was finished.
func (o output) Close() error {
	if err := o.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// Writer writes an .h5ad file: first the rows of X, in blocks, and then the rest.
type Writer struct {
	output
	Matrix
}

// Create starts an .h5ad file. The caller must close the writer.
func Create(path string) (*Writer, error) {
	out, err := create(path, nil)
	if err != nil {
		return nil, err
	}
	return &Writer{out, Matrix{parent: out.hdf5.Root(), name: "X"}}, nil
}

// Finish writes all that is not X and closes the file.
func (w *Writer) Finish(data *Data) error {
	if err := writeAnnData(w.hdf5.Root(), data, &w.Matrix); err != nil {
		return err
	}
	return w.output.finish()
}

// AddObsm writes an array with a row for each cell now, so that it need not be held until [Writer.Finish].
func (w *Writer) AddObsm(name string, array *linalg.Dense) {
	writeArray(dict(w.hdf5.Root(), "obsm"), name, array.Data, array.Rows, array.Cols)
}

// AddObsp does the same for a graph over the cells.
func (w *Writer) AddObsp(name string, graph linalg.RowSource) error {
	cells, _ := graph.Dims()
	return writeGraph(dict(w.hdf5.Root(), "obsp"), name, graph, cells)
}

// Write writes an .h5ad file that has no X.
func Write(path string, data *Data) error {
	w, err := Create(path)
	if err != nil {
		return err
	}
	return errors.Join(w.Finish(data), w.Close())
}

// Matrix is a matrix being written. Its blocks are all sparse or all dense.
type Matrix struct {
	parent     *hdf5.Object
	name       string
	rows, cols int
	values     *hdf5.Stream[float32]
	// wide takes the place of values in a matrix of float64.
	wide *hdf5.Stream[float64]
	// indices and ptr are nil if the matrix is dense.
	indices *hdf5.Stream[int32]
	ptr     []int
}

// Append adds rows to a CSR matrix.
func (m *Matrix) Append(block *linalg.CSR) error {
	if m.values == nil {
		group := m.parent.Group(m.name)
		m.values, m.indices = hdf5.NewStream[float32](group, "data"), hdf5.NewStream[int32](group, "indices")
		m.cols, m.ptr = block.Cols, []int{0}
	}
	first := m.ptr[m.rows]
	for row := range block.Rows {
		m.ptr = append(m.ptr, first+block.Ptr[row+1])
	}
	m.rows += block.Rows
	return errors.Join(m.indices.Append(block.Index), m.values.Append(block.Value))
}

// AppendDense adds rows to a dense matrix.
func (m *Matrix) AppendDense(block *linalg.Dense) error {
	if m.values == nil {
		m.values = beginDense[float32](m, block.Cols)
	}
	m.rows += block.Rows
	return m.values.Append(block.Data)
}

// AppendFloat64 adds one row to a dense matrix of float64, for values that float32 would round.
func (m *Matrix) AppendFloat64(row []float64) error {
	if m.wide == nil {
		m.wide = beginDense[float64](m, len(row))
	}
	m.rows++
	return m.wide.Append(row)
}

func beginDense[T float32 | float64](m *Matrix, cols int) *hdf5.Stream[T] {
	values := hdf5.NewStream[T](m.parent, m.name, cols)
	values.SetAttr(encodingType, "array")
	values.SetAttr(encodingVersion, "0.2.0")
	m.cols = cols
	return values
}

// finish completes the matrix, if it was begun, and checks that it has the given shape.
func (m *Matrix) finish(rows, cols int) error {
	if m.values == nil && m.wide == nil {
		return nil
	}
	if m.rows != rows || m.cols != cols {
		return fmt.Errorf("anndata: %s is %d x %d, but its names are %d x %d", m.name, m.rows, m.cols, rows, cols)
	}
	if m.ptr == nil {
		return nil
	}
	group := encoded(m.parent.Group(m.name), "csr_matrix", "0.1.0")
	group.SetAttr("shape", []int{rows, cols})
	if m.ptr[rows] > math.MaxInt32 {
		group.Write("indptr", m.ptr)
	} else { // some readers want offsets of the same type as the indices
		group.Write("indptr", converted[int32](m.ptr))
	}
	return nil
}

func writeAnnData(group *hdf5.Object, data *Data, x *Matrix) error {
	encoded(group, "anndata", "0.1.0")
	features := 0
	if data.Var != nil {
		features = data.Var.Len()
	}
	if err := x.finish(data.Obs.Len(), features); err != nil {
		return err
	}
	dict(group, "layers")
	return writeAnnotations(group, data)
}

// writeAnnotations writes the elements that AnnData and MuData have in common.
func writeAnnotations(group *hdf5.Object, data *Data) error {
	writeFrame(group.Group("obs"), data.Obs)
	writeFrame(group.Group("var"), data.Var)
	writeArrays(dict(group, "obsm"), data.Obsm)
	writeArrays(dict(group, "varm"), data.Varm)
	writeUns(dict(group, "uns"), data.Uns)
	dict(group, "varp")
	obsp := dict(group, "obsp")
	for _, name := range slices.Sorted(maps.Keys(data.Obsp)) {
		if err := writeGraph(obsp, name, data.Obsp[name], data.Obs.Len()); err != nil {
			return err
		}
	}
	return nil
}

func writeGraph(group *hdf5.Object, name string, graph linalg.RowSource, cells int) error {
	matrix, block := Matrix{parent: group, name: name}, new(linalg.CSR)
	rows, _ := graph.Dims()
	for lo, size := 0, linalg.BlockRows(graph); lo == 0 || lo < rows; lo += size {
		if err := graph.ReadRows(block, lo, min(lo+size, rows)); err != nil {
			return err
		}
		if err := matrix.Append(block); err != nil {
			return err
		}
	}
	return matrix.finish(cells, cells)
}

func writeArrays(group *hdf5.Object, arrays map[string]*linalg.Dense) {
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		writeArray(group, name, arrays[name].Data, arrays[name].Rows, arrays[name].Cols)
	}
}

func writeUns(group *hdf5.Object, uns map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(uns)) {
		switch value := uns[name].(type) {
		case map[string]any:
			writeUns(dict(group, name), value)
		case *frame.Frame:
			writeFrame(group.Group(name), value)
		case string:
			encoded(group.Write(name, value), "string", "0.2.0")
		case []string:
			writeStrings(group, name, value)
		case bool, int, int32, int64, uint64, float32, float64:
			encoded(group.Write(name, value), "numeric-scalar", "0.2.0")
		default:
			writeArray(group, name, value)
		}
	}
}

func writeArray(group *hdf5.Object, name string, values any, shape ...int) {
	encoded(group.Write(name, values, shape...), "array", "0.2.0")
}

func dict(parent *hdf5.Object, name string) *hdf5.Object {
	return encoded(parent.Group(name), "dict", "0.1.0")
}

func encoded(object *hdf5.Object, encoding, version string) *hdf5.Object {
	object.SetAttr(encodingType, encoding)
	object.SetAttr(encodingVersion, version)
	return object
}

func converted[To, From int | int32](values []From) []To {
	result := make([]To, len(values))
	for i, value := range values {
		result[i] = To(value)
	}
	return result
}
