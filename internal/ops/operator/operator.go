// Package operator carries out an operator's actions on one notice, for the API,
// the console and the commands alike.
package operator

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// ErrBadMessageID means that what was given cannot be any gateway's message id.
var ErrBadMessageID = errors.New("a message id is 1 to 255 letters, digits, _ and -")

// Actions's methods return ledger.ErrNotFound for an unknown id, and a ledger.Refusal for an
// action that the notice's state forbids. Their by names the operator in the history.
type Actions struct {
	Ledger *ledger.Ledger
	// Gateway is needed only to resolve.
	Gateway gateway.Gateway
}

// Cancel forbids any further post, and returns the notice. One in doubt stays unconfirmed.
func (a Actions) Cancel(ctx context.Context, id, by string) (ledger.Record, error) {
	if _, err := a.Ledger.Cancel(ctx, id, by); err != nil {
		return ledger.Record{}, err
	}
	return a.Ledger.Get(ctx, id)
}

// Resend returns the new notice, and whether this call made it.
func (a Actions) Resend(ctx context.Context, id, by string) (resend ledger.Record, created bool, err error) {
	resendID, created, err := a.Ledger.Resend(ctx, id, by)
	if err != nil {
		return ledger.Record{}, false, err
	}
	resend, err = a.Ledger.Get(ctx, resendID)
	return resend, created, err
}

var messageIDPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,255}$`)

// ResolveSent gives a notice in doubt, or one closed as absent, the message that the operator found.
// The gateway is asked first, which catches a mistyped id. If it cannot answer, the operator's word stands.
func (a Actions) ResolveSent(ctx context.Context, id, messageID, by string) (ledger.Record, error) {
	if messageID = strings.TrimSpace(messageID); !messageIDPattern.MatchString(messageID) {
		return ledger.Record{}, ErrBadMessageID
	}
	read, err := a.Ledger.Load(ctx, id)
	switch {
	case err != nil:
		return ledger.Record{}, err
	case read.MessageID == messageID:
		return a.Ledger.Get(ctx, id)
	case !read.State.InDoubt() && read.Reason != notice.Absent:
		return ledger.Record{}, notInDoubt(read)
	}
	receipt, err := a.verify(ctx, read, messageID)
	if err != nil {
		return ledger.Record{}, err
	}
	return a.adopt(ctx, read, ledger.Evidence{Receipt: receipt, Source: ledger.FromOperator, By: by})
}

func (a Actions) verify(ctx context.Context, read *ledger.Entry, messageID string) (gateway.Receipt, error) {
	word, contract := gateway.Receipt{MessageID: messageID, State: notice.Accepted}, a.Gateway.Contract()
	if !read.PostedWith(contract) {
		return word, nil
	}
	ctx, cancel := context.WithTimeout(ctx, a.Ledger.Timing().LookupTimeout())
	defer cancel()
	message, err := a.Gateway.Fetch(ctx, messageID)
	switch {
	case errors.Is(err, gateway.ErrNotFound):
		return word, ledger.Refusal("the gateway has no message with that id")
	case err != nil:
		return word, nil //nolint:nilerr // Resolving by hand must work while the gateway is down.
	case read.To != "" && message.To != read.To && !message.Redacted && contract.ControlPrefix(read.To) == "+":
		return word, ledger.Refusal("that message went to another number")
	}
	return message.Receipt, nil
}

// ResolveAbsent closes an unconfirmed notice as absent on the operator's word, once the settle
// time has passed. It first tries the lookup and adopts any match, so check the state that comes back.
func (a Actions) ResolveAbsent(ctx context.Context, id, by string) (ledger.Record, error) {
	read, err := a.Ledger.Load(ctx, id)
	switch {
	case err != nil:
		return ledger.Record{}, err
	case read.Reason == notice.Absent:
		return a.Ledger.Get(ctx, id)
	case !read.State.InDoubt():
		return ledger.Record{}, notInDoubt(read)
	case read.State == notice.Sending:
		return ledger.Record{}, ledger.Refusal("it is still sending; wait until its attempts are over")
	case !read.Settled():
		return ledger.Record{}, ledger.Refusal("its last post could still become a text until " +
			read.SettlesAt().UTC().Format(time.RFC3339) + "; resolve it after that")
	}
	if read.PostedWith(a.Gateway.Contract()) {
		if receipt, err := a.Ledger.Lookup(ctx, a.Gateway, read); err == nil {
			return a.adopt(ctx, read, ledger.Evidence{Receipt: receipt, Source: ledger.FromLookup, By: by, Doubt: read.Doubt()})
		}
	}
	if _, err := a.Ledger.ChangeFrom(ctx, read, func(e *ledger.Entry) error {
		if e.CloseAbsent(read, by, "Not sent, on the operator's word."); !e.State.Closed() {
			return ledger.Refusal("it was posted again meanwhile")
		}
		return nil
	}); err != nil {
		return ledger.Record{}, err
	}
	return a.Ledger.Get(ctx, id)
}

func (a Actions) adopt(ctx context.Context, read *ledger.Entry, evidence ledger.Evidence) (ledger.Record, error) {
	if _, err := a.Ledger.Adopt(ctx, read, evidence); errors.Is(err, ledger.ErrBadReceipt) {
		return ledger.Record{}, ledger.Refusal(err.Error())
	} else if err != nil {
		return ledger.Record{}, err
	}
	return a.Ledger.Get(ctx, read.ID)
}

func notInDoubt(e *ledger.Entry) error {
	return ledger.Refusal("it is " + string(e.State) + ", not in doubt, so there is nothing to resolve")
}
