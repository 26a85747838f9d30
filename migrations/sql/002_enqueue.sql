-- NULL for anything but an RFC 3339 time, so that a bad time cannot fail the caller's transaction.
CREATE FUNCTION sendonce.read_time(written text) RETURNS timestamptz
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

-- Names what is wrong with a notice, or returns NULL.
CREATE FUNCTION sendonce.problem(offer jsonb) RETURNS text
LANGUAGE sql STABLE AS $$
SELECT CASE
    WHEN jsonb_typeof(offer) <> 'object' THEN 'a notice must be a JSON object with id, to and text'
    WHEN offer - '{id,to,country,text,occurred_at,time_zone,send_after,expires_at}'::text[] <> '{}'
        THEN 'a notice may hold only id, to, country, text, occurred_at, time_zone, send_after and expires_at'
    WHEN jsonb_typeof(offer -> 'id') IS DISTINCT FROM 'string' OR length(offer ->> 'id') > 128
        OR offer ->> 'id' !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$'
        THEN 'id: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit'
    WHEN coalesce(offer ->> 'to', '') !~ '^\+[1-9][0-9]{6,14}$'
        THEN 'to: must be in E.164, such as +12025550142; the outbox reads numbers as people type them'
    WHEN jsonb_typeof(offer -> 'text') IS DISTINCT FROM 'string' OR btrim(offer ->> 'text', E' \t\r\n') = ''
        OR length(offer ->> 'text') > 1600
        THEN 'text: must be 1 to 1,600 characters'
    WHEN offer ->> 'time_zone' !~ '^[A-Z][A-Za-z0-9_+/-]*$' OR length(offer ->> 'time_zone') > 64
        THEN 'time_zone: is not an IANA time zone; write it like America/New_York'
    WHEN offer ->> 'occurred_at' IS NOT NULL AND sendonce.read_time(offer ->> 'occurred_at') IS NULL
        THEN 'occurred_at: must be an RFC 3339 time with its offset'
    WHEN offer ->> 'send_after' IS NOT NULL AND sendonce.read_time(offer ->> 'send_after') IS NULL
        THEN 'send_after: must be an RFC 3339 time with its offset'
    WHEN offer ->> 'expires_at' IS NOT NULL AND sendonce.read_time(offer ->> 'expires_at') IS NULL
        THEN 'expires_at: must be an RFC 3339 time with its offset'
    WHEN sendonce.read_time(offer ->> 'expires_at') <= sendonce.read_time(offer ->> 'send_after')
        THEN 'expires_at: must be later than send_after'
END $$;

-- The one way in. It takes a JSON array of notices, writes each new one with its job, and
-- answers in order with a status of created, repeated, conflict or invalid.
CREATE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
-- A plan that was made while the table was empty must still use the index.
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    problems text[];
    created  bigint[];
BEGIN
    -- An acknowledged notice must survive a crash, whatever the server's default.
    IF current_setting('synchronous_commit') IN ('off', 'local') THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF jsonb_typeof(notices) IS DISTINCT FROM 'array' THEN
        notices := jsonb_build_array(notices);
    END IF;
    problems := ARRAY(SELECT sendonce.problem(offer) FROM jsonb_array_elements(notices) AS offer);

    WITH valid AS MATERIALIZED (
        SELECT place, offer, offer ->> 'id' COLLATE "C" AS id,
            sendonce.read_time(offer ->> 'send_after') AS send_after,
            nextval('sendonce.notice_seq') AS seq, nextval('sendonce.river_job_id_seq') AS job_id
        FROM ROWS FROM (jsonb_array_elements(notices), unnest(problems)) WITH ORDINALITY AS o (offer, problem, place)
        WHERE problem IS NULL
    ), saved AS (
        -- In order of id, so that two batches which overlap cannot deadlock.
        INSERT INTO sendonce.notice
            (seq, job_id, id, recipient, body, occurred_at, time_zone, send_after, expires_at, fresh_from, ready_at, reason)
        SELECT seq, job_id, id, offer ->> 'to', offer ->> 'text', offer ->> 'occurred_at', offer ->> 'time_zone',
            send_after, sendonce.read_time(offer ->> 'expires_at'),
            coalesce(send_after, sendonce.read_time(offer ->> 'occurred_at'), now()),
            greatest(send_after, now()), CASE WHEN send_after > now() THEN 'send_after' ELSE '' END
        FROM valid ORDER BY id, place
        ON CONFLICT (id) DO NOTHING
        RETURNING seq, job_id, id, ready_at
    ), jobs AS (
        INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, scheduled_at, state)
        SELECT job_id, 'send_notice', 'send', jsonb_build_object('notice_id', id), 3, ready_at,
            CASE WHEN ready_at > now() + interval '5 seconds' THEN 'scheduled' ELSE 'available' END::sendonce.river_job_state
        FROM saved
    )
    SELECT ARRAY(SELECT place FROM valid WHERE seq IN (SELECT seq FROM saved) IS TRUE) INTO created;

    IF cardinality(created) > 0 THEN
        PERFORM pg_notify('sendonce.river_insert', '{"queue":"send"}');
    END IF;

    -- A statement of its own, so that it sees what a concurrent offer has just committed.
    -- A notice that has lost its number and text counts as repeated.
    RETURN QUERY
    WITH judged AS MATERIALIZED (
        SELECT place, offer ->> 'id' AS id, problem, CASE
            WHEN problem IS NOT NULL THEN 'invalid'
            WHEN place IN (SELECT unnest(created)) THEN 'created'
            WHEN (SELECT n.recipient IS NULL OR (n.recipient = offer ->> 'to' AND n.body = offer ->> 'text')
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'repeated'
            ELSE 'conflict' END AS status
        FROM ROWS FROM (jsonb_array_elements(notices), unnest(problems)) WITH ORDINALITY AS o (offer, problem, place)
    )
    SELECT id, status, CASE WHEN status = 'conflict' THEN 'id: already names a notice with another number or text' ELSE problem END
    FROM judged ORDER BY place;
END $$;

-- Anyone may name the function, so that one GRANT of EXECUTE is all that an order service needs.
GRANT USAGE ON SCHEMA sendonce TO PUBLIC;
REVOKE ALL ON FUNCTION sendonce.enqueue FROM PUBLIC;
