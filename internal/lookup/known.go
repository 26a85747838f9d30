package lookup

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Known is what a ledger knows of the gateways' messages.
type Known struct {
	ledger *ledger.Ledger
	pool   *pgxpool.Pool
}

// Of returns what that ledger knows.
func Of(book *ledger.Ledger) Known { return Known{book, book.Pool()} }

// Query describes the notice's message to a gateway's lookup.
func (k Known) Query(e *lifecycle.Entry) gateway.Query {
	id, sender := e.ID, e.Sender
	if e.MessageID != "" {
		sender = gateway.Sender{} // A known message is found by its id, whatever its sender.
	}
	return gateway.Query{
		Key: gateway.Key(id), To: e.To, Text: e.Text, FirstPost: e.FirstPost, LastPost: e.LastPost, Sender: sender, MessageID: e.MessageID,
		Owned: func(ctx context.Context, messageIDs []string) ([]string, error) {
			owners, err := k.Owners(ctx, messageIDs)
			var owned []string
			for messageID, owner := range owners {
				if owner != id {
					owned = append(owned, messageID)
				}
			}
			return owned, err
		},
	}
}

// Owners maps those of the message ids that the ledger knows to their notices' ids, or to CanaryOwner.
func (k Known) Owners(ctx context.Context, messageIDs []string) (map[string]string, error) {
	rows, _ := k.pool.Query(ctx, `SELECT message_id, id FROM sendonce.outcome c, LATERAL (SELECT id FROM sendonce.notice WHERE seq = c.seq OFFSET 0) n WHERE message_id = ANY($1)
		UNION ALL SELECT message, '`+CanaryOwner+`' FROM sendonce.canary WHERE message = ANY($1)`, messageIDs)
	owners := map[string]string{}
	var messageID, id string
	_, err := pgx.ForEachRow(rows, []any{&messageID, &id}, func() error {
		owners[messageID] = id
		return nil
	})
	return owners, err
}

// ToRecipients reads every notice that still holds one of those numbers, oldest first.
func (k Known) ToRecipients(ctx context.Context, numbers []string) ([]*lifecycle.Entry, error) {
	return k.ledger.Select(ctx, ledger.Where(`n.recipient = ANY($1) ORDER BY n.seq`), numbers)
}

// NearerTwins returns the twins of e that were posted, have no message, and were posted
// nearer than e to the time at which a matching message was created. The nearest is first.
func (k Known) NearerTwins(ctx context.Context, e *lifecycle.Entry, contract gateway.Contract, createdAt time.Time) ([]*lifecycle.Entry, error) {
	if createdAt.IsZero() {
		return nil, nil
	}
	if createdAt.Nanosecond() == 0 {
		// A log that gives whole seconds has cut off half a second on average.
		createdAt = createdAt.Add(time.Second / 2)
	}
	twins, err := k.ledger.Select(ctx, ledger.Where(`n.recipient = ANY($1) AND n.message_id IS NULL AND n.last_post_at IS NOT NULL AND n.id <> $2`), contract.Forms(e.To), e.ID)
	twins = slices.DeleteFunc(twins, func(twin *lifecycle.Entry) bool {
		return twin.MayResolveSent() != nil || !twin.PostedWith(contract) || twin.DistanceTo(createdAt) >= e.DistanceTo(createdAt) ||
			gateway.Fingerprint(twin.Text) != gateway.Fingerprint(e.Text)
	})
	slices.SortFunc(twins, func(a, b *lifecycle.Entry) int { return int(a.DistanceTo(createdAt) - b.DistanceTo(createdAt)) })
	return twins, err
}

// sentOnAccount selects, from the first few thousand notices that closed in that span and order, those that have a message on one
// account and can still be looked up. The cap keeps a silent account from reading all that a busy one has sent.
func sentOnAccount(span, order string) string {
	return `SELECT seq FROM (SELECT * FROM sendonce.closed WHERE NOT erased AND closed_at ` + span + ` ORDER BY closed_at ` + order + ` LIMIT 5000) n
		WHERE n.message_id IS NOT NULL AND n.gateway = @gateway AND (n.account = @account OR n.workspace = nullif(@workspace, ''))`
}

// Controls returns a few notices with a message that was begun late enough to be a control for e.
func (k Known) Controls(ctx context.Context, e *lifecycle.Entry, contract gateway.Contract) ([]*lifecycle.Entry, error) {
	const later = ` AND n.first_post_at >= @after AND left(n.recipient, length(@prefix)) = @prefix`
	// The three oldest are the likeliest to be listed. The newest is tried too, in case those three never will be.
	return k.ledger.Select(ctx, ledger.AtSeqs(`(`+sentOnAccount(`>= @after`, `ASC`)+later+` LIMIT 3) UNION ALL (`+sentOnAccount(`>= @after`, `DESC`)+later+` LIMIT 1)`), pgx.NamedArgs{
		"after": e.ControlAfter(), "gateway": contract.Name, "account": contract.Account, "workspace": contract.Workspace, "prefix": contract.ControlPrefix(e.To),
	})
}

// Witnesses returns the last few notices with a message from the settle time before e's last post.
// A purge that took e's message would have taken theirs too.
func (k Known) Witnesses(ctx context.Context, e *lifecycle.Entry, contract gateway.Contract) ([]*lifecycle.Entry, error) {
	const earlier = ` AND n.first_post_at BETWEEN @since AND @post LIMIT 4`
	// Most witnesses closed before e's post. In an outage all may have got their receipts after it, so that span is searched too.
	return k.ledger.Select(ctx, ledger.AtSeqs(`(`+sentOnAccount(`BETWEEN @since AND @post`, `DESC`)+earlier+`)
		UNION ALL (`+sentOnAccount(`BETWEEN @post AND @until`, `ASC`)+earlier+`) LIMIT 4`), pgx.NamedArgs{
		"since": e.LastPost.Add(-k.ledger.Timing().Settle), "post": e.LastPost, "until": e.SettlesAt(),
		"gateway": contract.Name, "account": contract.Account, "workspace": contract.Workspace,
	})
}
