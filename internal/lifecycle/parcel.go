package lifecycle

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// Story is what a notice knows of the other notices about its parcel.
type Story struct {
	// OccurredAt is the notice's own, if it is Dated.
	OccurredAt time.Time `json:"occurred_at"`
	// Withdrawal is the latest of its brand and parcel.
	Withdrawal *Withdrawal `json:"withdrawal"`
	// Later holds the parcel's notices to the same recipient that come after this one.
	Later []Later `json:"later"`
	// OthersOpen is set if another of the parcel's notices to that recipient is open, and so may be replaced by this one.
	OthersOpen bool `json:"others_open"`
}

// Withdrawal is a notice that cancels the other notices about its parcel.
type Withdrawal struct {
	ID string `json:"id"`
	// At is its occurred_at, or else its arrival.
	At        time.Time `json:"at"`
	CreatedAt time.Time `json:"created_at"`
}

// Later is a notice that takes an earlier one's place.
type Later struct {
	ID       string        `json:"id"`
	State    notice.State  `json:"state"`
	Reason   notice.Reason `json:"reason"`
	ReadyAt  time.Time     `json:"ready_at"`
	Attempts int           `json:"attempts"`
}

// posted reports whether the later notice has gone, or may have. A request that is under way does not count, as it may yet be refused.
func (l Later) posted() bool {
	return l.State == notice.Unconfirmed && l.Attempts > 0 || l.State.Closed() && l.State != notice.NotSent
}

func (l Later) due(now time.Time) bool {
	return l.State == notice.Sending || l.State == notice.Pending && !l.ReadyAt.After(now) && l.Reason != notice.WaitUnconfigured && l.Reason != notice.WaitTwin
}

func (e *Entry) withdrawn() bool {
	w := e.Story.Withdrawal
	return w != nil && (!e.Dated || !e.Story.OccurredAt.After(w.At)) && (!e.ResentByHand || e.CreatedAt.Before(w.CreatedAt))
}

// later returns the id of a later notice that meets the test, or "". A resend by hand gives way to none, because the operator asked for it.
func (e *Entry) later(meets func(Later) bool) string {
	if i := slices.IndexFunc(e.Story.Later, meets); i >= 0 && !e.ResentByHand {
		return e.Story.Later[i].ID
	}
	return ""
}

// Overtaken reports whether the parcel's story has moved on, so that no rule may give the notice a successor.
func (e *Entry) Overtaken() bool { return e.withdrawn() || e.later(Later.posted) != "" }

// FollowParcel cancels an open notice whose parcel was withdrawn, and has a pending one give way to a later one.
func (e *Entry) FollowParcel() {
	if e.Parcel == "" || e.State.Closed() || e.Silent() {
		return
	}
	now := e.Clock()
	switch posted, due := e.later(Later.posted), e.later(func(l Later) bool { return l.due(now) }); {
	case e.withdrawn():
		e.Stop(notice.Canceled, "its parcel was withdrawn by "+e.Story.Withdrawal.ID, "")
	case e.State != notice.Pending:
	case posted != "":
		e.Stop(notice.Replaced, "a later notice about its parcel, "+posted+", was sent", "")
	case due != "" && e.Reason != notice.Replaced && e.Reason != notice.WaitUnconfigured && !e.ReadyAt.After(now):
		e.become(notice.Pending, notice.Replaced, Cause{Detail: "a later notice about its parcel, " + due + ", is due"})
		e.note("", "Waiting: "+e.Detail+".")
	case due == "" && e.Reason == notice.Replaced:
		e.become(notice.Pending, "", Cause{})
		e.note("", "No later notice about its parcel is due any more, so it goes after all.")
	}
}
