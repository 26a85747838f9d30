package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

func reportRoutes() []route {
	return []route{{
		method: http.MethodGet, path: "/v1/report", name: "getReport", right: config.MayRead, handler: handle(getReport), parameters: reportParameters(),
		summary: "Total the notices that were sent, their segments and their price. No row adds up two currencies.",
		statuses: map[int]string{
			http.StatusOK:         "The totals, of the token's brands alone.",
			http.StatusBadRequest: "A parameter is wrong or unknown.",
			http.StatusForbidden:  "The token may not read. Or it has only some brands, and the query names another.",
		},
	}}
}

func reportParameters() []*huma.Param {
	text, dimension := &huma.Schema{Type: huma.TypeString}, &huma.Schema{Type: huma.TypeString}
	for _, one := range ledger.Dimensions() {
		dimension.Enum = append(dimension.Enum, string(one))
	}
	const forms = " An RFC 3339 time, or a date, which stands for its midnight in UTC."
	return []*huma.Param{
		{In: "query", Name: "since", Description: "Only notices that arrived at or after this time. By default the report covers 30 days." + forms, Schema: text},
		{In: "query", Name: "until", Description: "Only notices that arrived before this time." + forms, Schema: text},
		{In: "query", Name: "by", Description: "What to group by. Repeat it, or put commas between. Without it there is one total for each currency.",
			Explode: new(true), Schema: &huma.Schema{Type: huma.TypeArray, Items: dimension}},
		{In: "query", Name: "brand", Description: "Only this brand. Repeat it for several.", Explode: new(true), Schema: &huma.Schema{Type: huma.TypeArray, Items: text}},
	}
}

func getReport(ctx context.Context, d operator.Actions, r request) (int, ledger.Report, error) {
	asked, err := readReportQuery(r.query)
	if err != nil {
		return 0, ledger.Report{}, err
	}
	allowed, err := r.token.narrow(ledger.Filter{Brands: asked.Brands})
	if err != nil {
		return 0, ledger.Report{}, err
	}
	asked.Brands = allowed.Brands
	report, err := d.Ledger.Report(ctx, asked)
	return http.StatusOK, report, err
}

func readReportQuery(raw string) (asked ledger.ReportQuery, err error) {
	query, err := readQuery(raw, reportParameters())
	if err != nil {
		return asked, err
	}
	if asked.Since, err = readDayOrInstant(query, "since"); err != nil {
		return asked, err
	}
	if asked.Until, err = readDayOrInstant(query, "until"); err != nil {
		return asked, err
	}
	if !asked.Until.IsZero() && !asked.Since.Before(asked.Until) {
		return asked, badParameter("since", "must be earlier than until, which is left out: for one day, give the next as until")
	}
	if strings.Join(query["by"], "") != "" {
		if asked.By, err = ledger.ReadDimensions(query["by"]...); err != nil {
			return asked, badParameter("by", err.Error())
		}
	}
	for _, typed := range query["brand"] {
		brand, valid := names.Read(typed)
		if !valid {
			return asked, badParameter("brand", names.Rule)
		}
		asked.Brands = append(asked.Brands, brand)
	}
	return asked, nil
}

func readDayOrInstant(query url.Values, name string) (time.Time, error) {
	if midnight, err := time.Parse(time.DateOnly, strings.TrimSpace(query.Get(name))); err == nil && midnight.Year() > 1 {
		return midnight, nil
	}
	instant, err := readInstant(query, name)
	if err != nil {
		return instant, badParameter(name, "must be a date, such as 2026-03-01, or an RFC 3339 time with its offset, such as 2026-03-01T14:30:00Z")
	}
	return instant, nil
}
