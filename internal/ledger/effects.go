package ledger

import (
	"cmp"
	"hash/fnv"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// queueEffects adds all that follows from the changes that have won. A statement is added only if it has something to write.
func (w *writing) queueEffects(batch *pgx.Batch) {
	won := slices.DeleteFunc(slices.Clone(w.calls), func(call *save) bool { return !call.won })
	w.queueRows(batch, won)
	queuePosters(batch, won)
	queueWordings(batch, won)
	queueAmendments(batch, won)
	queueEvents(batch, won)
	queueFollowUps(batch, won)
	queueTotals(batch, won)
	queueCounts(batch, won)
	queueRefusals(batch, w.calls) // What a gateway has shown is true even of a change that lost its race.
	if slices.ContainsFunc(won, func(call *save) bool { return call.entry.Unsaved.Remembered }) {
		batch.Queue(`UPDATE sendonce.gap SET forgot = 'adoption' WHERE forgot IS NULL AND id = (SELECT max(id) FROM sendonce.gap)`)
	}
	var outcomes []Outcome
	for _, call := range won {
		e := call.entry
		if e.Unsaved.Incident != "" {
			batch.Queue(addIncidentSQL, e.Unsaved.Incident, e.MessageID, e.ID)
		}
		if w.webhooks && e.Announces() {
			outcomes = append(outcomes, outcomeOf(e, call.version, w.now))
		}
	}
	queueJSON(batch, rivertable.AnnounceOutcomesSQL, outcomes)
}

// poster is a row of sendonce.poster.
type poster struct {
	ID        int64  `json:"id"`
	Route     string `json:"route"`
	Gateway   string `json:"gateway"`
	Account   string `json:"account"`
	Workspace string `json:"workspace"`
	From      string `json:"sender_from"`
	Service   string `json:"sender_service"`
}

// posterOf has no ID for a notice that has neither a post nor a route.
func posterOf(e *lifecycle.Entry) poster {
	p := poster{0, cmp.Or(e.Route, lifecycle.Default), e.Gateway, e.Account, e.Workspace, e.Sender.From, e.Sender.Service}
	if p != (poster{Route: lifecycle.Default}) {
		digest := fnv.New64a()
		for _, part := range []string{p.Route, p.Gateway, p.Account, p.Workspace, p.From, p.Service} {
			digest.Write(append([]byte(part), 0))
		}
		p.ID = int64(digest.Sum64() | 1)
	}
	return p
}

const addPostersSQL = `INSERT INTO sendonce.poster SELECT * FROM json_populate_recordset(NULL::sendonce.poster, $1::text::json) ORDER BY id ON CONFLICT DO NOTHING`

func queuePosters(batch *pgx.Batch, won []*save) {
	var posters []poster
	for _, call := range won {
		if call.written && !call.begins() {
			continue
		}
		if p := posterOf(call.entry); p.ID != 0 && !slices.Contains(posters, p) {
			posters = append(posters, p)
		}
	}
	queueJSON(batch, addPostersSQL, posters)
}

// queueWordings stores what a template has made, with the change that made it.
func queueWordings(batch *pgx.Batch, won []*save) {
	worded := slices.DeleteFunc(slices.Clone(won), func(call *save) bool { return !call.entry.Unsaved.Rendered })
	if len(worded) > 0 {
		batch.Queue(`UPDATE sendonce.notice n SET body = nullif(c.body, ''), subject = nullif(c.subject, ''), mail_body = nullif(c.mail_body, ''), mail_html = nullif(c.mail_html, '')
			FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[]) AS c (seq, body, subject, mail_body, mail_html) WHERE n.seq = ANY(ARRAY[c.seq])`,
			column(worded, func(e *lifecycle.Entry) int64 { return e.Seq }), column(worded, func(e *lifecycle.Entry) string { return postgres.Clean(e.Text) }),
			column(worded, func(e *lifecycle.Entry) string { return postgres.Clean(e.Mail.Subject) }),
			column(worded, func(e *lifecycle.Entry) string { return postgres.Clean(e.Mail.Body) }),
			column(worded, func(e *lifecycle.Entry) string { return postgres.Clean(e.Mail.HTML) }))
	}
}

func queueFollowUps(batch *pgx.Batch, won []*save) {
	var added, changed []*save
	var ended []int64
	for _, call := range won {
		switch e, was := call.entry, call.entry.Unsaved.Was; {
		case e.FollowUp.Task == "" && was.FollowUp.Task != "":
			ended = append(ended, e.Seq)
		case e.FollowUp.Task == "", e.FollowUp == was.FollowUp && e.DueAt.Equal(was.DueAt):
		case was.FollowUp.Task == "":
			added = append(added, call)
		default:
			changed = append(changed, call)
		}
	}
	queueAny(batch, `DELETE FROM sendonce.follow_up WHERE seq = ANY($1)`, ended)
	const given = `(SELECT unnest($1::bigint[]) AS seq, unnest($2::timestamptz[]) AS due_at, unnest($3::smallint[]) AS done, unnest($4::text[]) AS task)`
	queue := func(sql string, calls []*save) {
		if len(calls) > 0 {
			batch.Queue(sql, column(calls, func(e *lifecycle.Entry) int64 { return e.Seq }),
				column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.DueAt) }),
				column(calls, func(e *lifecycle.Entry) int16 { return int16(e.FollowUp.Done) }),
				column(calls, func(e *lifecycle.Entry) string { return string(e.FollowUp.Task) }))
		}
	}
	queue(`INSERT INTO sendonce.follow_up (seq, due_at, done, task) `+given, added)
	queue(`UPDATE sendonce.follow_up f SET due_at = c.due_at, done = c.done, task = c.task FROM `+given+` c WHERE f.seq = ANY(ARRAY[c.seq])`, changed)
}

// Outcome is what the shop's webhook hears of a change, and the args of its job.
type Outcome struct {
	NoticeID  string         `json:"notice_id"`
	Sequence  int64          `json:"sequence"`
	At        time.Time      `json:"at"`
	State     notice.State   `json:"state"`
	Reason    notice.Reason  `json:"reason,omitempty"`
	Detail    string         `json:"detail,omitempty"`
	Brand     string         `json:"brand"`
	Route     string         `json:"route,omitempty"`
	Channel   notice.Channel `json:"channel"`
	Segments  int            `json:"segments,omitempty"`
	Price     string         `json:"price,omitempty"`
	Currency  string         `json:"currency,omitempty"`
	Code      string         `json:"code,omitempty"`
	Order     string         `json:"order,omitempty"`
	MessageID string         `json:"message_id,omitempty"`
	ResendOf  string         `json:"resend_of,omitempty"`
	ResentAs  string         `json:"resent_as,omitempty"`
	Parcel    string         `json:"parcel,omitempty"`
	// HasMetadata stands for the metadata, because River UI shows a job's args and erasure does not reach them.
	HasMetadata bool `json:"has_metadata,omitempty"`
}

func outcomeOf(e *lifecycle.Entry, version int64, now time.Time) Outcome {
	outcome := Outcome{
		NoticeID: e.ID, Sequence: version, At: now, State: e.State, Reason: e.Reason, Detail: postgres.Clean(e.Detail), Brand: e.Brand, Channel: e.Channel,
		Segments: e.Cost.Segments, Price: e.Cost.Price, Currency: e.Cost.Currency, Code: postgres.Clean(e.Code), Order: e.Order,
		MessageID: e.MessageID, ResendOf: e.ResendOf, ResentAs: e.ResentAs, Parcel: e.Parcel, HasMetadata: e.Metadata != "",
	}
	if !e.FirstPost.IsZero() || e.MessageID != "" {
		outcome.Route = e.Route
	}
	return outcome
}
