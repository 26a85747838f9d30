package api

import (
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/internal/edge/webhook"
	"github.com/sendonce/sendonce/notice"
)

// webhooks describes what is posted to SENDONCE_WEBHOOK_URL, by the event's type.
func webhooks(schemas huma.Registry) map[string]*huma.PathItem {
	outcome, refusal := schemas.Schema(reflect.TypeFor[webhook.NoticeEvent](), true, ""), schemas.Schema(reflect.TypeFor[webhook.OutboxEvent](), true, "")
	reply := schemas.Schema(reflect.TypeFor[webhook.ReplyEvent](), true, "")
	defined := schemas.Map()
	outcomeType, state := defined["NoticeEvent"].Properties["type"], defined["NoticeEventData"].Properties["state"]
	defined["NoticeEventData"].Properties["metadata"] = metadataSchema("The notice's, unless it has been erased by the time of this attempt.")
	defined["OutboxEvent"].Properties["type"].Enum = []any{webhook.OutboxEventType}
	defined["ReplyEvent"].Properties["type"].Enum = []any{webhook.ReplyEventType}

	items := map[string]*huma.PathItem{
		webhook.OutboxEventType: webhookItem("An outbox row was refused", refusal),
		webhook.ReplyEventType:  webhookItem("A customer replied", reply),
	}
	for _, one := range notice.States() {
		if one.Closed() || one == notice.Unconfirmed {
			items[webhook.NoticeEventType(one)] = webhookItem("A notice became "+string(one), outcome)
			outcomeType.Enum, state.Enum = append(outcomeType.Enum, webhook.NoticeEventType(one)), append(state.Enum, string(one))
		}
	}
	// A later version may add fields to an event.
	for _, name := range []string{"NoticeEvent", "NoticeEventData", "OutboxEvent", "OutboxEventData", "ReplyEvent"} {
		defined[name].AdditionalProperties = nil
	}
	return items
}

func webhookItem(summary string, body *huma.Schema) *huma.PathItem {
	header := func(name, description string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return &huma.PathItem{Post: &huma.Operation{
		Method: http.MethodPost, Summary: summary,
		// The signature stands in for the API's bearer token.
		Security: []map[string][]string{{}},
		Parameters: []*huma.Param{
			header("webhook-id", "The same on every attempt, and never used for another event."),
			header("webhook-timestamp", "When this attempt was made, in seconds since 1970."),
			header("webhook-signature", "One Standard Webhooks signature for each secret, with a space between."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: body}}},
		Responses: map[string]*huma.Response{
			"2XX":     {Description: "The event was taken."},
			"410":     {Description: "Nothing more is posted until an operator resumes webhooks."},
			"default": {Description: "The event is posted again later, and not before any Retry-After."},
		},
	}}
}
