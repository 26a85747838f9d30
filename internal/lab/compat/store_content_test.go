package compat_test

import (
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const codeNotMobile = 21614

func templated(n *notice.Notice) *notice.Notice {
	n.Text, n.Template, n.Locale, n.Data = "", "shipped", "fr-CA", `{"order": "#1042", "tracking": 9400111899223197428490}`
	return n
}

func mailed(n *notice.Notice, address string) *notice.Notice {
	n.To, n.Email = "", address
	return n
}

// addContent adds notices that were worded by a template, priced and mailed.
func (s *sample) addContent() {
	s.play(templated(s.next("templated", "delivered", 0)), simulator.Normal(), notice.Delivered)
	s.Until("a text has its price", func() bool { return s.Get("templated").Price != "" })

	s.Offer(*mailed(templated(s.next("mailed", "accepted", 0)), "mailed@example.com"))
	s.Offer(*mailed(s.next("mail-in-doubt", "unconfirmed", 0), "lost-reply@mailbox.example"))
	landline := s.next("landline", "not_sent/rejected", 0)
	landline.Email = "landline@example.com"
	s.play(landline, simulator.Refuse(codeNotMobile), notice.NotSent)
	s.next("landline~2", "accepted", 0)
	s.Await("mailed", notice.Accepted)
	s.Await("mail-in-doubt", notice.Unconfirmed)
	s.Await("landline~2", notice.Accepted)
}

// addReplies adds a reply, and the opt-outs of a forgotten customer and of an operator. It returns the numbers that have opted out.
func (s *sample) addReplies() (optedOut []string) {
	answered, stopped := *s.next("answered", "delivered", 0), *s.next("stopped", "delivered", 0)
	s.play(&answered, simulator.Normal(), notice.Delivered)
	s.play(&stopped, simulator.Normal(), notice.Delivered)
	s.Reply(answered.To, "Bitte nebenan abgeben 🙏")
	s.Reply(stopped.To, "Stop please")
	_, err := customer.Of(s.Ledger).Forget(s.t.Context(), stopped.To, "operator")
	require.NoError(s.t, err)
	_, err = customer.Of(s.Ledger).AddOptOut(s.t.Context(), answered.To, "operator")
	require.NoError(s.t, err)
	return []string{answered.To, stopped.To}
}

// addOpenContent adds notices that a later build must word, mail, or keep from those numbers.
func (s *sample) addOpenContent(optedOut []string) {
	s.Offer(*templated(s.next("template-due", "delivered", 1)))
	s.Offer(*mailed(templated(s.next("mail-due", "accepted", 0)), "due@example.com"))
	s.notices[len(s.notices)-1].Mails = 1
	for _, phone := range optedOut {
		n := s.next("after-stop-"+phone[1:], "not_sent/opted_out", 0)
		n.To = phone
		s.Offer(*n)
	}
}
