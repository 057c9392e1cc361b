package impute

import (
	"errors"
	"strings"
	"testing"

	"github.com/scmosaic/scmosaic/internal/fault"
)

func TestOutputMustFitTheDisk(t *testing.T) {
	if err := CheckRoom(t.TempDir(), 1000, 100); err != nil {
		t.Error(err)
	}
	if err := CheckRoom(t.TempDir(), 2e9, 2e6); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "need 16 PB") {
		t.Errorf("got %v, want a refusal with the size", err)
	}
}
