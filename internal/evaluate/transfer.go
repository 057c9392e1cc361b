package evaluate

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/neighbors"
	"github.com/scmosaic/scmosaic/internal/parallel"
)

const (
	voters = 15
	// fewestTeachers is the number of cells that a batch needs of a type to be asked about it.
	fewestTeachers = 10
	// mostVotes bounds the votes over all pairs of batches. Past it, a sample of cells is asked.
	mostVotes = 1 << 20
)

// transfer lets each batch in turn name the cells of every other.
func (c *cells) transfer(ctx context.Context, seed uint64) (accuracy, f1 float64, err error) {
	members := linalg.Group(c.batch, c.batches)
	asked := c.sample(members, seed)
	var accuracies, f1s mean
	for source := range c.batches {
		questions := slices.DeleteFunc(slices.Clone(asked), func(cell int32) bool {
			return int(c.batch[cell]) == source || c.census[c.label[cell]][source] < fewestTeachers
		})
		if len(questions) == 0 {
			continue
		}
		lists, err := neighbors.Search(ctx, c.points.Take(questions), c.points.Take(members[source]), voters, seed)
		if err != nil {
			return 0, 0, err
		}
		taught := (&frame.Column{Codes: c.label}).Take(members[source]).Codes
		answers, _ := neighbors.Vote(lists, taught, c.labels)
		targets := map[int32]*tally{}
		for i, answer := range answers {
			target := c.batch[questions[i]]
			if targets[target] == nil {
				targets[target] = newTally(c.labels)
			}
			targets[target].add(c.label[questions[i]], answer)
		}
		for target := range int32(c.batches) {
			if t := targets[target]; t != nil {
				accuracies.add(t.accuracy())
				f1s.add(t.macroF1())
			}
		}
	}
	return accuracies.value(), f1s.value(), nil
}

// sample returns the cells to be named: all of them, or equally many of each batch.
func (c *cells) sample(members [][]int32, seed uint64) []int32 {
	if len(c.batch)*(c.batches-1) <= mostVotes {
		return linalg.Sequence(len(c.batch))
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	each := parallel.Count(mostVotes, c.batches*(c.batches-1))
	var asked []int32
	for _, cells := range members {
		for _, i := range linalg.Sample(len(cells), each, rng) {
			asked = append(asked, cells[i])
		}
	}
	return asked
}

// tally counts, for each label, the cells that have it, were given it, and both.
type tally struct{ actual, given, right []int }

func newTally(labels int) *tally {
	return &tally{make([]int, labels), make([]int, labels), make([]int, labels)}
}

func (t *tally) add(actual, given int32) {
	t.actual[actual]++
	t.given[given]++
	if actual == given {
		t.right[actual]++
	}
}

func (t *tally) accuracy() float64 { return float64(sum(t.right)) / float64(sum(t.actual)) }

// macroF1 averages the F1 score over the labels that some cell has.
func (t *tally) macroF1() float64 {
	var f1 mean
	for label, actual := range t.actual {
		if actual > 0 {
			f1.add(2 * float64(t.right[label]) / float64(actual+t.given[label]))
		}
	}
	return f1.value()
}
