package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// ClockMargin is by how much the clocks of Postgres, the gateway and the order service may differ.
const ClockMargin = 5 * time.Minute

// ActsWithin is how long the gateway may take to act on a request.
func (t Timing) ActsWithin() time.Duration { return min(time.Minute, t.Settle/2) }

// CatchUpWait is how long after a rollback its last posts may still be missing from the gateway's log.
func (t Timing) CatchUpWait() time.Duration {
	return 2*t.AttemptTimeout + t.ActsWithin() + t.Settle/60
}

// Gap is a span of time of which the database may have forgotten the posts. Its JSON is a row of sendonce.gap.
type Gap struct {
	ID int64 `json:"id"`
	// Mark is the ledger's last sign of life before it, and Until its end.
	Mark      time.Time `json:"mark"`
	Until     time.Time `json:"until"`
	NoticedAt time.Time `json:"noticed_at"`
	// EndedAt is when the catch-up ended, and is zero until then.
	EndedAt time.Time `json:"ended_at"`
	// Strays is set if the log has a message of ours from then that no notice owned.
	Strays bool `json:"strays"`
	// Forgot is set if something shows that commits were lost: a move, a new timeline or an adoption.
	Forgot string `json:"forgot"`
}

// Standing is how the ledger stood when a notice was read.
type Standing struct {
	// Era changes with any rollback. Versions and seqs may repeat after one, so they can be compared only within an era.
	Era string
	// Halt is notice.WaitCatchingUp or notice.WaitMoved while nothing may be sent. The brands in CaughtUp are exempt.
	Halt     notice.Reason
	CaughtUp []string
	Gaps     []Gap
}

// Face sets the Era, Halt and Gap of a notice that has just been read. The standing's gaps must be oldest first.
func (e *Entry) Face(standing Standing) {
	e.Era, e.Halt, e.Gap = standing.Era, standing.Halt, nil
	if slices.Contains(standing.CaughtUp, e.Brand) || e.Silent() {
		e.Halt = ""
	}
	for _, gap := range standing.Gaps {
		if e.State.Closed() || e.Silent() || gap.ID <= e.LookedUp || !e.couldHaveGoneIn(gap) {
			continue
		}
		if older := e.Gap; older != nil {
			gap.Mark, gap.Strays, gap.Forgot = older.Mark, gap.Strays || older.Strays, cmp.Or(gap.Forgot, older.Forgot)
		}
		e.Gap = &gap
	}
}

func (e *Entry) couldHaveGoneIn(gap Gap) bool {
	ours := gap.Until.Add(ClockMargin)
	switch {
	case gap.Until.IsZero(), e.ResentByHand && e.CreatedAt.After(gap.Until):
		return false
	case !e.Traits().HasLog:
		// Without a log to look in, only a sign of lost commits is reason enough to hold a message back for good.
		return gap.Forgot != "" && e.FreshFrom.Before(gap.NoticedAt) && (e.State == notice.Pending || e.OnlyGapDoubt())
	case e.SendAfter.After(ours), e.Dated && e.FreshFrom.After(ours):
		return false
	case gap.EndedAt.IsZero() || !e.CreatedAt.After(gap.EndedAt):
		return true
	}
	// The order service may repeat a forgotten offer after the catch-up. Forgot counts even with no strays, because the
	// pages of the log that the catch-up read can miss a message that was still in the gateway's queue.
	return (gap.Strays || gap.Forgot != "") && e.CreatedAt.Before(gap.EndedAt.Add(e.Timing.ExpireAfter))
}

// Unsure reports whether the notice may have a post that the database has forgotten. It is then neither posted nor closed as not sent.
func (e *Entry) Unsure() bool { return e.Halt != "" || e.Gap != nil }

// gapDoubt stands for the posts that may have been forgotten. Real attempts have odd ids, so none has this one.
const gapDoubt AttemptID = 2

// OnlyGapDoubt reports whether the notice is in doubt for no other cause than a gap.
func (e *Entry) OnlyGapDoubt() bool { return e.Doubt() == gapDoubt }

// MustLookInGap reports whether the notice waits only for its lookup in a gap.
func (e *Entry) MustLookInGap() bool {
	return e.Halt == "" && (e.Gap != nil || e.OnlyGapDoubt() && e.Awaiting != AwaitMail)
}

// doubtGap makes a pending notice unconfirmed, as if it had been posted at some time in the gap. It holds up no twin.
func (e *Entry) doubtGap(reason notice.Reason, cause Cause) {
	digest := sha256.Sum256([]byte(e.ID))
	e.become(notice.Unconfirmed, reason, cause)
	e.Posts = Posts{Attempts: e.Attempts, Doubts: []AttemptID{gapDoubt}, Twin: digest[:twinSize], FirstPost: e.Clock(), LastPost: e.Clock()}
	e.DueAt = e.Clock()
}

// ClearGap records that the notice, as it was read, has no message from the gap.
func (e *Entry) ClearGap(read *Entry) {
	if e.Era != read.Era || !e.MustLookInGap() {
		return
	}
	if read.Gap != nil {
		e.LookedUp = read.Gap.ID
	}
	if e.Gap, e.Unsaved.Any = nil, true; !e.OnlyGapDoubt() {
		return
	}
	reason, cause := e.Reason, e.Cause
	if e.Posts = (Posts{Attempts: e.Attempts}); reason != "" {
		e.become(notice.NotSent, reason, cause)
		e.note("", "Not sent: "+cause.Detail+".")
	} else {
		e.become(notice.Pending, "", Cause{})
		e.note("", "The message that it might have had is another's, so it has yet to go.")
	}
}

// DoubtGap records that the log of the route's account has a message from the gap which may be this notice's.
func (e *Entry) DoubtGap(read *Entry, route string, account gateway.Contract, why string) {
	if e.Era != read.Era || e.Gap == nil {
		return
	}
	if e.State == notice.Pending {
		e.doubtGap("", Cause{})
	}
	if e.OnlyGapDoubt() {
		e.Route, e.Gateway, e.Account, e.Workspace = route, account.Name, account.Account, account.Workspace
		e.FirstPost, e.LastPost = e.Gap.Mark, e.Gap.Until
	}
	e.giveUp("the database may have forgotten a post")
	e.StillUnknown(AwaitOperator, "the database may have forgotten a post, and "+why)
}

// LoseInGap leaves in doubt for good a message that may have gone in the gap, by a channel that keeps no log.
func (e *Entry) LoseInGap() {
	if e.Gap == nil || e.Halt != "" {
		return
	}
	const why = "it may have gone at a time that the database has forgotten"
	if e.State == notice.Pending {
		e.doubtGap("", Cause{Detail: why})
	}
	e.Route, e.Gateway, e.LookedUp, e.Gap = e.Traits().Route, e.Traits().gateway, e.Gap.ID, nil
	e.handToReconciler(e.Reason, e.Cause)
	e.note("", "Not repeated: "+why+".")
}

// Disown closes an open notice in a copy of the ledger, with no successor. The original decides what becomes of it.
func (e *Entry) Disown(by string) {
	if !e.State.Closed() {
		e.become(notice.NotSent, notice.Canceled, Cause{Detail: "this ledger is a copy, and leaves the notice to the original"})
		e.Superseded, e.Unwanted = false, true
		e.note(by, "Not sent: "+e.Detail+".")
	}
}
