package report

import (
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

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
	// DueInAll is Due with the mails.
	DueInAll int64               `json:"-"`
	Volume   installation.Volume `json:"volume"`
	// Awaited names the routes that can take the oldest due notice, and LastProgress is on those.
	// So one country's progress does not hide another's stall.
	Awaited      []string               `json:"-"`
	LastProgress *time.Time             `json:"last_progress"`
	Recent       map[notice.State]int64 `json:"recent"`
	LastDay      map[notice.State]int64 `json:"last_day"`
	// Replies counts those of the last Day.
	Replies ReplyCounts `json:"replies"`
	// Shopify is the brand's webhooks that we have refused since we took one.
	Shopify installation.Trouble `json:"shopify"`
	// RecentMails counts the mails among Recent's accepted notices.
	RecentMails int64     `json:"-"`
	Failures    []Failure `json:"-"`
	Held        []Held    `json:"-"`

	oldestDueTo string
	progress    map[string]time.Time // By route.
}

// Brand returns nil if the service knows no such brand.
func (s *Status) Brand(name string) *BrandStatus {
	if i := slices.IndexFunc(s.Brands, func(b BrandStatus) bool { return b.Name == name }); i >= 0 {
		return &s.Brands[i]
	}
	return nil
}

// readBrands must come first in the batch, as the later reads fill its brands in. The table that it returns has no gateways.
func (s *Status) readBrands(batch *pgx.Batch) routing.Table {
	table := routing.Table{Brands: map[string][]*routing.Route{}}
	batch.Queue(`SELECT b.name, r.route, b.route_rules -> r.route -> 'countries'
		FROM sendonce.brand b CROSS JOIN unnest(b.routes) WITH ORDINALITY AS r (route, place) ORDER BY b.name, r.place`).Query(func(rows pgx.Rows) error {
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
	installation.QueueVolumes(batch, func(name string, volume installation.Volume) {
		if brand := s.Brand(name); brand != nil {
			brand.Volume = volume
		}
	})
	installation.QueuePauses(batch, &s.Pauses)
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

// findProgress sets Awaited and LastProgress. overall is the whole ledger's last progress, and a brand's is never later than that.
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
