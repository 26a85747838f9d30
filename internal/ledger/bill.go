package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/segments"
)

// CompactBill moves the bill's differences into its totals. An idle ledger writes nothing.
func (l *Ledger) CompactBill(ctx context.Context) error {
	rows, _ := l.pool.Query(ctx, `
		WITH taken AS (
			DELETE FROM sendonce.bill WHERE (SELECT pg_try_advisory_xact_lock('sendonce.bill'::regclass::oid::integer, 0)) RETURNING *
		), added AS (
			INSERT INTO sendonce.bill_total AS t
			SELECT day, brand, country, route, currency, sum(notices), sum(delivered), sum(undelivered), sum(segments), sum(price)
			FROM taken GROUP BY 1, 2, 3, 4, 5
			ON CONFLICT (day, brand, country, route, currency) DO UPDATE SET
				notices = t.notices + excluded.notices, delivered = t.delivered + excluded.delivered,
				undelivered = t.undelivered + excluded.undelivered, segments = t.segments + excluded.segments, price = t.price + excluded.price
			RETURNING day, notices
		)
		SELECT DISTINCT day FROM added WHERE notices = 0`)
	emptied, err := pgx.CollectRows(rows, pgx.RowTo[time.Time])
	if err != nil || len(emptied) == 0 {
		return err
	}
	// The bill's line for unpriced texts, which has no currency, is empty once all of them have a price.
	_, err = l.pool.Exec(ctx, `DELETE FROM sendonce.bill_total
		WHERE (SELECT pg_try_advisory_xact_lock('sendonce.bill'::regclass::oid::integer, 0))
			AND day = ANY($1::date[]) AND (notices, delivered, undelivered, segments, price) = (0, 0, 0, 0, 0)`, emptied)
	return err
}

// countInBill leaves the version alone, as nothing that the rules decide on changes. Giving a row its
// country is what counts it, and a row that has one is passed over, so no notice is counted twice.
const countInBill = `
	WITH counted AS (
		UPDATE sendonce.notice n SET country = c.country, segments = coalesce(n.segments, nullif(c.segments, 0)),
			due_at = CASE WHEN free.ask_price THEN now() ELSE n.due_at END, tries = CASE WHEN free.ask_price THEN 1 ELSE n.tries END
		FROM unnest(@ids::text[], @countries::text[], @segments::smallint[]) AS c (id, country, segments), LATERAL (
			SELECT id, state <> 'accepted' AND due_at IS NULL AND price IS NULL AND by_email IS NULL AND closed_at > now() - @recent::interval AS ask_price
			FROM sendonce.notice WHERE id = c.id AND country IS NULL FOR NO KEY UPDATE SKIP LOCKED
		) AS free
		WHERE n.id = free.id AND n.country IS NULL
		RETURNING n.created_at, n.brand, n.country, n.route, n.currency, n.state, n.segments, n.price
	), billed AS (
		INSERT INTO sendonce.bill (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
		SELECT (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default'), country, coalesce(route, 'default'), coalesce(currency, ''),
			count(*), count(*) FILTER (WHERE state = 'delivered'), count(*) FILTER (WHERE state = 'undelivered'),
			coalesce(sum(segments), 0), coalesce(sum(price), 0)
		FROM counted GROUP BY 1, 2, 3, 4, 5
	)
	SELECT count(*) FROM counted`

// CountEarlier puts up to limit messages that an earlier build stored into the bill, newest first, and returns how many.
// One that is recent enough to be polled becomes due for its price. An erased one has no country and no segments.
func (l *Ledger) CountEarlier(ctx context.Context, limit int) (counted int, err error) {
	var ids, countries []string
	var sizes []int16
	read := &pgx.Batch{}
	read.Queue(ByKey)
	read.Queue(`SELECT id, coalesce(recipient, ''), CASE WHEN by_email THEN '' ELSE coalesce(body, '') END FROM sendonce.notice
		WHERE message_id IS NOT NULL AND country IS NULL ORDER BY created_at DESC LIMIT $1`, limit).Query(func(rows pgx.Rows) error {
		var id, to, text string
		_, err := pgx.ForEachRow(rows, []any{&id, &to, &text}, func() error {
			size := 0
			if text != "" {
				size = segments.Count(text)
			}
			ids, countries, sizes = append(ids, id), append(countries, policy.Country(to)), append(sizes, int16(size))
			return nil
		})
		return err
	})
	if err := l.send(ctx, read); err != nil || len(ids) == 0 {
		return 0, err
	}
	write := &pgx.Batch{}
	write.Queue(ByKey)
	write.Queue(countInBill, pgx.NamedArgs{"ids": ids, "countries": countries, "segments": sizes, "recent": priceHorizon}).
		QueryRow(func(row pgx.Row) error { return row.Scan(&counted) })
	if err := l.send(ctx, write); err != nil {
		return 0, err
	}
	return counted, nil
}

// priceHorizon is how far back an upgrade asks for prices. Further would cost a read of the gateway for all of a shop's history.
const priceHorizon = 3 * day
