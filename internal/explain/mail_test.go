package explain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const number = "+12025550142"

func addressed(e *entry)   { e.Email = "Customer@example.com" }
func byEmail(e *entry)     { e.Email, e.Channel = "Customer@example.com", notice.Email }
func emailOnly(e *entry)   { byEmail(e); e.To = "" }
func neverPosted(e *entry) { e.Posts = lifecycle.Posts{} }
func unrendered(e *entry)  { e.Text, e.Template, e.Detail = "", "shipped", "the data lacks order" }

func by(source optout.Source) func(*entry) {
	return func(e *entry) {
		e.OptOuts = optout.Standing{Total: source != optout.ByGateway, OptOut: &optout.OptOut{Brand: "acme", Since: now.Add(-time.Hour), Source: source, By: "on-call", Route: "main"}}
		if source == optout.ByGateway {
			e.OptOuts.AskedRoutes = []string{"main"}
		}
	}
}

func lifted(by string) func(*entry) { return func(e *entry) { e.OptOuts.Lift = &optout.Lift{By: by} } }

var (
	mailing = rules{Mailing: []string{"acme"}, Brands: map[string][]string{"acme": {"main"}}}
	staging = rules{Mailing: mailing.Mailing, OnlyTo: []string{number}}
)

func TestAMailIsNeverCalledDeliveredOrLookedUp(t *testing.T) {
	for state, reasons := range map[notice.State][]notice.Reason{
		notice.Pending: {"", notice.WaitSendAfter, notice.WaitHeld, notice.WaitPaused, notice.WaitUnconfigured},
		notice.Sending: {""}, notice.Accepted: {""}, notice.Unconfirmed: {"", notice.Canceled, notice.Expired},
		notice.NotSent: {notice.Rejected, notice.Blocked, notice.Expired, notice.Canceled, notice.Absent},
	} {
		for _, reason := range reasons {
			for _, under := range []rules{{}, mailing, staging, quiet, onlyGB, resends} {
				for _, variant := range []func(*entry){paused, unrendered, expiresIn(-time.Second), sendIn(time.Hour), func(e *entry) { e.Email = "" }} {
					said := story(t, under, false, row(state, reason, emailOnly, variant)).Tell(explain.Support)
					require.Regexp(t, `^Your email .*\w\.$`, said.ForCustomer)
					require.NotRegexp(t, `(?i)deliver|arrived|carrier|text|quiet|checking|example\.com|because \.`, said.ForCustomer)
					require.NotRegexp(t, `reconciler|gateway|example\.com|(^|\. )(Resend|Resume|Resolve|Run|Set|Mend|Allow)`, said.Next)
					if len(under.Mailing) == 0 || len(under.OnlyTo) > 0 {
						require.NotRegexp(t, `scheduled|its turn|keep trying`, said.ForCustomer, "it promises a mail that cannot go")
					}
				}
			}
		}
	}
}

func TestSentencesAboutMailTemplatesAndOptOuts(t *testing.T) {
	type chain = []readback.Record
	const (
		unknown  = "Your text may or may not have gone out: we don't know yet, and are checking with our provider."
		taken    = "left us on 2 March at 06:59 EST: our mail server took it, but does not tell us whether it reached you."
		landline = "Your text did not arrive, because the number that we have for you is a landline. The email that replaces the text "
		arrived  = "Your text arrived: we sent it on 2 March at 06:59 EST, and your carrier confirmed the delivery."
		turn     = "Your text has not gone out yet. It is waiting its turn."
		lacking  = "has not gone out yet. Something is missing from our own set-up, which we must put right first."
		replied  = "you replied STOP to our texts. Reply START to get them again."
	)
	failed := func() readback.Record {
		return row(notice.Undelivered, "", addressed, fault(gateway.FaultRecipient, "bird:landline_unreachable"))
	}
	stopped := func(changes ...func(*entry)) chain { return chain{row(notice.NotSent, notice.OptedOut, changes...)} }
	auto := rules{QuietHours: "21:00-08:00", TimeZone: "auto"}
	for name, c := range map[string]struct {
		under          rules
		read           readback.Story
		chain          chain
		customer, next string
	}{
		"a mail was taken": {chain: chain{row(notice.Accepted, "", byEmail)}, customer: "Your email " + taken, next: "no report will come"},
		"a mail in doubt": {
			chain: chain{row(notice.Unconfirmed, "", emailOnly)}, next: "stays unconfirmed",
			customer: "Your email may or may not have gone out: our mail server never confirmed it. Please look in your inbox and your spam folder.",
		},
		"the mail server is down": {
			under: mailing, read: readback.Story{Holds: map[string]string{"email": "no connection"}}, chain: chain{row(notice.Pending, "", emailOnly)},
			customer: "Your email has not gone out yet. There is a delay at our mail server, and we keep trying.", next: "(no connection)",
		},
		"a mail at night": {
			under: rules{Mailing: mailing.Mailing, QuietHours: "21:00-08:00", TimeZone: "auto"}, chain: chain{row(notice.Pending, "", byEmail)},
			customer: "Your email has not gone out yet. It is waiting its turn.",
		},
		"an allowed address": {
			under: rules{Mailing: mailing.Mailing, OnlyTo: []string{"customer@example.com"}}, chain: chain{row(notice.Pending, "", emailOnly)},
			customer: "Your email has not gone out yet. It is waiting its turn.",
		},

		"a mail followed":         {chain: chain{failed(), row(notice.Accepted, "", byEmail)}, customer: landline + taken},
		"its mail has no server":  {chain: chain{failed(), row(notice.Pending, "", byEmail)}, customer: landline + lacking, next: "SENDONCE_SMTP_URL"},
		"both failed":             {chain: chain{failed(), row(notice.NotSent, notice.Rejected, byEmail)}, customer: landline + "was not sent, because our mail server refused the address or the message."},
		"the text came after all": {chain: chain{row(notice.Delivered, "", addressed), row(notice.Accepted, "", byEmail)}, customer: arrived + " We also sent it by email."},
		"and stopped its mail":    {chain: chain{row(notice.Delivered, "", addressed), row(notice.NotSent, notice.Canceled, byEmail, superseded)}, customer: arrived, next: "the email a~2 was stopped"},
		"a mail resent as a text": {chain: chain{row(notice.Accepted, "", emailOnly), row(notice.Delivered, "", addressed)}, customer: arrived + " We also sent it by email."},
		"a mail will follow":      {under: mailing, chain: chain{row(notice.Unconfirmed, "", addressed)}, customer: unknown + " If we find in time that it did not go out, we will email you instead.", next: "never while the text is in doubt"},
		"with no mail server":     {chain: chain{row(notice.Unconfirmed, "", addressed)}, customer: unknown, next: "email is not set up"},
		"past the allow-list":     {under: staging, chain: chain{row(notice.Unconfirmed, "", addressed)}, customer: unknown, next: "No email will follow, because the address is not in SENDONCE_ONLY_TO"},
		"while paused":            {under: mailing, chain: chain{row(notice.Unconfirmed, "", addressed, paused)}, customer: unknown, next: "waits while sending is paused"},
		"after its expiry":        {under: mailing, chain: chain{row(notice.Unconfirmed, "", addressed, expiresIn(time.Minute))}, customer: unknown, next: "No email will follow"},
		"after a cancel":          {under: mailing, chain: chain{row(notice.Unconfirmed, notice.Canceled, addressed)}, customer: unknown + " We will not send it again.", next: "No email will follow, because it was canceled"},
		"a country that is not texted": {
			under: rules{Mailing: mailing.Mailing, Countries: []string{"GB"}}, chain: chain{row(notice.Pending, "", addressed)}, next: "an email follows",
			customer: "Your text has not gone out, and will not, because we don't send texts to this number. We will email you instead.",
		},
		"a waiting text's address": {under: mailing, chain: chain{row(notice.Pending, "", addressed)}, customer: turn, next: "an email follows"},
		"an expired text's":        {under: mailing, chain: chain{row(notice.NotSent, notice.Expired, addressed)}, customer: "Your text was not sent, because it was out of date before we could send it.", next: "No email follows"},

		"not yet rendered": {chain: chain{row(notice.Pending, "", unrendered)}, customer: turn, next: "must first be worded from the template shipped"},
		"scheduled, and not yet rendered": {
			chain: chain{row(notice.Pending, notice.WaitSendAfter, unrendered, sendIn(time.Hour))}, next: "will wait if that fails",
			customer: "Your text has not gone out yet. It is scheduled for 2 March at 08:00 EST.",
		},
		"a mail of an unknown brand": {
			under: mailing, chain: chain{row(notice.Pending, notice.WaitUnconfigured, emailOnly, func(e *entry) { e.Brand = "acne" })},
			customer: "Your email " + lacking, next: "Its brand, acne, is not in the settings.",
		},
		"a lack that has been mended": {under: mailing, chain: chain{row(notice.Pending, notice.WaitUnconfigured)}, customer: "Your text " + lacking, next: "when it was last tried"},
		"a missing value":             {under: mailing, chain: chain{row(notice.Pending, notice.WaitUnconfigured, unrendered)}, customer: "Your text " + lacking, next: "from the template shipped (the data lacks order)"},

		"opted out by reply": {chain: stopped(neverPosted, by(optout.ByReply)), customer: "Your text was not sent, because " + replied, next: "since 2026-03-02 11:00 UTC"},
		"by an operator": {
			chain: stopped(neverPosted, by(optout.ByOperator)), next: "added by on-call. A resend will not go",
			customer: "Your text was not sent, because your number is on our list of those who want no texts. Tell us if you want them again.",
		},
		"by a refusal": {
			chain: stopped(by(optout.ByGateway), fault(gateway.FaultRecipient, "bird:E12077")), next: "A resend is refused until",
			customer: "Your text was not sent, because our provider has your number down as opted out of our texts. Reply START to get them again.",
		},
		"lifted by a START": {
			chain: stopped(lifted(""), neverPosted), next: "has since been lifted. Resend it",
			customer: "Your text was not sent, because your number was opted out of our texts at the time.",
		},
		"lifted by an admin":       {chain: stopped(lifted("on-call"), neverPosted), customer: "Your text was not sent, because your number was opted out of our texts at the time.", next: "If the customer had replied STOP, the gateway may refuse"},
		"lifted only on our side":  {chain: stopped(lifted("on-call"), fault(gateway.FaultRecipient, "twilio:21610")), customer: "Your text was not sent, because your number was opted out of our texts at the time.", next: "gateway may refuse"},
		"opted out while it waits": {under: mailing, chain: chain{row(notice.Pending, "", addressed, by(optout.ByReply))}, customer: "Your text has not gone out, and will not, because " + replied + " We will email you instead."},
		"its sender is asked": {
			under: mailing, chain: chain{row(notice.Pending, "", by(optout.ByGateway))},
			customer: "Your text has not gone out yet. It will go only if you have replied START, because our provider has your number down as opted out of our texts.",
		},
		"opted out while in doubt": {under: resends, chain: chain{row(notice.Unconfirmed, "", by(optout.ByReply))}, customer: unknown, next: "(the number is opted out)"},

		"night by the number": {
			under: auto, chain: chain{row(notice.Pending, "")}, next: "America/New_York, the zone of its number",
			customer: "Your text has not gone out yet. We don't text during quiet hours, so it is due to go on 2 March at 08:00 EST.",
		},
		"night in three zones with one clock": {
			under: auto, next: "Europe/London, the zone of its number",
			chain:    chain{row(notice.Pending, "", sendIn(11*time.Hour), func(e *entry) { e.To = "+447400123456" })},
			customer: "Your text has not gone out yet. We don't text during quiet hours, so it is due to go on 3 March at 08:00 GMT.",
		},
		"night in two zones": {
			under: auto, chain: chain{row(notice.Pending, "", func(e *entry) { e.To = "+12085550142" })}, next: "2 time zones",
			customer: "Your text has not gone out yet. We don't text during quiet hours, so it is due to go on 2 March at 08:00 PST.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.read.Records = c.chain
			said := told(t, c.under, c.read).Tell(explain.Operator)
			require.Equal(t, c.customer, said.ForCustomer)
			require.Contains(t, said.Next, c.next)
		})
	}
}

func TestOnlyAMailThatCanGoIsPromisedAfterAnAbsence(t *testing.T) {
	for said, under := range map[string]rules{"An email then follows": mailing, "email is not set up": {}, "not in SENDONCE_ONLY_TO": staging} {
		s := story(t, under, false, row(notice.Unconfirmed, "", addressed))
		require.Contains(t, s.MailIfAbsent(s.Last()), said)
	}
	s := story(t, mailing, false, row(notice.Unconfirmed, ""))
	require.Empty(t, s.MailIfAbsent(s.Last()))
}

func TestATextAfterAMailIsWarnedOfWhateverItsNumber(t *testing.T) {
	for _, mail := range []func(*entry){byEmail, emailOnly} {
		preview, err := story(t, mailing, false, row(notice.Accepted, "", mail)).PreviewResend(lifecycle.Correction{To: "+12025550143"}, optout.Standing{})
		require.NoError(t, err)
		require.Equal(t, []string{"An email has already gone to this customer, so they may be told twice."}, preview.Warnings)
	}
}
