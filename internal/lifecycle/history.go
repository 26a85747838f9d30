package lifecycle

import (
	"slices"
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

func (e *Entry) note(by, note string) {
	e.Unsaved.Any = true
	e.Unsaved.Events = append(slices.Clip(e.Unsaved.Events), Event{
		At: e.Clock().UTC().Truncate(time.Millisecond), State: e.State, Reason: e.Reason, Note: note, By: by,
	})
}
