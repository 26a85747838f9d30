package audit

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/notice"
)

const (
	// skew allows for the clocks of the gateway, Postgres and the order service to differ.
	skew = time.Minute
	// postWindow is how long after a post its message is still expected to appear.
	postWindow = 5 * time.Minute
)

// candidate is a notice that a message matches.
type candidate struct {
	*lifecycle.Entry
	// The time of arrival proves nothing: after a restore, a notice arrives again later than its message.
	times timeline
	// barred holds the ids of the messages from a sender that the notice's brand could not have used.
	barred []string
}

// fit is how well a message fits a notice. A higher one wins.
type fit int

const (
	noFit    fit = iota
	tooEarly     // The message is older than the notice's occurred_at or send_after.
	tooLate      // The notice had closed before the message was made.
	possible     // Nothing speaks for it or against it.
	posted       // The ledger recorded a post at that time, and never saw its outcome.
	certain      // The message carries the notice's key, or the operator assigned it.
)

func (c *candidate) matches(message gateway.Logged) bool {
	return lookup.Matches(message, c.Entry) && !slices.Contains(c.barred, message.Receipt.MessageID)
}

func (c *candidate) fit(message gateway.Logged, assignedTo string) fit {
	at := message.CreatedAt
	switch {
	case !c.matches(message), assignedTo != "" && assignedTo != c.ID:
		return noFit
	case assignedTo == c.ID, lookup.CarriesKey(message, c.Entry):
		return certain
	case (c.State.InDoubt() || c.Reason == notice.Absent) && at.After(c.FirstPost.Add(-skew)) && at.Before(c.LastPost.Add(postWindow)):
		return posted
	case at.Add(skew).Before(c.times.Occurred), at.Add(skew).Before(c.SendAfter):
		return tooEarly
	case c.State == notice.NotSent && at.After(c.times.Closed):
		return tooLate
	}
	return possible
}

// turn orders twins as they would have been sent.
func (c *candidate) turn() time.Time {
	if !c.times.Occurred.IsZero() {
		return c.times.Occurred
	}
	return c.times.Arrived
}

// sameToCustomer reports whether the customer ends with the same texts, whichever of the two takes a message.
// Twins can differ in a link, which the log does not show once it is shortened.
func (c *candidate) sameToCustomer(twin *candidate) bool {
	waits, twinWaits := c.State == notice.Pending, twin.State == notice.Pending
	return waits == twinWaits && (c.Text == twin.Text || !waits)
}

func (c *candidate) kind() Kind {
	switch {
	case c.MessageID != "":
		return Duplicate
	case c.State == notice.Pending:
		return Pending
	case c.State.InDoubt():
		return InDoubt
	case c.Reason == notice.Absent:
		return WrongAbsent
	}
	return NotSent
}
