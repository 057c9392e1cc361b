package mosaic

import "math"

// What a run costs, in bytes. The figures for memory are fitted to the integrations of the
// benchmark. Its peak comes either while the fit holds its sample, or once the graph is built.
const (
	diskPerValue = 8 // a float32 and an int32
	diskPerName  = 80
	// diskPerCell is for a cell's row of the result: mostly its edges.
	diskPerCell = 1100

	memoryFixed      = 200e6
	memoryPerBatch   = 1e6
	memoryPerFeature = 1000
	memoryPerName    = 100
	memoryPerCell    = 300
	graphPerCell     = 1100
	// largestSample bounds the values that the fit holds.
	largestSample = 400e6

	// worthMentioning is the use of disk from which a run announces its needs.
	worthMentioning = 100e6
)

// SampleSize returns how many of a study's cells a modality is fitted on, at most. It grows, so that a larger
// study can show rarer types, but only as the root: the error of the loadings falls no faster than that.
func SampleSize(cells int) int { return 20_000 + 30*int(math.Sqrt(float64(cells))) }

// Memory estimates the peak memory of an integration, in bytes.
func (p *Plan) Memory() uint64 {
	cells, values := sizeOf(p.batches)
	sample := min(diskPerValue*values*min(float64(SampleSize(int(cells)))/max(cells, 1), 1), largestSample)
	return uint64(p.leastMemory() + memoryPerCell*cells + max(sample, graphPerCell*cells))
}

// BatchMemory estimates the peak memory of a job that takes one batch, for each batch. It reads all names in its files.
func (p *Plan) BatchMemory() []uint64 {
	least, bytes := p.leastMemory(), make([]uint64, len(p.batches))
	for i, batch := range p.batches {
		bytes[i] = uint64(least) + (memoryPerCell+graphPerCell)*uint64(batch.likelyCells())
		for _, part := range batch.parts {
			bytes[i] += memoryPerName * uint64(part.Cells.Len())
		}
	}
	return bytes
}

func (p *Plan) leastMemory() float64 {
	bytes := memoryFixed + memoryPerBatch*float64(len(p.batches))
	for _, modality := range p.modalities {
		bytes += memoryPerFeature * float64(len(modality.Features))
	}
	return bytes
}

// sizeOf counts the cells of some batches and, to err on the safe side, takes a matrix of unknown density to be full.
func sizeOf(batches []*plannedBatch) (cells, values float64) {
	for _, batch := range batches {
		cells += float64(batch.likelyCells())
		for _, part := range batch.parts {
			if values += part.values(); part.NonZeros == 0 {
				values += float64(len(part.rows)) * float64(part.Features.Len())
			}
		}
	}
	return cells, values
}

// likelyCells discounts a raw matrix, in which most barcodes have next to no counts.
func (batch *plannedBatch) likelyCells() int {
	const fewestValues = 100 // of a cell's RNA or ATAC
	if first := batch.parts[0]; first.NonZeros > 0 && rank(first.Modality) < rank(Protein) {
		return min(len(batch.barcodes), first.NonZeros/fewestValues)
	}
	return len(batch.barcodes)
}

// values estimates the part's non-zeros, and is 0 if only reading them would tell.
func (part *part) values() float64 {
	return float64(part.NonZeros) * float64(len(part.rows)) / float64(max(part.Cells.Len(), 1))
}

// disk estimates the bytes of the counts and, unless the batches stay apart or only add to a result, of their result.
func (p *Plan) disk() uint64 {
	bytes := diskForCounts(p.batches)
	if p.options.needsConnection() || p.options.Reference != nil {
		cells, _ := sizeOf(p.batches)
		bytes += uint64(diskPerCell * cells)
	}
	return bytes
}

func diskForCounts(batches []*plannedBatch) (bytes uint64) {
	for _, batch := range batches {
		for _, part := range batch.parts {
			bytes += uint64(diskPerValue*part.values()) + diskPerName*uint64(batch.likelyCells()+part.Features.Len())
		}
	}
	return bytes
}
