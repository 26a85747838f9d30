package enqueue

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

// SQLQuerier is satisfied by *sql.Tx, with any Postgres driver. A *sql.DB or a *sql.Conn satisfies it too, and commits at once.
type SQLQuerier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// SQLTx is Tx for a shop on database/sql.
func SQLTx(ctx context.Context, tx SQLQuerier, n notice.Notice) (Result, error) {
	return offerOne(ctx, onSQL(tx), n)
}

// ManySQLTx is ManyTx for a shop on database/sql.
func ManySQLTx(ctx context.Context, tx SQLQuerier, notices []notice.Notice) ([]Result, error) {
	return offerMany(ctx, onSQL(tx), notices)
}

func onSQL(tx SQLQuerier) intake.Query {
	return func(ctx context.Context, statement, argument string) (results []intake.Result, err error) {
		rows, err := tx.QueryContext(ctx, statement, argument)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		for rows.Next() {
			var result intake.Result
			if err := rows.Scan(&result.ID, &result.Status, &result.Problem); err != nil {
				return nil, err
			}
			results = append(results, result)
		}
		return results, rows.Err()
	}
}
