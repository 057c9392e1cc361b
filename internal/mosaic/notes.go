package mosaic

import (
	"context"
	"fmt"
	"slices"

	"github.com/scmosaic/scmosaic/internal/names"
	"github.com/scmosaic/scmosaic/internal/progress"
)

// notes gathers what the user should know. What holds for many files or batches is said once.
type notes []note

type note struct {
	subjects []string
	text     string
}

func (n *notes) addf(subject, format string, args ...any) {
	n.add(subject, fmt.Sprintf(format, args...))
}

func (n *notes) add(subject string, texts ...string) {
	for _, text := range texts {
		i := slices.IndexFunc(*n, func(other note) bool { return other.text == text })
		if i < 0 {
			*n = append(*n, note{[]string{subject}, text})
		} else if !slices.Contains((*n)[i].subjects, subject) {
			(*n)[i].subjects = append((*n)[i].subjects, subject)
		}
	}
}

func (n notes) sentences() []string {
	sentences := make([]string, len(n))
	for i, note := range n {
		sentences[i] = names.List(note.subjects, 3) + ": " + note.text + "."
	}
	return sentences
}

func (n notes) report(ctx context.Context) {
	for _, sentence := range n.sentences() {
		progress.Notef(ctx, "%s", sentence)
	}
}
