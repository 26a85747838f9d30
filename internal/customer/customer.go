// Package customer stores what customers have said, and what was done at their wish: replies, opt-outs and erasure.
// Package optout has the rules.
package customer

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/postgres"
)

// Store is the customers' side of a ledger's database.
type Store struct {
	// Reader reads the replies that are heard.
	Reader optout.Reader

	ledger *ledger.Ledger
	pool   *pgxpool.Pool
}

// Of returns the store beside that ledger. It costs nothing to make, and its Reader knows only the words that we ship.
func Of(book *ledger.Ledger) Store { return Store{ledger: book, pool: book.Pool()} }

// ErrKeyLost means that the opt-outs cannot be read. A constraint keeps the key, so only a partial restore can lose it.
var ErrKeyLost = errors.New("the key in sendonce.opt_out_key is not the one that made the stored opt-outs, so no number can be checked: " +
	`see "The key" in docs/integrate/replies.md`)

// CheckKey returns ErrKeyLost unless the key made every stored opt-out.
func (s Store) CheckKey(ctx context.Context) error {
	var lost bool
	// Each digest starts with its key's mark, so if the lowest and the highest have the right mark, all do.
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM (
			(SELECT key_mark FROM sendonce.opt_out_word ORDER BY digest LIMIT 1) UNION ALL (SELECT key_mark FROM sendonce.opt_out_word ORDER BY digest DESC LIMIT 1)
		) ends WHERE key_mark NOT IN (SELECT mark FROM sendonce.opt_out_key))`).Scan(&lost)
	if err == nil && lost {
		return ErrKeyLost
	}
	return err
}

// change is a transaction that writes words or replies. Only one runs at a time, so the order of its words is the order of their commits.
type change struct {
	pgx.Tx
	uses optout.Uses
	// stamp has the times of a word that is said now.
	stamp optout.Word
	// stopped collects the numbers that may have been opted out.
	stopped []string
}

// beginChange takes the lock, and makes a new key if the old one was deleted while no opt-out needed it.
// The timeouts free the lock of a process that froze, which would keep every STOP from being stored.
const beginChange = `BEGIN ISOLATION LEVEL READ COMMITTED;` + postgres.Durable + `;` + postgres.ByKey + `; SET LOCAL lock_timeout = '10s';
	SET LOCAL idle_in_transaction_session_timeout = '30s';
	SELECT pg_advisory_xact_lock('sendonce.opt_out_word'::regclass::oid::integer, 0);
	INSERT INTO sendonce.opt_out_key (sole) SELECT true WHERE NOT EXISTS (SELECT FROM sendonce.opt_out_key)`

// change commits what write does, and then closes the pending notices that its words forbid. It returns how many those were.
func (s Store) change(ctx context.Context, by string, write func(*change) error) (closed int, err error) {
	var waiting []string
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: beginChange}, func(tx pgx.Tx) (err error) {
		c := &change{Tx: tx}
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp(), `+allUses).Scan(&c.stamp.At, &c.uses); err != nil {
			return err
		}
		c.stamp.Said, c.stamp.Since = c.stamp.At, c.stamp.At
		if err := write(c); err != nil || len(c.stopped) == 0 {
			return err
		}
		waiting, err = Interrupt(ctx, tx, c.stopped)
		return err
	})
	if err != nil {
		return 0, err
	}
	return s.stopOptedOut(ctx, waiting, by)
}
