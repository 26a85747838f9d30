package report

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// Dimension is something by which a report groups its rows.
type Dimension string

// The dimensions. A day is the UTC day on which the notice arrived, and a country is the recipient's.
const (
	ByDay     Dimension = "day"
	ByBrand   Dimension = "brand"
	ByCountry Dimension = "country"
	ByRoute   Dimension = "route"
)

// Dimensions lists them in the order by which rows are sorted.
func Dimensions() []Dimension { return []Dimension{ByDay, ByBrand, ByCountry, ByRoute} }

// ReadDimensions reads names as people type them, with commas or spaces between. It returns each once, in the order of Dimensions.
func ReadDimensions(typed ...string) ([]Dimension, error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(typed, " ")), ",", " "))
	const rule = "must be any of day, brand, country and route, with commas between"
	for _, word := range words {
		if !slices.Contains(Dimensions(), Dimension(word)) {
			return nil, fmt.Errorf("%s, and %.40q is none of them", rule, word)
		}
	}
	if len(words) == 0 {
		return nil, errors.New(rule)
	}
	return slices.DeleteFunc(Dimensions(), func(d Dimension) bool { return !slices.Contains(words, string(d)) }), nil
}

// DefaultDays is how many days a report covers when it is given no start.
const DefaultDays = 30

// Query says what a report covers.
type Query struct {
	// Since and Until bound the time of arrival, and Until is left out. A zero Until is no bound.
	// A zero Since is the midnight that begins the last DefaultDays days.
	Since time.Time
	Until time.Time
	// By is empty for the grand total.
	By []Dimension
	// Brands is empty for all.
	Brands []string
}

// Report totals the notices that became a message, as only those can cost anything.
type Report struct {
	Since time.Time   `json:"since"`
	Until *time.Time  `json:"until,omitempty"`
	Rows  []ReportRow `json:"rows"`
	// Incomplete stays for the clients that read it.
	Incomplete bool `json:"incomplete" doc:"Always false."`
}

// ReportRow is one group in one currency. A dimension that was not asked for is empty.
// A group's unpriced notices are in its row if it has one currency, and else in a row with none.
type ReportRow struct {
	Day         string `json:"day,omitempty" format:"date" doc:"The UTC day on which the notices arrived."`
	Brand       string `json:"brand,omitempty"`
	Country     string `json:"country,omitempty" doc:"The recipient's ISO 3166 code, or ZZ where that is not known."`
	Route       string `json:"route,omitempty" doc:"Mail has the route email."`
	Notices     int64  `json:"notices" doc:"The notices that a gateway or the mail server took."`
	Emails      int64  `json:"emails" doc:"Those of them that went by email. A mail has no segments, no price and no report of delivery."`
	Delivered   int64  `json:"delivered"`
	Undelivered int64  `json:"undelivered"`
	Segments    int64  `json:"segments"`
	Unpriced    int64  `json:"unpriced" doc:"The texts whose price is not known. The price leaves them out."`
	Price       string `json:"price,omitempty" doc:"An exact decimal. It is left out, with currency, while no text of the row has a price."`
	Currency    string `json:"currency,omitempty"`
}

// Value returns the row's value of one dimension.
func (r ReportRow) Value(d Dimension) string {
	return map[Dimension]string{ByDay: r.Day, ByBrand: r.Brand, ByCountry: r.Country, ByRoute: r.Route}[d]
}

// Texts counts the notices that can be delivered, and have a price.
func (r ReportRow) Texts() int64 { return r.Notices - r.Emails }

//go:embed report.sql
var reportSQL string

// Report reads whole days from the totals, so its time does not grow with the number of notices.
// Only a day that Since or Until cuts in two is read from the notices themselves.
func (r Reader) Report(ctx context.Context, query Query) (Report, error) {
	report := Report{Since: query.Since.UTC()}
	if !query.Until.IsZero() {
		report.Until = new(query.Until.UTC())
	}
	if query.Since.IsZero() {
		last := cmp.Or(query.Until, time.Now()).Add(-time.Nanosecond)
		report.Since = last.UTC().Truncate(Day).AddDate(0, 0, 1-DefaultDays)
	}
	until := cmp.Or(query.Until, time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC))
	args := pgx.NamedArgs{
		"since": report.Since, "until": until, "by": append([]Dimension{}, query.By...), "mail": lifecycle.MailRoute,
		"all": len(query.Brands) == 0, "brands": slices.DeleteFunc(slices.Clone(query.Brands), func(brand string) bool { return !postgres.Storable(brand) }),
	}
	// One snapshot, so that a notice which is counted meanwhile is seen exactly once.
	err := pgx.BeginTxFunc(ctx, r.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		if _, err := tx.Exec(ctx, `SET LOCAL jit = off; SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL work_mem = '32MB'`); err != nil {
			return err
		}
		if args["first_day"], args["end_day"], err = wholeDays(ctx, tx, report.Since, until); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, reportSQL, args)
		report.Rows, err = pgx.CollectRows(rows, pgx.RowToStructByPos[ReportRow])
		return err
	})
	return report, err
}

// wholeDays returns the midnights between which the daily totals can answer.
// A day that since or until cuts still counts as whole if no notice arrived in the part that is cut off.
func wholeDays(ctx context.Context, tx pgx.Tx, since, until time.Time) (first, end time.Time, err error) {
	first, end = since.Truncate(Day), until.Add(Day-time.Nanosecond).Truncate(Day)
	var before, after bool
	err = tx.QueryRow(ctx, `SELECT
		(SELECT min(created_at) FROM sendonce.notice WHERE created_at >= $1 AND created_at < $2) IS NOT NULL,
		(SELECT min(created_at) FROM sendonce.notice WHERE created_at >= $3 AND created_at < $4) IS NOT NULL`,
		first, since, until, end).Scan(&before, &after)
	if before {
		first = first.Add(Day)
	}
	if after {
		end = end.Add(-Day)
	}
	return first, end, err
}
