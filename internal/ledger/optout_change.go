package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// NewOptOut is an opt-out to add. Number is in E.164, and a zero Since is now.
type NewOptOut struct {
	Number, Brand string
	Since         time.Time
	// Slack is how much later than Since it may have been said, as with a date that has no time. A START within it lifts nothing.
	Slack time.Duration
}

// OptOutsAdded says what became of opt-outs that were given to the ledger.
type OptOutsAdded struct {
	Added int `json:"added"`
	// Already counts those that stood before.
	Already int `json:"already"`
	// Outdated counts those that a START or an operator had lifted since their date.
	Outdated int `json:"outdated"`
	// Stopped counts the pending notices that were closed.
	Stopped int `json:"stopped"`
}

// Add adds another part's counts.
func (a *OptOutsAdded) Add(part OptOutsAdded) {
	*a = OptOutsAdded{a.Added + part.Added, a.Already + part.Already, a.Outdated + part.Outdated, a.Stopped + part.Stopped}
}

// AddOptOut stops every route of a brand from texting an E.164 number, and closes the notices that wait.
func (l *Ledger) AddOptOut(ctx context.Context, number, brand, by string) (OptOutsAdded, error) {
	return l.addOptOuts(ctx, []NewOptOut{{Number: number, Brand: brand}}, OptOutByOperator, by)
}

// ImportOptOuts is AddOptOut for a part of a list from another system. It commits once.
func (l *Ledger) ImportOptOuts(ctx context.Context, list []NewOptOut, by string) (OptOutsAdded, error) {
	return l.addOptOuts(ctx, list, OptOutByImport, by)
}

const (
	givenOptOuts = `WITH given AS (
		SELECT sendonce.number_digest(` + soundKey + `, number) AS digest, brand COLLATE "C", least(since, now()) AS since, least(since + slack, now()) AS at
		FROM unnest(@numbers::text[], @brands::text[], @times::timestamptz[], @slacks::interval[]) AS given (number, brand, since, slack)) `

	countStandingSQL = givenOptOuts + `SELECT count(*), count(DISTINCT (digest, brand)) FROM given g
		WHERE EXISTS (SELECT FROM sendonce.standing_opt_out o WHERE o.digest = g.digest AND o.brand = g.brand AND o.route = '*')`

	// One that stands keeps its date and its author.
	addOptOutsSQL = givenOptOuts + `INSERT INTO sendonce.opt_out (digest, brand, stops, at, since, source, author)
		SELECT g.digest, g.brand, true, g.at, coalesce(o.since, g.since), coalesce(o.source, @source), coalesce(o.author, @by)
		FROM (SELECT digest, brand, min(since) AS since, max(at) AS at FROM given GROUP BY 1, 2) g
		LEFT JOIN sendonce.standing_opt_out o ON o.digest = g.digest AND o.brand = g.brand AND o.route = '*' AND o.message_id = '' ORDER BY 1, 2
		ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE
		SET at = excluded.at, since = excluded.since, source = excluded.source, author = excluded.author WHERE opt_out.at < excluded.at`
)

func (l *Ledger) addOptOuts(ctx context.Context, list []NewOptOut, source OptOutSource, by string) (OptOutsAdded, error) {
	numbers, brands, times := make([]string, len(list)), make([]string, len(list)), make([]*time.Time, len(list))
	slacks := make([]time.Duration, len(list))
	for i, one := range list {
		numbers[i], brands[i], times[i], slacks[i] = one.Number, one.Brand, optional(one.Since), one.Slack
	}
	args := pgx.NamedArgs{"numbers": numbers, "brands": brands, "times": times, "slacks": slacks, "source": source, "by": clean(by)}
	var before, after struct{ rows, distinct int }
	batch := changingOptOuts()
	queueKeyCheck(batch)
	batch.Queue(countStandingSQL, args).QueryRow(func(row pgx.Row) error { return row.Scan(&before.rows, &before.distinct) })
	batch.Queue(addOptOutsSQL, args)
	batch.Queue(countStandingSQL, args).QueryRow(func(row pgx.Row) error { return row.Scan(&after.rows, &after.distinct) })
	stopped, err := l.changeOptOuts(ctx, batch, &numbers, by)
	if err != nil {
		return OptOutsAdded{}, err
	}
	added := max(after.distinct-before.distinct, 0)
	return OptOutsAdded{Added: added, Already: after.rows - added, Outdated: len(list) - after.rows, Stopped: stopped}, nil
}

// LiftOptOut lets a brand text an E.164 number again, and reports whether there was an opt-out to lift.
// A gateway that had a STOP goes on refusing until the customer sends it START.
func (l *Ledger) LiftOptOut(ctx context.Context, number, brand, by string) (lifted bool, err error) {
	batch := durably()
	queueKeyCheck(batch)
	batch.Queue(`INSERT INTO sendonce.opt_out (digest, brand, stops, at, since, source, author)
		SELECT digest, brand, false, greatest(now(), max(at) + interval '1 microsecond'), now(), 'operator', $3 FROM sendonce.standing_opt_out
		WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND brand = $2 GROUP BY 1, 2
		ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE SET at = excluded.at, since = excluded.since, author = excluded.author
		RETURNING true`, number, brand, clean(by)).Query(func(rows pgx.Rows) error {
		lifted = rows.Next()
		return nil
	})
	err = l.sendAfterKeywords(ctx, batch)
	return lifted && err == nil, err
}

// LiftRefusal removes the opt-out that was learnt from the notice's route, if this route has since taken a text to the number.
// A route that refused only after it had taken the text must deliver one. The time is the first post's, which may be the one
// that made the message. It is free for any other notice.
func (l *Ledger) LiftRefusal(ctx context.Context, e *lifecycle.Entry) error {
	if !e.OutlivedRefusal() {
		return nil
	}
	_, err := l.pool.Exec(ctx, `DELETE FROM sendonce.opt_out WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND route = $2 AND at < $3
		AND ($4 OR refused_late IS NOT TRUE)`, e.To, e.Route, e.FirstPost, e.State == notice.Delivered)
	return err
}

// changingOptOuts starts the batch for changeOptOuts. A key that is gone is made anew only if no opt-out depends on it.
func changingOptOuts() *pgx.Batch {
	batch := durably()
	batch.Queue(byKey)
	batch.Queue(`INSERT INTO sendonce.opt_out_key (sole) SELECT true
		WHERE NOT EXISTS (SELECT FROM sendonce.opt_out_key) AND NOT EXISTS (SELECT FROM sendonce.opt_out) ON CONFLICT DO NOTHING`)
	return batch
}

// The new version fails an attempt that read its notice before this commit, and would begin after it.
// The job is woken in case this process dies before it has closed the notice.
const interruptSQL = `WITH interrupted AS (
		UPDATE sendonce.notice SET version = version + 1 WHERE id = ANY(ARRAY(
			SELECT id FROM sendonce.notice n WHERE n.recipient = ANY($1) AND n.closed_at IS NULL AND n.by_email IS NULL
				AND '*' = ANY(` + optOutsOf + `) FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id, job_id, state
	), woken AS (SELECT * FROM interrupted WHERE state = 'pending'), jobs AS (` + runWokenJobs + `)
	SELECT id FROM woken`

// stopConcurrency lets the closures of a large import share statements.
const stopConcurrency = 20

// changeOptOuts commits a batch that may opt the numbers out, and then closes their pending notices. The batch may add to the numbers.
func (l *Ledger) changeOptOuts(ctx context.Context, batch *pgx.Batch, numbers *[]string, by string) (stopped int, err error) {
	var waiting []string
	err = pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
		if err := tx.SendBatch(ctx, batch).Close(); err != nil || len(*numbers) == 0 {
			return err
		}
		rows, _ := tx.Query(ctx, interruptSQL, spellings(*numbers...))
		waiting, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	if err != nil {
		return 0, err
	}
	closed := make([]bool, len(waiting))
	var stops errgroup.Group
	stops.SetLimit(stopConcurrency)
	for i, id := range waiting {
		stops.Go(func() error {
			e, err := l.Change(ctx, id, func(e *lifecycle.Entry) error {
				e.StopIfOptedOut(by)
				return nil
			})
			closed[i] = err == nil && e.Reason == notice.OptedOut
			if errors.Is(err, ErrLocked) {
				return nil // Its job will close it.
			}
			return err
		})
	}
	err = stops.Wait()
	return len(slices.DeleteFunc(closed, func(done bool) bool { return !done })), err
}
