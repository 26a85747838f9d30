package readback

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

const routeHolds = `(SELECT jsonb_object_agg(route, cause ORDER BY seen_at) FROM sendonce.hold)`

// Story is all that the ledger knows of one customer's notice.
type Story struct {
	// Records is the original and its successors, each with its history.
	Records []Record
	// Suspended is as in lifecycle.Chain.
	Suspended bool
	// Holds says, by route, why a process holds it back. The causes are for people.
	Holds map[string]string
	// BrandPaused is set if an operator has paused the notices' brand by name.
	BrandPaused bool
	// Stopped is set while no replica that sends is running.
	Stopped bool
	// Rules is nil if the service has never started.
	Rules *installation.Rules
}

// Story reads the story that the notice is part of, or returns ledger.ErrNotFound.
func (rd Reader) Story(ctx context.Context, id string) (Story, error) {
	if !postgres.Storable(id) {
		return Story{}, ledger.ErrNotFound
	}
	var story Story
	args := pgx.NamedArgs{"original": lifecycle.OriginalID(id), "suspension": lifecycle.Suspension}
	batch := postgres.KeyedBatch()
	rd.queueRecords(batch, &story.Records, true, ledger.WholeChain, args)
	batch.Queue(ledger.SuspendedSQL+`, `+routeHolds+`, `+installation.NoneWorks+`,
		EXISTS (SELECT FROM sendonce.notice n WHERE n.id = @original AND n.brand = ANY(`+ledger.PausedBrands+`))`, args).
		QueryRow(func(row pgx.Row) error {
			return row.Scan(&story.Suspended, &story.Holds, &story.Stopped, &story.BrandPaused)
		})
	installation.QueueRules(batch, &story.Rules)
	if err := rd.pool.SendBatch(ctx, batch).Close(); err != nil {
		return Story{}, err
	}
	if !slices.ContainsFunc(story.Records, func(r Record) bool { return r.ID == id }) {
		return Story{}, ledger.ErrNotFound
	}
	return story, nil
}
