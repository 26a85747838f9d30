package mail_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox/mailtest"
	"github.com/sendonce/sendonce/internal/mail"
	"github.com/sendonce/sendonce/notice"
)

const customer = "ann.lee@customer.example"

var shipped = mail.Message{NoticeID: "shipped-1", Brand: "acme", To: customer, Subject: "Shipped", Body: "Your order has shipped."}

func newClient(t *testing.T, url string, timeout time.Duration) *mail.Client {
	t.Helper()
	client, err := mail.New(mail.Config{URL: url, Timeout: timeout, From: map[string]string{"acme": `"Café, Acme" <orders@acme.example>`}})
	require.NoError(t, err)
	return client
}

func send(ctx context.Context, client *mail.Client, message mail.Message) (gateway.Receipt, error) {
	session, err := client.Open(ctx)
	if err != nil {
		return gateway.Receipt{}, err
	}
	defer session.Close()
	return session.Send(ctx, message)
}

func TestWhatEachFailureProves(t *testing.T) {
	t.Parallel()
	type outcome struct {
		fault mailbox.Fault
		class gateway.Class
		kept  int
	}
	names := " <" + customer + ">: refused"
	cases := map[string]outcome{
		"a lost last reply":            {mailbox.LoseReply(""), gateway.Unknown, 1},
		"no last reply in time":        {mailbox.Fault{At: mailbox.AtDot, Stall: mailbox.Forever}, gateway.Unknown, 1},
		"a lost mail looks the same":   {mailbox.Fault{At: mailbox.AtDot, HangUp: true, Drop: true}, gateway.Unknown, 0},
		"a last reply with no sense":   {mailbox.Fault{At: mailbox.AtDot, Code: 354}, gateway.Unknown, 0},
		"a sign-in that is required":   {mailbox.Fault{At: mailbox.AtRecipient, Code: 530, Text: "5.7.0" + names}, gateway.Held, 0},
		"a relay that is not ours":     {mailbox.Fault{At: mailbox.AtRecipient, Code: 554, Text: "5.7.1 <" + customer + ">: Relay access denied"}, gateway.Held, 0},
		"a sender that is judged late": {mailbox.Fault{At: mailbox.AtRecipient, Code: 550, Text: "5.1.8" + names}, gateway.Held, 0},
	}
	for name, refusal := range map[string]string{
		"a sender that SES has not verified":      "Message rejected: Email address is not verified. The following identities failed the check in region US-EAST-1: orders@acme.example",
		"a user whom SES does not let send":       "Access denied: User shop is not authorized to perform ses:SendRawEmail on resource acme.example",
		"a sender that SendGrid has not verified": "The from address does not match a verified Sender Identity.",
		"a domain that is not verified":           "From header sender domain not verified.",
	} {
		cases[name] = outcome{mailbox.Fault{At: mailbox.AtDot, Code: 554, Text: refusal}, gateway.Held, 0}
	}
	for class, refusals := range map[gateway.Class]map[mailbox.Step][]string{
		gateway.Held: {
			mailbox.AtDot: {
				"550 5.4.5 Daily user sending limit exceeded.", "550 5.7.60 SMTP; Client does not have permissions to send as this sender",
				"554 5.2.252 SendAsDenied", "554 Message rejected: Sending paused for this account.", "550 Refused", "554 5.7.1 Refused", "550 5.0.0 Refused",
			},
			mailbox.AtRecipient: {
				"553 5.1.7 Refused", "550 5.1.0 <orders@acme.example>: Sender address rejected: User unknown", "554 Refused", "550 4.1.1 Refused",
				"550 Your account is suspended", "550 Daily quota exceeded", "550 relay not permitted", "553 Sender verify failed",
			},
		},
		gateway.Rejected: {
			mailbox.AtDot: {"552 5.3.4 Message too big", "554 5.6.0 Bad content", "552 5.2.2 Mailbox full"},
			mailbox.AtRecipient: {
				"550 5.1.1 User unknown in relay recipient table", "556 5.1.10 Null MX", "550 5.2.1 This account is suspended",
				"550 No such user", "551 User not local", "553 <sender@daily.example> is no mailbox",
			},
		},
	} {
		for step, replies := range refusals {
			for _, reply := range replies {
				code, err := strconv.Atoi(reply[:3])
				require.NoError(t, err)
				cases[reply+" at "+string(step)] = outcome{mailbox.Fault{At: step, Code: code, Text: reply[4:]}, class, 0}
			}
		}
	}
	for step, lasting := range map[mailbox.Step]gateway.Class{
		mailbox.AtGreeting: gateway.Held, mailbox.AtHello: gateway.Held, mailbox.AtAuth: gateway.Held, mailbox.AtSender: gateway.Held,
		mailbox.AtRecipient: gateway.Rejected, mailbox.AtData: gateway.Rejected, mailbox.AtDot: gateway.Rejected,
	} {
		cases["4xx at "+string(step)] = outcome{mailbox.Fault{At: step, Code: 451, Text: "4.3.0" + names}, gateway.Held, 0}
		cases["5xx at "+string(step)] = outcome{mailbox.Fault{At: step, Code: 554, Text: "5.1.1" + names}, lasting, 0}
		if step != mailbox.AtDot {
			cases["a hang-up at "+string(step)] = outcome{mailbox.Fault{At: step, HangUp: true}, gateway.Held, 0}
			cases["a stall at "+string(step)] = outcome{mailbox.Fault{At: step, Stall: mailbox.Forever}, gateway.Held, 0}
		}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := mailtest.Start(t, mailbox.Options{User: "shop", Password: "hunter2"})
			box.Inject(c.fault)
			timeout := time.Minute
			if c.fault.Stall > 0 {
				timeout = time.Second
			}
			_, err := send(t.Context(), newClient(t, box.URL(), timeout), shipped)
			require.Error(t, err)
			require.Equal(t, c.class, gateway.Classify(err).Class, err)
			require.Equal(t, 1, box.Faulted())
			require.Len(t, box.Mails(), c.kept)
			require.NotRegexp(t, `ann\.lee|customer\.example|hunter2`, err.Error())
		})
	}
}

func TestAServerThatIsDownHoldsTheMail(t *testing.T) {
	t.Parallel()
	box := mailtest.Start(t, mailbox.Options{})
	client := newClient(t, box.URL(), time.Minute)
	box.SetDown(true)
	_, err := send(t.Context(), client, shipped)
	require.Equal(t, gateway.Held, gateway.Classify(err).Class)

	box.SetDown(false)
	receipt, err := send(t.Context(), client, shipped)
	require.NoError(t, err)
	require.Equal(t, gateway.Receipt{MessageID: gateway.Key("shipped-1") + "@acme.example", State: notice.Accepted, Detail: "2.0.0 OK: queued"}, receipt)
	require.Equal(t, receipt.MessageID, box.Mails()[0].MessageID)
}

func TestAnInterruptionStopsAMailOnlyBeforeTheDot(t *testing.T) {
	t.Parallel()
	t.Run("before", func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		box := mailtest.Start(t, mailbox.Options{})
		box.Inject(mailbox.Fault{At: mailbox.AtData, Stall: mailbox.Forever})
		go func() {
			_ = box.Await(ctx, func() bool { return box.Faulted() > 0 })
			interrupt()
		}()
		_, err := send(ctx, newClient(t, box.URL(), time.Minute), shipped)
		require.Equal(t, gateway.Held, gateway.Classify(err).Class)
		require.Empty(t, box.Mails())
	})
	t.Run("after", func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		box := mailtest.Start(t, mailbox.Options{OnMail: func(mailbox.Mail) { interrupt() }})
		box.Inject(mailbox.Fault{At: mailbox.AtDot, Stall: 100 * time.Millisecond})
		_, err := send(ctx, newClient(t, box.URL(), time.Minute), shipped)
		require.NoError(t, err)
		require.Len(t, box.Mails(), 1)
	})
}

func TestTheLastReplyIsKeptWithoutTheRecipient(t *testing.T) {
	t.Parallel()
	require.Equal(t, "2.0.0 Ok: queued as 4F2A for", mail.QueueID("2.0.0 Ok: queued as 4F2A for <Ann.Lee@customer.example>\n(ann.lee) customer.example", customer))
	require.Equal(t, "Ok 01al9", mail.QueueID("Ok 01al9 <al>", "al@customer.example"))
}
