package ledger

import (
	"encoding/json"
	"strings"

	"github.com/sendonce/sendonce/internal/lifecycle"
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
