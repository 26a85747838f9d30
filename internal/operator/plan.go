package operator

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// mayBeAbsent keeps a filter from closing mails, as no lookup would catch one that did go out.
func mayBeAbsent(_ *lifecycle.Chain, e *lifecycle.Entry, filter readback.Filter) bool {
	return e.MayResolveAbsent() == nil && (e.Traits().HasLog || len(filter.IDs) > 0)
}

// worthResending keeps a filter from texting those who have the text already, or whose text someone had stopped.
func worthResending(chain *lifecycle.Chain, e *lifecycle.Entry, filter readback.Filter) bool {
	if chain.ResendFrom(e).MayResend() != nil {
		return false
	}
	named := len(filter.IDs) > 0 || filter.State == notice.Accepted || filter.State == notice.Delivered
	return named || e == chain.Outcome() && chain.Reached(e) == nil && !chain.Mailed() && !e.Unwanted && (!e.StoppedInDoubt || filter.Reason != notice.Absent) &&
		!spared(e, filter)
}

// spared reports whether a limit or the parcel's story keeps the text from the customer. A resend by hand passes both,
// so a broad filter would otherwise send the texts that a limit had stopped, or "has shipped" after "delivered".
func spared(e *lifecycle.Entry, filter readback.Filter) bool {
	if e.Reason == notice.TooMany || e.Reason == notice.Replaced {
		return filter.Reason != e.Reason
	}
	return e.Overtaken()
}

func missed(chain *lifecycle.Chain, e *lifecycle.Entry, filter readback.Filter) bool {
	filter.IDs = nil // A list of ids says nothing of what became of them.
	stopped := e.Reason == notice.Canceled || e.Reason == notice.OptedOut
	return worthResending(chain, e, filter) && !e.StoppedInDoubt && (!stopped || filter.Reason == e.Reason) &&
		(!optedOut(e) || filter.Reason == notice.OptedOut)
}

// ErrTooMany means that a plan would pass its action's Most.
var ErrTooMany = errors.New("too many notices match")

// Plan is fixed before anything changes, so what arrives or is made meanwhile is never acted on.
type Plan struct {
	// Steps is in order of id.
	Steps []Step
	// Skipped counts the notices that match, but that the action does not apply to.
	Skipped int
}

// Named returns the steps for notices that were named by their ids, and confirmed on no facts.
func Named(ids []string) (steps []Step) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		steps = append(steps, Step{ID: id})
	}
	return steps
}

// Step is one notice of a plan, as it stood then.
type Step struct {
	ID     string
	State  notice.State
	Reason notice.Reason
	Facts  lifecycle.Facts

	Brand, To, TimeZone string
	// MailTo is set for a mail alone.
	MailTo    string
	CreatedAt time.Time
	// Paused is as in lifecycle.Entry.
	Paused bool
	// OptedOut is set for a text to a number that is opted out now.
	OptedOut bool
	// Unworded is set while its template has not made a text.
	Unworded bool
	// Unproved is set if only an operator said that its customer's message was not sent.
	Unproved bool
}

// Plan lists the notices that match the filter and that the action applies to.
func (a Actions) Plan(ctx context.Context, action Bulk, filter readback.Filter) (Plan, error) {
	matching, err := readback.Of(a.Ledger).Count(ctx, filter)
	if err != nil {
		return Plan{}, err
	}
	states := action.states
	if filter.State != "" || len(filter.IDs) > 0 {
		states = []notice.State{filter.State}
	}
	// A notice that moves on meanwhile is seen twice, and counted once.
	steps := map[string]Step{}
	for _, state := range states {
		inState := filter
		inState.State = state
		if err := readback.Of(a.Ledger).EachPage(ctx, inState, func(records []readback.Record) error {
			for _, r := range records {
				chain, err := a.chainOf(ctx, r)
				if err != nil {
					return err
				}
				if action.applies(chain, chain.Find(r.ID), filter) {
					steps[r.ID] = stepOf(r, chain)
				}
			}
			if action.Most > 0 && len(steps) > action.Most {
				return ErrTooMany
			}
			return nil
		}); err != nil {
			return Plan{}, err
		}
	}
	byID := func(a, b Step) int { return cmp.Compare(a.ID, b.ID) }
	return Plan{Steps: slices.SortedFunc(maps.Values(steps), byID), Skipped: max(int(matching)-len(steps), 0)}, nil
}

func stepOf(r readback.Record, chain *lifecycle.Chain) Step {
	step := Step{
		ID: r.ID, State: r.State, Reason: r.Reason, Facts: chain.Facts(),
		Brand: r.Brand, To: r.To, TimeZone: r.TimeZone, CreatedAt: r.CreatedAt, Paused: r.Entry.Paused, OptedOut: optedOut(r.Entry),
		Unworded: r.Entry.Words() == "", Unproved: r.State.Closed() && chain.Unproved(r.Entry) != nil,
	}
	if r.Entry.ByEmail() {
		step.MailTo = r.Email
	}
	return step
}

func optedOut(e *lifecycle.Entry) bool {
	return e.Traits().ToPhone && e.OptOuts.Stands()
}

// chainOf spares the read for a notice that stands alone, as most do.
func (a Actions) chainOf(ctx context.Context, r readback.Record) (*lifecycle.Chain, error) {
	if r.ResendOf == "" && r.ResentAs == "" {
		return &lifecycle.Chain{Notices: []*lifecycle.Entry{r.Entry}}, nil
	}
	return a.Ledger.Chain(ctx, r.ID)
}
