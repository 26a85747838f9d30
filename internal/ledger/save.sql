-- Stores many changes at once. Each is guarded by the version that it was decided on.
-- A row that another transaction has locked is passed over, so that it holds up no other.
WITH saved AS (
    UPDATE sendonce.notice n SET
        -- An outcome lifts the version to the clock, so that a restored backup repeats no webhook's sequence.
        version = greatest(n.version + 1, CASE WHEN c.state <> c.was_state AND c.state NOT IN ('pending', 'sending')
            THEN (date_part('epoch', clock_timestamp()) * 1000000)::bigint END),
        state = c.state, reason = coalesce(c.reason, ''), detail = coalesce(c.detail, ''),
        message_id = nullif(c.message_id, ''), job_id = c.job_id, gateway = c.gateway, account = c.account,
        route = nullif(c.route, 'default'),
        body = coalesce(n.body, nullif(c.body, '')), subject = coalesce(n.subject, nullif(c.subject, '')),
        mail_body = coalesce(n.mail_body, nullif(c.mail_body, '')),
        segments = coalesce(nullif(c.segments, 0), was.segments), price = nullif(c.price, '')::numeric, currency = nullif(c.currency, ''),
        country = CASE WHEN c.message_id <> '' THEN coalesce(was.country, c.country, '') END,
        attempts = c.attempts, spent = c.spent, tries = c.tries, attempt = nullif(c.attempt, 0),
        deadline = c.deadline, doubts = c.doubts::bigint[], key_void = c.key_void IS TRUE, twin = c.twin,
        ready_at = c.ready_at, due_at = c.due_at, resent_as = nullif(c.resent_as, ''), superseded = nullif(c.superseded, false),
        code = nullif(c.code, ''), fault = CASE c.state WHEN 'undelivered' THEN coalesce(c.fault, '') ELSE nullif(c.fault, '') END,
        awaiting = nullif(c.awaiting, ''), absence = nullif(c.absence, ''), workspace = nullif(c.workspace, ''),
        sender_from = nullif(c.sender_from, ''), sender_service = nullif(c.sender_service, ''),
        sender_at = CASE WHEN (c.workspace <> '' OR c.sender_from <> '' OR c.sender_service <> '')
            THEN coalesce(c.first_post_at, CASE WHEN c.posting THEN now() END) END,
        first_post_at = CASE WHEN c.posting THEN coalesce(c.first_post_at, now()) ELSE c.first_post_at END,
        last_post_at = CASE WHEN c.posting THEN now() ELSE c.last_post_at END,
        closed_at = CASE WHEN c.state NOT IN ('pending', 'sending', 'unconfirmed') THEN coalesce(n.closed_at, now()) END,
        -- A long outage must not grow a row without bound: past 24 kB, all but the ends give way.
        history = CASE WHEN octet_length(n.history) < 24000 THEN n.history
            ELSE left(n.history, 8000 + strpos(substr(n.history, 8001), E'\n'))
                || substr(right(n.history, 8000), strpos(right(n.history, 8000), E'\n') + 1) END || c.events
    -- Unnesting in the select list streams the arrays. In FROM, each would be copied first.
    -- An array of nothing but empty values comes as NULL, and so do its values.
    FROM (SELECT
        generate_series(1, cardinality($1::text[])) AS place, unnest($1::text[]) AS id, unnest($2::bigint[]) AS version,
        unnest($3::text[]) AS state, unnest($4::text[]) AS reason, unnest($5::text[]) AS detail,
        unnest($6::text[]) AS message_id, unnest($7::bigint[]) AS job_id, unnest($8::text[]) AS gateway,
        unnest($9::text[]) AS account, unnest($10::integer[]) AS attempts, unnest($11::integer[]) AS spent,
        unnest($12::integer[]) AS tries, unnest($13::bigint[]) AS attempt, unnest($14::timestamptz[]) AS deadline,
        unnest($15::text[]) AS doubts, unnest($16::boolean[]) AS key_void, unnest($17::bytea[]) AS twin,
        unnest($18::timestamptz[]) AS ready_at, unnest($19::timestamptz[]) AS due_at, unnest($20::boolean[]) AS posting,
        unnest($21::timestamptz[]) AS first_post_at, unnest($22::timestamptz[]) AS last_post_at,
        unnest($23::text[]) AS events, unnest($24::text[]) AS was_state, unnest($25::text[]) AS was_reason,
        unnest($26::text[]) AS code, unnest($27::text[]) AS fault, unnest($28::text[]) AS workspace,
        unnest($29::text[]) AS sender_from, unnest($30::text[]) AS sender_service, unnest($31::text[]) AS awaiting,
        unnest($32::text[]) AS absence, unnest($33::text[]) AS resent_as, unnest($34::boolean[]) AS superseded,
        unnest($35::text[]) AS route, unnest($36::text[]) AS body, unnest($37::text[]) AS subject, unnest($38::text[]) AS mail_body,
        unnest($39::smallint[]) AS segments, unnest($40::text[]) AS price, unnest($41::text[]) AS currency, unnest($42::text[]) AS country
    ) c, LATERAL (
        SELECT ctid, route, segments, price, currency, country FROM sendonce.notice
        WHERE id = c.id AND version = c.version FOR NO KEY UPDATE SKIP LOCKED
    ) was
    WHERE n.ctid = was.ctid AND n.version = c.version
        -- The unique index would refuse this too, but only after waiting for any transaction that has changed that twin.
        AND (c.was_state <> 'pending' OR c.state <> 'sending'
            OR NOT EXISTS (SELECT FROM sendonce.notice t WHERE t.twin = c.twin AND t.state IN ('sending', 'unconfirmed') OFFSET 0))
    RETURNING c.place, c.was_state, coalesce(c.was_reason, '') AS was_reason, n.id, n.version, n.state, n.reason, n.detail, n.message_id,
        n.brand, n.route, n.code, n.order_number, n.resend_of, n.resent_as, n.first_post_at, n.last_post_at, n.closed_at,
        n.created_at, n.by_email, n.country, n.segments, n.price, n.currency,
        was.route AS was_route, was.country AS was_country, was.segments AS was_segments, was.price AS was_price, was.currency AS was_currency
), billed AS (
    -- A row with a country is in the bill. Its old share is taken out, and its new one put in.
    INSERT INTO sendonce.bill (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
    SELECT (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default'), share.country, coalesce(share.route, 'default'), coalesce(share.currency, ''),
        sum(sign), sum(sign * (share.state = 'delivered')::integer), sum(sign * (share.state = 'undelivered')::integer),
        sum(sign * coalesce(share.segments, 0)), coalesce(sum(sign * share.price), 0)
    FROM saved, LATERAL (VALUES (1, country, route, state, segments, price, currency),
        (-1, was_country, was_route, was_state, was_segments, was_price, was_currency)) AS share (sign, country, route, state, segments, price, currency)
    WHERE share.country IS NOT NULL
    GROUP BY 1, 2, 3, 4, 5
), tallied AS (
    INSERT INTO sendonce.tally (period, state, reason, brand, route, notices, last_at)
    SELECT date_bin('5 minutes', saved.closed_at, 'epoch'), move.state, move.reason, saved.brand, saved.route, sum(move.notices), max(saved.closed_at)
    FROM saved, LATERAL (VALUES (state, reason, 1), (was_state, was_reason, -1)) AS move (state, reason, notices)
    WHERE saved.closed_at IS NOT NULL AND move.state NOT IN ('pending', 'sending', 'unconfirmed')
    GROUP BY 1, 2, 3, 4, 5 HAVING sum(move.notices) <> 0
)
