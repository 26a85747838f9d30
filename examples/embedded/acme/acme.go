// Package acme is a gateway for Acme, a made-up provider. Acme honours no idempotency key,
// but it stores a reference with each message, and its log shows that reference.
package acme

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
	"github.com/sendonce/sendonce/notice"
)

// Gateway is one Acme account.
type Gateway struct {
	client       *wire.Client
	account, key string
}

var _ gateway.Gateway = (*Gateway)(nil)

// New makes no request.
func New(baseURL, account, key string) (*Gateway, error) {
	if baseURL == "" || account == "" || key == "" {
		return nil, errors.New("acme: a URL, an account and a key are required")
	}
	return &Gateway{client: wire.New("Acme", baseURL), account: account, key: key}, nil
}

// Contract leaves KeyLifetime zero, so a notice in doubt is never posted again.
func (g *Gateway) Contract() gateway.Contract {
	return gateway.Contract{Name: "acme", Account: g.account}
}

// ShouldRetry is the usual predicate.
func (g *Gateway) ShouldRetry(err error) bool { return gateway.ShouldRetry(err) }

// SendOnce posts, or only looks if an earlier post may have created the message.
func (g *Gateway) SendOnce(ctx context.Context, m gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
	if doubt != nil {
		return wire.StillInDoubt(g.Lookup(ctx, doubt.Query))
	}
	body, err := json.Marshal(map[string]string{"to": m.To, "text": m.Text, "reference": m.Key})
	if err != nil {
		return gateway.Receipt{}, err
	}
	answer, err := g.client.Post(ctx, "/messages", g.header(), body)
	if err != nil {
		return gateway.Receipt{}, err // The client's error already says whether the request could have left.
	}
	var created message
	if answer.Succeeded() && json.Unmarshal(answer.Body, &created) == nil && created.ID != "" {
		return created.receipt(), nil
	}
	failure := failed(answer)
	if answer.Status == http.StatusUnprocessableEntity {
		failure.Class, failure.Detail = gateway.Rejected, "Acme refused the number or the text"
	}
	return gateway.Receipt{}, failure
}

// failed calls an answer Held only where Acme promises that it sent nothing. It never quotes the body, which may hold a number.
func failed(answer wire.Answer) *gateway.Error {
	switch answer.Status {
	case http.StatusUnauthorized:
		return &gateway.Error{Class: gateway.Held, Fault: gateway.FaultSender, Detail: "Acme refused the credentials"}
	case http.StatusTooManyRequests:
		return &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "Acme says that we send too fast", RetryAfter: answer.RetryAfter()}
	}
	return &gateway.Error{Class: gateway.Unknown, Detail: fmt.Sprintf("Acme's answer, HTTP %d, says nothing of the message", answer.Status)}
}

// Lookup reads the recipient's messages. A control, which is a message known to exist, is found by the same listing.
// That shows that an empty result can be trusted.
func (g *Gateway) Lookup(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
	var found gateway.Receipt
	err := g.list(ctx, url.Values{"to": {query.To}}, func(m message) error {
		if m.ID == query.MessageID || query.Key != "" && m.Reference == query.Key {
			found = m.receipt()
			found.LookedUp = true
		}
		return nil
	})
	if err == nil && found.MessageID == "" {
		err = gateway.ErrNotFound
	}
	return found, err
}

// Fetch reads one message.
func (g *Gateway) Fetch(ctx context.Context, id string) (logged gateway.Logged, err error) {
	err = g.list(ctx, url.Values{"id": {id}}, func(m message) error {
		logged = m.logged()
		return nil
	})
	if err == nil && logged.Receipt.MessageID == "" {
		err = gateway.ErrNotFound
	}
	return logged, err
}

// Log reads the account's messages.
func (g *Gateway) Log(ctx context.Context, since time.Time, visit func(gateway.Logged) error) error {
	return g.list(ctx, url.Values{"since": {since.Format(time.RFC3339Nano)}}, func(m message) error { return visit(m.logged()) })
}

// Probe reads the account, and Acme's clock with it.
func (g *Gateway) Probe(ctx context.Context) (time.Time, error) {
	answer, err := g.client.Get(ctx, "/account", g.header())
	if err == nil && !answer.Succeeded() {
		err = failed(answer)
	}
	return answer.Date(), err
}

// list reads every page. One that cannot be read is an error, and never an empty page.
func (g *Gateway) list(ctx context.Context, filter url.Values, visit func(message) error) error {
	for {
		answer, err := g.client.Get(ctx, "/messages?"+filter.Encode(), g.header())
		if err != nil {
			return err
		}
		var page struct {
			Messages []message `json:"messages"`
			Next     string    `json:"next"`
		}
		if !answer.Succeeded() || json.Unmarshal(answer.Body, &page) != nil || page.Messages == nil {
			return failed(answer)
		}
		for _, m := range page.Messages {
			if err := visit(m); err != nil {
				return err
			}
		}
		if page.Next == "" {
			return nil
		}
		filter.Set("cursor", page.Next)
	}
}

func (g *Gateway) header() http.Header {
	return http.Header{"Authorization": {"Bearer " + g.key}, "Content-Type": {"application/json"}}
}

type message struct {
	ID        string    `json:"id"`
	To        string    `json:"to"`
	Reference string    `json:"reference"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

func (m message) receipt() gateway.Receipt {
	switch m.Status {
	case "delivered":
		return gateway.Receipt{MessageID: m.ID, State: notice.Delivered}
	case "failed":
		return gateway.Receipt{MessageID: m.ID, State: notice.Undelivered, Detail: "Acme could not deliver it"}
	}
	return gateway.Receipt{MessageID: m.ID, State: notice.Accepted}
}

func (m message) logged() gateway.Logged {
	return gateway.Logged{
		Receipt: m.receipt(), To: m.To, CreatedAt: m.CreatedAt,
		Matches: func(key, _ string) bool { return key == m.Reference },
	}
}
