package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
)

func replyRoutes() []route {
	return append([]route{{
		method: http.MethodGet, path: "/v1/replies", name: "listReplies", right: config.MayRead, handler: handle(listReplies), parameters: replyParameters(),
		summary: "List the customers' replies that meet every filter, newest first.",
		statuses: map[int]string{
			http.StatusOK:         "One page, of the token's brands alone.",
			http.StatusBadRequest: "A parameter is wrong or unknown.",
			http.StatusForbidden:  "The token may not read, or the brand is not one of its own.",
		},
	}}, optOutRoutes()...)
}

type replyPage struct {
	Replies    []customer.Reply `json:"replies"`
	NextCursor string           `json:"next_cursor" doc:"Pass it as cursor, with the same filters. It is empty on the last page."`
}

func replyParameters() []*huma.Param {
	text := &huma.Schema{Type: huma.TypeString}
	return []*huma.Param{
		{In: "query", Name: "from", Description: "A phone number with its + and country code.", Schema: text},
		{In: "query", Name: "brand", Description: "Where brands share a sender, a reply is of the brand whose notice it follows.", Schema: text},
		{In: "query", Name: "since", Description: "Only replies that were received at or after this time.", Schema: &huma.Schema{Type: huma.TypeString, Format: "date-time"}},
		{In: "query", Name: "mark", Description: "Only replies that a person should read for this cause.",
			Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{string(customer.PossibleStop), string(customer.StillOptedOut)}}},
		{In: "query", Name: "limit", Description: "By default 100.",
			Schema: &huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(readback.MaxPage))}},
		{In: "query", Name: "cursor", Description: "The next_cursor of the page before.", Schema: text},
	}
}

func listReplies(ctx context.Context, d operator.Actions, r request) (int, replyPage, error) {
	query, err := readQuery(r.query, replyParameters())
	if err != nil {
		return 0, replyPage{}, err
	}
	// The brand and the time are read, and limited to the token's brands, as for a list of notices.
	shared, err := readFilter(query)
	if err == nil {
		shared, err = r.token.narrow(shared)
	}
	filter := customer.ReplyFilter{Brands: shared.Brands, Since: shared.Since, Mark: customer.Mark(query.Get("mark"))}
	if err == nil && query.Has("mark") && !slices.Contains(customer.Marks(), filter.Mark) {
		err = badParameter("mark", "must be possible_stop or still_opted_out")
	}
	if err == nil && query.Has("from") {
		filter.From, err = readPhone("from", query.Get("from"))
	}
	if err != nil {
		return 0, replyPage{}, err
	}
	limit, err := readLimit(query, defaultLimit)
	if err != nil {
		return 0, replyPage{}, err
	}
	found, err := customer.Of(d.Ledger).Replies(ctx, filter, limit, query.Get("cursor"))
	return http.StatusOK, replyPage{append([]customer.Reply{}, found.Replies...), found.NextCursor}, err
}
