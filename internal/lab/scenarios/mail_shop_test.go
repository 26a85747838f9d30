package scenarios_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// withEmail returns the nth notice, with an address of its own.
func withEmail(n int) notice.Notice {
	both := servicetest.Notice(n)
	both.Email = fmt.Sprintf("customer-%d@home.example", n)
	return both
}

func emailOnly(n int) notice.Notice {
	only := withEmail(n)
	only.To = ""
	return only
}

// mailShop is a shop with a mail server that wants a password.
type mailShop struct {
	*shop
	box *mailbox.Mailbox
}

func newMailShop(t *testing.T, o options) mailShop {
	t.Helper()
	s := newShop(t, o)
	box := s.AddMailbox(mailbox.Options{User: "shop", Password: "mail-password"})
	t.Cleanup(func() {
		for _, line := range s.Logs.All() {
			require.NotRegexp(t, `home\.example|mail-password`, fmt.Sprint(line.Message, line.ContextMap()))
		}
		var stored int
		require.NoError(t, s.Pool.QueryRow(context.Background(), `SELECT (SELECT count(*) FROM sendonce.entry WHERE detail LIKE '%home.example%')
			+ (SELECT count(*) FROM sendonce.event WHERE lines LIKE '%home.example%')
			+ (SELECT count(*) FROM sendonce.river_job j WHERE j::text LIKE '%home.example%')`).Scan(&stored))
		require.Zero(t, stored, "an address is kept where erasure does not reach")
	})
	return mailShop{s, box}
}

func startMail(t *testing.T, o options) mailShop {
	t.Helper()
	s := newMailShop(t, o)
	s.Start()
	return s
}

// requireMails keeps watching after the jobs have ended, and then counts what each customer's mailbox received.
func (s mailShop) requireMails(want int, customers ...notice.Notice) {
	s.t.Helper()
	s.AwaitPasses(2)
	for _, n := range customers {
		require.Len(s.t, s.box.To(n.Email), want, n.ID)
	}
}

func (s *shop) awaitReason(id string, reason notice.Reason) (record readback.Record) {
	s.t.Helper()
	s.Until(id+" has the reason "+string(reason), func() bool {
		var err error
		record, err = readback.Of(s.Ledger).Get(s.t.Context(), id)
		return err == nil && record.Reason == reason
	})
	return record
}
