package ledger

import (
	"context"
	"time"
)

// The names of River's queues and job kinds. SQL writes them too, and stored jobs hold them.
const (
	SendKind    = "send_notice"
	WebhookKind = "outcome_webhook"

	SendQueue = "send"
	// RetryQueue holds the jobs of notices in doubt, which must not wait behind a backlog or a breaker.
	RetryQueue     = "retry"
	ReconcileQueue = "reconcile"
	WebhookQueue   = "webhook"
)

// setAside selects unreadable jobs. River neither works nor prunes a job in its state "pending".
const setAside = `state = 'pending' AND metadata ? 'problem'`

// RouteJob moves a running job to the queue on which it should run next,
// and makes River allow it that many more attempts.
func (l *Ledger) RouteJob(ctx context.Context, jobID int64, queue string, attemptsLeft int) error {
	ctx, cancel := context.WithTimeout(ctx, gatherTimeout)
	defer cancel()
	_, err := l.pool.Exec(ctx, `UPDATE sendonce.river_job SET queue = $2, max_attempts = attempt + $3 WHERE id = $1 AND state = 'running'`,
		jobID, queue, attemptsLeft)
	return err
}

// NewJob gives a notice a new job on that queue, to run after the delay, unless the notice has
// changed since it was read. A job that a dead process left running is closed.
func (l *Ledger) NewJob(ctx context.Context, read *Entry, queue string, delay time.Duration) error {
	_, err := l.pool.Exec(ctx, `
		WITH woken AS (
			UPDATE sendonce.notice SET job_id = nextval('sendonce.river_job_id_seq'), version = version + 1, tries = tries + 1
			WHERE id = $1 AND version = $2
			RETURNING id, job_id, greatest(ready_at, now() + $4::interval) AS scheduled_at
		), closed AS (
			UPDATE sendonce.river_job SET state = 'cancelled', finalized_at = now(), errors = errors || jsonb_build_object(
				'at', now(), 'attempt', attempt, 'error', $7 || ': this job ran too long, so the reconciler gave the notice a new one')
			WHERE id = $5 AND state = 'running' AND EXISTS (SELECT FROM woken)
		)
		INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, scheduled_at)
		SELECT job_id, '`+SendKind+`', $3, jsonb_build_object('notice_id', id), $6, scheduled_at FROM woken`,
		read.ID, read.version, queue, delay, read.JobID, l.timing.Attempts, read.State)
	return err
}

// JobBackoff is how long a replacement job should wait, so that a job which dies at once cannot spin.
func (e *Entry) JobBackoff() time.Duration {
	if e.tries == 0 {
		return 0
	}
	return backoff(time.Second, e.tries-1, min(2*e.timing.ReconcileEvery, maxHeldWait))
}

// SetJobAside keeps a running job that this build cannot read, with its problem named.
func (l *Ledger) SetJobAside(ctx context.Context, jobID int64, problem string) error {
	_, err := l.pool.Exec(ctx, `UPDATE sendonce.river_job
		SET state = 'pending', attempt = greatest(attempt - 1, 0), metadata = metadata || jsonb_build_object('problem', $2::text)
		WHERE id = $1 AND state = 'running'`, jobID, clean(problem))
	return err
}

// RereadJobs offers the jobs that were set aside to this build.
func (l *Ledger) RereadJobs(ctx context.Context) error {
	_, err := l.pool.Exec(ctx, `UPDATE sendonce.river_job SET state = 'available', metadata = metadata - 'problem' WHERE `+setAside)
	return err
}

// SetPaused pauses or resumes River's send queue, as River UI does. The queue need never have
// been worked. Attempts that are under way finish.
func (l *Ledger) SetPaused(ctx context.Context, paused bool) error {
	action := "resume"
	if paused {
		action = "pause"
	}
	batch := durably()
	batch.Queue(`INSERT INTO sendonce.river_queue AS queue (name, paused_at) VALUES ($1, CASE WHEN $2 THEN now() END)
		ON CONFLICT (name) DO UPDATE SET paused_at = CASE WHEN $2 THEN coalesce(queue.paused_at, now()) END, updated_at = now()`,
		SendQueue, paused)
	batch.Queue(`SELECT pg_notify('sendonce.river_control', json_build_object('action', $1::text, 'queue', $2::text)::text)`, action, SendQueue)
	return l.send(ctx, batch)
}
