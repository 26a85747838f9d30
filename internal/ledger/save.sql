-- Stores many changes at once. Each is guarded by the version that it was decided on.
WITH saved AS (
    UPDATE sendonce.notice n SET
        version = n.version + 1, state = c.state, reason = c.reason, detail = c.detail,
        message_id = nullif(c.message_id, ''), job_id = c.job_id, gateway = c.gateway, account = c.account,
        attempts = c.attempts, spent = c.spent, tries = c.tries, attempt = nullif(c.attempt, 0),
        attempt_deadline = c.deadline, doubts = c.doubts::bigint[], key_void = c.key_void, twin = c.twin,
        ready_at = c.ready_at, due_at = c.due_at,
        first_post_at = CASE WHEN c.posting THEN coalesce(c.first_post_at, now()) ELSE c.first_post_at END,
        last_post_at = CASE WHEN c.posting THEN now() ELSE c.last_post_at END,
        closed_at = CASE WHEN c.state NOT IN ('pending', 'sending', 'unconfirmed') THEN coalesce(n.closed_at, now()) END,
        -- A long outage must not grow a row without bound: past 200 lines, the middle gives way.
        history = CASE WHEN jsonb_array_length(n.history) >= 200 AND c.events <> '[]' THEN n.history - 100 - 100 ELSE n.history END
            || c.events::jsonb
    FROM unnest(
        $1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bigint[], $8::text[], $9::text[],
        $10::integer[], $11::integer[], $12::integer[], $13::bigint[], $14::timestamptz[], $15::text[], $16::boolean[],
        $17::bytea[], $18::timestamptz[], $19::timestamptz[], $20::boolean[], $21::timestamptz[], $22::timestamptz[],
        $23::text[], $24::text[], $25::text[]
    ) WITH ORDINALITY AS c (
        id, version, state, reason, detail, message_id, job_id, gateway, account,
        attempts, spent, tries, attempt, deadline, doubts, key_void,
        twin, ready_at, due_at, posting, first_post_at, last_post_at,
        events, was_state, was_reason, place
    )
    WHERE n.id = c.id AND n.version = c.version
    RETURNING c.place, c.was_state, c.was_reason, n.id, n.version, n.state, n.reason, n.detail, n.message_id,
        n.resend_of, n.first_post_at, n.last_post_at, n.closed_at
), tallied AS (
    INSERT INTO sendonce.tally (period, state, reason, notices)
    SELECT date_bin('5 minutes', saved.closed_at, 'epoch'), move.state, move.reason, sum(move.notices)
    FROM saved, LATERAL (VALUES (state, reason, 1), (was_state, was_reason, -1)) AS move (state, reason, notices)
    WHERE saved.closed_at IS NOT NULL AND move.state NOT IN ('pending', 'sending', 'unconfirmed')
    GROUP BY 1, 2, 3 HAVING sum(move.notices) <> 0
), announced AS (
    INSERT INTO sendonce.river_job (kind, queue, args)
    SELECT 'outcome_webhook', 'webhook', jsonb_strip_nulls(jsonb_build_object(
        'notice_id', id, 'sequence', version, 'at', now(), 'state', state, 'reason', nullif(reason, ''),
        'detail', nullif(detail, ''), 'message_id', message_id, 'resend_of', resend_of))
    FROM saved
    WHERE state <> was_state AND state NOT IN ('pending', 'sending')
        AND EXISTS (SELECT FROM sendonce.feature WHERE name = 'webhooks')
)
SELECT place, first_post_at, last_post_at, now() FROM saved
