-- Nearly every job is a send job, so nothing is gained by finding those by their kind. The name is the one that River's migrations expect.
CREATE INDEX CONCURRENTLY river_job_kind ON sendonce.river_job (kind) WHERE kind <> 'send_notice';
