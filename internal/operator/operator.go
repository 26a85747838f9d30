// Package operator carries out an operator's actions, for the API, the console and the commands alike.
package operator

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// Actions has a method for each action. They return ledger.ErrNotFound for an unknown id, a
// lifecycle.Refusal for what the notice's state forbids, and a *notice.FieldError for bad input.
type Actions struct {
	Ledger *ledger.Ledger
	// Routes are needed only to resolve a text.
	Routes routing.Table
	// SearchOutbox is needed only to export a customer. It is nil when the outbox is off.
	SearchOutbox customer.OutboxSearch
}

// Request says which notice an action is for, and who asks.
type Request struct {
	ID string
	// By names the operator in the history.
	By string
	// Brands, if any, are the only ones whose notices a refusal may name.
	Brands []string
	// MayNotRead is set for someone who may act on a notice and not read it. They are told nothing of its customer.
	MayNotRead bool
	// Confirmed holds the facts that the operator was shown, if any. The action is refused once they have changed.
	Confirmed lifecycle.Facts
}

// Acted is a notice after an action.
type Acted struct {
	readback.Record
	// Repeat is set if that had been done already, so that this call changed nothing.
	Repeat bool
}

func (a Actions) acted(ctx context.Context, id string, repeat bool) (Acted, error) {
	record, err := readback.Of(a.Ledger).Get(ctx, id)
	return Acted{record, repeat}, err
}

// Cancel forbids any further post, and returns the notice: its automatic resend or its mail, if that is what was stopped. One in doubt stays unconfirmed.
func (a Actions) Cancel(ctx context.Context, r Request) (Acted, error) {
	var canceled *lifecycle.Entry
	var repeat bool
	_, err := a.Ledger.ChangeChain(ctx, r.ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) (err error) {
		switch err = chain.Confirm(r.Confirmed); {
		case err == nil:
			canceled, err = chain.Cancel(e, r.By)
		case e.Reason == notice.Canceled && e.ResentAs == "":
			// A second click finds the facts changed by the first.
			canceled, err = e, e.Cancel(r.By)
		}
		repeat = err == nil && len(canceled.Unsaved.Events) == 0
		return err
	})
	if err != nil {
		return Acted{}, err
	}
	return a.acted(ctx, canceled.ID, repeat)
}

// Correction is what a resend changes, as the operator typed it. An empty field is inherited.
type Correction struct {
	To      string
	Country string
	Text    string
}

// Resend returns the notice's successor, and whether this call made it.
// The successor's Next warns if the customer may be told twice, or if an opt-out will keep it back.
func (a Actions) Resend(ctx context.Context, r Request, typed Correction) (resend readback.Record, created bool, err error) {
	correction, err := typed.Read()
	if err != nil {
		return readback.Record{}, false, err
	}
	var id, unproved string
	if _, err := a.Ledger.ChangeChain(ctx, r.ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		next, err := chain.Resend(e, correction, r.Confirmed, r.By)
		if err == nil {
			id, unproved, created = next.ID, explain.UnprovedWarning(chain, next), chain.Added != nil
		}
		return err
	}); err != nil {
		return readback.Record{}, false, err
	}
	if resend, err = readback.Of(a.Ledger).Get(ctx, id); err != nil {
		return readback.Record{}, created, err
	}
	if resend.Next = unproved; !r.MayNotRead && (created || resend.State == notice.Pending) {
		resend.Next = strings.TrimSpace(unproved + " " + explain.OptOutWarning(resend.Entry))
	}
	return resend, created, nil
}

// Read checks the correction as a door checks a notice, and returns it as it would be stored.
func (c Correction) Read() (lifecycle.Correction, error) {
	if c.To == "" && c.Country != "" {
		return lifecycle.Correction{}, &notice.FieldError{Field: "country", Problem: "only serves to read a corrected number, and none was given"}
	}
	// Stand-ins fill the fields that are not corrected, so that the whole notice can be checked.
	checked, err := notice.Notice{ID: "resend", To: cmp.Or(c.To, "+12025550142"), Country: c.Country, Text: cmp.Or(c.Text, "text")}.Normalize()
	if c.To == "" {
		checked.To = ""
	}
	return lifecycle.Correction{To: checked.To, Text: c.Text}, err
}

// Refused reports whether err is about the one notice or the input, and not a failure that other notices would meet too.
func Refused(err error) bool {
	_, refusal := errors.AsType[lifecycle.Refusal](err)
	_, invalid := errors.AsType[*notice.FieldError](err)
	return refusal || invalid || errors.Is(err, ledger.ErrNotFound) || errors.Is(err, ledger.ErrLocked) || errors.Is(err, ErrBadMessageID)
}

// AlreadyFollowed says what stood in the place of a resend that was asked for again, and what has become of it.
func AlreadyFollowed(successor readback.Record) string {
	stands := successor.ID + ", which is now " + standing(successor.State, successor.Reason)
	if successor.Channel == notice.Email {
		return "it was already followed by the email " + stands
	}
	return "it was already resent as " + stands
}

func standing(state notice.State, reason notice.Reason) string {
	return strings.ReplaceAll(explain.Standing(state, reason), "_", " ")
}
