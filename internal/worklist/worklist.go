// Package worklist finds the notices that the reconciler must look at.
package worklist

import (
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
)

// List is what is due in a ledger.
type List struct {
	ledger *ledger.Ledger
	pool   *pgxpool.Pool
}

// Of returns the worklist of that ledger.
func Of(book *ledger.Ledger) List { return List{book, book.Pool()} }
