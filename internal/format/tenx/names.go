package tenx

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format"
	"github.com/scmosaic/scmosaic/internal/format/scan"
	"github.com/scmosaic/scmosaic/internal/format/table"
	"github.com/scmosaic/scmosaic/internal/frame"
)

// heading matches, after [table.Fold], what R, pandas and other pipelines put above a list of names.
var heading = regexp.MustCompile(`^(|0|x|v1|index|id|name|chr|chrom|seqnames|bcwells|(cell|barcode|gene|feature|peak|ensembl)[a-z]*)$`)

// readColumns reads a list of names, with at least one column. It drops a heading if that makes the list fit the matrix.
func (b *Bundle) readColumns(file string, matrix *market) (columns [][]string, err error) {
	var data []byte
	if err := b.read(file, func(text io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(text, table.MaxBytes+1))
		return err
	}); err != nil {
		return nil, err
	}
	if len(data) > table.MaxBytes {
		return nil, fault.Inputf("%s is past the limit of %d MB for a list of names", b.place(file), table.MaxBytes>>20)
	}
	if !bytes.ContainsAny(data, "\t,\"") { // the millions of barcodes of a raw matrix need no parser
		columns = [][]string{strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })}
	} else if columns, err = parseColumns(b.place(file), data); err != nil {
		return nil, err
	}
	fits := func(n int) bool { return n == matrix.rows || n == matrix.cols }
	if n := len(columns[0]); fits(n-1) && heading.MatchString(table.Fold(columns[0][0])) && (!fits(n) || columns[0][0] != "0") {
		for i := range columns {
			columns[i] = columns[i][1:]
		}
	}
	return columns, nil
}

func parseColumns(name string, data []byte) ([][]string, error) {
	list, err := table.Parse(name, data)
	if err != nil {
		return nil, err
	}
	const used = 3
	columns := make([][]string, 1, used)
	for row, fields := range list.Rows {
		for len(columns) < min(len(fields.Fields), used) {
			columns = append(columns, make([]string, row))
		}
		for i := range columns {
			columns[i] = append(columns[i], fields.At(i))
		}
	}
	return columns, nil
}

func (b *Bundle) readBarcodes(file string, matrix *market) (*frame.Frame, error) {
	columns, err := b.readColumns(file, matrix)
	if err != nil {
		return nil, err
	}
	if len(columns) > 1 && allWhole(columns[0]) { // row numbers from R or pandas
		columns = columns[1:]
	}
	return &frame.Frame{Index: columns[0]}, nil
}

// readFeatures reads names alone, or ids, names and types, or the intervals of peaks.bed.
func (b *Bundle) readFeatures(file string, matrix *market) (*frame.Frame, error) {
	columns, err := b.readColumns(file, matrix)
	if err != nil {
		return nil, err
	}
	features := &frame.Frame{Index: slices.Clone(columns[0])}
	switch {
	case len(columns) == 3 && allWhole(columns[1]) && allWhole(columns[2]):
		for i, contig := range columns[0] {
			features.Index[i] = contig + ":" + columns[1][i] + "-" + columns[2][i]
		}
		features.Set(frame.Strings(format.TypeColumn, frame.Category, slices.Repeat([]string{"Peaks"}, features.Len())))
	case len(columns) > 1:
		for i, name := range columns[1] {
			features.Index[i] = cmp.Or(name, columns[0][i])
		}
		features.Set(scan.TextColumn(format.IDColumn, columns[0]))
		if len(columns) == 3 {
			features.Set(scan.TextColumn(format.TypeColumn, columns[2]))
		}
	}
	return features, nil
}

func allWhole(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		_, err := strconv.Atoi(text)
		return err != nil
	})
}
