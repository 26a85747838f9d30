package webhook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// NoticeEvent is the body of an outcome's webhook, in the layout that Standard Webhooks recommends.
type NoticeEvent struct {
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp" doc:"When the state changed."`
	Data      NoticeEventData `json:"data"`
}

// NoticeEventData names its fields as a notice that is read back does.
type NoticeEventData struct {
	ID        string          `json:"id"`
	Sequence  int64           `json:"sequence" doc:"Of two events for one notice, the higher is the newer, also after a restore."`
	State     notice.State    `json:"state"`
	Reason    notice.Reason   `json:"reason"`
	Detail    string          `json:"detail"`
	MessageID string          `json:"message_id"`
	Brand     string          `json:"brand"`
	Route     string          `json:"route,omitempty" doc:"The route of the last post. Absent if there was none."`
	Code      string          `json:"code,omitempty" doc:"The gateway's, such as twilio:21211."`
	Order     string          `json:"order,omitempty"`
	ResendOf  string          `json:"resend_of,omitempty" doc:"The notice that this one carries on for."`
	ResentAs  string          `json:"resent_as,omitempty" doc:"The notice that carries on for this one."`
	Channel   notice.Channel  `json:"channel,omitempty" enum:"sms,email"`
	Segments  int             `json:"segments,omitempty" doc:"Present once a text has a message."`
	Price     string          `json:"price,omitempty" doc:"An exact decimal, if it was known by then. A later price makes no event."`
	Currency  string          `json:"currency,omitempty"`
	Parcel    string          `json:"parcel,omitempty"`
	Metadata  json.RawMessage `json:"metadata,omitempty"`
}

// OutboxEvent is the body of a refused row's webhook.
type OutboxEvent struct {
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp" doc:"When the row was refused."`
	Data      OutboxEventData `json:"data"`
}

// OutboxEventData points to the row, and holds nothing of its payload but the notice's id.
type OutboxEventData struct {
	Row       int64     `json:"row" doc:"The row's id in sendonce_outbox."`
	WrittenAt time.Time `json:"written_at"`
	NoticeID  string    `json:"notice_id,omitempty" doc:"Present if the payload has a valid id."`
	Problem   string    `json:"problem"`
}

// ReplyEvent is the body of a reply's webhook.
type ReplyEvent struct {
	Type      string         `json:"type"`
	Timestamp time.Time      `json:"timestamp" doc:"When the reply was received."`
	Data      customer.Reply `json:"data"`
}

// The types of every OutboxEvent and ReplyEvent.
const (
	OutboxEventType = "outbox.refused"
	ReplyEventType  = "reply.received"
)

// NoticeEventType is the type of the NoticeEvent for that state.
func NoticeEventType(state notice.State) string { return "notice." + string(state) }

// args are a job's, as the ledger writes them. They hold no phone number or text.
type args interface {
	river.JobArgs
	// id is the same on every attempt, and differs for every other event.
	id() string
	body(ctx context.Context, store *ledger.Ledger, queuedAt time.Time) ([]byte, error)
	logField() zap.Field
}

type outcome struct {
	NoticeID  string         `json:"notice_id"`
	Sequence  int64          `json:"sequence"`
	At        string         `json:"at"`
	State     notice.State   `json:"state"`
	Reason    notice.Reason  `json:"reason"`
	Detail    string         `json:"detail"`
	MessageID string         `json:"message_id"`
	Brand     string         `json:"brand"`
	Route     string         `json:"route"`
	Code      string         `json:"code"`
	Order     string         `json:"order"`
	ResendOf  string         `json:"resend_of"`
	ResentAs  string         `json:"resent_as"`
	Channel   notice.Channel `json:"channel"`
	Segments  int            `json:"segments"`
	Price     string         `json:"price"`
	Currency  string         `json:"currency"`
	Parcel    string         `json:"parcel"`
	// Metadata is read from the ledger at each attempt, so that erasing it leaves no copy in a job.
	HasMetadata bool `json:"has_metadata"`
}

func (outcome) Kind() string { return rivertable.WebhookKind }

// id must never be made another way: a stored job may have been posted already, and the receiver knows a repeat by it.
func (o outcome) id() string { return digest(fmt.Sprintf("%s %d", o.NoticeID, o.Sequence)) }

func (o outcome) body(ctx context.Context, store *ledger.Ledger, _ time.Time) ([]byte, error) {
	at, err := time.Parse(time.RFC3339, o.At)
	if err != nil || o.NoticeID == "" || o.State == "" {
		return nil, misshapen[outcome]("notice_id, state or at")
	}
	var metadata json.RawMessage
	if o.HasMetadata {
		entry, err := store.Load(ctx, o.NoticeID)
		if err != nil {
			return nil, err
		}
		metadata = json.RawMessage(entry.Metadata)
	}
	return json.Marshal(NoticeEvent{NoticeEventType(o.State), at.UTC(), NoticeEventData{
		ID: o.NoticeID, Sequence: o.Sequence, State: o.State, Reason: o.Reason, Detail: o.Detail, MessageID: o.MessageID,
		// A job that an earlier release stored may have no brand and no channel.
		Brand: cmp.Or(o.Brand, lifecycle.Default), Route: o.Route,
		Code: o.Code, Order: o.Order, ResendOf: o.ResendOf, ResentAs: o.ResentAs,
		Channel: cmp.Or(o.Channel, notice.SMS), Segments: o.Segments, Price: o.Price, Currency: o.Currency,
		Parcel: o.Parcel, Metadata: metadata,
	}})
}

func (o outcome) logField() zap.Field { return zap.String("notice_id", o.NoticeID) }

type refusal rivertable.RefusedRow

func (refusal) Kind() string { return rivertable.OutboxWebhookKind }

// id takes in the row's time, because a restored outbox gives its ids out again.
func (r refusal) id() string {
	return digest(fmt.Sprintf("outbox row %d %d %s", r.Row, r.WrittenAt.UnixMicro(), r.Version))
}

func (r refusal) body(_ context.Context, _ *ledger.Ledger, queuedAt time.Time) ([]byte, error) {
	if r.Problem == "" {
		return nil, misshapen[refusal]("problem")
	}
	return json.Marshal(OutboxEvent{OutboxEventType, queuedAt.UTC(), OutboxEventData{
		Row: r.Row, WrittenAt: r.WrittenAt.UTC(), NoticeID: r.NoticeID, Problem: r.Problem,
	}})
}

func (r refusal) logField() zap.Field { return zap.Int64("row", r.Row) }

// reply is read from the ledger at each attempt, so that erasing it leaves no copy in a job.
type reply struct {
	ReplyID string `json:"reply_id"`
}

func (reply) Kind() string { return rivertable.ReplyWebhookKind }

func (r reply) id() string { return digest("reply to a sender " + r.ReplyID) }

func (r reply) body(ctx context.Context, store *ledger.Ledger, _ time.Time) ([]byte, error) {
	if r.ReplyID == "" {
		return nil, misshapen[reply]("reply_id")
	}
	read, err := customer.Of(store).Reply(ctx, r.ReplyID)
	if err != nil {
		return nil, err
	}
	return json.Marshal(ReplyEvent{ReplyEventType, read.ReceivedAt, read})
}

func (r reply) logField() zap.Field { return zap.String("message_id", r.ReplyID) }

// digest keeps full stops, which separate the parts of what is signed, out of a webhook's id.
func digest(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("msg_%x", sum[:16])
}

// misshapen is the error with which River reports unreadable args. The error handler then sets the job aside.
func misshapen[T args](lacking string) error {
	return &json.UnmarshalTypeError{Value: "object without " + lacking, Type: reflect.TypeFor[T]()}
}
