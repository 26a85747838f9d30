package twilio_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/notice"
)

var firstPost = time.Date(2026, 3, 4, 12, 0, 0, 700e6, time.UTC)

// row is an outbound message created that long after the first post.
func row(sid, body string, after time.Duration) string {
	return fmt.Sprintf(`{"sid": %q, "body": %q, "date_created": %q, "date_sent": null, "from": null, "to": %q, "direction": "outbound-api", "status": "queued"}`,
		sid, body, firstPost.Add(after).Format(time.RFC1123Z), message.To)
}

func inbound(row string) string { return strings.Replace(row, "outbound-api", "inbound", 1) }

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
		Owned: func(_ context.Context, ids []string) ([]string, error) {
			return slices.DeleteFunc(ids, func(id string) bool { return id != "SMowned" }), nil
		},
	}
}

func TestLookupVerdicts(t *testing.T) {
	t.Parallel()
	ours := row(sid, message.Text, 0)
	for name, test := range map[string]struct {
		rows []string
		want error
	}{
		"a match":                     {[]string{ours}, nil},
		"a rewritten match":           {[]string{row(sid, "Sent from your Twilio trial account - YOUR order 1042 has shipped…", 0)}, nil},
		"a match five minutes before": {[]string{row(sid, message.Text, -5*time.Minute)}, nil},
		"a match created late":        {[]string{row(sid, message.Text, time.Hour)}, nil},
		"a match among strangers":     {[]string{row("SM2", "", 0), row("SM3", "Hello", 0), ours}, nil},
		"the nearer of two matches":   {[]string{row("SM2", message.Text, time.Hour), ours}, nil},
		"nothing":                     {nil, gateway.ErrNotFound},
		"an older match":              {[]string{row(sid, message.Text, -5*time.Minute-time.Second)}, gateway.ErrNotFound},
		"an inbound match":            {[]string{inbound(ours)}, gateway.ErrNotFound},
		"an owned match":              {[]string{row("SMowned", message.Text, 0)}, gateway.ErrNotFound},
		"an owned empty body":         {[]string{row("SMowned", "", 0)}, gateway.ErrNotFound},
		"a stranger long after":       {[]string{row("SM2", "Hello", 6*time.Minute+time.Second)}, gateway.ErrNotFound},
		"a stranger just before":      {[]string{row("SM2", "Hello", -4*time.Minute)}, gateway.ErrInconclusive},
		"a stranger just after":       {[]string{row("SM2", "Hello", 6*time.Minute)}, gateway.ErrInconclusive},
		"an empty body":               {[]string{row("SM2", "", time.Hour)}, gateway.ErrInconclusive},
	} {
		client, _ := serve(t, page("", test.rows...))
		receipt, err := client.Lookup(t.Context(), query())
		require.ErrorIs(t, err, test.want, name)
		if test.want == nil {
			require.Equal(t, gateway.Receipt{MessageID: sid, State: notice.Accepted, LookedUp: true}, receipt, name)
		}
	}
}

func TestLookupThatCannotTellWhoseMessageItIs(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*gateway.Query){
		"a twin is absent":        func(q *gateway.Query) { q.TwinAbsent = true },
		"there is no recipient":   func(q *gateway.Query) { q.To = "" },
		"no letters and redacted": func(q *gateway.Query) { q.Text = "📦" },
	} {
		client, _ := serve(t, page("", row(sid, message.Text, 0), row("SM2", "", 0)))
		q := query()
		change(&q)
		_, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, gateway.ErrInconclusive, name)
		_, err = client.SendOnce(t.Context(), message, &gateway.Doubt{Query: q, Repost: true})
		require.Equal(t, gateway.Unknown, gateway.Classify(err).Class, name)
	}
}

func TestLookupReadsEveryPageBeforeAskingWhoOwnsWhat(t *testing.T) {
	t.Parallel()
	client, server := serve(t, page("PA.1", row("SM2", "Old", -24*time.Hour)), page("", row(sid, message.Text, 0)))
	q := query()
	q.Owned = func(_ context.Context, ids []string) ([]string, error) {
		require.Len(t, server.Requests(), 2)
		require.Equal(t, []string{sid}, ids)
		return nil, nil
	}
	_, err := client.Lookup(t.Context(), q)
	require.NoError(t, err)
	first, second := server.Requests()[0].URL, server.Requests()[1].URL
	require.Equal(t, first.Path, second.Path)
	require.Equal(t, url.Values{"To": {message.To}, "PageSize": {"1000"}}, first.Query())
	require.Equal(t, url.Values{"To": {message.To}, "PageSize": {"1000"}, "Page": {"1"}, "PageToken": {"PA.1"}}, second.Query())

	q.Owned = func(context.Context, []string) ([]string, error) { return nil, errors.New("database: " + message.To) }
	_, err = client.Lookup(t.Context(), q)
	require.Equal(t, gateway.Unknown, gateway.Classify(err).Class)
	require.NotContains(t, err.Error(), message.To)
}

func TestLookupCap(t *testing.T) {
	t.Parallel()
	old := slices.Repeat([]string{row("SM2", "Old", -24*time.Hour)}, 1000)
	for lastToken, want := range map[string]error{"": gateway.ErrNotFound, "E": gateway.ErrInconclusive} {
		client, server := serve(t, page("A", old...), page("B", old...), page("C", old...), page("D", old...), page(lastToken, old...))
		_, err := client.Lookup(t.Context(), query())
		require.ErrorIs(t, err, want)
		require.Len(t, server.Requests(), 5)
	}
}

func TestFailedReadIsNeverEmptyOrRejected(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		want   gateway.Class
	}{
		"200 {}":               {canned.Answer(200, "{}"), gateway.Unknown},
		"null messages":        {canned.Answer(200, `{"messages": null}`), gateway.Unknown},
		"cut":                  {canned.Cut(200, `{"messages": []}`), gateway.Unknown},
		"a row without a date": {page("", `{"sid": "SM2"}`), gateway.Unknown},
		"a page that loops":    {page("A"), gateway.Unknown},
		"HTML 404":             {canned.Answer(404, "<html>"), gateway.Unknown},
		"a rejecting code":     {refuse(400, 21610), gateway.Unknown},
		"throttled":            {refuse(429, 20429), gateway.Held},
	} {
		client, _ := serve(t, page("A"), test.answer)
		_, lookup := client.Lookup(t.Context(), query())
		_, fetch := client.Fetch(t.Context(), sid)
		for _, err := range []error{lookup, fetch, client.Log(t.Context(), firstPost, nil)} {
			require.Error(t, err, name)
			require.Equal(t, test.want, gateway.Classify(err).Class, name)
			require.False(t, gateway.Classify(err).OptedOut, name)
		}
	}
}

func TestLogShowsRedactionAndSkipsInbound(t *testing.T) {
	t.Parallel()
	masked := strings.Replace(row("SM3", "Hello", 0), "0142", "XXXX", 1)
	client, _ := serve(t, page("A", row("SM1", "Hello", 0), row("SM2", "", 0)), page("", masked, inbound(row("SM4", "STOP", 0))))
	redacted := map[string]bool{}
	require.NoError(t, client.Log(t.Context(), firstPost, func(logged gateway.Logged) error {
		redacted[logged.Receipt.MessageID] = logged.Redacted
		return nil
	}))
	require.Equal(t, map[string]bool{"SM1": false, "SM2": true, "SM3": true}, redacted)

	client, _ = serve(t, canned.Answer(200, inbound(row(sid, "STOP", 0))))
	_, err := client.Fetch(t.Context(), sid)
	require.ErrorIs(t, err, gateway.ErrNotFound)
}
