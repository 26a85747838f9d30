package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

// request is all that a handler sees of a request.
type request struct {
	token token
	id    string
	phone string
	// contact is a phone number or an email address.
	contact string
	query   string
	body    []byte
	// traceParent is the Traceparent header, or empty if that cannot be read.
	traceParent string
	// batch replaces body on the route that takes one.
	batch   *heldBatch
	content Content
}

// route is one operation, as the mux serves it and the document describes it.
type route struct {
	method, path  string
	name, summary string
	// right is what a token needs. It is empty if any token will do.
	right      config.Right
	parameters []*huma.Param
	// body is the type that the route reads. It is nil if it takes none.
	body         reflect.Type
	bodyOptional bool
	bodyLimit    int64
	// statuses explains the answers that are particular to the route.
	statuses map[int]string
	handler
}

type handler struct {
	answer reflect.Type
	serve  func(context.Context, operator.Actions, request, http.ResponseWriter) error
}

// handle takes the documented type of the answer from the function that gives it.
func handle[Answer any](respond func(context.Context, operator.Actions, request) (int, Answer, error)) handler {
	return handler{reflect.TypeFor[Answer](), func(ctx context.Context, d operator.Actions, r request, w http.ResponseWriter) error {
		status, answer, err := respond(ctx, d, r)
		if err == nil {
			writeJSON(w, status, jsonType, answer)
		}
		return err
	}}
}

func routes() []route {
	return slices.Concat(noticeRoutes(), replyRoutes(), customerRoutes(), reportRoutes())
}

func noticeRoutes() []route {
	const unknownID = "No notice of the token's brands has that id."
	byID := []*huma.Param{{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	traced := []*huma.Param{{Name: "traceparent", In: "header", Description: "W3C's, for each notice that has none of its own.", Schema: &huma.Schema{Type: huma.TypeString}}}
	return []route{{
		method: http.MethodPost, path: "/v1/notices", name: "offerNotice", right: config.MayOffer, handler: handle(offerOne),
		summary: "Offer one notice. The answer comes after the commit.",
		body:    reflect.TypeFor[notice.Notice](), bodyLimit: notice.MaxJSONBytes, parameters: traced,
		statuses: map[int]string{
			http.StatusCreated:   "The notice is new, and stored.",
			http.StatusOK:        "The id is already stored with the same number, brand and text, or template and data. Or it withdraws the same parcel, or was already told.",
			http.StatusForbidden: "The token may not offer, or the brand is not one of its own.",
			http.StatusUnprocessableEntity: "The notice is invalid. Or it is new, and the settings lack its brand, its template, or the mail server " +
				"that it needs without a number. Or its data lacks a value that the template prints. Nothing changed.",
			http.StatusConflict: "The id is already stored with another number, brand, text, template or data, or only one of the two withdraws that parcel. Nothing changed.",
			http.StatusServiceUnavailable: "Send it again after Retry-After. The database did not confirm it, " +
				"or a transaction that has offered the same id is still open.",
		},
	}, {
		method: http.MethodPost, path: "/v1/notices/batch", name: "offerBatch", right: config.MayOffer, handler: batchHandler(),
		summary: "Offer up to 1,000 notices. A bad one does not stop the rest.",
		body:    reflect.TypeFor[batch](), bodyLimit: maxBatchBytes, parameters: traced,
		statuses: map[int]string{
			http.StatusOK: "One result for each notice, in order. If any is 503, Retry-After says when to offer it again.",
			http.StatusServiceUnavailable: "Send it again after Retry-After. The database did not confirm it, or there was no room: " +
				"a replica works on at most four batches over 32 KiB at once. Up to 256 more wait, each for up to 45 s. " +
				"While any waits, a body that falls 2 s behind 1 MiB a second loses its place.",
		},
	}, {
		method: http.MethodGet, path: "/v1/notices/{id}", name: "getNotice", right: config.MayRead, handler: handle(get), parameters: byID,
		summary:  "Read one notice, with its history and what to tell the customer.",
		statuses: map[int]string{http.StatusOK: "The notice.", http.StatusNotFound: unknownID},
	}, {
		method: http.MethodGet, path: "/v1/notices", name: "listNotices", right: config.MayRead, handler: handle(list), parameters: listParameters(),
		summary: "List the notices that meet every filter: newest first, or in order of id with a prefix.",
		statuses: map[int]string{
			http.StatusOK:         "One page, of the token's brands alone.",
			http.StatusBadRequest: "A parameter is wrong or unknown.",
			http.StatusForbidden:  "The token may not read. Or it has only some brands, and the filter names another, or the reason twin.",
		},
	}, {
		method: http.MethodPost, path: "/v1/notices/{id}/cancel", name: "cancelNotice", right: config.MayAct, handler: handle(cancel), parameters: byID,
		summary: "Forbid any further post.", bodyLimit: maxResolutionBytes,
		statuses: map[int]string{
			http.StatusOK:                  "The notice: not_sent, or unconfirmed if an attempt is in doubt.",
			http.StatusNotFound:            unknownID,
			http.StatusConflict:            "The notice already has another outcome.",
			http.StatusUnprocessableEntity: "The body has a field. A cancel takes none.",
		},
	}, {
		method: http.MethodPost, path: "/v1/notices/{id}/resend", name: "resendNotice", right: config.MayAct, handler: handle(resend), parameters: byID,
		summary: "Make a new notice from a closed one, with a corrected number or text if need be. Asking twice makes one.",
		body:    reflect.TypeFor[correction](), bodyOptional: true, bodyLimit: notice.MaxJSONBytes,
		statuses: map[int]string{
			http.StatusCreated:  "The new notice, whose id ends in ~2, ~3 and so on.",
			http.StatusOK:       "The notice that an earlier request made.",
			http.StatusNotFound: unknownID,
			http.StatusConflict: "The notice is still open, has been erased, has no words, or was already resent with another number or text.",
		},
	}, {
		method: http.MethodPost, path: "/v1/notices/{id}/resolve", name: "resolveNotice", right: config.MayAct, handler: handle(resolve), parameters: byID,
		summary: "Resolve a notice in doubt by hand, with either message_id or absent.",
		body:    reflect.TypeFor[resolution](), bodyLimit: maxResolutionBytes,
		statuses: map[int]string{
			http.StatusOK:       "The notice. Check its state: absent first tries the lookup, and adopts a match.",
			http.StatusNotFound: unknownID,
			http.StatusConflict: "The notice is not in doubt, the settle time has not passed, or the gateway's log does not bear you out and force is not set.",
		},
	}, {
		method: http.MethodGet, path: "/v1/openapi.json", name: "getOpenAPI", handler: handle(getDocument),
		summary:  "Read this document.",
		statuses: map[int]string{http.StatusOK: "The OpenAPI 3.1 document."},
	}}
}
