package lookup

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/postgres"
)

// CanaryOwner stands for the owner of a canary's message, and starts each canary's id. No notice's id starts with a tilde.
const CanaryOwner = "~canary"

// CanaryText starts the text of each canary.
const CanaryText = "sendonce log check "

// canariesPerSettle bounds what the canary can cost an account.
const canariesPerSettle = 2

// Canary is a text to the shop's own number, sent to be a control.
type Canary struct {
	ID       string
	To       string
	PostedAt time.Time
	// MessageID is empty until a receipt comes.
	MessageID string
}

// IsCanary reports whether an id that a key was derived from is a canary's.
func IsCanary(id string) bool { return strings.HasPrefix(id, CanaryOwner) }

// Text differs for each canary, so that a lookup can tell them apart.
func (c Canary) Text() string {
	return CanaryText + strings.TrimPrefix(c.ID, CanaryOwner+"-") + ". No reply is needed."
}

const canaryColumns = `id, recipient, posted_at, coalesce(message, '')`

// Canaries returns the last few canaries that the account has posted since then to numbers with that prefix, newest first.
func (k Known) Canaries(ctx context.Context, contract gateway.Contract, prefix string, since time.Time) ([]Canary, error) {
	rows, _ := k.pool.Query(ctx, `SELECT `+canaryColumns+` FROM sendonce.canary
		WHERE gateway = $1 AND account = $2 AND starts_with(recipient, $3) AND posted_at >= $4 ORDER BY posted_at DESC LIMIT 3`,
		contract.Name, contract.Account, prefix, since)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Canary])
}

// ClaimCanary records a canary that the caller then posts. It returns none if one has gone to
// that number since the time given, or if the account has had its share for this settle time.
func (k Known) ClaimCanary(ctx context.Context, contract gateway.Contract, to string, since time.Time) (claimed []Canary, err error) {
	batch := postgres.Durably()
	// Many notices, in several replicas, ask at the same moment.
	batch.Queue(`SELECT pg_advisory_xact_lock('sendonce.canary'::regclass::oid::integer, 0)`)
	batch.Queue(`INSERT INTO sendonce.canary (id, gateway, account, recipient, posted_at) SELECT $1, $2, $3, $4, clock_timestamp()
		WHERE (SELECT count(*) FROM sendonce.canary WHERE gateway = $2 AND account = $3 AND posted_at > now() - $6::interval) < $7
			AND NOT EXISTS (SELECT FROM sendonce.canary WHERE gateway = $2 AND account = $3 AND recipient = $4 AND posted_at >= $5)
		RETURNING `+canaryColumns,
		CanaryOwner+"-"+rand.Text()[:10], contract.Name, contract.Account, to, since, k.ledger.Timing().Settle, canariesPerSettle,
	).Query(func(rows pgx.Rows) (err error) {
		claimed, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Canary])
		return err
	})
	if err := k.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	return claimed, nil
}

// NoteCanaryMessage stores a canary's receipt, so that no audit takes its message for a stray one.
func (k Known) NoteCanaryMessage(ctx context.Context, id, messageID string) error {
	_, err := k.pool.Exec(ctx, `UPDATE sendonce.canary SET message = $2 WHERE id = $1 AND message IS NULL`, postgres.Clean(id), postgres.Clean(messageID))
	return err
}
