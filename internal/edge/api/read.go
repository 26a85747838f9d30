package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const defaultLimit = 100

func get(ctx context.Context, d operator.Actions, r request) (int, readback.Record, error) {
	story, err := explain.Read(ctx, d.Ledger, r.id, installation.Rules{})
	if err != nil {
		return 0, readback.Record{}, err
	}
	for i, record := range story.Records {
		story.Records[i] = r.token.sees(record)
	}
	record, answer := story.Find(r.id), story.Tell(explain.Operator)
	record.ForCustomer, record.Next = answer.ForCustomer, answer.Next
	return http.StatusOK, record, nil
}

type page struct {
	Notices    []readback.Record `json:"notices"`
	NextCursor string            `json:"next_cursor" doc:"Pass it as cursor, with the same filters. It is empty on the last page."`
}

func listParameters() []*huma.Param {
	text, instant := &huma.Schema{Type: huma.TypeString}, &huma.Schema{Type: huma.TypeString, Format: "date-time"}
	reason := &huma.Schema{Type: huma.TypeString}
	for _, one := range readback.Reasons() {
		reason.Enum = append(reason.Enum, string(one))
	}
	return []*huma.Param{
		{In: "query", Name: "id", Description: "Repeat it to read many notices at once.", Explode: new(true),
			Schema: &huma.Schema{Type: huma.TypeArray, Items: text, MaxItems: new(readback.MaxPage)}},
		{In: "query", Name: "prefix", Description: "The start of the id.", Schema: text},
		{In: "query", Name: "state", Schema: stateSchema()},
		{In: "query", Name: "to", Description: "A phone number with its + and country code.", Schema: text},
		{In: "query", Name: "email", Description: "An email address, in any case.", Schema: text},
		{In: "query", Name: "reason", Description: "What a pending notice waits for, or why a notice was not sent.", Schema: reason},
		{In: "query", Name: "order", Description: "The order's number, with or without a #. A notice that names no order matches if its id holds the number.", Schema: text},
		{In: "query", Name: "parcel", Description: "The whole parcel, as it was offered. Its withdrawals match too.", Schema: text},
		{In: "query", Name: "brand", Description: "A notice that names no brand is of the brand default.", Schema: text},
		{In: "query", Name: "since", Description: "Only notices that arrived at or after this time.", Schema: instant},
		{In: "query", Name: "until", Description: "Only notices that arrived before this time.", Schema: instant},
		{In: "query", Name: "limit", Description: "By default 100, or the number of ids if that is more.",
			Schema: &huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(readback.MaxPage))}},
		{In: "query", Name: "cursor", Description: "The next_cursor of the page before.", Schema: text},
	}
}

func list(ctx context.Context, d operator.Actions, r request) (int, page, error) {
	query, err := readQuery(r.query, listParameters())
	if err != nil {
		return 0, page{}, err
	}
	filter, err := readFilter(query)
	if err == nil {
		filter, err = r.token.narrow(filter)
	}
	if err != nil {
		return 0, page{}, err
	}
	limit, err := readLimit(query, max(defaultLimit, len(filter.IDs)))
	if err != nil {
		return 0, page{}, err
	}
	found, err := readback.Of(d.Ledger).List(ctx, filter, limit, query.Get("cursor"))
	for i, record := range found.Notices {
		found.Notices[i] = r.token.sees(record)
	}
	return http.StatusOK, page{append([]readback.Record{}, found.Notices...), found.NextCursor}, err
}

// readQuery refuses what it does not know, because a misspelt filter would list everybody's notices.
func readQuery(raw string, known []*huma.Param) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, badParameter("", "the query is malformed: "+err.Error())
	}
	for name, values := range query {
		i := slices.IndexFunc(known, func(p *huma.Param) bool { return p.Name == name })
		if i < 0 {
			return nil, badParameter(fmt.Sprintf("%.40s", name), "is not a parameter of this route; /v1/openapi.json lists them")
		}
		if len(values) > 1 && known[i].Schema.Type != huma.TypeArray {
			return nil, badParameter(name, "is given twice")
		}
	}
	return query, nil
}

func readFilter(query url.Values) (readback.Filter, error) {
	if len(query["id"]) > readback.MaxPage {
		return readback.Filter{}, badParameter("id", "may be given at most 1,000 times")
	}
	filter, err := parse.Query.Filter(query)
	return filter, asParameter("", err)
}

func readPhone(name, typed string) (string, error) {
	phone, err := parse.Query.Phone(typed, "")
	return phone, asParameter(name, err)
}

// asParameter turns a *notice.FieldError into a 400 about the named parameter. With no name, it uses the error's field.
func asParameter(name string, err error) error {
	if wrong, ok := errors.AsType[*notice.FieldError](err); ok {
		return badParameter(cmp.Or(name, wrong.Field), wrong.Problem)
	}
	return err
}

func readLimit(query url.Values, fallback int) (int, error) {
	if query.Get("limit") == "" {
		return fallback, nil
	}
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 || limit > readback.MaxPage {
		return 0, badParameter("limit", "must be a whole number from 1 to 1,000")
	}
	return limit, nil
}
