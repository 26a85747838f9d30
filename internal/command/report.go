package command

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/table"
)

func reportCommand(env environment) *cobra.Command {
	cmd := addJSONFlag(&cobra.Command{
		Use:   "report",
		Short: "Total what was sent, and what it cost",
		Long: `Total the notices that were sent, their segments and their price. With no dates it
covers the last 30 days. Days are in UTC, and no row adds up two currencies.`,
		Example: `  sendonce report
  sendonce report --by day --since 7d
  sendonce report --by brand,country --since 2026-03-01 --until 2026-04-01 --csv > march.csv`,
		Args: cobra.NoArgs,
	})
	var query report.Query
	typed := url.Values{}
	collect(cmd, typed, spanFlags)
	cmd.Flags().Func("by", "group by any of these `names`, with commas between: "+parse.Choices(report.Dimensions()), func(by string) error {
		typed.Add("by", by)
		return nil
	})
	asCSV := cmd.Flags().Bool("csv", false, "print CSV, for a spreadsheet")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *asCSV && wantsJSON(cmd) {
			return errors.New("give either --csv or --json")
		}
		query, err = parse.Flags.Report(typed)
		return err
	}
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
		totals, err := report.Of(on.ledger).Report(cmd.Context(), query)
		if err != nil {
			return err
		}
		laid := reportTable{totals, query.By, query.Brands}
		if *asCSV {
			return laid.writeCSV(cmd.OutOrStdout())
		}
		return answer(cmd, totals, laid.print)
	})
	return cmd
}

// reportTable lays a report out in columns.
type reportTable struct {
	report.Report
	by     []report.Dimension
	brands []string
}

func (t reportTable) header() (cells []string) {
	for _, dimension := range t.by {
		cells = append(cells, string(dimension))
	}
	return append(cells, "notices", "emails", "delivered", "undelivered", "segments", "unpriced", "price", "currency")
}

// cells leaves an unknown price empty, so that nothing takes it for zero.
func (t reportTable) cells(row report.ReportRow) (cells []string) {
	for _, dimension := range t.by {
		cells = append(cells, row.Value(dimension))
	}
	return append(cells, number(row.Notices), number(row.Emails), number(row.Delivered), number(row.Undelivered),
		number(row.Segments), number(row.Unpriced), row.Price, row.Currency)
}

func (t reportTable) print(p *page) {
	which := "that arrived since " + stamp(&t.Since)
	if t.Until != nil {
		which += " and before " + stamp(t.Until)
	}
	if len(t.brands) > 0 {
		which = "of the brand " + strings.Join(t.brands, " or ") + " " + which
	}
	if len(t.Rows) == 0 {
		p.row("No notice " + which + " was sent.")
		return
	}
	p.row("Notices " + which + ", and were sent:")
	p.row()
	p.row(strings.Fields(strings.ToUpper(strings.Join(t.header(), " ")))...)
	for _, row := range t.Rows {
		cells := t.cells(row)
		for i, cell := range cells {
			cells[i] = cmp.Or(cell, "-")
		}
		p.row(cells...)
	}
	p.row()
	p.row(t.summary())
}

func (t reportTable) summary() string {
	var notices, unpriced int64
	prices := map[string]decimal.Decimal{}
	for _, row := range t.Rows {
		notices, unpriced = notices+row.Notices, unpriced+row.Unpriced
		if price, err := decimal.NewFromString(row.Price); err == nil { // A row may have none.
			prices[row.Currency] = prices[row.Currency].Add(price)
		}
	}
	var amounts []string
	for _, currency := range slices.Sorted(maps.Keys(prices)) {
		amounts = append(amounts, prices[currency].String()+" "+currency)
	}
	summary := "In all, " + counted(notices, "notice")
	if len(amounts) > 0 {
		summary += " for " + strings.Join(amounts, " and ")
	}
	if unpriced > 0 {
		summary += ". The price of " + counted(unpriced, "text") + " is not known, and is left out"
	}
	return summary + "."
}

func (t reportTable) writeCSV(to io.Writer) error {
	records := [][]string{t.header()}
	for _, row := range t.Rows {
		cells := t.cells(row)
		for i, dimension := range t.by {
			if dimension != report.ByDay {
				cells[i] = table.AsText(cells[i])
			}
		}
		records = append(records, cells)
	}
	return table.Write(to, records)
}
