package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
)

func TestAJobLeavesADeadReplicasQueueThatARollbackHasForgotten(t *testing.T) {
	b := newStore(t)
	living := installation.OwnQueue(ledger.MailQueue, "living")
	require.NoError(t, installation.Of(b.Ledger).Publish(t.Context(), installation.Replica{ID: "living", Working: true, Queues: []string{living}}))
	b.Add("dead", "One.")
	b.Add("living", "Two.")
	require.NoError(t, b.Exec(`UPDATE sendonce.river_job SET queue = 'mail|' || (args ->> 'notice_id')`))

	require.NoError(t, b.EmptyOldLanes(t.Context()))
	queues, err := b.QueuesWithJobs(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, []string{ledger.MailQueue, living}, queues)
}
