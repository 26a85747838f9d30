package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func TestListFiltersAndPages(t *testing.T) {
	b := newStore(t)
	for _, id := range []string{"b_2", "a-1", "b_1", "bx3", "c"} {
		b.Add(id, id)
	}
	require.NoError(t, b.Receive("b_1", "SM1", notice.Delivered))
	_, err := b.Cancel(t.Context(), "bx3", "operator")
	require.NoError(t, err)

	for name, try := range map[string]struct {
		filter ledger.Filter
		want   []string
	}{
		"all, newest first": {ledger.Filter{}, []string{"c", "bx3", "b_1", "a-1", "b_2"}},
		"a literal prefix":  {ledger.Filter{Prefix: "b_"}, []string{"b_1", "b_2"}},
		"prefix and state":  {ledger.Filter{Prefix: "b", State: notice.Pending}, []string{"b_2"}},
		"state":             {ledger.Filter{State: notice.Pending}, []string{"c", "a-1", "b_2"}},
		"reason":            {ledger.Filter{Reason: notice.Canceled}, []string{"bx3"}},
		"ids":               {ledger.Filter{IDs: []string{"a-1", "c", "nul\x00", "none"}}, []string{"c", "a-1"}},
		"only a bad id":     {ledger.Filter{IDs: []string{"\xff"}}, nil},
		"a bad prefix":      {ledger.Filter{Prefix: "\x00"}, nil},
		"another number":    {ledger.Filter{To: "+12025550143"}, nil},
		"the future":        {ledger.Filter{Since: time.Now().Add(time.Hour)}, nil},
		"the past":          {ledger.Filter{Until: time.Now().Add(time.Hour), State: notice.Delivered}, []string{"b_1"}},
	} {
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			page, err := b.List(t.Context(), try.filter, 2, cursor)
			require.NoError(t, err, name)
			for _, record := range page.Notices {
				got = append(got, record.ID)
			}
			cursor = page.NextCursor
		}
		require.Equal(t, try.want, got, name)
		count, err := b.Count(t.Context(), try.filter)
		require.NoError(t, err, name)
		require.EqualValues(t, len(try.want), count, name)
	}

	_, err = b.List(t.Context(), ledger.Filter{}, 2, "nonsense")
	require.ErrorIs(t, err, ledger.ErrBadCursor)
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
	for scan, more := (ledger.Scan{Limit: 2}), true; more; more = scan.After != 0 {
		strays, next, err := b.ScanPending(t.Context(), scan)
		require.NoError(t, err)
		for _, stray := range strays {
			got = append(got, stray.ID)
		}
		scan.After = next
	}
	require.Equal(t, want, got)
}
