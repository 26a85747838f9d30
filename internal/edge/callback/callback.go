// Package callback takes the gateways' signed status callbacks, and customers' replies, into the ledger.
package callback

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/tracing"
)

// maxBody is many times the size of a real callback. An adapter may take less.
const maxBody = 1 << 20

var errOtherPoster = errors.New("another account posted the notice")

// Receiver is a route whose gateway posts callbacks.
type Receiver struct {
	Route  *routing.Route
	Reader gateway.CallbackReader
	Health *channel.Reporter
}

// Handler takes the callbacks of all the routes that share one path.
// It answers only after the ledger has committed, and with 5xx only where a repeat could help.
type Handler struct {
	Receivers []Receiver
	Routes    routing.Table
	Ledger    *ledger.Ledger
	Log       *zap.Logger
	// Tracer may be nil.
	Tracer *tracing.Tracer
}

// signed is a callback whose signature is right.
type signed struct {
	noticeID string
	receipt  gateway.Receipt
	account  gateway.Contract
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	callback, err := h.read(r)
	if errors.Is(err, gateway.ErrBadSignature) {
		http.Error(w, "the signature is wrong", http.StatusForbidden)
		return
	}
	if err != nil {
		http.Error(w, "the callback is malformed", http.StatusBadRequest)
		return
	}
	// A receipt is worth storing even if its sender has hung up.
	ctx, span := h.Tracer.Start(context.WithoutCancel(r.Context()), "callback")
	defer span.End()
	err = h.store(ctx, callback)
	tracing.Fail(ctx, err)
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		http.Error(w, "no such notice", http.StatusNotFound)
		return
	case errors.Is(err, lifecycle.ErrBadReceipt), errors.Is(err, errOtherPoster):
		h.Log.Error("a callback does not fit the ledger; run `sendonce audit`",
			zap.String("notice_id", callback.noticeID), tracing.Field(ctx), zap.String("message_id", callback.receipt.MessageID), zap.Error(err))
	case err != nil:
		h.Log.Warn("a callback could not be stored", zap.String("notice_id", callback.noticeID), tracing.Field(ctx), zap.Error(err))
		http.Error(w, "the ledger did not answer", http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// read asks each route in turn, because routes on one account may hold different credentials.
// A refusal counts against the accounts that the request names, and no other.
func (h Handler) read(r *http.Request) (signed, error) {
	body, unread := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBody))
	if unread != nil {
		return signed{}, unread
	}
	var named []Receiver
	var malformed error
	for _, receiver := range h.Receivers {
		again := r.WithContext(r.Context())
		again.Body = io.NopCloser(bytes.NewReader(body))
		key, receipt, err := receiver.Reader.ReadCallback(again)
		id, ok := gateway.NoticeID(key)
		switch {
		case err == nil && ok:
			account := receiver.Route.Gateway.Contract()
			for _, other := range h.Receivers {
				if isOn(other.Route, account) {
					other.Health.Worked()
				}
			}
			return signed{id, receipt, account}, nil
		case errors.Is(err, gateway.ErrOtherAccount):
			continue
		case !errors.Is(err, gateway.ErrBadSignature):
			malformed = cmp.Or(err, errors.New("the key is no notice's"))
		}
		named = append(named, receiver)
	}
	for _, receiver := range named {
		switch {
		case malformed != nil:
			receiver.Health.Failed("the request is malformed, so a proxy may be altering it")
		case len(body) > 0: // An empty request is `sendonce doctor` trying the path.
			receiver.Health.Failed("the signature is wrong, so SENDONCE_PUBLIC_URL or the auth token of account " +
				receiver.Route.Gateway.Contract().Account + " is not the one that the gateway signs with")
		}
	}
	return signed{}, cmp.Or(malformed, gateway.ErrBadSignature)
}

func isOn(route *routing.Route, account gateway.Contract) bool {
	own := route.Gateway.Contract()
	return own.Name == account.Name && own.Account == account.Account
}

func (h Handler) store(ctx context.Context, callback signed) error {
	id, messageID := callback.noticeID, callback.receipt.MessageID
	if lookup.IsCanary(id) {
		return lookup.Of(h.Ledger).NoteCanaryMessage(ctx, id, messageID)
	}
	_, err := h.Ledger.TakeCallback(ctx, id, func(e *lifecycle.Entry) error {
		defer tracing.Note(ctx, e)
		return h.adopt(e, callback)
	})
	if errors.Is(err, lifecycle.ErrSecondMessage) {
		// If the incident cannot be stored, the gateway's repeat gives it another chance.
		return cmp.Or(h.Ledger.NoteSecondMessage(ctx, id, messageID), err)
	}
	return err
}

// adopt believes the account that posted the notice. After a restore the ledger may know of no post,
// and any account of the notice's brand may then have made one.
func (h Handler) adopt(e *lifecycle.Entry, callback signed) error {
	evidence := lifecycle.Evidence{Receipt: callback.receipt, Source: lifecycle.FromCallback}
	routes := h.Routes.Brands[e.Brand]
	own := slices.IndexFunc(routes, func(route *routing.Route) bool { return isOn(route, callback.account) })
	switch {
	case e.PostedWith(callback.account):
		return e.Adopt(evidence)
	case own >= 0 && e.Unclaimed():
		return e.AdoptThrough(routes[own].Name, callback.account, evidence)
	case own >= 0 && e.MessageID != "" && e.MessageID != callback.receipt.MessageID:
		return lifecycle.ErrSecondMessage
	}
	return errOtherPoster
}
