package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/internal/report"
)

// mostCostDays keeps a day's bar wide enough to see.
const mostCostDays = 366

// costSpans are the numbers of days that the page offers at one click.
var costSpans = []int{7, report.DefaultDays, 90}

// spending adds up rows of the report, and keeps their currencies apart.
type spending struct {
	Texts, Emails, Delivered, Undelivered, Segments, Unpriced int64

	prices map[string]decimal.Decimal
}

func (s *spending) add(row report.ReportRow) error {
	s.Texts += row.Texts()
	s.Emails += row.Emails
	s.Delivered += row.Delivered
	s.Undelivered += row.Undelivered
	s.Segments += row.Segments
	s.Unpriced += row.Unpriced
	if row.Price == "" {
		return nil
	}
	price, err := decimal.NewFromString(row.Price)
	if err != nil {
		return fmt.Errorf("a price in the report: %w", err)
	}
	if s.prices == nil {
		s.prices = map[string]decimal.Decimal{}
	}
	s.prices[row.Currency] = s.prices[row.Currency].Add(price)
	return nil
}

func (s spending) currencies() []string { return slices.Sorted(maps.Keys(s.prices)) }

// Prices has one exact amount for each currency, and none while no text has a price.
func (s spending) Prices() (amounts []string) {
	for _, currency := range s.currencies() {
		amounts = append(amounts, money(s.prices[currency])+" "+currency)
	}
	return amounts
}

// Share is that of the texts which were delivered. It is rounded down, so that 100% means all.
func (s spending) Share() string {
	if s.Texts == 0 {
		return ""
	}
	return decimal.New(1000*s.Delivered/s.Texts, -1).StringFixed(1) + "%"
}

// money keeps every digit, and gives at least two decimals.
func money(amount decimal.Decimal) string {
	if amount.Equal(amount.Truncate(2)) {
		return amount.StringFixed(2)
	}
	return amount.String()
}

// Figures gives a template the spending alone, of a day or of a brand.
func (s spending) Figures() spending { return s }

type costDay struct {
	Day time.Time
	spending
}

type costBrand struct {
	Name string
	spending
}

type costPage struct {
	frame
	brandChoice
	// First and Last are the days covered, both included.
	First, Last time.Time
	Total       spending
	// Days has those on which something was sent, newest first.
	Days []costDay
	// ByBrand is empty if there is only the default.
	ByBrand  []costBrand
	Costs    []dayChart
	Delivery dayChart
}

func (costPage) Spans() []int { return costSpans }

func (p costPage) SpanURL(days int) string {
	return address("/cost", url.Values{"days": {strconv.Itoa(days)}, "brand": p.chosen})
}

// readDays takes a first and a last day, or else a number of days. The last is today unless it is given.
func readDays(query url.Values) (days []costDay, err error) {
	last, lastErr := time.Parse(time.DateOnly, cmp.Or(query.Get("last"), time.Now().UTC().Format(time.DateOnly)))
	span, err := strconv.Atoi(cmp.Or(query.Get("days"), strconv.Itoa(report.DefaultDays)))
	if query.Get("first") != "" {
		var first time.Time
		first, err = time.Parse(time.DateOnly, query.Get("first"))
		span = int(last.Sub(first)/report.Day) + 1
	}
	if err != nil || lastErr != nil || span < 1 || span > mostCostDays || last.Year() < 1970 {
		return nil, errBadSpan
	}
	days = make([]costDay, span)
	for i := range days {
		days[i].Day = last.AddDate(0, 0, i+1-span)
	}
	return days, nil
}

func (c *console) cost(w http.ResponseWriter, r *http.Request) error {
	days, err := readDays(r.URL.Query())
	if err != nil {
		return err
	}
	page := costPage{First: days[0].Day, Last: days[len(days)-1].Day}
	totals, err := report.Of(c.Ledger).Report(r.Context(), report.Query{Since: page.First, Until: page.Last.AddDate(0, 0, 1), By: []report.Dimension{report.ByDay, report.ByBrand}})
	if err != nil {
		return err
	}
	// A brand that has left the settings has still cost money.
	brands := map[string]*spending{}
	for _, row := range totals.Rows {
		brands[row.Brand] = &spending{}
	}
	names := slices.Sorted(maps.Keys(brands))
	if page.brandChoice, err = c.readBrandChoice(r, names...); err != nil {
		return err
	}
	for _, row := range totals.Rows {
		if len(page.chosen) > 0 && !page.Chose(row.Brand) {
			continue
		}
		i := slices.IndexFunc(days, func(d costDay) bool { return d.Day.Format(time.DateOnly) == row.Day })
		if i < 0 {
			return fmt.Errorf("the report has a day that was not asked for, %s", row.Day)
		}
		if err := cmp.Or(days[i].add(row), brands[row.Brand].add(row), page.Total.add(row)); err != nil {
			return err
		}
	}
	if len(page.chosen) == 0 && len(page.Brands) > 0 {
		for _, name := range names {
			page.ByBrand = append(page.ByBrand, costBrand{name, *brands[name]})
		}
	}
	for _, currency := range page.Total.currencies() {
		page.Costs = append(page.Costs, costChart(days, currency))
	}
	page.Delivery = deliveryChart(days)
	page.Days = slices.DeleteFunc(days, func(d costDay) bool { return d.Texts+d.Emails == 0 })
	slices.Reverse(page.Days)
	page.frame = frameFor(w, r, "Cost", "cost")
	return render(w, http.StatusOK, "cost", page)
}
