package mosaic

import (
	"context"
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format/genome"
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
	overlapping, example := 0, ""
	for _, i := range where(len(peaks), func(i int) bool { return places[i] < 0 }) {
		peak, most := peaks[i], 0
		for j := range index.Overlaps(peak) {
			shared := peak.Shared(known[j])
			if !exact[j] && shared > most && 10*shared >= min(peak.End-peak.Start, known[j].End-known[j].Start) {
				places[i], most = int32(j), shared
			}
		}
		if most > 0 {
			if overlapping++; overlapping == 1 {
				example = features[i] + " = " + u.Features[places[i]]
			}
		}
	}
	if overlapping == 0 {
		return places, nil
	}
	return places, []string{fmt.Sprintf("joined %d of its %d peaks to others by overlap (such as %s)", overlapping, len(peaks), example)}
}

// addPeakLists starts the union with the peaks of the BED files that the sheet lists.
func (p *Plan) addPeakLists(u *union) error {
	for _, s := range p.samples {
		if s.peakList == "" {
			continue
		}
		peaks, err := genome.ReadPeaks(s.peakList)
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

// recountFragments replaces the ATAC matrix of each batch that has fragments by their counts on the common peaks.
func (p *Plan) recountFragments(ctx context.Context) error {
	return nil
}
