package ledger

const pausedQueuesSQL = `SELECT name, paused_at FROM sendonce.river_queue WHERE paused_at IS NOT NULL ORDER BY name`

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
