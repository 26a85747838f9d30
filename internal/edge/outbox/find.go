package outbox

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/intake"
)

// maxSearched bounds the rows of one table that Find reads.
const maxSearched = 20_000

// Search says which rows Find returns.
type Search struct {
	// Stuck chooses the rows that have a problem, and otherwise those that wait.
	Stuck bool
	// Match is given each payload, which need not be JSON. Nil matches all.
	Match func(payload string) bool
	Limit int
}

// Find returns the oldest rows that match, and whether it has read every row that could.
// Like Summary, it leaves out a waiting row that only repeats a notice.
func (o *Outbox) Find(ctx context.Context, search Search) (found []Row, complete bool, err error) {
	complete = true
	counted := map[string]bool{}
	err = o.eachTable(ctx, func(in table) error {
		matches, whole, err := o.matching(ctx, in, search)
		if err != nil {
			return explain(err)
		}
		complete = complete && whole
		for _, match := range matches {
			var unheld Summary
			if !search.Stuck {
				if err := o.countWaiting(ctx, []row{{offer: intake.Read([]byte(match.Payload))}}, counted, &unheld); err != nil {
					return fmt.Errorf("the ledger: %w", err)
				}
			}
			if search.Stuck || unheld.Waiting > 0 {
				found = append(found, match)
			}
		}
		return nil
	})
	return found, complete, err
}

func (o *Outbox) matching(ctx context.Context, in table, search Search) (matches []Row, whole bool, err error) {
	most := maxSearched
	if search.Match == nil {
		most = search.Limit
	}
	whole = true
	read, err := o.eachRow(ctx, in, func(r Row) {
		if search.Match != nil && !search.Match(r.Payload) {
			return
		}
		if whole = len(matches) < search.Limit; whole {
			matches = append(matches, r)
		}
	}, `WHERE (problem IS NOT NULL) = $1 ORDER BY id LIMIT $2`, search.Stuck, most+1)
	return matches, whole && read <= int64(most), err
}

// All reads the whole outbox, and returns every row whose payload matches, stuck or not.
func (o *Outbox) All(ctx context.Context, match func(payload string) bool) (found []Row, err error) {
	err = o.eachTable(ctx, func(in table) error {
		_, err := o.eachRow(ctx, in, func(r Row) {
			if match(r.Payload) {
				found = append(found, r)
			}
		}, `ORDER BY id`)
		return explain(err)
	})
	return found, err
}

func (o *Outbox) eachRow(ctx context.Context, in table, visit func(Row), clauses string, args ...any) (read int64, err error) {
	rows, _ := o.pool.Query(ctx, `SELECT id, created_at, coalesce(problem, ''), `+payloadBytes+` FROM `+string(in)+` `+clauses, args...)
	r := Row{Table: string(in)}
	var payload []byte
	tag, err := pgx.ForEachRow(rows, []any{&r.ID, &r.CreatedAt, &r.Problem, &payload}, func() error {
		r.CreatedAt, r.Payload = r.CreatedAt.UTC(), string(payload)
		visit(r)
		return nil
	})
	return tag.RowsAffected(), err
}
