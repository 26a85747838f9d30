package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// ErrKeyLost means that the opt-outs can be neither read nor changed. Texts wait meanwhile.
var ErrKeyLost = errors.New("the key to the opt-outs is lost or changed, so no number can be checked and texts wait; " +
	"restore the table sendonce.opt_out_key from a backup")

// soundKey is read once for a whole statement. It is NULL if the key is lost.
const soundKey = `(SELECT sendonce.sound_key())`

// optOutsOf is lifecycle.OptOuts for a notice n. It costs one digest and one probe of an index.
const optOutsOf = `CASE WHEN n.recipient IS NULL THEN NULL WHEN ` + soundKey + ` IS NULL THEN '{` + lifecycle.KeyLost + `}'::text[]
	ELSE (SELECT array_agg(o.route) FROM sendonce.standing_opt_out o
		WHERE o.digest = sendonce.number_digest(` + soundKey + `, n.recipient) AND o.brand = ` + brandOf + `) END`

// OptOutSource says how an opt-out became known.
type OptOutSource string

// The sources of opt-outs.
const (
	OptOutByReply    OptOutSource = "reply"
	OptOutByOperator OptOutSource = "operator"
	OptOutByImport   OptOutSource = "import"
	// OptOutByGateway was learnt from a refusal. The route that refused is still asked.
	OptOutByGateway OptOutSource = "gateway"
)

// OptOut says since when and why a brand may not text a number.
type OptOut struct {
	Phone  string       `json:"phone"`
	Brand  string       `json:"brand"`
	Since  time.Time    `json:"since"`
	Source OptOutSource `json:"source" enum:"reply,operator,import,gateway"`
	By     string       `json:"by,omitempty" doc:"Who added or imported it."`
	Route  string       `json:"route,omitempty" doc:"With the source gateway, the route that refused a text. That route alone is still asked."`
}

// Why says in a few words how the opt-out came about.
func (o OptOut) Why() string {
	switch o.Source {
	case OptOutByReply:
		return "the customer replied STOP"
	case OptOutByGateway:
		return "the gateway of the route " + o.Route + " refused a text, because the customer had replied STOP"
	case OptOutByImport:
		return "it was imported by " + o.By
	default:
		return "it was added by " + o.By
	}
}

// OptOuts returns an E.164 number's opt-outs, at most one for each brand, by brand. With no brands it looks at all.
func (l *Ledger) OptOuts(ctx context.Context, number string, brands ...string) (found []OptOut, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT DISTINCT ON (brand) $1::text, brand, since, source, author, coalesce(nullif(route, '*'), '') FROM sendonce.standing_opt_out
		WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND (coalesce(cardinality($2::text[]), 0) = 0 OR brand = ANY($2))
		ORDER BY brand, route <> '*', since`, number, brands).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowToStructByPos[OptOut])
		return err
	})
	if err := l.send(ctx, batch); err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Since = found[i].Since.UTC()
	}
	return found, nil
}

// OptedOutAmong returns those of the E.164 numbers that some brand may not text.
func (l *Ledger) OptedOutAmong(ctx context.Context, numbers []string) (found []string, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT number FROM unnest($1::text[]) AS number, LATERAL (SELECT FROM sendonce.standing_opt_out
		WHERE digest = sendonce.number_digest(`+soundKey+`, number) LIMIT 1) found ORDER BY number`, numbers).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	err = l.send(ctx, batch)
	return found, err
}

// Lift is the end of an opt-out.
type Lift struct {
	Brand string
	At    time.Time
	// By is the operator. It is empty for the customer's own START.
	By string
}

// Lifts returns, for each brand that may text an E.164 number again, the last word that allowed it.
func (l *Ledger) Lifts(ctx context.Context, number string) (found []Lift, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT DISTINCT ON (brand) brand, since, author FROM sendonce.opt_out lift
		WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND NOT stops
			AND EXISTS (SELECT FROM sendonce.opt_out o WHERE o.digest = lift.digest AND o.brand = lift.brand AND o.stops)
			AND NOT EXISTS (SELECT FROM sendonce.standing_opt_out o WHERE o.digest = lift.digest AND o.brand = lift.brand)
		ORDER BY brand, at DESC`, number).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Lift])
		return err
	})
	err = l.send(ctx, batch)
	return found, err
}

// OptOutCounts returns how many numbers each brand may not text. It reads every opt-out.
func (l *Ledger) OptOutCounts(ctx context.Context) (map[string]int64, error) {
	rows, _ := l.pool.Query(ctx, `SELECT brand, count(DISTINCT digest) FROM sendonce.standing_opt_out GROUP BY brand`)
	counts := map[string]int64{}
	var brand string
	var count int64
	_, err := pgx.ForEachRow(rows, []any{&brand, &count}, func() error {
		counts[brand] = count
		return nil
	})
	return counts, err
}

// CheckOptOutKey returns ErrKeyLost unless the key is the one that made every stored opt-out.
func (l *Ledger) CheckOptOutKey(ctx context.Context) error {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	return l.send(ctx, batch)
}

func queueKeyCheck(batch *pgx.Batch) {
	batch.Queue(`SELECT sendonce.sound_key() IS NULL`).QueryRow(func(row pgx.Row) error {
		var lost bool
		if err := row.Scan(&lost); err != nil || !lost {
			return err
		}
		return ErrKeyLost
	})
}

// NewOptOut is an opt-out to add. Number is in E.164, and a zero Since is now.
type NewOptOut struct {
	Number, Brand string
	Since         time.Time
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
		SELECT sendonce.number_digest(` + soundKey + `, number) AS digest, brand COLLATE "C", least(since, now()) AS at
		FROM unnest(@numbers::text[], @brands::text[], @times::timestamptz[]) AS given (number, brand, since)) `

	countStandingSQL = givenOptOuts + `SELECT count(*), count(DISTINCT (digest, brand)) FROM given g
		WHERE EXISTS (SELECT FROM sendonce.standing_opt_out o WHERE o.digest = g.digest AND o.brand = g.brand AND o.route = '*')`

	// One that stands keeps its date and its author.
	addOptOutsSQL = givenOptOuts + `INSERT INTO sendonce.opt_out (digest, brand, stops, at, since, source, author)
		SELECT g.digest, g.brand, true, g.at, coalesce(o.since, g.at), coalesce(o.source, @source), coalesce(o.author, @by)
		FROM (SELECT digest, brand, max(at) AS at FROM given GROUP BY 1, 2) g
		LEFT JOIN sendonce.standing_opt_out o ON o.digest = g.digest AND o.brand = g.brand AND o.route = '*' AND o.message_id = '' ORDER BY 1, 2
		ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE
		SET at = excluded.at, since = excluded.since, source = excluded.source, author = excluded.author WHERE opt_out.at < excluded.at`
)

func (l *Ledger) addOptOuts(ctx context.Context, list []NewOptOut, source OptOutSource, by string) (OptOutsAdded, error) {
	numbers, brands, times := make([]string, len(list)), make([]string, len(list)), make([]*time.Time, len(list))
	for i, one := range list {
		numbers[i], brands[i], times[i] = one.Number, one.Brand, optional(one.Since)
	}
	args := pgx.NamedArgs{"numbers": numbers, "brands": brands, "times": times, "source": source, "by": clean(by)}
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
	err = l.send(ctx, batch)
	return lifted && err == nil, err
}

// LiftRefusal removes the opt-out that was learnt from the notice's route, if this route has since taken a text to the number.
// It is free for any other notice.
func (l *Ledger) LiftRefusal(ctx context.Context, e *lifecycle.Entry) error {
	if !e.OutlivedRefusal() {
		return nil
	}
	_, err := l.pool.Exec(ctx, `DELETE FROM sendonce.opt_out WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND route = $2 AND at < $3`,
		e.To, e.Route, e.LastPost)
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

// spellings returns the forms in which notices and replies may hold the numbers.
func spellings(numbers ...string) (forms []string) {
	anyGateway := gateway.Contract{RewrittenPrefixes: []string{"+52", "+54", "+55"}}
	for _, number := range numbers {
		for _, form := range anyGateway.Forms(number) {
			forms = append(forms, phone.Forms(form)...)
		}
	}
	return forms
}
