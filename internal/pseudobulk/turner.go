package pseudobulk

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"

	"github.com/scmosaic/scmosaic/internal/format/table"
)

const (
	valueBytes = 8
	// slabFeatures is the number of features that are read back at a time, for all samples.
	slabFeatures = 2048
)

// turner takes sums sample by sample and writes them feature by feature. They wait
// in a file, because a hundred batches of 200,000 peaks would take gigabytes.
type turner struct {
	file     *os.File
	features []int
	encoded  []byte
}

func newTurner(scratch string, features []int) (*turner, error) {
	file, err := os.CreateTemp(scratch, "sums")
	return &turner{file: file, features: features}, err
}

func (t *turner) add(counts []float64) error {
	t.encoded = t.encoded[:0]
	for _, feature := range t.features {
		t.encoded = binary.LittleEndian.AppendUint64(t.encoded, math.Float64bits(counts[feature]))
	}
	_, err := t.file.Write(t.encoded)
	return err
}

// write makes the table of counts, with a row for each feature and a column for each sample.
func (t *turner) write(ctx context.Context, to io.Writer, featureNames, samples []string) error {
	w := table.Writer{To: to}
	if err := w.Header(append([]string{"feature"}, samples...)...); err != nil {
		return err
	}
	slab := make([]byte, len(samples)*slabFeatures*valueBytes)
	for first := 0; first < len(t.features); first += slabFeatures {
		size := min(slabFeatures, len(t.features)-first)
		for s := range samples {
			if _, err := t.file.ReadAt(slab[s*size*valueBytes:][:size*valueBytes], (int64(s)*int64(len(t.features))+int64(first))*valueBytes); err != nil {
				return err
			}
		}
		err := w.Rows(ctx, size, func(row *table.Builder, i int) {
			row.Text(featureNames[t.features[first+i]])
			for s := range samples {
				row.Float(math.Float64frombits(binary.LittleEndian.Uint64(slab[(s*size+i)*valueBytes:])))
			}
			row.EndRow()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
