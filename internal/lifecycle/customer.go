package lifecycle

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// LimitWindow is how far back a customer's limits count.
const LimitWindow = 24 * time.Hour

// turnPoll is how long a text waits, for each earlier text to the same phone, before its job looks again.
const turnPoll = 250 * time.Millisecond

// Customer is what an open notice knows of its brand's other messages to the same phone or address.
type Customer struct {
	Key int64
	// Chain is the seq of the notice's original.
	Chain int64
	// Ahead counts the earlier texts that are due and able to go, or whose request is under way.
	Ahead   int
	Counted []Counted
}

// Counted is a chain's post, as it counts towards the limits. Its JSON is a row of sendonce.counted.
type Counted struct {
	// Nth is unique for a customer. Two replicas that read the same count choose the same Nth, so only one of their posts begins.
	Nth   int32     `json:"nth"`
	Chain int64     `json:"chain"`
	Words int32     `json:"words"`
	At    time.Time `json:"at"`
}

// wordsDigest identifies a text for SameTextLimit. It includes the parcel, because two parcels may well get the same words.
func (e *Entry) wordsDigest() int32 {
	return int32(crc32.ChecksumIEEE([]byte(e.Parcel + " " + e.Words())))
}

// counts reports whether a first post adds to the customer's count. A chain counts once.
func (e *Entry) counts() bool {
	return (e.Timing.CustomerLimit > 0 || e.Timing.SameTextLimit > 0) &&
		!slices.ContainsFunc(e.Customer.Counted, func(c Counted) bool { return c.Chain == e.Customer.Chain })
}

// overLimit says which limit a pending notice would pass, if any.
func (e *Entry) overLimit() string {
	if len(e.Customer.Counted) == 0 || !e.counts() || e.ResentByHand {
		return ""
	}
	var all, same int
	since, words := e.Clock().Add(-LimitWindow), e.wordsDigest()
	for _, counted := range e.Customer.Counted {
		if counted.At.After(since) {
			if all++; counted.Words == words {
				same++
			}
		}
	}
	if limit := e.Timing.SameTextLimit; limit > 0 && same >= limit {
		return fmt.Sprintf("the customer has had this very text as often in 24 hours as SENDONCE_SAME_TEXT_LIMIT allows (%d)", limit)
	}
	if limit := e.Timing.CustomerLimit; limit > 0 && all >= limit {
		return fmt.Sprintf("the customer has had as many messages in 24 hours as SENDONCE_CUSTOMER_LIMIT allows (%d)", limit)
	}
	return ""
}

// countPost adds a first post to the customer's count, in the same commit that begins the post.
func (e *Entry) countPost() {
	if !e.counts() {
		return
	}
	counted := Counted{Nth: 1, Chain: e.Customer.Chain, Words: e.wordsDigest(), At: e.Clock()}
	for _, earlier := range e.Customer.Counted {
		counted.Nth = max(counted.Nth, earlier.Nth+1)
	}
	e.Unsaved.Counted = &counted
}

// ProvedUnsent reports whether the change shows that the notice's posts made no message, so that they count no more.
func (e *Entry) ProvedUnsent() bool {
	return e.Unsaved.Was.State.InDoubt() && (e.State == notice.Pending || e.State == notice.NotSent)
}

// AwaitTurn returns how long a pending notice that is otherwise ready must wait for the customer's other notices.
// If the notice would pass one of the customer's limits, it stops the notice instead.
func (e *Entry) AwaitTurn() time.Duration {
	if e.State != notice.Pending || e.Paused {
		return 0
	}
	if e.Reason == notice.Replaced {
		return 4 * turnPoll
	}
	if detail := e.overLimit(); detail != "" {
		e.Stop(notice.TooMany, detail, "")
		return 0
	}
	if e.Urgent {
		return 0
	}
	return time.Duration(e.Customer.Ahead) * turnPoll
}
