package ledger

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

// AttemptID is random, not a count. Two workers can count to the same number, and so can
// a restored backup; the one's proof that it sent nothing would then clear the other's doubt.
type AttemptID int64

// Attempt is one call of SendOnce.
type Attempt struct {
	ID AttemptID
	// Posts is false for an attempt that only looks for the receipt.
	Posts bool
	// Doubt is the earlier doubt, or zero for the first post.
	Doubt AttemptID
}

const (
	// retryGrace is how long a sending notice waits for its job before the reconciler takes it.
	retryGrace  = 5 * time.Second
	maxHeldWait = 30 * time.Second
)

// Doubt identifies the doubt that the notice is in, or is zero.
func (e *Entry) Doubt() AttemptID {
	if len(e.doubts) == 0 {
		return 0
	}
	return e.doubts[0]
}

// InFlight reports whether an attempt has begun and has neither ended nor passed its deadline.
func (e *Entry) InFlight() bool { return e.attempt != 0 && e.Now.Before(e.deadline) }

// AttemptsLeft is what remains of this round's budget.
func (e *Entry) AttemptsLeft() int { return max(e.timing.Attempts-e.spent, 0) }

// PostedWith reports whether the last post was made with that gateway and account.
func (e *Entry) PostedWith(contract gateway.Contract) bool {
	return e.Gateway == contract.Name && e.Account == contract.Account
}

// MayRepost reports whether a notice in doubt can be posted again with no risk of a second text.
func (e *Entry) MayRepost(contract gateway.Contract) bool {
	return e.State.InDoubt() && e.Reason == "" && !e.keyVoid && e.PostedWith(contract) &&
		contract.KeyHolds(e.FirstPost, e.Clock(), e.timing.Settle)
}

// Begin starts an attempt, which is in doubt from the moment that this change commits.
// A notice already in doubt is posted again only if repost is set and that is safe.
func (e *Entry) Begin(contract gateway.Contract, jobID int64, repost bool) (Attempt, error) {
	fresh := e.State == notice.Pending
	if !fresh && (e.State != notice.Sending || e.attempt != 0 || e.AttemptsLeft() == 0 || !e.PostedWith(contract)) {
		return Attempt{}, Refusal("no attempt may begin")
	}
	attempt := Attempt{ID: AttemptID(rand.Int64() | 1), Posts: fresh || (repost && e.MayRepost(contract)), Doubt: e.Doubt()}
	if fresh {
		twin := sha256.Sum256([]byte(e.To + " " + gateway.Fingerprint(e.Text)))
		e.twin, e.Gateway, e.Account = twin[:16], contract.Name, contract.Account
		e.FirstPost, e.keyVoid, e.spent = time.Time{}, false, 0
	}
	e.become(notice.Sending, "", "")
	e.attempt, e.JobID = attempt.ID, jobID
	e.Attempts++
	e.spent++
	// The commit and the call each get one timeout.
	e.deadline = e.Clock().Add(2 * e.timing.AttemptTimeout)
	e.dueAt = e.deadline.Add(retryGrace)
	if attempt.Posts {
		e.doubts, e.posting = append(slices.Clip(e.doubts), attempt.ID), true
		e.note("", fmt.Sprintf("Attempt %d: posting.", e.Attempts))
	} else {
		e.note("", fmt.Sprintf("Attempt %d: looking for the receipt.", e.Attempts))
	}
	return attempt, nil
}

// Fail records how an attempt failed. It may come late or twice: it clears that attempt's doubt
// and no other. With retry unset, a notice still in doubt goes to the reconciler at once.
func (e *Entry) Fail(attempt Attempt, failure *gateway.Error, retry bool) {
	current, doubted := e.attempt == attempt.ID, slices.Contains(e.doubts, attempt.ID)
	if !current && !doubted {
		return
	}
	if current {
		e.attempt, e.deadline = 0, time.Time{}
	}
	if failure.Class == gateway.Held || failure.Class == gateway.Rejected {
		e.doubts = slices.DeleteFunc(slices.Clone(e.doubts), func(id AttemptID) bool { return id == attempt.ID })
	} else if attempt.Posts && failure.KeyVoid {
		e.keyVoid = true
	}
	reason, detail := e.Reason, e.Detail
	if reason == "" {
		reason, detail = refusalReason(failure), failure.Detail
	}

	switch {
	case len(e.doubts) == 0 && reason != "":
		e.become(notice.NotSent, reason, detail)
		e.note("", "Not sent: "+detail+".")
	case len(e.doubts) == 0:
		e.become(notice.Pending, notice.WaitHeld, detail)
		e.FirstPost, e.LastPost = time.Time{}, time.Time{}
		e.tries++
		e.note("", "Nothing was sent, so it waits: "+detail+".")
	case reason != "" || e.State == notice.Unconfirmed || (current && (!retry || e.AttemptsLeft() == 0)):
		e.handToReconciler(reason, detail)
		e.note("", "No receipt: "+failure.Detail+". The reconciler will look for it.")
	default:
		if current {
			e.Detail, e.dueAt = detail, e.Clock().Add(e.RetryIn(failure)+retryGrace)
		}
		e.note("", "No receipt: "+failure.Detail+".")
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
	holds := e.tries
	if e.State.InDoubt() {
		holds = e.spent - 1
	}
	return max(backoff(time.Second, holds-1, maxHeldWait), min(failure.RetryAfter, time.Hour))
}

// giveUp hands a sending notice to the reconciler, unless an attempt is in flight.
func (e *Entry) giveUp(why string) {
	if e.State == notice.Sending && !e.InFlight() {
		e.handToReconciler("", why)
		e.note("", "No receipt: "+why+". The reconciler will look for it.")
	}
}

// GiveUpIfOverdue hands the reconciler a sending notice whose job has not come back.
func (e *Entry) GiveUpIfOverdue() {
	if !e.Now.Before(e.dueAt) {
		e.giveUp("its job did not come back in time")
	}
}

// GiveUpIfStuck hands the reconciler a sending notice on which no further attempt may begin.
func (e *Entry) GiveUpIfStuck(contract gateway.Contract) {
	switch {
	case e.attempt != 0:
		// Its answer may have been one that the key does not cover, so it is looked up before any repost.
		e.giveUp("an attempt's outcome was never recorded")
	case e.AttemptsLeft() == 0:
		e.giveUp("its attempts ran out")
	case !e.PostedWith(contract):
		e.giveUp("it was posted with another gateway account")
	}
}

func (e *Entry) handToReconciler(reason notice.Reason, detail string) {
	e.become(notice.Unconfirmed, reason, detail)
	e.dueAt = e.Clock()
}
