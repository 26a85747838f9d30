SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA sendonce;
CREATE TYPE sendonce.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION sendonce.complete_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (NEW.code, NEW.fault) IS NOT DISTINCT FROM (OLD.code, OLD.fault) THEN
        NEW.code := NULL;
        NEW.fault := NULL;
    END IF;
    IF NEW.reason = 'canceled' AND NEW.detail = 'a late receipt showed that the first text did go out' THEN
        NEW.superseded := true;
    END IF;
    IF OLD.country IS NOT NULL THEN
        INSERT INTO sendonce.bill (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
        VALUES ((OLD.created_at AT TIME ZONE 'UTC')::date, coalesce(OLD.brand, 'default'), OLD.country, coalesce(OLD.route, 'default'),
            coalesce(OLD.currency, ''), 0, (NEW.state = 'delivered')::integer - (OLD.state = 'delivered')::integer,
            (NEW.state = 'undelivered')::integer - (OLD.state = 'undelivered')::integer, 0, 0);
        IF NEW.state = 'delivered' AND NEW.price IS NULL AND NEW.by_email IS NULL THEN
            NEW.due_at := now();
            NEW.tries := 1;
        END IF;
    END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.complete_content() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.recipient IS NULL AND OLD.recipient IS NOT NULL THEN
        NEW.email := NULL;
        NEW.data := NULL;
        NEW.locale := NULL;
        NEW.subject := NULL;
        NEW.mail_body := NULL;
    ELSIF NEW.state <> OLD.state AND NEW.state IN ('not_sent', 'undelivered') AND NEW.email IS NOT NULL AND NEW.by_email IS NULL THEN
        NEW.due_at := now();
    END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.complete_forget() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE sendonce.reply SET body = NULL, number = CASE WHEN unapplied THEN number END
    WHERE body IS NOT NULL AND number = ANY(OLD.recipient || ARRAY(SELECT number FROM sendonce.reply WHERE notice_id = OLD.id));
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.content_problem(offer jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.data_problem(data jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE(id text, status text, problem text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
CREATE FUNCTION sendonce.enqueue_without_waiting(notices jsonb) RETURNS TABLE(id text, status text, problem text)
    LANGUAGE plpgsql
    SET lock_timeout TO '0'
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.keep_brand() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    predecessor sendonce.notice;
BEGIN
    SELECT * INTO predecessor FROM sendonce.notice WHERE id = NEW.resend_of;
    IF num_nonnulls(predecessor.brand, predecessor.template, predecessor.by_email) > 0 THEN
        RAISE 'this build cannot resend a notice that has a brand or a template, or that went by email; use the newer one';
    END IF;
    NEW.order_number := predecessor.order_number;
    NEW.email := predecessor.email;
    NEW.locale := predecessor.locale;
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.keep_cancel() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE sendonce.notice SET job_canceled = true
    WHERE id = OLD.args ->> 'notice_id' AND job_id = OLD.id AND closed_at IS NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.keep_mail() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW := OLD;
    IF OLD.state = 'pending' THEN
        NEW.version := OLD.version + 1;
        INSERT INTO sendonce.river_job (kind, queue, args, max_attempts)
        VALUES ('send_notice', 'mail', jsonb_build_object('notice_id', OLD.id), 3) RETURNING id INTO NEW.job_id;
    END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.keep_opt_out() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    key bytea := sendonce.sending_key();
    routes text[] := ARRAY(SELECT route FROM sendonce.standing_opt_out WHERE digest = sendonce.number_digest(key, OLD.recipient) AND brand = 'default');
BEGIN
    IF key IS NOT NULL AND (routes = '{}' OR 'default' = ANY(routes) AND '*' <> ALL(routes)) THEN
        RETURN NEW;
    END IF;
    UPDATE sendonce.river_job SET queue = CASE OLD.state WHEN 'pending' THEN 'send_default' ELSE 'retry_routed' END WHERE id = NEW.job_id;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.keep_sender() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.attempts = OLD.attempts THEN
        RETURN NULL;
    ELSIF num_nonnulls(OLD.brand, OLD.template, OLD.by_email) = 0 AND OLD.state = 'pending' THEN
        NEW.route := NULL;
        RETURN NEW;
    END IF;
    UPDATE sendonce.river_job SET queue = CASE WHEN OLD.state = 'pending' OR OLD.by_email
        THEN sendonce.notice_queue(OLD.brand, OLD.template, OLD.by_email) ELSE 'retry_routed' END
    WHERE id = NEW.job_id;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.keep_stop() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
BEGIN
    -- Only an operator's line in the history names who wrote it.
    NEW.absence := CASE WHEN NEW.history ~ '"by":"[^\n]*\n$' THEN 'declared' ELSE 'proved' END;
    IF OLD.reason IN ('canceled', 'expired') THEN
        NEW.reason := OLD.reason;
        NEW.detail := OLD.detail;
    END IF;
    -- It makes no successor either, so the reconciler must look.
    IF NEW.absence = 'proved' THEN
        NEW.due_at := now();
    END IF;
    RETURN NEW;
END $_$;
CREATE FUNCTION sendonce.keep_unwanted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.unwanted := OLD.superseded IS NOT TRUE;
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.learn_opt_out() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    refused text := coalesce(NEW.route, 'default');
    posted timestamptz := coalesce(NEW.last_post_at, OLD.last_post_at, now());
    learnt bytea := sendonce.number_digest(sendonce.sound_key(), NEW.recipient);
BEGIN
    INSERT INTO sendonce.opt_out AS o (digest, brand, stops, route, source, at, since, refused_late)
    SELECT learnt, name, true, refused, 'gateway', posted, posted, NEW.state = 'undelivered'
    FROM (SELECT name FROM sendonce.brand WHERE refused = ANY(routes) UNION SELECT coalesce(NEW.brand, 'default')) sharing
    WHERE learnt IS NOT NULL ORDER BY name
    ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE SET at = excluded.at, refused_late = excluded.refused_late, since = coalesce(
        (SELECT s.since FROM sendonce.standing_opt_out s WHERE s.digest = o.digest AND s.brand = o.brand AND s.route = o.route), excluded.since)
    WHERE o.at < excluded.at;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.lift_version() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.version := greatest(NEW.version, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.note_hold() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.held_at := now();
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.note_late_receipt() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO sendonce.incident (kind, message_id, notice_id)
    VALUES (CASE OLD.state WHEN 'not_sent' THEN 'overturned' ELSE 'late_delivery' END, NEW.message_id, NEW.id)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.notice_queue(brand text, template text, by_email boolean) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT CASE WHEN by_email THEN 'mail' WHEN brand IS NULL AND template IS NOT NULL THEN 'send_default' ELSE sendonce.send_queue(brand) END
$$;
CREATE FUNCTION sendonce.number_digest(key bytea, number text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $_$
    SELECT substr($1, 1, 8) || substr(sha256($1 || convert_to(CASE WHEN $2 LIKE '+1%' THEN $2 ELSE regexp_replace(
        regexp_replace($2, '^([+](?:2[07]|3[0-46]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|(?:2[1356]|3[58]|42|59|8[58]|9[679])[0-9]))0', '\1'),
        '^(?:([+]52)1(?=[0-9]{10}$)|([+]54)9(?=[0-9]{10}$)|([+]55[0-9]{2})9(?=[0-9]{8}$))', '\1\2\3') END, 'UTF8')), 1, 16)
$_$;
CREATE FUNCTION sendonce.order_key(written text) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $$ SELECT lower(ltrim(btrim(written), '# ')) $$;
CREATE FUNCTION sendonce.problem(offer jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_brand(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    RETURN nullif(lower(sendonce.trimmed(written) COLLATE "C"), 'default');
END $$;
CREATE FUNCTION sendonce.read_locale(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
    tag text := substring(sendonce.trimmed(written) FROM '^([A-Za-z]{2,3}(?:[_-][A-Za-z0-9]{1,8})*)(?:[.@][A-Za-z0-9@-]{1,20})?$');
    parts text[] := regexp_match(lower(replace(tag, '_', '-') COLLATE "C"), '^([a-z]+)(-[a-z]{4}(?=-|$))?(-[a-z]{2}(?=-|$))?(.*)$');
BEGIN
    RETURN CASE WHEN length(tag) <= 35 THEN
        concat(parts[1], initcap(parts[2] COLLATE "C"), upper(parts[3] COLLATE "C"), parts[4]) END;
END $_$;
CREATE FUNCTION sendonce.read_order(written jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
BEGIN
    RETURN CASE jsonb_typeof(written)
        WHEN 'string' THEN sendonce.trimmed(written #>> '{}')
        WHEN 'number' THEN substring(written::text FROM '^([0-9]+)(?:\.0+)?$') END;
END $_$;
CREATE FUNCTION sendonce.read_phone(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_time(written text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE STRICT
    AS $_$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $_$;
CREATE FUNCTION sendonce.review_failure() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.due_at := now();
    RETURN NEW;
END $$;
CREATE FUNCTION sendonce.river_job_state_in_bitmask(bitmask bit, state sendonce.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE FUNCTION sendonce.send_queue(brand text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ SELECT coalesce('send_' || brand, 'send') $$;
CREATE FUNCTION sendonce.sending_key() RETURNS bytea
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$
BEGIN
    RETURN (SELECT sendonce.sound_key() WHERE NOT EXISTS (SELECT FROM sendonce.reply WHERE unapplied));
END $$;
CREATE FUNCTION sendonce.sound_key() RETURNS bytea
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$
BEGIN
    RETURN (SELECT mark || secret FROM sendonce.opt_out_key, substr(sha256(secret), 1, 8) AS mark WHERE sole
        AND coalesce((SELECT substr(digest, 1, 8) FROM sendonce.opt_out ORDER BY digest LIMIT 1), mark) = mark
        AND coalesce((SELECT substr(digest, 1, 8) FROM sendonce.opt_out ORDER BY digest DESC LIMIT 1), mark) = mark);
END $$;
CREATE FUNCTION sendonce.trimmed(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
    space CONSTANT text := '[\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+';
BEGIN
    RETURN nullif(regexp_replace(written, '^' || space || '|' || space || '$', '', 'g'), '');
END $_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.sendonce_outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text,
    problem text
);
ALTER TABLE public.sendonce_outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sendonce_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.bill (
    day date NOT NULL,
    brand text NOT NULL,
    country text NOT NULL,
    route text NOT NULL,
    currency text NOT NULL,
    notices bigint NOT NULL,
    delivered bigint NOT NULL,
    undelivered bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL
);
ALTER TABLE ONLY sendonce.bill REPLICA IDENTITY FULL;
CREATE TABLE sendonce.bill_total (
    day date NOT NULL,
    brand text NOT NULL,
    country text NOT NULL,
    route text NOT NULL,
    currency text NOT NULL,
    notices bigint NOT NULL,
    delivered bigint NOT NULL,
    undelivered bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL
);
CREATE TABLE sendonce.brand (
    name text NOT NULL,
    routes text[] NOT NULL
);
CREATE TABLE sendonce.canary (
    id text NOT NULL COLLATE pg_catalog."C",
    gateway text NOT NULL,
    account text NOT NULL,
    recipient text NOT NULL,
    posted_at timestamp with time zone DEFAULT now() NOT NULL,
    message_id text COLLATE pg_catalog."C"
);
CREATE TABLE sendonce.channel (
    name text NOT NULL,
    worked_at timestamp with time zone,
    failures bigint DEFAULT 0 NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    since timestamp with time zone,
    failed_at timestamp with time zone
);
CREATE TABLE sendonce.feature (
    name text NOT NULL
);
CREATE TABLE sendonce.heartbeat (
    name text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    route text
);
CREATE TABLE sendonce.incident (
    kind text NOT NULL,
    message_id text NOT NULL COLLATE pg_catalog."C",
    notice_id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE sendonce.migration (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE sendonce.notice (
    seq bigint NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    job_id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    fresh_from timestamp with time zone NOT NULL,
    ready_at timestamp with time zone NOT NULL,
    send_after timestamp with time zone,
    expires_at timestamp with time zone,
    due_at timestamp with time zone,
    first_post_at timestamp with time zone,
    last_post_at timestamp with time zone,
    closed_at timestamp with time zone,
    attempt bigint,
    attempt_deadline timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    spent integer DEFAULT 0 NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    key_void boolean DEFAULT false NOT NULL,
    job_canceled boolean DEFAULT false NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text DEFAULT 'pending'::text NOT NULL COLLATE pg_catalog."C",
    reason text DEFAULT ''::text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    message_id text COLLATE pg_catalog."C",
    recipient text COLLATE pg_catalog."C",
    body text,
    twin bytea,
    occurred_at text,
    time_zone text,
    gateway text DEFAULT ''::text NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    doubts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    resend_of text,
    resent_as text,
    history text DEFAULT ''::text NOT NULL,
    brand text COLLATE pg_catalog."C",
    code text,
    fault text,
    sender_from text,
    sender_service text,
    workspace text,
    sender_at timestamp with time zone,
    absence text,
    superseded boolean,
    unwanted boolean,
    auto_resend smallint,
    awaiting text,
    order_number text,
    held_at timestamp with time zone,
    route text,
    template text,
    data jsonb,
    locale text,
    email text,
    by_email boolean,
    subject text,
    mail_body text,
    segments smallint,
    price numeric,
    currency text,
    erased_at timestamp with time zone,
    country text,
    CONSTRAINT message_fits_state CHECK (((message_id IS NOT NULL) = (state = ANY (ARRAY['accepted'::text, 'delivered'::text, 'undelivered'::text]))))
)
WITH (autovacuum_vacuum_scale_factor='0.01', autovacuum_vacuum_threshold='50000', vacuum_index_cleanup='on');
CREATE SEQUENCE sendonce.notice_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.notice_seq OWNED BY sendonce.notice.seq;
CREATE TABLE sendonce.opt_out (
    at timestamp with time zone NOT NULL,
    since timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer,
    pushed boolean,
    stops boolean NOT NULL,
    digest bytea NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    route text DEFAULT '*'::text NOT NULL,
    message_id text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL,
    author text DEFAULT ''::text NOT NULL,
    refused_late boolean,
    CONSTRAINT opt_out_source_check CHECK ((source = ANY (ARRAY['reply'::text, 'operator'::text, 'import'::text, 'gateway'::text])))
);
CREATE TABLE sendonce.opt_out_key (
    sole boolean DEFAULT true NOT NULL,
    secret bytea DEFAULT sha256(((uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) || uuid_send(gen_random_uuid()))) NOT NULL,
    CONSTRAINT opt_out_key_sole_check CHECK (sole)
);
CREATE TABLE sendonce.pause (
    kind text NOT NULL,
    name text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT pause_kind_check CHECK ((kind = ANY (ARRAY['brand'::text, 'route'::text])))
);
CREATE TABLE sendonce.reply (
    seq bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer,
    pushed boolean NOT NULL,
    unapplied boolean NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    number text COLLATE pg_catalog."C",
    body text,
    keyword text NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    brands text[] NOT NULL,
    notice_id text COLLATE pg_catalog."C",
    CONSTRAINT reply_keyword_check CHECK ((keyword = ANY (ARRAY[''::text, 'stop'::text, 'start'::text])))
);
CREATE TABLE sendonce.reply_reading (
    sender text NOT NULL,
    read_to timestamp with time zone DEFAULT (now() - '1 day'::interval) NOT NULL,
    begun_at timestamp with time zone DEFAULT now() NOT NULL,
    cursor text DEFAULT ''::text NOT NULL,
    tried_at timestamp with time zone DEFAULT now() NOT NULL,
    busy boolean DEFAULT true NOT NULL,
    failing boolean DEFAULT false NOT NULL,
    failing_since timestamp with time zone
);
ALTER TABLE sendonce.reply ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sendonce.reply_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.river_job (
    id bigint NOT NULL,
    state sendonce.river_job_state DEFAULT 'available'::sendonce.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::sendonce.river_job_state, 'completed'::sendonce.river_job_state, 'discarded'::sendonce.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::sendonce.river_job_state, 'completed'::sendonce.river_job_state, 'discarded'::sendonce.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE sendonce.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.river_job_id_seq OWNED BY sendonce.river_job.id;
CREATE UNLOGGED TABLE sendonce.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE sendonce.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE sendonce.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE sendonce.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.river_notification_id_seq OWNED BY sendonce.river_notification.id;
CREATE TABLE sendonce.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE sendonce.route_countries (
    route text NOT NULL,
    countries text[] NOT NULL
);
CREATE TABLE sendonce.route_rate (
    route text NOT NULL,
    next_at timestamp with time zone NOT NULL
);
CREATE TABLE sendonce.rules (
    only_row boolean DEFAULT true NOT NULL,
    working boolean NOT NULL,
    settings jsonb NOT NULL,
    CONSTRAINT rules_only_row_check CHECK (only_row)
);
CREATE TABLE sendonce.set_aside (
    message_id text NOT NULL COLLATE pg_catalog."C",
    by_name boolean NOT NULL,
    operator text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE sendonce.shopify_skip (
    brand text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    last_order text NOT NULL
);
CREATE VIEW sendonce.standing_opt_out AS
 SELECT stop.at,
    stop.since,
    stop.logged_at,
    stop.log_place,
    stop.pushed,
    stop.stops,
    stop.digest,
    stop.brand,
    stop.route,
    stop.message_id,
    stop.source,
    stop.author
   FROM sendonce.opt_out stop
  WHERE (stop.stops AND (NOT (EXISTS ( SELECT
           FROM sendonce.opt_out lift
          WHERE ((lift.digest = stop.digest) AND (lift.brand = stop.brand) AND (NOT lift.stops) AND
                CASE
                    WHEN (lift.logged_at <> stop.logged_at) THEN (lift.logged_at > stop.logged_at)
                    WHEN ((lift.logged_at = stop.logged_at) AND (NOT (lift.pushed AND stop.pushed))) THEN (lift.log_place > stop.log_place)
                    ELSE (lift.at > stop.at)
                END)))));
CREATE TABLE sendonce.tally (
    period timestamp with time zone NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    notices bigint NOT NULL,
    brand text,
    route text,
    last_at timestamp with time zone
);
ALTER TABLE ONLY sendonce.tally REPLICA IDENTITY FULL;
ALTER TABLE ONLY sendonce.river_job ALTER COLUMN id SET DEFAULT nextval('sendonce.river_job_id_seq'::regclass);
ALTER TABLE ONLY sendonce.river_notification ALTER COLUMN id SET DEFAULT nextval('sendonce.river_notification_id_seq'::regclass);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 10:37:53.640317+00', '{"id":"in-outbox","to":"+12025550128","text":"Your order 28 has shipped."}', NULL);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 10:37:53.640317+00', 'not JSON', 'is not JSON');
INSERT INTO sendonce.bill VALUES ('2026-12-31', 'default', 'US', 'default', 'USD', 4, 3, 1, 4, 0.03160);
INSERT INTO sendonce.bill VALUES ('2026-12-31', 'default', 'US', 'default', '', -4, -3, -1, -4, 0);
INSERT INTO sendonce.bill VALUES ('2026-12-31', 'default', 'US', 'default', '', 1, 0, 0, 1, 0);
INSERT INTO sendonce.bill VALUES ('2026-12-31', 'default', 'US', 'default', '', 0, 1, 0, 0, 0);
INSERT INTO sendonce.bill VALUES ('2026-12-31', 'default', 'US', 'default', '', 1, 0, 0, 1, 0);
INSERT INTO sendonce.bill_total VALUES ('2026-12-31', 'default', 'US', 'email', '', 1, 0, 0, 0, 0);
INSERT INTO sendonce.bill_total VALUES ('2026-12-31', 'default', '', 'email', '', 1, 0, 0, 0, 0);
INSERT INTO sendonce.bill_total VALUES ('2026-12-31', 'default', 'US', 'default', 'USD', 1, 1, 0, 1, 0.00790);
INSERT INTO sendonce.bill_total VALUES ('2026-12-31', 'default', 'US', 'default', '', 4, 3, 1, 4, 0);
INSERT INTO sendonce.brand VALUES ('default', '{default}');
INSERT INTO sendonce.channel VALUES ('webhooks', NULL, 50, 'the receiver gave no answer: connection refused', '2026-12-31 10:37:43.985231+00', '2026-12-31 10:37:53.606898+00');
INSERT INTO sendonce.channel VALUES ('callbacks:default', '2026-12-31 10:37:53.608167+00', 0, '', NULL, NULL);
INSERT INTO sendonce.feature VALUES ('webhooks');
INSERT INTO sendonce.heartbeat VALUES ('reconciler', '', '2026-12-31 10:37:42.780856+00', '2026-12-31 10:37:52.80937+00', NULL);
INSERT INTO sendonce.migration VALUES (1, '2026-12-31 10:37:42.780856+00');
INSERT INTO sendonce.migration VALUES (2, '2026-12-31 10:37:42.790561+00');
INSERT INTO sendonce.migration VALUES (3, '2026-12-31 10:37:42.794757+00');
INSERT INTO sendonce.migration VALUES (4, '2026-12-31 10:37:42.799724+00');
INSERT INTO sendonce.migration VALUES (5, '2026-12-31 10:37:42.800782+00');
INSERT INTO sendonce.migration VALUES (6, '2026-12-31 10:37:42.803963+00');
INSERT INTO sendonce.migration VALUES (7, '2026-12-31 10:37:42.804228+00');
INSERT INTO sendonce.migration VALUES (8, '2026-12-31 10:37:42.805922+00');
INSERT INTO sendonce.migration VALUES (9, '2026-12-31 10:37:42.808764+00');
INSERT INTO sendonce.migration VALUES (10, '2026-12-31 10:37:42.809874+00');
INSERT INTO sendonce.migration VALUES (11, '2026-12-31 10:37:42.810229+00');
INSERT INTO sendonce.migration VALUES (12, '2026-12-31 10:37:42.816165+00');
INSERT INTO sendonce.migration VALUES (13, '2026-12-31 10:37:42.817311+00');
INSERT INTO sendonce.migration VALUES (14, '2026-12-31 10:37:42.817594+00');
INSERT INTO sendonce.migration VALUES (15, '2026-12-31 10:37:42.820684+00');
INSERT INTO sendonce.migration VALUES (16, '2026-12-31 10:37:42.820964+00');
INSERT INTO sendonce.migration VALUES (17, '2026-12-31 10:37:42.822946+00');
INSERT INTO sendonce.migration VALUES (18, '2026-12-31 10:37:42.829564+00');
INSERT INTO sendonce.migration VALUES (19, '2026-12-31 10:37:42.831029+00');
INSERT INTO sendonce.migration VALUES (20, '2026-12-31 10:37:42.831765+00');
INSERT INTO sendonce.migration VALUES (21, '2026-12-31 10:37:42.833977+00');
INSERT INTO sendonce.migration VALUES (22, '2026-12-31 10:37:42.836096+00');
INSERT INTO sendonce.migration VALUES (23, '2026-12-31 10:37:42.846958+00');
INSERT INTO sendonce.migration VALUES (24, '2026-12-31 10:37:42.850179+00');
INSERT INTO sendonce.migration VALUES (25, '2026-12-31 10:37:42.850507+00');
INSERT INTO sendonce.migration VALUES (26, '2026-12-31 10:37:42.851217+00');
INSERT INTO sendonce.notice VALUES (1, 1798713463048497, 1, '2026-12-31 10:37:42.984311+00', '2026-12-31 10:37:42.984311+00', '2026-12-31 10:37:42.984311+00', NULL, NULL, NULL, '2026-12-31 10:37:43.019422+00', '2026-12-31 10:37:43.019422+00', '2026-12-31 10:37:43.026086+00', NULL, NULL, 1, 1, 1, false, false, 'templated', 'delivered', '', '', 'SMb4a14bf433b8592d3d3611afed9fc332', '+12025550100', 'Votre commande #1042 est en route. Suivi : 9400111899223197428490', '\xd397bbe7d07b3339d988341f87a2b84b', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:43.013Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:43.02Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-31T10:37:43.047Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', NULL, NULL, NULL, NULL, 1, 0.00790, 'USD', NULL, 'US');
INSERT INTO sendonce.notice VALUES (3, 1798713468033941, 8, '2026-12-31 10:37:47.823858+00', '2026-12-31 10:37:47.823858+00', '2026-12-31 10:37:47.823858+00', NULL, NULL, NULL, '2026-12-31 10:37:48.03077+00', '2026-12-31 10:37:48.03077+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'mail-in-doubt', 'unconfirmed', '', 'the mail was handed over, and the mail server''s last reply was lost', NULL, NULL, 'Your order 2 has shipped.', NULL, NULL, NULL, 'smtp', '', '{2107638074503397519}', NULL, NULL, '{"at":"2026-12-31T10:37:48.026Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:48.032Z","state":"unconfirmed","note":"No receipt: the mail was handed over, and the mail server''s last reply was lost. The email may have gone, so it is not repeated."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'mail', NULL, NULL, 'email', NULL, NULL, NULL, 'lost-reply@mailbox.example', true, 'Your order 2 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (2, 1798713468035417, 7, '2026-12-31 10:37:47.822402+00', '2026-12-31 10:37:47.822402+00', '2026-12-31 10:37:47.822402+00', NULL, NULL, NULL, '2026-12-31 10:37:48.03077+00', '2026-12-31 10:37:48.03077+00', '2026-12-31 10:37:48.03512+00', NULL, NULL, 1, 1, 0, false, false, 'mailed', 'accepted', '', '', 'so1-bWFpbGVk@shop.example', NULL, NULL, NULL, NULL, NULL, 'smtp', '', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:48.026Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:48.032Z","state":"accepted","note":"Accepted, by the mail server''s reply \"2.0.0 OK: queued\"."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'email', 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', 'mailed@example.com', true, 'Order #1042', 'Your order #1042 has shipped.', NULL, NULL, NULL, NULL, '');
INSERT INTO sendonce.notice VALUES (4, 1798713468039947, 9, '2026-12-31 10:37:47.824725+00', '2026-12-31 10:37:47.824725+00', '2026-12-31 10:37:47.824725+00', NULL, NULL, NULL, '2026-12-31 10:37:48.027342+00', '2026-12-31 10:37:48.027342+00', '2026-12-31 10:37:48.032454+00', NULL, NULL, 1, 1, 0, false, false, 'landline', 'not_sent', 'rejected', 'the recipient''s number is not a mobile number (Twilio 21614)', NULL, '+12025550103', 'Your order 3 has shipped.', '\x6b14b53b8ce32993508311a5a45391ce', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, 'landline~2', '{"at":"2026-12-31T10:37:48.023Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:48.032Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not a mobile number (Twilio 21614)."}
{"at":"2026-12-31T10:37:48.032Z","state":"not_sent","reason":"rejected","note":"No text can arrive, so it goes by email as landline~2."}
', NULL, 'twilio:21614', 'recipient', '+15005550006', NULL, NULL, '2026-12-31 10:37:48.027342+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'landline@example.com', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (5, 1798713468047860, 13, '2026-12-31 10:37:48.032454+00', '2026-12-31 10:37:47.824725+00', '2026-12-31 10:37:48.032454+00', NULL, NULL, NULL, '2026-12-31 10:37:48.045563+00', '2026-12-31 10:37:48.045563+00', '2026-12-31 10:37:48.047553+00', NULL, NULL, 1, 1, 0, false, false, 'landline~2', 'accepted', '', '', 'so1-bGFuZGxpbmV-Mg@shop.example', '+12025550103', 'Your order 3 has shipped.', NULL, NULL, NULL, 'smtp', '', '{}', 'landline', NULL, '{"at":"2026-12-31T10:37:48.045Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:48.046Z","state":"accepted","note":"Accepted, by the mail server''s reply \"2.0.0 OK: queued\"."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'email', NULL, NULL, NULL, 'landline@example.com', true, 'Your order 3 has shipped.', NULL, NULL, NULL, NULL, NULL, 'US');
INSERT INTO sendonce.notice VALUES (11, 1798713472275348, 34, '2026-12-31 10:37:52.02383+00', '2026-12-31 10:37:52.02383+00', '2026-12-31 10:37:52.02383+00', NULL, NULL, NULL, '2026-12-31 10:37:52.273613+00', '2026-12-31 10:37:52.273613+00', '2026-12-31 10:37:52.275078+00', NULL, NULL, 1, 1, 0, false, false, 'rejected', 'not_sent', 'rejected', 'the recipient''s number is not valid (Twilio 21211)', NULL, '+12025550110', 'Your order 10 has shipped.', '\x7e746d48a82ef30f227711f025d4c5ba', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:52.273Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:52.274Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not valid (Twilio 21211)."}
', NULL, 'twilio:21211', 'recipient', '+15005550006', NULL, NULL, '2026-12-31 10:37:52.273613+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (12, 1798713472548865, 36, '2026-12-31 10:37:52.276482+00', '2026-12-31 10:37:52.276482+00', '2026-12-31 10:37:52.276482+00', NULL, NULL, NULL, '2026-12-31 10:37:52.547196+00', '2026-12-31 10:37:52.547196+00', '2026-12-31 10:37:52.548626+00', NULL, NULL, 1, 1, 0, false, false, 'opted-out', 'not_sent', 'opted_out', 'the recipient replied STOP (Twilio 21610)', NULL, '+12025550111', 'Your order 11 has shipped.', '\xe506e4b4558cf03ee47c3b034b04c564', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:52.546Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:52.547Z","state":"not_sent","reason":"opted_out","note":"Not sent: the recipient replied STOP (Twilio 21610)."}
', NULL, 'twilio:21610', 'recipient', '+15005550006', NULL, NULL, '2026-12-31 10:37:52.547196+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (6, 1798713468313324, 15, '2026-12-31 10:37:48.049417+00', '2026-12-31 10:37:48.049417+00', '2026-12-31 10:37:48.049417+00', NULL, NULL, NULL, '2026-12-31 10:37:48.290556+00', '2026-12-31 10:37:48.290556+00', '2026-12-31 10:37:48.2918+00', NULL, NULL, 1, 1, 1, false, false, 'answered', 'delivered', '', '', 'SM487ab75ffdc61da01502bd8f3fff9d66', '+12025550105', 'Your order 5 has shipped.', '\x41a3d547470df2ad0c18f08704d48d81', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:48.289Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:48.29Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-31T10:37:48.311Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0.00790, 'USD', NULL, 'US');
INSERT INTO sendonce.notice VALUES (9, 1798713470696180, 25, '2026-12-31 10:37:50.399735+00', '2026-03-01 09:00:00+00', '2026-12-31 10:37:50.399735+00', NULL, NULL, NULL, '2026-12-31 10:37:50.669703+00', '2026-12-31 10:37:50.669703+00', '2026-12-31 10:37:50.6932+00', NULL, NULL, 1, 1, 1, false, false, 'delivered', 'delivered', '', '', 'SM11db3006e47a9e741fe5a4461015fe9a', '+12025550108', 'Ihr Päckchen 📦 is ''on'' its
way.', '\x71781a52b28143173b6cad4df06eac8c', '2026-03-01T14:30:00+05:30', 'Asia/Kolkata', 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:50.667Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:50.691Z","state":"accepted","note":"Accepted, by a status callback."}
{"at":"2026-12-31T10:37:50.693Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0.00790, 'USD', NULL, 'US');
INSERT INTO sendonce.notice VALUES (13, 1798713472811393, 38, '2026-12-31 10:37:52.551277+00', '2026-12-31 10:37:52.551277+00', '2026-12-31 10:37:52.551277+00', NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:37:52.811073+00', NULL, NULL, 0, 0, 0, false, false, 'blocked', 'not_sent', 'blocked', 'the number''s country, GB, is not in SENDONCE_COUNTRIES', NULL, '+442079460958', 'Your order 12 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:52.81Z","state":"not_sent","reason":"blocked","note":"Not sent: the number''s country, GB, is not in SENDONCE_COUNTRIES."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (14, 1798713473070767, 41, '2026-12-31 10:37:52.812744+00', '2026-12-31 10:37:52.812744+00', '2026-12-31 10:37:52.812744+00', NULL, '2020-01-01 00:00:00+00', NULL, NULL, NULL, '2026-12-31 10:37:53.070491+00', NULL, NULL, 0, 0, 0, false, false, 'expired', 'not_sent', 'expired', 'it expired', NULL, '+12025550113', 'Your order 13 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:53.069Z","state":"not_sent","reason":"expired","note":"Not sent: it expired."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (15, 1798713473359287, 43, '2026-12-31 10:37:53.071926+00', '2026-12-31 10:37:53.071926+00', '2026-12-31 10:37:53.071926+00', NULL, NULL, '2026-12-31 10:37:57.357412+00', '2026-12-31 10:37:53.336418+00', '2026-12-31 10:37:53.336418+00', '2026-12-31 10:37:53.337724+00', NULL, NULL, 1, 1, 1, false, false, 'erased', 'delivered', '', '', 'SMfd0536c96a04f7eced6e111abb735e87', NULL, NULL, NULL, NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:53.357Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, '2026-12-31 10:37:53.362911+00', 'US');
INSERT INTO sendonce.notice VALUES (16, 1798713473604624, 46, '2026-12-31 10:37:53.364111+00', '2026-12-31 10:37:53.364111+00', '2026-12-31 10:37:53.364111+00', NULL, NULL, '2026-12-31 10:37:57.603567+00', '2026-12-31 10:37:53.60322+00', '2026-12-31 10:37:53.60322+00', '2026-12-31 10:37:53.60438+00', NULL, NULL, 1, 1, 0, false, false, 'accepted', 'accepted', '', '', 'SM05ead7df15ff813d933839fcbf0c9530', '+12025550115', 'Your order 15 has shipped.', '\xd305e485ca94b5407b13f4a94091d200', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:53.602Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:53.603Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, 'US');
INSERT INTO sendonce.notice VALUES (17, 1, 48, '2026-12-31 10:37:53.612336+00', '2026-12-31 10:37:53.612336+00', '2026-12-31 10:37:53.612336+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'template-due', 'pending', '', '', NULL, '+12025550116', NULL, NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (18, 1, 49, '2026-12-31 10:37:53.613357+00', '2026-12-31 10:37:53.613357+00', '2026-12-31 10:37:53.613357+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'mail-due', 'pending', '', '', NULL, NULL, NULL, NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', 'due@example.com', true, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (19, 1, 50, '2026-12-31 10:37:53.614096+00', '2026-12-31 10:37:53.614096+00', '2026-12-31 10:37:53.614096+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'after-stop-12025550105', 'pending', '', '', NULL, '+12025550105', 'Your order 18 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (20, 1, 51, '2026-12-31 10:37:53.614683+00', '2026-12-31 10:37:53.614683+00', '2026-12-31 10:37:53.614683+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'after-stop-12025550106', 'pending', '', '', NULL, '+12025550106', 'Your order 19 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (7, 1798713468582908, 18, '2026-12-31 10:37:48.31459+00', '2026-12-31 10:37:48.31459+00', '2026-12-31 10:37:48.31459+00', NULL, NULL, NULL, '2026-12-31 10:37:48.560735+00', '2026-12-31 10:37:48.560735+00', '2026-12-31 10:37:48.561975+00', NULL, NULL, 1, 1, 1, false, false, 'stopped', 'delivered', '', '', 'SM791be54c5ce15d5e01bc0076db107793', NULL, NULL, NULL, NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:48.581Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0.00790, 'USD', '2026-12-31 10:37:48.594764+00', 'US');
INSERT INTO sendonce.notice VALUES (10, 1798713472022709, 31, '2026-12-31 10:37:51.818214+00', '2026-12-31 10:37:51.818214+00', '2026-12-31 10:37:51.818214+00', NULL, NULL, NULL, '2026-12-31 10:37:52.000731+00', '2026-12-31 10:37:52.000731+00', '2026-12-31 10:37:52.00266+00', NULL, NULL, 1, 1, 1, false, false, 'undelivered', 'undelivered', '', 'the phone is off or out of reach (Twilio 30003)', 'SMb8c784664625bc1184003ebd37275926', '+12025550109', 'Your order 9 has shipped.', '\x03bb650da304b8bd7802a93017530a95', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:52Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:52.001Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-31T10:37:52.021Z","state":"undelivered","note":"Undelivered, by a status callback: the phone is off or out of reach (Twilio 30003)."}
', NULL, 'twilio:30003', 'recipient', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 0.00790, 'USD', NULL, 'US');
INSERT INTO sendonce.notice VALUES (8, 1798713471816382, 21, '2026-12-31 10:37:48.60127+00', '2026-12-31 10:37:48.60127+00', '2026-12-31 10:37:48.60127+00', NULL, NULL, '2026-12-31 10:37:53.814624+00', '2026-12-31 10:37:48.824385+00', '2026-12-31 10:37:48.824385+00', '2026-12-31 10:37:51.816071+00', NULL, NULL, 3, 3, 1, false, false, 'absent', 'not_sent', 'absent', 'the request never became a message at the gateway', NULL, '+12025550107', 'Your order 7 has shipped.', '\xcfa6c2c2117eecd23d8f582d7786739d', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, 'absent~2', '{"at":"2026-12-31T10:37:48.822Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:49.824Z","state":"sending","note":"No receipt: no answer from Twilio: the request timed out."}
{"at":"2026-12-31T10:37:50.138Z","state":"sending","note":"Attempt 2: looking for the receipt."}
{"at":"2026-12-31T10:37:50.145Z","state":"sending","note":"No receipt: the gateway''s log has no such message."}
{"at":"2026-12-31T10:37:50.394Z","state":"sending","note":"Attempt 3: looking for the receipt."}
{"at":"2026-12-31T10:37:50.395Z","state":"unconfirmed","note":"No receipt: the gateway''s log has no such message. The reconciler will look for it."}
{"at":"2026-12-31T10:37:50.807Z","state":"unconfirmed","note":"Still unknown: it is not in the gateway''s log yet, and the settle time has not passed."}
{"at":"2026-12-31T10:37:51.814Z","state":"not_sent","reason":"absent","note":"Not sent: the settle time has passed, and the gateway''s log lists later messages but not this one."}
{"at":"2026-12-31T10:37:53.622Z","state":"not_sent","reason":"absent","note":"Resent as absent~2.","by":"operator"}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-31 10:37:48.824385+00', 'proved', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (21, 1798713473620841, 52, '2026-12-31 10:37:53.615172+00', '2026-12-31 10:37:53.615172+00', '2026-12-31 10:37:53.615172+00', NULL, NULL, NULL, NULL, NULL, '2026-12-31 10:37:53.618884+00', NULL, NULL, 0, 0, 0, false, false, 'canceled', 'not_sent', 'canceled', 'it was canceled', NULL, '+12025550120', 'Your order 20 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-31T10:37:53.616Z","state":"not_sent","reason":"canceled","note":"Not sent: it was canceled.","by":"operator"}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (22, 1, 54, '2026-12-31 10:37:53.621603+00', '2026-12-31 10:37:53.621603+00', '2026-12-31 10:37:53.621603+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'due', 'pending', '', '', NULL, '+12025550121', 'Your order 21 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (23, 1, 55, '2026-12-31 10:37:53.622201+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'later', 'pending', 'send_after', '', NULL, '+12025550122', 'Your order 22 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (24, 1, 56, '2026-12-31 10:37:53.62296+00', '2026-12-31 10:37:53.62296+00', '2026-12-31 10:37:53.62296+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'absent~2', 'pending', '', '', NULL, '+12025550107', 'Your order 7 has shipped.', NULL, NULL, NULL, '', '', '{}', 'absent', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (25, 2, 57, '2026-12-31 10:37:53.628162+00', '2026-12-31 10:37:53.628162+00', '2026-12-31 10:37:53.628162+00', NULL, NULL, '2026-12-31 10:38:00.629005+00', '2026-12-31 10:37:53.629458+00', '2026-12-31 10:37:53.629458+00', NULL, 9036662128652040023, '2026-12-31 10:37:55.629005+00', 1, 1, 0, false, false, 'died-mid-call', 'sending', '', '', NULL, '+12025550124', 'Your order 24 has shipped.', '\x9db32515b4954c36df3cc11d9b67dcd1', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{9036662128652040023}', NULL, NULL, '{"at":"2026-12-31T10:37:53.629Z","state":"sending","note":"Attempt 1: posting."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-31 10:37:53.629458+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (26, 1798713473633403, 58, '2026-12-31 10:37:53.631574+00', '2026-12-31 10:37:53.631574+00', '2026-12-31 10:37:53.631574+00', NULL, NULL, '2026-12-31 10:37:53.632641+00', '2026-12-31 10:37:53.633108+00', '2026-12-31 10:37:53.633108+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'vanished', 'unconfirmed', '', 'no answer in time', NULL, '+12025550125', 'Your order 25 has shipped.', '\xe98317531268b7a50a43c0862a835f93', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{980451866613865793}', NULL, NULL, '{"at":"2026-12-31T10:37:53.632Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:53.632Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-31 10:37:53.633108+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (27, 1798713473636207, 60, '2026-12-31 10:37:53.634762+00', '2026-12-31 10:37:53.634762+00', '2026-12-31 10:37:53.634762+00', NULL, NULL, '2026-12-31 10:37:53.6356+00', '2026-12-31 10:37:53.63599+00', '2026-12-31 10:37:53.63599+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'reply-lost', 'unconfirmed', '', 'no answer in time', NULL, '+12025550126', 'Your order 26 has shipped.', '\x35fcb33933015707acfabcba036e3c36', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{1514859209740644621}', NULL, NULL, '{"at":"2026-12-31T10:37:53.635Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-31T10:37:53.635Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-31 10:37:53.63599+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (28, 1, 62, '2026-12-31 10:37:53.637333+00', '2026-12-31 10:37:53.637333+00', '2026-12-31 10:37:53.637333+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'twin', 'pending', '', '', NULL, '+12025550126', 'Your order 26 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.opt_out VALUES ('2026-12-31 10:37:48.589048+00', '2026-12-31 10:37:48.589048+00', NULL, 0, true, true, '\x60a9fcba311a871ee604ffd33a33258cf27247e70fefcba0', 'default', '*', 'SM6d7d9383d164dde49986ebdc012b1287', 'reply', '', NULL);
INSERT INTO sendonce.opt_out VALUES ('2026-12-31 10:37:48.595833+00', '2026-12-31 10:37:48.595833+00', NULL, NULL, NULL, true, '\x60a9fcba311a871e4eb7782e4c042719af78c4d4fe64a424', 'default', '*', '', 'operator', 'operator', NULL);
INSERT INTO sendonce.opt_out VALUES ('2026-12-31 10:37:52.547196+00', '2026-12-31 10:37:52.547196+00', NULL, NULL, NULL, true, '\x60a9fcba311a871e70bf3f4d7ba9e3c4bea888f9b2b4fc21', 'default', 'default', '', 'gateway', '', false);
INSERT INTO sendonce.opt_out_key VALUES (true, '\xd4e3cb8fd65d267db4b9982afb3d1ea7020fc7c7614e75ecc2a6b22caeb6a2f3');
INSERT INTO sendonce.reply OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 10:37:48.585026+00', NULL, 0, true, false, 'SMb9392b0289ea0835e37dbf30877c3e08', '+12025550105', 'Bitte nebenan abgeben 🙏', '', 'default', '{default}', 'answered');
INSERT INTO sendonce.reply OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 10:37:48.589048+00', NULL, 0, true, false, 'SM6d7d9383d164dde49986ebdc012b1287', NULL, NULL, 'stop', 'default', '{default}', 'stopped');
INSERT INTO sendonce.reply_reading VALUES ('twilio AC00000000000000000000000000000001 +15005550006 ', '2026-12-31 10:37:49.80578+00', '2026-12-31 10:37:49.80578+00', '', '2026-12-31 10:37:49.80578+00', false, false, NULL);
INSERT INTO sendonce.river_job VALUES (48, 'available', 0, 3, NULL, '2026-12-31 10:37:53.612336+00', NULL, '2026-12-31 10:37:53.612336+00', 1, '{"notice_id": "template-due"}', NULL, NULL, 'send_notice', '{}', 'send_default', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (4, 'completed', 1, 1, '2026-12-31 10:37:45.800038+00', '2026-12-31 10:37:45.797031+00', '2026-12-31 10:37:45.827071+00', '2026-12-31 10:37:45.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (49, 'available', 0, 3, NULL, '2026-12-31 10:37:53.613357+00', NULL, '2026-12-31 10:37:53.613357+00', 1, '{"notice_id": "mail-due"}', NULL, NULL, 'send_notice', '{}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (50, 'available', 0, 3, NULL, '2026-12-31 10:37:53.614096+00', NULL, '2026-12-31 10:37:53.614096+00', 1, '{"notice_id": "after-stop-12025550105"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (51, 'available', 0, 3, NULL, '2026-12-31 10:37:53.614683+00', NULL, '2026-12-31 10:37:53.614683+00', 1, '{"notice_id": "after-stop-12025550106"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (52, 'available', 0, 3, NULL, '2026-12-31 10:37:53.615172+00', NULL, '2026-12-31 10:37:53.615172+00', 1, '{"notice_id": "canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (53, 'available', 0, 25, NULL, '2026-12-31 10:37:53.618884+00', NULL, '2026-12-31 10:37:53.618884+00', 1, '{"at": "2026-12-31T10:37:53.618884+00:00", "brand": "default", "state": "not_sent", "detail": "it was canceled", "reason": "canceled", "channel": "sms", "sequence": 1798713473620841, "notice_id": "canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (54, 'available', 0, 3, NULL, '2026-12-31 10:37:53.621603+00', NULL, '2026-12-31 10:37:53.621603+00', 1, '{"notice_id": "due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (55, 'scheduled', 0, 3, NULL, '2026-12-31 10:37:53.622201+00', NULL, '2999-01-01 00:00:00+00', 1, '{"notice_id": "later"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (56, 'available', 0, 3, NULL, '2026-12-31 10:37:53.62296+00', NULL, '2026-12-31 10:37:53.62296+00', 1, '{"notice_id": "absent~2"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (57, 'running', 1, 3, '2026-12-31 10:37:53.630061+00', '2026-12-31 10:37:53.628162+00', NULL, '2026-12-31 10:37:53.628162+00', 1, '{"notice_id": "died-mid-call"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (59, 'available', 0, 25, NULL, '2026-12-31 10:37:53.633108+00', NULL, '2026-12-31 10:37:53.633108+00', 1, '{"at": "2026-12-31T10:37:53.633108+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "no answer in time", "channel": "sms", "sequence": 1798713473633403, "notice_id": "vanished"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (58, 'running', 1, 3, '2026-12-31 10:37:53.634287+00', '2026-12-31 10:37:53.631574+00', NULL, '2026-12-31 10:37:53.631574+00', 1, '{"notice_id": "vanished"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (61, 'available', 0, 25, NULL, '2026-12-31 10:37:53.63599+00', NULL, '2026-12-31 10:37:53.63599+00', 1, '{"at": "2026-12-31T10:37:53.63599+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "no answer in time", "channel": "sms", "sequence": 1798713473636207, "notice_id": "reply-lost"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (60, 'running', 1, 3, '2026-12-31 10:37:53.636669+00', '2026-12-31 10:37:53.634762+00', NULL, '2026-12-31 10:37:53.634762+00', 1, '{"notice_id": "reply-lost"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (62, 'available', 0, 3, NULL, '2026-12-31 10:37:53.637333+00', NULL, '2026-12-31 10:37:53.637333+00', 1, '{"notice_id": "twin"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (5, 'completed', 1, 1, '2026-12-31 10:37:46.799953+00', '2026-12-31 10:37:46.797368+00', '2026-12-31 10:37:46.818021+00', '2026-12-31 10:37:46.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (6, 'completed', 1, 1, '2026-12-31 10:37:47.799432+00', '2026-12-31 10:37:47.796923+00', '2026-12-31 10:37:47.821861+00', '2026-12-31 10:37:47.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (13, 'completed', 1, 3, '2026-12-31 10:37:48.04268+00', '2026-12-31 10:37:48.032454+00', '2026-12-31 10:37:48.048687+00', '2026-12-31 10:37:48.032454+00', 1, '{"notice_id": "landline~2"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (2, 'retryable', 4, 25, '2026-12-31 10:37:51.107065+00', '2026-12-31 10:37:43.026086+00', NULL, '2026-12-31 10:37:59.606562+00', 1, '{"at": "2026-12-31T10:37:43.026086+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713463026327, "notice_id": "templated", "message_id": "SMb4a14bf433b8592d3d3611afed9fc332"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:43.240363165Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:44.55929249Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:46.669675307Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}","{\"at\": \"2026-12-31T10:37:51.108595191Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 4}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (22, 'completed', 1, 1, '2026-12-31 10:37:48.798679+00', '2026-12-31 10:37:48.797079+00', '2026-12-31 10:37:48.810674+00', '2026-12-31 10:37:48.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (23, 'completed', 1, 1, '2026-12-31 10:37:49.801202+00', '2026-12-31 10:37:49.797586+00', '2026-12-31 10:37:49.831637+00', '2026-12-31 10:37:49.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (21, 'cancelled', 3, 3, '2026-12-31 10:37:50.393492+00', '2026-12-31 10:37:48.60127+00', '2026-12-31 10:37:50.39872+00', '2026-12-31 10:37:50.152258+00', 1, '{"notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.821528224Z\", \"error\": \"sending: this attempt brought no receipt (no answer from Twilio: the request timed out). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:50.136457769Z\", \"error\": \"sending: this attempt brought no receipt (the gateway''s log has no such message). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:50.394125483Z\", \"error\": \"unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`.\", \"trace\": \"\", \"attempt\": 3}"}', 'send_notice', '{"output": "unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (28, 'completed', 1, 1, '2026-12-31 10:37:50.799914+00', '2026-12-31 10:37:50.797912+00', '2026-12-31 10:37:50.816264+00', '2026-12-31 10:37:50.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (12, 'available', 3, 25, '2026-12-31 10:37:51.638735+00', '2026-12-31 10:37:48.032454+00', NULL, '2026-12-31 10:37:56.025634+00', 1, '{"at": "2026-12-31T10:37:48.032454+00:00", "code": "twilio:21614", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient''s number is not a mobile number (Twilio 21614)", "reason": "rejected", "channel": "sms", "sequence": 1798713468039947, "notice_id": "landline", "resent_as": "landline~2"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.251254797Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.563629006Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.640217698Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (47, 'available', 0, 25, NULL, '2026-12-31 10:37:53.60438+00', NULL, '2026-12-31 10:37:53.60438+00', 1, '{"at": "2026-12-31T10:37:53.60438+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713473604624, "notice_id": "accepted", "message_id": "SM05ead7df15ff813d933839fcbf0c9530"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (1, 'completed', 1, 3, '2026-12-31 10:37:43.004316+00', '2026-12-31 10:37:42.984311+00', '2026-12-31 10:37:43.027422+00', '2026-12-31 10:37:42.984311+00', 1, '{"notice_id": "templated"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send_default', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (7, 'completed', 1, 3, '2026-12-31 10:37:48.022129+00', '2026-12-31 10:37:47.822402+00', '2026-12-31 10:37:48.036521+00', '2026-12-31 10:37:47.822402+00', 1, '{"notice_id": "mailed"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (9, 'cancelled', 1, 3, '2026-12-31 10:37:48.019864+00', '2026-12-31 10:37:47.824725+00', '2026-12-31 10:37:48.042644+00', '2026-12-31 10:37:47.824725+00', 1, '{"notice_id": "landline"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.0210866Z\", \"error\": \"not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not a mobile number (Twilio 21614)). Retrying this job sends nothing. The notice may have changed since: see /notices/landline in the console, or `sendonce show landline`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not a mobile number (Twilio 21614)). Retrying this job sends nothing. The notice may have changed since: see /notices/landline in the console, or `sendonce show landline`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (16, 'available', 3, 25, '2026-12-31 10:37:51.638735+00', '2026-12-31 10:37:48.2918+00', NULL, '2026-12-31 10:37:55.648118+00', 1, '{"at": "2026-12-31T10:37:48.2918+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713468292136, "notice_id": "answered", "message_id": "SM487ab75ffdc61da01502bd8f3fff9d66"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.514639817Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.563266848Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.639904262Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (38, 'cancelled', 1, 3, '2026-12-31 10:37:52.808719+00', '2026-12-31 10:37:52.551277+00', '2026-12-31 10:37:52.812282+00', '2026-12-31 10:37:52.551277+00', 1, '{"notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.8092833Z\", \"error\": \"not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (8, 'cancelled', 1, 3, '2026-12-31 10:37:48.022129+00', '2026-12-31 10:37:47.823858+00', '2026-12-31 10:37:48.034954+00', '2026-12-31 10:37:47.823858+00', 1, '{"notice_id": "mail-in-doubt"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.023559491Z\", \"error\": \"unconfirmed: when this job ended the mail might have gone out, so it is not repeated (the mail was handed over, and the mail server''s last reply was lost). Retrying this job sends nothing. The notice may have changed since: see /notices/mail-in-doubt in the console, or `sendonce show mail-in-doubt`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "unconfirmed: when this job ended the mail might have gone out, so it is not repeated (the mail was handed over, and the mail server''s last reply was lost). Retrying this job sends nothing. The notice may have changed since: see /notices/mail-in-doubt in the console, or `sendonce show mail-in-doubt`."}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (15, 'completed', 1, 3, '2026-12-31 10:37:48.288595+00', '2026-12-31 10:37:48.049417+00', '2026-12-31 10:37:48.293048+00', '2026-12-31 10:37:48.049417+00', 1, '{"notice_id": "answered"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (18, 'completed', 1, 3, '2026-12-31 10:37:48.55925+00', '2026-12-31 10:37:48.31459+00', '2026-12-31 10:37:48.562966+00', '2026-12-31 10:37:48.31459+00', 1, '{"notice_id": "stopped"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (3, 'retryable', 4, 25, '2026-12-31 10:37:51.107065+00', '2026-12-31 10:37:43.048219+00', NULL, '2026-12-31 10:37:59.206343+00', 1, '{"at": "2026-12-31T10:37:43.048219+00:00", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798713463048496, "notice_id": "templated", "message_id": "SMb4a14bf433b8592d3d3611afed9fc332"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:43.24034438Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:44.30680672Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:46.669925897Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}","{\"at\": \"2026-12-31T10:37:51.108556348Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 4}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (25, 'completed', 1, 3, '2026-12-31 10:37:50.666011+00', '2026-12-31 10:37:50.399735+00', '2026-12-31 10:37:51.675135+00', '2026-12-31 10:37:50.399735+00', 1, '{"notice_id": "delivered"}', '{sample}', NULL, 'send_notice', '{"output": "delivered when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (10, 'available', 3, 25, '2026-12-31 10:37:51.908572+00', '2026-12-31 10:37:48.033532+00', NULL, '2026-12-31 10:37:56.057983+00', 1, '{"at": "2026-12-31T10:37:48.033532+00:00", "brand": "default", "route": "email", "state": "unconfirmed", "detail": "the mail was handed over, and the mail server''s last reply was lost", "channel": "email", "sequence": 1798713468033941, "notice_id": "mail-in-doubt"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.251120655Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.563356806Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.909928585Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (17, 'available', 3, 25, '2026-12-31 10:37:52.180309+00', '2026-12-31 10:37:48.312965+00', NULL, '2026-12-31 10:37:56.433044+00', 1, '{"at": "2026-12-31T10:37:48.312965+00:00", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798713468313323, "notice_id": "answered", "message_id": "SM487ab75ffdc61da01502bd8f3fff9d66"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.514575236Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.815404416Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:52.18202009Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (34, 'cancelled', 1, 3, '2026-12-31 10:37:52.27236+00', '2026-12-31 10:37:52.02383+00', '2026-12-31 10:37:52.27596+00', '2026-12-31 10:37:52.02383+00', 1, '{"notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.272875651Z\", \"error\": \"not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (43, 'completed', 1, 3, '2026-12-31 10:37:53.334968+00', '2026-12-31 10:37:53.071926+00', '2026-12-31 10:37:53.338941+00', '2026-12-31 10:37:53.071926+00', 1, '{"notice_id": "erased"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (46, 'completed', 1, 3, '2026-12-31 10:37:53.601838+00', '2026-12-31 10:37:53.364111+00', '2026-12-31 10:37:53.605211+00', '2026-12-31 10:37:53.364111+00', 1, '{"notice_id": "accepted"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (11, 'available', 3, 25, '2026-12-31 10:37:51.638735+00', '2026-12-31 10:37:48.03512+00', NULL, '2026-12-31 10:37:56.03387+00', 1, '{"at": "2026-12-31T10:37:48.03512+00:00", "brand": "default", "route": "email", "state": "accepted", "channel": "email", "sequence": 1798713468035417, "notice_id": "mailed", "message_id": "so1-bWFpbGVk@shop.example"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.251258604Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.563530101Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.640131537Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (27, 'available', 2, 25, '2026-12-31 10:37:51.908572+00', '2026-12-31 10:37:50.695699+00', NULL, '2026-12-31 10:37:54.038702+00', 1, '{"at": "2026-12-31T10:37:50.695699+00:00", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798713470696179, "notice_id": "delivered", "message_id": "SM11db3006e47a9e741fe5a4461015fe9a"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:50.85156433Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:51.909629806Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (14, 'available', 3, 25, '2026-12-31 10:37:51.638735+00', '2026-12-31 10:37:48.047553+00', NULL, '2026-12-31 10:37:55.872374+00', 1, '{"at": "2026-12-31T10:37:48.047553+00:00", "brand": "default", "route": "email", "state": "accepted", "channel": "email", "sequence": 1798713468047860, "notice_id": "landline~2", "resend_of": "landline", "message_id": "so1-bGFuZGxpbmV-Mg@shop.example"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.251036949Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.563533868Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.640320922Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (24, 'available', 2, 25, '2026-12-31 10:37:51.908572+00', '2026-12-31 10:37:50.396922+00', NULL, '2026-12-31 10:37:53.986996+00', 1, '{"at": "2026-12-31T10:37:50.396922+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "the gateway''s log has no such message", "channel": "sms", "sequence": 1798713470397592, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:50.600802668Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:51.909842373Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (26, 'available', 2, 25, '2026-12-31 10:37:52.180309+00', '2026-12-31 10:37:50.6932+00', NULL, '2026-12-31 10:37:54.235339+00', 1, '{"at": "2026-12-31T10:37:50.6932+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713470693771, "notice_id": "delivered", "message_id": "SM11db3006e47a9e741fe5a4461015fe9a"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:50.851875613Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:52.181866252Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (31, 'completed', 1, 3, '2026-12-31 10:37:51.998689+00', '2026-12-31 10:37:51.818214+00', '2026-12-31 10:37:52.003573+00', '2026-12-31 10:37:51.818214+00', 1, '{"notice_id": "undelivered"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (29, 'completed', 1, 1, '2026-12-31 10:37:51.798648+00', '2026-12-31 10:37:51.79755+00', '2026-12-31 10:37:51.817608+00', '2026-12-31 10:37:51.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (20, 'available', 3, 25, '2026-12-31 10:37:51.908572+00', '2026-12-31 10:37:48.582513+00', NULL, '2026-12-31 10:37:56.129651+00', 1, '{"at": "2026-12-31T10:37:48.582513+00:00", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798713468582906, "notice_id": "stopped", "message_id": "SM791be54c5ce15d5e01bc0076db107793"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.788813361Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.815089285Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:51.910099034Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (19, 'available', 3, 25, '2026-12-31 10:37:52.180309+00', '2026-12-31 10:37:48.561975+00', NULL, '2026-12-31 10:37:56.484037+00', 1, '{"at": "2026-12-31T10:37:48.561975+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713468562232, "notice_id": "stopped", "message_id": "SM791be54c5ce15d5e01bc0076db107793"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:48.788879715Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:49.81562044Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-31T10:37:52.182134664Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (35, 'available', 1, 25, '2026-12-31 10:37:52.4464+00', '2026-12-31 10:37:52.275078+00', NULL, '2026-12-31 10:37:53.539836+00', 1, '{"at": "2026-12-31T10:37:52.275078+00:00", "code": "twilio:21211", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient''s number is not valid (Twilio 21211)", "reason": "rejected", "channel": "sms", "sequence": 1798713472275348, "notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.447286363Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (36, 'cancelled', 1, 3, '2026-12-31 10:37:52.545918+00', '2026-12-31 10:37:52.276482+00', '2026-12-31 10:37:52.550721+00', '2026-12-31 10:37:52.276482+00', 1, '{"notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.54646497Z\", \"error\": \"not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (37, 'available', 1, 25, '2026-12-31 10:37:52.697968+00', '2026-12-31 10:37:52.548626+00', NULL, '2026-12-31 10:37:53.713158+00', 1, '{"at": "2026-12-31T10:37:52.548626+00:00", "code": "twilio:21610", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "channel": "sms", "sequence": 1798713472548865, "notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.698849565Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (39, 'completed', 1, 1, '2026-12-31 10:37:52.79922+00', '2026-12-31 10:37:52.797991+00', '2026-12-31 10:37:52.809574+00', '2026-12-31 10:37:52.796717+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (30, 'available', 2, 25, '2026-12-31 10:37:53.226843+00', '2026-12-31 10:37:51.816071+00', NULL, '2026-12-31 10:37:55.309637+00', 1, '{"at": "2026-12-31T10:37:51.816071+00:00", "brand": "default", "route": "default", "state": "not_sent", "detail": "the request never became a message at the gateway", "reason": "absent", "channel": "sms", "sequence": 1798713471816381, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:51.910013734Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:53.228139975Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (33, 'available', 2, 25, '2026-12-31 10:37:53.493247+00', '2026-12-31 10:37:52.022431+00', NULL, '2026-12-31 10:37:55.601118+00', 1, '{"at": "2026-12-31T10:37:52.022431+00:00", "code": "twilio:30003", "brand": "default", "route": "default", "state": "undelivered", "detail": "the phone is off or out of reach (Twilio 30003)", "channel": "sms", "segments": 1, "sequence": 1798713472022708, "notice_id": "undelivered", "message_id": "SMb8c784664625bc1184003ebd37275926"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.18158271Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:53.494996046Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (40, 'available', 1, 25, '2026-12-31 10:37:52.952146+00', '2026-12-31 10:37:52.811073+00', NULL, '2026-12-31 10:37:54.008389+00', 1, '{"at": "2026-12-31T10:37:52.811073+00:00", "brand": "default", "state": "not_sent", "detail": "the number''s country, GB, is not in SENDONCE_COUNTRIES", "reason": "blocked", "channel": "sms", "sequence": 1798713472811393, "notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.95307355Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (41, 'cancelled', 1, 3, '2026-12-31 10:37:53.069283+00', '2026-12-31 10:37:52.812744+00', '2026-12-31 10:37:53.071421+00', '2026-12-31 10:37:52.812744+00', 1, '{"notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:53.069808214Z\", \"error\": \"not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (42, 'available', 1, 25, '2026-12-31 10:37:53.226843+00', '2026-12-31 10:37:53.070491+00', NULL, '2026-12-31 10:37:54.23909+00', 1, '{"at": "2026-12-31T10:37:53.070491+00:00", "brand": "default", "state": "not_sent", "detail": "it expired", "reason": "expired", "channel": "sms", "sequence": 1798713473070767, "notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:53.228284556Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (32, 'available', 2, 25, '2026-12-31 10:37:53.226843+00', '2026-12-31 10:37:52.00266+00', NULL, '2026-12-31 10:37:55.381595+00', 1, '{"at": "2026-12-31T10:37:52.00266+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713472002908, "notice_id": "undelivered", "message_id": "SMb8c784664625bc1184003ebd37275926"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:52.182274917Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-31T10:37:53.22814225Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (45, 'available', 1, 25, '2026-12-31 10:37:53.493247+00', '2026-12-31 10:37:53.358749+00', NULL, '2026-12-31 10:37:54.499988+00', 1, '{"at": "2026-12-31T10:37:53.358749+00:00", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798713473359286, "notice_id": "erased", "message_id": "SMfd0536c96a04f7eced6e111abb735e87"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:53.494631974Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (44, 'available', 1, 25, '2026-12-31 10:37:53.493247+00', '2026-12-31 10:37:53.337724+00', NULL, '2026-12-31 10:37:54.516424+00', 1, '{"at": "2026-12-31T10:37:53.337724+00:00", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798713473338035, "notice_id": "erased", "message_id": "SMfd0536c96a04f7eced6e111abb735e87"}', '{sample}', '{"{\"at\": \"2026-12-31T10:37:53.495251554Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_migration VALUES ('main', 1, '2026-12-31 10:37:42.748503+00');
INSERT INTO sendonce.river_migration VALUES ('main', 2, '2026-12-31 10:37:42.751546+00');
INSERT INTO sendonce.river_migration VALUES ('main', 3, '2026-12-31 10:37:42.759128+00');
INSERT INTO sendonce.river_migration VALUES ('main', 4, '2026-12-31 10:37:42.760533+00');
INSERT INTO sendonce.river_migration VALUES ('main', 5, '2026-12-31 10:37:42.764563+00');
INSERT INTO sendonce.river_migration VALUES ('main', 6, '2026-12-31 10:37:42.773405+00');
INSERT INTO sendonce.river_migration VALUES ('main', 7, '2026-12-31 10:37:42.775533+00');
INSERT INTO sendonce.river_migration VALUES ('main', 8, '2026-12-31 10:37:42.779796+00');
INSERT INTO sendonce.river_queue VALUES ('send', '2026-12-31 10:37:42.980205+00', '{}', NULL, '2026-12-31 10:37:42.980205+00');
INSERT INTO sendonce.river_queue VALUES ('retry', '2026-12-31 10:37:42.981147+00', '{}', NULL, '2026-12-31 10:37:42.981147+00');
INSERT INTO sendonce.river_queue VALUES ('retry_routed', '2026-12-31 10:37:42.981462+00', '{}', NULL, '2026-12-31 10:37:42.981462+00');
INSERT INTO sendonce.river_queue VALUES ('mail', '2026-12-31 10:37:42.982025+00', '{}', NULL, '2026-12-31 10:37:42.982025+00');
INSERT INTO sendonce.river_queue VALUES ('send_default', '2026-12-31 10:37:42.982452+00', '{}', NULL, '2026-12-31 10:37:42.982452+00');
INSERT INTO sendonce.river_queue VALUES ('reconcile', '2026-12-31 10:37:42.982619+00', '{}', NULL, '2026-12-31 10:37:42.982619+00');
INSERT INTO sendonce.river_queue VALUES ('webhook', '2026-12-31 10:37:42.982786+00', '{}', NULL, '2026-12-31 10:37:42.982786+00');
INSERT INTO sendonce.rules VALUES (true, true, '{"brands": {"default": ["default"]}, "routes": {"default": {"account": "AC00000000000000000000000000000001", "gateway": "twilio", "countries": null, "key_lifetime": 0}}, "settle": 2000000000, "mailing": ["default"], "only_to": null, "countries": ["US"], "time_zone": "auto", "quiet_hours": "", "auto_resends": 0, "expire_after": 3153600000000000000}');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'accepted', '', 2, NULL, 'email', '2026-12-31 10:37:48.047553+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'delivered', '', 4, NULL, NULL, '2026-12-31 10:37:50.6932+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'absent', 1, NULL, NULL, '2026-12-31 10:37:51.816071+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'undelivered', '', 1, NULL, NULL, '2026-12-31 10:37:52.00266+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'opted_out', 1, NULL, NULL, '2026-12-31 10:37:52.548626+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'rejected', 2, NULL, NULL, '2026-12-31 10:37:52.275078+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'blocked', 1, NULL, NULL, '2026-12-31 10:37:52.811073+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'expired', 1, NULL, NULL, '2026-12-31 10:37:53.070491+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'accepted', '', 1, NULL, NULL, '2026-12-31 10:37:53.337724+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'accepted', '', -1, NULL, NULL, '2026-12-31 10:37:53.337724+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'delivered', '', 1, NULL, NULL, '2026-12-31 10:37:53.337724+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'accepted', '', 1, NULL, NULL, '2026-12-31 10:37:53.60438+00');
INSERT INTO sendonce.tally VALUES ('2026-12-31 10:35:00+00', 'not_sent', 'canceled', 1, NULL, NULL, '2026-12-31 10:37:53.618884+00');
SELECT pg_catalog.setval('public.sendonce_outbox_id_seq', 2, true);
SELECT pg_catalog.setval('sendonce.notice_seq', 28, true);
SELECT pg_catalog.setval('sendonce.reply_seq_seq', 3, true);
SELECT pg_catalog.setval('sendonce.river_job_id_seq', 62, true);
SELECT pg_catalog.setval('sendonce.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.sendonce_outbox
    ADD CONSTRAINT sendonce_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.bill_total
    ADD CONSTRAINT bill_total_pkey PRIMARY KEY (day, brand, country, route, currency);
ALTER TABLE ONLY sendonce.brand
    ADD CONSTRAINT brand_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_message_id_key UNIQUE (message_id);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.channel
    ADD CONSTRAINT channel_pkey PRIMARY KEY (name);
ALTER TABLE sendonce.notice
    ADD CONSTRAINT doubt_fits_state CHECK (
CASE
    WHEN (state = ANY (ARRAY['sending'::text, 'unconfirmed'::text])) THEN ((cardinality(doubts) > 0) AND (num_nulls(first_post_at, last_post_at) = 0) AND ((by_email IS TRUE) OR (num_nulls(twin, due_at) = 0)))
    ELSE (cardinality(doubts) = 0)
END) NOT VALID;
ALTER TABLE ONLY sendonce.feature
    ADD CONSTRAINT feature_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.heartbeat
    ADD CONSTRAINT heartbeat_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (kind, message_id);
ALTER TABLE ONLY sendonce.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);
ALTER TABLE ONLY sendonce.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (id);
ALTER TABLE sendonce.notice
    ADD CONSTRAINT open_notice_is_whole CHECK (
CASE
    WHEN (state <> ALL (ARRAY['pending'::text, 'sending'::text, 'unconfirmed'::text])) THEN (closed_at IS NOT NULL)
    WHEN by_email THEN ((closed_at IS NULL) AND ((state = 'unconfirmed'::text) OR ((email IS NOT NULL) AND (num_nonnulls(body, template) > 0))))
    ELSE ((closed_at IS NULL) AND (recipient IS NOT NULL) AND ((body IS NOT NULL) OR ((state = 'pending'::text) AND (template IS NOT NULL))))
END) NOT VALID;
ALTER TABLE ONLY sendonce.opt_out_key
    ADD CONSTRAINT opt_out_key_pkey PRIMARY KEY (sole);
ALTER TABLE ONLY sendonce.opt_out
    ADD CONSTRAINT opt_out_pkey PRIMARY KEY (digest, brand, stops, route, message_id);
ALTER TABLE ONLY sendonce.pause
    ADD CONSTRAINT pause_pkey PRIMARY KEY (kind, name);
ALTER TABLE sendonce.notice
    ADD CONSTRAINT reason_fits_state CHECK (
CASE state
    WHEN 'pending'::text THEN (reason = ANY (ARRAY[''::text, 'send_after'::text, 'quiet_hours'::text, 'twin'::text, 'held'::text, 'unconfigured'::text]))
    WHEN 'unconfirmed'::text THEN (reason = ANY (ARRAY[''::text, 'rejected'::text, 'opted_out'::text, 'blocked'::text, 'expired'::text, 'canceled'::text]))
    WHEN 'not_sent'::text THEN (reason = ANY (ARRAY['rejected'::text, 'opted_out'::text, 'blocked'::text, 'expired'::text, 'canceled'::text, 'absent'::text]))
    WHEN 'undelivered'::text THEN (reason = ANY (ARRAY[''::text, 'opted_out'::text]))
    ELSE ((reason = ''::text) AND (state = ANY (ARRAY['sending'::text, 'accepted'::text, 'delivered'::text])))
END) NOT VALID;
ALTER TABLE ONLY sendonce.reply
    ADD CONSTRAINT reply_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.reply_reading
    ADD CONSTRAINT reply_reading_pkey PRIMARY KEY (sender);
ALTER TABLE ONLY sendonce.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY sendonce.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.route_countries
    ADD CONSTRAINT route_countries_pkey PRIMARY KEY (route);
ALTER TABLE ONLY sendonce.route_rate
    ADD CONSTRAINT route_rate_pkey PRIMARY KEY (route);
ALTER TABLE ONLY sendonce.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY sendonce.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (message_id);
ALTER TABLE ONLY sendonce.shopify_skip
    ADD CONSTRAINT shopify_skip_pkey PRIMARY KEY (brand, cause);
CREATE INDEX sendonce_outbox_waiting ON public.sendonce_outbox USING btree (id) WHERE (problem IS NULL);
CREATE INDEX canary_by_posted_at ON sendonce.canary USING btree (posted_at);
CREATE INDEX incident_by_at ON sendonce.incident USING btree (at);
CREATE INDEX notice_by_arrival ON sendonce.notice USING btree (created_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX notice_by_brand ON sendonce.notice USING btree (brand, state, seq) WHERE ((brand IS NOT NULL) AND (closed_at IS NOT NULL));
CREATE INDEX notice_by_closed_at ON sendonce.notice USING btree (closed_at) WHERE ((closed_at IS NOT NULL) AND (recipient IS NOT NULL));
CREATE INDEX notice_by_due_at ON sendonce.notice USING btree (state, due_at) WHERE ((due_at IS NOT NULL) AND (state <> 'sending'::text));
CREATE INDEX notice_by_email ON sendonce.notice USING btree (lower(email)) WHERE (email IS NOT NULL);
CREATE INDEX notice_by_id_number ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'::text), ''::text)) WITH (gin_pending_list_limit='256') WHERE ((order_number IS NULL) AND (closed_at IS NOT NULL));
CREATE INDEX notice_by_order ON sendonce.notice USING btree (sendonce.order_key(order_number)) WHERE (order_number IS NOT NULL);
CREATE INDEX notice_by_ready_at ON sendonce.notice USING btree (ready_at) WHERE (state = 'pending'::text);
CREATE INDEX notice_by_recipient ON sendonce.notice USING btree (recipient) WHERE (recipient IS NOT NULL);
CREATE INDEX notice_by_state ON sendonce.notice USING btree (state, seq);
CREATE INDEX notice_dropped ON sendonce.notice USING btree (closed_at) WHERE ((state = 'undelivered'::text) AND (fault = ANY (ARRAY['rate'::text, 'sender'::text])));
CREATE INDEX notice_mail_by_closed_at ON sendonce.notice USING btree (closed_at) WHERE ((closed_at IS NOT NULL) AND (recipient IS NULL) AND (email IS NOT NULL));
CREATE UNIQUE INDEX notice_one_per_message ON sendonce.notice USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE UNIQUE INDEX notice_one_twin_in_doubt ON sendonce.notice USING btree (twin) WHERE (state = ANY (ARRAY['sending'::text, 'unconfirmed'::text]));
CREATE INDEX notice_uncounted ON sendonce.notice USING btree (created_at) WHERE ((message_id IS NOT NULL) AND (country IS NULL));
CREATE INDEX notice_untold ON sendonce.notice USING btree (closed_at) WHERE ((state = ANY (ARRAY['not_sent'::text, 'undelivered'::text])) AND (resent_as IS NULL));
CREATE INDEX reply_by_brand ON sendonce.reply USING btree (brand, received_at, seq);
CREATE INDEX reply_by_notice ON sendonce.reply USING btree (notice_id) WHERE (notice_id IS NOT NULL);
CREATE INDEX reply_by_number ON sendonce.reply USING btree (number) WHERE (number IS NOT NULL);
CREATE INDEX reply_by_time ON sendonce.reply USING btree (received_at, seq);
CREATE INDEX reply_unapplied ON sendonce.reply USING btree (seq) WHERE unapplied;
CREATE INDEX reply_unerased ON sendonce.reply USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX river_job_args_index ON sendonce.river_job USING gin (args) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_kind ON sendonce.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON sendonce.river_job USING gin (metadata) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_prioritized_fetching_index ON sendonce.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON sendonce.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON sendonce.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND sendonce.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON sendonce.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON sendonce.river_notification USING btree (topic, id);
CREATE TRIGGER complete_change BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text) AND (new.state <> old.state))) EXECUTE FUNCTION sendonce.complete_change();
CREATE TRIGGER complete_content BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text) AND (num_nonnulls(old.email, old.data, old.locale) > 0))) EXECUTE FUNCTION sendonce.complete_content();
CREATE TRIGGER complete_forget AFTER UPDATE OF recipient ON sendonce.notice FOR EACH ROW WHEN (((new.recipient IS NULL) AND (new.erased_at IS NULL) AND (current_query() ~~ 'WITH erased AS %'::text))) EXECUTE FUNCTION sendonce.complete_forget();
CREATE TRIGGER keep_brand BEFORE INSERT ON sendonce.notice FOR EACH ROW WHEN (((new.resend_of IS NOT NULL) AND (current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text))) EXECUTE FUNCTION sendonce.keep_brand();
CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job FOR EACH ROW WHEN ((old.metadata ? 'cancel_attempted_at'::text)) EXECUTE FUNCTION sendonce.keep_cancel();
CREATE TRIGGER keep_mail BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN ((old.by_email AND (new.reason = ANY (ARRAY['blocked'::text, 'quiet_hours'::text])) AND (new.reason <> old.reason) AND (current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text))) EXECUTE FUNCTION sendonce.keep_mail();
CREATE TRIGGER keep_opt_out BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text) AND (new.attempts > old.attempts) AND (num_nonnulls(old.brand, old.template, old.by_email) = 0))) EXECUTE FUNCTION sendonce.keep_opt_out();
CREATE TRIGGER keep_sender BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text) AND (num_nonnulls(old.brand, old.route, old.template, old.by_email) > 0) AND ((new.attempts > old.attempts) OR ((new.version = old.version) AND (new.due_at > old.due_at))))) EXECUTE FUNCTION sendonce.keep_sender();
CREATE TRIGGER keep_stop BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.reason = 'absent'::text) AND (new.absence IS NULL) AND (old.state = 'unconfirmed'::text))) EXECUTE FUNCTION sendonce.keep_stop();
CREATE TRIGGER keep_unwanted BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((old.reason = 'canceled'::text) AND (new.reason <> 'canceled'::text))) EXECUTE FUNCTION sendonce.keep_unwanted();
CREATE TRIGGER learn_opt_out AFTER UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.reason = 'opted_out'::text) AND (old.reason <> 'opted_out'::text) AND ((new.state = 'undelivered'::text) OR (NOT (new.doubts @> old.doubts))))) EXECUTE FUNCTION sendonce.learn_opt_out();
CREATE TRIGGER lift_version BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.version <= (old.version + 1)) AND (new.state <> old.state) AND (new.state <> ALL (ARRAY['pending'::text, 'sending'::text])))) EXECUTE FUNCTION sendonce.lift_version();
CREATE TRIGGER note_hold BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((old.state = 'sending'::text) AND (new.state = 'pending'::text))) EXECUTE FUNCTION sendonce.note_hold();
CREATE TRIGGER note_late_receipt AFTER UPDATE ON sendonce.notice FOR EACH ROW WHEN ((((old.state = 'not_sent'::text) AND (new.message_id IS NOT NULL)) OR ((old.state = 'undelivered'::text) AND (new.state = 'delivered'::text) AND (new.resent_as IS NOT NULL)))) EXECUTE FUNCTION sendonce.note_late_receipt();
CREATE TRIGGER review_failure BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.state = 'undelivered'::text) AND (new.fault IS NULL) AND (old.state <> 'undelivered'::text))) EXECUTE FUNCTION sendonce.review_failure();
GRANT USAGE ON SCHEMA sendonce TO PUBLIC;
REVOKE ALL ON FUNCTION sendonce.enqueue(notices jsonb) FROM PUBLIC;
