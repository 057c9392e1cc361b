// Package settest matches sets of features to the data, and tests them against the
// ranking of features that each cell has in a signature space.
package settest

import (
	"context"
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// Set is a set whose members are features of the data.
type Set struct {
	Name string
	// Members holds the rising features of each modality.
	Members [][]int32
	// Main is the modality that has most of them.
	Main int
	// Listed counts the set's names, whether or not the data have them.
	Listed int
}

// Size returns the number of members in all modalities.
func (s Set) Size() (size int) {
	for _, members := range s.Members {
		size += len(members)
	}
	return size
}

// Collection is sets over the features of some modalities.
type Collection struct {
	// Source names the sets' file, for messages.
	Source     string
	Sets       []Set
	Modalities []mosaic.Modality
	// Main is the modality that has most of the names.
	Main int
}

// Named returns the modalities in which some set has a member.
func (c *Collection) Named() (modalities []int) {
	for modality := range c.Modalities {
		if slices.ContainsFunc(c.Sets, func(s Set) bool { return len(s.Members[modality]) > 0 }) {
			modalities = append(modalities, modality)
		}
	}
	return modalities
}

// Within returns the sets over what is left of the modalities after some features were dropped.
func (c *Collection) Within(modalities []mosaic.Modality) *Collection {
	within := &Collection{c.Source, slices.Clone(c.Sets), modalities, c.Main}
	for i := range within.Sets {
		within.Sets[i].Members = make([][]int32, len(modalities))
	}
	for _, modality := range c.Named() {
		index := names.NewIndex("", modalities[modality].Features, nil)
		for i, set := range c.Sets {
			for _, member := range set.Members[modality] {
				if feature, rule := index.Find(c.Modalities[modality].Features[member]); rule == names.Exact {
					within.Sets[i].Members[modality] = append(within.Sets[i].Members[modality], int32(feature))
				}
			}
		}
	}
	return within
}

// InSpace is [Collection.Within] the features that have a place in a space.
func (c *Collection) InSpace(space *signature.Space) *Collection {
	modalities := make([]mosaic.Modality, len(space.Modalities))
	for i, features := range space.Modalities {
		modalities[i] = features.Modality
	}
	return c.Within(modalities)
}

// Sizes bounds the number of members of a set.
type Sizes struct {
	// Min is the user's choice, or 0 for Usual, which is lowered to 1 for a set of antibodies. Max is 0 for no limit.
	Min, Usual, Max int
}

// KeepSized drops the sets that are too small or too large, and says which.
func (c *Collection) KeepSized(ctx context.Context, sizes Sizes) error {
	var dropped []string
	c.Sets = slices.DeleteFunc(c.Sets, func(s Set) bool {
		least := sizes.least(c.Modalities[s.Main].Name)
		unfit := s.Size() < least || sizes.Max > 0 && s.Size() > sizes.Max
		if unfit {
			dropped = append(dropped, fmt.Sprintf("%s (%d of %d)", s.Name, s.Size(), s.Listed))
		}
		return unfit
	})
	rule := fmt.Sprintf("at least %d members in the data (--min-size)", sizes.least(c.Modalities[c.Main].Name))
	if sizes.Max > 0 {
		rule += fmt.Sprintf(" and at most %d (--max-size)", sizes.Max)
	}
	if len(c.Sets) == 0 {
		return fault.Inputf("%s: a set needs %s, and none has that: %s", c.Source, rule, names.List(dropped, 500))
	}
	if dropped != nil {
		progress.Notef(ctx, "%s: left out %d of %d sets, as a set needs %s: %s.", c.Source, len(dropped), len(dropped)+len(c.Sets), rule, names.List(dropped, 20))
	}
	return nil
}

func (s Sizes) least(modality string) int {
	switch {
	case s.Min > 0:
		return s.Min
	case modality == mosaic.Protein:
		return 1
	}
	return s.Usual
}
