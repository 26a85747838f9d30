package installation

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/internal/postgres"
)

// SkipCause says why a webhook that Shopify signed made no notice.
type SkipCause string

const (
	SkipTest          SkipCause = "test"
	SkipTopic         SkipCause = "other_topic"
	SkipStatus        SkipCause = "other_status"
	SkipNothingToShip SkipCause = "nothing_to_ship"
	SkipNotInTransit  SkipCause = "not_in_transit"
	SkipTooOld        SkipCause = "too_old"
	SkipNoContact     SkipCause = "no_contact"
	SkipUnreadable    SkipCause = "unreadable"
	SkipOtherBrand    SkipCause = "other_brand"
)

// SkipCauses returns every cause, so that a metric's series can start at zero.
func SkipCauses() []SkipCause {
	return []SkipCause{SkipTest, SkipTopic, SkipStatus, SkipNothingToShip, SkipNotInTransit, SkipTooOld, SkipNoContact, SkipUnreadable, SkipOtherBrand}
}

var skipWords = map[SkipCause]string{
	SkipTest:          "a test notification",
	SkipTopic:         "another topic than a fulfillment's creation or update",
	SkipStatus:        "another status than success",
	SkipNothingToShip: "nothing to ship",
	SkipNotInTransit:  "a pickup, a sale at the till or a parcel that has arrived",
	SkipTooOld:        "an update of a parcel that shipped too long ago",
	SkipNoContact:     "no usable contact",
	SkipUnreadable:    "a body that could not be read",
	SkipOtherBrand:    "an id that another brand holds",
}

// Words returns the cause as people read it.
func (c SkipCause) Words() string { return cmp.Or(skipWords[c], string(c)) }

// LeavesUntold reports whether a parcel may have left with nobody told.
func (c SkipCause) LeavesUntold() bool {
	return c == SkipNoContact || c == SkipUnreadable || c == SkipOtherBrand
}

// ShopifySkip counts all of one brand's webhooks that were ever skipped for one cause.
type ShopifySkip struct {
	Brand  string    `json:"brand"`
	Cause  SkipCause `json:"cause"`
	Count  int64     `json:"count"`
	LastAt time.Time `json:"last_at"`
	// LastOrder is the latest one's order, such as #1042, if it named one.
	LastOrder string `json:"last_order,omitempty"`
}

// CountShopifySkip adds one webhook to the count of its cause, and remembers its order for search.
func (s Store) CountShopifySkip(ctx context.Context, brand string, cause SkipCause, order string) error {
	_, err := s.pool.Exec(ctx, `WITH of_order AS (
			INSERT INTO sendonce.shopify_skipped_order AS o SELECT $1::text, $2::text, 1, now(), left($3::text, 255) WHERE $3 <> '' AND $4
			ON CONFLICT (order_number, brand, cause) DO UPDATE SET count = o.count + 1, last_at = now())
		INSERT INTO sendonce.shopify_skip AS s VALUES ($1, $2, 1, now(), $3)
		ON CONFLICT (brand, cause) DO UPDATE SET count = s.count + 1, last_at = now(), last_order = $3`, brand, cause, order, cause != SkipTest && cause != SkipTopic)
	return err
}

// ShopifySkips returns the counts in the order of brand and cause.
func (s Store) ShopifySkips(ctx context.Context) ([]ShopifySkip, error) {
	return read(ctx, s, QueueShopifySkips)
}

// QueueShopifySkips adds the read of ShopifySkips to a batch.
func QueueShopifySkips(batch *pgx.Batch, into *[]ShopifySkip) {
	batch.Queue(`SELECT brand, cause, count, last_at, last_order FROM sendonce.shopify_skip ORDER BY brand, cause`).
		Query(func(rows pgx.Rows) (err error) {
			*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[ShopifySkip])
			return err
		})
}

// Fulfillment is what webhooks have shown of one of Shopify's shipments, and a later one may not show.
type Fulfillment struct {
	// Unshipped is set if it has had another status than success.
	Unshipped bool
	// ArrivedAt is the newest time at which it had reached the customer or a pickup point, if it has.
	ArrivedAt time.Time
	// StatusAt is the time of the newest shipment status for which the shop had a template.
	StatusAt time.Time
}

// SeeFulfillment adds what one webhook shows, and returns what all have shown.
func (s Store) SeeFulfillment(ctx context.Context, brand, id string, shown Fulfillment) (all Fulfillment, err error) {
	batch := &pgx.Batch{}
	if shown != (Fulfillment{}) {
		batch = postgres.Durably()
		batch.Queue(`INSERT INTO sendonce.shopify_fulfillment AS f (brand, id, unshipped, arrived_at, status_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (brand, id) DO UPDATE SET unshipped = f.unshipped OR $3, arrived_at = greatest(f.arrived_at, $4), status_at = greatest(f.status_at, $5)`,
			brand, id, shown.Unshipped, zeronull.Timestamptz(shown.ArrivedAt), zeronull.Timestamptz(shown.StatusAt))
	}
	batch.Queue(`SELECT bool_or(unshipped) IS TRUE, max(arrived_at), max(status_at) FROM sendonce.shopify_fulfillment WHERE brand = $1 AND id = $2`, brand, id).
		QueryRow(func(row pgx.Row) error {
			return row.Scan(&all.Unshipped, postgres.Instant(&all.ArrivedAt), postgres.Instant(&all.StatusAt))
		})
	err = s.send(ctx, batch)
	return all, err
}
