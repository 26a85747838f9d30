package ledger

const pausedQueuesSQL = `SELECT name, paused_at FROM sendonce.river_queue WHERE paused_at IS NOT NULL ORDER BY name`

// insertIfFeatureSQL writes a job of kind $1 on queue $2 for each of the args $3, if the feature $4 is on
// and no such job is there yet. The index on args leaves send jobs out.
const insertIfFeatureSQL = `INSERT INTO sendonce.river_job (kind, queue, args) SELECT $1, $2, offered::jsonb FROM unnest($3::text[]) AS offered
	WHERE EXISTS (SELECT FROM sendonce.feature WHERE name = $4)
		AND NOT EXISTS (SELECT FROM sendonce.river_job j WHERE j.kind = $1 AND j.kind <> 'send_notice' AND j.args @> offered::jsonb)`
