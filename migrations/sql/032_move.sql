-- Moves one batch of notices from the former table: those in the state $1 with a seq above $2, up to $3. It is run until none is left.
-- $4 to $6 give the country and segments of the messages that were never counted, which only Go can work out.
--
-- The first release changed rows without knowing the later columns, so some of those are taken only where they still fit the row.
WITH former AS MATERIALIZED (
    SELECT f.*, f.state IN ('pending', 'sending', 'unconfirmed') AS is_open, f.recipient IS NULL AND f.email IS NULL AS erased,
        CASE WHEN f.by_email THEN 'email' ELSE 'sms' END AS channel, f.reason = 'canceled' AND f.superseded IS TRUE AS still_superseded,
        CASE WHEN f.occurred_at IS NOT NULL AND f.send_after IS NULL AND f.resend_of IS NULL THEN f.fresh_from END AS place_at,
        CASE WHEN f.state IN ('sending', 'unconfirmed') THEN
            substr(CASE WHEN f.by_email THEN sha256(convert_to(f.id, 'UTF8')) ELSE f.twin END, 1, 7) END AS doubt_key,
        CASE WHEN f.state = 'not_sent' THEN coalesce(f.absence, CASE f.reason WHEN 'absent' THEN 'declared' END) END AS found_absent,
        given.seq IS NOT NULL AS uncounted, coalesce(f.country, given.country) AS known_country, coalesce(f.segments, nullif(given.segments, 0)) AS known_segments,
        CASE WHEN f.route IS NOT NULL OR f.gateway <> '' THEN ARRAY[coalesce(f.route, 'default'), f.gateway, f.account] || CASE WHEN f.sender_at = f.first_post_at
            THEN ARRAY[coalesce(f.workspace, ''), coalesce(f.sender_from, ''), coalesce(f.sender_service, '')] ELSE '{"","",""}' END END AS posted_by,
        coalesce(history_of.stock, '') AS stock_lines, history_of.rest
    FROM sendonce.former_notice f
    LEFT JOIN unnest($4::bigint[], $5::text[], $6::smallint[]) AS given (seq, country, segments) USING (seq)
    -- The stock lines that end a history shrink to eight bytes each. Their numbers are those of package ledger.
    CROSS JOIN LATERAL (
        SELECT string_agg(int8send((extract(epoch FROM split_part(line, '"', 4)::timestamptz) * 1000)::bigint << 8 | stock), '' ORDER BY place) FILTER (WHERE place > last_other) AS stock,
            string_agg(line || E'\n', '' ORDER BY place) FILTER (WHERE place <= last_other) AS rest
        FROM (SELECT *, coalesce(max(place) FILTER (WHERE stock IS NULL) OVER (), 0) AS last_other FROM (
            SELECT line, place, array_position(ARRAY[
                'Z","state":"sending","note":"Attempt 1: posting."}',
                'Z","state":"accepted","note":"Accepted, by the gateway''s reply."}',
                'Z","state":"accepted","note":"Accepted, by a status callback."}',
                'Z","state":"delivered","note":"Delivered, by a status callback."}',
                'Z","state":"delivered","note":"Delivered, by a status poll."}'], substr(line, strpos(line, 'Z","state"'))) AS stock
            FROM string_to_table(f.history, E'\n') WITH ORDINALITY AS lines (line, place) WHERE line <> '') numbered) marked
    ) history_of
    WHERE f.state = $1 AND f.seq > $2 AND f.seq <= $3
), judged AS MATERIALIZED (
    SELECT *, hashtextextended(posted_by::text, 0) AS poster, CASE
        WHEN is_open OR by_email THEN NULL
        WHEN state = 'not_sent' THEN CASE WHEN due_at IS NOT NULL OR found_absent = 'declared' AND closed_at > now() - interval '3 days' THEN 'recheck' END
        WHEN due_at IS NOT NULL THEN CASE WHEN state = 'undelivered' AND tries = 0 THEN 'review' ELSE 'poll' END
        -- Prices are asked for only so far back. Further would cost a read of the gateway for all of a shop's history.
        WHEN uncounted AND state <> 'accepted' AND price IS NULL AND closed_at > now() - interval '3 days' THEN 'poll' END AS task
    FROM former
), contents AS (
    INSERT INTO sendonce.notice (seq, created_at, place_at, fresh_from, send_after, expires_at, erased_at, auto_resend, id, channel, brand, recipient, email,
        body, template, data, locale, subject, mail_body, order_number, occurred_at, time_zone, resend_of, by_hand)
    SELECT seq, created_at, place_at, fresh_from, send_after, expires_at, erased_at, auto_resend, id, channel, coalesce(brand, 'default'), recipient, email,
        body, template, data, locale, subject, mail_body, order_number, occurred_at, time_zone, resend_of,
        CASE WHEN resend_of IS NOT NULL AND auto_resend IS NULL AND fresh_from >= created_at THEN true END FROM judged
), posters AS (
    INSERT INTO sendonce.poster SELECT DISTINCT poster, p[1], p[2], p[3], p[4], p[5], p[6] FROM judged, LATERAL (SELECT posted_by) parts (p)
    WHERE poster IS NOT NULL ON CONFLICT DO NOTHING
), opened AS (
    INSERT INTO sendonce.open (seq, version, job_id, ready_at, held_at, poster, attempts, holds, job_canceled, superseded, successor,
        state, reason, channel, brand, stock_lines, twin, detail, code, fault, customer, place_at, place)
    SELECT seq, version, job_id, ready_at, held_at, poster, attempts, CASE WHEN state <> 'unconfirmed' THEN tries ELSE 0 END, job_canceled, still_superseded, resend_of IS NOT NULL,
        state, reason, channel, coalesce(brand, 'default'), stock_lines, doubt_key, nullif(detail, ''), code, nullif(fault, ''),
        sendonce.customer_of(coalesce(brand, 'default'), channel, recipient, email), coalesce(place_at, created_at), seq FROM judged WHERE is_open
), doubted AS (
    INSERT INTO sendonce.doubt (seq, first_post_at, last_post_at, due_at, attempt, deadline, spent, lookups, key_void, twin, doubts, awaiting)
    SELECT seq, first_post_at, last_post_at, CASE WHEN state = 'sending' OR by_email IS NULL THEN due_at END, attempt, deadline, spent,
        CASE WHEN state = 'unconfirmed' THEN tries ELSE 0 END, key_void, doubt_key, doubts,
        CASE WHEN state = 'unconfirmed' THEN CASE WHEN by_email THEN 'mail' ELSE awaiting END END FROM judged WHERE doubt_key IS NOT NULL
), closed AS (
    INSERT INTO sendonce.outcome (seq, version, job_id, closed_at, first_post_at, last_post_at, poster, attempts, segments, erased, superseded, unwanted,
        stopped_in_doubt, state, reason, stock_lines, message_id, country, listed_as, resent_as, detail, code, fault, absence, currency, price)
    SELECT seq, version, job_id, closed_at, first_post_at, last_post_at, poster, attempts, known_segments, erased, still_superseded, unwanted IS TRUE OR job_canceled,
        reason = 'absent' AND history ~ '"reason":"(canceled|expired)"', state, reason, stock_lines, message_id, known_country,
        CASE WHEN state <> 'delivered' AND (state <> 'accepted' OR task IS NULL) THEN state END,
        resent_as, nullif(detail, ''), code, nullif(fault, ''), found_absent, currency, price FROM judged WHERE NOT is_open
), followed AS (
    INSERT INTO sendonce.follow_up (seq, due_at, done, task)
    SELECT seq, coalesce(due_at, now()), CASE WHEN state = 'accepted' THEN tries ELSE greatest(tries - 1, 0) END, task FROM judged WHERE task IS NOT NULL
), events AS (
    INSERT INTO sendonce.event (seq, version, after_stock, lines) SELECT seq, 0, 0, rest FROM judged WHERE rest IS NOT NULL
), counted AS (
    INSERT INTO sendonce.total_change
    SELECT '-infinity', (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default'), coalesce(route, 'default'), known_country, coalesce(currency, ''),
        state, '', count(*), coalesce(sum(known_segments), 0), coalesce(sum(price), 0), '-infinity' FROM judged WHERE uncounted GROUP BY 2, 3, 4, 5, 6, 7
)
UPDATE sendonce.former_progress SET seq = $3, moved = moved + (SELECT count(*) FROM judged) WHERE state = $1
