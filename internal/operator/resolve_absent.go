package operator

import (
	"cmp"
	"context"
	"errors"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
)

// ResolveAbsent closes an unconfirmed notice on the operator's word, once the settle time has passed. It first
// looks the notice up and adopts any match, so check the state that comes back. Unless forced, the lookup must be empty.
// A mail cannot be looked up.
func (a Actions) ResolveAbsent(ctx context.Context, r Request, force bool) (Acted, error) {
	chain, err := a.Ledger.Chain(ctx, r.ID)
	if err != nil {
		return Acted{}, err
	}
	read := chain.Find(r.ID)
	if read.Absence != "" {
		return a.acted(ctx, r.ID, true)
	}
	if err := cmp.Or(chain.Confirm(r.Confirmed), read.MayResolveAbsent()); err != nil {
		return Acted{}, err
	}
	note := "Not sent, on the operator's word."
	switch match, objection := a.checkAbsence(ctx, r, read); {
	case match.MessageID != "":
		return a.adopt(ctx, read, lifecycle.Evidence{Receipt: match, Source: lifecycle.FromLookup, By: r.By, Doubt: read.Doubt()})
	case objection != "" && !force:
		return Acted{}, objection
	case objection != "":
		note = "Not sent, on the operator's word, forced though " + string(objection) + "."
	}
	canceled, err := rivertable.Of(a.Ledger).JobCanceled(ctx, r.ID)
	if err != nil {
		return Acted{}, err
	}
	if _, err := a.Ledger.ChangeFrom(ctx, read, func(e *lifecycle.Entry) error {
		e.StopIfUnwanted(canceled)
		if e.CloseAbsent(read, lifecycle.Declared, r.By, note); !e.State.Closed() {
			return lifecycle.Refusal("it was tried again meanwhile")
		}
		return nil
	}); err != nil {
		return Acted{}, err
	}
	return a.acted(ctx, r.ID, false)
}

// checkAbsence returns the notice's message if the log has it, or else anything that speaks against its absence.
func (a Actions) checkAbsence(ctx context.Context, r Request, read *lifecycle.Entry) (gateway.Receipt, Objection) {
	if !read.Traits().HasLog {
		return gateway.Receipt{}, ""
	}
	finder, readable := a.finderOf(ctx, read)
	if !readable {
		return gateway.Receipt{}, otherAccount
	}
	switch match, err := finder.Find(ctx, read); {
	case err == nil:
		return match, ""
	case errors.Is(err, gateway.ErrInconclusive) && len(r.Brands) > 0:
		return gateway.Receipt{}, "the text may have gone out" // The cause may be another brand's message.
	case errors.Is(err, gateway.ErrInconclusive):
		return gateway.Receipt{}, Objection("the text may have gone out (" + err.Error() + ")")
	case !errors.Is(err, gateway.ErrNotFound):
		return gateway.Receipt{}, unreadable(err)
	}
	switch purged, err := finder.Purged(ctx, read); {
	case err != nil:
		return gateway.Receipt{}, unreadable(err)
	case purged:
		return gateway.Receipt{}, "the gateway's log does not list the messages sent just before this one, so it may have been deleted too"
	}
	return gateway.Receipt{}, ""
}
