package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const customersAddress = "ann@customer.example"

func (b store) offerWithAddress(id, to string) {
	b.t.Helper()
	result, err := enqueue.Tx(b.t.Context(), b.Pool(), notice.Notice{ID: id, To: to, Email: customersAddress, Text: "Parcel " + id})
	require.NoError(b.t, err)
	require.Equal(b.t, enqueue.Created, result.Status)
}

func (b store) beginMail(id string) (attempt lifecycle.Attempt) {
	b.t.Helper()
	b.change(id, func(e *lifecycle.Entry) {
		e.WordMail(lifecycle.Mail{})
		var err error
		attempt, err = e.BeginMail(e.JobID)
		require.NoError(b.t, err)
	})
	return attempt
}

func TestForgetCancelsAMailThatIsMadeWhileItWorks(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	for _, id := range []string{"first", "locked", "failing"} {
		b.offerWithAddress(id, customer)
	}
	lock, err := b.Pool().Begin(ctx)
	require.NoError(t, err)
	_, err = lock.Exec(ctx, `SELECT FROM sendonce.notice WHERE id = 'locked' FOR UPDATE`)
	require.NoError(t, err)

	var forgetting errgroup.Group
	var forgotten ledger.Forgotten
	forgetting.Go(func() (err error) {
		forgotten, err = b.Forget(ctx, customer, "test")
		return err
	})
	require.Eventually(t, func() bool {
		first, err := b.Load(ctx, "first")
		return err == nil && first.State.Closed()
	}, time.Minute, time.Millisecond)
	require.NoError(t, b.adopt("failing", "SM1", notice.Undelivered))
	require.NoError(t, lock.Rollback(ctx))
	require.NoError(t, forgetting.Wait())

	require.Empty(t, forgotten.Left)
	mail, err := b.Load(ctx, "failing~2")
	require.NoError(t, err)
	require.Equal(t, notice.Canceled, mail.Reason)
	require.True(t, mail.Erased())
}

func TestForgetCancelsAMailThatIsMadeJustBeforeItErases(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	b.offerWithAddress("a", customer)
	require.NoError(t, b.adopt("a", "SM1", notice.Accepted))

	var forgetting errgroup.Group
	var forgotten ledger.Forgotten
	_, err := b.ChangeChain(ctx, "a", func(_ *lifecycle.Chain, e *lifecycle.Entry) error {
		forgetting.Go(func() (err error) {
			forgotten, err = b.Forget(ctx, customer, "test")
			return err
		})
		require.Eventually(t, func() bool {
			var waits bool
			err := b.Pool().QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waits)
			return err == nil && waits
		}, time.Minute, time.Millisecond)
		return e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: "SM1", State: notice.Undelivered}, Source: lifecycle.FromCallback})
	})
	require.NoError(t, err)
	require.NoError(t, forgetting.Wait())

	mail, err := b.Load(ctx, "a~2")
	require.NoError(t, err)
	require.Equal(t, notice.Canceled, mail.Reason)
	require.True(t, mail.Erased())
	require.Equal(t, ledger.Forgotten{Canceled: 1, Erased: 2, Left: []string{}}, forgotten)
}

func TestAForgottenMailThatProvesUnsentIsCanceled(t *testing.T) {
	b := newStore(t)
	b.offerWithAddress("a", "")
	attempt := b.beginMail("a")
	require.NoError(t, b.exec(`UPDATE sendonce.notice SET deadline = now()`))
	b.change("a", (*lifecycle.Entry).GiveUpOnMail)
	forgotten, err := b.ForgetAddress(t.Context(), customersAddress, "test")
	require.NoError(t, err)
	require.Equal(t, 1, forgotten.Erased)

	closed := b.fail("a", attempt, held)
	require.Equal(t, notice.NotSent, closed.State)
	require.Equal(t, notice.Canceled, closed.Reason)
}
