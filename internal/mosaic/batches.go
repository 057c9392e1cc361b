package mosaic

import (
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

// MaxBatches is the limit on the number of batches.
const MaxBatches = 2000

// formBatches makes a batch of each sample, or several where the batch key splits it.
func (p *Plan) formBatches() error {
	key, split := p.options.BatchKey, false
	for _, s := range p.samples {
		holder := slices.IndexFunc(s.inputs, func(in *input) bool { return key != "" && in.Cells.Column(key) != nil })
		if holder >= 0 {
			split = true
			if err := p.splitSample(s, s.inputs[holder]); err != nil {
				return err
			}
			continue
		}
		batch := &plannedBatch{name: s.name, attributes: s.attributes, excerpt: excerpt{Sample: s.name}}
		for _, in := range s.inputs {
			batch.parts = append(batch.parts, &part{input: in, rows: linalg.Sequence(in.Cells.Len())})
		}
		p.batches = append(p.batches, batch)
	}
	if first := p.samples[0].inputs[0]; key != "" && !split {
		return fault.Inputf("%s has no column %q for --batch-key; its columns are %s", first.path, key, names.List(columnNames(first.Cells), 30))
	}
	if len(p.batches) > MaxBatches {
		return fault.Inputf("%s has %d batches, and the limit is %d", p.path, len(p.batches), MaxBatches)
	}
	batches := p.Batches()
	for i, name := range names.Unique(batches) {
		if name != batches[i] {
			return fault.Inputf("%s: splitting by %s makes two batches called %q; rename one in the sheet", p.path, key, batches[i])
		}
	}
	return nil
}

func columnNames(f *frame.Frame) []string {
	if len(f.Columns) == 0 {
		return []string{"none"}
	}
	list := make([]string, len(f.Columns))
	for i, column := range f.Columns {
		list[i] = column.Name
	}
	return list
}

// splitSample adds a batch for each value of the key, in order of first appearance.
func (p *Plan) splitSample(s *sample, holder *input) error {
	batchOf := map[string]*plannedBatch{}
	for _, in := range s.inputs {
		labels, err := p.batchLabels(in, holder)
		if err != nil {
			return err
		}
		for code, rows := range linalg.Group(labels.Codes, len(labels.Levels)) {
			label := labels.Levels[code]
			if batchOf[label] == nil {
				batchOf[label] = &plannedBatch{name: label, attributes: s.attributes, excerpt: excerpt{Sample: s.name, Split: true, Place: len(batchOf)}}
				if len(p.samples) > 1 {
					batchOf[label].name = s.name + "_" + label
				}
				p.batches = append(p.batches, batchOf[label])
			}
			batchOf[label].parts = append(batchOf[label].parts, &part{input: in, rows: rows})
		}
	}
	return nil
}

// batchLabels returns the key's value for each row of an input. One that lacks the column borrows the holder's.
func (p *Plan) batchLabels(in, holder *input) (frame.Column, error) {
	key := p.options.BatchKey
	if in.Cells.Column(key) != nil {
		holder = in
	}
	column, labels := holder.Cells.Column(key), make([]string, in.Cells.Len())
	for row, place := range matchBarcodes(holder.Cells.Index, in.Cells.Index) {
		if place >= 0 {
			labels[row] = column.At(int(place))
		}
		if labels[row] == "" {
			return frame.Column{}, fault.Inputf("%s: cell %q of %s has no value in the column %q; fill it in, or remove the cell",
				in.path, in.Cells.Index[row], in.Modality, key)
		}
	}
	batches := frame.Strings(key, frame.Category, labels)
	if len(batches.Levels) > MaxBatches {
		return batches, fault.Inputf("%s: the column %q has %d values, and the limit is %d batches; is it the right --batch-key?",
			holder.path, key, len(batches.Levels), MaxBatches)
	}
	return batches, nil
}
