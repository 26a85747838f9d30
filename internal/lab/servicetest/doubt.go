package servicetest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// LeaveInDoubt does what a worker does up to its post, and leaves the job running.
// With no failure, it is as if the process died before it recorded an outcome.
func (s *Shop) LeaveInDoubt(n notice.Notice, posted bool, failure *gateway.Error) {
	s.tb.Helper()
	adapter := s.newGateway()
	entry, err := s.Ledger.Change(s.tb.Context(), n.ID, func(e *lifecycle.Entry) error {
		attempt, err := e.Begin(adapter.Contract(), e.JobID, true)
		if failure != nil {
			e.Fail(attempt, failure, false)
		}
		return err
	})
	require.NoError(s.tb, err)
	s.Exec(fmt.Sprint(`UPDATE sendonce.river_job SET state = 'running', attempt = 1, attempted_at = now() WHERE id = `, entry.JobID))
	if posted {
		_, err = adapter.SendOnce(s.tb.Context(), gateway.Message{Key: gateway.Key(n.ID), To: n.To, Text: n.Text}, nil)
		require.NoError(s.tb, err)
	}
}
