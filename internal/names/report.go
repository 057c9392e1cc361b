package names

import (
	"fmt"
	"strconv"
	"strings"
)

// Matches holds the outcome for each of a list of names.
type Matches struct {
	// To is the feature that each name found, or -1.
	To    []int32
	Rules []Rule

	names []string
	index *Index
}

// Count returns the number of names that found a feature.
func (m Matches) Count() int {
	n := 0
	for _, rule := range m.Rules {
		if rule != None {
			n++
		}
	}
	return n
}

var explanations = [ruleCount]string{
	ByID:     "through their ids",
	Interval: "as other spellings of the same interval",
	Case:     "without regard to case",
	Spelling: "without regard to punctuation",
	Date:     "as symbols that a spreadsheet turned into dates",
	Antibody: "by their antigen",
}

// Notes tells the user of the matches that were not exact, with a sentence for each rule.
func (m Matches) Notes() []string {
	var pairs [ruleCount][]string
	for i, rule := range m.Rules {
		if rule > Exact {
			pairs[rule] = append(pairs[rule], m.names[i]+" = "+m.index.names[m.To[i]])
		}
	}
	var notes []string
	for rule, list := range pairs {
		if len(list) == 0 {
			continue
		}
		shown := examples
		if Rule(rule) == Antibody { // the loosest rule: the user should see all that it did
			shown = len(list)
		}
		note := fmt.Sprintf("matched %d of the names %s (%s)", len(list), explanations[rule], List(list, shown))
		if Rule(rule) == Case && m.index.modality != "adt" {
			note += "; across species this is not orthology"
		}
		notes = append(notes, note)
	}
	return notes
}

const examples = 4

// Examples quotes the first few names, for a message that shows why two lists do not match.
func Examples(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	quoted := make([]string, min(len(names), examples))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", names[i])
	}
	if len(names) > examples {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}

// List joins at most limit names, and counts the rest.
func List(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Unique tells repeats apart as anndata does, by the suffixes -1, -2 and so on.
// It returns names itself if none repeats.
func Unique(names []string) []string {
	if isRising(names) { // the millions of barcodes of a raw matrix need no map
		return names
	}
	used := make(map[string]int, len(names)) // how many rows have asked for each name
	for _, name := range names {
		used[name] = 0
	}
	if len(used) == len(names) {
		return names
	}
	unique := make([]string, len(names))
	for i, name := range names {
		unique[i] = name
		for taken := used[name] > 0; taken; used[name]++ {
			unique[i] = name + "-" + strconv.Itoa(used[name])
			_, taken = used[unique[i]]
		}
		used[unique[i]] = 1
	}
	return unique
}

func isRising(names []string) bool {
	for i := 1; i < len(names); i++ {
		if names[i-1] >= names[i] {
			return false
		}
	}
	return true
}
