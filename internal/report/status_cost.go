package report

import (
	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// DayCost is what a brand has been charged in one currency, for the notices that arrived today in UTC.
type DayCost struct {
	Brand string `json:"brand"`
	// Price is an exact decimal. It leaves out the texts that have no price yet.
	Price    string `json:"price"`
	Currency string `json:"currency"`
}

const todayInUTC = `(now() AT TIME ZONE 'UTC')::date`

func (s *Status) readCost(batch *pgx.Batch) {
	batch.Queue(`SELECT coalesce(sum(notices), 0)::bigint FROM sendonce.total_by_day
		WHERE day >= `+todayInUTC+` - 1 AND currency = '' AND route <> $1`, lifecycle.MailRoute).
		QueryRow(func(row pgx.Row) error { return row.Scan(&s.Unpriced) })
	batch.Queue(`SELECT brand, trim_scale(sum(price))::text, currency FROM sendonce.total_by_day
		WHERE day = ` + todayInUTC + ` AND currency <> '' GROUP BY brand, currency ORDER BY brand, currency`).Query(func(rows pgx.Rows) (err error) {
		s.CostToday, err = pgx.CollectRows(rows, pgx.RowToStructByPos[DayCost])
		return err
	})
}
