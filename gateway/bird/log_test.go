package bird_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/notice"
)

var query = gateway.Query{Key: message.Key, To: message.To, Text: message.Text}

func row(id, fields string) string {
	return fmt.Sprintf(`{"id": %q, "to": %q, "created_at": "2026-03-04T12:00:00Z", "tags": [{"name": "sendonce", "value": %q}], %s}`,
		id, message.To, tagValue, fields)
}

func page(cursor string, rows ...string) http.HandlerFunc {
	return canned.Answer(200, `{"data": [`+strings.Join(rows, ",")+`], "next_cursor": `+cursor+`}`)
}

func TestStatuses(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]gateway.Receipt{
		`"sent"`:      {State: notice.Accepted},
		`"invented"`:  {State: notice.Accepted},
		`"delivered"`: {State: notice.Delivered},
	} {
		client, server := serve(t, page("null", row("sms_1", `"status": `+fields)))
		receipt, err := client.Lookup(t.Context(), query)
		require.NoError(t, err)
		want.MessageID, want.LookedUp = "sms_1", true
		require.Equal(t, want, receipt)
		require.Equal(t, "sendonce:"+tagValue, server.Requests()[0].URL.Query().Get("tag"))
	}
}

func TestFailedStatuses(t *testing.T) {
	t.Parallel()
	const passedOn = `, "sent_at": "2026-03-04T12:00:01Z"`
	because := func(status, code string) string { return fmt.Sprintf(`%q, "last_error": {"code": %q}`, status, code) }
	for fields, want := range map[string]struct {
		fault        gateway.Fault
		code, detail string
	}{
		`"canceled"`:                                         {gateway.FaultGateway, "canceled", "it was canceled at Bird (Bird canceled)"},
		`"expired", "sent_at": null`:                         {gateway.FaultValidity, "expired", "Bird dropped it"},
		`"expired"` + passedOn:                               {gateway.FaultGateway, "expired", "it may have arrived"},
		because("expired", "unreachable"):                    {gateway.FaultRecipient, "unreachable", "the phone is off"},
		because("rejected", "insufficient_balance"):          {gateway.FaultSender, "insufficient_balance", "balance"},
		because("failed", "insufficient_balance") + passedOn: {gateway.FaultGateway, "insufficient_balance", "balance"},
		because("failed", "sender_unregistered"):             {gateway.FaultCarrier, "sender_unregistered", "not registered"},
		because("rejected", "recipient_opted_out"):           {gateway.FaultRecipient, "recipient_opted_out", "STOP"},
		because("rejected", "new_cause"):                     {gateway.FaultGateway, "new_cause", "before it reached the carrier (Bird new_cause)"},
		because("failed", message.To):                        {gateway.FaultGateway, "failed", "it could not be delivered (Bird failed)"},
	} {
		client, _ := serve(t, page("null", row("sms_1", `"status": `+fields)))
		receipt, err := client.Lookup(t.Context(), query)
		require.NoError(t, err)
		require.Contains(t, receipt.Detail, want.detail, fields)
		require.Equal(t, gateway.Receipt{
			MessageID: "sms_1", State: notice.Undelivered, LookedUp: true, Detail: receipt.Detail,
			Code: "bird:" + want.code, Fault: want.fault, OptedOut: want.code == "recipient_opted_out",
		}, receipt, fields)
	}
}

func TestLookupWeighsTheSenderAndTheNumbersForm(t *testing.T) {
	t.Parallel()
	q := query
	q.To, q.Sender = "+541155550142", gateway.Sender{From: "Shop"}
	for fields, want := range map[string]error{
		`"from": "Shop", "text": "Altered"`:               nil,
		`"from": "55501", "text": "` + message.Text + `"`: nil,
		`"from": "Other", "text": "Another shop's text"`:  gateway.ErrInconclusive,
	} {
		client, _ := serve(t, page("null", strings.Replace(row("sms_1", fields), message.To, "+5491155550142", 1)))
		_, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, want, fields)
	}
}

func TestLookupByID(t *testing.T) {
	t.Parallel()
	ours, other := row("sms_1", `"status": "sent"`), row("sms_2", `"status": "sent"`)
	untagged := strings.Replace(ours, "sendonce", "campaign", 1)
	for name, test := range map[string]struct {
		pages []http.HandlerFunc
		want  error
	}{
		"another app's, on the second page": {[]http.HandlerFunc{page(`"a"`, other), page("null", untagged)}, nil},
		"ours, also listed under its tag":   {[]http.HandlerFunc{page("null", ours), page("null", ours)}, nil},
		"ours, not yet under its tag":       {[]http.HandlerFunc{page("null", ours), page("null")}, gateway.ErrNotFound},
		"missing":                           {[]http.HandlerFunc{page("null", other)}, gateway.ErrNotFound},
	} {
		client, server := serve(t, test.pages...)
		receipt, err := client.Lookup(t.Context(), gateway.Query{To: message.To, MessageID: "sms_1"})
		require.ErrorIs(t, err, test.want, name)
		require.Equal(t, test.want == nil, receipt.MessageID == "sms_1", name)
		require.Len(t, server.Requests(), len(test.pages), name)
		require.Equal(t, message.To, server.Requests()[0].URL.Query().Get("to"), name)
	}
}

func TestLookupAdoptsOnlyItsOwnMessage(t *testing.T) {
	t.Parallel()
	ours := row("sms_1", `"status": "sent"`)
	for name, answer := range map[string]http.HandlerFunc{
		"another tag":       page("null", strings.Replace(ours, tagValue, "other", 1)),
		"another recipient": page("null", strings.Replace(ours, message.To, "+12025550143", 1)),
		"more pages":        page(`"next"`),
	} {
		client, _ := serve(t, answer)
		_, err := client.Lookup(t.Context(), query)
		require.ErrorIs(t, err, gateway.ErrInconclusive, name)
	}
}

func TestFailedReadIsNeverEmptyOrRejected(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"200 {}":    canned.Answer(200, "{}"),
		"null data": canned.Answer(200, `{"data": null}`),
		"empty row": page("null", "{}"),
		"HTML 404":  canned.Answer(404, "<html>"),
		"422":       refuse(422, "E00001", "invalid"),
		"500":       refuse(500, "E00001", "internal"),
	} {
		client, _ := serve(t, answer)
		_, lookup := client.Lookup(t.Context(), query)
		_, fetch := client.Fetch(t.Context(), "sms_1")
		_, byID := client.Lookup(t.Context(), gateway.Query{To: message.To, MessageID: "sms_1"})
		_, recent := client.Recent(t.Context(), time.Now())
		for _, err := range []error{lookup, fetch, byID, recent, client.Log(t.Context(), time.Now(), nil)} {
			require.Error(t, err, name)
			failure := gateway.Classify(err)
			require.Equal(t, &gateway.Error{Class: gateway.Unknown, Detail: err.Error(), Code: failure.Code}, failure, name)
		}
	}
}

func TestLogFollowsCursorsAndSkipsInbound(t *testing.T) {
	t.Parallel()
	reply := row("sms_2", `"direction": "inbound"`)
	client, server := serve(t, page(`"a+b"`, row("sms_1", `"status": "sent"`), reply), page("null", row("sms_3", `"status": "sent"`)),
		canned.Answer(200, reply), page(`"loop"`))
	var ids []string
	require.NoError(t, client.Log(t.Context(), time.Time{}, func(logged gateway.Logged) error {
		ids = append(ids, logged.Receipt.MessageID)
		return nil
	}))
	require.Equal(t, []string{"sms_1", "sms_3"}, ids)
	require.Equal(t, "a+b", server.Requests()[1].URL.Query().Get("starting_after"))

	_, err := client.Fetch(t.Context(), "sms_2")
	require.ErrorIs(t, err, gateway.ErrNotFound)
	require.ErrorContains(t, client.Log(t.Context(), time.Time{}, nil), "could not be read")
}
