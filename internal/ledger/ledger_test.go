package ledger_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/worklist"
	"github.com/sendonce/sendonce/notice"
)

func TestARepeatedRecordOfAHoldDoesNotClearALaterDoubt(t *testing.T) {
	b := newStore(t)
	b.Add("a", "Shipped.")
	throttled := b.Begin("a", ledgertest.Unkeyed)
	require.Equal(t, notice.Pending, b.Fail("a", throttled, ledgertest.Held).State)
	later := b.Begin("a", ledgertest.Unkeyed)

	entry := b.Fail("a", throttled, ledgertest.Held)
	require.Equal(t, notice.Sending, entry.State)
	require.Equal(t, later.ID, entry.Doubt())
}

func TestLateProofClearsItsOwnAttemptAndNoOther(t *testing.T) {
	b := newStore(t)
	for _, id := range []string{"alone", "second", "canceled"} {
		b.Add(id, id)
	}
	alone := b.Begin("alone", ledgertest.Keyed)
	b.Fail("second", b.Begin("second", ledgertest.Keyed), ledgertest.Unknown)
	second := b.Begin("second", ledgertest.Keyed)
	canceled := b.Begin("canceled", ledgertest.Keyed)
	_, err := b.Cancel(t.Context(), "canceled", "operator")
	require.NoError(t, err)
	require.NoError(t, b.Exec(`UPDATE lab.entry SET state = 'unconfirmed', deadline = now()`))

	require.Equal(t, notice.Pending, b.Fail("alone", alone, ledgertest.Held).State)
	require.Equal(t, notice.Unconfirmed, b.Fail("second", second, ledgertest.Held).State)
	entry := b.Fail("canceled", canceled, ledgertest.Held)
	require.Equal(t, notice.NotSent, entry.State)
	require.Equal(t, notice.Canceled, entry.Reason)
}

func TestOneRefusedRowDoesNotFailThoseBatchedWithIt(t *testing.T) {
	b := newStore(t)
	const notices, twins = 60, 20
	for i := range notices {
		b.Add(fmt.Sprint(i), fmt.Sprint("Order ", max(i, twins-1), strings.Repeat("!", i)))
	}
	errs := make([]error, notices)
	var begins errgroup.Group
	for i := range notices {
		begins.Go(func() error {
			if _, errs[i] = b.TryBegin(fmt.Sprint(i), ledgertest.Unkeyed); !errors.Is(errs[i], ledger.ErrTwinInDoubt) {
				return errs[i]
			}
			return nil
		})
	}
	require.NoError(t, begins.Wait())

	status, err := report.Of(b.Ledger).Status(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, notices-twins+1, status.Counts[notice.Sending])
	require.NoError(t, errors.Join(errs[twins:]...))
}

func TestOfManyWhoReadTheSameVersionOneWins(t *testing.T) {
	b := newStore(t)
	b.Add("a", "Shipped.")
	entries, errs := make([]*lifecycle.Entry, 20), make([]error, 20)
	for i := range entries {
		var err error
		entries[i], err = b.Load(t.Context(), "a")
		require.NoError(t, err)
		_, err = entries[i].Begin(ledgertest.Unkeyed, 1, false)
		require.NoError(t, err)
	}
	var saves errgroup.Group
	for i, entry := range entries {
		saves.Go(func() error { errs[i] = b.Save(t.Context(), entry); return nil })
	}
	require.NoError(t, saves.Wait())

	stored, err := b.Load(t.Context(), "a")
	require.NoError(t, err)
	for i, entry := range entries {
		if entry.Doubt() == stored.Doubt() {
			require.NoError(t, errs[i])
		} else {
			require.ErrorIs(t, errs[i], ledger.ErrStale)
		}
	}
}

func TestAMessageIDBelongsToOneNotice(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	b.Add("b", "Two.")
	require.NoError(t, b.Receive("a", "SM1", notice.Accepted))
	require.ErrorIs(t, b.Receive("b", "SM1", notice.Accepted), lifecycle.ErrMessageTaken)
	require.ErrorIs(t, b.Receive("a", "SM2", notice.Delivered), lifecycle.ErrSecondMessage)
	require.ErrorIs(t, b.Receive("b", "SM\x00", notice.Accepted), lifecycle.ErrBadReceipt)
}

func TestARefusedReceiptLeavesTheResendAlone(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	b.Add("b", "Two.")
	require.NoError(t, b.Receive("b", "SM1", notice.Accepted))
	_, err := b.Cancel(t.Context(), "a", "operator")
	require.NoError(t, err)
	require.NoError(t, b.Resend("a"))

	read, err := b.Load(t.Context(), "a")
	require.NoError(t, err)
	_, err = b.Adopt(t.Context(), read, lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: "SM1", State: notice.Accepted}})
	require.ErrorIs(t, err, lifecycle.ErrMessageTaken)
	resend, err := readback.Of(b.Ledger).Get(t.Context(), "a~2")
	require.NoError(t, err)
	require.Equal(t, notice.Pending, resend.State)
}

func TestALongDoubtPagesDuringItsRoundsAndTheyBackOff(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	b.Begin("a", ledgertest.Keyed)
	require.NoError(t, b.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '1 hour', last_post_at = now() - interval '4 minutes'`))

	status, err := report.Of(b.Ledger).Status(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 1, status.LongUnconfirmed)
	require.Equal(t, "a", status.OldestUnconfirmedID)
	require.Zero(t, status.Counts[notice.Unconfirmed])
	require.False(t, b.Apply("a", func(*lifecycle.Entry) {}).RoundIsDue())
	require.NoError(t, b.Exec(`UPDATE lab.entry SET last_post_at = now() - interval '6 minutes'`))
	require.True(t, b.Apply("a", func(*lifecycle.Entry) {}).RoundIsDue())
}

func TestConstraintsRefuseImpossibleRows(t *testing.T) {
	b := newStore(t)
	for _, id := range []string{"a", "begun", "sent"} {
		b.Add(id, id)
	}
	b.Begin("begun", ledgertest.Unkeyed)
	require.NoError(t, b.Receive("sent", "SM1", notice.Accepted))
	for change, constraint := range map[string]string{
		`state = 'failed' WHERE id = 'a'`:      "open_fits_state",
		`state = 'accepted' WHERE id = 'a'`:    "open_fits_state",
		`state = 'unconfirmed' WHERE id = 'a'`: "open_fits_state",
		`body = NULL WHERE id = 'a'`:           "notice_is_whole_or_erased",
		`doubts = '{}' WHERE id = 'begun'`:     "doubt_has_an_attempt",
		`state = 'pending' WHERE id = 'begun'`: "open_fits_state",
		`message_id = NULL WHERE id = 'sent'`:  "outcome_fits_state",
		`state = 'not_sent' WHERE id = 'sent'`: "outcome_fits_state",
	} {
		require.ErrorContains(t, b.Exec(`UPDATE lab.entry SET `+change), constraint, change)
	}
}

func TestAHistoryIsBoundedAndKeepsBothEnds(t *testing.T) {
	b := newStore(t)
	b.Add("a", "Shipped.")
	for range 150 {
		b.Fail("a", b.Begin("a", ledgertest.Unkeyed), ledgertest.Held)
	}
	record, err := readback.Of(b.Ledger).Get(t.Context(), "a")
	require.NoError(t, err)
	require.Less(t, len(record.History), 250)
	require.Equal(t, "Attempt 1: posting.", record.History[1].Note)
	require.Equal(t, "Attempt 150: posting.", record.History[len(record.History)-2].Note)
}

func TestPollsAreBoundedAndLookupsBackOff(t *testing.T) {
	b := newStore(t)
	b.Add("accepted", "One.")
	require.NoError(t, b.Receive("accepted", "SM1", notice.Accepted))
	b.Add("unconfirmed", "Two.")
	b.Fail("unconfirmed", b.Begin("unconfirmed", ledgertest.Unkeyed), &gateway.Error{Class: gateway.Unexpected})

	polls := 0
	for range 10 {
		require.NoError(t, b.Exec(`UPDATE lab.entry SET due_at = now() WHERE state = 'accepted' AND due_at IS NOT NULL`))
		due, err := worklist.Of(b.Ledger).ClaimPolls(t.Context(), []string{"SM1"}, time.Minute)
		require.NoError(t, err)
		polls += len(due)
		b.Apply("accepted", (*lifecycle.Entry).Polled)
		b.Apply("unconfirmed", func(e *lifecycle.Entry) { e.StillUnknown(lifecycle.AwaitSettleTime, "not found") })
	}
	require.Equal(t, 7, polls, "six for the status, and one more for a price that has not come")
	var wait time.Duration
	require.NoError(t, b.Pool().QueryRow(t.Context(), `SELECT due_at - now() FROM sendonce.entry WHERE id = 'unconfirmed'`).Scan(&wait))
	require.InDelta(t, 40, wait.Seconds(), 5, "the pass after it is due makes four intervals")
}

func TestAReadErrorIsNeverAnEmptyResult(t *testing.T) {
	b := newStore(t)
	require.NoError(t, b.Exec(`ALTER SCHEMA sendonce RENAME TO gone`))
	ctx := t.Context()
	_, statusErr := report.Of(b.Ledger).Status(ctx)
	_, listErr := readback.Of(b.Ledger).List(ctx, readback.Filter{}, 10, "")
	_, getErr := readback.Of(b.Ledger).Get(ctx, "a")
	_, loadErr := b.Load(ctx, "a")
	_, ownersErr := lookup.Of(b.Ledger).Owners(ctx, []string{"SM1"})
	for _, err := range []error{statusErr, listErr, getErr, loadErr, ownersErr} {
		require.ErrorContains(t, err, "does not exist")
	}
}

func TestATwinDoesNotWaitForATransactionThatHasChangedTheNoticeAheadOfIt(t *testing.T) {
	b := newStore(t)
	b.Add("a", "Shipped.")
	b.Add("twin", "Shipped.")
	b.Begin("a", ledgertest.Unkeyed)
	tx, err := b.Pool().Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `UPDATE lab.entry SET holds = 1, due_at = now() WHERE id = 'a'`)
	require.NoError(t, err)

	_, err = b.TryBegin("twin", ledgertest.Unkeyed)
	require.ErrorIs(t, err, ledger.ErrTwinInDoubt)
}

func TestCompactingTheTotalsKeepsTheCounts(t *testing.T) {
	b := newStore(t)
	for _, id := range []string{"a", "b", "c"} {
		b.Add(id, id)
		require.NoError(t, b.Receive(id, "SM"+id, notice.Accepted))
		require.NoError(t, b.Receive(id, "SM"+id, notice.Delivered))
	}
	require.NoError(t, b.Exec(pgtest.InsertCounts(`SELECT now() - n * interval '2 days', 'not_sent', 'absent', 10 FROM generate_series(1, 4) n`)))
	require.NoError(t, b.CompactTotals(t.Context()))

	status, err := report.Of(b.Ledger).Status(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, status.Counts[notice.Delivered])
	require.EqualValues(t, 3, status.Recent[notice.Delivered])
	require.Zero(t, status.Counts[notice.Accepted])
	require.EqualValues(t, 40, status.NotSent[notice.Absent])
	require.Zero(t, status.RecentAbsent)

	day, err := report.Of(b.Ledger).LastDay(t.Context())
	require.NoError(t, err)
	require.Len(t, day, 24)
	require.EqualValues(t, 3, day[22].Delivered+day[23].Delivered)
	var lines int
	require.NoError(t, b.Pool().QueryRow(t.Context(), `SELECT count(*) FROM sendonce.total_by_period`).Scan(&lines))
	require.LessOrEqual(t, lines, 3)
}

func TestTheWalkOverPendingNoticesMissesNone(t *testing.T) {
	b := newStore(t)
	want := []string{"a", "b", "c", "d", "e"}
	for _, id := range want {
		b.Add(id, id)
	}
	require.NoError(t, b.Exec(`DELETE FROM sendonce.river_job`))

	var got []string
	for scan, more := (worklist.Scan{Limit: 2}), true; more; more = scan.After != 0 {
		strays, next, err := worklist.Of(b.Ledger).ScanPending(t.Context(), scan)
		require.NoError(t, err)
		for _, stray := range strays {
			got = append(got, stray.ID)
		}
		scan.After = next
	}
	require.Equal(t, want, got)
}
