// Package fault tells the user's mistakes from ours. A command exits with
// status 2 for an error marked here and with 1 for any other.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, through errors.Is, every error caused by bad input or usage.
var ErrInput = errors.New("bad input")

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }

// Inputf is fmt.Errorf for bad input. The message should name the file, the
// place, the cause and, where there is one, the way out.
func Inputf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// Input marks err as caused by bad input. It returns nil for nil.
func Input(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}
