package mosaic

import (
	"context"
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/fragments"
	"github.com/scmosaic/scmosaic/internal/format/genome"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/names"
)

// intervals returns the place on the genome of each feature, or an empty one if its name gives none.
func (u *union) intervals() []genome.Interval {
	for _, name := range u.Features[len(u.peaks):] {
		peak, _ := genome.ParsePeak(name)
		u.peaks = append(u.peaks, peak)
	}
	return u.peaks
}

// matchPeaks sends each peak to the union's peak with the same interval or else
// to the one that it overlaps most, by at least a tenth of the shorter. A peak
// that the batch has exactly takes no others: those are distinct peaks of one set.
func (u *union) matchPeaks(features []string, peaks []genome.Interval) ([]int32, []string) {
	known := u.intervals()
	index := genome.NewIndex(known)
	places := slices.Repeat([]int32{-1}, len(peaks))
	exact := make([]bool, len(known))
	for i, peak := range peaks {
		for j := range index.Overlaps(peak) {
			if known[j].Start == peak.Start && known[j].End == peak.End && !exact[j] {
				places[i], exact[j] = int32(j), true
				break
			}
		}
	}
	note := func(layout string, chosen []int32) []string {
		if len(chosen) == 0 {
			return nil
		}
		return []string{fmt.Sprintf(layout, len(chosen), len(peaks), features[chosen[0]], u.Features[places[chosen[0]]])}
	}
	respelled := where(len(peaks), func(i int) bool { return places[i] >= 0 && features[i] != u.Features[places[i]] })
	var overlapping []int32
	for _, i := range where(len(peaks), func(i int) bool { return places[i] < 0 }) {
		peak, most := peaks[i], 0
		for j := range index.Overlaps(peak) {
			shared := peak.Shared(known[j])
			if !exact[j] && shared > most && 10*shared >= min(peak.End-peak.Start, known[j].End-known[j].Start) {
				places[i], most = int32(j), shared
			}
		}
		if most > 0 {
			overlapping = append(overlapping, i)
		}
	}
	return places, slices.Concat(
		note("matched %d of its %d peaks across spellings (%s = %s)", respelled),
		note("joined %d of its %d peaks to others by overlap (such as %s to %s)", overlapping))
}

// addPeakLists starts the union with the peaks of the BED files that the sheet lists.
func (p *Plan) addPeakLists(u *union) error {
	for _, path := range p.peakLists {
		if !slices.ContainsFunc(p.samples, func(s *sample) bool { return s.fragments != "" }) {
			return fault.Inputf("%s holds peaks but no counts; add a fragments row to count on them, or list the peak matrix instead", path)
		}
		peaks, err := genome.ReadPeaks(path)
		if err != nil {
			return err
		}
		features := make([]string, len(peaks))
		for i, peak := range peaks {
			features[i] = peak.String()
		}
		u.add(names.Unique(features), nil)
	}
	return nil
}

// recountFragments replaces the ATAC matrix of each batch that has fragments by
// their counts on the common peaks, so that none of those is unmeasured there.
func (p *Plan) recountFragments(ctx context.Context) error {
	atac := p.modalityIndex(ATAC)
	samples := slices.DeleteFunc(slices.Clone(p.samples), func(s *sample) bool { return s.fragments == "" })
	if len(samples) == 0 {
		return nil
	}
	features := p.modalities[atac].Features
	peaks, ok := genome.ParsePeaks(features)
	if !ok {
		return fault.Inputf("%s: fragments are counted on peaks named like chr1:100-200, and the sheet gives %s; add an atac row whose path is a peak matrix or a BED file",
			p.path, names.Examples(features))
	}
	columns := linalg.Sequence(len(peaks))
	for _, s := range samples {
		// The cells are those of the batch's own peak matrix, or else of its first matrix, or else all in the file.
		replaced := s.input(atac)
		cells := &frame.Frame{}
		if replaced != nil {
			cells = replaced.Cells
		} else if len(s.inputs) > 0 {
			cells.Index = s.inputs[0].Cells.Index
		}
		counted, err := fragments.Matrix(ctx, s.fragments, features, peaks, cells.Index)
		if err != nil {
			return err
		}
		if counted.Modality = ATAC; replaced != nil {
			counted.Cells, counted.NonZeros = replaced.Cells, replaced.NonZeros
		}
		s.inputs = append(slices.DeleteFunc(s.inputs, func(in *input) bool { return in == replaced }), &input{counted, s.fragments, atac, columns})
		s.sortInputs()
		p.notes.add(s.fragments, counted.Notes...)
		p.notes.addf("batch "+s.name, "its ATAC is counted from fragments on the %d common peaks", len(peaks))
	}
	return nil
}
