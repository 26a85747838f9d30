package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// AttemptID is random, not a count. Two workers can count to the same number, and so can a
// restored backup. One attempt's proof that it sent nothing would then clear the other's doubt.
type AttemptID int64

// Attempt is one call of SendOnce.
type Attempt struct {
	ID AttemptID
	// Posts is false for an attempt that only looks for the receipt.
	Posts bool
	// Doubt is the earlier doubt, or zero for the first post.
	Doubt AttemptID
	// Unlogged is set if no lookup can recover its outcome.
	Unlogged bool

	// These outlast any change to the notice while the attempt is in flight.
	to, route string
	sender    optout.Sender
}

// Posts is what a notice remembers of its attempts.
type Posts struct {
	// Attempts counts all that ever began, and Spent those of this round's budget.
	Attempts int
	Spent    int
	// Current is the attempt that has begun and not ended, and Deadline is when it must have ended.
	Current  AttemptID
	Deadline time.Time
	// Doubts lists the attempts that may have created a message.
	Doubts    []AttemptID
	FirstPost time.Time
	LastPost  time.Time
	// KeyVoid is set after an answer that the idempotency key does not cover.
	KeyVoid bool
	// Twin is the digest that a notice in doubt shares with others of the same number and fingerprint.
	Twin []byte

	// The account and the sender that made the posts. Workspace and Sender may be empty for a notice from an earlier release.
	Gateway   string
	Account   string
	Workspace string
	Sender    gateway.Sender
}

const (
	// retryGrace is how long a sending notice waits for its job before the reconciler takes it.
	retryGrace  = 5 * time.Second
	maxHeldWait = 30 * time.Second
	// maxLoneHeldWait is for a hold that the breaker does not count, where each notice keeps asking by itself.
	maxLoneHeldWait = 5 * time.Minute
)

// HoldsBeforeSpare is how often one route holds a notice before its next route is preferred.
// A quiet shop has too few notices to open a breaker.
const HoldsBeforeSpare = 3

// Doubt identifies the doubt that the notice is in, or is zero.
func (e *Entry) Doubt() AttemptID {
	if len(e.Doubts) == 0 {
		return 0
	}
	return e.Doubts[0]
}

// InFlight reports whether an attempt has begun and has neither ended nor passed its deadline.
func (e *Entry) InFlight() bool { return e.Current != 0 && e.Now.Before(e.Deadline) }

// AttemptsLeft is what remains of this round's budget.
func (e *Entry) AttemptsLeft() int { return max(e.Timing.Attempts-e.Spent, 0) }

// PostedWith reports whether that account made the posts, perhaps under credentials that it has since replaced.
func (e *Entry) PostedWith(contract gateway.Contract) bool {
	return e.Gateway == contract.Name && (e.Account == contract.Account || e.Workspace != "" && e.Workspace == contract.Workspace)
}

// MayRepost reports whether a notice in doubt can be posted again with no risk of a second text.
// It asks for the same credentials, because a provider may keep idempotency keys apart by them.
func (e *Entry) MayRepost(contract gateway.Contract) bool {
	return e.State.InDoubt() && e.Reason == "" && !e.KeyVoid && e.Gateway == contract.Name && e.Account == contract.Account &&
		contract.KeyHolds(e.FirstPost, e.Clock(), e.Timing.Settle)
}

// twinSize fills one word of an index entry. Two texts whose digests collide only wait for each other, as twins do.
const twinSize = 7

// TwinDigest is what Twin will be once the notice is posted. Stored digests depend on it, so it must never change.
func (e *Entry) TwinDigest() []byte {
	digest := sha256.Sum256([]byte(e.To + " " + gateway.Fingerprint(e.Text)))
	if !e.Traits().HasTwins {
		digest = sha256.Sum256([]byte(e.ID))
	}
	return digest[:twinSize]
}

// Take chooses the route of a pending notice's next attempt. A notice in doubt stays with the one that posted it.
func (e *Entry) Take(route string) {
	if e.State == notice.Pending {
		e.Route = route
	}
}

// Begin starts an attempt, which is in doubt from the moment that this change commits.
// A notice already in doubt is posted again only if repost is set and that is safe.
func (e *Entry) Begin(contract gateway.Contract, jobID int64, repost bool) (Attempt, error) {
	traits := e.Traits()
	fresh := e.State == notice.Pending && e.worded() && e.Reason != notice.Replaced && e.overLimit() == "" && (traits.gateway == "" || traits.gateway == contract.Name)
	again := traits.HasLog && e.State == notice.Sending && e.Current == 0 && e.AttemptsLeft() > 0 && e.PostedWith(contract)
	if !fresh && !again || e.Unsure() {
		return Attempt{}, Refusal("no attempt may begin")
	}
	attempt := Attempt{ID: newAttemptID(), Posts: fresh || (repost && e.MayRepost(contract)), Doubt: e.Doubt(), Unlogged: !traits.HasLog, to: e.To, route: e.Route, sender: optout.SenderOf(contract)}
	if fresh {
		e.countPost()
		e.Route = cmp.Or(traits.Route, e.Route)
		e.Posts = Posts{
			Attempts: e.Attempts, Twin: e.TwinDigest(),
			Gateway: contract.Name, Account: contract.Account, Workspace: contract.Workspace, Sender: contract.Sender,
		}
	}
	e.start(attempt, jobID)
	return attempt, nil
}

func newAttemptID() AttemptID { return AttemptID(rand.Int64() | 1) }

func (e *Entry) start(attempt Attempt, jobID int64) {
	e.become(notice.Sending, "", Cause{})
	e.Current, e.JobID = attempt.ID, jobID
	e.Attempts++
	e.Spent++
	e.Deadline = e.Clock().Add(e.lease())
	e.DueAt = e.Deadline.Add(retryGrace)
	if attempt.Posts {
		e.Doubts, e.Unsaved.Posting = append(slices.Clip(e.Doubts), attempt.ID), true
		e.note("", fmt.Sprintf("Attempt %d: posting.", e.Attempts))
	} else {
		e.note("", fmt.Sprintf("Attempt %d: looking for the receipt.", e.Attempts))
	}
}

// Renew puts off the deadline of an attempt that still waits for its answer, on a channel that allows that.
func (e *Entry) Renew(attempt Attempt) {
	if e.Traits().Renewal == 0 || e.Current != attempt.ID {
		return
	}
	e.Deadline, e.Unsaved.Any = e.Clock().Add(e.lease()), true
	if e.State == notice.Sending {
		e.DueAt = e.Deadline.Add(retryGrace)
	}
}

// NoReceipt starts the line of history that gives the cause of a doubt.
const NoReceipt = "No receipt: "

// Fail records how an attempt failed. It may come late or twice: it clears that attempt's doubt
// and no other. With retry unset, a notice still in doubt goes to the reconciler at once.
func (e *Entry) Fail(attempt Attempt, failure *gateway.Error, retry bool) {
	if failure.OptedOut {
		e.learnOptOut(attempt.to, attempt.sender, attempt.route, false)
	}
	current := attempt.ID != 0 && e.Current == attempt.ID
	if !current && !slices.Contains(e.Doubts, attempt.ID) {
		return
	}
	if current {
		e.Current, e.Deadline = 0, time.Time{}
	}
	if failure.Class == gateway.Held || failure.Class == gateway.Rejected {
		e.Doubts = slices.DeleteFunc(slices.Clone(e.Doubts), func(id AttemptID) bool { return id == attempt.ID })
	} else if attempt.Posts && failure.KeyVoid {
		e.KeyVoid = true
	}
	reason, cause := e.Reason, e.Cause
	if reason == "" {
		reason, cause = refusalReason(failure), Cause{Detail: failure.Detail, Code: failure.Code, Fault: failure.Fault}
	}

	switch {
	case len(e.Doubts) == 0 && reason != "" && e.Unsure():
		// A refusal says nothing of a post that the database has forgotten.
		e.doubtGap(reason, cause)
		e.note("", "It will not be posted again: "+cause.Detail+". The database may have forgotten an earlier post.")
	case len(e.Doubts) == 0 && reason != "":
		e.become(notice.NotSent, reason, cause)
		e.note("", "Not sent: "+cause.Detail+".")
	case len(e.Doubts) == 0 && !e.Traits().HasLog && e.Erased():
		// With no log, a notice can be erased while in doubt, and then cannot be tried again.
		e.become(notice.NotSent, notice.Canceled, Cause{Detail: "its " + e.Traits().Contact + " was erased before it could be sent"})
		e.note("", "Not sent: "+e.Detail+".")
	case len(e.Doubts) == 0:
		e.become(notice.Pending, notice.WaitHeld, cause)
		e.FirstPost, e.LastPost, e.HeldAt = time.Time{}, time.Time{}, e.Clock()
		e.Holds++
		e.note("", "Nothing was sent, so it waits: "+cause.Detail+".")
	case reason != "" || e.State == notice.Unconfirmed || (current && (!retry || !e.Traits().HasLog || e.AttemptsLeft() == 0)):
		e.handToReconciler(reason, cause)
		e.note("", NoReceipt+failure.Detail+". "+e.afterDoubt())
	default:
		if current {
			e.Cause, e.DueAt = cause, e.Clock().Add(e.RetryIn(failure)+retryGrace)
		}
		e.note("", NoReceipt+failure.Detail+".")
	}
}

func refusalReason(failure *gateway.Error) notice.Reason {
	switch {
	case failure.Class != gateway.Rejected:
		return ""
	case failure.OptedOut:
		return notice.OptedOut
	}
	return notice.Rejected
}

// RetryIn is how long to wait after that failure has been recorded. Only a hold is waited out.
func (e *Entry) RetryIn(failure *gateway.Error) time.Duration {
	if failure.Class != gateway.Held {
		return 0
	}
	holds, limit := e.Holds, maxHeldWait
	switch {
	case e.State.InDoubt():
		holds = e.Spent - 1
	case failure.OneMessage:
		limit = maxLoneHeldWait
	case failure.Fault == gateway.FaultRate:
		// The process's speed limit spaces these out, and a longer wait would only leave the gateway idle.
		limit = time.Second
	}
	return max(backoff.Doubled(time.Second, holds-1, limit), min(failure.RetryAfter, time.Hour))
}

// GiveUpIfOverdue hands the reconciler a sending notice whose job has not come back.
func (e *Entry) GiveUpIfOverdue() {
	if !e.Now.Before(e.DueAt) {
		e.giveUp("its job did not come back in time")
	}
}

// GiveUpIfStuck hands the reconciler a sending notice on which no further attempt may begin.
func (e *Entry) GiveUpIfStuck(contract gateway.Contract) {
	switch {
	case e.Current != 0:
		// The lost answer may have been one that the key does not cover, so the notice is looked up before any repost.
		e.giveUp("an attempt's outcome was never recorded")
	case e.AttemptsLeft() == 0:
		e.giveUp("its attempts ran out")
	case !e.PostedWith(contract):
		e.giveUp("it was posted with another gateway account")
	}
}

func (e *Entry) giveUp(why string) {
	if e.State == notice.Sending && !e.InFlight() {
		e.handToReconciler("", Cause{Detail: why})
		e.note("", NoReceipt+why+". "+e.afterDoubt())
	}
}

func (e *Entry) handToReconciler(reason notice.Reason, cause Cause) {
	e.become(notice.Unconfirmed, reason, cause)
	e.DueAt = e.Clock()
	if !e.Traits().HasLog {
		e.Awaiting, e.DueAt = AwaitMail, time.Time{}
	}
}

func (e *Entry) afterDoubt() string {
	if !e.Traits().HasLog {
		return "The email may have gone, so it is not repeated."
	}
	return "The reconciler will look for it."
}
