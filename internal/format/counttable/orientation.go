package counttable

import (
	"regexp"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// kind is what a list of names stands for. The opposite of one kind is the other.
type kind int

const (
	ofCells    kind = 1
	unknown    kind = 0
	ofFeatures kind = -1
)

var (
	cellHeading    = regexp.MustCompile(`^(cells?|cell(id|ids|name|index|barcode)|barcodes?|cb|obsnames)$`)
	featureHeading = regexp.MustCompile(`^((gene|feature|peak|protein|antibody|ensembl)s?(id|ids|name|names|symbol)?|symbol|varnames)$`)
	cellName       = regexp.MustCompile(`(^|[^A-Za-z])[ACGTN]{6,}($|[^A-Za-z])|(?i:cell)[-_. ]?\d|^(SRR|ERR|GSM)\d{5}`)
	// featureName matches stable ids, peaks, and some large families of genes and antibodies.
	featureName = regexp.MustCompile(`(?i)^(ENS[A-Z]*[GT]\d{6}|FBgn\d|WBGene\d|AT\dG\d{5}|ERCC-|(gene|feature|peak|protein)[-_. ]?\d|` +
		`chr\w+[-:_.]\d+[-_.]\d+$|\w+:\d+-\d+$|MT[-.][A-Z]|HLA[-.]|.*\dRik$|.*TotalSeq|` +
		`(CD|RP[LS]|SLC|ZNF|ZFP|TMEM|FAM|LINC|MIR|GM|IL|CCL|CXC[LR]|CCR|KRT|COL|ATP|NDUF[ABS]|COX|EIF|S100A|MS4A|SOX|KCN[A-Z]|ABC[A-G]|RAB)\d+[A-Z]{0,3}\d{0,2}$)`)
)

func kindOfHeading(heading string) kind {
	switch heading = table.Fold(heading); {
	case cellHeading.MatchString(heading):
		return ofCells
	case featureHeading.MatchString(heading):
		return ofFeatures
	}
	return unknown
}

// kindOfNames goes by about a thousand of the names. Barcodes must be the rule,
// but only a part of all genes belongs to the families that are known.
func kindOfNames(names []string) kind {
	var seen, cells, features int
	for i := 0; i < len(names); i += 1 + len(names)/1000 {
		seen++
		if featureName.MatchString(names[i]) {
			features++
		} else if cellName.MatchString(names[i]) {
			cells++
		}
	}
	switch {
	case 2*cells > seen:
		return ofCells
	case 30*features > seen:
		return ofFeatures
	}
	return unknown
}

// axis is the names along one side of a matrix, and the heading above them if they are in a column.
type axis struct {
	heading string
	names   []string
}

// orient tells what the first of two axes stands for, unless the user has said so.
func orient(path, orientation string, first, second axis) (kind, error) {
	switch orientation {
	case "cells":
		return ofCells, nil
	case "features":
		return ofFeatures, nil
	}
	// Headings come second, as a table that is turned round keeps its corner.
	for _, vote := range []kind{
		kindOfNames(first.names) - kindOfNames(second.names),
		kindOfHeading(first.heading) - kindOfHeading(second.heading),
	} {
		if vote != unknown {
			return max(ofFeatures, min(vote, ofCells)), nil
		}
	}
	return unknown, fault.Inputf(`%s: cannot tell whether the names in its first column (%q) or the others (%q) are the cells; `+
		`head that column "cell" or "gene", or give the sample sheet a column "orientation" that says what the rows are: cells or features`,
		path, first.names[:min(3, len(first.names))], second.names[:min(3, len(second.names))])
}
