package table

import (
	"encoding/csv"
	"io"
	"regexp"
)

// Write writes CSV with the line ends that spreadsheets expect.
func Write(to io.Writer, records [][]string) error {
	writer := csv.NewWriter(to)
	writer.UseCRLF = true
	return writer.WriteAll(records)
}

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

// notText matches what a spreadsheet would take for a formula, a number, a time, a date or a truth value, even in quotes.
var notText = regexp.MustCompile(`(?i)^[\s\p{Z}]*[=+\-@＝＋－＠]|^[\t\r\n]|^(\d[\d.,/:-]*(e[+-]?\d+|[ap]m?|%)?|(\d+-?)?` + monthName + `(-?\d+)+|\d+-?` + monthName + `|true|false)$`)

// laterFormula matches a formula inside a cell. A spreadsheet that splits at semicolons or tabs starts a new cell there, whatever the quotes say.
var laterFormula = regexp.MustCompile(`([;\t\r\n])("*[=+\-@＝＋－＠])`)

// AsText puts an apostrophe before a formula, or a name such as 007 or may-26, which a spreadsheet then leaves as it is.
func AsText(cell string) string {
	cell = laterFormula.ReplaceAllString(cell, "$1'$2")
	if notText.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
