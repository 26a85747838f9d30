package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Repliers returns those of the E.164 numbers that have sent a reply which is not yet erased.
func (l *Ledger) Repliers(ctx context.Context, numbers []string) ([]string, error) {
	var owners, forms []string
	for _, number := range numbers {
		for _, form := range spellings(number) {
			owners, forms = append(owners, number), append(forms, form)
		}
	}
	rows, _ := l.pool.Query(ctx, `SELECT DISTINCT owner FROM unnest($1::text[], $2::text[]) AS given (owner, form),
		LATERAL (SELECT FROM sendonce.reply WHERE number = form AND body IS NOT NULL LIMIT 1) found ORDER BY owner`, owners, forms)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
