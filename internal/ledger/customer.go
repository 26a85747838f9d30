package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// This file is where a notice meets the others to its customer, and about its parcel.

// customerColumns are a lifecycle.Customer, for an entry n. Nearly always they cost two probes that find nothing.
// The limit keeps a job's wait under five seconds, past which River leaves it to its slower scheduler.
const customerColumns = `coalesce(n.customer, 0), coalesce(n.place, n.seq), (SELECT count(*) FROM (
		SELECT FROM sendonce.open a WHERE n.state = 'pending' AND n.channel = 'sms' AND a.customer = n.customer AND (a.place_at, a.place) < (coalesce(n.place_at, n.created_at), coalesce(n.place, n.seq))
			AND (a.state = 'sending' OR a.state = 'pending' AND a.ready_at <= now() AND a.reason NOT IN ('unconfigured', 'twin', 'replaced')) LIMIT 16) ahead),
	(SELECT json_agg(c) FROM sendonce.counted c WHERE n.state = 'pending' AND c.customer = n.customer)`

// These find, for a notice n, the withdrawals w of its parcel, and the notices s about it to the same recipient.
const (
	withdrawalsOfN = `FROM sendonce.notice w WHERE w.withdraws AND w.parcel = n.parcel AND w.brand = n.brand`
	sameStory      = `s.parcel = n.parcel AND sendonce.contact_key(s.recipient, s.email) = sendonce.contact_key(n.recipient, n.email) AND s.brand = n.brand`
)

// storyColumn is a lifecycle.Story as JSON. It is a function so that a statement pays for its plan only when a notice has one.
const storyColumn = `CASE WHEN ` + InStory + ` THEN sendonce.story(n.seq) END`

// InStory holds for a notice n with a parcel if any other bears on it.
const InStory = `n.parcel IS NOT NULL AND (EXISTS (SELECT ` + withdrawalsOfN + ` OFFSET 0) OR EXISTS (SELECT FROM sendonce.notice s WHERE ` + sameStory + ` AND s.seq <> n.seq OFFSET 0))`

// maxFollowed bounds the work of one FollowParcel. The reconciler does the rest.
const maxFollowed = 100

// FollowParcel tells the open notices about the parcel that e has withdrawn it, or has been posted.
func (l *Ledger) FollowParcel(ctx context.Context, e *lifecycle.Entry) error {
	related := sameStory
	if e.Withdraws {
		related = `s.parcel = n.parcel AND s.brand = n.brand`
	}
	others, err := l.Select(ctx, AtSeqs(`SELECT s.seq FROM sendonce.notice n, LATERAL (SELECT seq FROM sendonce.notice s WHERE `+related+` AND s.seq <> n.seq LIMIT $2) s
		WHERE n.seq = $1 AND EXISTS (SELECT FROM sendonce.open WHERE seq = s.seq OFFSET 0)`), e.Seq, maxFollowed)
	for _, other := range others {
		_, failure := l.ChangeFrom(ctx, other, func(e *lifecycle.Entry) error { e.FollowParcel(); return nil })
		err = errors.Join(err, failure)
	}
	return err
}

func queueCounts(batch *pgx.Batch, won []*save) {
	var counted, unsent []*save
	for _, call := range won {
		if e := call.entry; e.Unsaved.Counted != nil {
			counted = append(counted, call)
		} else if e.ProvedUnsent() {
			unsent = append(unsent, call)
		}
	}
	customer, seq := func(e *lifecycle.Entry) int64 { return e.Customer.Key }, func(e *lifecycle.Entry) int64 { return e.Seq }
	if len(unsent) > 0 {
		batch.Queue(`DELETE FROM sendonce.counted WHERE customer = ANY($1) AND seq = ANY($2)`, column(unsent, customer), column(unsent, seq))
	}
	if len(counted) > 0 {
		batch.Queue(`INSERT INTO sendonce.counted (customer, seq, chain, nth, words, at)
			SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::integer[]), unnest($5::integer[]), now()`,
			column(counted, customer), column(counted, seq), column(counted, func(e *lifecycle.Entry) int64 { return e.Customer.Chain }),
			column(counted, func(e *lifecycle.Entry) int32 { return e.Unsaved.Counted.Nth }), column(counted, func(e *lifecycle.Entry) int32 { return e.Unsaved.Counted.Words }))
	}
}

// ForgetCounts drops the posts that no limit counts any more.
func (l *Ledger) ForgetCounts(ctx context.Context) error {
	_, err := l.pool.Exec(ctx, `DELETE FROM sendonce.counted WHERE at < now() - $1::interval`, lifecycle.LimitWindow)
	return err
}
