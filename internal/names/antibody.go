package names

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// Vendors and tools put the assay, the species or the oligo's sequence around the antigen.
	antibodyPrefix = regexp.MustCompile(`^(?:(?:adt|prot|ab|cite|anti|human|mouse|hu|ms|humsrt|hums|totalseq[-_. ]?[a-d]?)[-_.: ]+)+`)
	antibodySuffix = regexp.MustCompile(`(?:[-_. ]+\(?(?:total[-_. ]?seq[-_. ]?[a-d]?|ts[abc]|adt|prot|protein|ab|antibody|cite|[acgt]{12,})\)?)+$`)
	antibodyAlias  = regexp.MustCompile(`(\w)[-_. ]*\([^()]*\)$`) // CD117 (c-kit)
	control        = regexp.MustCompile(`(?i)isotype|control|ctrl|hash[-_. ]?tag|(?:^|[^a-z])(?:hto|cmo|hash)(?:[^a-z]|$)|` +
		`(?:mouse|hamster|(?:^|[^a-z])rat)[-_. ]*igg|(?:^|[^a-z])igg[-_. ]?(?:1|2[abc])(?:[^a-z0-9]|k|$)`)
)

// antibodyKey reduces an antibody's name to its antigen. Punctuation counts
// only between digits, where it tells the clone CD4-1 from the antigen CD41.
func antibodyKey(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	name = antibodySuffix.ReplaceAllString(antibodyPrefix.ReplaceAllString(name, ""), "")
	name = antibodyAlias.ReplaceAllString(name, "$1")
	var key []rune
	parted := false
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			parted = true
			continue
		}
		if parted && unicode.IsDigit(r) && len(key) > 0 && unicode.IsDigit(key[len(key)-1]) {
			key = append(key, '-')
		}
		key, parted = append(key, r), false
	}
	return string(key)
}

// IsControl reports whether an antibody is an isotype control or a sample's hashtag.
func IsControl(antibody string) bool { return control.MatchString(antibody) }
