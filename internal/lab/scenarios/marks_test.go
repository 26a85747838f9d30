package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

func TestASilentNoticeClosesDuringAPauseAndLeavesNobodyUntold(t *testing.T) {
	s := newShop(t, options{})
	lastYear := notice.At(time.Now().AddDate(-1, 0, 0))
	told := first
	told.AlreadyTold, told.Email = true, "a@example.com"
	s.Offer(told, notice.Notice{ID: "gone", Withdraw: true, Parcel: "p-1", Brand: "unknown", OccurredAt: lastYear, Metadata: `{"by":"shop"}`},
		notice.Notice{ID: "jobless", AlreadyTold: true})
	s.Exec(`DELETE FROM sendonce.river_job WHERE args ->> 'notice_id' = 'jobless'`)
	s.SetPaused(true)
	requireNobodyWaits := func() {
		status := s.Status()
		require.Empty(t, status.Untold)
		require.Empty(t, status.Failures)
		require.Empty(t, status.Lacks)
		require.Zero(t, status.Due)
		require.Nil(t, status.OldestPending)
		require.Nil(t, status.LastProgress, "closing one must not hide that nothing is sent")
		untold, err := readback.Of(s.Ledger).List(t.Context(), readback.Filter{UntoldSince: time.Now().Add(-time.Hour)}, 10, "")
		require.NoError(t, err)
		require.Empty(t, untold.Notices)
	}
	requireNobodyWaits()
	require.Empty(t, s.Get("gone").Reason)
	_, err := s.Actions().Cancel(t.Context(), operator.Request{ID: "gone"})
	require.ErrorContains(t, err, "it is a withdrawal")

	s.Start()
	for id, reason := range map[string]notice.Reason{told.ID: notice.ToldElsewhere, "jobless": notice.ToldElsewhere, "gone": notice.Withdrawal} {
		closed := s.Await(id, notice.NotSent)
		require.Equal(t, reason, closed.Reason)
		require.Empty(t, closed.ResentAs)
		require.False(t, closed.Entry.Erased())
		_, _, err := s.Actions().Resend(t.Context(), operator.Request{ID: id}, operator.Correction{To: first.To, Text: "Hi"})
		require.ErrorContains(t, err, "offer a")
	}
	requireNobodyWaits()

	story, err := explain.Read(t.Context(), s.Ledger, told.ID, installation.Rules{})
	require.NoError(t, err)
	require.Equal(t, "You were told by our earlier system, so we did not send it again.", story.Tell(explain.Support).ForCustomer)

	s.Stop()
	require.NotEmpty(t, s.Get("gone").Metadata)
	_, err = customer.Of(s.Ledger).EraseOld(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Empty(t, s.Get("gone").Metadata)
	require.Equal(t, "p-1", s.Get("gone").Parcel)
	require.Zero(t, s.Sim.PostCount())
}

func TestAnUrgentNoticePassesTheBacklogAndItsResendInheritsItsMarks(t *testing.T) {
	s := newShop(t, options{Env: patient(env{"SENDONCE_CONCURRENCY": "1"})})
	urgent := first
	urgent.Priority, urgent.Parcel, urgent.Metadata = notice.High, "p-1", `{"a": "b"}`
	urgent.TraceParent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	s.Offer(servicetest.Notices(10, 5)...)
	s.Offer(urgent)
	s.Start()
	s.AwaitSent(urgent.ID)
	s.Stop()
	require.Equal(t, urgent.To, s.Messages()[0].To)

	resend, _, err := s.Actions().Resend(t.Context(), operator.Request{ID: urgent.ID}, operator.Correction{})
	require.NoError(t, err)
	require.Equal(t, []string{"high", "p-1", `{"a": "b"}`, urgent.TraceParent}, []string{string(resend.Priority), resend.Parcel, string(resend.Metadata), resend.TraceParent})
	require.NoError(t, rivertable.Of(s.Ledger).NewJob(t.Context(), resend.Entry, rivertable.SendQueue, 0))
	require.Equal(t, 2, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE priority = 1 AND args ->> 'notice_id' = '`+resend.ID+`'`))
}

func TestAWithdrawalThatWaitedInTheOutboxComesBeforeTheBacklog(t *testing.T) {
	for _, stop := range []string{"the service", "Postgres"} {
		t.Run("after a stop of "+stop, func(t *testing.T) {
			orders := pgtest.Empty(t)
			pgtest.Exec(t, orders, outbox.Schema)
			s := newForgetful(t, options{Env: env{"SENDONCE_OUTBOX_URL": orders}})
			s.Start()
			if stop == "Postgres" {
				s.restart()
				s.Until("the catch-up begins", func() bool { return s.Logs.FilterMessageSnippet("sending waits until").Len() > 0 })
			} else {
				s.Stop()
			}
			withdrawn, kept := servicetest.Notice(1), servicetest.Notice(2)
			withdrawn.Parcel, kept.Parcel = "withdrawn", "kept"
			s.Offer(withdrawn, kept)
			pgtest.Exec(t, orders, `INSERT INTO sendonce_outbox (payload) SELECT '{"id": "ahead", "already_told": true}' FROM generate_series(1, 5000);
				INSERT INTO sendonce_outbox (payload) VALUES ('{"id": "canceled", "parcel": "withdrawn", "withdraw": true}')`)
			if stop != "Postgres" {
				pgtest.Exec(t, orders, `ALTER TABLE sendonce_outbox RENAME TO away`)
				s.Start()
				s.AwaitPasses(3)
				pgtest.Exec(t, orders, `ALTER TABLE away RENAME TO sendonce_outbox`)
			}
			s.AwaitSent(kept.ID)
			s.Await("canceled", notice.NotSent)
			require.Equal(t, notice.Canceled, s.Await(withdrawn.ID, notice.NotSent, notice.Accepted, notice.Delivered).Reason)
			require.Empty(t, s.Sim.Texts(withdrawn.To))
		})
	}
}
