package alarm

import "slices"

// Condition is what is known of an alarm before it is raised. The pager, the metrics, deploy/alerts.yml and the runbook's conditions all follow from it.
type Condition struct {
	Name     string
	Severity Severity
	// ByBrand is set if each brand is judged by itself, because another brand's progress would hide it.
	ByBrand bool
	// Flickers is set if it can vanish for a moment, as a held notice does while it is posted again.
	Flickers bool
	// AfterStop is set if a stop of the service raises it, and running again may mend it.
	AfterStop bool
	// OfHome is set if it is about this very database, and not about the original that it may be a copy of.
	OfHome bool
	// Short and Next are what an alert of Prometheus says, which cannot know the present cause.
	Short, Next string
	// When is the exact condition, for the runbook.
	When string
}

// The table of alarms: pages first, and causes before their effects.
// A new row needs a judge that Evaluate calls, and a section in docs/operate/runbook.md. Then run: go test ./internal/monitor/metrics -run Generated -update
var (
	DatabaseUnreachable = define(Condition{
		Name: "SendonceDatabaseUnreachable", Severity: Page, Next: "sendonce doctor",
		Short: "Postgres does not answer",
		When:  "A replica could not read its database for two minutes. Only the built-in pager raises this.",
	})
	DatabaseUnwritable = define(Condition{
		Name: "SendonceDatabaseUnwritable", Severity: Page, Next: "sendonce doctor",
		Short: "Postgres answers, but takes no writes",
		When:  "The database has answered but taken no writes for a minute, as when its disk is full.",
	})
	LedgerMoved = define(Condition{
		Name: "SendonceLedgerMoved", Severity: Page, OfHome: true, Next: "sendonce status",
		Short: "The database was restored or copied, and waits for a person",
		When:  "The database [was restored or copied](restore.md#a-database-that-has-moved), and sends nothing until you say which.",
	})
	CatchUpStalled = define(Condition{
		Name: "SendonceCatchUpStalled", Severity: Page, OfHome: true, AfterStop: true, Next: "sendonce doctor",
		Short: "Sending waits for a catch-up that does not end",
		When:  "A [catch-up](restore.md#the-catch-up) has been unable to read a gateway's log for a minute, or has lasted ten minutes.",
	})
	CommitsLost = define(Condition{
		Name: "SendonceCommitsLost", Severity: Page, OfHome: true, Next: "sendonce status",
		Short: "The database may have lost its last commits",
		When:  "In the last day, a catch-up that no person began found that Postgres had failed over or rolled back, or had forgotten a text.",
	})
	SenderRefused = define(Condition{
		Name: "SendonceSenderRefused", Severity: Page, ByBrand: true, Flickers: true, Next: "sendonce status",
		Short: "The gateway refuses our account or sender",
		When:  "A text that has been due for a minute is held because the gateway refuses our credentials, account or sender.",
	})
	Unconfigured = define(Condition{
		Name: "SendonceUnconfigured", Severity: Page, AfterStop: true, Next: "sendonce status",
		Short: "Notices need a setting or a template that is missing",
		When:  "A notice over a minute old waits for a brand, a route, a template, a template's value or a mail server.",
	})
	DailyLimit = define(Condition{
		Name: "SendonceDailyLimit", Severity: Page, ByBrand: true, Flickers: true, Next: "sendonce status",
		Short: "Notices wait because their brand has reached its daily limit",
		When:  "A brand has sent as many messages in 24 hours as its daily limit allows, and a notice is due.",
	})
	UnusualVolume = define(Condition{
		Name: "SendonceUnusualVolume", Severity: Page, ByBrand: true, Next: "sendonce status",
		Short: "A brand sends far more than it ever has",
		When:  "A brand with no daily limit and a week of history has sent at least 1,000 messages in 24 hours, and five times as many as on its busiest day of the last thirty.",
	})
	SendingStalled = define(Condition{
		Name: "SendonceSendingStalled", Severity: Page, ByBrand: true, AfterStop: true, Next: "sendonce status",
		Short: "No text has gone for ten minutes",
		When:  "A text has been due for ten minutes, and none was sent, refused or blocked in that time.",
	})
	MailStalled = define(Condition{
		Name: "SendonceMailStalled", Severity: Page, Flickers: true, AfterStop: true, Next: "sendonce status",
		Short: "No mail has gone for ten minutes",
		When:  "A mail has been due for ten minutes and none went in that time, or its sender has been refused for that long.",
	})
	ReconcilerSilent = define(Condition{
		Name: "SendonceReconcilerSilent", Severity: Page, AfterStop: true, Next: "sendonce status",
		Short: "The background checks have stopped",
		When:  "The reconciler, which makes the background checks, has not finished a round for five minutes.",
	})
	UnconfirmedBacklog = define(Condition{
		Name: "SendonceUnconfirmedBacklog", Severity: Page, Next: "sendonce doctor",
		Short: "We cannot tell whether many texts went",
		When:  "`SENDONCE_PAGE_COUNT` texts are stuck five minutes after they were first tried.",
	})
	UnconfirmedOld = define(Condition{
		Name: "SendonceUnconfirmedOld", Severity: Page, Next: "sendonce list --state unconfirmed",
		Short: "We still cannot tell whether one text went",
		When:  "One text is stuck after `SENDONCE_PAGE_AGE`, or is still waiting after twelve hours (or that age, if it is longer).",
	})
	SecondText = define(Condition{
		Name: "SendonceSecondText", Severity: Page, Next: "sendonce status",
		Short: "A customer was texted twice",
		When:  "In the last day, a customer was found to have had two texts.",
	})
	MostlyUndelivered = define(Condition{
		Name: "SendonceMostlyUndelivered", Severity: Page, ByBrand: true, Next: "sendonce list --state undelivered",
		Short: "Texts go out and do not arrive",
		When:  "The gateway took at least ten texts in 30 minutes, and over half did not arrive. Those that were resent are left out.",
	})
	NothingSent = define(Condition{
		Name: "SendonceNothingSent", Severity: Page, ByBrand: true, Next: "sendonce status",
		Short: "Every notice of the last day was refused or expired",
		When:  "In the last day nobody got a text or a mail, and at least ten customers are untold as `rejected` or `expired`.",
	})
	CustomersMissed = define(Condition{
		Name: "SendonceCustomersMissed", Severity: Page, Next: "sendonce status",
		Short: "Many customers need a resend",
		When:  "`SENDONCE_PAGE_COUNT` customers are untold as `absent`, `expired`, or `undelivered` by our fault or the gateway's.",
	})
	OutboxStalled = define(Condition{
		Name: "SendonceOutboxStalled", Severity: Page, AfterStop: true, Next: "sendonce doctor",
		Short: "Notices are not leaving the order service's table",
		When:  "An outbox row has waited ten minutes, or the outbox has been unreadable for that long.",
	})

	SendingHeld = define(Condition{
		Name: "SendonceSendingHeld", Severity: Warning, Next: "sendonce status",
		Short: "The gateway is down or slows us",
		When:  "The gateway is down, slows us or holds texts back, and that does not page yet.",
	})
	MailHeld = define(Condition{
		Name: "SendonceMailHeld", Severity: Warning, Next: "sendonce status",
		Short: "The mail server is down or puts a mail off",
		When:  "The mail server is down, refuses to sign us in or puts a mail off, and that does not page yet.",
	})
	MailUnconfirmed = define(Condition{
		Name: "SendonceMailUnconfirmed", Severity: Warning, Next: "sendonce list --state unconfirmed",
		Short: "We cannot tell whether a mail went",
		When:  "In the last day, the mail server's answer to a mail never came, or the database may have forgotten it.",
	})
	QueuePaused = define(Condition{
		Name: "SendonceQueuePaused", Severity: Warning, Next: "sendonce status",
		Short: "Someone has paused something",
		When:  "Sending is paused, or any queue, brand or route.",
	})
	UnconfirmedWaiting = define(Condition{
		Name: "SendonceUnconfirmedWaiting", Severity: Warning, Next: "sendonce list --state unconfirmed",
		Short: "It is too early to tell whether a text went",
		When:  "A text is still waiting five minutes after it was first tried.",
	})
	ResendsSuspended = define(Condition{
		Name: "SendonceResendsSuspended", Severity: Warning, Next: "sendonce status",
		Short: "A text that we had called not sent did go",
		When:  "In the last day, a text that had been called not sent was found to have gone.",
	})
	NoticesAbsent = define(Condition{
		Name: "SendonceNoticesAbsent", Severity: Warning, Next: "sendonce list --state not_sent --reason absent",
		Short: "A text was lost on its way to the gateway",
		When:  "Even one customer is untold as `absent`.",
	})
	TooMany = define(Condition{
		Name: "SendonceTooMany", Severity: Warning, Next: "sendonce list --state not_sent --reason too_many",
		Short: "A customer was offered more messages than the limits allow",
		When:  "Even one notice of the last day ended as `too_many`.",
	})
	MostlyRejected = define(Condition{
		Name: "SendonceMostlyRejected", Severity: Warning, ByBrand: true, Next: "sendonce list --state not_sent --reason rejected",
		Short: "The gateway refuses most texts",
		When:  "In 30 minutes at least ten customers became untold as `rejected`, and they outnumber the texts that the gateway took.",
	})
	ManyUntold = define(Condition{
		Name: "SendonceManyUntold", Severity: Warning, ByBrand: true, Next: "sendonce status",
		Short: "More customers than usual were not told",
		When:  "At least ten customers are untold and they are one in twenty, or their count reaches both 100 and `SENDONCE_PAGE_COUNT`.",
	})
	WebhooksFailing = define(Condition{
		Name: "SendonceWebhooksFailing", Severity: Warning, Next: "sendonce status",
		Short: "The order service takes no webhooks",
		When:  "Every post to the webhook receiver has failed for a minute.",
	})
	CallbacksRefused = define(Condition{
		Name: "SendonceCallbacksRefused", Severity: Warning, Next: "sendonce doctor",
		Short: "We refuse the gateway's delivery reports",
		When:  "We refuse the gateway's delivery reports, and have taken none for a minute though one is due.",
	})
	RepliesUnread = define(Condition{
		Name: "SendonceRepliesUnread", Severity: Warning, Next: "sendonce doctor",
		Short: "We cannot read customers' replies",
		When:  "A sender's replies could not be read from the gateway's log for an hour.",
	})
	ShopifyRefused = define(Condition{
		Name: "SendonceShopifyRefused", Severity: Warning, Next: "sendonce doctor",
		Short: "We refuse Shopify's webhooks",
		When:  "We began to refuse a brand's Shopify webhooks over a minute ago, and have taken none since.",
	})
	UnreadableInput = define(Condition{
		Name: "SendonceUnreadableInput", Severity: Warning, Next: "sendonce status",
		Short: "A notice was handed in that we cannot use",
		When:  "An outbox row was refused, a job cannot be read, or a parcel from Shopify was skipped in the last day with nobody told.",
	})
)

var table []Condition

func define(c Condition) string {
	table = append(table, c)
	return c.Name
}

// Conditions lists the table's rows.
func Conditions() []Condition { return slices.Clone(table) }

// Named returns the condition of that name, which must be in the table.
func Named(name string) Condition { return table[rank(name)] }

func rank(name string) int {
	return slices.IndexFunc(table, func(c Condition) bool { return c.Name == name })
}

// Names lists every condition, in the table's order.
func Names() []string { return Where(func(Condition) bool { return true }) }

// Pages lists the conditions that page.
func Pages() []string { return Where(func(c Condition) bool { return c.Severity == Page }) }

// Where names the conditions that keep accepts.
func Where(keep func(Condition) bool) (names []string) {
	for _, c := range table {
		if keep(c) {
			names = append(names, c.Name)
		}
	}
	return names
}
