-- Nearly every job is completed, and River finds those by another index. Without them this one stays as small as the backlog.
CREATE INDEX CONCURRENTLY river_job_prioritized_fetching_index ON sendonce.river_job (state, queue, priority, scheduled_at, id) WHERE state <> 'completed';
