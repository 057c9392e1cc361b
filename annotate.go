package scmosaic

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/geneset"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/naming"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/report"
	"github.com/scmosaic/scmosaic/internal/result"
	"github.com/scmosaic/scmosaic/internal/safefile"
	"github.com/scmosaic/scmosaic/internal/settest"
	"github.com/scmosaic/scmosaic/internal/signature"
)

// The methods of [Annotate].
const (
	// MethodDefault pools similar cells, and so names far more of them.
	MethodDefault = "default"
	// MethodCellID is the published test of each cell's signature.
	MethodCellID = "cellid"
)

// AnnotateOptions says where [Annotate] takes its names from: either Sets, or Reference and Label.
type AnnotateOptions struct {
	Scope
	SetOptions
	// Reference is a data file, sheet or integration, and Label the column that names its cells.
	Reference string `json:"reference,omitempty"`
	Label     string `json:"label,omitempty"`
	// CellToCell compares each cell with the signatures of the reference's cells
	// and not of its groups. It uses the published test.
	CellToCell bool `json:"cell_to_cell,omitempty"`
	// Method is [MethodDefault], which is also the meaning of "", or [MethodCellID].
	Method string `json:"method"`
	// NoReport saves the time of report.html.
	NoReport bool   `json:"no_report,omitempty"`
	Seed     uint64 `json:"seed"`
}

// complete fills in the defaults and checks the options.
func (o *AnnotateOptions) complete() error {
	switch o.Method = cmp.Or(o.Method, MethodDefault); {
	case o.Method != MethodDefault && o.Method != MethodCellID:
		return fault.Inputf("--method must be %s or %s, not %q", MethodDefault, MethodCellID, o.Method)
	case (o.Sets == "") == (o.Reference == ""):
		return fault.Inputf("names come from either --sets FILE or --reference FILE --label COLUMN; give one of the two")
	case (o.Reference == "") != (o.Label == ""):
		return fault.Inputf("--reference and --label, the column that names its cells, go together")
	case o.CellToCell && o.Reference == "":
		return fault.Inputf("--cell-to-cell compares with the cells of --reference, so it needs that too")
	case o.CellToCell:
		o.Method = MethodCellID
	}
	return nil
}

// Annotate gives every cell a name or leaves it unassigned, and writes annotation.tsv, the scores
// of all names and a report. If the output is the integration that it reads, it adds the labels to its obs.
func Annotate(ctx context.Context, o AnnotateOptions) error {
	file, err := o.read()
	if err := cmp.Or(o.complete(), err); err != nil {
		return err
	}
	ctx, recorder := result.Record(ctx)
	inputs := slices.DeleteFunc([]string{o.Path, o.Sets, o.Reference}, func(path string) bool { return path == "" })
	files := []string{naming.CallsFile, naming.ScoresFile, result.ReportFile, result.RunFile}
	err = o.run(ctx, files, inputs, func(d *dataset, out output) error {
		g, err := o.findGuide(ctx, d, file, out.Scratch())
		if err != nil {
			return err
		}
		columns, err := o.nameCells(ctx, d, g, out.Folder)
		if err != nil {
			return err
		}
		if out.edit != nil {
			for _, column := range columns {
				out.edit.SetColumn(column)
			}
		}
		if err := o.writeReport(ctx, d, out, columns, recorder.Run(Version(), o, inputs)); err != nil || out.edit != nil {
			return err
		}
		return recorder.Run(Version(), o, inputs).Write(out.Dir())
	})
	if err == nil {
		progress.Notef(ctx, "Wrote %s and %s in %s.", naming.CallsFile, naming.ScoresFile, o.Out)
	}
	return err
}

// guide is what cells are named after.
type guide struct {
	sets *settest.Collection
	// reference is set if the default method is to use one. The sets are then its signatures.
	reference *naming.Reference
}

// findGuide takes the sets from the file or, if that is nil, from the reference.
func (o AnnotateOptions) findGuide(ctx context.Context, d *dataset, file *geneset.File, scratch string) (*guide, error) {
	if file == nil {
		return o.readReference(ctx, d, scratch)
	}
	sets, err := d.match(ctx, file)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(sets.Sets, func(set settest.Set) bool { return set.Name == naming.Unassigned }) {
		return nil, fault.Inputf("%s has a set called %q, which is the label of cells that no set fits; rename it", o.Sets, naming.Unassigned)
	}
	if o.Method == MethodCellID {
		return &guide{sets: sets}, nil
	}
	// Members that no cell shows are evidence against a set, so here they count towards its size.
	return &guide{sets: sets}, sets.KeepSized(ctx, settest.Sizes{Min: o.MinSize, Usual: defaultMinSize})
}

// nameCells writes the annotation's two tables, and puts its columns in the dataset's obs and returns them.
func (o AnnotateOptions) nameCells(ctx context.Context, d *dataset, g *guide, out *safefile.Folder) ([]frame.Column, error) {
	method, err := o.method(ctx, d, g)
	if err != nil {
		return nil, err
	}
	var annotation *naming.Annotation
	err = safefile.Write(out.Path(naming.ScoresFile), func(w io.Writer) (err error) {
		annotation, err = method.Annotate(ctx, d.Obs, d.Mosaic.Batches, w, true)
		return err
	})
	if err != nil {
		return nil, err
	}
	return saveCalls(ctx, annotation, d.Obs, out)
}

// saveCalls writes the table of calls, and puts its columns in obs and returns them.
func saveCalls(ctx context.Context, annotation *naming.Annotation, obs *frame.Frame, out *safefile.Folder) ([]frame.Column, error) {
	annotation.Summarise(ctx)
	columns := annotation.Columns(obs)
	for _, column := range columns {
		obs.Set(column)
	}
	return columns, safefile.Write(out.Path(naming.CallsFile), func(w io.Writer) error { return annotation.Write(ctx, w, obs) })
}

func (o AnnotateOptions) method(ctx context.Context, d *dataset, g *guide) (naming.Method, error) {
	if o.Method == MethodCellID {
		space, sets, err := d.spaceOfSets(ctx, g.sets, settest.Sizes{Min: o.MinSize})
		if err != nil {
			return naming.Method{}, err
		}
		return naming.Published(space, sets), nil
	}
	key, err := o.learn(ctx, d, g)
	if err != nil {
		return naming.Method{}, err
	}
	return key.Method(d.Embedding), nil
}

// learn runs the part of the default method that needs all cells, and gives the dataset an embedding if it has none.
func (o AnnotateOptions) learn(ctx context.Context, d *dataset, g *guide) (*naming.Key, error) {
	sets := g.sets
	prepared, err := d.prepare(ctx, sets.Main, append(sets.Named(), sets.Main))
	if err != nil {
		return nil, err
	}
	if d.Embedding == nil {
		d.Embedding, err = signature.Components(ctx, prepared, sets.Main)
		if err != nil || d.Embedding == nil {
			return nil, cmp.Or(err, d.nothingVaries(sets.Main))
		}
	}
	return naming.Learn(ctx, prepared, d.Embedding, sets.Within(prepared.Modalities), g.reference, o.Seed)
}

// writeReport draws the labels. In an integration's own folder, the report stays that of the integration.
func (o AnnotateOptions) writeReport(ctx context.Context, d *dataset, out output, columns []frame.Column, run *result.Run) (err error) {
	if o.NoReport {
		return nil
	}
	shown := d.Result
	subject := report.Subject{Result: &shown, Kind: report.Annotation, Groups: d.Obs.Column(columns[0].Name)}
	if out.edit != nil {
		if subject, err = report.Of(&shown); err != nil {
			return err
		}
		options := run.Options
		maps.Copy(options, d.Run.Options)
		run = new(*d.Run)
		run.Options = options
	}
	shown.Dir, shown.Run = o.Out, run
	subject.Label, subject.Confidence = columns[0].Name, []string{columns[1].Name, columns[2].Name}
	return report.Write(ctx, out.Path(result.ReportFile), subject)
}
