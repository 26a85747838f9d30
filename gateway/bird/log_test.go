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
		`"canceled"`:  {State: notice.Undelivered, Detail: "it was canceled at Bird (Bird canceled)"},
		`"expired"`:   {State: notice.Undelivered, Detail: "no delivery was confirmed before it expired (Bird expired)"},
		`"undelivered", "last_error": {"code": "unreachable"}`: {State: notice.Undelivered, Detail: "the phone is off or out of reach (Bird unreachable)"},
		`"rejected", "last_error": {"code": "new_cause"}`:      {State: notice.Undelivered, Detail: "Bird refused it before it reached the carrier (Bird new_cause)"},
		`"failed", "last_error": {"code": "+12025550142"}`:     {State: notice.Undelivered, Detail: "it could not be delivered (Bird failed)"},
	} {
		client, server := serve(t, page("null", row("sms_1", `"status": `+fields)))
		receipt, err := client.Lookup(t.Context(), query)
		require.NoError(t, err)
		want.MessageID, want.LookedUp = "sms_1", true
		require.Equal(t, want, receipt)
		require.Equal(t, "sendonce:"+tagValue, server.Requests()[0].URL.Query().Get("tag"))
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
		for _, err := range []error{lookup, fetch, client.Log(t.Context(), time.Now(), nil)} {
			require.Error(t, err, name)
			require.Equal(t, &gateway.Error{Class: gateway.Unknown, Detail: err.Error()}, gateway.Classify(err), name)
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
