package impute

import (
	"context"
	"errors"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/model"
	"github.com/scmosaic/scmosaic/internal/quality"
	"github.com/scmosaic/scmosaic/internal/result"
)

// Source is an integration to learn from.
type Source struct {
	*result.Result
	model    *model.Model
	clusters *frame.Column
	seed     uint64
	// opened is whether the result is the source's own to close.
	opened bool
}

// Open returns the integration in whose space a result's cells lie: the result itself or, for mapped cells,
// their reference. That is sought where map found it, unless reference names its folder. The caller must close it.
func Open(ctx context.Context, r *result.Result, reference string, seed uint64) (_ *Source, err error) {
	s := &Source{Result: r, seed: seed, opened: r.Run.Reference != nil || reference != ""}
	if s.opened {
		if s.Result, err = r.OpenReference(ctx, reference); err != nil {
			return nil, err
		}
	}
	if s.model, err = s.Model(); err == nil {
		s.clusters, err = s.Groups(result.ClusterColumn)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases a reference. The result that was given to [Open] stays open.
func (s *Source) Close() error {
	if !s.opened {
		return nil
	}
	return s.Result.Close()
}

// measuring returns the cells that have a modality, without the flagged ones unless a batch has no others.
func (s *Source) measuring(modality int) (cells []int32) {
	flagged := quality.Flagged(s.Obs)
	for _, matrix := range s.Mosaic.OfModality(modality) {
		kept := slices.DeleteFunc(slices.Clone(matrix.Cells), func(cell int32) bool { return flagged != nil && flagged[cell] })
		if len(kept) == 0 {
			kept = matrix.Cells
		}
		cells = append(cells, kept...)
	}
	return cells
}

// paired returns those of the cells that the model can place without a modality.
func (s *Source) paired(modality int, cells []int32) []int32 {
	placed := make([]bool, s.Mosaic.Len())
	for _, view := range s.model.Views {
		if other := s.Mosaic.ModalityIndex(view.Modality); other != modality {
			for _, matrix := range s.Mosaic.OfModality(other) {
				for _, cell := range matrix.Cells {
					placed[cell] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(cells), func(cell int32) bool { return !placed[cell] })
}
