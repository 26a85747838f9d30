package operator

import (
	"cmp"
	"context"
	"errors"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Bulk is an action that can be planned for all the notices that a filter matches, and run on any number.
type Bulk struct {
	// Name and Past are as in "cancel" and "3 canceled".
	Name, Past string
	// Needs says in words which notices it applies to.
	Needs string
	// Most bounds the plan, unless it is zero.
	Most int
	// states are searched when the filter names none.
	states  []notice.State
	applies func(*lifecycle.Chain, *lifecycle.Entry, readback.Filter) bool
	atOnce  int
	do      func(context.Context, Actions, Request) (Result, error)
}

// BulkCancel cancels notices. It also stops one that has come into doubt since the plan was made, and its result says that it may have gone out.
func BulkCancel() Bulk {
	return Bulk{
		Name: "cancel", Past: "canceled", Needs: "pending, or in doubt and not yet canceled",
		states:  []notice.State{notice.Pending, notice.Sending, notice.Unconfirmed},
		applies: func(_ *lifecycle.Chain, e *lifecycle.Entry, _ readback.Filter) bool { return e.MayCancel() == nil },
		atOnce:  500, // Concurrent cancels share statements.
		do:      cancelOne,
	}
}

func cancelOne(ctx context.Context, a Actions, r Request) (Result, error) {
	entry, repeat, err := a.Ledger.CancelOrRepeat(ctx, r.ID, r.By)
	switch _, refused := errors.AsType[lifecycle.Refusal](err); {
	case refused:
		chain, failure := a.Ledger.Chain(ctx, r.ID)
		if failure != nil {
			return Result{}, failure
		}
		result := Result{State: chain.Find(r.ID).State}
		for _, e := range chain.Notices {
			result.MessageID = cmp.Or(e.MessageID, result.MessageID)
		}
		return result, err
	case err != nil:
		return Result{}, err
	case entry.State.InDoubt():
		return Result{Outcome: InDoubt, State: entry.State, Note: "it will not be tried again, but may have gone out"}, nil
	case repeat:
		return Result{Outcome: Unchanged, State: entry.State, Note: "it was already canceled"}, nil
	case entry.ID != r.ID:
		return Result{Outcome: Done, State: entry.State, Note: "it had been followed by " + entry.ID + ", which was canceled"}, nil
	}
	return Result{Outcome: Done, State: entry.State}, nil
}

const unlessSpared = ". It must not be one too many, or about a parcel that was withdrawn or has later news"

// BulkResend gives each resend the same correction.
func BulkResend(correction Correction) Bulk {
	return Bulk{
		Name: "resend", Past: "resent",
		Needs:  "closed, not erased and not resent yet, for a customer who has had neither the text nor an email, unless the state accepted or delivered is named" + unlessSpared,
		states: []notice.State{notice.Undelivered, notice.NotSent}, applies: worthResending, atOnce: 8,
		do: func(ctx context.Context, a Actions, r Request) (Result, error) {
			resend, created, err := a.Resend(ctx, r, correction)
			result := Result{Outcome: Done, ResentAs: resend.ID, Note: "the new notice is " + resend.ID}
			switch {
			case !created:
				result.Outcome, result.State, result.Note = Unchanged, resend.State, AlreadyFollowed(resend)
				if resend.State.Closed() && resend.ResentAs == "" {
					result.Note += "; to try again, resend that"
				}
			case resend.Next != "":
				result.Note, result.Warns, result.OptedOut = result.Note+". "+resend.Next, true, optedOut(resend.Entry)
			}
			return result, err
		},
	}
}

// BulkResendMissed is a stricter BulkResend, for a filter that was made to list notices and so may match more than should be texted.
func BulkResendMissed() Bulk {
	action := BulkResend(Correction{})
	action.Needs = "closed, not erased and not resent yet, for a customer who has had neither the text nor an email, has not opted out and whose text was not canceled, unless the filter names that state or reason" + unlessSpared
	action.applies = missed
	return action
}

// BulkResolveSent is for one notice, as a message belongs to one.
func BulkResolveSent(messageID string, force bool) Bulk {
	return Bulk{
		Name: "resolve", Past: "resolved", Needs: "in doubt, or closed as absent", atOnce: 1,
		applies: func(_ *lifecycle.Chain, e *lifecycle.Entry, _ readback.Filter) bool { return e.MayResolveSent() == nil },
		do: func(ctx context.Context, a Actions, r Request) (Result, error) {
			return resolved(a.ResolveSent(ctx, r, messageID, force))
		},
	}
}

// BulkResolveAbsent runs few at once, because each one reads the gateway's log.
func BulkResolveAbsent(force bool) Bulk {
	return Bulk{
		Name: "resolve", Past: "resolved", Needs: "unconfirmed, past the settle time and, if it is an email, named by its id",
		states: []notice.State{notice.Unconfirmed}, applies: mayBeAbsent, atOnce: 4,
		do: func(ctx context.Context, a Actions, r Request) (Result, error) {
			result, err := resolved(a.ResolveAbsent(ctx, r, force))
			if result.MessageID != "" {
				result.Outcome, result.Note = FoundSent, "it is not absent: its message is "+result.MessageID
			}
			return result, err
		},
	}
}

func resolved(record Acted, err error) (Result, error) {
	result := Result{Outcome: Done, State: record.State, MessageID: record.MessageID, Note: "it is " + standing(record.State, record.Reason)}
	switch {
	case record.State.InDoubt():
		result.Outcome, result.Note = InDoubt, "it changed meanwhile"
	case record.Repeat:
		result.Outcome, result.Note = Unchanged, "it was already "+standing(record.State, record.Reason)
	}
	return result, err
}
