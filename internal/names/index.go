package names

import "sync"

// Index finds features by any spelling of their names. It is safe for concurrent use.
type Index struct {
	modality   string
	names, ids []string
	rules      []Rule
	// keys gives the first feature with each key under a rule. Most are never needed, so each is built on demand.
	keys [ruleCount]func() map[string]candidates
}

type candidates struct{ first, count int32 }

// NewIndex indexes the features of a modality. The ids may be nil, and single ones "".
func NewIndex(modality string, names, ids []string) *Index {
	x := &Index{modality: modality, names: names, ids: ids, rules: []Rule{Exact, ByID, Case, Spelling, Date}}
	switch modality {
	case "adt":
		x.rules = []Rule{Exact, Case, Spelling, Antibody, ByID}
	case "atac":
		x.rules = []Rule{Exact, Interval, ByID, Case}
	}
	for _, rule := range x.rules {
		x.keys[rule] = sync.OnceValue(func() map[string]candidates { return x.build(rule) })
	}
	return x
}

func (x *Index) build(rule Rule) map[string]candidates {
	keys := make(map[string]candidates, len(x.names))
	for i, name := range x.names {
		if rule == ByID && x.ids != nil && x.ids[i] != "" && !IsID(name) {
			name = x.ids[i]
		}
		if key := rule.key(name, false); key != "" {
			c, seen := keys[key]
			if !seen {
				c.first = int32(i)
			}
			keys[key] = candidates{c.first, c.count + 1}
		}
	}
	return keys
}

// Find returns the feature that a name stands for, by the first rule that knows
// it. It returns -1 if there is none, or if a loose rule offers several.
func (x *Index) Find(name string) (int, Rule) {
	for _, rule := range x.rules {
		if c := x.lookup(rule, name); c.count == 1 || c.count > 1 && rule == Exact {
			return int(c.first), rule
		} else if c.count > 1 {
			break
		}
	}
	return -1, None
}

func (x *Index) lookup(rule Rule, name string) candidates {
	if key := rule.key(name, true); key != "" {
		return x.keys[rule]()[key]
	}
	return candidates{}
}

// Match applies [Index.Find] to each name. Several may find the same feature.
func (x *Index) Match(names []string) Matches {
	m := x.newMatches(names)
	for i, name := range names {
		feature, rule := x.Find(name)
		m.To[i], m.Rules[i] = int32(feature), rule
	}
	return m
}

// Pair matches the features of another matrix one to one. Stable ids, which may
// be nil, come before names, since symbols change between annotations. A loose
// rule applies only where it is unambiguous on both sides.
func (x *Index) Pair(names, ids []string) Matches {
	m := x.newMatches(names)
	taken := make([]bool, len(x.names))
	pair := func(rule Rule, spelling func(i int) string) {
		claims := map[int32]int{}
		found := make([]candidates, len(names))
		for i := range names {
			if m.To[i] < 0 {
				if found[i] = x.lookup(rule, spelling(i)); found[i].count == 1 && rule != Exact {
					claims[found[i].first]++
				}
			}
		}
		for i, c := range found {
			if c.count > 0 && !taken[c.first] && (rule == Exact || c.count == 1 && claims[c.first] == 1) {
				m.To[i], m.Rules[i], taken[c.first] = c.first, rule, true
				if names[i] == x.names[c.first] {
					m.Rules[i] = Exact
				}
			}
		}
	}
	if ids != nil {
		pair(ByID, func(i int) string {
			if IsID(ids[i]) {
				return ids[i]
			}
			return ""
		})
	}
	for _, rule := range x.rules {
		pair(rule, func(i int) string { return names[i] })
	}
	return m
}

func (x *Index) newMatches(names []string) Matches {
	m := Matches{make([]int32, len(names)), make([]Rule, len(names)), names, x}
	for i := range m.To {
		m.To[i] = -1
	}
	return m
}
