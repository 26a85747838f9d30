package noticefile

import (
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// flags holds the fields that make a notice send nothing. Their cells say yes or no.
var flags = map[string]func(n *notice.Notice) *bool{
	"withdraw":     func(n *notice.Notice) *bool { return &n.Withdraw },
	"already_told": func(n *notice.Notice) *bool { return &n.AlreadyTold },
}

func isFlag(name string) bool { return flags[name] != nil }

// droppedIfTold names what an already-told notice does not keep.
// Those cells are not read, so a mistake in them cannot keep its id from being stored.
var droppedIfTold = []string{"to", "email", "country", "text", "template", "data", "locale", "send_after", "expires_at"}

// drops reports whether the field is left unread for that notice. Its time would only give it its place among a parcel's notices.
func (r *rowReader) drops(n notice.Notice, field string) bool {
	if field == "occurred_at" || field == "time_zone" {
		return n.AlreadyTold && !r.columns.has("parcel")
	}
	return n.AlreadyTold && slices.Contains(droppedIfTold, field)
}

// readFlags only ever sets a flag, so that no cell can override --already-told and have a text sent.
func (r *rowReader) readFlags(row table.Row, n *notice.Notice) *notice.FieldError {
	for _, c := range r.columns {
		if !isFlag(c.name) {
			continue
		}
		switch cell := strings.ToLower(c.value(row)); {
		case slices.Contains([]string{"true", "t", "yes", "y", "1"}, cell):
			*flags[c.name](n) = true
		case !slices.Contains([]string{"", "false", "f", "no", "n", "0"}, cell):
			return &notice.FieldError{Field: c.name, Problem: "must be true or false"}
		}
	}
	return nil
}
