package twilio_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
)

var firstPost = time.Date(2026, 3, 4, 12, 0, 0, 700e6, time.UTC)

// row is an outbound message created that long after the first post.
func row(sid, body string, after time.Duration) string {
	return fmt.Sprintf(`{"sid": %q, "body": %q, "date_created": %q, "date_sent": null, "from": null, "to": %q, "direction": "outbound-api", "status": "queued"}`,
		sid, body, firstPost.Add(after).Format(time.RFC1123Z), message.To)
}

func inbound(row string) string { return strings.Replace(row, "outbound-api", "inbound", 1) }

func from(sender, service, row string) string {
	return strings.Replace(row, `"from": null`, fmt.Sprintf(`"from": %q, "messaging_service_sid": %q`, sender, service), 1)
}

func sent(row string) string {
	return strings.Replace(row, `"date_sent": null`, `"date_sent": "Wed, 4 Mar 2026 11:00:00 +0000"`, 1)
}

func page(nextToken string, rows ...string) http.HandlerFunc {
	next := "null"
	if nextToken != "" {
		next = `"/elsewhere?Page=1&PageToken=` + nextToken + `"`
	}
	return canned.Answer(200, `{"messages": [`+strings.Join(rows, ",")+`], "next_page_uri": `+next+`}`)
}

func query() gateway.Query {
	return gateway.Query{
		Key: message.Key, To: message.To, Text: message.Text, FirstPost: firstPost, LastPost: firstPost.Add(time.Minute),
		Sender: gateway.Sender{From: "+12025550100"},
		Owned: func(_ context.Context, ids []string) ([]string, error) {
			return slices.DeleteFunc(ids, func(id string) bool { return id != "SMowned" }), nil
		},
	}
}
