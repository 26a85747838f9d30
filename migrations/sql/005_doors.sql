-- The order's number as the customer knows it.
ALTER TABLE sendonce.notice ADD COLUMN order_number text;

-- The form in which order numbers are compared, so that 1042 and #1042 find each other.
CREATE FUNCTION sendonce.order_key(written text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$ SELECT lower(ltrim(btrim(written), '# ')) $$;

-- Trims the white space that Go trims. A value that is then empty was not given.
CREATE FUNCTION sendonce.trimmed(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    space CONSTANT text := '[\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+';
BEGIN
    RETURN nullif(regexp_replace(written, '^' || space || '|' || space || '$', '', 'g'), '');
END $$;

-- An order number may come as a JSON number, and some languages print 1042 as 1042.0.
CREATE FUNCTION sendonce.read_order(written jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN CASE jsonb_typeof(written)
        WHEN 'string' THEN sendonce.trimmed(written #>> '{}')
        WHEN 'number' THEN substring(written::text FROM '^([0-9]+)(?:\.0+)?$') END;
END $$;

-- A brand as it is stored. NULL is the brand default.
CREATE FUNCTION sendonce.read_brand(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN nullif(lower(sendonce.trimmed(written) COLLATE "C"), 'default');
END $$;

-- Drops what is dialled only inside a country from after its country code, as the other doors do.
-- A test holds these rules against libphonenumber, for every country.
CREATE FUNCTION sendonce.read_phone(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    -- An Argentine mobile has 15 after its area code at home, and 9 before it from abroad.
    written := regexp_replace(written, '^\+540?(?=\d{12}$)(11|[23]\d{2,3})15', '+549\1');
    written := regexp_replace(written, '^(\+(?:'
        '20|211|212|213|218|231|232|233|234|243|249|250|251|252|254|255|256|260|261|262|263|264|265|27|291|31|32|33'
        '|353|355|358|359|370|373|374|375|377|380|381|382|383|385|386|387|389|40|41|421|423|43|44|46|49|508|51|53'
        '|54|55|57|58|590|591|593|594|595|596|598|60|61|62|63|64|66|686|81|82|84|850|855|856|86|880|886|90'
        '|91|92|93|94|95|961|962|963|964|966|967|970|971|972|976|977|98|994|995|996'
        '))0(?=[1-9]\d{4})', '\1');
    RETURN regexp_replace(written,
        '^(?:(\+1|\+52)1(?=\d{10}$)|(\+7)8(?=\d{10}$)|(\+36)06(?=\d{8,9}$)|(\+241)0(?=[167]\d{7}$)'
        '|(\+370|\+993)8(?=\d{8}$)|(\+375)80?(?=[1-9]\d{8}$)|(\+692)1(?=\d{7}$))', '\1\2\3\4\5\6\7');
END $$;

-- NULL for anything but a time with its offset, so that a bad time cannot fail the caller's transaction.
CREATE OR REPLACE FUNCTION sendonce.read_time(written text) RETURNS timestamptz
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

-- Names what is wrong with a notice, or returns NULL. An optional field that is null or empty was not given.
-- It is PL/pgSQL so that a session prepares its checks once, and not for each offer.
CREATE OR REPLACE FUNCTION sendonce.problem(offer jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    field text;
BEGIN
    IF jsonb_typeof(offer) <> 'object' THEN
        RETURN 'a notice must be a JSON object with id, to and text';
    ELSIF offer - '{id,to,country,text,occurred_at,time_zone,send_after,expires_at,order,brand,repeat_only,offered_by}'::text[] <> '{}'
        OR offer -> 'repeat_only' <> 'true' OR length(offer ->> 'offered_by') > 128 THEN
        RETURN 'a notice may hold only id, to, country, text, occurred_at, time_zone, send_after, expires_at, order and brand';
    ELSIF jsonb_typeof(offer -> 'id') IS DISTINCT FROM 'string' OR length(offer ->> 'id') > 128
        OR offer ->> 'id' !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$' THEN
        RETURN 'id: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit';
    ELSIF coalesce(offer ->> 'to', '') !~ '^\+[1-9][0-9]{6,14}$' THEN
        RETURN 'to: must be in E.164, such as +12025550142; the outbox reads numbers as people type them';
    ELSIF jsonb_typeof(offer -> 'text') IS DISTINCT FROM 'string' OR btrim(offer ->> 'text', E' \t\r\n') = ''
        OR length(offer ->> 'text') > 1600 THEN
        RETURN 'text: must be 1 to 1,600 characters';
    END IF;

    IF offer ? 'time_zone' THEN
        IF sendonce.trimmed(offer ->> 'time_zone') !~ '^[A-Z][A-Za-z0-9_+/-]{0,63}$' THEN
            RETURN 'time_zone: is not an IANA time zone; write it like America/New_York';
        END IF;
    END IF;
    FOREACH field IN ARRAY '{occurred_at,send_after,expires_at}'::text[] LOOP
        IF offer ->> field <> '' AND sendonce.read_time(offer ->> field) IS NULL THEN
            RETURN field || ': must be an RFC 3339 time with its offset';
        END IF;
    END LOOP;
    IF sendonce.read_time(offer ->> 'expires_at') <= sendonce.read_time(offer ->> 'send_after') THEN
        RETURN 'expires_at: must be later than send_after';
    END IF;
    IF offer ->> 'order' IS NOT NULL THEN
        field := sendonce.read_order(offer -> 'order');
        IF field IS NULL AND jsonb_typeof(offer -> 'order') <> 'string' THEN
            RETURN 'order: must be a string, or a whole number in digits';
        ELSIF length(field) > 64 OR field ~ '[\u0001-\u001f\u007f-\u009f]' THEN
            RETURN 'order: must be at most 64 characters, on one line';
        END IF;
    END IF;
    IF offer ->> 'brand' IS NOT NULL THEN
        field := sendonce.read_brand(offer ->> 'brand');
        IF jsonb_typeof(offer -> 'brand') <> 'string' THEN
            RETURN 'brand: must be a string';
        ELSIF length(field) > 40 OR field !~ '^[a-z0-9]+([_-][a-z0-9]+)*$' THEN
            RETURN 'brand: must be 1 to 40 of a-z and 0-9, with single - or _ between them';
        END IF;
    END IF;
    RETURN NULL;
END $$;

-- The one way in. It takes a JSON array of notices, writes each new one with its job, and
-- answers in order with a status of created, repeated, conflict or invalid.
--
-- It does not notify River. A transaction that notifies holds a lock on the whole server while it commits,
-- and cannot be prepared. River's poll finds the job, unless the caller notifies after its commit.
--
-- With "repeat_only": true a notice is compared and never stored. Our own doors ask so whether
-- the first release stored it under another reading of its number, and whether a notice of an unknown brand is stored.
-- With "offered_by", the HTTP door names its token in the history.
CREATE OR REPLACE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE (id text, status text, problem text)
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
        -- ON CONFLICT alone would make a repeat wait for a transaction that is changing the stored notice.
        WHERE problem IS NULL AND NOT offer ? 'repeat_only'
            AND (SELECT true FROM sendonce.notice n WHERE n.id = offer ->> 'id') IS NULL
    ), saved AS (
        -- In order of id, so that two batches which overlap cannot deadlock.
        INSERT INTO sendonce.notice (seq, job_id, id, recipient, body, order_number, brand, occurred_at, time_zone,
            send_after, expires_at, fresh_from, ready_at, reason, history)
        SELECT seq, job_id, id, sendonce.read_phone(offer ->> 'to'), offer ->> 'text', sendonce.read_order(offer -> 'order'),
            sendonce.read_brand(offer ->> 'brand'), nullif(offer ->> 'occurred_at', ''), sendonce.trimmed(offer ->> 'time_zone'),
            send_after, sendonce.read_time(offer ->> 'expires_at'),
            greatest(send_after, coalesce(sendonce.read_time(offer ->> 'occurred_at'), now())),
            greatest(send_after, now()), CASE WHEN send_after > now() THEN 'send_after' ELSE '' END,
            CASE WHEN offer ->> 'offered_by' IS NULL THEN '' ELSE json_build_object('at', date_trunc('milliseconds', now()),
                'state', 'pending', 'note', 'Offered over HTTP.', 'by', offer ->> 'offered_by')::text || E'\n' END
        FROM valid ORDER BY id, place
        ON CONFLICT (id) DO NOTHING
        RETURNING seq, job_id, id, brand, ready_at
    ), jobs AS (
        INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, scheduled_at, state)
        SELECT job_id, 'send_notice', sendonce.send_queue(brand), jsonb_build_object('notice_id', id), 3, ready_at,
            CASE WHEN ready_at > now() + interval '5 seconds' THEN 'scheduled' ELSE 'available' END::sendonce.river_job_state
        FROM saved
    )
    SELECT ARRAY(SELECT place FROM valid WHERE seq IN (SELECT seq FROM saved) IS TRUE) INTO created;

    -- Most offers are new, and the shop's transaction should not pay for comparing them.
    IF cardinality(created) = cardinality(problems) THEN
        FOR place IN 0 .. cardinality(created) - 1 LOOP
            id := notices -> place ->> 'id';
            status := 'created';
            RETURN NEXT;
        END LOOP;
        RETURN;
    END IF;

    -- A statement of its own, so that it sees what a concurrent offer has just committed.
    -- A notice that has lost its number and text counts as repeated, within its brand.
    RETURN QUERY
    WITH judged AS MATERIALIZED (
        SELECT place, offer ->> 'id' AS id, problem, CASE
            WHEN problem IS NOT NULL THEN 'invalid'
            WHEN place IN (SELECT unnest(created)) THEN 'created'
            -- The brand comes first, so that the answer says nothing of another brand's number or text.
            WHEN (SELECT n.brand IS DISTINCT FROM sendonce.read_brand(offer ->> 'brand')
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'other brand'
            -- The stored number is read too, because the first release stored it as it was typed.
            WHEN (SELECT n.recipient IS NULL OR n.body = offer ->> 'text'
                    AND sendonce.read_phone(n.recipient) = sendonce.read_phone(offer ->> 'to')
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'repeated'
            ELSE 'conflict' END AS status
        FROM ROWS FROM (jsonb_array_elements(notices), unnest(problems)) WITH ORDINALITY AS o (offer, problem, place)
    )
    SELECT id, CASE status WHEN 'other brand' THEN 'conflict' ELSE status END, CASE status
        WHEN 'other brand' THEN 'id: already names a notice of another brand'
        WHEN 'conflict' THEN 'id: already names a notice with another number or text'
        ELSE problem END
    FROM judged ORDER BY place;
END $$;

-- Enqueue, for sendonce's own transactions. An id that an open transaction has offered gets the
-- status busy and is not waited for: the batch is halved until that id stands alone.
CREATE FUNCTION sendonce.enqueue_without_waiting(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    half CONSTANT integer := jsonb_array_length(notices) / 2;
BEGIN
    -- A migration's lock on a table is waited for, because it says nothing about any id.
    LOCK TABLE sendonce.notice, sendonce.river_job IN ROW EXCLUSIVE MODE;
    PERFORM set_config('lock_timeout', '1ms', true);
    BEGIN
        RETURN QUERY SELECT * FROM sendonce.enqueue(notices);
        RETURN;
    EXCEPTION WHEN lock_not_available THEN
        IF half = 0 THEN
            RETURN QUERY SELECT notices -> 0 ->> 'id', 'busy', 'id: is held by a transaction that is still open; offer it again';
            RETURN;
        END IF;
    END;
    RETURN QUERY SELECT * FROM sendonce.enqueue_without_waiting(
        jsonb_path_query_array(notices, 'strict $[0 to $half - 1]', jsonb_build_object('half', half)));
    RETURN QUERY SELECT * FROM sendonce.enqueue_without_waiting(
        jsonb_path_query_array(notices, 'strict $[$half to last]', jsonb_build_object('half', half)));
END $$;
