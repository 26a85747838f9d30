package worklist

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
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

const strayColumns = `n.id, n.job_id, ` + rivertable.Canceled + ` AS canceled, ` + rivertable.Jobless + ` AS jobless`

// Overdue returns the sending notices that are past their deadline, and the pending
// notices whose job has been running for too long.
func (w List) Overdue(ctx context.Context, limit int) ([]Stray, error) {
	rows, _ := w.pool.Query(ctx, `
		(SELECT `+strayColumns+` FROM sendonce.in_doubt n `+rivertable.JoinJob+`
			WHERE n.state = 'sending' AND n.due_at <= now() LIMIT @limit)
		UNION ALL
		(SELECT `+strayColumns+` FROM `+rivertable.NoticesOfStuckJobs+` AND n.state = 'pending' LIMIT @limit)`,
		pgx.NamedArgs{"stuck_after": w.ledger.Timing().StuckAfter(), "limit": limit})
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Stray])
}

// Scan is a walk over the pending notices, in order of arrival.
type Scan struct {
	// After is where the walk stands: zero at the start.
	After int64
	Limit int
}

// ScanPending looks at the next scan.Limit pending notices and returns those that are
// expired, have no live job or share a parcel, with where to go on: zero once the walk is complete.
func (w List) ScanPending(ctx context.Context, scan Scan) (strays []Stray, next int64, err error) {
	args := pgx.NamedArgs{"after": scan.After, "limit": scan.Limit, "stuck_after": w.ledger.Timing().StuckAfter(), "expire_after": w.ledger.Timing().ExpireAfter}
	const page = `FROM sendonce.pending WHERE seq > @after ORDER BY seq`
	batch := postgres.KeyedBatch()
	// The end is read first. Notices only leave meanwhile, so the page reaches at least that far.
	batch.Queue(`SELECT coalesce((SELECT seq `+page+` OFFSET @limit::integer - 1 LIMIT 1), 0)`, args).
		QueryRow(func(row pgx.Row) error { return row.Scan(&next) })
	batch.Queue(`SELECT id, job_id, canceled, jobless FROM (
			SELECT `+strayColumns+`, n.expiry, `+ledger.InStory+` AS in_story
			FROM (SELECT seq, id, brand, parcel, recipient, email, job_id, job_canceled, coalesce(expires_at, fresh_from + @expire_after::interval) AS expiry `+page+` LIMIT @limit) n
			`+rivertable.JoinJob+`
		) seen WHERE canceled OR jobless OR in_story OR expiry <= now()`, args).Query(func(rows pgx.Rows) (err error) {
		strays, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Stray])
		return err
	})
	err = w.pool.SendBatch(ctx, batch).Close()
	return strays, next, err
}

// QuietWait is a group of pending notices that wait in one time zone for the same end of quiet hours.
type QuietWait struct {
	TimeZone string
	Until    time.Time
	// Numbers has sample recipients. With no TimeZone there is one from each area, because the zone may then follow from the number.
	Numbers []string
}

// QuietWaits lists the waits for quiet hours that have not ended.
func (w List) QuietWaits(ctx context.Context) ([]QuietWait, error) {
	rows, _ := w.pool.Query(ctx, `SELECT zone, ready_at, array_agg(sample) FROM (
			SELECT coalesce(time_zone, '') AS zone, ready_at, coalesce(min(recipient), '') AS sample FROM sendonce.pending
			WHERE ready_at > now() AND reason = 'quiet_hours'
			GROUP BY 1, 2, CASE WHEN time_zone IS NULL THEN left(recipient, 5) END
		) areas GROUP BY 1, 2`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[QuietWait])
}

// EndWait makes up to limit notices of that group due now, and returns how many. Their jobs apply the rules afresh.
func (w List) EndWait(ctx context.Context, wait QuietWait, limit int) (woken int, err error) {
	err = w.pool.QueryRow(ctx, `WITH woken AS (
			UPDATE sendonce.open SET ready_at = now(), version = version + 1 WHERE seq = ANY(ARRAY(
				SELECT seq FROM sendonce.open o WHERE state = 'pending' AND ready_at = $2 AND reason = 'quiet_hours'
					AND (SELECT coalesce(time_zone, '') FROM sendonce.notice WHERE seq = o.seq) = $1
				LIMIT $3 FOR UPDATE SKIP LOCKED))
			RETURNING job_id
		), jobs AS (`+rivertable.RunWokenJobs+`)
		SELECT count(*) FROM woken`, wait.TimeZone, wait.Until, limit).Scan(&woken)
	return woken, err
}
