package callback

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/routing"
)

// replyTimeout ends before Twilio gives up, after 15 s.
const replyTimeout = 10 * time.Second

// Inbox is a route whose gateway posts replies.
type Inbox struct {
	Route  *routing.Route
	Reader gateway.ReplyReader
}

// Replies takes the replies to all the routes that share one path. It answers only after the ledger has committed.
type Replies struct {
	inboxes   []Inbox
	customers customer.Store
	log       *zap.Logger
	// complaint keeps a stranger's requests from filling the log.
	complaint rate.Sometimes
}

// NewReplies returns the handler of the inboxes' path.
func NewReplies(inboxes []Inbox, customers customer.Store, log *zap.Logger) *Replies {
	return &Replies{inboxes: inboxes, customers: customers, log: log, complaint: rate.Sometimes{Interval: time.Minute}}
}

func (h *Replies) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	inbox, reply, err := h.read(r)
	if errors.Is(err, gateway.ErrBadSignature) {
		// An empty request is `sendonce doctor` trying the path.
		if r.ContentLength != 0 || r.URL.RawQuery != "" {
			h.complain("a reply was refused for its signature, so SENDONCE_PUBLIC_URL or the auth token may not be the one that the gateway signs with")
		}
		http.Error(w, "the signature is wrong", http.StatusForbidden)
		return
	}
	if err != nil {
		http.Error(w, "the reply is malformed", http.StatusBadRequest)
		return
	}
	// A STOP is worth storing even if its sender has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), replyTimeout)
	defer cancel()
	if err := h.customers.Hear(ctx, inbox.Route.Gateway.Contract(), customer.Heard{Reply: reply}); err != nil {
		h.log.Warn("a reply could not be stored; the reconciler will read it from the gateway's log", zap.String("message_id", reply.MessageID), zap.Error(err))
		http.Error(w, "the ledger did not answer", http.StatusServiceUnavailable)
		return
	}
	inbox.Reader.AcknowledgeReply(w)
}

// read asks each route in turn, because routes on one account may hold different credentials.
func (h *Replies) read(r *http.Request) (Inbox, gateway.Reply, error) {
	body, unread := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBody))
	if unread != nil {
		return Inbox{}, gateway.Reply{}, unread
	}
	var malformed error
	for _, inbox := range h.inboxes {
		again := r.WithContext(r.Context())
		again.Body = io.NopCloser(bytes.NewReader(body))
		reply, err := inbox.Reader.ReadReply(again)
		if err == nil {
			return inbox, reply, nil
		}
		if !errors.Is(err, gateway.ErrBadSignature) {
			malformed = err
		}
	}
	return Inbox{}, gateway.Reply{}, cmp.Or(malformed, gateway.ErrBadSignature)
}

func (h *Replies) complain(message string) { h.complaint.Do(func() { h.log.Warn(message) }) }
