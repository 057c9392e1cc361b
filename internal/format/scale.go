package format

import "slices"

var scaleNames = []string{Counts: "counts", Logged: "log", Signed: "scaled"}

// String returns the word for the scale in a sample sheet and in our files.
func (s Scale) String() string { return scaleNames[s] }

// ParseScale is the inverse of [Scale.String].
func ParseScale(name string) (scale Scale, known bool) {
	i := slices.Index(scaleNames, name)
	return Scale(max(i, 0)), i >= 0
}
