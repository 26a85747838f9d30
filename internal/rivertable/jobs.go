// Package rivertable holds all that the Go code knows of River's tables, so that a River upgrade touches it alone.
// The statements of other packages take their pieces from here.
package rivertable

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
)

// The names of River's queues and job kinds. SQL writes them too, and stored jobs hold them.
const (
	SendKind    = "send_notice"
	WebhookKind = "outcome_webhook"

	SendQueue = "send"
	// RetryQueue holds the jobs of notices in doubt, and of silent ones, which must not wait behind a backlog or a breaker.
	RetryQueue     = "retry"
	MailQueue      = lifecycle.MailQueue
	ReconcileQueue = "reconcile"
	WebhookQueue   = "webhook"
)

// Tables are River's tables in a ledger's database.
type Tables struct{ pool *pgxpool.Pool }

// Of returns the tables beside that ledger.
func Of(book interface{ Pool() *pgxpool.Pool }) Tables { return Tables{book.Pool()} }

// EmptyOldLanes returns to their shared queue the jobs of any lane, or any replica's own queue, that no replica works now.
// River's list of queues is not enough, because a rollback can forget a queue that a replica goes on using.
func (t Tables) EmptyOldLanes(ctx context.Context) error {
	_, err := t.pool.Exec(ctx, `UPDATE sendonce.river_job SET queue = split_part(queue, '|', 1) WHERE id = ANY(ARRAY(
		SELECT id FROM sendonce.river_job WHERE state IN ('available', 'retryable', 'scheduled')
			AND queue = ANY(ARRAY(SELECT name FROM (SELECT name FROM sendonce.river_queue UNION (`+queuesWithJobs+`)) known WHERE name LIKE '%|%'
				EXCEPT SELECT unnest(queues) FROM `+installation.LiveReplicas+` r))
		LIMIT 50000 FOR NO KEY UPDATE SKIP LOCKED))`)
	return err
}

// queuesWithJobs probes the index once for each queue, however long its backlog.
const queuesWithJobs = `WITH RECURSIVE found (queue) AS (
		SELECT '' UNION ALL
		SELECT (SELECT queue FROM sendonce.river_job WHERE state = 'available' AND queue > found.queue ORDER BY queue LIMIT 1) FROM found WHERE queue IS NOT NULL
	) SELECT queue FROM found WHERE queue <> ''`

// QueuesWithJobs returns the queues that have an available job.
func (t Tables) QueuesWithJobs(ctx context.Context) ([]string, error) {
	return postgres.Collect(ctx, t.pool, postgres.PlanByKey, pgx.RowTo[string], queuesWithJobs)
}

// setAside selects unreadable jobs. River neither works nor prunes a job in its state "pending".
const setAside = `state = 'pending' AND metadata ? 'problem'`

// PausedAt is since when all sending is paused: in the ledger, or by a pause of the send queue in River UI.
const PausedAt = `least((SELECT since FROM sendonce.pause WHERE kind = ''), (SELECT paused_at FROM sendonce.river_queue WHERE name = '` + SendQueue + `'))`

// Pieces about a notice n and its job j. River marks a job that an operator canceled, never one that canceled itself.
const (
	JoinJob  = `LEFT JOIN LATERAL (SELECT * FROM sendonce.river_job WHERE id = n.job_id OFFSET 0) j ON true`
	Canceled = `coalesce(j.metadata ? 'cancel_attempted_at', n.job_canceled, false)`
	jobStuck = `j.state = 'running' AND j.attempted_at < now() - @stuck_after::interval`
	Jobless  = `(j.id IS NULL OR j.state IN ('cancelled', 'completed', 'discarded', 'pending') OR ` + jobStuck + `)`

	NoticesOfStuckJobs = `sendonce.river_job j, LATERAL (SELECT * FROM sendonce.entry WHERE id = j.args ->> 'notice_id' OFFSET 0) n
		WHERE ` + jobStuck + ` AND n.job_id = j.id`
)

// Pieces that write jobs. Each reads the rows of the query that its name mentions.
const (
	NextJobID = `nextval('sendonce.river_job_id_seq')`

	InsertAddedJobs = `INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, priority, scheduled_at, state)
		SELECT job_id, '` + SendKind + `', sendonce.notice_queue(brand, channel), jsonb_build_object('notice_id', id), @attempts, sendonce.job_priority(urgent, NULL), ready_at,
			CASE WHEN ready_at > now() + interval '5 seconds' THEN 'scheduled' ELSE 'available' END::sendonce.river_job_state
		FROM added`

	RunWokenJobs = `UPDATE sendonce.river_job SET state = 'available', scheduled_at = now()
		WHERE id = ANY(ARRAY(SELECT job_id FROM woken)) AND state IN ('scheduled', 'available')`

	AnnounceOutcomesSQL = `INSERT INTO sendonce.river_job (kind, queue, args) SELECT '` + WebhookKind + `', '` + WebhookQueue + `', jsonb_array_elements($1::text::jsonb)`

	announceHeard = `INSERT INTO sendonce.river_job (kind, queue, args)
		SELECT '` + ReplyWebhookKind + `', '` + ReplyWebhookQueue + `', jsonb_build_object('reply_id', id) FROM heard
		WHERE EXISTS (SELECT FROM sendonce.feature WHERE name = '` + string(installation.FeatureReplyWebhooks) + `')`

	NotifyQueues = `SELECT pg_notify('sendonce.river_insert', json_build_object('queue', queue)::text) FROM unnest($1::text[]) AS queue`
)

// River's own statements for these two steps reach each job twice and return all of it, and would be planned anew each time.
const (
	// A job that another transaction changes meanwhile has a new ctid, and is left for the next fetch.
	fetchJobsSQL = `UPDATE sendonce.river_job SET state = 'running', attempt = attempt + 1, attempted_at = coalesce($4, now()),
			attempted_by = attempted_by[cardinality(attempted_by) + 2 - $6::integer:] || $5::text
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM sendonce.river_job
			WHERE state = 'available' AND queue = $1 AND ($3::text[] IS NULL OR kind = ANY($3)) AND scheduled_at <= coalesce($4, now())
			ORDER BY priority, scheduled_at, id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id, kind, args, metadata, attempt, max_attempts, priority, created_at, scheduled_at, attempted_at, errors`

	// IS TRUE keeps the planner from the index that holds every running job.
	completeJobsSQL = `UPDATE sendonce.river_job j SET state = 'completed', finalized_at = done.at
		FROM (SELECT unnest($1::bigint[]) AS id, unnest($2::timestamptz[]) AS at ORDER BY 1) done WHERE j.id = ANY(ARRAY[done.id]) AND (j.state = 'running') IS TRUE`
)

// insertIfFeatureSQL writes a job of kind $1 on queue $2 for each of the args $3, if the feature $4 is on
// and no such job is there yet. The index on args leaves send jobs out.
const insertIfFeatureSQL = `INSERT INTO sendonce.river_job (kind, queue, args) SELECT $1, $2, offered::jsonb FROM unnest($3::text[]) AS offered
	WHERE EXISTS (SELECT FROM sendonce.feature WHERE name = $4)
		AND NOT EXISTS (SELECT FROM sendonce.river_job j WHERE j.kind = $1 AND j.kind <> 'send_notice' AND j.args @> offered::jsonb)`

// The queue's metadata marks a pause as ours, so that an operator's own is never lifted.
const (
	suspendQueuesSQL = `WITH paused AS (
			UPDATE sendonce.river_queue SET paused_at = now(), updated_at = now(), metadata = metadata || jsonb_build_object('suspended_at', now())
			WHERE name = ANY($1) AND paused_at IS NULL RETURNING name)
		SELECT pg_notify('sendonce.river_control', json_build_object('action', 'pause', 'queue', name)::text) FROM paused`
	resumeSuspendedSQL = `WITH resumed AS (
			UPDATE sendonce.river_queue SET paused_at = NULL, updated_at = now(), metadata = metadata - 'suspended_at'
			WHERE name = ANY($1) AND paused_at = (metadata ->> 'suspended_at')::timestamptz RETURNING name)
		SELECT pg_notify('sendonce.river_control', json_build_object('action', 'resume', 'queue', name)::text) FROM resumed`
)

// PausedQueue is a River queue whose jobs are not worked.
type PausedQueue struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
}

// UnreadableJob is a River job that this build cannot read.
type UnreadableJob struct {
	JobID   int64  `json:"job_id"`
	Problem string `json:"problem"`
}

// Idle is what keeps River from working jobs. Its fields mean the same as in the status report.
type Idle struct {
	PausedAt       *time.Time
	PausedQueues   []PausedQueue
	UnreadableJobs int64
	Unreadable     []UnreadableJob
}

// QueueIdle adds the read of Idle to a batch.
func QueueIdle(batch *pgx.Batch, into *Idle) {
	batch.Queue(`SELECT ` + PausedAt + `, (SELECT count(*) FROM sendonce.river_job WHERE ` + setAside + `)`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&into.PausedAt, &into.UnreadableJobs) })
	batch.Queue(`SELECT name, paused_at FROM sendonce.river_queue WHERE paused_at IS NOT NULL ORDER BY name`).Query(func(rows pgx.Rows) (err error) {
		into.PausedQueues, err = pgx.CollectRows(rows, pgx.RowToStructByPos[PausedQueue])
		return err
	})
	batch.Queue(`SELECT id, metadata ->> 'problem' FROM sendonce.river_job WHERE ` + setAside + ` ORDER BY id + 0 LIMIT 20`).Query(func(rows pgx.Rows) (err error) {
		into.Unreadable, err = pgx.CollectRows(rows, pgx.RowToStructByPos[UnreadableJob])
		return err
	})
}

// QueueDropWebhooks adds the statement that deletes every webhook that has yet to be posted.
func QueueDropWebhooks(batch *pgx.Batch) {
	batch.Queue(`DELETE FROM sendonce.river_job WHERE kind = ANY($1) AND finalized_at IS NULL`, []string{WebhookKind, OutboxWebhookKind, ReplyWebhookKind})
}

// routeTimeout frees a job when the database stops answering.
const routeTimeout = 10 * time.Second

// RouteJob moves a running job to the queue on which it should run next,
// and makes River allow it that many more attempts.
func (t Tables) RouteJob(ctx context.Context, jobID int64, queue string, attemptsLeft int) error {
	ctx, cancel := context.WithTimeout(ctx, routeTimeout)
	defer cancel()
	_, err := t.pool.Exec(ctx, `UPDATE sendonce.river_job SET queue = $2, max_attempts = attempt + $3 WHERE id = $1 AND state = 'running'`,
		jobID, queue, attemptsLeft)
	return err
}

// NewJob gives a notice a new job on that queue, to run after the delay, unless the notice has
// changed since it was read, or is locked. A job that a dead process left running is closed.
func (t Tables) NewJob(ctx context.Context, read *lifecycle.Entry, queue string, delay time.Duration) error {
	_, err := t.pool.Exec(ctx, `
		WITH woken AS (
			UPDATE sendonce.open SET job_id = `+NextJobID+`, version = version + 1, new_jobs = new_jobs + 1
			WHERE seq = (SELECT seq FROM sendonce.open WHERE seq = $1 AND version = $2 FOR UPDATE SKIP LOCKED)
			RETURNING job_id, greatest(ready_at, now() + $4::interval) AS scheduled_at
		), closed AS (
			UPDATE sendonce.river_job SET state = 'cancelled', finalized_at = now(), errors = errors || jsonb_build_object(
				'at', now(), 'attempt', attempt, 'error', $7 || ': this job ran too long, so the reconciler gave the notice a new one')
			WHERE id = $5 AND state = 'running' AND EXISTS (SELECT FROM woken)
		)
		INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, priority, scheduled_at)
		SELECT job_id, '`+SendKind+`', $3, jsonb_build_object('notice_id', $8::text), $6,
			(SELECT sendonce.job_priority(urgent, already_told) FROM sendonce.notice WHERE seq = $1), scheduled_at FROM woken`,
		read.Seq, read.Version, queue, delay, read.JobID, read.Timing.Attempts, read.State, read.ID)
	return err
}

// SetJobAside keeps a running job that this build cannot read, with its problem named.
func (t Tables) SetJobAside(ctx context.Context, jobID int64, problem string) error {
	_, err := t.pool.Exec(ctx, `UPDATE sendonce.river_job
		SET state = 'pending', attempt = greatest(attempt - 1, 0), metadata = metadata || jsonb_build_object('problem', $2::text)
		WHERE id = $1 AND state = 'running'`, jobID, postgres.Clean(problem))
	return err
}

// RereadJobs offers the jobs that were set aside to this build.
func (t Tables) RereadJobs(ctx context.Context) error {
	_, err := t.pool.Exec(ctx, `UPDATE sendonce.river_job SET state = 'available', metadata = metadata - 'problem' WHERE `+setAside)
	return err
}

// JobCanceled reports whether an operator cancelled the notice's job in River UI.
func (t Tables) JobCanceled(ctx context.Context, id string) (canceled bool, err error) {
	err = t.pool.QueryRow(ctx, `SELECT `+Canceled+` FROM sendonce.entry n `+JoinJob+` WHERE n.id = $1`, id).Scan(&canceled)
	return canceled, err
}

// WakeUnconfigured has every notice that lacks a setting tried at once. A process calls it as it starts, with settings that may be new.
func (t Tables) WakeUnconfigured(ctx context.Context) error {
	_, err := t.pool.Exec(ctx, `WITH woken AS (SELECT job_id FROM sendonce.pending WHERE reason = 'unconfigured') `+RunWokenJobs)
	return err
}
