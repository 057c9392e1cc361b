package scan

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// Want is what the user asked of a file that may hold several versions of its values.
type Want struct {
	// Element names one of them, or is "" to have the best chosen.
	Element string
	// Scale is the scale to look for first.
	Scale format.Scale
}

// Choice is the version of the values that was chosen.
type Choice struct {
	*Stored
	Element string
	Nature  Nature
	// Reason says why this is not the main matrix, or is "" if it is.
	Reason string
}

var (
	countLayer = regexp.MustCompile(`(?i)^(raw|umis?|((raw|umi|rna|read)[_. ]?)?counts?([_. ]?(raw|rna))?)$`)
	// The layers of RNA velocity hold counts, but only a part of them.
	partialLayer = regexp.MustCompile(`(?i)spliced|ambiguous|spanning|nascent|mature|velocity`)
)

// Choose returns the first element that holds counts or, failing that, the
// least processed one. It tries the layers whose name promises counts, then the
// primary elements, of which the first is the main matrix, and then the other
// layers. It returns nil if there is nothing to try.
func Choose(primary, layers []string, scale format.Scale, open func(element string) (*Stored, error)) (*Choice, error) {
	var promising, others []string
	for _, layer := range layers {
		if countLayer.MatchString(path.Base(layer)) && scale == format.Counts {
			promising = append(promising, layer)
		} else if !partialLayer.MatchString(layer) {
			others = append(others, layer)
		}
	}
	var best *Choice
	var bestRank int
	var mainHolds string
	for _, element := range slices.Concat(promising, primary, others) {
		isMain := len(primary) > 0 && element == primary[0]
		choice, err := Examine(element, open)
		if errors.Is(err, ErrUnsupported) && !isMain {
			continue
		}
		if err != nil {
			return nil, err
		}
		if isMain {
			mainHolds = fmt.Sprintf(", since %s holds %v", element, choice.Nature)
		}
		rank := choice.Nature.rank(scale, slices.Contains(others, element))
		if best == nil || rank < bestRank {
			best, bestRank = choice, rank
		}
		if rank == 0 {
			break
		}
	}
	if best != nil && (len(primary) == 0 || best.Element != primary[0]) {
		best.Reason = fmt.Sprintf("using the %v in %s%s", best.Nature, best.Element, mainHolds)
	}
	return best, nil
}

// rank is 0 for what is wanted, and rises as values are of less use.
func (n Nature) rank(wanted format.Scale, inOtherLayer bool) int {
	switch {
	case wanted != format.Counts && n.Scale() == wanted:
		return 0
	case wanted != format.Counts: // the user overrules the guess about the main matrix
		return 1
	case n == Fractional && inOtherLayer: // more likely smoothed or imputed than counted
		return 2*int(Logged) + 1
	default:
		return 2 * int(n)
	}
}

// Examine opens an element and judges its values.
func Examine(element string, open func(element string) (*Stored, error)) (*Choice, error) {
	stored, err := open(element)
	if err != nil {
		return nil, err
	}
	nature, err := stored.Nature()
	return &Choice{Stored: stored, Element: element, Nature: nature}, err
}

// Matrix puts names to the chosen values.
func (c *Choice) Matrix(cells, features *frame.Frame) (*format.Matrix, error) {
	m, err := c.Stored.Matrix(cells, features, c.Nature)
	if err != nil {
		return nil, err
	}
	m.Element = c.Element
	if c.Reason != "" {
		m.Notes = slices.Insert(m.Notes, 0, c.Reason)
	}
	return m, nil
}
