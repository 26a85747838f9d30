package ledger

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/segments"
	"github.com/sendonce/sendonce/notice"
)

// Record is a notice as people and order services read it back.
// What is personal is empty once the notice has been erased.
type Record struct {
	ID       string          `json:"id"`
	To       string          `json:"to"`
	Text     string          `json:"text"`
	Order    string          `json:"order,omitempty"`
	Brand    string          `json:"brand,omitempty"`
	Template string          `json:"template,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
	Locale   string          `json:"locale,omitempty"`
	Email    string          `json:"email,omitempty"`
	Channel  notice.Channel  `json:"channel"`
	// Subject is a mail's, once it has been worded.
	Subject string `json:"subject,omitempty"`
	// Segments is our own count until the gateway gives its own.
	Segments int `json:"segments,omitempty"`
	// Price is an exact decimal. It is left out while it is unknown.
	Price    string `json:"price,omitempty"`
	Currency string `json:"currency,omitempty"`
	// Route is set once the notice has been posted.
	Route      string        `json:"route,omitempty"`
	OccurredAt string        `json:"occurred_at,omitempty"`
	TimeZone   string        `json:"time_zone,omitempty"`
	SendAfter  *time.Time    `json:"send_after,omitempty"`
	ExpiresAt  *time.Time    `json:"expires_at,omitempty"`
	State      notice.State  `json:"state"`
	Reason     notice.Reason `json:"reason"`
	Detail     string        `json:"detail"`
	// Code is the gateway's, such as twilio:21211.
	Code      string `json:"code,omitempty"`
	MessageID string `json:"message_id"`
	Attempts  int    `json:"attempts"`
	// Sequence grows with every change, so the higher of two is the newer.
	Sequence  int64      `json:"sequence"`
	CreatedAt time.Time  `json:"created_at"`
	ClosedAt  *time.Time `json:"closed_at,omitempty"`
	ResendOf  string     `json:"resend_of,omitempty"`
	ResentAs  string     `json:"resent_as,omitempty"`
	// These two are left for package explain to word, for a notice that is fetched alone.
	ForCustomer string `json:"for_customer,omitempty" doc:"What to tell the customer. It takes in the original and every resend. The wording may change."`
	Next        string `json:"next,omitempty" doc:"What will happen by itself, or else what an operator can do. The wording may change."`
	// History is filled by Get and Story alone.
	History []lifecycle.Event `json:"history,omitempty"`

	// Entry is the same notice as the rules see it.
	Entry *lifecycle.Entry `json:"-"`
	JobID int64            `json:"-"`
	// ReadyAt is when a pending notice's wait for its time ends.
	ReadyAt time.Time `json:"-"`
	// LastPost is nil if nothing was ever in doubt.
	LastPost *time.Time `json:"-"`
	seq      int64
	erasedAt time.Time
}

const recordColumns = entryColumns + `, ` + shownReason + `, n.occurred_at, n.created_at, n.closed_at, n.resend_of, n.seq, n.erased_at`

// scanRecord reads recordColumns and the history.
func (l *Ledger) scanRecord(row pgx.CollectableRow) (r Record, err error) {
	var history string
	var closedAt time.Time
	e, err := l.scanEntry(row, &r.Reason, postgres.Text(&r.OccurredAt), &r.CreatedAt, postgres.Instant(&closedAt), postgres.Text(&r.ResendOf), &r.seq, postgres.Instant(&r.erasedAt), &history)
	if err != nil {
		return r, err
	}
	r.Entry, r.ID, r.To, r.Text, r.TimeZone = e, e.ID, e.To, e.Words(), e.TimeZone
	r.Order, r.Template, r.Data, r.Locale = e.Order, e.Template, json.RawMessage(e.Data), e.Locale
	r.Email, r.Subject, r.Channel = e.Email, e.Mail.Subject, notice.SMS
	if e.ByEmail {
		r.Channel = notice.Email
	}
	r.Segments, r.Price, r.Currency = segmentsOf(e), e.Cost.Price, e.Cost.Currency
	r.State, r.Detail, r.Code, r.MessageID, r.Attempts = e.State, e.Detail, e.Code, e.MessageID, e.Attempts
	r.Sequence, r.ResentAs, r.JobID, r.CreatedAt, r.ReadyAt = e.Version, e.ResentAs, e.JobID, r.CreatedAt.UTC(), e.ReadyAt.UTC()
	r.SendAfter, r.ExpiresAt, r.ClosedAt, r.LastPost = optional(e.SendAfter), optional(e.ExpiresAt), optional(closedAt), optional(e.LastPost)
	if r.Brand = e.Brand; e.State != notice.Pending && (e.Attempts > 0 || e.MessageID != "") {
		r.Route = e.Route
	}
	if r.Reason == notice.WaitUnconfigured && e.Reason != r.Reason {
		r.Detail = "the brand " + e.Brand + " is not in the settings"
	}
	r.History, err = readHistory(history)
	return r, err
}

// segmentsOf is zero for a mail, and for a text that is not known.
func segmentsOf(e *lifecycle.Entry) int {
	if e.Cost.Segments > 0 || e.ByEmail || e.Text == "" {
		return e.Cost.Segments
	}
	return segments.Count(e.Text)
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// Get reads one notice with its history, or returns ErrNotFound.
func (l *Ledger) Get(ctx context.Context, id string) (Record, error) {
	if !postgres.Storable(id) {
		return Record{}, ErrNotFound
	}
	var found []Record
	batch := &pgx.Batch{}
	batch.Queue(ByKey)
	batch.Queue(`SELECT `+recordColumns+`, n.history FROM sendonce.notice n WHERE n.id = $1`, id).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, l.scanRecord)
		return err
	})
	if err := l.send(ctx, batch); err != nil {
		return Record{}, err
	}
	if len(found) == 0 {
		return Record{}, ErrNotFound
	}
	found[0].completeHistory()
	return found[0], nil
}
