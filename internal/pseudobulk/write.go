package pseudobulk

import (
	"context"
	"errors"
	"io"
	"net/url"
	"slices"

	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/anndata"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
	"github.com/scmosaic/scmosaic/internal/mosaic"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

const sampleHeading = "sample"

// Files returns the names of a modality's files: the AnnData, the table of counts and the table of samples.
func Files(modality string) (data, counts, samples string) {
	stem := url.QueryEscape(modality)
	return stem + ".h5ad", stem + ".counts.tsv", stem + ".samples.tsv"
}

// Write sums the matrices of one modality, which must hold counts and some cell with a group, and
// writes the modality's [Files]. Samples are described by the given columns of the table of cells.
func Write(ctx context.Context, out *safefile.Folder, m *mosaic.Mosaic, matrices []*mosaic.Matrix, groups *frame.Column, columns []frame.Column) (err error) {
	modality := m.Modalities[matrices[0].Modality]
	dataFile, countsFile, samplesFile := Files(modality.Name)
	data, err := anndata.Create(out.Path(dataFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	common := commonFeatures(ctx, modality, matrices)
	turned, err := newTurner(out.Scratch(), common)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turned.file.Close()) }()

	var all []sample
	for _, x := range matrices {
		samples, counts, err := sum(ctx, x, groups)
		for _, row := range counts {
			err = errors.Join(err, data.AppendFloat64(row), turned.add(row))
		}
		if err != nil {
			return err
		}
		all = append(all, samples...)
	}
	obs := describe(m, all, groups, columns)
	return errors.Join(
		data.Finish(&anndata.Data{Obs: obs, Var: describeFeatures(modality)}),
		safefile.Write(out.Path(samplesFile), func(w io.Writer) error { return writeSamples(ctx, w, obs) }),
		safefile.Write(out.Path(countsFile), func(w io.Writer) error { return turned.write(ctx, w, modality.Features, obs.Index) }))
}

// commonFeatures returns the features that every matrix measured. Only they go in the table of
// counts, since edgeR and DESeq2 take no gaps, and a zero in a gap would pass for a difference.
func commonFeatures(ctx context.Context, modality mosaic.Modality, matrices []*mosaic.Matrix) (common []int) {
	for feature := range modality.Features {
		if !slices.ContainsFunc(matrices, func(x *mosaic.Matrix) bool { return !x.Measured[feature] }) {
			common = append(common, feature)
		}
	}
	if len(common) < len(modality.Features) {
		data, counts, _ := Files(modality.Name)
		progress.Notef(ctx, "%s has the %d of %d features that every batch measured. %s has them all, with NaN where a batch did not.",
			counts, len(common), len(modality.Features), data)
	}
	return common
}

func describeFeatures(modality mosaic.Modality) *frame.Frame {
	features := &frame.Frame{Index: modality.Features}
	if modality.IDs != nil {
		features.Set(frame.Strings(format.IDColumn, frame.Text, modality.IDs))
	}
	return features
}

func writeSamples(ctx context.Context, to io.Writer, samples *frame.Frame) error {
	w, headings := table.Writer{To: to}, []string{sampleHeading}
	for _, column := range samples.Columns {
		headings = append(headings, column.Name)
	}
	if err := w.Header(headings...); err != nil {
		return err
	}
	return w.Rows(ctx, samples.Len(), func(row *table.Builder, i int) {
		row.Text(samples.Index[i])
		for _, column := range samples.Columns {
			if column.IsNumeric() && column.Kind != frame.Boolean {
				row.Float(column.Numbers[i])
			} else {
				row.Text(column.At(i))
			}
		}
		row.EndRow()
	})
}
