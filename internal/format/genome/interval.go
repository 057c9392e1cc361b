// Package genome reads peaks and genes as places on a genome, and finds their overlaps.
package genome

import (
	"strconv"
	"strings"
)

// Interval is a stretch of a contig, counted as in BED: from 0, and without End.
type Interval struct {
	Contig     string
	Start, End int
}

// String returns the spelling chr1:100-200.
func (v Interval) String() string {
	return v.Contig + ":" + strconv.Itoa(v.Start) + "-" + strconv.Itoa(v.End)
}

// Key returns a value that is equal for all spellings of an interval.
func (v Interval) Key() Interval { return Interval{ContigKey(v.Contig), v.Start, v.End} }

// Shared returns the number of bases that v has in common with an interval of the same contig.
func (v Interval) Shared(other Interval) int {
	return max(min(v.End, other.End)-max(v.Start, other.Start), 0)
}

// ContigKey returns a name that is equal for UCSC's and Ensembl's spelling of a
// contig, also after a tool has replaced the separators inside it.
func ContigKey(contig string) string {
	if len(contig) > 3 && strings.EqualFold(contig[:3], "chr") {
		contig = contig[3:]
	}
	if contig = strings.ToUpper(contig); contig == "M" {
		return "MT"
	}
	if strings.ContainsAny(contig, "-.") {
		return contigSeparators.Replace(contig)
	}
	return contig
}

var contigSeparators = strings.NewReplacer("-", "_", ".", "_")

// ParsePeak reads chr1:100-200, chr1-100-200, chr1_100_200 or chr1.100.200. It
// works from the right, since a contig's name may hold separators too.
func ParsePeak(name string) (Interval, bool) {
	rest, end, ok := cutNumber(name)
	if !ok {
		return Interval{}, false
	}
	contig, start, ok := cutNumber(rest)
	if !ok || end <= start {
		return Interval{}, false
	}
	return Interval{contig, start, end}, true
}

// cutNumber splits off the digits at the end of s, and the separator before them.
func cutNumber(s string) (rest string, n int, ok bool) {
	i := len(s)
	for i > 0 && s[i-1] >= '0' && s[i-1] <= '9' {
		i--
	}
	if i < 2 || !strings.Contains(":-_. \t", s[i-1:i]) {
		return "", 0, false
	}
	n, err := strconv.Atoi(s[i:])
	return s[:i-1], n, err == nil && n <= MaxPosition
}

// MaxPosition is the limit on coordinates, far past the longest known chromosome.
const MaxPosition = 1 << 40

// ParsePeaks applies [ParsePeak] to a list, and reports whether more than nine
// in ten names are peaks. The others become empty intervals, which overlap nothing.
func ParsePeaks(names []string) ([]Interval, bool) {
	peaks, failed := make([]Interval, len(names)), 0
	for i, name := range names {
		var ok bool
		if peaks[i], ok = ParsePeak(name); !ok {
			if failed++; 10*failed >= len(names) {
				return nil, false
			}
		}
	}
	return peaks, len(names) > 0
}
