package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Stray is an open notice that its job will not take further.
type Stray struct {
	ID    string
	JobID int64
	// Canceled is set when an operator cancelled the job in River UI. River marks only those,
	// never a job that cancelled itself.
	Canceled bool
	// Jobless is set when the job is finished, gone, set aside or has been running too long.
	Jobless bool
}

const strayColumns = `n.id, n.job_id, coalesce(j.metadata ? 'cancel_attempted_at', n.job_canceled) AS canceled,
	(j.id IS NULL OR j.state IN ('cancelled', 'completed', 'discarded', 'pending')
		OR (j.state = 'running' AND j.attempted_at < now() - @stuck_after::interval)) AS jobless`

// Overdue returns the sending notices that are past their deadline, and the pending
// notices whose job has been running for longer than stuckAfter.
func (l *Ledger) Overdue(ctx context.Context, stuckAfter time.Duration, limit int) ([]Stray, error) {
	rows, _ := l.pool.Query(ctx, `
		(SELECT `+strayColumns+` FROM sendonce.notice n LEFT JOIN LATERAL (SELECT * FROM sendonce.river_job WHERE id = n.job_id OFFSET 0) j ON true
			WHERE n.state = 'sending' AND n.due_at <= now() LIMIT @limit)
		UNION ALL
		(SELECT `+strayColumns+` FROM sendonce.river_job j, LATERAL (SELECT * FROM sendonce.notice WHERE id = j.args ->> 'notice_id' OFFSET 0) n
			WHERE j.state = 'running' AND j.attempted_at < now() - @stuck_after::interval AND n.job_id = j.id AND n.state = 'pending' LIMIT @limit)`,
		pgx.NamedArgs{"stuck_after": stuckAfter, "limit": limit})
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Stray])
}

// JobCanceled reports whether an operator cancelled the notice's job in River UI.
func (l *Ledger) JobCanceled(ctx context.Context, id string) (canceled bool, err error) {
	err = l.pool.QueryRow(ctx, `SELECT coalesce(j.metadata ? 'cancel_attempted_at', n.job_canceled)
		FROM sendonce.notice n LEFT JOIN sendonce.river_job j ON j.id = n.job_id WHERE n.id = $1`, id).Scan(&canceled)
	return canceled, err
}

// Scan is a walk over the pending notices, in order of arrival.
type Scan struct {
	// After is where the walk stands: zero at the start.
	After       int64
	Limit       int
	StuckAfter  time.Duration
	ExpireAfter time.Duration
}

// ScanPending looks at the next scan.Limit pending notices and returns those that are
// expired or have no live job, with where to go on: zero once the walk is complete.
func (l *Ledger) ScanPending(ctx context.Context, scan Scan) (strays []Stray, next int64, err error) {
	args := pgx.NamedArgs{"after": scan.After, "limit": scan.Limit, "stuck_after": scan.StuckAfter, "expire_after": scan.ExpireAfter}
	const page = `FROM sendonce.notice WHERE state = 'pending' AND seq > @after ORDER BY seq`
	batch := &pgx.Batch{}
	batch.Queue(byKey)
	// The end is read first. Notices only leave meanwhile, so the page reaches at least that far.
	batch.Queue(`SELECT coalesce((SELECT seq `+page+` OFFSET @limit::integer - 1 LIMIT 1), 0)`, args).
		QueryRow(func(row pgx.Row) error { return row.Scan(&next) })
	batch.Queue(`SELECT id, job_id, canceled, jobless FROM (
			SELECT `+strayColumns+`, n.expiry
			FROM (SELECT id, job_id, job_canceled, coalesce(expires_at, fresh_from + @expire_after::interval) AS expiry `+page+` LIMIT @limit) n
			LEFT JOIN sendonce.river_job j ON j.id = n.job_id
		) seen WHERE canceled OR jobless OR expiry <= now()`, args).Query(func(rows pgx.Rows) (err error) {
		strays, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Stray])
		return err
	})
	err = l.send(ctx, batch)
	return strays, next, err
}
