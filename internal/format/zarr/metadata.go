package zarr

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/codec"
)

// metadata is the content of zarr.json, .zarray or .zgroup.
type metadata struct {
	Version int             `json:"zarr_format"`
	Shape   []int           `json:"shape"`
	Fill    json.RawMessage `json:"fill_value"`

	// Version 2.
	Chunks     []int      `json:"chunks"`
	Dtype      any        `json:"dtype"`
	Order      string     `json:"order"`
	Separator  string     `json:"dimension_separator"`
	Filters    []settings `json:"filters"`
	Compressor *settings  `json:"compressor"`

	// Version 3.
	NodeType     string                     `json:"node_type"`
	Attributes   map[string]json.RawMessage `json:"attributes"`
	DataType     any                        `json:"data_type"`
	Grid         extension                  `json:"chunk_grid"`
	KeyEncoding  extension                  `json:"chunk_key_encoding"`
	Codecs       []extension                `json:"codecs"`
	Transformers []extension                `json:"storage_transformers"`
}

// extension is a named codec, grid or key encoding of version 3.
type extension struct {
	Name     string   `json:"name"`
	Settings settings `json:"configuration"`
}

// settings holds the parameters of all extensions that decoding needs.
type settings struct {
	ID            string      `json:"id"` // version 2's name of a codec
	ElementSize   int         `json:"elementsize"`
	Endian        string      `json:"endian"`
	Order         []int       `json:"order"`
	Separator     string      `json:"separator"`
	ChunkShape    []int       `json:"chunk_shape"`
	Codecs        []extension `json:"codecs"`
	IndexCodecs   []extension `json:"index_codecs"`
	IndexLocation string      `json:"index_location"`
}

// upgrade restates the chunks and codecs of version 2 in the terms of version 3.
func (m *metadata) upgrade() {
	m.Grid = extension{"regular", settings{ChunkShape: m.Chunks}}
	m.KeyEncoding, m.Codecs = extension{"v2", settings{Separator: m.Separator}}, nil
	if m.Order == "F" {
		order := identity(len(m.Shape))
		slices.Reverse(order)
		m.Codecs = append(m.Codecs, extension{"transpose", settings{Order: order}})
	}
	if m.Compressor != nil {
		m.Filters = append(m.Filters, *m.Compressor)
	}
	for _, filter := range m.Filters {
		m.Codecs = append(m.Codecs, extension{filter.ID, filter})
	}
}

func identity(rank int) []int {
	axes := make([]int, rank)
	for axis := range axes {
		axes[axis] = axis
	}
	return axes
}

// key returns the name of the file that holds a chunk.
func (m *metadata) key(position []int) string {
	parts, separator := []string{"c"}, "/"
	if m.KeyEncoding.Name == "v2" {
		parts, separator = nil, "."
	}
	for _, index := range position {
		parts = append(parts, strconv.Itoa(index))
	}
	return cmp.Or(strings.Join(parts, cmp.Or(m.KeyEncoding.Settings.Separator, separator)), "0")
}

func (m *metadata) checkLayout() error {
	switch {
	case m.Grid.Name != "regular":
		return unsupported("chunk grid", m.Grid.Name)
	case m.KeyEncoding.Name != "default" && m.KeyEncoding.Name != "v2":
		return unsupported("chunk key encoding", m.KeyEncoding.Name)
	case !slices.Contains([]string{"", ".", "/"}, m.KeyEncoding.Settings.Separator):
		return unsupported("separator", m.KeyEncoding.Settings.Separator)
	case len(m.Transformers) > 0:
		return unsupported("storage transformer", m.Transformers[0].Name)
	}
	return nil
}

// pipeline is what a list of codecs does to a chunk.
type pipeline struct {
	order     []int // the axes as stored, outermost first
	bigEndian bool
	variable  bool // whether items are strings after their lengths
	decoders  codec.Chain
}

var decoders = map[string]codec.Decoder{
	"blosc": codec.Blosc, "bz2": codec.Bzip2, "crc32c": codec.CRC32C, "fletcher32": codec.Fletcher32,
	"gzip": codec.Gzip, "lz4": codec.LZ4, "zlib": codec.Zlib, "zstd": codec.Zstd,
}

func newPipeline(codecs []extension, rank int) (p pipeline, err error) {
	p.order = identity(rank)
	for _, c := range codecs {
		switch name := strings.TrimPrefix(c.Name, "numcodecs."); {
		case name == "transpose" && slices.Equal(slices.Sorted(slices.Values(c.Settings.Order)), identity(rank)):
			before := slices.Clone(p.order)
			for i, axis := range c.Settings.Order {
				p.order[i] = before[axis]
			}
		case name == "bytes":
			p.bigEndian = c.Settings.Endian == "big"
		case name == "vlen-utf8" || name == "vlen-bytes":
			p.variable = true
		case name == "shuffle":
			p.decoders = append(p.decoders, codec.Unshuffle(c.Settings.ElementSize))
		case decoders[name] != nil && len(p.decoders) < maxCodecs:
			p.decoders = append(p.decoders, decoders[name])
		default:
			return p, unsupported("codec", c.Name)
		}
	}
	slices.Reverse(p.decoders)
	return p, nil
}

// maxCodecs is HDF5's limit on filters. Zarr states none.
const maxCodecs = 32

func unsupported(what, name string) error {
	return fmt.Errorf("the Zarr %s %q is not supported here; load the data and save them again with default settings", what, name)
}
