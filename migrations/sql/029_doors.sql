-- sendonce.store writes notices that are known to be valid. Our own doors reach it through sendonce.offer, and
-- a shop through sendonce.enqueue, which checks them first and keeps its grants.

-- Names what is wrong with an address, or returns NULL.
CREATE FUNCTION sendonce.email_problem(email text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    letters CONSTANT text := 'A-Za-z0-9\u00c0-\u037d\u0386-\u061b\u061d-\u167f\u1780-\u17ff\u1e00-\u1fbc\u3041-\ud7a3';
    atom    CONSTANT text := '[' || letters || '!#$%&''*+/=?^_`{|}~-]+';
    label   CONSTANT text := '[' || letters || ']([' || letters || '-]*[' || letters || '])?';
BEGIN
    IF octet_length(email) > 254 OR strpos(email, '@') > 0 AND octet_length(split_part(email, '@', 1)) > 64 THEN
        RETURN 'email: is too long: an address has at most 254 characters, and 64 before its @';
    -- The pattern has no room for a name, a comma or a line break. Some mail servers decode what follows =?.
    ELSIF email !~ ('^' || atom || '(\.' || atom || ')*@' || label || '(\.' || label || ')+$') OR strpos(email, '=?') > 0 THEN
        RETURN 'email: must be one plain address, such as name@example.com, with no name beside it';
    END IF;
    RETURN NULL;
END $$;

-- Names what is wrong with a notice's template, data or locale, or returns NULL.
CREATE OR REPLACE FUNCTION sendonce.content_problem(offer jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    template CONSTANT text := sendonce.trimmed(offer ->> 'template');
    data     CONSTANT jsonb := nullif(nullif(offer -> 'data', 'null'), '""');
    field    text;
BEGIN
    FOREACH field IN ARRAY '{email,template,locale}'::text[] LOOP
        IF jsonb_typeof(offer -> field) NOT IN ('string', 'null') THEN
            RETURN field || ': must be a string';
        END IF;
    END LOOP;
    IF sendonce.trimmed(offer ->> 'locale') IS NOT NULL AND sendonce.read_locale(offer ->> 'locale') IS NULL THEN
        RETURN 'locale: must be one BCP 47 language tag, such as fr or fr-CA';
    ELSIF template IS NULL THEN
        RETURN CASE WHEN data <> '{}' THEN 'data: needs a template to fill in; a text is sent as it is' END;
    ELSIF sendonce.trimmed(offer ->> 'text') IS NOT NULL THEN
        RETURN 'template: takes the place of text; give only one of them';
    ELSIF length(template) > 64 OR template !~ '^[A-Za-z0-9][A-Za-z0-9_-]*$' THEN
        RETURN 'template: must be 1 to 64 of A-Z a-z 0-9 _ -, such as shipped for the file shipped.liquid';
    END IF;
    RETURN sendonce.data_problem(data);
END $$;

-- Names what is wrong with a notice, or returns NULL. It leaves the spelling of the contacts to read_offer, and a notice's marks to read_marks.
-- An optional field that is null or empty was not given.
CREATE OR REPLACE FUNCTION sendonce.problem(offer jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    field text;
BEGIN
    IF jsonb_typeof(offer) <> 'object' THEN
        RETURN 'a notice must be a JSON object with id, to and text';
    -- The Go package adds the last two. With left_out it can say no more than an unreadable contact would.
    ELSIF offer - '{id,to,country,text,occurred_at,time_zone,send_after,expires_at,order,brand}'::text[]
            - '{template,data,locale,email,repeat_only,left_out}'::text[] <> '{}'
        OR offer -> 'repeat_only' <> 'true'
        OR offer ? 'left_out' AND (
            offer ->> 'left_out' IN ('garbled_number', 'impossible_number', 'unclear_country') AND offer ->> 'to' = ''
            OR offer ->> 'left_out' = 'garbled_address' AND NOT offer ? 'email') IS NOT TRUE THEN
        RETURN 'a notice may hold only id, to, country, text, occurred_at, time_zone, send_after, expires_at, order, brand, '
            'template, data, locale, email, parcel, withdraw, priority, metadata, traceparent and already_told';
    ELSIF jsonb_typeof(offer -> 'id') IS DISTINCT FROM 'string' OR length(offer ->> 'id') > 128
        OR offer ->> 'id' !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$' THEN
        RETURN 'id: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit';
    ELSIF (jsonb_typeof(offer -> 'text') IS DISTINCT FROM 'string' OR btrim(offer ->> 'text', E' \t\r\n') = ''
        OR length(offer ->> 'text') > 1600) AND sendonce.trimmed(offer ->> 'template') IS NULL THEN
        RETURN 'text: must be 1 to 1,600 characters, unless a template takes its place';
    END IF;

    IF offer ?| '{template,data,locale,email}' THEN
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
    IF offer ?| '{occurred_at,send_after,expires_at}' THEN
        FOREACH field IN ARRAY '{occurred_at,send_after,expires_at}'::text[] LOOP
            IF offer ->> field <> '' AND sendonce.read_time(offer ->> field) IS NULL THEN
                RETURN field || ': must be an RFC 3339 time with its offset';
            END IF;
        END LOOP;
        IF sendonce.read_time(offer ->> 'expires_at') <= sendonce.read_time(offer ->> 'send_after') THEN
            RETURN 'expires_at: must be later than send_after';
        END IF;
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

-- Returns a shop's notice as sendonce.store takes it, or else only its id and its problem.
CREATE FUNCTION sendonce.read_offer(offer jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    problem       text := sendonce.problem(offer);
    phone         text := offer ->> 'to';
    email         text := sendonce.trimmed(offer ->> 'email');
    email_problem text := sendonce.email_problem(email);
    left_out      text := offer ->> 'left_out';
    phone_problem text;
    -- Set if the number may be left out.
    flaw          text;
BEGIN
    IF phone ~ '^\+[1-9][0-9]{6,14}$' THEN
        phone := sendonce.read_phone(phone);
        IF phone LIKE '+1%' AND (length(phone) <> 12 OR substr(phone, 3, 1) IN ('0', '1')) THEN
            -- An earlier release took such numbers. An id that is stored as a text is only compared, so it stays a repeat.
            IF NOT EXISTS (SELECT FROM sendonce.notice n WHERE n.id = offer ->> 'id' AND n.by_email IS NULL) THEN
                phone_problem := 'to: cannot exist: after +1 come ten digits, and an area code never starts with 0 or 1';
                flaw := 'impossible_number';
            END IF;
        END IF;
    ELSIF sendonce.trimmed(phone) IS NULL AND email IS NOT NULL THEN
        phone := NULL;
    ELSE
        phone_problem := 'to: must be in E.164, such as +12025550142; the outbox reads numbers as people type them';
        -- What may be a good number in another spelling is refused, or a shop that writes them so would never text anyone.
        IF jsonb_typeof(offer -> 'to') = 'string' AND regexp_replace(phone, 'tel:|[^0-9a-z]', '', 'gi') !~ '^(?!0+$)[0-9]{6,17}$' THEN
            flaw := 'garbled_number';
        END IF;
    END IF;

    -- Of two contacts, one that cannot be read is left out.
    IF flaw IS NOT NULL AND email IS NOT NULL AND email_problem IS NULL THEN
        phone := NULL;
        left_out := flaw;
    ELSIF email_problem IS NOT NULL AND phone IS NOT NULL AND phone_problem IS NULL THEN
        email := NULL;
        left_out := 'garbled_address';
    ELSE
        problem := coalesce(problem, phone_problem, email_problem);
    END IF;
    IF problem IS NOT NULL THEN
        RETURN jsonb_build_object('id', offer -> 'id', 'problem', problem);
    END IF;

    -- The plainest notice needs no change, and the shop's transaction should not pay for copying it.
    IF phone = offer ->> 'to' AND NOT offer ?| '{email,template,locale,order,brand,time_zone}' THEN
        RETURN offer;
    END IF;
    RETURN offer || jsonb_build_object('to', phone, 'email', email, 'left_out', left_out, 'template', sendonce.trimmed(offer ->> 'template'),
        'locale', sendonce.read_locale(offer ->> 'locale'), 'order', sendonce.read_order(offer -> 'order'),
        'brand', sendonce.read_brand(offer ->> 'brand'), 'time_zone', sendonce.trimmed(offer ->> 'time_zone'));
END $$;

-- Whether a notice whose number was left out has no mail to go by. Until a service has started, nobody knows that.
CREATE FUNCTION sendonce.lacks_mail(offer jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Replicas that work no jobs count only while no other has published its rules.
    RETURN coalesce(offer ->> 'to', '') = '' AND (
        SELECT bool_or(rules -> 'mailing' ? coalesce(offer ->> 'brand', 'default')) IS NOT TRUE
        FROM sendonce.replica WHERE rules IS NOT NULL GROUP BY working ORDER BY working DESC LIMIT 1) IS TRUE;
END $$;

-- The lines with which a notice's history begins. They are made of these two facts, and quote no contact.
CREATE FUNCTION sendonce.first_history(offered_by text, left_out text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT string_agg(json_strip_nulls(json_build_object(
            'at', date_trunc('milliseconds', now()), 'state', 'pending', 'note', note, 'by', who))::text || E'\n', '' ORDER BY place)
        FROM (VALUES
            (1, offered_by, CASE WHEN offered_by IS NOT NULL THEN 'Offered over HTTP.' END),
            (2, NULL, CASE left_out
                WHEN 'garbled_number' THEN 'Its phone number was left out, because it is not one whole number.'
                WHEN 'impossible_number' THEN 'Its phone number was left out, because no such number can exist.'
                WHEN 'unclear_country' THEN 'Its phone number was left out, because its country is not clear.'
                WHEN 'garbled_address' THEN 'Its email address was left out, because it is not one plain address.' END)
        ) AS line (place, who, note) WHERE note IS NOT NULL);
END $$;

-- The one way in. It takes a JSON array of valid notices in their stored spelling, writes each new one with its job,
-- and answers in order with a status of created, repeated, conflict or invalid. Beside its fields a notice may have:
--
--   problem      It is invalid, and is only answered.
--   repeat_only  It is compared and never stored.
--   left_out     Which contact could not be read, and why.
--   offered_by   The token that offered it.
--   rendered     What its template made: a text, or a subject and a body.
--
-- It does not notify River. A transaction that notifies holds a lock on the whole server while it commits,
-- and cannot be prepared. River's poll finds the job, unless the caller notifies after its commit.
CREATE FUNCTION sendonce.store(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
-- A plan that was made while the table was empty must still use the index.
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    created bigint[];
BEGIN
    -- An acknowledged notice must survive a crash, whatever the server's default.
    IF current_setting('synchronous_commit') IN ('off', 'local') THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    WITH valid AS MATERIALIZED (
        SELECT place, offer, offer ->> 'id' COLLATE "C" AS id, nullif(offer ->> 'to', '') AS recipient, offer ->> 'template' AS template,
            sendonce.read_time(offer ->> 'send_after') AS send_after,
            nextval('sendonce.notice_seq') AS seq, nextval('sendonce.river_job_id_seq') AS job_id
        FROM jsonb_array_elements(notices) WITH ORDINALITY AS o (offer, place)
        WHERE NOT offer ?| '{problem,repeat_only}' AND (offer ->> 'left_out' IS NULL OR NOT sendonce.lacks_mail(offer))
            -- ON CONFLICT alone would make a repeat wait for a transaction that is changing the stored notice.
            AND (SELECT true FROM sendonce.notice n WHERE n.id = offer ->> 'id') IS NULL
    ), saved AS (
        -- In order of id, so that two batches which overlap cannot deadlock.
        INSERT INTO sendonce.notice (seq, job_id, id, recipient, body, order_number, brand, occurred_at, time_zone,
            send_after, expires_at, fresh_from, ready_at, reason, history, template, data, locale, email, by_email, subject, mail_body)
        SELECT seq, job_id, id, recipient, CASE WHEN template IS NULL THEN offer ->> 'text' ELSE offer #>> '{rendered,text}' END,
            offer ->> 'order', nullif(offer ->> 'brand', 'default'), nullif(offer ->> 'occurred_at', ''), offer ->> 'time_zone',
            send_after, sendonce.read_time(offer ->> 'expires_at'),
            greatest(send_after, coalesce(sendonce.read_time(offer ->> 'occurred_at'), now())),
            greatest(send_after, now()), CASE WHEN send_after > now() THEN 'send_after' ELSE '' END,
            CASE WHEN coalesce(offer ->> 'offered_by', offer ->> 'left_out') IS NULL THEN ''
                ELSE sendonce.first_history(offer ->> 'offered_by', offer ->> 'left_out') END,
            template, CASE WHEN template IS NOT NULL AND jsonb_typeof(offer -> 'data') = 'object' THEN offer -> 'data' END,
            offer ->> 'locale', offer ->> 'email', nullif(recipient IS NULL, false),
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
    IF cardinality(created) = jsonb_array_length(notices) THEN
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
        SELECT place, offer, CASE
            WHEN offer ? 'problem' THEN 'invalid'
            WHEN place IN (SELECT unnest(created)) THEN 'created'
            -- The brand comes first, so that the answer says nothing of another brand's number or text.
            WHEN (SELECT n.brand IS DISTINCT FROM nullif(offer ->> 'brand', 'default')
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'other brand'
            -- The stored number is read, because the first release stored it as it was typed.
            -- A template is compared by its name and data, never by what it made, so that editing it makes no conflict.
            WHEN (SELECT n.recipient IS NULL AND n.email IS NULL
                    OR CASE WHEN offer ->> 'to' <> '' THEN sendonce.read_phone(n.recipient) = sendonce.read_phone(offer ->> 'to')
                        ELSE n.recipient IS NULL AND lower(n.email COLLATE "C") = lower(offer ->> 'email' COLLATE "C") END
                    AND CASE WHEN n.template IS NULL THEN n.body = offer ->> 'text'
                        ELSE n.template = offer ->> 'template' AND coalesce(n.data, '{}')
                            = CASE jsonb_typeof(offer -> 'data') WHEN 'object' THEN offer -> 'data' ELSE '{}' END END
                  FROM sendonce.notice n WHERE n.id = offer ->> 'id') THEN 'repeated'
            WHEN offer ->> 'left_out' IS NOT NULL AND NOT offer ? 'repeat_only' AND sendonce.lacks_mail(offer) THEN 'no mail'
            ELSE 'conflict' END AS verdict
        FROM jsonb_array_elements(notices) WITH ORDINALITY AS o (offer, place)
    )
    SELECT offer ->> 'id', CASE verdict WHEN 'other brand' THEN 'conflict' WHEN 'no mail' THEN 'invalid' ELSE verdict END, CASE verdict
        WHEN 'other brand' THEN 'id: already names a notice of another brand'
        WHEN 'no mail' THEN 'to: is not one whole number that can exist; the address cannot take its place, because email is not set up'
        WHEN 'conflict' THEN 'id: already names a notice with another number'
            || CASE WHEN offer ->> 'to' <> '' THEN '' ELSE ', address' END
            || CASE WHEN offer ->> 'template' IS NULL THEN ' or text' ELSE ', template or data' END
        ELSE offer ->> 'problem' END
    FROM judged ORDER BY place;
END $$;

-- The shop's door. It takes one notice or an array of them, and a bad one never fails the caller's transaction.
CREATE OR REPLACE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
AS $$
DECLARE
    offers jsonb[] := '{}';
BEGIN
    -- The first release moves outbox rows through here. Only the name of its connections tells it from a shop.
    IF current_setting('application_name') = 'sendonce' AND session_user = current_user THEN
        RAISE 'a connection named sendonce is taken for an older build, which must be stopped; give a shop''s another application_name';
    END IF;
    -- A migration that replaces the ledger's tables holds this lock. Waiting for it here means calling the functions that fit them.
    LOCK TABLE sendonce.river_job IN ROW EXCLUSIVE MODE;
    IF jsonb_typeof(notices) IS DISTINCT FROM 'array' THEN
        notices := jsonb_build_array(notices);
    END IF;
    -- A loop costs the shop's transaction less than a query would.
    FOR place IN 0 .. jsonb_array_length(notices) - 1 LOOP
        offers := offers || sendonce.read_offer(notices -> place);
    END LOOP;
    RETURN QUERY SELECT * FROM sendonce.store(to_jsonb(offers));
END $$;

-- Our own doors, which have checked the notices. An id that an open transaction has offered gets the
-- status busy and is not waited for: the batch is halved until that id stands alone.
CREATE OR REPLACE FUNCTION sendonce.offer(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    half CONSTANT integer := jsonb_array_length(notices) / 2;
BEGIN
    -- A migration's lock on a table is waited for, because it says nothing about any id.
    LOCK TABLE sendonce.river_job, sendonce.notice IN ROW EXCLUSIVE MODE;
    PERFORM set_config('lock_timeout', '1ms', true);
    BEGIN
        RETURN QUERY SELECT * FROM sendonce.store(notices);
        RETURN;
    EXCEPTION WHEN lock_not_available THEN
        IF half = 0 THEN
            RETURN QUERY SELECT notices -> 0 ->> 'id', 'busy', 'id: is held by a transaction that is still open; offer it again';
            RETURN;
        END IF;
    END;
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[0 to $half - 1]', jsonb_build_object('half', half)));
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[$half to last]', jsonb_build_object('half', half)));
END $$;

REVOKE ALL ON FUNCTION sendonce.store, sendonce.offer FROM PUBLIC;
