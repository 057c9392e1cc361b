package genome

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// ReadPeaks reads a BED file, or a list of peak names, in the file's order.
func ReadPeaks(path string) ([]Interval, error) {
	var peaks []Interval
	err := eachRecord(path, func(fields []string) error {
		peak, named := ParsePeak(fields[0])
		if placed, err := parseBED(fields); err == nil {
			peak = placed
		} else if !named {
			return err
		}
		peaks = append(peaks, peak)
		return nil
	})
	return peaks, err
}

func parseBED(fields []string) (Interval, error) {
	if len(fields) < 3 {
		return Interval{}, errors.New("expected a contig, a start and an end, separated by tabs")
	}
	return parseInterval(fields[0], fields[1], fields[2], 0)
}

// parseInterval reads coordinates whose first base has the number origin.
func parseInterval(contig, start, end string, origin int) (Interval, error) {
	// R writes round coordinates as 1e+05.
	from, startErr := strconv.ParseFloat(start, 64)
	to, endErr := strconv.ParseFloat(end, 64)
	if startErr != nil || endErr != nil || !(from >= 0 && from <= to && to <= MaxPosition) || from != float64(int(from)) || to != float64(int(to)) {
		return Interval{}, fmt.Errorf("%.30q to %.30q is not a start and an end", start, end)
	}
	return Interval{strings.Clone(contig), max(int(from)-origin, 0), int(to)}, nil
}

// maxLine is the limit on the length of a line of BED or GTF.
const maxLine = 1 << 20

// eachRecord passes the fields of each line of BED, GTF or GFF to parse, which
// must not keep the slice. Lines that fail before the first good one are headings.
func eachRecord(path string, parse func(fields []string) error) error {
	const maxHeadings = 20
	file, err := table.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	var (
		fields            []string
		records, headings int
		failure           = fault.Inputf("%s holds no intervals", path)
	)
	for line := 1; lines.Scan() && lines.Text() != "##FASTA"; line++ {
		if fields = splitRecord(fields[:0], lines.Text()); len(fields) == 0 {
			continue
		}
		err := parse(fields)
		if err == nil {
			records++
			continue
		}
		if lines.Err() != nil { // the line is cut off because the file is
			break
		}
		failure = fault.Inputf("%s, line %d: %w", path, line, err)
		if headings++; records > 0 || headings > maxHeadings || !isHeading(fields) {
			return failure
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.Inputf("%s has a line of more than %d bytes; is it BED or GTF?", path, maxLine)
	case err != nil || records > 0:
		return err
	}
	return failure
}

// splitRecord appends the fields of a line, or none for a comment. BED allows spaces in place of tabs.
func splitRecord(fields []string, line string) []string {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' || strings.HasPrefix(line, "track ") || strings.HasPrefix(line, "browser ") {
		return fields
	}
	if !strings.Contains(line, "\t") {
		return append(fields, strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == ',' || r == ';' || r == '"' })...)
	}
	for field := range strings.SplitSeq(line, "\t") {
		fields = append(fields, strings.Trim(field, ` "`))
	}
	return fields
}

// isHeading tells a title or a row of column names from a damaged first record, which has a number for its start or end.
func isHeading(fields []string) bool {
	return len(fields) < 3 || strings.Trim(fields[1], "-0123456789") != "" && strings.Trim(fields[2], "-0123456789") != ""
}
