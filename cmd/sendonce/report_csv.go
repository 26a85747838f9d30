package main

import (
	"encoding/csv"
	"io"
	"regexp"

	"github.com/sendonce/sendonce/internal/ledger"
)

func (t reportTable) writeCSV(to io.Writer) error {
	records := [][]string{t.header()}
	for _, row := range t.Rows {
		cells := t.cells(row)
		for i, dimension := range t.by {
			if dimension != ledger.ByDay {
				cells[i] = asText(cells[i])
			}
		}
		records = append(records, cells)
	}
	writer := csv.NewWriter(to)
	writer.UseCRLF = true
	return writer.WriteAll(records)
}

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

// notText matches what a spreadsheet would take for a formula, a number, a time, a date or a truth value, even in quotes.
var notText = regexp.MustCompile(`(?i)^[=+\-@\t\r]|^(\d[\d-]*(e-?\d+|[ap]m?)?|(\d+-?)?` + monthName + `(-?\d+)+|\d+-?` + monthName + `|true|false)$`)

// asText puts an apostrophe before a name such as 007 or may-26, which a spreadsheet then leaves as it is.
func asText(cell string) string {
	if notText.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
