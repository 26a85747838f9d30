package chaos

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestJudgeAfterARollback(t *testing.T) {
	t.Parallel()
	const to, email, body = "+12025550142", "a@customer.example", "Your order has shipped."
	forgotten, later := time.Unix(15, 0), time.Unix(40, 0)
	text := func(id, noticeID string, at time.Time) simulator.Message {
		return simulator.Message{ID: id, To: to, Body: body, Status: "delivered", Key: gateway.Key(noticeID), CreatedAt: at}
	}
	mail := func(noticeID string, at time.Time) mailbox.Mail {
		return mailbox.Mail{MessageID: gateway.Key(noticeID) + "@shop.example", To: []string{email}, Body: body, ReceivedAt: at}
	}
	mailedTwice := func(e *Evidence) {
		e.Messages, e.Mails = nil, []mailbox.Mail{mail("a", forgotten), mail("a", later)}
		e.Answers["a"] = readback.Record{ID: "a", Channel: notice.Email, State: notice.Accepted, MessageID: e.Mails[1].MessageID}
	}
	stop := func(e *Evidence, lapses ...Span) {
		e.Stopped = map[string][]*Stop{to: {{After: time.Unix(12, 0), Lapses: lapses}}}
	}
	for name, tc := range map[string]struct {
		spoil    func(*Evidence)
		findings int
		remains  Remains
	}{
		"it adopts its forgotten resend's text":   {func(e *Evidence) { e.Messages[0] = text("m1", "a~2", forgotten) }, 0, Remains{}},
		"it adopts a text that was not forgotten": {func(e *Evidence) { e.Messages[0] = text("m1", "a~2", later) }, 3, Remains{}},
		"it is texted again":                      {func(e *Evidence) { e.Messages = append(e.Messages, text("m0", "a", forgotten)) }, 1, Remains{}},
		"it is mailed again":                      {mailedTwice, 1, Remains{}},
		"it is mailed again, undated":             {func(e *Evidence) { mailedTwice(e); e.Offers[0].OccurredAt = "" }, 0, Remains{MailedAgain: 1}},
		"it is mailed again, with no sign":        {func(e *Evidence) { mailedTwice(e); e.Rollbacks[0].Signed = false }, 0, Remains{MailedAgain: 1}},
		"a text follows a forgotten mail":         {func(e *Evidence) { e.Mails = []mailbox.Mail{mail("a~2", forgotten)} }, 0, Remains{TextedAfterMail: 1}},
		"a STOP is forgotten":                     {func(e *Evidence) { stop(e) }, 1, Remains{}},
		"an opt-out is repeated late":             {func(e *Evidence) { stop(e, Span{time.Unix(20, 0), later}) }, 0, Remains{BeforeRepeat: 1}},
		"a repeated opt-out is ignored":           {func(e *Evidence) { stop(e, Span{time.Unix(20, 0), time.Unix(30, 0)}) }, 1, Remains{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := Evidence{
				Offers:    []Offer{{Notice: notice.Notice{ID: "a", To: to, Email: email, Text: body, OccurredAt: "1970-01-01T00:00:11Z"}}},
				Answers:   map[string]readback.Record{"a": {ID: "a", State: notice.Delivered, MessageID: "m1"}},
				Messages:  []simulator.Message{text("m1", "a", later)},
				Rollbacks: []Rollback{{Span: Span{time.Unix(10, 0), time.Unix(20, 0)}, Stragglers: time.Unix(25, 0), Signed: true}},
			}
			tc.spoil(&e)

			v := Judge(e)
			require.Len(t, v.Findings(), tc.findings, v)
			require.Equal(t, tc.remains, v.Remains)
		})
	}
}

func TestJudgeOfADailyLimit(t *testing.T) {
	t.Parallel()
	for sent, findings := range map[int]int{dailyLimit - 1: 1, dailyLimit: 0, dailyLimit + 1: 0, dailyLimit + 2: 1} {
		e := Evidence{
			Offers:  []Offer{{Notice: notice.Notice{ID: "waits"}}},
			Answers: map[string]readback.Record{"waits": {ID: "waits", Brand: cappedBrand, State: notice.Pending, Reason: notice.WaitDailyLimit}},
		}
		for n := range sent {
			id, to := fmt.Sprint("n", n), fmt.Sprint("+120255501", 10+n)
			e.Offers = append(e.Offers, Offer{Notice: notice.Notice{ID: id, To: to}})
			e.Answers[id] = readback.Record{ID: id, State: notice.Accepted, MessageID: id}
			e.Messages = append(e.Messages, simulator.Message{ID: id, To: to, From: cappedSender, Key: gateway.Key(id)})
		}
		require.Len(t, Judge(e).Findings(), findings, "%d sent", sent)
	}
}

func TestJudgeOfOnePhone(t *testing.T) {
	t.Parallel()
	const to = "+12025550142"
	// offer adds one that occurred at that second, and was texted at that other or, with a reason, not at all.
	offer := func(e *Evidence, parcel, body string, occurred, texted int64, reason notice.Reason) {
		id := fmt.Sprint("n", len(e.Offers))
		e.Offers = append(e.Offers, Offer{Notice: notice.Notice{ID: id, To: to, Text: body, Parcel: parcel, OccurredAt: notice.Time(time.Unix(occurred, 0).Format(time.RFC3339))}})
		if e.Answers[id] = (readback.Record{ID: id, State: notice.NotSent, Reason: reason}); reason == "" {
			e.Answers[id] = readback.Record{ID: id, State: notice.Accepted, MessageID: id, Attempts: 1}
			e.Messages = append(e.Messages, simulator.Message{ID: id, To: to, Body: body, Key: gateway.Key(id), CreatedAt: time.Unix(texted, 0)})
		}
	}
	flood := func(e *Evidence, texts int) {
		for range texts {
			offer(e, "", "Shipped.", 1, 1, "")
		}
		offer(e, "", "Shipped.", 1, 0, notice.TooMany)
	}
	for name, tc := range map[string]struct {
		play           func(*Evidence)
		unwanted, lies int
	}{
		"a flood at the limit":   {func(e *Evidence) { flood(e, 3) }, 0, 0},
		"a flood past the limit": {func(e *Evidence) { flood(e, 4) }, 1, 0},
		"too many too soon":      {func(e *Evidence) { flood(e, 2) }, 0, 1},
		"a story in order":       {func(e *Evidence) { offer(e, "p", "Shipped.", 1, 10, ""); offer(e, "p", "Arrived.", 2, 20, "") }, 0, 0},
		"a story out of order":   {func(e *Evidence) { offer(e, "p", "Shipped.", 1, 20, ""); offer(e, "p", "Arrived.", 2, 10, "") }, 1, 0},
		"replaced by a later": {func(e *Evidence) {
			offer(e, "p", "Shipped.", 1, 0, notice.Replaced)
			offer(e, "p", "Arrived.", 2, 10, "")
		}, 0, 0},
		"replaced by an earlier": {func(e *Evidence) {
			offer(e, "p", "Shipped.", 1, 10, "")
			offer(e, "p", "Arrived.", 2, 0, notice.Replaced)
		}, 0, 1},
		"sent though withdrawn": {func(e *Evidence) { offer(e, "p", "Shipped.", 1, 10, ""); e.Offers[0].Withdrawn = &Stop{} }, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := Evidence{Answers: map[string]readback.Record{}}
			tc.play(&e)
			v := Judge(e)
			require.Equal(t, []int{tc.unwanted, tc.lies}, []int{len(v.Unwanted), len(v.False)}, v)
		})
	}
}

func TestJudge(t *testing.T) {
	t.Parallel()
	const to, body = "+12025550142", "Your order has shipped."
	text := func(id, noticeID string) simulator.Message {
		return simulator.Message{ID: id, To: to, Body: body, Status: "delivered", CallbackURL: "http://127.0.0.1/s?key=" + gateway.Key(noticeID) + "#rc=3"}
	}
	answer := func(e *Evidence, id string, state notice.State, reason notice.Reason, messageID string) {
		e.Answers[id] = readback.Record{ID: id, To: to, Text: body, State: state, Reason: reason, MessageID: messageID}
	}
	notSent := func(e *Evidence, reason notice.Reason) {
		e.Messages = e.Messages[:1]
		answer(e, "b", notice.NotSent, reason, "")
	}

	resend := func(e *Evidence) {
		b := e.Answers["b"]
		b.ResentAs = "b~2"
		e.Answers["b"], e.Messages = b, append(e.Messages, text("m3", "b~2"))
		answer(e, "b~2", notice.Delivered, "", "m3")
	}

	mail := func(e *Evidence, state notice.State, copies int) {
		b := e.Answers["b"]
		b.ResentAs, e.Offers[1].Email = "b~2", "b@customer.example"
		sent := mailbox.Mail{MessageID: gateway.Key("b~2") + "@shop.example", To: []string{e.Offers[1].Email}, Body: body}
		e.Answers["b"], e.Answers["b~2"] = b, readback.Record{ID: "b~2", Channel: notice.Email, State: state, MessageID: sent.MessageID}
		e.Mails = slices.Repeat([]mailbox.Mail{sent}, copies)
	}
	undelivered := func(e *Evidence) {
		e.Messages[1].Status = "undelivered"
		answer(e, "b", notice.Undelivered, "", "m2")
	}

	type counts struct{ twice, lies, lost, missed, absent, untold, afterStop int }
	for name, tc := range map[string]struct {
		spoil func(*Evidence)
		want  counts
	}{
		"twins with a text each": {func(*Evidence) {}, counts{}},
		"a duplicate":            {func(e *Evidence) { e.Messages = append(e.Messages, text("m3", "b")) }, counts{twice: 1}},
		"a duplicate that a twin adopts": {
			func(e *Evidence) { e.Messages[1] = text("m2", "a") }, counts{twice: 1, lies: 1},
		},
		"absent with a text":    {func(e *Evidence) { answer(e, "b", notice.NotSent, notice.Absent, "") }, counts{lies: 1, absent: 1}},
		"an unknown message id": {func(e *Evidence) { answer(e, "b", notice.Accepted, "", "m9") }, counts{lies: 1}},
		"a wrong final state":   {func(e *Evidence) { e.Messages[1].Status = "undelivered" }, counts{lies: 1}},
		"a borrowed sender":     {func(e *Evidence) { e.Senders = []string{"+12025550191"}; e.Messages[0].From = e.Senders[0] }, counts{lies: 1}},
		"a wrong phone":         {func(e *Evidence) { e.Messages[1].To = "+12025550143" }, counts{lies: 1}},
		"a text nobody offered": {func(e *Evidence) { e.Messages = append(e.Messages, text("m3", "c")) }, counts{lies: 1}},
		"an unfounded cancel":   {func(e *Evidence) { notSent(e, notice.Canceled) }, counts{lies: 1}},
		"a founded cancel":      {func(e *Evidence) { notSent(e, notice.Canceled); e.Offers[1].Canceled = true }, counts{}},
		"missing":               {func(e *Evidence) { delete(e.Answers, "b") }, counts{lost: 1}},
		"taken as new twice":    {func(e *Evidence) { e.Offers[1].Forgotten = true }, counts{lost: 1}},
		"still open":            {func(e *Evidence) { answer(e, "b", notice.Unconfirmed, "", "") }, counts{lost: 1}},
		"truly absent":          {func(e *Evidence) { notSent(e, notice.Absent) }, counts{absent: 1, untold: 1}},
		"absent despite keys":   {func(e *Evidence) { notSent(e, notice.Absent); e.KeysHonoured = true }, counts{missed: 1, absent: 1, untold: 1}},
		"absent after a 5xx": {
			func(e *Evidence) {
				notSent(e, notice.Absent)
				e.KeysHonoured, e.Voided = true, map[string]bool{"b": true}
			}, counts{absent: 1, untold: 1},
		},
		"absent with resends left":       {func(e *Evidence) { notSent(e, notice.Absent); e.AutoResends = 1 }, counts{missed: 1, absent: 1, untold: 1}},
		"told by a successor":            {func(e *Evidence) { notSent(e, notice.Absent); resend(e) }, counts{absent: 1}},
		"told by both":                   {resend, counts{twice: 1}},
		"a mail for an undelivered text": {func(e *Evidence) { undelivered(e); mail(e, notice.Accepted, 1) }, counts{}},
		"a mail in doubt":                {func(e *Evidence) { undelivered(e); mail(e, notice.Unconfirmed, 0) }, counts{}},
		"a mail repeated":                {func(e *Evidence) { undelivered(e); mail(e, notice.Unconfirmed, 2) }, counts{twice: 1}},
		"a mail that never came":         {func(e *Evidence) { undelivered(e); mail(e, notice.Accepted, 0) }, counts{lies: 1}},
		"a mail left out":                {func(e *Evidence) { undelivered(e); e.Offers[1].Email = "b@customer.example" }, counts{missed: 1}},
		"a text and a mail":              {func(e *Evidence) { mail(e, notice.Accepted, 1) }, counts{twice: 1}},
		"ordered after a STOP":           {func(e *Evidence) { e.Offers[1].AfterStop = true }, counts{afterStop: 1}},
		"sent long after a STOP": {
			func(e *Evidence) {
				e.Stopped, e.Messages[1].CreatedAt = map[string][]*Stop{to: {{After: time.Unix(1, 0)}}}, time.Unix(2, 0)
			}, counts{afterStop: 1},
		},
		"sent by a brand that the STOP spares": {
			func(e *Evidence) {
				e.Stopped = map[string][]*Stop{to: {{After: time.Unix(1, 0), Spares: []string{"bolt"}}}}
				e.Offers[1].Brand, e.Messages[1].CreatedAt = "bolt", time.Unix(2, 0)
			}, counts{},
		},
		"an unfounded opt-out": {func(e *Evidence) { notSent(e, notice.OptedOut) }, counts{lies: 1}},
		"a canary":             {func(e *Evidence) { e.Messages = append(e.Messages, text("m3", lookup.CanaryOwner+"-1")) }, counts{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := Evidence{
				Offers:   []Offer{{Notice: notice.Notice{ID: "a", To: to, Text: body}}, {Notice: notice.Notice{ID: "b", To: to, Text: body}}},
				Answers:  map[string]readback.Record{},
				Messages: []simulator.Message{text("m1", "a"), text("m2", "b")},
			}
			answer(&e, "a", notice.Delivered, "", "m1")
			answer(&e, "b", notice.Delivered, "", "m2")
			tc.spoil(&e)

			v := Judge(e)
			require.Equal(t, tc.want, counts{len(v.Twice), len(v.False), len(v.Lost), len(v.Missed), v.Absent, len(v.Untold), len(v.AfterStop)}, v)
			require.Len(t, v.Findings(), tc.want.twice+tc.want.lies+tc.want.lost+tc.want.missed+tc.want.afterStop)
		})
	}
}
