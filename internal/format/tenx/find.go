package tenx

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/format/table"
)

// trio is the three files of one matrix.
type trio struct{ matrix, barcodes, features string }

var (
	matrixFile = regexp.MustCompile(`(?i)\.mtx(\.txt)?(\.gz)?$`)
	listFile   = regexp.MustCompile(`(?i)\.(tsv|txt|csv|bed)(\.gz)?$`)
	// The words that give a file's role, by preference. GEO adds a sample's name before or after them.
	barcodeWords = []string{"barcode", "cell"}
	featureWords = []string{"feature", "gene", "peak"}
	roleWord     = regexp.MustCompile(`(barcode|cell|feature|gene|peak|count)s?|matrix`)
)

// IsPart reports whether a file is named like a matrix, or like the barcodes or features that Cell Ranger puts beside one.
func IsPart(name string) bool { return matrixFile.MatchString(name) || standardList.MatchString(name) }

var standardList = regexp.MustCompile(`(?i)(^|[/\\])(barcodes|features|genes)\.tsv(\.gz)?$`)

// find returns the matrices that the bundle offers: those that wanted names, or else the filtered ones, if any.
func (b *Bundle) find(wanted string) ([]trio, error) {
	var matrices []string
	for _, file := range b.files {
		if plain, zipped := strings.CutSuffix(file, ".gz"); matrixFile.MatchString(file) && (!zipped || file == wanted || !slices.Contains(b.files, plain)) {
			matrices = append(matrices, file)
		}
	}
	var trios []trio
	for _, matrix := range matrices {
		alone := !slices.ContainsFunc(matrices, func(other string) bool {
			return path.Dir(other) == path.Dir(matrix) && sample(other) != sample(matrix)
		})
		t := trio{matrix, b.companion(matrix, alone, barcodeWords), b.companion(matrix, alone, featureWords)}
		if t.barcodes != "" && t.features != "" {
			trios = append(trios, t)
		}
	}
	if exact := slices.IndexFunc(trios, func(t trio) bool { return t.matrix == wanted }); exact >= 0 {
		return trios[exact : exact+1], nil
	}
	chosen := slices.DeleteFunc(slices.Clone(trios), func(t trio) bool {
		return !strings.Contains(t.matrix, cmp.Or(wanted, "filtered")) && t.barcodes != wanted && t.features != wanted
	})
	if len(chosen) == 0 && wanted == "" {
		chosen = trios
	}
	if len(chosen) == 0 {
		return nil, fault.Inputf("%s has no %s with its barcodes.tsv and its features.tsv, genes.tsv or peaks.bed, zipped or not; it holds %s",
			b.path, cmp.Or(wanted, "matrix.mtx"), listed(b.files))
	}
	return chosen, nil
}

// companion returns the list of names that goes with a matrix, or "". It is in the same folder and, unless
// the matrix is alone there, named for the same sample.
func (b *Bundle) companion(matrix string, alone bool, words []string) string {
	var others []string
	for _, word := range words {
		for _, file := range b.files {
			if path.Dir(file) != path.Dir(matrix) || !listFile.MatchString(file) || role(file) != word {
				continue
			}
			if sample(file) == sample(matrix) {
				return file
			}
			others = append(others, file)
		}
		if alone && len(others) == 1 {
			return others[0]
		}
	}
	return ""
}

// role returns the last word in a file's name that gives a role, since a sample may be called "T_cells".
func role(file string) string {
	words := roleWord.FindAllStringSubmatch(strings.ToLower(path.Base(file)), -1)
	if words == nil {
		return ""
	}
	return words[len(words)-1][1]
}

// sample returns what is left of a file's name without its role and extensions.
func sample(file string) string {
	stem := listFile.ReplaceAllString(matrixFile.ReplaceAllString(path.Base(file), ""), "")
	return table.Fold(roleWord.ReplaceAllString(strings.ToLower(stem), ""))
}

func listed(files []string) string {
	const most = 12
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return cmp.Or(strings.Join(files, ", "), "no files")
}
