package api

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

const tokenDescription = "SENDONCE_API_TOKEN, which may do everything, or a named token from SENDONCE_CONFIG, with its rights (offer, read, act) and brands. " +
	"To a token that may not read, a notice shows only id, brand, channel, state, reason, attempts, sequence, created_at and the to and text that it just offered; " +
	"its other fields are empty or left out. To a token with only some brands, the reason twin is shown as none."

func getDocument(context.Context, operator.Actions, request) (int, *huma.OpenAPI, error) {
	return http.StatusOK, document(), nil
}

// document describes the routes, and takes every schema from the Go type that the handler uses.
func document() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "sendonce", Version: "1",
			Description: "Offer notices, and read what became of them. Every request is safe to repeat.",
		},
		Security: []map[string][]string{{"bearer": {}}},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer", Description: tokenDescription}},
		},
	}
	for _, one := range routes() {
		doc.AddOperation(one.operation(schemas))
	}
	describeShopify(doc)
	doc.Webhooks = webhooks(schemas)
	refine(schemas.Map())
	return doc
}

func (r route) operation(schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, of reflect.Type) map[string]*huma.MediaType {
		if of == reflect.TypeFor[*huma.OpenAPI]() {
			return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeObject}}}
		}
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(of, true, "")}}
	}
	operation := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.name, Summary: r.summary,
		Parameters: r.parameters, Responses: map[string]*huma.Response{},
	}
	statuses := map[int]string{
		http.StatusUnauthorized:       "The token is missing or wrong.",
		http.StatusServiceUnavailable: "The database did not confirm the request. Send it again.",
	}
	if r.right != "" {
		operation.Description = "It needs a token that may " + string(r.right) + "."
		statuses[http.StatusForbidden] = "The token may not " + string(r.right) + "."
	}
	if r.body != nil {
		operation.RequestBody = &huma.RequestBody{Required: !r.bodyOptional, Content: content(jsonType, r.body)}
		statuses[http.StatusBadRequest] = "The body did not arrive whole."
		statuses[http.StatusRequestEntityTooLarge] = "The body is over " + size(r.bodyLimit) + "."
		statuses[http.StatusUnprocessableEntity] = "The body is invalid. Nothing changed."
	}
	maps.Copy(statuses, r.statuses)
	for status, meaning := range statuses {
		response := &huma.Response{Description: meaning, Content: content(jsonType, r.answer)}
		if status >= http.StatusBadRequest {
			response.Content = content(problemType, reflect.TypeFor[problem]())
		}
		operation.Responses[strconv.Itoa(status)] = response
	}
	return operation
}

// refine adds what the Go types do not say.
func refine(schemas map[string]*huma.Schema) {
	for _, schema := range schemas {
		for _, property := range schema.Properties {
			property.Nullable = false // An empty list is [].
		}
	}
	// A later version may add fields to an answer, and a generated client must bear that.
	for _, answer := range []string{
		"Record", "Event", "Page", "BatchResults", "BatchResult", "Problem", "Report", "ReportRow", "Reply", "ReplyPage", "OptOut", "OptOutChange",
		"Export", "Mail", "OptOutEvent", "OutboxRow", "Forgotten",
	} {
		schemas[answer].AdditionalProperties = nil
	}
	schemas["Batch"].Properties["notices"].MaxItems = new(maxBatch)

	offer := schemas["Notice"].Properties
	offer["id"].Description = "1 to 128 of A-Z a-z 0-9 . _ : -, starting with a letter or digit. It names one message for good."
	offer["to"].Description = "A phone number as people type it. It is stored as E.164. With an email it may be left out."
	offer["country"].Description = "The ISO 3166 code or English name with which a national number is read."
	offer["time_zone"].Description = "The recipient's IANA zone, for quiet hours."
	offer["order"] = &huma.Schema{
		Description: "The order's number as the customer knows it, for search. It is no part of what makes a conflict.",
		OneOf:       []*huma.Schema{{Type: huma.TypeString, MaxLength: new(64)}, {Type: huma.TypeInteger, Minimum: new(0.0)}},
	}
	offer["brand"].Description = "A brand of the settings, in any case. Omitted or empty, it is default, whatever the token's brands."
	// The Go type always writes to and text, which an email and a template can each replace.
	schemas["Notice"].Required = []string{"id"}
	offer["text"].Description = "What the customer reads. Give either this or a template."
	offer["template"].Description = "The name of a template in SENDONCE_TEMPLATES, in place of text: shipped for shipped.liquid."
	offer["data"] = dataSchema("The template's values: at most 16 KiB, nested at most 16 deep. Numbers stay exact.")
	offer["locale"].Description = "A BCP 47 tag, such as fr-CA, which chooses the template's language. It is no part of what makes a conflict."
	offer["email"].Description = "One plain address, for when no text can arrive. It is no part of what makes a conflict."
	offer["parcel"].Description = "Ties together the notices about one shipment. It is spelt like an id, and is part of what makes a conflict only on a withdrawal."
	offer["withdraw"].Description = "Cancels the notices of this brand and parcel. It needs id and parcel, takes no recipient or words, and ends not_sent/withdrawal."
	offer["priority"].Description = "A high one passes the backlog, but no limit, pause or quiet hour."
	offer["priority"].Enum = append(offer["priority"].Enum, string(notice.High), string(notice.Normal))
	offer["metadata"] = metadataSchema("Your own values, at most 1 KiB as JSON. They read back, are in webhooks, and are erased with the text.")
	offer["traceparent"].Description = "W3C's. It comes before the header. One that cannot be read is dropped, and refuses nothing."
	offer["already_told"].Description = "Another system has told the customer. It needs only id, and ends not_sent/told_elsewhere. Any later offer of that id is a repeat."
	offer["text"].MinLength, offer["text"].MaxLength = new(1), new(notice.MaxTextLength)
	for _, name := range []string{"occurred_at", "send_after", "expires_at"} {
		offer[name].Format = "date-time"
	}

	record := schemas["Record"].Properties
	record["state"], schemas["Event"].Properties["state"] = stateSchema(), stateSchema()
	record["to"].Description = "E.164. It is empty on a notice that has only an email. It and text are empty once they have been erased."
	record["text"].Description = "What the customer reads. It is empty until a template has been rendered."
	record["data"] = dataSchema("The template's values, until they are erased. Its names may be in another order than was offered.")
	record["metadata"] = metadataSchema("As it was offered, until it is erased with the text.")
	record["priority"].Description = "It is high, or left out."
	record["channel"].Enum = append(record["channel"].Enum, string(notice.SMS), string(notice.Email))
	record["subject"].Description = "A mail's subject, once it has been worded."
	record["segments"].Description = "Our own count from the moment that the text is known, until the gateway gives its own. A mail has none."
	record["price"].Description = "What the gateway charged, as an exact decimal. It is left out while it is unknown."
	record["currency"].Description = "The price's currency, such as USD."
	record["reason"].Description = "What a pending notice waits for, or why a notice was not sent."
	record["sequence"].Description = "It grows with every change, so the higher of two is the newer. It needs 64 bits."
	record["history"].Description = "Present only when the notice is fetched alone, or exported."
}

func dataSchema(description string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true, Description: description}
}

func metadataSchema(description string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: &huma.Schema{Type: huma.TypeString}, Description: description}
}

func stateSchema() *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, state := range notice.States() {
		schema.Enum = append(schema.Enum, string(state))
	}
	return schema
}
