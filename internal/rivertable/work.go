package rivertable

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"github.com/sendonce/sendonce/internal/postgres"
)

// This file is the two steps that every job takes.

// jobBatch starts a batch that does not wait for the disk. A job is only a wake-up, so a crash that forgets the change only has it run again.
func jobBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT concat(` + postgres.PlanByKey + `, set_config('synchronous_commit', 'off', true))`)
	return batch
}

// FetchJobs marks the queue's next jobs as running, as River would. Their rows lack what no worker reads: tags, the unique key and who attempted them.
func (t Tables) FetchJobs(ctx context.Context, asked *riverdriver.JobGetAvailableParams) (*riverdriver.JobGetAvailableResult, error) {
	fetched := &riverdriver.JobGetAvailableResult{DecodeErrors: map[int64]error{}}
	scan := func(row pgx.CollectableRow) (*rivertype.JobRow, error) {
		job := &rivertype.JobRow{Queue: asked.Queue, State: rivertype.JobStateRunning}
		var failures [][]byte
		err := row.Scan(&job.ID, &job.Kind, &job.EncodedArgs, &job.Metadata, &job.Attempt, &job.MaxAttempts, &job.Priority, &job.CreatedAt, &job.ScheduledAt, &job.AttemptedAt, &failures)
		job.Errors = make([]rivertype.AttemptError, len(failures))
		for i, failure := range failures {
			if err := riverdriver.UnmarshalAttemptError(failure, &job.Errors[i]); err != nil {
				fetched.DecodeErrors[job.ID] = err
			}
		}
		return job, err
	}
	batch := jobBatch()
	batch.Queue(fetchJobsSQL, asked.Queue, asked.MaxToLock, asked.Kind, asked.Now, asked.ClientID, asked.MaxAttemptedBy).Query(func(rows pgx.Rows) (err error) {
		fetched.Jobs, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err := t.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	return fetched, nil
}

// CompleteJobs marks those of the jobs that are still running as completed, each at its time.
func (t Tables) CompleteJobs(ctx context.Context, ids []int64, at []time.Time) error {
	if len(ids) == 0 {
		return nil
	}
	batch := jobBatch()
	batch.Queue(completeJobsSQL, ids, at)
	return t.pool.SendBatch(ctx, batch).Close()
}
