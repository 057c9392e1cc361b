package scmosaic

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/scmosaic/scmosaic/internal/testenv"
)

func TestImputingBeatsTheNearestBridgeCells(t *testing.T) {
	const mostFeatures = 4000
	cases := cutCases(t, "cite-bridge", "cortex-mosaic")
	for _, way := range []struct{ name, source, target string }{
		{"cite-bridge", "rna", "adt"}, {"cite-bridge", "adt", "rna"}, {"cortex-mosaic", "rna", "atac"}, {"cortex-mosaic", "atac", "rna"},
	} {
		// The batch that holds the answers stays out, or the regression would learn their very noise.
		c := readCase(t, filepath.Join(cases, way.name))
		out := c.integrate(t, func(batch, _ string) bool { return batch != way.target+"_only" })
		o := ImputeOptions{Result: out, Modality: way.target, Output: filepath.Join(t.TempDir(), "imputed.h5ad")}
		m := openIntegration(t, out).Mosaic
		features := m.Modalities[m.ModalityIndex(way.target)].Features
		for i := 0; i < len(features); i += 1 + len(features)/mostFeatures {
			o.Features = append(o.Features, features[i])
		}
		testenv.Must(t, Impute(t.Context(), o))

		var ours, stated, baseline float64
		_, err := fmt.Sscan(testenv.Python(t, "testdata/score_imputed.py", c.dir, way.source, way.target, o.Output), &ours, &stated, &baseline)
		testenv.Must(t, err)
		t.Logf("%v: correlation %.3f, stated accuracy %.3f, nearest bridge cells %.3f", way, ours, stated, baseline)
		if !(ours > baseline) || !(math.Abs(stated-ours) < 0.04) {
			t.Errorf("%v: want a correlation above that of the bridge cells, and near the stated accuracy", way)
		}
	}
}
