package explain_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// It is 07:00 for the customer, whose number is in Washington.
var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

type (
	entry = lifecycle.Entry
	rules = installation.Rules
)

func row(state notice.State, reason notice.Reason, changes ...func(*entry)) readback.Record {
	posted := now.Add(-time.Minute)
	e := &entry{
		To: "+12025550142", Text: "Shipped.", Brand: "acme", Route: "main", State: state, Reason: reason, FreshFrom: posted, ReadyAt: posted,
		// No sentence may be chosen by this.
		Cause:  lifecycle.Cause{Detail: "the phone is off"},
		Posts:  lifecycle.Posts{FirstPost: posted, LastPost: posted, Gateway: "any", Account: "ours"},
		Timing: &lifecycle.Timing{ExpireAfter: 48 * time.Hour, Settle: 30 * time.Minute},
	}
	if state.Closed() && state != notice.NotSent {
		e.MessageID = "SM1"
	}
	for _, change := range changes {
		change(e)
	}
	e.Synced(now)
	return readback.Record{Entry: e, To: e.To, TimeZone: e.TimeZone, State: state, Reason: reason, Code: e.Code, MessageID: e.MessageID, LastPost: &e.LastPost}
}

func story(t *testing.T, under rules, suspended bool, records ...readback.Record) explain.Story {
	return told(t, under, readback.Story{Records: records, Suspended: suspended})
}

func told(t *testing.T, under rules, read readback.Story) explain.Story {
	records := read.Records
	for i := range records {
		if records[i].ID = "a"; i > 0 {
			records[i].ID = fmt.Sprint("a~", i+1)
			records[i-1].Entry.ResentAs = records[i].ID
		}
		records[i].Entry.ID = records[i].ID
	}
	s, err := explain.New(read, under)
	require.NoError(t, err)
	return s
}

func fault(fault gateway.Fault, code string) func(*entry) {
	return func(e *entry) { e.Fault, e.Code = fault, code }
}

func expiresIn(d time.Duration) func(*entry) { return func(e *entry) { e.ExpiresAt = now.Add(d) } }
func sendIn(d time.Duration) func(*entry)    { return func(e *entry) { e.SendAfter = now.Add(d) } }
func paused(e *entry)                        { e.Paused = true }
func superseded(e *entry)                    { e.Superseded = true }
func proved(e *entry)                        { e.Absence = lifecycle.Proved }
func otherNumber(e *entry)                   { e.To = "+12025550143" }

var (
	quiet   = rules{QuietHours: "21:00-08:00", TimeZone: "America/New_York"}
	onlyGB  = rules{Countries: []string{"GB"}}
	resends = rules{AutoResends: 1}
	bird    = rules{Routes: map[string]installation.RouteRules{"main": {Gateway: "any", Account: "ours", KeyLifetime: 3 * time.Hour}}}
)

func TestEveryStateAndReasonUnderEverySetting(t *testing.T) {
	reasons := map[notice.State][]notice.Reason{
		notice.Pending: {"", notice.WaitSendAfter, notice.WaitQuietHours, notice.WaitTwin, notice.WaitHeld, notice.WaitPaused, notice.WaitRate, notice.WaitUnconfigured,
			notice.Replaced, notice.WaitDailyLimit},
		notice.Sending: {""}, notice.Accepted: {""}, notice.Delivered: {""}, notice.Undelivered: {"", notice.OptedOut},
		notice.Unconfirmed: {"", notice.Rejected, notice.OptedOut, notice.Blocked, notice.Expired, notice.Canceled},
		notice.NotSent:     slices.DeleteFunc(notice.NotSentReasons(), func(r notice.Reason) bool { return r == notice.Withdrawal || r == notice.ToldElsewhere }),
	}
	variants := []func(*entry){paused, proved, expiresIn(-time.Second), sendIn(time.Hour), func(e *entry) { e.Awaiting = lifecycle.AwaitOperator }}
	for _, f := range []gateway.Fault{"", gateway.FaultRecipient, gateway.FaultCarrier, gateway.FaultGateway, gateway.FaultRate, gateway.FaultValidity, gateway.FaultSender} {
		variants = append(variants, fault(f, ""))
	}
	for _, state := range notice.States() {
		require.NotEmpty(t, reasons[state])
		for _, reason := range reasons[state] {
			for _, under := range []rules{{}, quiet, onlyGB, resends, bird} {
				for _, variant := range variants {
					s := story(t, under, false, row(state, reason, variant))
					said := s.Tell(explain.Support)
					require.Equal(t, said.ForCustomer, s.Tell(explain.Operator).ForCustomer)
					require.Regexp(t, `^Your text .*\w\.$`, said.ForCustomer)
					require.NotRegexp(t, `phone is off|recipient|the customer|gateway|SENDONCE|because \.|  `, said.ForCustomer)
					require.Regexp(t, `^[A-Z].*[\w)]\.$`, said.Next)
					require.NotRegexp(t, `(^|\. )(Resend|Resume|Resolve|Cancel|Run|Allow|Check the gateway)`, said.Next, "support is told to act")
					if state == notice.NotSent {
						require.Contains(t, said.ForCustomer, "was not sent, because")
					} else {
						require.NotContains(t, said.ForCustomer, "not sent")
					}
					if last := s.Last().Entry; last.Expired() || len(under.Countries) > 0 {
						require.NotRegexp(t, `will send|due to go|scheduled|its turn`, said.ForCustomer, "it promises a text that cannot go")
					}
				}
			}
		}
	}
}

func TestASilentNoticeReadsTheSameOpenOrClosed(t *testing.T) {
	for _, state := range []notice.State{notice.Pending, notice.NotSent} {
		told := story(t, onlyGB, false, row(state, notice.ToldElsewhere, paused, func(e *entry) { e.To, e.AlreadyTold = "", true })).Tell(explain.Support)
		require.Equal(t, "You were told by our earlier system, so we did not send it again.", told.ForCustomer)
		withdrawn := story(t, onlyGB, false, row(state, notice.Withdrawal, func(e *entry) { e.To, e.Withdraws, e.Parcel = "", true, "p-1" })).Tell(explain.Support)
		require.Contains(t, withdrawn.Next, "The other notices of the parcel p-1")
		require.NotRegexp(t, `cancel|erased|[Rr]esend`, told.ForCustomer+told.Next+withdrawn.ForCustomer+withdrawn.Next)
	}
}

func TestSentences(t *testing.T) {
	type chain = []readback.Record
	const (
		unknown = "Your text may or may not have gone out: we don't know yet, and are checking with our provider."
		again   = unknown + " If we find in time that it did not, we will send it again."
		arrived = "Your text arrived: we sent it on 2 March at 06:59 EST, and your carrier confirmed the delivery."
		stopped = ", because you replied STOP to our texts. Reply START to get them again."
		notYet  = "Your text has not gone out yet. "
		never   = "Your text has not gone out, and will not, because "
	)
	quietBird := bird
	quietBird.QuietHours, quietBird.TimeZone = quiet.QuietHours, quiet.TimeZone
	// The second route serves the customer, and the third does not.
	routed := rules{Brands: map[string][]string{"acme": {"main", "spare", "uk"}}, Routes: map[string]installation.RouteRules{"uk": {Countries: []string{"GB"}}}}
	onlyUK := rules{Brands: map[string][]string{"acme": {"uk"}}, Routes: routed.Routes}
	routesPaused := func(names ...string) func(*entry) { return func(e *entry) { e.PausedRoutes = names } }
	refused := func(e *entry) { e.Attempts, e.Fault = 1, gateway.FaultSender }
	for name, c := range map[string]struct {
		under          rules
		suspended      bool
		chain          chain
		customer, next string
	}{
		"due":                    {chain: chain{row(notice.Pending, "")}, customer: notYet + "It is waiting its turn.", next: "expires at 2026-03-04 11:59 UTC"},
		"scheduled":              {chain: chain{row(notice.Pending, notice.WaitSendAfter, sendIn(3*time.Hour))}, customer: notYet + "It is scheduled for 2 March at 10:00 EST."},
		"scheduled into quiet":   {under: quiet, chain: chain{row(notice.Pending, notice.WaitSendAfter, sendIn(15*time.Hour))}, customer: notYet + "We don't text during quiet hours, so it is due to go on 3 March at 08:00 EST."},
		"expires in quiet hours": {under: quiet, chain: chain{row(notice.Pending, notice.WaitQuietHours, expiresIn(time.Minute))}, customer: never + "it will be out of date before we may send it."},
		"past the shop's expiry": {under: rules{ExpireAfter: time.Second}, chain: chain{row(notice.Pending, "")}, customer: never + "it is now out of date."},
		"to be blocked":          {under: onlyGB, chain: chain{row(notice.Pending, notice.WaitSendAfter, sendIn(time.Hour))}, customer: never + "we don't send texts to this number.", next: "SENDONCE_COUNTRIES"},
		"scheduled and paused":   {chain: chain{row(notice.Pending, notice.WaitSendAfter, sendIn(time.Hour), paused)}, customer: notYet + "We have paused our texts for now.", next: "Resume sending"},
		"wrong credentials":      {chain: chain{row(notice.Pending, notice.WaitHeld, fault(gateway.FaultSender, "twilio:20003"))}, customer: notYet + "There is a problem with our own texting account, which we must put right first.", next: "waiting will not mend"},
		"an outage":              {chain: chain{row(notice.Pending, notice.WaitHeld, fault(gateway.FaultGateway, ""))}, customer: notYet + "There is a delay at our provider."},

		"failing over":            {under: routed, chain: chain{row(notice.Pending, notice.WaitHeld, refused)}, customer: notYet + "There is a delay, and we are trying again.", next: "moves to the route spare"},
		"its spare is paused":     {under: routed, chain: chain{row(notice.Pending, notice.WaitHeld, refused, routesPaused("spare"))}, customer: notYet + "There is a problem with our own texting account, which we must put right first."},
		"one route is paused":     {under: routed, chain: chain{row(notice.Pending, "", routesPaused("main"))}, customer: notYet + "It is waiting its turn."},
		"its routes are paused":   {under: routed, chain: chain{row(notice.Pending, "", routesPaused("main", "spare"))}, customer: notYet + "We have paused our texts for now.", next: "every route that it can take"},
		"scheduled with no route": {under: onlyUK, chain: chain{row(notice.Pending, notice.WaitSendAfter, sendIn(time.Hour))}, customer: notYet + "Something is missing from our own set-up, which we must put right first."},
		"in doubt with a spare":   {under: routed, chain: chain{row(notice.Unconfirmed, "", refused)}, customer: unknown, next: "stays with the route main"},

		"in doubt on Twilio":      {chain: chain{row(notice.Unconfirmed, "")}, customer: unknown, next: "automatic resends are off"},
		"in doubt on Bird":        {under: bird, chain: chain{row(notice.Unconfirmed, "")}, customer: again, next: "tried again with the same key"},
		"on Bird, in quiet hours": {under: quietBird, chain: chain{row(notice.Unconfirmed, "")}, customer: unknown + " If we find in time that it did not, we will send it again after our quiet hours."},
		"on Bird, paused":         {under: bird, chain: chain{row(notice.Unconfirmed, "", paused)}, customer: unknown, next: "waits while sending is paused"},
		"on Bird, key void":       {under: bird, chain: chain{row(notice.Unconfirmed, "", func(e *entry) { e.KeyVoid = true })}, customer: unknown, next: "not be sent again by itself"},
		"to be resent":            {under: resends, chain: chain{row(notice.Unconfirmed, "")}, customer: again, next: "resent automatically"},
		"resends suspended":       {under: resends, suspended: true, chain: chain{row(notice.Unconfirmed, "")}, customer: unknown, next: "suspended"},
		"expires before a resend": {under: resends, chain: chain{row(notice.Unconfirmed, "", expiresIn(time.Minute))}, customer: unknown, next: "it expires first"},
		"canceled in doubt":       {under: bird, chain: chain{row(notice.Unconfirmed, notice.Canceled)}, customer: unknown + " We will not send it again."},

		"just accepted": {chain: chain{row(notice.Accepted, "")}, customer: "Your text is on its way: we sent it on 2 March at 06:59 EST. Your carrier has not confirmed that it arrived."},
		"accepted three weeks ago": {
			chain:    chain{row(notice.Accepted, "", func(e *entry) { e.LastPost, e.TimeZone = now.AddDate(0, 0, -21), "Europe/Berlin" })},
			customer: "Your text left us on 9 February at 13:00 CET, but your carrier never told us whether it arrived.", next: "no report is expected",
		},
		"STOP at the post":          {chain: chain{row(notice.NotSent, notice.OptedOut)}, customer: "Your text was not sent" + stopped, next: "until the customer opts in"},
		"STOP by receipt":           {chain: chain{row(notice.Undelivered, notice.OptedOut)}, customer: "Your text did not arrive" + stopped},
		"the phone was off":         {chain: chain{row(notice.Undelivered, "", fault(gateway.FaultRecipient, "bird:unreachable"))}, customer: "Your text did not arrive, because your phone was off or out of reach."},
		"the gateway's own failure": {chain: chain{row(notice.Undelivered, "", fault(gateway.FaultGateway, "twilio:30450"))}, customer: "Your text did not arrive, because of a failure at our provider."},
		"the gateway gave up":       {chain: chain{row(notice.Undelivered, "", fault(gateway.FaultGateway, "bird:expired"))}, customer: "Your text may not have arrived: our provider gave up waiting for your carrier's answer.", next: "ask the customer first"},
		"stored with no fault":      {chain: chain{row(notice.Undelivered, "")}, customer: "Your text did not arrive."},
		"erased":                    {chain: chain{row(notice.NotSent, notice.Expired, func(e *entry) { e.To = "" })}, customer: "Your text was not sent, because it was out of date before we could send it.", next: "erased"},

		"the resend arrived":        {chain: chain{row(notice.NotSent, notice.Absent), row(notice.Delivered, "")}, customer: arrived},
		"the resend waits":          {chain: chain{row(notice.Undelivered, ""), row(notice.Pending, "")}, customer: "The resend of your text has not gone out yet. It is waiting its turn."},
		"the original arrived":      {chain: chain{row(notice.Delivered, ""), row(notice.NotSent, notice.Rejected)}, customer: arrived, next: "The customer has the text, from a."},
		"stopped by a late receipt": {chain: chain{row(notice.Delivered, ""), row(notice.NotSent, notice.Canceled, superseded)}, customer: arrived, next: "a~2 was stopped. Nothing needs doing."},
		"stopped in vain":           {chain: chain{row(notice.Undelivered, ""), row(notice.NotSent, notice.Canceled, superseded)}, customer: "Your text did not arrive."},
		"both arrived":              {chain: chain{row(notice.Delivered, ""), row(notice.Accepted, "")}, customer: arrived + " We sent it more than once, so you may have it twice."},
		"a copy is to come":         {chain: chain{row(notice.Delivered, ""), row(notice.Pending, "")}, customer: arrived + " Another copy has not gone out yet. It is waiting its turn."},
		"a corrected number":        {chain: chain{row(notice.Delivered, "", otherNumber), row(notice.Undelivered, "")}, customer: "The resend of your text did not arrive. An earlier one went to another number."},
		"a wrong number":            {chain: chain{row(notice.NotSent, notice.Rejected, otherNumber), row(notice.Delivered, "")}, customer: arrived + " We corrected the number after the first try."},
		"resends spent": {
			under: resends, chain: chain{row(notice.NotSent, notice.Absent), row(notice.NotSent, notice.Absent, proved, func(e *entry) { e.AutoResend = 1 })},
			customer: "The resend of your text was not sent, because it was lost on its way to our provider.", next: "are spent",
		},
	} {
		t.Run(name, func(t *testing.T) {
			said := story(t, c.under, c.suspended, c.chain...).Tell(explain.Operator)
			require.Equal(t, c.customer, said.ForCustomer)
			require.Contains(t, said.Next, c.next)
		})
	}
}

func TestAResendIsPreviewedAndNotMade(t *testing.T) {
	s := story(t, quiet, false, row(notice.Delivered, "", paused))
	same, err := s.PreviewResend(lifecycle.Correction{}, optout.Standing{})
	require.NoError(t, err)
	require.Equal(t, []string{
		"A text has already arrived at this number, so the customer will have it twice.",
		"It will wait for quiet hours to end, at 2026-03-02 13:00 UTC.", "It will wait while sending is paused.",
	}, same.Warnings)
	require.NoError(t, s.Last().Entry.MayResend())

	abroad, err := story(t, onlyGB, false, row(notice.NotSent, notice.Blocked)).PreviewResend(lifecycle.Correction{To: "+447700900123"}, optout.Standing{})
	require.NoError(t, err)
	require.Equal(t, "+447700900123 Shipped.", abroad.Resend.To+" "+abroad.Resend.Text)
	require.Empty(t, abroad.Warnings)
}
