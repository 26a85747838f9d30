package rivertable_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/rivertable"
)

func TestAJobLeavesADeadReplicasQueueThatARollbackHasForgotten(t *testing.T) {
	b := ledgertest.New(t)
	living := installation.OwnQueue(rivertable.MailQueue, "living")
	require.NoError(t, installation.Of(b.Ledger).Publish(t.Context(), installation.Replica{ID: "living", Working: true, Queues: []string{living}}))
	b.Add("dead", "One.")
	b.Add("living", "Two.")
	require.NoError(t, b.Exec(`UPDATE sendonce.river_job SET queue = 'mail|' || (args ->> 'notice_id')`))

	require.NoError(t, rivertable.Of(b.Ledger).EmptyOldLanes(t.Context()))
	queues, err := rivertable.Of(b.Ledger).QueuesWithJobs(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, []string{rivertable.MailQueue, living}, queues)
}

func TestOnlyOneFileKnowsRiversTables(t *testing.T) {
	var files []string
	require.NoError(t, fs.WalkDir(os.DirFS("../.."), ".", func(path string, _ fs.DirEntry, err error) error {
		source := strings.HasSuffix(path, ".sql") || strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if err != nil || !source || strings.HasPrefix(path, "internal/lab/") || strings.HasPrefix(path, "migrations/") {
			return err
		}
		text, err := os.ReadFile(filepath.Join("../..", path))
		if strings.Contains(string(text), "sendonce.river_") {
			files = append(files, path)
		}
		return err
	}))
	require.Equal(t, []string{"internal/rivertable/jobs.go"}, files)
}
