// Package names matches features whose names come from different hands.
package names

import (
	"regexp"
	"strings"

	"github.com/scmosaic/scmosaic/internal/format/genome"
)

// Rule says how two names were matched.
type Rule uint8

// The rules, in the order in which they are tried.
const (
	None     Rule = iota
	Exact         // the same name
	ByID          // through the stable id, with or without its version
	Interval      // chr1:1-2 and 1_1_2
	Case          // Actb and ACTB
	Spelling      // HLA-A and HLA.A, as R and Seurat rewrite names
	Date          // SEPT2 and 2-Sep, as spreadsheets rewrite them
	Antibody      // CD3 and CD3_TotalSeqB
	ruleCount
)

// IsID reports whether a name looks like a stable id, such as ENSG00000186092.6, WBGene00000001 or FBgn0000003.
func IsID(name string) bool {
	if !strings.HasPrefix(name, "ENS") && !strings.HasPrefix(name, "WBGene") && !strings.HasPrefix(name, "FBgn") {
		return false
	}
	name, _, _ = strings.Cut(name, ".")
	return len(name)-len(strings.TrimRight(name, "0123456789")) >= 7
}

// Unversioned returns a stable id without its version, and any other name unchanged.
func Unversioned(name string) string {
	if !IsID(name) {
		return name
	}
	id, version, _ := strings.Cut(name, ".")
	return id + strings.TrimLeft(version, "0123456789") // GENCODE's _PAR_Y marks another gene
}

// key returns what two names have in common if the rule matches them, or "" if
// it does not apply. Date is asymmetric, so it must know which side it is on.
func (r Rule) key(name string, isQuery bool) string {
	switch r {
	case ByID:
		return Unversioned(name)
	case Interval:
		if peak, ok := genome.ParsePeak(name); ok {
			return peak.Key().String()
		}
		return ""
	case Case:
		return strings.ToLower(name)
	case Spelling:
		return separators.Replace(strings.ToLower(strings.TrimSpace(name)))
	case Date:
		return dateKey(strings.ToLower(name), isQuery)
	case Antibody:
		return antibodyKey(name)
	default:
		return name
	}
}

var separators = strings.NewReplacer("_", "-", ".", "-", " ", "-")

var (
	dateGene   = regexp.MustCompile(`^(?:(mar)(?:ch?|chf)|(sep)(?:t|tin)?|(dec|oct|nov|apr|feb))(\d\d?)$`)
	dayMonth   = regexp.MustCompile(`^0?(\d\d?)[-. /]+([a-z]{3})[a-z]*(?:[-. /]\d+)?$`)
	monthDay   = regexp.MustCompile(`^([a-z]{3})[-. /]0?(\d\d?)$`)
	isoDate    = regexp.MustCompile(`^\d{4}-(\d\d)-0?(\d\d?)(?:[ t]00:00:00)?$`)
	monthNames = map[string]string{"02": "feb", "03": "mar", "04": "apr", "09": "sep", "10": "oct", "11": "nov", "12": "dec"}
)

// dateKey pairs a gene with a date but never with another gene, although MARC1 and MARCH1 both become 1-Mar.
func dateKey(name string, isQuery bool) string {
	if name == "" || name[0] > '9' && !strings.Contains("feb mar apr sep oct nov dec", name[:min(len(name), 3)]) {
		return "" // spares most names the patterns
	}
	asGene, asDate := "a", "b"
	if isQuery {
		asGene, asDate = asDate, asGene
	}
	if m := dateGene.FindStringSubmatch(name); m != nil {
		return asGene + strings.Join(m[1:], "")
	}
	if m := dayMonth.FindStringSubmatch(name); m != nil {
		return asDate + m[2] + m[1]
	}
	if m := monthDay.FindStringSubmatch(name); m != nil {
		return asDate + m[1] + m[2]
	}
	if m := isoDate.FindStringSubmatch(name); m != nil {
		return asDate + monthNames[m[1]] + m[2]
	}
	return ""
}
