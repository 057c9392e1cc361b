package scmosaic

import (
	"context"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/simulate"
)

// demoCells is the number of cells of each donor.
const demoCells = 750

// Demo simulates a study of eight donors, writes it into out/input as Cell Ranger would, and
// integrates and annotates it into out. It returns the options of that run, as an example.
func Demo(ctx context.Context, out string, seed uint64) (IntegrateOptions, error) {
	input := filepath.Join(out, "input")
	o := IntegrateOptions{
		Path:  filepath.Join(input, simulate.SheetFile),
		Genes: filepath.Join(input, simulate.GenesFile),
		Sets:  filepath.Join(input, simulate.SetsFile),
		Out:   out,
		Seed:  seed,
	}
	if err := writeDemoInput(ctx, input, seed); err != nil {
		return o, err
	}
	return o, Integrate(ctx, o)
}

func writeDemoInput(ctx context.Context, dir string, seed uint64) error {
	defer progress.Begin(ctx, "simulate", 0).End()
	folder, err := safefile.NewFolder(ctx, dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := simulate.New(simulate.Trial(demoCells, seed)).Write(ctx, folder.Dir()); err != nil {
		return err
	}
	return folder.Replace()
}
