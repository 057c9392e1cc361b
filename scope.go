package scmosaic

import (
	"cmp"
	"context"
	"os"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// Scope says which cells and features [Signatures], [Annotate] and [Enrich] work on.
type Scope struct {
	// Input may also be the folder of an integration, which is then the space of the cells.
	Input
	// Out is the folder to write. It may be that of the integration itself.
	Out string `json:"out"`
	// Modality is the only one to use. By default signatures are of all modalities, and sets may name any.
	Modality string `json:"modality,omitempty"`
	// MinCells is the fewest cells in which a feature must be seen. The default is 5.
	MinCells int `json:"min_cells,omitempty"`
	// Features is a file that lists the features to keep, of one modality.
	Features string `json:"features,omitempty"`
	// ProteinCoding keeps only the genes that the GTF in Input.Genes calls protein-coding.
	ProteinCoding bool `json:"protein_coding,omitempty"`
}

// output is the folder that a run on a [Scope] writes.
type output struct {
	*safefile.Folder
	// edit is set if the folder is the integration that the run reads.
	edit *result.Edit
}

// run opens the data, lets work write the named files, and adds them to the output all or not at all.
// Other inputs are the further files that work reads.
func (s Scope) run(ctx context.Context, files, otherInputs []string, work func(*dataset, output) error) error {
	if err := s.check(); err != nil {
		return err
	}
	if result.Is(s.Out) {
		if !sameFile(s.Path, s.Out) {
			return fault.Inputf("%s holds an integration, whose files would no longer agree; give it as the input too, or choose another folder", s.Out)
		}
		return result.Update(ctx, s.Out, func(r *result.Result, edit *result.Edit) error {
			if err := edit.Reserve(files...); err != nil {
				return err
			}
			return work(newDataset(s, r), output{edit.Folder, edit})
		})
	}
	folder, err := safefile.NewFolder(ctx, s.Out, append(otherInputs, s.Path, s.Genes, s.Cells, s.Features)...)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Reserve(files...); err != nil {
		return err
	}
	d, err := s.open(ctx, folder.Scratch())
	if err != nil {
		return err
	}
	defer d.opened.Close()
	if err := cmp.Or(work(d, output{Folder: folder}), ctx.Err()); err != nil {
		return err
	}
	return folder.Add()
}

func (s Scope) check() error {
	switch {
	case s.MinCells < 0:
		return fault.Inputf("--min-cells must be positive, not %d", s.MinCells)
	case s.ProteinCoding && s.Genes == "":
		return fault.Inputf("--protein-coding needs a GTF file that gives each gene's type; name one with --genes")
	case result.Is(s.Path) && s.Input != Input{Path: s.Path, Genes: s.Genes}:
		return fault.Inputf("%s is an integration, whose cells and counts are settled; leave out the options that say how to read an input", s.Path)
	}
	return nil
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// open reads an integration, or else copies the counts of a sheet or data file into scratch.
func (s Scope) open(ctx context.Context, scratch string) (*dataset, error) {
	if !result.Is(s.Path) {
		options := s.options()
		options.Apart = true
		m, err := mosaic.Open(ctx, s.Path, scratch, options)
		if err != nil {
			return nil, err
		}
		return newDataset(s, &result.Result{Mosaic: m, Obs: m.Cells}), nil
	}
	r, err := result.Open(ctx, s.Path)
	if err != nil {
		return nil, err
	}
	return newDataset(s, r), nil
}
