package readback

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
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

	Parcel      string          `json:"parcel,omitempty"`
	Withdraw    bool            `json:"withdraw,omitempty"`
	Priority    notice.Priority `json:"priority,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	TraceParent string          `json:"traceparent,omitempty"`
	AlreadyTold bool            `json:"already_told,omitempty"`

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
	// History is filled only by Get, Story and WithHistories.
	History []lifecycle.Event `json:"history,omitempty"`

	// Entry is the same notice as the rules see it.
	Entry *lifecycle.Entry `json:"-"`
	JobID int64            `json:"-"`
	// ReadyAt is when a pending notice's wait for its time ends.
	ReadyAt time.Time `json:"-"`
	// LastPost is nil if nothing was ever in doubt.
	LastPost *time.Time `json:"-"`
}

// queueRecords adds the read of the notices n that the clauses select, from FROM on.
func (rd Reader) queueRecords(batch *pgx.Batch, into *[]Record, withHistory bool, clauses string, args ...any) {
	columns := `, ` + shownReason + `, n.occurred_at`
	if withHistory {
		columns += `, ` + ledger.HistoryColumns
	}
	rd.ledger.QueueSelect(batch, columns, func(scan ledger.Scan) error {
		var r Record
		var history ledger.StoredHistory
		more := []any{&r.Reason, postgres.Text(&r.OccurredAt)}
		if withHistory {
			more = append(more, history.Targets()...)
		}
		e, err := scan(more...)
		if err != nil {
			return err
		}
		if r.fill(e); withHistory {
			r.History, err = history.Events(e)
		}
		*into = append(*into, r)
		return err
	}, clauses, args...)
}

// RecordOf shows a notice that is in no ledger, and so under no pause or rate.
func RecordOf(e *lifecycle.Entry) Record {
	r := Record{Reason: e.Reason}
	r.fill(e)
	return r
}

func (r *Record) fill(e *lifecycle.Entry) {
	r.Entry, r.ID, r.To, r.Text, r.TimeZone = e, e.ID, e.To, e.Words(), e.TimeZone
	r.Order, r.Template, r.Data, r.Locale = e.Order, e.Template, json.RawMessage(e.Data), e.Locale
	r.Email, r.Subject, r.Channel = e.Email, e.Mail.Subject, e.Channel
	r.Parcel, r.Withdraw, r.AlreadyTold, r.Metadata, r.TraceParent = e.Parcel, e.Withdraws, e.AlreadyTold, json.RawMessage(e.Metadata), e.TraceParent
	if e.Urgent {
		r.Priority = notice.High
	}
	r.Segments, r.Price, r.Currency = e.Segments(), e.Cost.Price, e.Cost.Currency
	r.State, r.Detail, r.Code, r.MessageID, r.Attempts = e.State, e.Detail, e.Code, e.MessageID, e.Attempts
	r.Sequence, r.ResendOf, r.ResentAs, r.JobID, r.CreatedAt, r.ReadyAt = e.Version, e.ResendOf, e.ResentAs, e.JobID, e.CreatedAt.UTC(), e.ReadyAt.UTC()
	r.SendAfter, r.ExpiresAt, r.ClosedAt, r.LastPost = optional(e.SendAfter), optional(e.ExpiresAt), optional(e.ClosedAt), optional(e.LastPost)
	if r.Brand = e.Brand; e.State != notice.Pending && (e.Attempts > 0 || e.MessageID != "") {
		r.Route = e.Route
	}
	if r.Reason == notice.WaitUnconfigured && e.Reason != r.Reason {
		r.Detail = "the brand " + e.Brand + " is not in the settings"
	}
}

// Compared returns the part of the notice that another offer of its id is compared with.
func (r Record) Compared() notice.Notice {
	return notice.Notice{
		Brand: r.Brand, To: r.To, Email: r.Email, Text: r.Text, Template: r.Template, Data: notice.Data(r.Data),
		Parcel: r.Parcel, Withdraw: r.Withdraw, AlreadyTold: r.AlreadyTold,
	}
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// Get reads one notice with its history, or returns ledger.ErrNotFound.
func (rd Reader) Get(ctx context.Context, id string) (Record, error) {
	if !postgres.Storable(id) {
		return Record{}, ledger.ErrNotFound
	}
	found, err := rd.WithHistories(ctx, `n.id = $1`, id)
	if err != nil {
		return Record{}, err
	}
	if len(found) == 0 {
		return Record{}, ledger.ErrNotFound
	}
	return found[0], nil
}

// WithHistories reads the notices n that meet a condition, oldest first. An index of sendonce.notice must serve it.
func (rd Reader) WithHistories(ctx context.Context, condition string, args ...any) (found []Record, err error) {
	batch := postgres.KeyedBatch()
	rd.queueRecords(batch, &found, true, ledger.Where(condition), args...)
	if err := rd.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b Record) int { return cmp.Compare(a.Entry.Seq, b.Entry.Seq) })
	return found, nil
}
