package mosaic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scmosaic/scmosaic/internal/linalg"
)

var (
	wellSuffix   = regexp.MustCompile(`-\d+$`)
	barcodeMarks = strings.NewReplacer(".", "-", "_", "-", "#", "-", ":", "-", " ", "-")
)

// barcodeKeys reduce a barcode to less and less. An empty key matches nothing.
var barcodeKeys = []func(barcode string) string{
	func(barcode string) string { return barcode },
	plainBarcode, // R writes AAAC-1 as AAAC.1
	func(barcode string) string { return wellSuffix.ReplaceAllString(plainBarcode(barcode), "") },
	func(barcode string) string { return fromBases(plainBarcode(barcode)) }, // Seurat and ArchR put the sample first
	func(barcode string) string {
		rest := fromBases(plainBarcode(barcode))
		return rest[:len(rest)-len(strings.TrimLeft(rest, "ACGTN"))]
	},
}

func plainBarcode(barcode string) string {
	return barcodeMarks.Replace(strings.ToUpper(strings.TrimSpace(barcode)))
}

var bases = regexp.MustCompile(`(?:^|[^A-Z])([ACGTN]{8,}.*)`)

// fromBases returns a barcode from where its sequence starts, or "" if it has none.
func fromBases(barcode string) string {
	if match := bases.FindStringSubmatch(barcode); match != nil {
		return match[1]
	}
	return ""
}

// matchBarcodes returns the place among known of each barcode, or -1. It uses
// one key for all, and a looser one only if that more than doubles the pairs:
// AAAC-1 and AAAC-2 are different cells wherever suffixes are in use on both sides.
func matchBarcodes(known, barcodes []string) []int32 {
	if slices.Equal(known, barcodes) {
		return linalg.Sequence(len(known))
	}
	var best []int32
	most, fewer := 0, min(len(known), len(barcodes))
	for i, key := range barcodeKeys {
		places, pairs := matchByKey(known, barcodes, key)
		// Two unrelated runs share a few sequences by chance, since they draw on one list.
		if i == 0 || pairs > 2*most && 10*pairs >= fewer {
			best, most = places, pairs
		}
		if 2*most >= fewer {
			break
		}
	}
	return best
}

// matchByKey pairs the barcodes whose key occurs once on each side.
func matchByKey(known, barcodes []string, key func(string) string) (places []int32, pairs int) {
	placeOf := make(map[string]int32, len(known))
	for i, barcode := range known {
		k := key(barcode)
		if _, repeated := placeOf[k]; repeated || k == "" {
			placeOf[k] = -1
		} else {
			placeOf[k] = int32(i)
		}
	}
	places = slices.Repeat([]int32{-1}, len(barcodes))
	claims := make([]int32, len(known))
	for i, barcode := range barcodes {
		if place, found := placeOf[key(barcode)]; found && place >= 0 {
			places[i] = place
			claims[place]++
		}
	}
	for i, place := range places {
		if place >= 0 && claims[place] == 1 {
			pairs++
		} else {
			places[i] = -1
		}
	}
	return places, pairs
}
