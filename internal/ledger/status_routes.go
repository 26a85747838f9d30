package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// Health is how a route stands.
type Health string

// A route that is both paused and held is RoutePaused.
const (
	RouteWell   Health = "well"
	RouteHeld   Health = "held"
	RoutePaused Health = "paused"
)

// RouteStatus is a route that a brand uses, or that has notices in doubt.
type RouteStatus struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	// Cause is set if a process holds the route back. Since is when that began, or the pause.
	Cause string    `json:"cause,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Spared is set if the route is not well, and a route that is well serves all that it served.
	Spared bool `json:"spared"`
	// InDoubt counts its sending and unconfirmed notices, and Unconfirmed the latter alone.
	InDoubt     int64    `json:"in_doubt"`
	Unconfirmed int64    `json:"unconfirmed"`
	Brands      []string `json:"brands"`
	// Callbacks and CallbackOwed are as in Status.
	Callbacks    Trouble `json:"callbacks"`
	CallbackOwed bool    `json:"-"`
}

// BrandStatus is a brand that the service knows. A field that Status has too means the same, for this brand alone.
type BrandStatus struct {
	Name   string   `json:"name"`
	Routes []string `json:"routes"`
	// PausedAt is the brand's own pause.
	PausedAt *time.Time `json:"paused_at"`
	// Open counts its notices in each open state.
	Open map[notice.State]int64 `json:"open"`
	// Due and OldestDue leave out mails, and the notices that wait for a setting.
	Due       int64      `json:"due"`
	OldestDue *time.Time `json:"oldest_due"`
	// Awaited names the routes that can take the oldest due notice, and LastProgress is on those.
	// So one country's progress does not hide another's stall.
	Awaited      []string               `json:"-"`
	LastProgress *time.Time             `json:"last_progress"`
	Recent       map[notice.State]int64 `json:"recent"`
	LastDay      map[notice.State]int64 `json:"last_day"`
	// Replies counts those of the last Day.
	Replies ReplyCounts `json:"replies"`
	// Shopify is the brand's webhooks that we have refused since we took one.
	Shopify Trouble `json:"shopify"`
	// RecentMails counts the mails among Recent's accepted notices.
	RecentMails int64     `json:"-"`
	Failures    []Failure `json:"-"`
	Held        []Held    `json:"-"`

	oldestDueTo string
	progress    map[string]time.Time // By route.
}

// Lack counts the pending notices that wait for the same missing setting.
type Lack struct {
	// Brand is as it was offered, and Detail is empty if the brand itself is what the settings lack.
	Brand  string `json:"brand"`
	Detail string `json:"detail,omitempty"`
	Count  int64  `json:"count"`
	// Since is when the oldest arrived.
	Since time.Time `json:"since"`
}

// Words names what is lacking.
func (l Lack) Words() string {
	if l.Detail == "" {
		return fmt.Sprintf("there is no brand %q", l.Brand)
	}
	return l.Detail
}

// Route returns nil if there is no such route.
func (s *Status) Route(name string) *RouteStatus {
	if i := slices.IndexFunc(s.Routes, func(r RouteStatus) bool { return r.Name == name }); i >= 0 {
		return &s.Routes[i]
	}
	return nil
}

// Brand returns nil if the service knows no such brand.
func (s *Status) Brand(name string) *BrandStatus {
	if i := slices.IndexFunc(s.Brands, func(b BrandStatus) bool { return b.Name == name }); i >= 0 {
		return &s.Brands[i]
	}
	return nil
}

// Routed is false for an installation that has only the route and the brand default, which need not be named.
func (s *Status) Routed() bool {
	return slices.ContainsFunc(s.Routes, func(r RouteStatus) bool { return r.Name != lifecycle.Default }) ||
		slices.ContainsFunc(s.Brands, func(b BrandStatus) bool { return b.Name != lifecycle.Default })
}

func (s *Status) addRoute(name string) *RouteStatus {
	if s.Route(name) == nil {
		s.Routes = append(s.Routes, RouteStatus{Name: name, Health: RouteWell, Brands: []string{}})
	}
	return s.Route(name)
}

// PublishCountries stores the countries of the routes that serve only some. It writes nothing if they are stored already.
func (l *Ledger) PublishCountries(ctx context.Context, routes []*routing.Route) error {
	countries := map[string][]string{}
	for _, route := range routes {
		if len(route.Countries) > 0 {
			countries[route.Name] = route.Countries
		}
	}
	encoded, err := json.Marshal(countries)
	if err != nil {
		return err
	}
	_, err = l.pool.Exec(ctx, `WITH known AS (
			SELECT key AS route, ARRAY(SELECT jsonb_array_elements_text(value)) AS countries FROM jsonb_each($1::text::jsonb)
		), gone AS (
			DELETE FROM sendonce.route_countries WHERE route NOT IN (SELECT route FROM known)
		)
		INSERT INTO sendonce.route_countries SELECT * FROM (TABLE known EXCEPT TABLE sendonce.route_countries) changed ORDER BY route
		ON CONFLICT (route) DO UPDATE SET countries = excluded.countries`, string(encoded))
	return err
}

// readBrands must come first in the batch, as the later reads fill its brands in. The table that it returns has no gateways.
func (s *Status) readBrands(batch *pgx.Batch) routing.Table {
	table := routing.Table{Brands: map[string][]*routing.Route{}}
	batch.Queue(`SELECT b.name, r.route, c.countries FROM sendonce.brand b
		CROSS JOIN unnest(b.routes) WITH ORDINALITY AS r (route, place) LEFT JOIN sendonce.route_countries c USING (route)
		ORDER BY b.name, r.place`).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var name string
			var route routing.Route
			if err := rows.Scan(&name, &route.Name, &route.Countries); err != nil {
				return err
			}
			if s.Brand(name) == nil {
				s.Brands = append(s.Brands, BrandStatus{
					Name: name, Open: zeros(false), Recent: zeros(true), LastDay: zeros(true), progress: map[string]time.Time{},
				})
			}
			brand, used := s.Brand(name), s.addRoute(route.Name)
			brand.Routes, used.Brands = append(brand.Routes, route.Name), append(used.Brands, name)
			table.Brands[name] = append(table.Brands[name], &route)
		}
		return rows.Err()
	})
	batch.Queue(pausesSQL).Query(func(rows pgx.Rows) (err error) {
		s.Pauses, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Pause])
		return err
	})
	return table
}

func zeros(closed bool) map[notice.State]int64 {
	counts := map[notice.State]int64{}
	for _, state := range notice.States() {
		if state.Closed() == closed {
			counts[state] = 0
		}
	}
	return counts
}

const pendingSQL = `SELECT brand, lack, total, mails, arrived, due, oldest_due, due_texts, oldest_due_text,
		(SELECT coalesce(n.recipient, '') FROM sendonce.notice n WHERE lack IS NULL AND n.state = 'pending' AND n.ready_at = oldest_due_text
			AND ` + brandOf + ` = pending.brand AND n.reason <> 'unconfigured' AND n.by_email IS NULL LIMIT 1)
	FROM (SELECT ` + brandOf + ` AS brand, CASE WHEN n.reason = 'unconfigured' THEN n.detail END AS lack,
			count(*) AS total, count(n.by_email) AS mails, min(n.created_at) AS arrived, count(*) FILTER (WHERE n.ready_at <= now()) AS due,
			min(n.ready_at) FILTER (WHERE n.ready_at <= now()) AS oldest_due,
			count(*) FILTER (WHERE n.ready_at <= now() AND n.by_email IS NULL) AS due_texts,
			min(n.ready_at) FILTER (WHERE n.ready_at <= now() AND n.by_email IS NULL) AS oldest_due_text
		FROM sendonce.notice n WHERE n.state = 'pending' GROUP BY 1, 2) pending
	ORDER BY total DESC, brand, lack`

// readOpen counts the open notices: in all, by brand and by route.
func (s *Status) readOpen(batch *pgx.Batch) {
	batch.Queue(pendingSQL).Query(s.addPending)
	batch.Queue(`SELECT ` + brandOf + `, coalesce(n.route, 'default'), n.state, count(*) FROM sendonce.notice n
		WHERE n.state IN ('sending', 'unconfirmed') GROUP BY 1, 2, 3 ORDER BY 2`).Query(func(rows pgx.Rows) error {
		var brandName, routeName string
		var state notice.State
		var count int64
		_, err := pgx.ForEachRow(rows, []any{&brandName, &routeName, &state, &count}, func() error {
			if brand := s.Brand(brandName); brand != nil {
				brand.Open[state] += count
			}
			if routeName == lifecycle.MailRoute {
				s.Mail.Open[state] += count
				return nil
			}
			route := s.addRoute(routeName)
			if route.InDoubt += count; state == notice.Unconfirmed {
				route.Unconfirmed += count
			}
			return nil
		})
		return err
	})
}

func (s *Status) addPending(rows pgx.Rows) error {
	for rows.Next() {
		var group Lack
		var detail *string
		var mails, due, dueTexts int64
		var oldestDue, oldestDueText *time.Time
		var oldestDueTo string
		if err := rows.Scan(&group.Brand, &detail, &group.Count, &mails, &group.Since, &due, &oldestDue, &dueTexts, &oldestDueText, text(&oldestDueTo)); err != nil {
			return err
		}
		s.Counts[notice.Pending] += group.Count
		s.Mail.Open[notice.Pending] += mails
		if s.Due += due; oldestDue != nil && (s.OldestDue == nil || oldestDue.Before(*s.OldestDue)) {
			s.OldestDue = oldestDue
		}
		brand := s.Brand(group.Brand)
		if brand != nil {
			brand.Open[notice.Pending] += group.Count
		}
		switch {
		case brand == nil:
			s.Lacks = append(s.Lacks, group)
		case detail != nil:
			group.Detail = *detail
			s.Lacks = append(s.Lacks, group)
		default:
			brand.Due, brand.OldestDue, brand.oldestDueTo = dueTexts, oldestDueText, oldestDueTo
		}
	}
	return rows.Err()
}

// judgeRoutes works out what follows from several reads together.
func (s *Status) judgeRoutes(table routing.Table) {
	for _, hold := range s.Holds {
		if route := s.addRoute(hold.Route); route.Health == RouteWell {
			route.Health, route.Cause, route.Since = RouteHeld, hold.Cause, hold.Since
		}
	}
	for _, pause := range s.Pauses {
		if route := s.Route(pause.Name); route != nil && pause.Kind == PauseRoute {
			route.Health, route.Since = RoutePaused, pause.Since
		}
		if brand := s.Brand(pause.Name); brand != nil && pause.Kind == PauseBrand {
			brand.PausedAt = &pause.Since
		}
	}
	for i := range s.Routes {
		route := &s.Routes[i]
		route.Spared = route.Health != RouteWell && len(route.Brands) > 0 &&
			!slices.ContainsFunc(route.Brands, func(brand string) bool { return !s.hasSpare(table, brand, route.Name) })
	}
	for i := range s.Brands {
		brand := &s.Brands[i]
		for j := range brand.Held {
			held := &brand.Held[j]
			held.Spared = held.Spared && s.hasSpare(table, brand.Name, held.Route)
		}
		brand.findProgress(table, s.LastProgress)
	}
}

// hasSpare reports whether another route that is well serves each country for which the brand has that route.
func (s *Status) hasSpare(table routing.Table, brand, route string) bool {
	return !slices.ContainsFunc(table.Choices(brand), func(choice []*routing.Route) bool {
		names := routing.Names(choice)
		return slices.Contains(names, route) &&
			!slices.ContainsFunc(names, func(other string) bool { return other != route && s.Route(other).Health == RouteWell })
	})
}

// findProgress is given the whole ledger's progress, which is exact where the first release's tally is not.
func (b *BrandStatus) findProgress(table routing.Table, overall *time.Time) {
	if b.Awaited = b.Routes; b.OldestDue != nil && table.SplitsByCountry(b.Name) {
		b.Awaited = routing.Names(table.Serving(b.Name, b.oldestDueTo))
		maps.DeleteFunc(b.progress, func(route string, _ time.Time) bool { return !slices.Contains(b.Awaited, route) })
	}
	if overall == nil || len(b.progress) == 0 {
		return
	}
	latest := slices.MaxFunc(slices.Collect(maps.Values(b.progress)), time.Time.Compare)
	if b.LastProgress = overall; latest.Before(*overall) {
		b.LastProgress = &latest
	}
}
