package alarm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

var now = time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)

func ago(d time.Duration) *time.Time { return new(now.Add(-d)) }

const justUnder = -time.Second

func told(count int64) map[notice.State]int64 { return map[notice.State]int64{notice.Delivered: count} }

func doubts(awaiting lifecycle.Awaiting, count int64, age time.Duration) report.Doubts {
	return report.Doubts{Awaiting: awaiting, Count: count, Long: count, Oldest: *ago(age)}
}

func inDoubt(groups ...report.Doubts) report.Status { return report.Status{Doubts: groups} }

func notSent(reason notice.Reason, count int64) report.Failure {
	return report.Failure{State: notice.NotSent, Reason: reason, Count: count}
}

func dropped(fault gateway.Fault, count int64) report.Failure {
	return report.Failure{State: notice.Undelivered, Fault: fault, Count: count, Recent: count, Detail: "code 1"}
}

func closed(delivered int64, failures ...report.Failure) report.Status {
	return report.Status{Recent: told(delivered), LastDay: told(delivered), Failures: failures}
}

func held(fault gateway.Fault, age time.Duration) []report.Held {
	return []report.Held{{Fault: fault, Count: 1, Since: *ago(age), Cause: "code 2"}}
}

func refusing(callbacks installation.Trouble, owed bool) report.Status {
	return report.Status{Routes: []report.RouteStatus{{Name: "default", Callbacks: callbacks, CallbackOwed: owed}}}
}

func mailing(mail report.MailStatus) report.Status { return report.Status{Mail: mail} }

func mails(count int64, age time.Duration) report.MailWait {
	return report.MailWait{Count: count, Since: *ago(age), Cause: "code 3"}
}

func evaluate(status report.Status) []Alarm {
	if status.Now = now; status.ReconciledAt.IsZero() {
		status.ReconciledAt = now
	}
	return Evaluate(status, Thresholds{PageCount: 25, PageAge: 45 * time.Minute})
}

func TestEvaluate(t *testing.T) {
	t.Parallel()
	type names = []string
	breaker := []report.Hold{{Cause: "no answer"}}
	// says is a pattern for the first alarm's summary and next command.
	for name, c := range map[string]struct {
		status report.Status
		want   names
		says   string
	}{
		"an idle shop":                   {},
		"notices waiting for their time": {status: report.Status{OldestPending: ago(9 * time.Hour)}},
		"a burst after a quiet night":    {status: report.Status{Due: 20_000, OldestDue: ago(StallLimit + justUnder)}},
		"a backlog that moves":           {status: report.Status{Due: 20_000, OldestDue: ago(time.Hour), LastProgress: ago(StallLimit + justUnder)}},
		"a backlog that stopped": {
			report.Status{Due: 1, OldestDue: ago(StallLimit), LastProgress: ago(StallLimit)},
			names{SendingStalled}, "1 notice due, the oldest for 10 minutes. The service is not running.*sendonce doctor",
		},
		"a pause with nothing due": {
			report.Status{PausedAt: ago(time.Hour), PausedBy: "ann (command)", PausedQueues: []rivertable.PausedQueue{{Name: "send", Since: *ago(time.Hour)}, {Name: "webhook", Since: now}}},
			names{QueuePaused}, "Sending was paused 60 minutes ago by ann .command.. The queue webhook.*sendonce resume",
		},
		"a forgotten pause": {
			report.Status{Due: 3, OldestDue: ago(time.Hour), PausedAt: ago(3 * time.Hour)}, names{SendingStalled, QueuePaused}, "paused 3 hours ago.*sendonce resume",
		},
		"a short outage":              {report.Status{Holds: breaker}, names{SendingHeld}, "Sending is held: no answer."},
		"a long outage":               {report.Status{Due: 3, OldestDue: ago(time.Hour), Holds: breaker}, names{SendingStalled}, "minutes. Sending is held: no answer."},
		"a speed limit":               {report.Status{Held: held(gateway.FaultRate, time.Hour)}, names{SendingHeld}, "code 2"},
		"a sender just refused":       {report.Status{Held: held(gateway.FaultSender, Grace+justUnder)}, names{SendingHeld}, "code 2"},
		"a sender that stays refused": {report.Status{Held: held(gateway.FaultSender, Grace), LastProgress: &now}, names{SenderRefused}, "code 2. 1 notice held"},

		"a slow reconciler":      {status: report.Status{ReconciledAt: *ago(SilenceLimit + justUnder)}},
		"a silent reconciler":    {report.Status{ReconciledAt: *ago(SilenceLimit)}, names{ReconcilerSilent}, "5 minutes.*sendonce status"},
		"some doubt":             {status: inDoubt(doubts("log", 24, 45*time.Minute+justUnder))},
		"much doubt":             {inDoubt(doubts("", 5, StallLimit), doubts("log", 20, StallLimit)), names{UnconfirmedBacklog}, "25 notices.*cannot be read"},
		"old doubt":              {inDoubt(doubts("", 1, 45*time.Minute)), names{UnconfirmedOld}, "45 minutes.*list --state unconfirmed"},
		"an inconclusive lookup": {inDoubt(doubts("operator", 1, time.Hour)), names{UnconfirmedOld}, "may be this one"},
		"a purged log":           {inDoubt(doubts("purged", 1, time.Hour)), names{UnconfirmedOld}, "deleted"},
		"another account":        {inDoubt(doubts("account", 1, time.Hour)), names{UnconfirmedOld}, "another gateway account"},
		"a night with no control": {
			inDoubt(doubts("control", 90, ControlLimit+justUnder), doubts("canary", 90, time.Hour), doubts("settle_time", 90, time.Hour), doubts("repost", 90, time.Hour)),
			names{UnconfirmedWaiting}, "360 notices.*no later message",
		},
		"a control that never came":     {inDoubt(doubts("control", 1, ControlLimit)), names{UnconfirmedOld, UnconfirmedWaiting}, "12 hours: no later message"},
		"a canary that is never listed": {inDoubt(doubts("canary", 1, ControlLimit)), names{UnconfirmedOld, UnconfirmedWaiting}, "canary"},

		"too few to judge":       {status: closed(0, dropped(gateway.FaultCarrier, 9))},
		"half undelivered":       {status: closed(5, dropped(gateway.FaultCarrier, 5))},
		"carriers drop most":     {closed(4, dropped(gateway.FaultCarrier, 6)), names{MostlyUndelivered}, "6 of the 10.*carriers do not. For one: code 1.*list --state undelivered"},
		"nine refusals":          {status: closed(0, notSent(notice.Rejected, 9), notSent(notice.OptedOut, 500), notSent(notice.Canceled, 500))},
		"a day of refusals":      {closed(0, notSent(notice.Expired, 4), notSent(notice.Rejected, 6)), names{NothingSent}, "4 expired, 6 rejected.*--reason rejected"},
		"a day with one text":    {closed(1, notSent(notice.Rejected, 10)), names{ManyUntold}, "10 rejected"},
		"a run of refusals":      {closed(9, report.Failure{State: notice.NotSent, Reason: notice.Rejected, Count: 10, Recent: 10}), names{MostlyRejected, ManyUntold}, "refused 10"},
		"everyone blocked":       {closed(0, notSent(notice.Blocked, 10)), names{ManyUntold}, "10 blocked"},
		"the usual dead numbers": {status: closed(9000, dropped(gateway.FaultRecipient, 99))},
		"a crowd in a big shop":  {closed(9000, dropped(gateway.FaultRecipient, 99), notSent(notice.Rejected, 1)), names{ManyUntold}, "100 customers"},
		"one absent":             {closed(9000, notSent(notice.Absent, 1)), names{NoticesAbsent}, "1 customer.*--reason absent"},
		"many missed": {
			closed(9000, notSent(notice.Absent, 10), notSent(notice.Expired, 10), dropped(gateway.FaultRate, 5)),
			names{CustomersMissed, NoticesAbsent}, "25 customers.*10 absent, 10 expired, 5 undelivered",
		},

		"a second text":                   {report.Status{SecondTexts: report.Incidents{Count: 1, Latest: now}}, names{SecondText}, "1 customer"},
		"a late receipt":                  {report.Status{Overturned: report.Incidents{Count: 1, Latest: *ago(time.Hour)}}, names{ResendsSuspended}, "another 23 hours"},
		"a receiver's deploy":             {status: report.Status{Webhooks: installation.Trouble{Failures: 90, Since: *ago(Grace + justUnder)}}},
		"a dead receiver":                 {report.Status{Webhooks: installation.Trouble{Failures: 7, Since: *ago(Grace), Cause: "it answered 500"}}, names{WebhooksFailing}, "answered 500"},
		"a stranger in a quiet shop":      {status: refusing(installation.Trouble{Failures: 90}, false)},
		"a stranger among good callbacks": {status: refusing(installation.Trouble{Failures: 90, WorkedAt: *ago(Grace + justUnder)}, true)},
		"a wrong public URL":              {refusing(installation.Trouble{Failures: 2}, true), names{CallbacksRefused}, "2 status callbacks"},
		"an unreadable job":               {report.Status{UnreadableJobs: 1}, names{UnreadableInput}, "1 job"},

		"a parcel of another brand": {report.Status{ShopifySkips: []installation.ShopifySkip{{Cause: installation.SkipOtherBrand, LastAt: *ago(time.Hour)}}}, names{UnreadableInput}, "another brand"},
		"one of yesterday":          {status: report.Status{ShopifySkips: []installation.ShopifySkip{{Cause: installation.SkipOtherBrand, LastAt: *ago(report.Day)}}}},
		"Shopify's test":            {status: report.Status{ShopifySkips: []installation.ShopifySkip{{Cause: installation.SkipTest, LastAt: *ago(time.Hour)}}}},

		"a mail server that is down": {mailing(report.MailStatus{Hold: &breaker[0], Untried: mails(2, StallLimit+justUnder)}), names{MailHeld}, "no answer"},
		"one that stays down":        {mailing(report.MailStatus{Hold: &breaker[0], Untried: mails(2, StallLimit)}), names{MailStalled}, "2 mails waiting.*no answer"},
		"a backlog of mail":          {status: mailing(report.MailStatus{Untried: mails(900, time.Hour), LastProgress: ago(time.Second)})},
		"a full mailbox":             {mailing(report.MailStatus{Deferred: mails(1, time.Hour)}), names{MailHeld}, "1 mail back"},
		"an account over its quota":  {mailing(report.MailStatus{Deferred: mails(MinimumSample, StallLimit)}), names{MailStalled}, "10 mails back"},
		"one brand's refused sender": {
			mailing(report.MailStatus{Refused: mails(1, StallLimit), LastProgress: ago(time.Second)}), names{MailStalled}, "refuses our account or sender",
		},
		"many unconfirmed mails": {mailing(report.MailStatus{Unconfirmed: report.Incidents{Count: 500}}), names{MailUnconfirmed}, "500 mails"},

		"replies unread in an outage": {status: report.Status{Replies: report.ReplyStatus{UnreadSenders: 1, UnreadSince: ago(UnreadLimit + justUnder)}}},
		"replies that stay unread":    {report.Status{Replies: report.ReplyStatus{UnreadSenders: 1, UnreadSince: ago(UnreadLimit)}}, names{RepliesUnread}, "1 sender"},
		"a wrong Shopify secret": {
			report.Status{Brands: []report.BrandStatus{{Name: "default", Shopify: installation.Trouble{Failures: 3, Since: *ago(Grace)}}}},
			names{ShopifyRefused}, "3 webhooks to /shopify/default",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alarms := evaluate(c.status)
			var got names
			for _, a := range alarms {
				got = append(got, a.Name)
			}
			require.Equal(t, c.want, got)
			if len(alarms) > 0 {
				require.Regexp(t, c.says, alarms[0].Summary+" "+alarms[0].Next)
			}
		})
	}
}

func TestCarriersAreBlamedOnlyForTheirOwnFault(t *testing.T) {
	t.Parallel()
	for _, fault := range []gateway.Fault{gateway.FaultRate, gateway.FaultValidity, gateway.FaultSender, gateway.FaultGateway, gateway.FaultRecipient, ""} {
		alarms := evaluate(closed(0, dropped(gateway.FaultCarrier, 2), dropped(fault, 9)))
		require.NotContains(t, alarms[0].Summary, "carrier", fault)
		require.Equal(t, Page, alarms[0].Severity)
		require.Equal(t, []Selection{{State: notice.Undelivered, UntoldSince: *ago(report.RecentWindow)}}, alarms[0].Notices)
	}
}

func TestOutboxIsJudgedByItsOwnAge(t *testing.T) {
	t.Parallel()
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{}))
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{Waiting: 9000, Oldest: ago(9 * time.Minute)}))
	require.Empty(t, EvaluateOutbox(now, OutboxStatus{UnreadableSince: ago(9 * time.Minute)}))
	require.Contains(t, EvaluateOutbox(now, OutboxStatus{Waiting: 2, Oldest: ago(StallLimit)})[0].Summary, "2 rows waiting")
	require.Contains(t, EvaluateOutbox(now, OutboxStatus{UnreadableSince: ago(StallLimit)})[0].Summary, "unreadable for 10 minutes")
	require.Equal(t, Warning, EvaluateOutbox(now, OutboxStatus{Stuck: 1})[0].Severity)
}
