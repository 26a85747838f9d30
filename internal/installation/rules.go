package installation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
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

	// DailyLimits has the brands that have one. Only the SQL of daily.go reads it, replica by replica.
	DailyLimits map[string]int `json:"daily_limits,omitempty"`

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

// Rules returns those of the running service, or else those that it last ran with, or nil if it never has.
func (s Store) Rules(ctx context.Context) (*Rules, error) { return read(ctx, s, QueueRules) }

// QueueRules adds the read of Rules to a batch.
func QueueRules(batch *pgx.Batch, into **Rules) {
	batch.Queue(`SELECT jsonb_agg(rules ORDER BY started_at) FROM sendonce.replica
		WHERE rules IS NOT NULL AND working = EXISTS (SELECT FROM sendonce.replica WHERE working AND rules IS NOT NULL)`).QueryRow(func(row pgx.Row) error {
		var published []Rules
		err := row.Scan(&published)
		*into = mergeRules(published)
		return err
	})
}

// mergeRules returns the newest replica's rules with the brands and routes of all replicas, since a notice reaches the replica that can serve it.
func mergeRules(published []Rules) *Rules {
	if len(published) == 0 {
		return nil
	}
	merged := published[len(published)-1]
	merged.Brands, merged.Routes, merged.Mailing = map[string][]string{}, map[string]RouteRules{}, nil
	for _, rules := range published {
		maps.Copy(merged.Brands, rules.Brands)
		maps.Copy(merged.Routes, rules.Routes)
		merged.Mailing = append(merged.Mailing, rules.Mailing...)
	}
	slices.Sort(merged.Mailing)
	merged.Mailing = slices.Compact(merged.Mailing)
	return &merged
}

// Brand is a brand that the running service knows.
type Brand struct {
	Name   string   `json:"name"`
	Routes []string `json:"routes"`
}

// Brands returns the brands that any replica knows, by name.
func (s Store) Brands(ctx context.Context) ([]Brand, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, routes FROM sendonce.brand ORDER BY name`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Brand])
}
