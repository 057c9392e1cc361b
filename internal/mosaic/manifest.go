package mosaic

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// ManifestFile lies beside [CountsDir], and says how its files make a mosaic.
const ManifestFile = "mosaic.json"

const manifestVersion = 1

type manifest struct {
	Version int `json:"version"`
	// Connected says that the batches were required to be so.
	Connected bool   `json:"connected"`
	BatchKey  string `json:"batch_key"`
	// Columns are the sheet's further ones, and Reserved the names that no column of the user's may take.
	Reserved   []string         `json:"reserved"`
	Columns    []string         `json:"columns"`
	Batches    []storedBatch    `json:"batches"`
	Modalities []storedModality `json:"modalities"`
	Links      []storedLinks    `json:"links"`
}

type storedBatch struct {
	Name       string   `json:"name"`
	Attributes []string `json:"attributes"`
	// Barcodes counts the planned cells, among them those that were left out as empty.
	Barcodes int          `json:"barcodes"`
	Files    []storedFile `json:"files"`
}

type storedFile struct {
	Modality int    `json:"modality"`
	Name     string `json:"name"`
}

type storedModality struct {
	Name     string   `json:"name"`
	Features []string `json:"features"`
	IDs      []string `json:"ids,omitempty"`
	Controls []int32  `json:"controls,omitempty"`
}

type storedLinks struct {
	From    int     `json:"from"`
	To      int     `json:"to"`
	Sources []int32 `json:"sources"`
	Targets []int32 `json:"targets"`
}

// write puts the batches, features and links into dir, where [Load] needs them beside the counts.
func (p *Plan) write(dir string) error {
	m := manifest{
		Version: manifestVersion, Connected: p.options.needsConnection(),
		BatchKey: p.options.BatchKey, Reserved: p.options.ownColumns(), Columns: p.columns,
	}
	for _, batch := range p.batches {
		stored := storedBatch{Name: batch.name, Attributes: batch.attributes, Barcodes: len(batch.barcodes)}
		for _, part := range batch.parts {
			stored.Files = append(stored.Files, storedFile{part.modality, part.file})
		}
		m.Batches = append(m.Batches, stored)
	}
	for _, modality := range p.modalities {
		controls := where(len(modality.Control), func(i int) bool { return modality.Control[i] })
		m.Modalities = append(m.Modalities, storedModality{modality.Name, modality.Features, modality.IDs, controls})
	}
	for _, links := range p.links {
		stored := storedLinks{From: links.From, To: links.To, Targets: links.Pairs.Index}
		for source := range links.Pairs.Rows {
			for range links.Pairs.Ptr[source+1] - links.Pairs.Ptr[source] {
				stored.Sources = append(stored.Sources, int32(source))
			}
		}
		m.Links = append(m.Links, stored)
	}
	return safefile.Write(filepath.Join(dir, ManifestFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
}

func readManifest(dir string) (*manifest, error) {
	path := filepath.Join(dir, ManifestFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Inputf("%s is not a whole result: %w", dir, err)
	}
	var m manifest
	err = json.Unmarshal(data, &m)
	if m.Version > manifestVersion {
		return nil, fault.Inputf("%s was written by a newer scmosaic; update this one", path)
	}
	if err != nil || !m.valid() {
		return nil, damaged(path)
	}
	return &m, nil
}

func damaged(path string) error {
	return fault.Inputf("%s is damaged or was changed since scmosaic wrote it; restore it, or run again", path)
}

// maxBarcodes is the limit on the barcodes of one batch.
const maxBarcodes = 1 << 28

func (m *manifest) valid() bool {
	isModality := func(i int) bool { return i >= 0 && i < len(m.Modalities) }
	width := func(i int) int { return len(m.Modalities[i].Features) }
	badFile := func(f storedFile) bool { return !isModality(f.Modality) || !filepath.IsLocal(f.Name) }
	badBatch := func(b storedBatch) bool {
		return len(b.Attributes) != len(m.Columns) || b.Barcodes < 0 || b.Barcodes > maxBarcodes || slices.ContainsFunc(b.Files, badFile)
	}
	badModality := func(s storedModality) bool {
		return s.IDs != nil && len(s.IDs) != len(s.Features) || !within(s.Controls, 0, len(s.Features))
	}
	badLinks := func(l storedLinks) bool {
		return !isModality(l.From) || !isModality(l.To) || len(l.Sources) != len(l.Targets) ||
			!within(l.Sources, 0, width(l.From)) || !within(l.Targets, 0, width(l.To))
	}
	return len(m.Batches) > 0 && !slices.ContainsFunc(m.Batches, badBatch) &&
		!slices.ContainsFunc(m.Modalities, badModality) && !slices.ContainsFunc(m.Links, badLinks)
}

// features returns a mosaic that has the modalities and links, and no cells yet.
func (m *manifest) features() *Mosaic {
	mosaic := &Mosaic{}
	for _, s := range m.Modalities {
		mosaic.Modalities = append(mosaic.Modalities, Modality{s.Name, s.Features, s.IDs, marked(s.Controls, len(s.Features))})
	}
	for _, l := range m.Links {
		pairs := linkMatrix(l.Sources, l.Targets, len(m.Modalities[l.From].Features), len(m.Modalities[l.To].Features))
		mosaic.Links = append(mosaic.Links, Links{l.From, l.To, pairs})
	}
	return mosaic
}
