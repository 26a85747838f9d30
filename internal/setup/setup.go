// Package setup makes from the settings the parts that the service, the commands and the doctor all need. It runs nothing.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/migrations"
)

// OpenLedger connects, and refuses a database that is unsupported or needs migrating. The caller closes its Pool.
func OpenLedger(ctx context.Context, settings config.Config) (*ledger.Ledger, error) {
	pool, err := postgres.Open(ctx, settings.DatabaseURL, postgres.Options{Pooled: settings.PollOnly})
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	return checkedLedger(ctx, pool, settings)
}

// OpenLedgerBeside is OpenLedger for the database of another program's pool.
func OpenLedgerBeside(ctx context.Context, theirs *pgxpool.Pool, settings config.Config) (*ledger.Ledger, error) {
	pool, err := postgres.OpenBeside(ctx, theirs, postgres.Options{Pooled: settings.PollOnly})
	if err != nil {
		return nil, err
	}
	return checkedLedger(ctx, pool, settings)
}

func checkedLedger(ctx context.Context, pool *pgxpool.Pool, settings config.Config) (*ledger.Ledger, error) {
	book := ledger.New(pool, timing(settings))
	err := migrations.Check(ctx, pool)
	if err == nil {
		err = customer.Of(book).CheckKey(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return book, nil
}

// AsServed returns the ledger with the service's own value for each setting of its timing that env leaves out,
// so that a command keeps the service's rules in a shell that has only DATABASE_URL.
func AsServed(ctx context.Context, book *ledger.Ledger, env []string) (*ledger.Ledger, error) {
	served, err := installation.Of(book).Rules(ctx)
	if err != nil || served == nil {
		return book, err
	}
	lacks := func(name string) bool {
		return !slices.ContainsFunc(env, func(entry string) bool {
			value, named := strings.CutPrefix(entry, name+"=")
			return named && strings.Trim(value, `"' `) != ""
		})
	}
	timing := book.Timing()
	if lacks("SENDONCE_SETTLE") {
		timing.Settle = cmp.Or(served.Settle, timing.Settle)
	}
	if lacks("SENDONCE_EXPIRE_AFTER") {
		timing.ExpireAfter = cmp.Or(served.ExpireAfter, timing.ExpireAfter)
	}
	if lacks("SENDONCE_AUTO_RESENDS") {
		timing.AutoResends = served.AutoResends
	}
	return ledger.New(book.Pool(), timing), nil
}

func timing(settings config.Config) lifecycle.Timing {
	if len(settings.OnlyTo) > 0 {
		settings.CustomerLimit, settings.SameTextLimit = 0, 0 // Only testers get messages.
	}
	return lifecycle.Timing{
		Attempts:       settings.Attempts,
		AttemptTimeout: settings.AttemptTimeout,
		ReconcileEvery: settings.ReconcileEvery,
		Settle:         settings.Settle,
		ExpireAfter:    settings.ExpireAfter,
		AutoResends:    settings.AutoResends,
		CustomerLimit:  settings.CustomerLimit,
		SameTextLimit:  settings.SameTextLimit,
	}
}

// Rules picks the settings on which a promise to a customer depends.
func Rules(settings config.Config) installation.Rules {
	return installation.Rules{
		QuietHours: settings.QuietHours, TimeZone: settings.TimeZone, Countries: settings.Countries, OnlyTo: settings.OnlyTo,
		ExpireAfter: settings.ExpireAfter, Settle: settings.Settle, AutoResends: settings.AutoResends, Mailing: slices.Sorted(maps.Keys(mailSenders(settings))),
	}
}

// WebhookFeatures lists the kinds of event that the settings ask for.
func WebhookFeatures(settings config.Config) (features []installation.Feature) {
	if settings.WebhookURL == "" {
		return nil
	}
	if len(settings.WebhookEvents) == 0 {
		return []installation.Feature{installation.FeatureWebhooks}
	}
	byEvent := map[string]installation.Feature{"notice": installation.FeatureWebhooks, "outbox": installation.FeatureOutboxWebhooks, "reply": installation.FeatureReplyWebhooks}
	for _, event := range settings.WebhookEvents {
		features = append(features, byEvent[event])
	}
	return features
}
