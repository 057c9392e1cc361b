package counttable

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/scmosaic/scmosaic/internal/format/scan"
)

// dialect is how a table writes its fields and numbers.
type dialect struct {
	delimiter    byte
	decimalComma bool
}

// cut returns the first field of a line, without quotes and outer spaces. The rest is nil after the last field.
func (d dialect) cut(line []byte) (field, rest []byte) {
	line = bytes.TrimLeft(line, " ")
	if len(line) > 0 && line[0] == '"' {
		for i := 1; i < len(line); i++ {
			if line[i] != '"' {
				continue
			}
			if i++; i < len(line) && line[i] == '"' {
				continue
			}
			if after, rest := d.cutBare(line[i:]); len(after) == 0 {
				if field = line[1 : i-1]; bytes.IndexByte(field, '"') >= 0 {
					field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
				}
				return trim(field), rest
			}
			break
		}
	}
	return d.cutBare(line)
}

func (d dialect) cutBare(line []byte) (field, rest []byte) {
	field, rest, _ = bytes.Cut(line, []byte{d.delimiter})
	return trim(field), rest
}

func trim(field []byte) []byte {
	return bytes.TrimFunc(field, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

// split returns the fields of a line up to the last that is not empty.
func (d dialect) split(line []byte) []string {
	var fields []string
	used := 0
	for line != nil {
		var field []byte
		field, line = d.cut(line)
		if fields = append(fields, string(field)); len(field) > 0 {
			used = len(fields)
		}
	}
	return fields[:used]
}

// isBlank reports whether a line has nothing but delimiters and spaces.
func (d dialect) isBlank(line []byte) bool {
	return !slices.ContainsFunc(line, func(c byte) bool { return c > ' ' && c != d.delimiter && c != '"' })
}

func (d dialect) number(field []byte) (float32, bool) {
	if d.decimalComma {
		if bytes.IndexByte(field, '.') >= 0 {
			return 0, false
		}
		field = bytes.Replace(field, []byte(","), []byte("."), 1)
	}
	return scan.Number(field)
}

var (
	numberLike = regexp.MustCompile(`^(?i:[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?|[-+]?inf|nan|#?n/?a)$`)
	// grouped matches a number whose separator may mark decimals or thousands.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}([.,]\d{3})+$`)
)

func isNumber(field string) bool {
	return len(field) == 1 && field[0]-'0' <= 9 || numberLike.MatchString(field)
}

// readMarks sets the decimal mark from some values, unless the mark could also be for thousands.
func (d *dialect) readMarks(values []string) error {
	ambiguous := ""
	for _, value := range values {
		switch {
		case !strings.ContainsAny(value, ".,") || !numberLike.MatchString(value):
		case !grouped.MatchString(value):
			d.decimalComma = strings.Contains(value, ",")
			return nil
		case d.delimiter == ';' || strings.Contains(value, ","):
			ambiguous = value
		}
	}
	if ambiguous != "" {
		return fmt.Errorf("has %q, which could be a fraction or a number in the thousands; save it with decimal points and no separators of thousands", ambiguous)
	}
	return nil
}
