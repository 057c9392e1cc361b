package result

import (
	"math"
	"slices"
	"testing"

	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/progress"
)

func TestGroups(t *testing.T) {
	r := &Result{Obs: &frame.Frame{Columns: []frame.Column{
		frame.Strings(ClusterColumn, frame.Category, []string{"0", "1", "0", "1"}),
		frame.Numbers("dose", frame.Float, []float64{10, math.NaN(), 2.5, 10}),
	}}}
	groups, err := r.Groups("dose")
	if err != nil || !slices.Equal(groups.Levels, []string{"2.5", "10"}) || !slices.Equal(groups.Codes, []int32{1, -1, 0, 1}) {
		t.Errorf("got %+v, %v", groups, err)
	}
	for _, want := range []string{ClusterColumn, NameColumn} {
		if groups, err := r.Groups(""); err != nil || groups.Name != want {
			t.Errorf("got %+v, %v; want %s", groups, err, want)
		}
		r.Obs.Set(frame.Strings(NameColumn, frame.Category, []string{"T", "B", "T", "B"}))
	}
}

func TestMarkersFile(t *testing.T) {
	for column, want := range map[string]string{
		"": "markers.tsv", "leiden": "markers.tsv", "cell type": "markers.cell type.tsv", "L2/3:a": "markers.L2%2F3%3Aa.tsv",
	} {
		if got := MarkersFile(column); got != want {
			t.Errorf("%q gives %s, want %s", column, got, want)
		}
	}
}

func TestRecordAddsEarlierJobs(t *testing.T) {
	ctx, recorder := Record(WithCommand(t.Context(), []string{"scmosaic", "demo"}))
	recorder.Include(&Run{Notes: []string{"first", "second"}, Seconds: map[string]float64{"fit": 100}, PeakMemory: 1 << 50})
	progress.Begin(ctx, "fit", 0).End()
	progress.Notef(ctx, "first")
	dir := t.TempDir()
	if err := recorder.Run("v1", struct{ Seed int }{7}, nil).Write(dir); err != nil {
		t.Fatal(err)
	}
	run, err := ReadRun(dir)
	if err != nil || len(run.Notes) != 2 || run.Seconds["fit"] < 100 || run.PeakMemory != 1<<50 || run.Options["Seed"] != 7.0 || run.Command[1] != "demo" {
		t.Errorf("got %+v, %v", run, err)
	}
}
