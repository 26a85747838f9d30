package command

import (
	"io"
	"strings"
	"unicode"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/table"
)

type column struct{ name, cell string }

// noticeColumns names each column as the JSON does. Add new ones at the end, as a sheet may refer to them by place.
func noticeColumns(n readback.Record) []column {
	return []column{
		{"id", textCell(n.ID)}, {"brand", textCell(n.Brand)}, {"order", textCell(n.Order)}, {"parcel", textCell(n.Parcel)},
		{"channel", string(n.Channel)}, {"to", textCell(n.To)}, {"email", textCell(n.Email)},
		{"state", string(n.State)}, {"reason", string(n.Reason)}, {"detail", textCell(n.Detail)}, {"code", textCell(n.Code)},
		{"created_at", stamp(&n.CreatedAt)}, {"closed_at", stamp(n.ClosedAt)},
		{"route", textCell(n.Route)}, {"message_id", textCell(n.MessageID)}, {"attempts", number(n.Attempts)},
		{"segments", number(n.Segments)}, {"price", n.Price}, {"currency", textCell(n.Currency)},
		{"resend_of", textCell(n.ResendOf)}, {"resent_as", textCell(n.ResentAs)},
		{"template", textCell(n.Template)}, {"locale", textCell(n.Locale)}, {"subject", textCell(n.Subject)}, {"text", textCell(n.Text)},
		{"metadata", textCell(string(n.Metadata))},
	}
}

// textCell escapes a text so that no spreadsheet runs it as a formula, and no terminal obeys it.
// It keeps line breaks and the marks of right-to-left scripts.
func textCell(text string) string {
	return table.AsText(escape(text, func(r rune) string {
		if !unicode.IsControl(r) || strings.ContainsRune("\n\t", r) {
			return string(r)
		}
		return plain(string(r))
	}))
}

// writeNoticesCSV writes one page of a list, so that a long list takes no more memory than a short one.
func writeNoticesCSV(to io.Writer, notices []readback.Record, withHeader bool) error {
	var rows [][]string
	if withHeader {
		var names []string
		for _, one := range noticeColumns(readback.Record{}) {
			names = append(names, one.name)
		}
		rows = append(rows, names)
	}
	for _, n := range notices {
		var cells []string
		for _, one := range noticeColumns(n) {
			cells = append(cells, one.cell)
		}
		rows = append(rows, cells)
	}
	return table.Write(to, rows)
}
