// Package report counts what the ledger holds: its status now, the last day's hours, and what was sent and paid for. It writes nothing.
package report

import (
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
)

// Reader reads one ledger's reports.
type Reader struct{ pool *pgxpool.Pool }

// Of returns the reader of that ledger. It holds no state, so it costs nothing to make.
func Of(book *ledger.Ledger) Reader { return Reader{book.Pool()} }
