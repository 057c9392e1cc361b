package mosaic

// What a run costs, in bytes. The figures for memory are a rough line through runs of integrate.
const (
	diskPerValue  = 8 // a float32 and an int32
	diskPerName   = 80
	memoryFixed   = 200e6
	memoryPerCell = 2000

	// worthMentioning is the size of counts from which a run announces its needs.
	worthMentioning = 100e6
)

// Memory estimates the peak memory of an integration, in bytes.
func (p *Plan) Memory() uint64 { return memoryFor(p.batches) }

// BatchMemory estimates the peak memory of a job that takes one batch, for each batch.
func (p *Plan) BatchMemory() []uint64 {
	bytes := make([]uint64, len(p.batches))
	for i := range bytes {
		bytes[i] = memoryFor(p.batches[i : i+1])
	}
	return bytes
}

func memoryFor(batches []*plannedBatch) uint64 {
	bytes := uint64(memoryFixed)
	for _, batch := range batches {
		bytes += memoryPerCell * uint64(batch.likelyCells())
	}
	return bytes
}

// likelyCells discounts a raw matrix, in which most barcodes have next to no counts.
func (batch *plannedBatch) likelyCells() int {
	const fewestValues = 100 // of a cell's RNA or ATAC
	if first := batch.parts[0]; first.NonZeros > 0 && rank(first.Modality) < rank(Protein) {
		return min(len(batch.barcodes), first.NonZeros/fewestValues)
	}
	return len(batch.barcodes)
}

func diskFor(batches []*plannedBatch) (bytes uint64) {
	for _, batch := range batches {
		for _, part := range batch.parts {
			values := float64(part.NonZeros) * float64(len(part.rows)) / float64(part.Cells.Len())
			bytes += uint64(diskPerValue*values) + diskPerName*uint64(batch.likelyCells()+part.Features.Len())
		}
	}
	return bytes
}
