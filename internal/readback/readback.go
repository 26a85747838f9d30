// Package readback reads notices as people and order services see them: one by one, in lists, and as a customer's story.
package readback

import (
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
)

// Reader reads a ledger, and changes nothing.
type Reader struct {
	ledger *ledger.Ledger
	pool   *pgxpool.Pool
}

// Of returns the reader of that ledger.
func Of(book *ledger.Ledger) Reader { return Reader{book, book.Pool()} }
