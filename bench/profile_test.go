package main

import (
	"strings"
	"testing"
)

func TestProfileGivesSharesAndRates(t *testing.T) {
	const linalg = "github.com/scmosaic/scmosaic/internal/linalg"
	p := profiled{"job", map[string]effort{}, map[string]float64{"SparseMul": 32 * 900e6, "SparseTMulAdd": 1}, map[string]float64{}}
	p.add("fit", []string{linalg + "/simd.gatherVector", linalg + ".SparseMul"}, 1.5)
	p.add("fit", []string{linalg + ".SparseMul"}, 0.5)
	p.add("read", []string{"strings.Cut"}, 2)
	var text strings.Builder
	tables{profiles: []profiled{p}}.print(&text)
	for _, row := range []string{
		"| job | all | 4.00 | 100% | 38% |", "|  | fit | 2.00 | 50% | 75% |", "|  | read | 2.00 | 50% | 0% |", "| job | `SparseMul` | 2.00 | 450 |",
	} {
		if !strings.Contains(text.String(), row) {
			t.Errorf("no row %s in\n%s", row, &text)
		}
	}
	if strings.Contains(text.String(), "SparseTMulAdd") {
		t.Errorf("a product without samples has a rate:\n%s", &text)
	}
}
