package customer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestForgetCancelsAMailThatIsMadeWhileItWorks(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	for _, id := range []string{"first", "locked", "failing"} {
		b.AddWithAddress(id, ann)
	}
	lock, err := b.Pool().Begin(ctx)
	require.NoError(t, err)
	_, err = lock.Exec(ctx, `SELECT FROM sendonce.open JOIN sendonce.notice USING (seq) WHERE id = 'locked' FOR UPDATE`)
	require.NoError(t, err)

	var forgetting errgroup.Group
	var forgotten customer.Forgotten
	forgetting.Go(func() (err error) {
		forgotten, err = b.Forget(ctx, ann, "test")
		return err
	})
	require.Eventually(t, func() bool {
		first, err := b.Load(ctx, "first")
		return err == nil && first.State.Closed()
	}, time.Minute, time.Millisecond)
	require.NoError(t, b.Receive("failing", "SM1", notice.Undelivered))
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
	b.AddWithAddress("a", ann)
	require.NoError(t, b.Receive("a", "SM1", notice.Accepted))

	var forgetting errgroup.Group
	var forgotten customer.Forgotten
	_, err := b.ChangeChain(ctx, "a", func(_ *lifecycle.Chain, e *lifecycle.Entry) error {
		forgetting.Go(func() (err error) {
			forgotten, err = b.Forget(ctx, ann, "test")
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
	require.Equal(t, customer.Forgotten{Canceled: 1, Erased: 2, Left: []string{}}, forgotten)
}

func TestAForgottenMailThatProvesUnsentIsCanceled(t *testing.T) {
	b := newStore(t)
	b.AddWithAddress("a", "")
	attempt := b.BeginMail("a")
	require.NoError(t, b.Exec(`UPDATE lab.entry SET deadline = now()`))
	b.Apply("a", (*lifecycle.Entry).GiveUpOnMail)
	forgotten, err := b.ForgetAddress(t.Context(), ledgertest.Address, "test")
	require.NoError(t, err)
	require.Equal(t, 1, forgotten.Erased)

	closed := b.Fail("a", attempt, ledgertest.Held)
	require.Equal(t, notice.NotSent, closed.State)
	require.Equal(t, notice.Canceled, closed.Reason)
}

func TestForgetFindsEverySpellingAndNobodyElse(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	const landline = "+551135550142"
	stored := map[string]string{"ar": "+5491155550142", "br": "+551185550142", "landline": landline}
	for id, to := range stored {
		b.AddWithAddress(id, to)
		b.hear(reply("SM"+id, "rcs:"+to, "Thanks"))
	}
	for _, typed := range []string{"+541155550142", "+5511985550142", "+5511935550142"} {
		_, err := b.Forget(ctx, typed, "test")
		require.NoError(t, err)
	}
	for id := range stored {
		entry, err := b.Load(ctx, id)
		require.NoError(t, err)
		answer, err := b.Reply(ctx, "SM"+id)
		require.NoError(t, err)
		require.Equal(t, []bool{id != "landline", id != "landline"}, []bool{entry.Erased(), answer.Erased}, id)
	}
}

func TestForgetErasesTheOriginalThatWasResentToTheNumber(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	const corrected = "+12025550177"
	for _, id := range []string{"theirs", "another"} {
		b.Add(id, "Parcel "+id)
		require.NoError(t, b.Receive(id, "SM"+id, notice.Undelivered))
	}
	_, err := b.ChangeChain(ctx, "theirs", func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{To: corrected}, "", "operator")
		return err
	})
	require.NoError(t, err)

	done, err := b.Forget(ctx, corrected, "test")
	require.NoError(t, err)
	require.Equal(t, customer.Forgotten{Canceled: 1, Erased: 2, Left: []string{}}, done)
	for id, text := range map[string]string{"theirs": "", "theirs~2": "", "another": "Parcel another"} {
		entry, err := b.Load(ctx, id)
		require.NoError(t, err)
		require.Equal(t, text, entry.Text, id)
	}
}

func TestAReplyFromBeforeForgetIsErasedWhenTheLogShowsIt(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	_, err := b.Forget(ctx, ann, "test")
	require.NoError(t, err)
	b.hear(logged(reply("before", ann, "Stop, I live at 12 Elm Street"), time.Now().Add(-time.Minute), 0), logged(reply("after", ann, "Hello"), time.Now().Add(time.Minute), 0))

	for id, text := range map[string]string{"before": "", "after": "Hello"} {
		stored, err := b.Reply(ctx, id)
		require.NoError(t, err)
		require.Equal(t, text, stored.Text)
		require.Equal(t, text == "", stored.From == "")
	}
	require.True(t, b.optedOut(ann))
}
