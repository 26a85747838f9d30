package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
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
	for _, one := range report.Dimensions() {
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

func getReport(ctx context.Context, d operator.Actions, r request) (int, report.Report, error) {
	query, err := readQuery(r.query, reportParameters())
	if err != nil {
		return 0, report.Report{}, err
	}
	asked, err := parse.Query.Report(query)
	if err != nil {
		return 0, report.Report{}, asParameter("", err)
	}
	allowed, err := r.token.narrow(readback.Filter{Brands: asked.Brands})
	if err != nil {
		return 0, report.Report{}, err
	}
	asked.Brands = allowed.Brands
	totals, err := report.Of(d.Ledger).Report(ctx, asked)
	return http.StatusOK, totals, err
}
