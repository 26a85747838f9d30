package servicetest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// Phone returns the nth of ten thousand numbers.
func Phone(n int) string { return fmt.Sprintf("+1202555%04d", (100+n)%10000) }

// Notice returns the nth notice, with an id, a phone and a text of its own.
func Notice(n int) notice.Notice {
	return notice.Notice{ID: fmt.Sprintf("shipped-%d", n), To: Phone(n), Text: fmt.Sprintf("Your order %d has shipped.", n)}
}

// Notices returns count notices, starting with the one numbered first.
func Notices(first, count int) []notice.Notice {
	notices := make([]notice.Notice, count)
	for i := range notices {
		notices[i] = Notice(first + i)
	}
	return notices
}

// Offer enqueues new notices.
func (s *Shop) Offer(notices ...notice.Notice) {
	s.tb.Helper()
	results, err := enqueue.ManyTx(s.tb.Context(), s.Pool, notices)
	require.NoError(s.tb, err)
	for _, result := range results {
		require.Equal(s.tb, enqueue.Created, result.Status, result.Problem)
	}
}

// Get reads a notice with its history.
func (s *Shop) Get(id string) readback.Record {
	s.tb.Helper()
	record, err := readback.Of(s.Ledger).Get(s.tb.Context(), id)
	require.NoError(s.tb, err)
	return record
}

// Status reads the ledger's counts.
func (s *Shop) Status() report.Status {
	s.tb.Helper()
	status, err := report.Of(s.Ledger).Status(s.tb.Context())
	require.NoError(s.tb, err)
	return status
}

// Exec runs SQL on the shop's database.
func (s *Shop) Exec(sql string) {
	s.tb.Helper()
	_, err := s.Pool.Exec(s.tb.Context(), sql)
	require.NoError(s.tb, err)
}

// Count runs a query for one number.
func (s *Shop) Count(sql string) (count int) {
	s.tb.Helper()
	require.NoError(s.tb, s.Pool.QueryRow(s.tb.Context(), sql).Scan(&count))
	return count
}

// SetPaused begins or ends the pause of all sending.
func (s *Shop) SetPaused(on bool) { s.SetPause("", "", on) }

// SetPause begins or ends the pause of one brand or route.
func (s *Shop) SetPause(kind installation.PauseKind, name string, on bool) {
	s.tb.Helper()
	require.NoError(s.tb, installation.Of(s.Ledger).SwitchPause(s.tb.Context(), installation.Pause{Kind: kind, Name: name}, on))
}
