package simulate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

// The files that [Study.Write] puts beside the batches' folders.
const (
	SheetFile = "samples.csv"
	GenesFile = "genes.gtf"
	SetsFile  = "cell_types.gmt"
	TruthFile = "truth.tsv"
)

// matrixFolder is where Cell Ranger puts a run's counts.
const matrixFolder = "outs/filtered_feature_bc_matrix"

// peakJitter is how far, in bases, either end of a peak may move from one donor's calls to another's.
const peakJitter = 100

var featureTypes = map[string]string{mosaic.RNA: "Gene Expression", mosaic.ATAC: "Peaks", mosaic.Protein: "Antibody Capture"}

// Write saves the study in dir: a folder for each batch as Cell Ranger would write it, with
// peaks of its own, and a sample sheet, a gene annotation, marker sets and the truth.
func (s *Study) Write(ctx context.Context, dir string) error {
	type file struct {
		name  string
		write func(text *bufio.Writer)
	}
	files := []file{{SheetFile, s.writeSheet}, {GenesFile, s.writeGenes}, {SetsFile, s.writeSets}, {TruthFile, s.writeTruth}}
	for i, batch := range s.Batches {
		folder := path.Join(batch.Name, matrixFolder)
		files = append(files,
			file{folder + "/matrix.mtx.gz", func(text *bufio.Writer) { s.writeMatrix(text, i) }},
			file{folder + "/features.tsv.gz", func(text *bufio.Writer) { s.writeFeatures(text, i) }},
			file{folder + "/barcodes.tsv.gz", func(text *bufio.Writer) { s.writeBarcodes(text, batch) }})
	}
	return parallel.Try(ctx, len(files), func(_, i int) error {
		return writeText(filepath.Join(dir, filepath.FromSlash(files[i].name)), files[i].write)
	})
}

// writeText creates a file, compressed if its name says so. A bufio.Writer keeps its first error for Flush.
func writeText(name string, write func(text *bufio.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	if filepath.Ext(name) != ".gz" {
		text := bufio.NewWriter(file)
		write(text)
		return errors.Join(text.Flush(), file.Close())
	}
	compressed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // fails only for an unknown level
	text := bufio.NewWriter(compressed)
	write(text)
	return errors.Join(text.Flush(), compressed.Close(), file.Close())
}

func printLine(text *bufio.Writer, layout string, args ...any) {
	_, _ = fmt.Fprintf(text, layout+"\n", args...)
}

func (s *Study) writeSheet(text *bufio.Writer) {
	printLine(text, "batch,modality,path,condition")
	for _, x := range s.Matrices {
		batch := s.design.Batches[x.Batch]
		printLine(text, "%s,%s,%s,%s", batch.Name, s.Modalities[x.Modality].Name, path.Join(batch.Name, matrixFolder), batch.condition())
	}
}

func (s *Study) writeGenes(text *bufio.Writer) {
	for i, gene := range s.genes.features {
		printLine(text, "%s\tscmosaic\tgene\t%d\t%d\t.\t+\t.\tgene_id %q; gene_type \"protein_coding\"; gene_name %q;",
			gene.place.chromosome, gene.place.start+1, gene.place.end, geneID(i), gene.name)
	}
}

func (s *Study) writeSets(text *bufio.Writer) {
	for i, name := range s.Types.Levels {
		printLine(text, "%s\tsimulated\t%s", name, strings.Join(s.Markers[i], "\t"))
	}
}

func (s *Study) writeTruth(text *bufio.Writer) {
	printLine(text, "batch\tbarcode\tlabel\tdoublet\tdying")
	batches, barcodes := s.Cells.Column("batch"), s.Cells.Column("barcode")
	for cell := range s.Len() {
		printLine(text, "%s\t%s\t%s\t%t\t%t", batches.At(cell), barcodes.At(cell), s.Types.At(cell), s.Doublet[cell], s.Dying[cell])
	}
}

func (s *Study) writeBarcodes(text *bufio.Writer, batch mosaic.Batch) {
	barcodes := s.Cells.Column("barcode")
	for cell := batch.First; cell < batch.End; cell++ {
		printLine(text, "%s", barcodes.At(cell))
	}
}

func (s *Study) writeFeatures(text *bufio.Writer, batch int) {
	rng := rand.New(rand.NewPCG(s.design.Seed, ^uint64(batch)))
	jitter := func() int { return rng.IntN(2*peakJitter+1) - peakJitter }
	for _, x := range s.OfBatch(batch) {
		a := s.assays[x.Modality]
		for i, f := range a.features {
			if !x.Measured[i] {
				continue
			}
			id, name := f.name, f.name
			switch a.modality {
			case mosaic.RNA:
				id = geneID(i)
			case mosaic.ATAC:
				name = interval{f.place.chromosome, f.place.start + jitter(), f.place.end + jitter()}.String()
				id = name
			}
			printLine(text, "%s\t%s\t%s", id, name, featureTypes[a.modality])
		}
	}
}

// writeMatrix writes a batch's modalities one above the other, features by cells, in Matrix Market's format.
func (s *Study) writeMatrix(text *bufio.Writer, batch int) {
	matrices := s.OfBatch(batch)
	rowNumbers, rows, entries := make([][]string, len(matrices)), 0, 0
	for i, x := range matrices {
		for _, measured := range x.Measured {
			if measured {
				rows++
			}
			rowNumbers[i] = append(rowNumbers[i], strconv.Itoa(rows))
		}
		entries += x.Values.NonZeros()
	}
	cells := s.design.Batches[batch].Cells
	printLine(text, "%%%%MatrixMarket matrix coordinate integer general\n%d %d %d", rows, cells, entries)
	var lines []byte
	for cell := range cells {
		column := fmt.Sprintf(" %d ", cell+1)
		lines = lines[:0]
		for i, x := range matrices {
			features, values := Counts(x).Row(cell)
			for j, f := range features {
				lines = append(append(lines, rowNumbers[i][f]...), column...)
				lines = append(strconv.AppendInt(lines, int64(values[j]), 10), '\n')
			}
		}
		_, _ = text.Write(lines)
	}
}
