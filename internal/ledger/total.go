package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// totalPeriod is how finely closed notices are counted by when they closed.
const totalPeriod = 5 * time.Minute

// totalKey names a line of sendonce.total_change.
type totalKey struct {
	Period   time.Time     `json:"period"`
	Day      string        `json:"day"`
	Brand    string        `json:"brand"`
	Route    string        `json:"route"`
	Country  string        `json:"country"`
	Currency string        `json:"currency"`
	State    notice.State  `json:"state"`
	Reason   notice.Reason `json:"reason"`
}

type totalChange struct {
	totalKey
	Notices  int             `json:"notices"`
	Segments int             `json:"segments"`
	Price    decimal.Decimal `json:"price"`
	LastAt   time.Time       `json:"last_at"`
}

// queueTotals takes each closed notice's old share out of the totals, and puts its new one in.
func queueTotals(batch *pgx.Batch, won []*save) {
	lines := map[totalKey]*totalChange{}
	add := func(e *lifecycle.Entry, share lifecycle.Stored, sign int) {
		if !share.State.Closed() {
			return
		}
		key := totalKey{e.ClosedAt.UTC().Truncate(totalPeriod), "-infinity", e.Brand, share.Route, share.Cost.Country, share.Cost.Currency, share.State, share.Reason}
		if share.State != notice.NotSent {
			key.Day = e.CreatedAt.UTC().Format(time.DateOnly)
		}
		line := lines[key]
		if line == nil {
			line = &totalChange{totalKey: key}
			lines[key] = line
		}
		line.Notices, line.Segments = line.Notices+sign, line.Segments+sign*share.Cost.Segments
		if price, err := decimal.NewFromString(share.Cost.Price); err == nil {
			line.Price = line.Price.Add(price.Mul(decimal.NewFromInt(int64(sign))))
		}
		if e.ClosedAt.After(line.LastAt) {
			line.LastAt = e.ClosedAt
		}
	}
	for _, call := range won {
		add(call.entry, call.entry.Unsaved.Was, -1)
		add(call.entry, call.entry.AsStored(), 1)
	}
	var changes []*totalChange
	for _, line := range lines {
		if line.Notices != 0 || line.Segments != 0 || !line.Price.IsZero() {
			changes = append(changes, line)
		}
	}
	queueJSON(batch, `INSERT INTO sendonce.total_change SELECT * FROM json_populate_recordset(NULL::sendonce.total_change, $1::text::json)`, changes)
}

// Periods that are older than a day merge into one, for all brands and routes.
const compactSQL = `WITH changes AS (
		DELETE FROM sendonce.total_change RETURNING *
	), aged AS (
		DELETE FROM sendonce.total WHERE period > 'epoch' AND period < now() - interval '25 hours' RETURNING *
	), line AS (
		SELECT CASE WHEN young THEN period ELSE 'epoch' END AS period, '-infinity'::date AS day, CASE WHEN young THEN brand ELSE '' END AS brand,
			CASE WHEN young THEN route ELSE '' END AS route, '' AS country, '' AS currency, state, reason, notices, 0 AS segments, 0 AS price, last_at
		FROM (TABLE changes UNION ALL TABLE aged) taken, LATERAL (SELECT period >= now() - interval '25 hours') AS age (young) WHERE period > '-infinity'
		UNION ALL
		SELECT '-infinity', day, brand, route, country, currency, state, '', notices, segments, price, '-infinity' FROM changes WHERE day > '-infinity'
	), added AS (
		INSERT INTO sendonce.total AS t
		SELECT period, day, brand, route, country, currency, state, reason, sum(notices), sum(segments), sum(price), max(last_at) FROM line GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
		ON CONFLICT ON CONSTRAINT total_pkey DO UPDATE SET notices = t.notices + excluded.notices, segments = t.segments + excluded.segments,
			price = t.price + excluded.price, last_at = greatest(t.last_at, excluded.last_at)
		RETURNING t.ctid, notices, segments, price
	) SELECT array_agg(ctid)::text FROM added WHERE (notices, segments, price) = (0, 0, 0)`

// CompactTotals adds the differences to the totals. An idle ledger writes nothing.
func (l *Ledger) CompactTotals(ctx context.Context) error {
	return pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		var ours bool
		if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock('sendonce.total'::regclass::oid::integer, 0)`).Scan(&ours); err != nil || !ours {
			return err
		}
		// A line is empty once all its notices have moved on, as from accepted to delivered.
		var emptied *string
		if err := tx.QueryRow(ctx, compactSQL).Scan(&emptied); err != nil || emptied == nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM sendonce.total WHERE ctid = ANY($1::text::tid[])`, *emptied)
		return err
	})
}
