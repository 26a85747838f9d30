package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/internal/report"
)

// costSpans are the numbers of days that the page can cover.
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

type costDay struct {
	Day time.Time
	spending
}

type costPage struct {
	frame
	brandChoice
	Span  int
	Total spending
	// Days has those on which something was sent, newest first.
	Days     []costDay
	Costs    []dayChart
	Delivery dayChart
}

func (costPage) Spans() []int { return costSpans }

func (c *console) cost(w http.ResponseWriter, r *http.Request) (err error) {
	var page costPage
	page.Span, err = strconv.Atoi(cmp.Or(r.URL.Query().Get("days"), strconv.Itoa(report.DefaultDays)))
	if err != nil || !slices.Contains(costSpans, page.Span) {
		return errBadSpan
	}
	if page.brandChoice, err = c.readBrandChoice(r); err != nil {
		return err
	}
	end := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1)
	days := make([]costDay, page.Span)
	for i := range days {
		days[i].Day = end.AddDate(0, 0, i-page.Span)
	}
	totals, err := report.Of(c.Ledger).Report(r.Context(), report.Query{Since: days[0].Day, Until: end, By: []report.Dimension{report.ByDay}, Brands: page.chosen})
	if err != nil {
		return err
	}
	for _, row := range totals.Rows {
		i := slices.IndexFunc(days, func(d costDay) bool { return d.Day.Format(time.DateOnly) == row.Day })
		if i < 0 {
			return fmt.Errorf("the report has a day that was not asked for, %s", row.Day)
		}
		if err := cmp.Or(days[i].add(row), page.Total.add(row)); err != nil {
			return err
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
