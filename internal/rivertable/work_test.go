package rivertable_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
)

func TestAFetchTakesAndStoresWhatRiversOwnWould(t *testing.T) {
	b, ctx := ledgertest.New(t), t.Context()
	require.NoError(t, b.Exec(`INSERT INTO sendonce.river_job (kind, queue, args, state, priority, scheduled_at, attempt, attempted_by, errors, metadata)
		SELECT CASE WHEN i % 7 = 0 THEN 'other' ELSE 'one' END, CASE WHEN i % 5 = 0 THEN 'mail' ELSE 'send' END, jsonb_build_object('n', i),
			CASE WHEN i % 11 = 0 THEN 'retryable' ELSE 'available' END::sendonce.river_job_state, 1 + i % 3, now() + (i % 13 - 10) * interval '1 hour', i % 4,
			('{a,b,c,d}'::text[])[:nullif(i % 6, 5)], CASE i % 8 WHEN 1 THEN '{"{\"attempt\": 1, \"error\": \"slow\"}"}' WHEN 2 THEN '{7}'::jsonb[] END, jsonb_build_object('snoozes', i)
		FROM generate_series(1, 90) i`))
	stored := func(db postgres.Querier) (rows string) {
		require.NoError(t, db.QueryRow(ctx, `SELECT json_agg(j ORDER BY id) FROM sendonce.river_job j`).Scan(&rows))
		return rows
	}
	// This is all that a worker can tell of the jobs.
	seen := func(fetched *riverdriver.JobGetAvailableResult) ([]*rivertype.JobRow, []int64) {
		for _, job := range fetched.Jobs {
			job.AttemptedBy, job.Tags, job.UniqueStates = nil, nil, nil
			job.CreatedAt, job.ScheduledAt, *job.AttemptedAt = job.CreatedAt.UTC(), job.ScheduledAt.UTC(), job.AttemptedAt.UTC()
			if fetched.DecodeErrors[job.ID] != nil {
				job.Errors = nil
			}
		}
		slices.SortFunc(fetched.Jobs, func(a, b *rivertype.JobRow) int { return cmp.Compare(a.ID, b.ID) })
		return fetched.Jobs, slices.Sorted(maps.Keys(fetched.DecodeErrors))
	}
	for _, kinds := range [][]string{{"other"}, nil, nil} {
		asked := &riverdriver.JobGetAvailableParams{ClientID: "me", Kind: kinds, MaxAttemptedBy: 3, MaxToLock: 25, Now: new(time.Now()), Queue: "send", Schema: postgres.Schema}
		tx, err := b.Pool().Begin(ctx)
		require.NoError(t, err)
		rivers, err := riverpgxv5.New(nil).UnwrapExecutor(tx).JobGetAvailable(ctx, asked)
		require.NoError(t, err)
		wantStored := stored(tx)
		require.NoError(t, tx.Rollback(ctx))

		ours, err := rivertable.Of(b.Ledger).FetchJobs(ctx, asked)
		require.NoError(t, err)
		wantJobs, wantUnread := seen(rivers)
		jobs, unread := seen(ours)
		require.NotEmpty(t, jobs)
		require.Equal(t, wantJobs, jobs)
		require.Equal(t, wantUnread, unread)
		require.JSONEq(t, wantStored, stored(b.Pool()))
	}
}
