package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// exportFromR writes a 10x folder, with no package beyond those that Seurat brings.
const exportFromR = `m <- SeuratObject::GetAssayData(%s, assay = "RNA", layer = "counts"); dir.create("counts"); ` +
	`Matrix::writeMM(m, "counts/matrix.mtx"); writeLines(rownames(m), "counts/features.tsv"); writeLines(colnames(m), "counts/barcodes.tsv")`

var (
	// The starts of R's serialisations: binary, text and workspace.
	rObject    = regexp.MustCompile(`^(X\n\x00\x00\x00[\x02\x03]|A\n[23]\n)`)
	rWorkspace = regexp.MustCompile(`^RD[XA][23]\n`)
	fragment   = regexp.MustCompile(`\A(#.*\n)*\S+\t\d+\t\d+\t\S*[ACGT]{8}`)
)

// advise says what a file is and how to get counts from it, if it is known not
// to be readable. It returns "" for a file that may be a table.
func advise(path string, head []byte) string {
	extension := strings.ToLower(filepath.Ext(path))
	const fromR = "is %s, such as a Seurat object, which only R can read. Export its counts there, and give the folder \"counts\":\n  "
	switch {
	case len(head) == 0:
		return "is empty"
	case rWorkspace.Match(head) || extension == ".rda" || extension == ".rdata":
		return fmt.Sprintf(fromR+exportFromR, "saved R data (.RData)", fmt.Sprintf("get(load(%q))", filepath.ToSlash(path)))
	case rObject.Match(head) || extension == ".rds":
		return fmt.Sprintf(fromR+exportFromR, "an R object (.rds)", fmt.Sprintf("readRDS(%q)", filepath.ToSlash(path)))
	case bytes.HasPrefix(head, []byte("\x89HDF")):
		return "is an HDF5 file inside gzip; unpack it with gunzip"
	case bytes.HasPrefix(head, []byte("%%MatrixMarket")):
		return "is a Matrix Market file; name it matrix.mtx, beside its barcodes.tsv and features.tsv, and give the folder"
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return "is a Git LFS pointer and not the data; fetch that with git lfs pull"
	case fragment.Match(head):
		return `holds ATAC fragments; count them on peaks with "scmosaic count", or list them in a sample sheet with the modality "fragments"`
	case slices.Contains([]string{".h5", ".h5ad", ".h5mu", ".hdf5", ".loom"}, extension):
		return "is not an HDF5 file, as its name says it should be; copy or download it again"
	case bytes.Contains(head, []byte{0}) && extension != ".xls":
		return "is in no format that scmosaic reads: .h5ad, .h5mu, .loom, Zarr, 10x .h5 or folder, or a table of counts"
	}
	return ""
}
