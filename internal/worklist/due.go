package worklist

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// This file finds the notices that are due for a look by the reconciler. A claim puts the next look off by a lease,
// so that passes which overlap share the work. It changes no version.

// Accounts selects notices by the account that posted them. The zero value selects all.
type Accounts struct {
	// Names holds what AccountName returns.
	Names []string
	// Only selects those accounts. Without it, all others are selected.
	Only bool
}

const ofAccounts = `coalesce(gateway || ' ' || account = ANY(@names), false) = @only`

// AccountName tells an account from those of every gateway.
func AccountName(contract gateway.Contract) string { return contract.Name + " " + contract.Account }

// The rows are sorted before they are joined, so that a limit spares the joins.
const (
	dueDoubts = `FROM (SELECT seq, twin FROM sendonce.doubt WHERE due_at <= now() ORDER BY due_at OFFSET 0) due, LATERAL (
		SELECT FROM sendonce.open o LEFT JOIN sendonce.poster p ON p.id = o.poster WHERE o.seq = due.seq AND o.state = 'unconfirmed' AND ` + ofAccounts + ` OFFSET 0) n LIMIT @limit`
	dueFollowUps = `FROM (SELECT seq, due_at FROM sendonce.follow_up WHERE task = @task AND due_at <= now() + @within::interval ORDER BY due_at OFFSET 0) due, LATERAL (
		SELECT * FROM sendonce.closed WHERE seq = due.seq AND ` + ofAccounts + ` OFFSET 0) n LIMIT @limit`
)

// DueUnconfirmed reads up to limit unconfirmed texts that are due for a lookup. It claims none.
func (w List) DueUnconfirmed(ctx context.Context, from Accounts, limit int) ([]*lifecycle.Entry, error) {
	return w.ledger.Select(ctx, ledger.AtSeqs(`SELECT due.seq `+dueDoubts), pgx.NamedArgs{"names": from.Names, "only": from.Only, "limit": limit})
}

// ClaimUnconfirmed claims up to limit unconfirmed texts that are due for a lookup.
func (w List) ClaimUnconfirmed(ctx context.Context, from Accounts, limit int, lease time.Duration) ([]*lifecycle.Entry, error) {
	return w.claim(ctx, `doubt`, `twin = ANY(ARRAY(SELECT due.twin `+dueDoubts+`))`, pgx.NamedArgs{"names": from.Names, "only": from.Only, "limit": limit, "lease": lease})
}

// ClaimFollowUps claims up to limit closed notices that are due for that task.
func (w List) ClaimFollowUps(ctx context.Context, task lifecycle.Task, from Accounts, limit int, lease time.Duration) ([]*lifecycle.Entry, error) {
	return w.claim(ctx, `follow_up`, `seq = ANY(ARRAY(SELECT due.seq `+dueFollowUps+`))`,
		pgx.NamedArgs{"task": task, "within": time.Duration(0), "names": from.Names, "only": from.Only, "limit": limit, "lease": lease})
}

// claim leases the due rows that meet the condition, and reaches them by their keys.
// IS TRUE keeps the planner from using an index on due_at, which would read every due row.
func (w List) claim(ctx context.Context, table, which string, args pgx.NamedArgs) ([]*lifecycle.Entry, error) {
	seqs, err := postgres.Collect(ctx, w.pool, postgres.PlanByKey, pgx.RowTo[int64], `UPDATE sendonce.`+table+` SET due_at = now() + @lease::interval WHERE ctid = ANY(ARRAY(
		SELECT ctid FROM sendonce.`+table+` WHERE (due_at <= now()) IS TRUE AND `+which+` FOR UPDATE SKIP LOCKED)) RETURNING seq`, args)
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	return w.ledger.Select(ctx, ledger.Where(`n.seq = ANY($1) AND n.state <> 'sending' AND n.due_at IS NOT NULL`), seqs)
}

// Poll is a message whose last status or whose price is not known yet.
type Poll struct {
	MessageID string
	PostedAt  time.Time
	// Due is false if its time has not quite come.
	Due bool
}

// Polls returns up to limit polls that are due now or within that time, the most overdue first. It claims none.
func (w List) Polls(ctx context.Context, from Accounts, within time.Duration, limit int) ([]Poll, error) {
	return postgres.Collect(ctx, w.pool, postgres.PlanByKey, pgx.RowToStructByPos[Poll], `SELECT n.message_id, coalesce(n.first_post_at, n.created_at), due.due_at <= now() `+dueFollowUps,
		pgx.NamedArgs{"task": lifecycle.Poll, "names": from.Names, "only": from.Only, "within": within, "limit": limit})
}

// ClaimPolls claims those of the messages whose poll is still due.
func (w List) ClaimPolls(ctx context.Context, messageIDs []string, lease time.Duration) ([]*lifecycle.Entry, error) {
	return w.claim(ctx, `follow_up`, `(task = 'poll') IS TRUE AND seq = ANY(ARRAY(SELECT seq FROM sendonce.outcome WHERE message_id = ANY(@ids)))`,
		pgx.NamedArgs{"ids": messageIDs, "lease": lease})
}

// Unsettled reads the notices that own one of the messages, and lack its last status or its price.
func (w List) Unsettled(ctx context.Context, messageIDs []string) ([]*lifecycle.Entry, error) {
	return w.ledger.Select(ctx, ledger.AtSeqs(`SELECT seq FROM sendonce.outcome WHERE message_id = ANY($1) AND (state = 'accepted' OR price IS NULL)`), messageIDs)
}
