package ledger

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// historyLines is events as they are stored. JSON escapes whatever Postgres could not hold.
func historyLines(events []lifecycle.Event) string {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	for _, event := range events {
		_ = encoder.Encode(event) // Only a year past 9999 fails.
	}
	return lines.String()
}

func readHistory(lines string) ([]lifecycle.Event, error) {
	var events []lifecycle.Event
	for line := range strings.Lines(lines) {
		var event lifecycle.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return nil, err
		}
		event.At = event.At.UTC()
		events = append(events, event)
	}
	return events, nil
}

// completeHistory adds the arrival and the erasure. Both lines follow from the row, so they are not stored.
func (r *Record) completeHistory() {
	arrival := lifecycle.Event{At: r.CreatedAt.Truncate(time.Millisecond), State: notice.Pending, Note: "Taken from the order service."}
	switch {
	case r.Entry.AutoResend > 0:
		arrival.Note = "Made as an automatic resend of " + r.ResendOf + "."
	case r.ResendOf != "" && r.Entry.ByEmail:
		arrival.Note = "Made as an email, to follow " + r.ResendOf + "."
	case r.ResendOf != "":
		arrival.Note = "Made as a resend of " + r.ResendOf + "."
	}
	r.History = append([]lifecycle.Event{arrival}, r.History...)
	if r.erasedAt.IsZero() {
		return
	}
	erasure := lifecycle.Event{At: r.erasedAt.UTC().Truncate(time.Millisecond), Note: "Its number and text were erased."}
	if r.Entry.ByEmail {
		erasure.Note = "Its address and text were erased."
	}
	// A late receipt can follow it.
	place := len(r.History)
	for place > 1 && r.History[place-1].At.After(erasure.At) {
		place--
	}
	erasure.State, erasure.Reason = r.History[place-1].State, r.History[place-1].Reason
	if place == len(r.History) {
		erasure.State, erasure.Reason = r.State, r.Reason
	}
	r.History = slices.Insert(r.History, place, erasure)
}
