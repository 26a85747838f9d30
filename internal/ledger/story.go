package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// Rules are the settings on which a promise to a customer depends. They are stored as JSON.
type Rules struct {
	QuietHours  string        `json:"quiet_hours"`
	TimeZone    string        `json:"time_zone"`
	Countries   []string      `json:"countries"`
	OnlyTo      []string      `json:"only_to"`
	ExpireAfter time.Duration `json:"expire_after"`
	Settle      time.Duration `json:"settle"`
	AutoResends int           `json:"auto_resends"`
	// Mailing names the brands that have a mail server and an address to send from.
	Mailing []string `json:"mailing"`

	// Routes and each brand's route names are empty where they are not known.
	Brands map[string][]string   `json:"brands"`
	Routes map[string]RouteRules `json:"routes"`
}

// RouteRules are the part of Rules that differs by route.
type RouteRules struct {
	Gateway     string        `json:"gateway"`
	Account     string        `json:"account"`
	KeyLifetime time.Duration `json:"key_lifetime"`
	Countries   []string      `json:"countries"`
}

const routeHolds = `(SELECT jsonb_object_agg(coalesce(route, 'default'), detail ORDER BY seen_at) FROM sendonce.heartbeat WHERE ` + liveHold + `)`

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
	// Rules is nil if the service has never started.
	Rules *Rules
}

// Story reads the story that the notice is part of, or returns ErrNotFound.
func (l *Ledger) Story(ctx context.Context, id string) (Story, error) {
	if !postgres.Storable(id) {
		return Story{}, ErrNotFound
	}
	var story Story
	args := pgx.NamedArgs{"original": lifecycle.OriginalID(id), "suspension": lifecycle.Suspension}
	batch := byKey()
	l.queueRecords(batch, &story.Records, true, wholeChain, args)
	batch.Queue(suspendedSQL+`, `+publishedRules+`, `+routeHolds+`,
		EXISTS (SELECT FROM sendonce.notice n WHERE n.id = @original AND n.brand = ANY(`+pausedBrands+`))`, args).
		QueryRow(func(row pgx.Row) error {
			var published []Rules
			err := row.Scan(&story.Suspended, &published, &story.Holds, &story.BrandPaused)
			story.Rules = mergeRules(published)
			return err
		})
	if err := l.send(ctx, batch); err != nil {
		return Story{}, err
	}
	if !slices.ContainsFunc(story.Records, func(r Record) bool { return r.ID == id }) {
		return Story{}, ErrNotFound
	}
	return story, nil
}
