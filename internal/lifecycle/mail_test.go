package lifecycle_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const address = "ann@customer.example"

var rejected = &gateway.Error{Class: gateway.Rejected, Detail: "refused"}

func mailReceipt(id string) gateway.Receipt {
	return gateway.Receipt{MessageID: id + "@shop.example", State: notice.Accepted}
}

// beginMail does what the worker does up to its commit.
func (m *memory) beginMail(id string) (attempt lifecycle.Attempt, err error) {
	m.change(id, func(e *lifecycle.Entry) {
		e.WordMail(lifecycle.Mail{})
		attempt, err = e.Begin(lifecycle.MailContract(), 1, false)
	})
	return attempt, err
}

// mailSuccessor makes one attempt at the mail a~2, which ends in that failure or, with none, is accepted.
func (m *memory) mailSuccessor(failure *gateway.Error) {
	const id = "a~2"
	attempt, err := m.beginMail(id)
	require.NoError(m.t, err)
	if failure != nil {
		m.fail(id, attempt, failure)
		return
	}
	m.change(id, func(e *lifecycle.Entry) { require.NoError(m.t, e.AcceptMail(mailReceipt(id))) })
}

func (m *memory) refuse(id string, failure *gateway.Error) {
	m.change(id, func(e *lifecycle.Entry) {
		attempt, err := e.Begin(unkeyed, 1, true)
		require.NoError(m.t, err)
		e.Fail(attempt, failure, false)
	})
}

// story is the chain's facts, with each mail marked by an @.
func (m *memory) story() string {
	facts := strings.Split(string(m.chain.Facts()), "-")
	for i, e := range m.chain.Notices {
		if facts[i] = strings.TrimSuffix(facts[i], "."); e.ByEmail() {
			facts[i] = "@" + facts[i]
		}
	}
	return strings.Join(facts, " ")
}

func TestWhenAMailFollowsAText(t *testing.T) {
	fails := func(m *memory) { m.adopt(receipt(notice.Undelivered)) }
	arrives := func(m *memory) { m.adopt(receipt(notice.Accepted)) }
	declared := func(m *memory) { m.vanish("a"); m.closeAbsent(lifecycle.Declared) }
	proved := func(m *memory) { m.vanish(m.chain.Last().ID); m.closeAbsent(lifecycle.Proved) }
	stop := func(m *memory, reason notice.Reason) {
		m.change("a", func(e *lifecycle.Entry) { e.Stop(reason, "stopped", "") })
	}

	for name, c := range map[string]struct {
		play func(*memory)
		want string
	}{
		"undelivered":           {fails, "undelivered @pending"},
		"once, however often":   {func(m *memory) { fails(m); fails(m); m.mailSuccessor(nil); fails(m) }, "undelivered @accepted"},
		"rejected":              {func(m *memory) { m.refuse("a", rejected) }, "not_sent.rejected @pending"},
		"opted out":             {func(m *memory) { stop(m, notice.OptedOut) }, "not_sent.opted_out @pending"},
		"blocked by country":    {func(m *memory) { m.change("a", func(e *lifecycle.Entry) { e.Block("abroad", true) }) }, "not_sent.blocked @pending"},
		"declared absent":       {declared, "not_sent.absent @pending"},
		"a resend comes first":  {proved, "not_sent.absent pending"},
		"until none is left":    {func(m *memory) { proved(m); proved(m); proved(m) }, strings.Repeat("not_sent.absent ", 3) + "@pending"},
		"or they are suspended": {func(m *memory) { m.chain.Suspended = true; proved(m) }, "not_sent.absent @pending"},

		"not in doubt":             {func(m *memory) { m.vanish("a"); stop(m, notice.OptedOut) }, "in_doubt.opted_out"},
		"not blocked":              {func(m *memory) { stop(m, notice.Blocked) }, "not_sent.blocked"},
		"not canceled":             {func(m *memory) { m.cancel("a") }, "not_sent.canceled"},
		"not canceled in doubt":    {func(m *memory) { m.vanish("a"); m.cancel("a"); fails(m) }, "undelivered"},
		"not past the deadline":    {func(m *memory) { arrives(m); m.now = m.now.Add(timing.ExpireAfter); fails(m) }, "undelivered"},
		"not forgotten":            {func(m *memory) { arrives(m); m.chain.Last().To, m.chain.Last().Email = "", ""; fails(m) }, "undelivered"},
		"not after a refused mail": {func(m *memory) { fails(m); m.mailSuccessor(rejected) }, "undelivered @not_sent.rejected"},
		"not a second one": {func(m *memory) {
			fails(m)
			m.mailSuccessor(nil)
			_, err := m.resend("a~2", lifecycle.Correction{To: "+12025550143"})
			require.NoError(m.t, err)
			m.refuse("a~3", rejected)
		}, "undelivered @accepted not_sent.rejected"},

		"a cancel of the original stops it": {func(m *memory) { fails(m); m.cancel("a") }, "undelivered @not_sent.canceled"},
		"so does a late delivery":           {func(m *memory) { fails(m); m.adopt(receipt(notice.Delivered)) }, "delivered @not_sent.canceled"},
		"and a late receipt":                {func(m *memory) { declared(m); arrives(m) }, "accepted @not_sent.canceled"},
		"it returns if that text fails":     {func(m *memory) { declared(m); arrives(m); fails(m) }, "undelivered @not_sent.canceled @pending"},
		"but not if it may have gone": {
			func(m *memory) { declared(m); m.mailSuccessor(unknown); arrives(m); fails(m) }, "undelivered @in_doubt.canceled",
		},
		"it takes the place of a canceled resend": {func(m *memory) { proved(m); arrives(m); fails(m) }, "undelivered not_sent.canceled @pending"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMemory(t)
			m.chain.Last().Email = address
			c.play(m)
			require.Equal(t, c.want, m.story())
			if last := m.chain.Last(); last.ByEmail() {
				require.Equal(t, m.chain.Notices[0].Expiry(), last.Expiry())
			}
		})
	}
}

func TestAMailStaysSendingOnlyWhileItsAttemptIsRenewed(t *testing.T) {
	m := newMemory(t)
	m.chain.Last().Email, m.chain.Last().Channel = address, notice.Email
	attempt, err := m.beginMail("a")
	require.NoError(t, err)
	for range 1000 {
		m.now = m.now.Add(lifecycle.TraitsOf(notice.Email).Renewal)
		m.change("a", (*lifecycle.Entry).GiveUpOnMail)
		m.change("a", func(e *lifecycle.Entry) { e.Renew(attempt) })
	}
	require.Equal(t, notice.Sending, m.read("a").State)

	m.now = m.now.Add(5 * time.Minute)
	left := m.change("a", (*lifecycle.Entry).GiveUpIfOverdue)
	require.Equal(t, notice.Unconfirmed, left.State)
	require.Equal(t, lifecycle.AwaitMail, left.Awaiting)
	require.Zero(t, left.DueAt)

	m.change("a", func(e *lifecycle.Entry) {
		require.ErrorIs(t, e.Adopt(lifecycle.Evidence{Receipt: receipt(notice.Delivered), Source: lifecycle.FromCallback}), lifecycle.ErrBadReceipt)
		require.NoError(t, e.AcceptMail(mailReceipt("a")))
	})
	require.Equal(t, "@accepted", m.story())
}

func TestAMailWithNoTemplateTakesItsSubjectFromTheText(t *testing.T) {
	for text, subject := range map[string]string{
		"Your order 1042 has shipped.":                                      "Your order 1042 has shipped.",
		"Votre commande 1042 est partie. Suivi : https://t.example/1 Merci": "Votre commande 1042 est partie.",
		"Shipped: https://t.example/1":                                      "Shipped",
		"Hi Ann,\r\n\r\nyour order has shipped.\r\nThanks":                  "Hi Ann, your order has shipped.",
		"Hello\nBcc: eve@other.example":                                     "Hello",
		"Hi Ann! " + strings.Repeat("word ", 30):                            "Hi Ann!" + strings.Repeat(" word", 12) + "...",
		strings.Repeat("発", 100):                                            strings.Repeat("発", 72) + "...",
		"https://t.example/1":                                               "Your order",
	} {
		e := &lifecycle.Entry{State: notice.Pending, Channel: notice.Email, Text: text}
		e.WordMail(lifecycle.Mail{})
		require.Equal(t, lifecycle.Mail{Subject: subject}, e.Mail)
	}
}
