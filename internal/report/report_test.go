package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/worklist"
	"github.com/sendonce/sendonce/notice"
)

type row = report.ReportRow

func priced(id, price, currency string) gateway.Receipt {
	return gateway.Receipt{MessageID: "SM" + id, State: notice.Delivered, Price: price, Currency: currency}
}

func (b store) poll(id string, receipt gateway.Receipt) *lifecycle.Entry {
	b.T.Helper()
	return b.Apply(id, func(e *lifecycle.Entry) { e.AdoptPolled(receipt) })
}

func (b store) report(query report.Query) report.Report {
	b.T.Helper()
	totals, err := report.Of(b.Ledger).Report(b.T.Context(), query)
	require.NoError(b.T, err)
	return totals
}

// requireTotal holds both before and after the differences are added up.
func (b store) requireTotal(want ...row) {
	b.T.Helper()
	require.Equal(b.T, want, b.report(report.Query{}).Rows)
	require.NoError(b.T, b.CompactTotals(b.T.Context()))
	require.Equal(b.T, want, b.report(report.Query{}).Rows)
}

// earlierNotices writes delivered notices, of which the nth arrived n steps ago.
func earlierNotices(count int, step time.Duration) string {
	return pgtest.InsertClosed(fmt.Sprintf(`SELECT 'old-' || n, '+1202555' || lpad(n::text, 4, '0'), 'Hi', 'delivered', '', NULL, NULL, now() - n * interval '%d microseconds'
		FROM generate_series(1, %d) AS n`, step.Microseconds(), count))
}

func TestALatePriceAndACorrectedCountMoveTheTotalsOnce(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	b.Add("waiting", "Two.")
	require.NoError(t, b.Receive("a", "SMa", notice.Accepted))
	b.requireTotal(row{Notices: 1, Segments: 1, Unpriced: 1})

	receipt := priced("a", "0.01580", "USD")
	receipt.Segments = 2
	for range 2 {
		require.True(t, b.poll("a", receipt).DueAt.IsZero())
		require.NoError(t, b.Receive("a", "SMa", notice.Delivered), "a callback has no price, and takes none away")
		b.requireTotal(row{Notices: 1, Delivered: 1, Segments: 2, Price: "0.0158", Currency: "USD"})
	}

	var lines int
	require.NoError(t, b.Pool().QueryRow(t.Context(), `SELECT count(*) FROM sendonce.total_by_day`).Scan(&lines))
	require.Equal(t, 1, lines)
}

func TestALateChangeOfStateMovesANoticeAndKeepsItsPrice(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	failed := priced("a", "0.0079", "USD")
	failed.State = notice.Undelivered
	b.poll("a", failed)
	b.requireTotal(row{Notices: 1, Undelivered: 1, Segments: 1, Price: "0.0079", Currency: "USD"})

	_, err := customer.Of(b.Ledger).Forget(t.Context(), "+12025550142", "test")
	require.NoError(t, err)
	for _, late := range []notice.State{notice.Delivered, notice.Undelivered, notice.Accepted} {
		require.NoError(t, b.Receive("a", "SMa", late))
		b.requireTotal(row{Notices: 1, Delivered: 1, Segments: 1, Price: "0.0079", Currency: "USD"})
	}
}

func TestAMessageWithNoCountryIsBilledInItsOwnCommit(t *testing.T) {
	b := newStore(t)
	b.AddWithAddress("a", "")
	b.BeginMail("a")
	b.Apply("a", func(e *lifecycle.Entry) {
		require.NoError(t, e.AcceptMail(gateway.Receipt{MessageID: "a@shop.example", State: notice.Accepted}))
	})
	b.requireTotal(row{Notices: 1, Emails: 1})
}

func TestTotalsOutliveTheRetentionTime(t *testing.T) {
	b := newStore(t)
	require.NoError(t, b.Exec(earlierNotices(2, 48*time.Hour)))
	b.poll("old-1", priced("old-1", "0.05", "GBP"))
	erased, err := customer.Of(b.Ledger).EraseOld(t.Context(), time.Hour, 10)
	require.NoError(t, err)
	require.Equal(t, 2, erased)

	want := []row{{Country: "US", Notices: 2, Delivered: 2, Segments: 2, Unpriced: 1, Price: "0.05", Currency: "GBP"}}
	require.Equal(t, want, b.report(report.Query{By: []report.Dimension{report.ByCountry}}).Rows)
}

func TestCurrenciesAreNeverAddedUpAndUnknownIsNotZero(t *testing.T) {
	b := newStore(t)
	for id, price := range map[string]string{"a": "0.1", "b": "0.2", "late": ""} {
		b.Add(id, id)
		b.poll(id, priced(id, price, "USD"))
	}
	b.requireTotal(row{Notices: 3, Delivered: 3, Segments: 3, Unpriced: 1, Price: "0.3", Currency: "USD"})

	b.Add("euro", "euro")
	b.poll("euro", priced("euro", "0.07", "EUR"))
	b.requireTotal(
		row{Notices: 1, Delivered: 1, Segments: 1, Price: "0.07", Currency: "EUR"},
		row{Notices: 2, Delivered: 2, Segments: 2, Price: "0.3", Currency: "USD"},
		row{Notices: 1, Delivered: 1, Segments: 1, Unpriced: 1})
}

func TestTotalsOutliveErasureAndALatePriceStillJoinsThem(t *testing.T) {
	b := newStore(t)
	b.Add("a", "One.")
	require.NoError(t, b.Receive("a", "SMa", notice.Delivered))
	forgotten, err := customer.Of(b.Ledger).Forget(t.Context(), "+12025550142", "test")
	require.NoError(t, err)
	require.Equal(t, 1, forgotten.Erased)

	require.NoError(t, b.Exec(`UPDATE lab.entry SET due_at = now() WHERE due_at IS NOT NULL`))
	due, err := worklist.Of(b.Ledger).ClaimPolls(t.Context(), []string{"SMa"}, time.Second)
	require.NoError(t, err)
	require.Len(t, due, 1)
	b.poll("a", priced("a", "0.0079", "USD"))
	require.Equal(t, []row{{Country: "US", Notices: 1, Delivered: 1, Segments: 1, Price: "0.0079", Currency: "USD"}},
		b.report(report.Query{By: []report.Dimension{report.ByCountry}}).Rows)
}

func TestAPriceIsAskedForABoundedNumberOfTimesOverMoreThanADay(t *testing.T) {
	b := newStore(t)
	for _, state := range []notice.State{notice.Delivered, notice.Undelivered} {
		id := string(state)
		b.Add(id, id)
		require.NoError(t, b.Receive(id, "SM"+id, state))
		polls, waited := 0, time.Duration(0)
		for e := b.Apply(id, func(*lifecycle.Entry) {}); !e.DueAt.IsZero(); polls++ {
			waited += e.DueAt.Sub(e.Now)
			require.NoError(t, b.Exec(`UPDATE lab.entry SET due_at = now() WHERE due_at IS NOT NULL`))
			reviews, err := worklist.Of(b.Ledger).ClaimFollowUps(t.Context(), lifecycle.Review, worklist.Accounts{}, 10, time.Second)
			require.NoError(t, err)
			require.Empty(t, reviews, "a look for a price must not lead to a resend")
			e = b.poll(id, gateway.Receipt{MessageID: "SM" + id, State: state})
		}
		require.Equal(t, 7, polls)
		require.Greater(t, waited, 24*time.Hour)
	}
}

func TestAPriceIsCountedOnceWhateverRacesWithIt(t *testing.T) {
	const count = 200
	b := newStore(t)
	require.NoError(t, b.Exec(earlierNotices(count, time.Second)))

	var racers errgroup.Group
	for n := 1; n <= count; n++ {
		id := fmt.Sprint("old-", n)
		racers.Go(func() error {
			if n%2 == 0 {
				_, err := b.Change(t.Context(), id, func(e *lifecycle.Entry) error { e.AdoptPolled(priced(id, "0.05", "GBP")); return nil })
				return err
			}
			return b.CompactTotals(t.Context())
		})
	}
	require.NoError(t, racers.Wait())
	b.requireTotal(row{Notices: count, Delivered: count, Segments: count, Unpriced: count / 2, Price: "5", Currency: "GBP"})
}

func TestAReportMeetsItsBoundsExactly(t *testing.T) {
	b := newStore(t)
	require.NoError(t, b.Exec(earlierNotices(200, 5*time.Hour)))
	notices := func(totals report.Report) (sum int64) {
		for _, r := range totals.Rows {
			sum += r.Notices
		}
		return sum
	}
	now := time.Now()
	midnight := now.UTC().Truncate(24 * time.Hour)
	bounds := []time.Time{midnight.AddDate(0, 0, -9), midnight.Add(-200 * time.Hour), midnight.Add(-60 * time.Hour), midnight.Add(-49 * time.Hour),
		midnight.Add(-47 * time.Hour), midnight.Add(-time.Minute), midnight, now.Add(time.Minute), now.Add(time.Hour)}
	for i, since := range bounds {
		for _, until := range bounds[i+1:] {
			var want int64
			require.NoError(t, b.Pool().QueryRow(t.Context(), `SELECT count(*) FROM sendonce.notice WHERE created_at >= $1 AND created_at < $2`, since, until).Scan(&want))
			require.Equal(t, want, notices(b.report(report.Query{Since: since, Until: until})), "from %s to %s", since, until)
		}
	}
	byDefault := b.report(report.Query{By: []report.Dimension{report.ByDay}})
	require.Equal(t, midnight.AddDate(0, 0, -29), byDefault.Since)
	require.Equal(t, byDefault.Since.Format(time.DateOnly), byDefault.Rows[0].Day)
	require.Empty(t, b.report(report.Query{Brands: []string{"other"}}).Rows)
}
