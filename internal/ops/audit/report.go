package audit

import (
	"strings"
	"time"
)

// Kind says what is wrong.
type Kind string

// The kinds of finding. Each is about a message that no notice owns.
const (
	Duplicate   Kind = "duplicate"    // Its notice has another message.
	WrongAbsent Kind = "wrong_absent" // Its notice was closed as absent.
	Pending     Kind = "pending"      // Its notice is about to be sent again.
	InDoubt     Kind = "in_doubt"     // Its notice waits for this receipt.
	NotSent     Kind = "not_sent"     // Its notice is not_sent for another reason.
	Unclear     Kind = "unclear"      // Only a person can tell whose it is.
)

// Finding is a message that the ledger should know and does not.
type Finding struct {
	Kind      Kind      `json:"kind"`
	NoticeID  string    `json:"notice_id"`
	MessageID string    `json:"message_id"`
	CreatedAt time.Time `json:"created_at"`
	Route     string    `json:"route"`
	Detail    string    `json:"detail,omitempty"`
	Fixed     bool      `json:"fixed"`
}

// Unmatched is a message from our sender that matches no notice.
type Unmatched struct {
	MessageID string    `json:"message_id"`
	To        string    `json:"to"`
	CreatedAt time.Time `json:"created_at"`
}

// AccountReport is how the read of one account's log went.
type AccountReport struct {
	Gateway     string   `json:"gateway"`
	Routes      []string `json:"routes"`
	Messages    int      `json:"messages"`
	QueueUnseen bool     `json:"queue_unseen"`
	Purged      bool     `json:"purged"`
	// Error is set if the log could not be read whole. None of its messages was then judged.
	Error string `json:"error,omitempty"`
}

func (r AccountReport) String() string { return "the account of " + strings.Join(r.Routes, " and ") }

// Report is what an audit saw, in all accounts together.
type Report struct {
	Since    time.Time       `json:"since"`
	Accounts []AccountReport `json:"accounts"`
	Messages int             `json:"messages"`
	// Owned messages belonged to a notice, or to the canary, already.
	Owned int `json:"owned"`
	// Unmatched ones match no notice. Each is another sender's, set aside, or unexplained.
	Unmatched    int         `json:"unmatched"`
	OtherSenders int         `json:"other_senders"`
	SetAside     int         `json:"set_aside"`
	Unexplained  []Unmatched `json:"unexplained"`
	// SetAsideToken stands for exactly the unexplained messages, in Options.SetAside.
	SetAsideToken string `json:"set_aside_token,omitempty"`
	// StaleToken is set if a token in Options.SetAside stood for other messages than there are now, and was refused.
	StaleToken bool `json:"stale_token,omitempty"`
	// Rewritten counts the unexplained messages to countries whose numbers the gateway may log in another form.
	Rewritten int `json:"rewritten"`
	// Redacted messages could be any notice's, because the log hides their text or number.
	Redacted int `json:"redacted"`
	// QueueUnseen is set if the read may have missed messages that wait in the gateway's queue.
	QueueUnseen bool `json:"queue_unseen"`
	// Purged is set if the oldest messages that the ledger knows from the window are gone from the log.
	Purged bool `json:"purged"`
	// Unassigned lists the messages in Options.Assign that did not go to the notice named.
	Unassigned []string  `json:"unassigned,omitempty"`
	Findings   []Finding `json:"findings"`
	Fixed      int       `json:"fixed"`
}

// Remaining counts the findings that were not fixed.
func (r Report) Remaining() int { return len(r.Findings) - r.Fixed }
