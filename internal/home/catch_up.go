package home

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// This file stores how far a catch-up has come.

// Sign is what shows that commits may have been lost.
type Sign string

// The signs. The ledger also stores ByAdoption itself, in the commit that adopts a forgotten message.
const (
	ByMove     Sign = "move"
	ByTimeline Sign = "timeline"
	ByAdoption Sign = "adoption"
)

// CatchUp is one try at closing the open gap. A further run, or a person's word, begins another.
type CatchUp struct {
	Mark, Until time.Time
	// ByPerson is set if a person began it, so that no stray makes the ledger count as moved.
	ByPerson bool
	Forgot   Sign
	// Age is how long it has been reading.
	Age time.Duration
}

// thisTry holds for a row g of sendonce.gap while the try that ends at $1 stands.
const thisTry = `g.ended_at IS NULL AND g.moved IS NULL AND g.until = $1 AND (SELECT run FROM sendonce.home) = sendonce.run()`

// Due returns the catch-up once it has waited that long, and fixes the gap's end.
func (h Store) Due(ctx context.Context, wait time.Duration) (try CatchUp, due bool, err error) {
	rows, _ := h.pool.Query(ctx, `UPDATE sendonce.gap SET until = coalesce(until, now())
		WHERE ended_at IS NULL AND moved IS NULL AND begun_at + $1 <= now() AND (SELECT run FROM sendonce.home) = sendonce.run()
		RETURNING mark, until, begun_by IS NOT NULL, coalesce(forgot, ''), now() - until`, wait)
	try, err = pgx.CollectOneRow(rows, pgx.RowToStructByPos[CatchUp])
	if errors.Is(err, pgx.ErrNoRows) {
		return try, false, nil
	}
	return try, err == nil, err
}

// Reading is how far one account's log has been read.
type Reading struct {
	Account  string `json:"-"`
	Cursor   string `json:"-"`
	Messages int64  `json:"messages"`
	Strays   int64  `json:"strays"`
	// Late names the senders with a stray well after the mark. DayBefore is set once the gap has been read,
	// and the reading has moved on to the day before the mark, to look for earlier strays of those senders.
	Late      []string `json:"-"`
	DayBefore bool     `json:"-"`
	Done      bool     `json:"done"`
	// Problem is why the last page could not be read.
	Problem string `json:"problem,omitempty"`
}

const readingColumns = `account, cursor, messages, strays, late, day_before, done, problem`

// Readings lists the accounts that some replica has begun to read.
func (h Store) Readings(ctx context.Context) ([]Reading, error) {
	rows, _ := h.pool.Query(ctx, `SELECT `+readingColumns+` FROM sendonce.gap_reading ORDER BY account`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Reading])
}

// Claim lets one replica read on in an account's log, for as long as the lease.
func (h Store) Claim(ctx context.Context, try CatchUp, account string, lease time.Duration) (reading Reading, claimed bool, err error) {
	rows, _ := h.pool.Query(ctx, `INSERT INTO sendonce.gap_reading AS r (account, claimed_to) SELECT $2, now() + $3 FROM sendonce.gap g WHERE `+thisTry+` FOR SHARE
		ON CONFLICT (account) DO UPDATE SET claimed_to = excluded.claimed_to WHERE r.claimed_to <= now() AND NOT r.done RETURNING `+readingColumns, try.Until, account, lease)
	reading, err = pgx.CollectOneRow(rows, pgx.RowToStructByPos[Reading])
	if errors.Is(err, pgx.ErrNoRows) {
		return reading, false, nil
	}
	return reading, err == nil, err
}

// Advance stores a reading, and keeps other replicas from claiming it for that long. Set adoptable if a stray has matched a pending notice.
// It reports false if the try is over.
func (h Store) Advance(ctx context.Context, try CatchUp, r Reading, adoptable bool, keep time.Duration) (stands bool, err error) {
	tag, err := h.pool.Exec(ctx, `WITH try AS (
			UPDATE sendonce.gap g SET strays = strays OR $5::bigint > 0, forgot = coalesce(forgot, CASE WHEN $10 THEN '`+string(ByAdoption)+`' END) WHERE `+thisTry+` RETURNING id)
		UPDATE sendonce.gap_reading SET cursor = $3, messages = $4, strays = $5, late = coalesce($6::text[], '{}'), day_before = $7, done = $8, problem = $9,
			failing_since = CASE WHEN $9 <> '' THEN coalesce(failing_since, now()) END, claimed_to = now() + $11 WHERE account = $2 AND NOT done AND EXISTS (SELECT FROM try)`,
		try.Until, r.Account, r.Cursor, r.Messages, r.Strays, r.Late, r.DayBefore, r.Done, postgres.Clean(r.Problem), adoptable, keep)
	return tag.RowsAffected() > 0, err
}

// Move ends the try, and has the ledger wait for a person.
func (h Store) Move(ctx context.Context, try CatchUp, why Moved) error {
	_, err := h.change(ctx, func(tx pgx.Tx, _ Standing) error {
		_, err := tx.Exec(ctx, `UPDATE sendonce.gap g SET moved = $2, forgot = '`+string(ByMove)+`', caught_up = '{}' WHERE `+thisTry, try.Until, why)
		return err
	})
	return err
}

// Release lets those brands go on. The catch-up ends once every brand that any replica knows has caught up.
// It starts no new era, as it only allows more.
func (h Store) Release(ctx context.Context, try CatchUp, brands []string) error {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT FROM sendonce.home FOR UPDATE`)
	batch.Queue(`UPDATE sendonce.gap g SET caught_up = ARRAY(SELECT DISTINCT unnest(caught_up || $2)) WHERE `+thisTry, try.Until, brands)
	batch.Queue(`WITH ended AS (UPDATE sendonce.gap g SET ended_at = now() WHERE `+thisTry+` AND caught_up @> ARRAY(SELECT name FROM sendonce.brand) RETURNING id),
		read AS (DELETE FROM sendonce.gap_reading WHERE EXISTS (SELECT FROM ended))
		UPDATE sendonce.home SET alive_at = now() WHERE EXISTS (SELECT FROM ended)`, try.Until)
	return h.pool.SendBatch(ctx, batch).Close()
}

// MayHaveForgotten reports whether that time, by another clock, may lie in a gap.
func (h Store) MayHaveForgotten(ctx context.Context, at time.Time) (may bool, err error) {
	err = h.pool.QueryRow(ctx, `SELECT halt <> '' OR EXISTS (SELECT FROM sendonce.gap g WHERE $1::timestamptz BETWEEN g.mark - $2::interval AND g.until + $2::interval)
		FROM sendonce.standing`, at, lifecycle.ClockMargin).Scan(&may)
	return may, err
}

// ForgetGaps drops the gaps in which no notice will need a lookup any more. reach is how long after a gap a forgotten notice may be offered again.
func (h Store) ForgetGaps(ctx context.Context, reach time.Duration) error {
	_, err := h.pool.Exec(ctx, `DELETE FROM sendonce.gap g WHERE ended_at < now() - greatest($1, interval '1 day') AND NOT EXISTS (
		SELECT FROM sendonce.open o WHERE coalesce(o.looked_up, 0) < g.id AND (SELECT fresh_from FROM sendonce.notice WHERE seq = o.seq) < g.ended_at + $1)`, reach)
	return err
}
