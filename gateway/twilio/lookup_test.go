package twilio_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/notice"
)

func TestLookupVerdicts(t *testing.T) {
	t.Parallel()
	const similar = "Shop: your order 1042 has sh"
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
		"the nearer in whole seconds": {[]string{row("SM2", message.Text, time.Second), ours, row("SM3", message.Text, -time.Second)}, nil},
		"a plainly different text":    {[]string{row("SM2", "Your login code is 552013.", 0)}, gateway.ErrNotFound},
		"under half of the words":     {[]string{row("SM2", "Your order is late, your order is late.", 0)}, gateway.ErrNotFound},
		"the trial prefix's words":    {[]string{row("SM2", "Sent from your Twilio trial account - An order has come.", 0)}, gateway.ErrNotFound},
		"a similar text long after":   {[]string{row("SM2", similar, 6*time.Minute+time.Second)}, gateway.ErrNotFound},
		"a similar text just before":  {[]string{row("SM2", similar, -4*time.Minute)}, gateway.ErrInconclusive},
		"a similar text just after":   {[]string{row("SM2", similar, 6*time.Minute)}, gateway.ErrInconclusive},
		"an empty body":               {[]string{row("SM2", "", time.Minute)}, gateway.ErrInconclusive},
		"an empty body long after":    {[]string{row("SM2", "", time.Hour)}, gateway.ErrNotFound},
	} {
		client, _ := serve(t, page("", test.rows...))
		receipt, err := client.Lookup(t.Context(), query())
		require.ErrorIs(t, err, test.want, name)
		if test.want == nil {
			require.NotZero(t, receipt.MatchedAt, name)
			require.Equal(t, gateway.Receipt{MessageID: sid, State: notice.Accepted, LookedUp: true, MatchedAt: receipt.MatchedAt}, receipt, name)
		}
	}
}

func TestMatchStatesWhenItWasCreated(t *testing.T) {
	t.Parallel()
	client, _ := serve(t, page("", row(sid, message.Text, time.Minute)))
	receipt, err := client.Lookup(t.Context(), query())
	require.NoError(t, err)
	require.WithinDuration(t, firstPost.Add(time.Minute).Truncate(time.Second), receipt.MatchedAt, 0)
}

func TestLookupWeighsLinks(t *testing.T) {
	t.Parallel()
	const words, text = "Your parcel has shipped: ", "Your parcel has shipped: “https://shop.example/t/aB?p=1”"
	for name, test := range map[string]struct {
		sid, body string
		after     time.Duration
		want      error
	}{
		"the same link":              {sid, text, 0, nil},
		"after Smart Encoding":       {sid, words + `"https://Shop.example/t/aB?p=1"`, 0, nil},
		"shortened":                  {sid, words + "https://s.example/x", 0, nil},
		"another path, older":        {sid, words + "https://shop.example/t/cD?p=1", -time.Second, gateway.ErrNotFound},
		"in the post's own second":   {sid, words + "https://shop.example/t/cD?p=1", 0, gateway.ErrInconclusive},
		"another path, much newer":   {sid, words + "https://shop.example/t/cD?p=1", time.Hour, gateway.ErrInconclusive},
		"another path, owned":        {"SMowned", words + "https://shop.example/t/cD?p=1", time.Second, gateway.ErrNotFound},
		"another query":              {sid, words + "https://shop.example/t/aB?p=2", 0, gateway.ErrInconclusive},
		"another case":               {sid, words + "https://shop.example/t/Ab?p=1", 0, gateway.ErrInconclusive},
		"another fragment":           {sid, words + "https://shop.example/t/aB?p=1#2", 0, gateway.ErrInconclusive},
		"a second link differs":      {sid, text + " https://shop.example/t/cD", 0, gateway.ErrInconclusive},
		"similar words, older":       {sid, "Your other parcel has shipped: https://shop.example/t/cD", -time.Second, gateway.ErrNotFound},
		"half of the words":          {sid, "Your parcel", 0, gateway.ErrInconclusive},
		"other words, the same host": {sid, "Log in at https://shop.example/login", 0, gateway.ErrNotFound},
	} {
		listed := row(test.sid, test.body, test.after)
		client, _ := serve(t, page("", listed), canned.Answer(200, listed))
		q := query()
		q.Text = text
		_, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, test.want, name)
		logged, err := client.Fetch(t.Context(), sid)
		require.NoError(t, err)
		require.Equal(t, test.want == nil, logged.Matches(q.Key, text), name)
	}
}

func TestLookupSkipsOtherSenders(t *testing.T) {
	t.Parallel()
	number, service := gateway.Sender{From: "+12025550100"}, gateway.Sender{Service: "MG1"}
	ours := row(sid, message.Text, 0)
	for name, test := range map[string]struct {
		sender gateway.Sender
		row    string
		want   error
	}{
		"our number, in a service":  {number, from("+12025550100", "MG2", ours), nil},
		"our service, any number":   {service, from("+12025550199", "MG1", ours), nil},
		"no sender named":           {number, ours, nil},
		"our sender is not known":   {gateway.Sender{}, from("+12025550199", "MG2", ours), nil},
		"another number":            {number, from("+12025550199", "", ours), gateway.ErrNotFound},
		"another service":           {service, from("", "MG2", ours), gateway.ErrNotFound},
		"another number's redacted": {number, from("+12025550199", "", row(sid, "", 0)), gateway.ErrNotFound},
	} {
		client, _ := serve(t, page("", test.row))
		q := query()
		q.Sender = test.sender
		_, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, test.want, name)
	}
}

func TestAnyMessageMayBeThatOfANoticeWhoseTextIsNotKnown(t *testing.T) {
	t.Parallel()
	q := query()
	q.Text = ""
	for _, body := range []string{"Your order has shipped.", "https://shop.example/1"} {
		client, _ := serve(t, page("", row(sid, body, 0)))
		_, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, gateway.ErrInconclusive, body)
	}
	client, _ := serve(t, page(""))
	_, err := client.Lookup(t.Context(), q)
	require.ErrorIs(t, err, gateway.ErrNotFound)
}

func TestLookupByID(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		to, row string
		want    error
	}{
		"another app's, and old": {message.To, from("+12025550199", "", row("SMowned", "Hello", -time.Hour)), nil},
		"redacted":               {message.To, row("SMowned", "", 0), gateway.ErrInconclusive},
		"its number is masked":   {"+1202555XXXX", row("SM2", "Hello", 0), gateway.ErrInconclusive},
		"only its text":          {message.To, row("SM2", message.Text, 0), gateway.ErrNotFound},
	} {
		client, _ := serve(t, page("A", row(sid, message.Text, 0)), page("", test.row))
		q := query()
		q.To, q.MessageID, q.Sender, q.TwinAbsent = test.to, "SMowned", client.Contract().Sender, true
		receipt, err := client.Lookup(t.Context(), q)
		require.ErrorIs(t, err, test.want, name)
		if test.want == nil {
			require.Equal(t, gateway.Receipt{MessageID: "SMowned", State: notice.Accepted, LookedUp: true}, receipt)
		}
	}
}

func TestRecentReadsAtMostTwoPages(t *testing.T) {
	t.Parallel()
	old, newer := row("SMold", "Hello", -time.Hour), row("SM2", "Hello", time.Minute)
	for name, test := range map[string]struct {
		first    []string
		want     []string
		requests int
	}{
		"the first page reaches older messages": {[]string{row("SM1", "Hello", time.Second), newer, sent(old)}, []string{"SM2", "SM1"}, 1},
		"replies and a queue fill it":           {[]string{old, inbound(newer)}, []string{"SM3"}, 2},
		"one from that second could be older":   {[]string{sent(row("SM1", "Hello", 0))}, nil, 1},
	} {
		client, server := serve(t, page("A", test.first...), page("B", row("SM3", "Hello", time.Second)))
		recent, err := client.Recent(t.Context(), firstPost)
		require.NoError(t, err, name)
		var ids []string
		for _, logged := range recent {
			ids = append(ids, logged.Receipt.MessageID)
		}
		require.Equal(t, test.want, ids, name)
		require.Len(t, server.Requests(), test.requests, name)
	}

	client, _ := serve(t, page("A", newer), refuse(429, 20429))
	_, err := client.Recent(t.Context(), firstPost)
	require.Equal(t, gateway.FaultRate, gateway.Classify(err).Fault)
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

func TestCapCountsOnlyMessagesFromTheTimeOfThePost(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		after time.Duration
		last  []string
		want  error
	}{
		"a queued match behind a long history": {-24 * time.Hour, []string{row(sid, message.Text, 0)}, nil},
		"a long history":                       {-24 * time.Hour, []string{row("SM2", "Hello", 0)}, gateway.ErrNotFound},
		"many long after":                      {24 * time.Hour, []string{row("SM2", "Hello", 0)}, gateway.ErrNotFound},
		"5,000 from that time":                 {0, nil, gateway.ErrNotFound},
		"5,001 from that time":                 {0, []string{row(sid, message.Text, 0)}, gateway.ErrInconclusive},
	} {
		var pages []http.HandlerFunc
		for p := range 5 {
			rows := make([]string, 1000)
			for i := range rows {
				rows[i] = row(fmt.Sprintf("SM%dx%d", p, i), "Hello", test.after)
			}
			pages = append(pages, page(fmt.Sprint("P", p), rows...))
		}
		client, _ := serve(t, append(pages, page("", test.last...))...)
		_, err := client.Lookup(t.Context(), query())
		require.ErrorIs(t, err, test.want, name)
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
		_, byID := client.Lookup(t.Context(), gateway.Query{To: message.To, MessageID: sid})
		for _, err := range []error{lookup, fetch, byID, client.Log(t.Context(), firstPost, nil)} {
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
