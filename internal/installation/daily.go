package installation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// AllowanceLife is how long a process may spend an allowance. Other processes count it as taken for five seconds, which leaves time to commit.
const AllowanceLife = 2 * time.Second

// sentInADay counts the messages of the brand b.name: those that were taken, and those that may have been.
// The totals go by five minutes, so a message counts for up to that much longer than a day.
const sentInADay = `((SELECT coalesce(sum(notices), 0)::bigint FROM sendonce.total_by_period t
		WHERE t.period > now() - interval '24 hours 5 minutes' AND t.brand = b.name AND t.state <> 'not_sent')
	+ (SELECT count(*) FROM sendonce.in_doubt d WHERE d.brand = b.name AND d.last_post_at > now() - interval '24 hours'))`

// limitedBrands has each brand b with the limit of the newest replica that knows it, which is NULL for none.
const limitedBrands = `(SELECT DISTINCT ON (name) name, (rules -> 'daily_limits' ->> name)::bigint AS daily_limit
	FROM sendonce.replica, jsonb_object_keys(brands) AS name WHERE working ORDER BY name, started_at DESC) b`

// AtDailyLimit is an array of the brands that may send no more for now. It counts nothing for a brand that has no limit.
const AtDailyLimit = `ARRAY(SELECT b.name FROM ` + limitedBrands + ` WHERE CASE WHEN b.daily_limit IS NOT NULL THEN ` + sentInADay + ` >= b.daily_limit END)`

// Volume is how much a brand sends.
type Volume struct {
	// Sent counts its texts and mails of the last 24 hours, with those in doubt.
	Sent int64 `json:"sent"`
	// Limit is zero if it has none.
	Limit int64 `json:"daily_limit,omitempty"`
	// Busiest is the most on one of the last thirty days in UTC, but for today and yesterday. It is zero until there is a week of history.
	Busiest int64 `json:"busiest_day,omitempty"`
}

// AtLimit reports whether the brand's notices must wait.
func (v Volume) AtLimit() bool { return v.Limit > 0 && v.Sent >= v.Limit }

// Today and yesterday are left out of the busiest day, or a flood would be compared with itself.
const volumesSQL = `SELECT b.name, ` + sentInADay + `, coalesce(b.daily_limit, 0), coalesce(past.busiest, 0)::bigint
	FROM ` + limitedBrands + `, LATERAL (SELECT (now() AT TIME ZONE 'UTC')::date) AS clock (today), LATERAL (
		SELECT CASE WHEN min(day) <= today - 7 THEN max(sent) END AS busiest FROM (
			SELECT day, sum(notices) AS sent FROM sendonce.total_by_day t WHERE t.day BETWEEN today - 30 AND today - 2 AND t.brand = b.name GROUP BY day) days) past`

// QueueVolumes adds to a batch the read of each brand's volume.
func QueueVolumes(batch *pgx.Batch, each func(brand string, volume Volume)) {
	batch.Queue(volumesSQL).Query(func(rows pgx.Rows) error {
		var brand string
		var v Volume
		_, err := pgx.ForEachRow(rows, []any{&brand, &v.Sent, &v.Limit, &v.Busiest}, func() error {
			each(brand, v)
			return nil
		})
		return err
	})
}

// AllowanceRequest asks for a part of what is left of a brand's daily limit.
type AllowanceRequest struct {
	Process, Brand string
	Limit, Most    int
	// Unstored counts the posts that the process has allowed, and whose beginning the ledger may not hold yet.
	Unstored int
}

// What another process has spent of its allowance counts twice until it asks again, which errs on the limit's side.
const allowSQL = `WITH granted AS (
		SELECT greatest(0, least($4::bigint, $3::bigint - $5::bigint - ` + sentInADay + `
			- (SELECT coalesce(sum(messages), 0) FROM sendonce.allowance a WHERE a.brand = b.name))) AS messages
		FROM (SELECT $2::text) AS b (name)
	), kept AS (
		INSERT INTO sendonce.allowance SELECT $2, $1, messages + $5, clock_timestamp() + interval '5 seconds' FROM granted WHERE messages + $5 > 0
	) SELECT messages FROM granted`

// Allow replaces the process's allowance, and returns how many posts it may begin within AllowanceLife.
// Processes take turns here, so that together they are never allowed more than the limit.
func (s Store) Allow(ctx context.Context, r AllowanceRequest) (posts int, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	batch.Queue(`SELECT pg_advisory_xact_lock('sendonce.allowance'::regclass::oid::integer, hashtext($1))`, r.Brand)
	batch.Queue(`DELETE FROM sendonce.allowance WHERE brand = $2 AND (process = $1 OR until < now())`, r.Process, r.Brand)
	batch.Queue(allowSQL, r.Process, r.Brand, r.Limit, r.Most, r.Unstored).QueryRow(func(row pgx.Row) error { return row.Scan(&posts) })
	batch.Queue(`COMMIT`)
	// The pool closes a connection that a failure leaves in the transaction.
	if err := s.send(ctx, batch); err != nil {
		return 0, err
	}
	return posts, nil
}
