-- Every door takes template, data, locale and email.

-- A BCP 47 tag in its usual form, so that fr_ca is fr-CA. NULL for anything that does not look like one.
CREATE FUNCTION sendonce.read_locale(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    tag text := substring(sendonce.trimmed(written) FROM '^([A-Za-z]{2,3}(?:[_-][A-Za-z0-9]{1,8})*)(?:[.@][A-Za-z0-9@-]{1,20})?$');
    parts text[] := regexp_match(lower(replace(tag, '_', '-') COLLATE "C"), '^([a-z]+)(-[a-z]{4}(?=-|$))?(-[a-z]{2}(?=-|$))?(.*)$');
BEGIN
    RETURN CASE WHEN length(tag) <= 35 THEN
        concat(parts[1], initcap(parts[2] COLLATE "C"), upper(parts[3] COLLATE "C"), parts[4]) END;
END $$;

-- Names what is wrong with a template's data, or returns NULL. Its size is counted without spacing.
CREATE FUNCTION sendonce.data_problem(data jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    IF jsonb_typeof(data) <> 'object' THEN
        RETURN 'data: must be a JSON object, such as {"order": "1042"}';
    ELSIF data @? 'strict $.**{17}' THEN
        RETURN 'data: may be nested at most 16 deep';
    -- This comes before the data is printed, because 1e100000 is short only until then.
    ELSIF data @? 'strict $.** ? (@.type() == "number" && (@.abs() >= 1e100 || @ != 0 && @.abs() < 1e-99))' THEN
        RETURN 'data: holds a number of more than 100 digits; write it as a string';
    ELSIF octet_length(data::text) <= 16384 THEN
        RETURN NULL;
    ELSIF octet_length(data::text) > 32768
        OR octet_length(regexp_replace(data::text, '("(?:[^"\\]|\\.)*")| ', '\1', 'g')) > 16384 THEN
        RETURN 'data: may take at most 16 KiB';
    END IF;
    RETURN NULL;
END $$;

-- Names what is wrong with a notice's email, template, data or locale, or returns NULL.
CREATE FUNCTION sendonce.content_problem(offer jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    letters  CONSTANT text := 'A-Za-z0-9\u00c0-\u037d\u0386-\u061b\u061d-\u167f\u1780-\u17ff\u1e00-\u1fbc\u3041-\ud7a3';
    atom     CONSTANT text := '[' || letters || '!#$%&''*+/=?^_`{|}~-]+';
    label    CONSTANT text := '[' || letters || ']([' || letters || '-]*[' || letters || '])?';
    email    CONSTANT text := sendonce.trimmed(offer ->> 'email');
    template CONSTANT text := sendonce.trimmed(offer ->> 'template');
    data     CONSTANT jsonb := nullif(nullif(offer -> 'data', 'null'), '""');
    field    text;
BEGIN
    FOREACH field IN ARRAY '{email,template,locale}'::text[] LOOP
        IF jsonb_typeof(offer -> field) NOT IN ('string', 'null') THEN
            RETURN field || ': must be a string';
        END IF;
    END LOOP;
    IF octet_length(email) > 254 OR strpos(email, '@') > 0 AND octet_length(split_part(email, '@', 1)) > 64 THEN
        RETURN 'email: is too long: an address has at most 254 characters, and 64 before its @';
    -- The pattern has no room for a name, a comma or a line break. Some mail servers decode what follows =?.
    ELSIF email !~ ('^' || atom || '(\.' || atom || ')*@' || label || '(\.' || label || ')+$') OR strpos(email, '=?') > 0 THEN
        RETURN 'email: must be one plain address, such as name@example.com, with no name beside it';
    ELSIF sendonce.trimmed(offer ->> 'locale') IS NOT NULL AND sendonce.read_locale(offer ->> 'locale') IS NULL THEN
        RETURN 'locale: must be one BCP 47 language tag, such as fr or fr-CA';
    ELSIF template IS NULL THEN
        RETURN CASE WHEN data <> '{}' OR offer ? 'rendered' THEN 'data: needs a template to fill in; a text is sent as it is' END;
    ELSIF sendonce.trimmed(offer ->> 'text') IS NOT NULL THEN
        RETURN 'template: takes the place of text; give only one of them';
    ELSIF length(template) > 64 OR template !~ '^[A-Za-z0-9][A-Za-z0-9_-]*$' THEN
        RETURN 'template: must be 1 to 64 of A-Z a-z 0-9 _ -, such as shipped for the file shipped.liquid';
    ELSIF length(offer #>> '{rendered,text}') NOT BETWEEN 1 AND 1600 OR offer #>> '{rendered,subject}' ~ '^$|[\r\n]' THEN
        RETURN 'template: must make a text of 1 to 1,600 characters, or a mail whose subject is one line';
    END IF;
    RETURN sendonce.data_problem(data);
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
    ELSIF offer - '{id,to,country,text,occurred_at,time_zone,send_after,expires_at,order,brand}'::text[]
            - '{template,data,locale,email,repeat_only,offered_by,rendered}'::text[] <> '{}'
        OR offer -> 'repeat_only' <> 'true' OR length(offer ->> 'offered_by') > 128 THEN
        RETURN 'a notice may hold only id, to, country, text, occurred_at, time_zone, send_after, expires_at, order, brand, '
            'template, data, locale and email';
    ELSIF jsonb_typeof(offer -> 'id') IS DISTINCT FROM 'string' OR length(offer ->> 'id') > 128
        OR offer ->> 'id' !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$' THEN
        RETURN 'id: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit';
    ELSIF coalesce(offer ->> 'to', '') !~ '^\+[1-9][0-9]{6,14}$'
        AND (sendonce.trimmed(offer ->> 'to') IS NOT NULL OR sendonce.trimmed(offer ->> 'email') IS NULL) THEN
        RETURN 'to: must be in E.164, such as +12025550142; the outbox reads numbers as people type them';
    ELSIF (jsonb_typeof(offer -> 'text') IS DISTINCT FROM 'string' OR btrim(offer ->> 'text', E' \t\r\n') = ''
        OR length(offer ->> 'text') > 1600) AND sendonce.trimmed(offer ->> 'template') IS NULL THEN
        RETURN 'text: must be 1 to 1,600 characters, unless a template takes its place';
    END IF;

    IF offer ?| '{template,data,locale,email,rendered}' THEN
        field := sendonce.content_problem(offer);
        IF field IS NOT NULL THEN
            RETURN field;
        END IF;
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
-- the first release stored it under another reading of its number, and whether a notice that the settings cannot serve is stored.
-- With "offered_by", the HTTP door names its token in the history. With "rendered", it gives what the template made.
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
            CASE WHEN offer ->> 'to' LIKE '+%' THEN sendonce.read_phone(offer ->> 'to') END AS recipient,
            sendonce.trimmed(offer ->> 'template') AS template,
            nextval('sendonce.notice_seq') AS seq, nextval('sendonce.river_job_id_seq') AS job_id
        FROM ROWS FROM (jsonb_array_elements(notices), unnest(problems)) WITH ORDINALITY AS o (offer, problem, place)
        -- ON CONFLICT alone would make a repeat wait for a transaction that is changing the stored notice.
        WHERE problem IS NULL AND NOT offer ? 'repeat_only'
            AND (SELECT true FROM sendonce.notice n WHERE n.id = offer ->> 'id') IS NULL
    ), saved AS (
        -- In order of id, so that two batches which overlap cannot deadlock.
        INSERT INTO sendonce.notice (seq, job_id, id, recipient, body, order_number, brand, occurred_at, time_zone,
            send_after, expires_at, fresh_from, ready_at, reason, history, template, data, locale, email, by_email, subject, mail_body)
        SELECT seq, job_id, id, recipient, CASE WHEN template IS NULL THEN offer ->> 'text' ELSE offer #>> '{rendered,text}' END,
            sendonce.read_order(offer -> 'order'),
            sendonce.read_brand(offer ->> 'brand'), nullif(offer ->> 'occurred_at', ''), sendonce.trimmed(offer ->> 'time_zone'),
            send_after, sendonce.read_time(offer ->> 'expires_at'),
            greatest(send_after, coalesce(sendonce.read_time(offer ->> 'occurred_at'), now())),
            greatest(send_after, now()), CASE WHEN send_after > now() THEN 'send_after' ELSE '' END,
            CASE WHEN offer ->> 'offered_by' IS NULL THEN '' ELSE json_build_object('at', date_trunc('milliseconds', now()),
                'state', 'pending', 'note', 'Offered over HTTP.', 'by', offer ->> 'offered_by')::text || E'\n' END,
            template, CASE WHEN template IS NOT NULL AND jsonb_typeof(offer -> 'data') = 'object' THEN offer -> 'data' END,
            sendonce.read_locale(offer ->> 'locale'), sendonce.trimmed(offer ->> 'email'), nullif(recipient IS NULL, false),
            offer #>> '{rendered,subject}', offer #>> '{rendered,body}'
        FROM valid ORDER BY id, place
        ON CONFLICT (id) DO NOTHING
        -- A text that is not rendered yet gets a turn at once, so that its segments, or its lack, are known while it waits.
        RETURNING seq, job_id, id, brand, template, by_email, CASE WHEN body IS NULL AND by_email IS NULL THEN now() ELSE ready_at END AS ready_at
    ), jobs AS (
        INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, scheduled_at, state)
        SELECT job_id, 'send_notice', sendonce.notice_queue(brand, template, by_email), jsonb_build_object('notice_id', id), 3, ready_at,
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
    -- A notice that has been erased counts as repeated, within its brand.
    RETURN QUERY
    WITH judged AS MATERIALIZED (
        SELECT place, offer ->> 'id' AS id, problem, sendonce.trimmed(offer ->> 'template') IS NOT NULL AS templated, CASE
            WHEN problem IS NOT NULL THEN 'invalid'
            WHEN place IN (SELECT unnest(created)) THEN 'created'
            -- The brand comes first, so that the answer says nothing of another brand's number or text.
            WHEN (SELECT n.brand IS DISTINCT FROM sendonce.read_brand(offer ->> 'brand')
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'other brand'
            -- The stored number is read too, because the first release stored it as it was typed.
            -- A template is compared by its name and data, never by what it made, so that editing it makes no conflict.
            WHEN (SELECT n.recipient IS NULL AND n.email IS NULL
                    OR sendonce.read_phone(n.recipient) IS NOT DISTINCT FROM sendonce.read_phone(sendonce.trimmed(offer ->> 'to'))
                    AND CASE WHEN n.template IS NULL THEN n.body = offer ->> 'text'
                        ELSE n.template = sendonce.trimmed(offer ->> 'template') AND coalesce(n.data, '{}')
                            = CASE jsonb_typeof(offer -> 'data') WHEN 'object' THEN offer -> 'data' ELSE '{}' END END
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'repeated'
            ELSE 'conflict' END AS status
        FROM ROWS FROM (jsonb_array_elements(notices), unnest(problems)) WITH ORDINALITY AS o (offer, problem, place)
    )
    SELECT id, CASE status WHEN 'other brand' THEN 'conflict' ELSE status END, CASE status
        WHEN 'other brand' THEN 'id: already names a notice of another brand'
        WHEN 'conflict' THEN 'id: already names a notice with another number'
            || CASE WHEN templated THEN ', template or data' ELSE ' or text' END
        ELSE problem END
    FROM judged ORDER BY place;
END $$;
