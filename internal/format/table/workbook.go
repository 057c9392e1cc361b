package table

import (
	"bytes"

	"github.com/xuri/excelize/v2"

	"github.com/scmosaic/scmosaic/internal/fault"
)

const (
	zipMagic         = "PK\x03\x04"
	oldWorkbookMagic = "\xd0\xcf\x11\xe0"
)

// addWorkbook reads the first visible worksheet that holds more than a column of notes, or else the first with any text.
func (t *Table) addWorkbook(data []byte) error {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes})
	if err != nil {
		return fault.Inputf("%s is not a readable .xlsx workbook (%w); save it again, or as CSV", t.Path, err)
	}
	defer book.Close()
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		records, err := book.GetRows(name)
		if err != nil {
			return fault.Inputf("%s, worksheet %q: %w; save it again, or as CSV", t.Path, name, err)
		}
		sheet, wide := Table{Path: t.Path}, false
		for i, fields := range records {
			wide = wide || len(fields) > 1
			if err := sheet.add(i+1, fields); err != nil {
				return err
			}
		}
		if wide || t.Rows == nil {
			t.Rows = sheet.Rows
		}
		if wide {
			break
		}
	}
	return nil
}
