package ledger

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Event is one line of a notice's history. It holds no phone number or text.
type Event struct {
	At time.Time `json:"at"`
	// State and Reason are those that the event left.
	State  notice.State  `json:"state"`
	Reason notice.Reason `json:"reason,omitempty"`
	Note   string        `json:"note"`
	// By names the operator, or the way they came in.
	By string `json:"by,omitempty"`
}

// historyLines is events as they are stored. JSON escapes whatever Postgres could not hold.
func historyLines(events []Event) string {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	for _, event := range events {
		_ = encoder.Encode(event) // Only a year past 9999 fails.
	}
	return lines.String()
}

func readHistory(lines string) ([]Event, error) {
	var events []Event
	for line := range strings.Lines(lines) {
		var event Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return nil, err
		}
		event.At = event.At.UTC()
		events = append(events, event)
	}
	return events, nil
}
