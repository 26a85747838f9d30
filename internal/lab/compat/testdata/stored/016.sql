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
    RETURN NEW;
END $$;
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
    IF predecessor.brand IS NOT NULL THEN
        RAISE 'this build cannot resend a notice that has a brand; use the newer one';
    END IF;
    NEW.order_number := predecessor.order_number;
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
CREATE FUNCTION sendonce.keep_sender() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.attempts = OLD.attempts THEN
        RETURN NULL;
    ELSIF OLD.brand IS NULL AND OLD.state = 'pending' THEN
        NEW.route := NULL;
        RETURN NEW;
    END IF;
    UPDATE sendonce.river_job SET queue = CASE OLD.state WHEN 'pending' THEN sendonce.send_queue(OLD.brand) ELSE 'retry_routed' END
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
END $_$;
CREATE FUNCTION sendonce.read_brand(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    RETURN nullif(lower(sendonce.trimmed(written) COLLATE "C"), 'default');
END $$;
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
    CONSTRAINT doubt_fits_state CHECK (
CASE
    WHEN (state = ANY (ARRAY['sending'::text, 'unconfirmed'::text])) THEN ((cardinality(doubts) > 0) AND (num_nulls(twin, first_post_at, last_post_at, due_at) = 0))
    ELSE (cardinality(doubts) = 0)
END),
    CONSTRAINT message_fits_state CHECK (((message_id IS NOT NULL) = (state = ANY (ARRAY['accepted'::text, 'delivered'::text, 'undelivered'::text])))),
    CONSTRAINT open_notice_is_whole CHECK (
CASE
    WHEN (state = ANY (ARRAY['pending'::text, 'sending'::text, 'unconfirmed'::text])) THEN ((closed_at IS NULL) AND (recipient IS NOT NULL) AND (body IS NOT NULL))
    ELSE (closed_at IS NOT NULL)
END)
)
WITH (autovacuum_vacuum_scale_factor='0.01', autovacuum_vacuum_threshold='50000', vacuum_index_cleanup='on');
CREATE SEQUENCE sendonce.notice_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.notice_seq OWNED BY sendonce.notice.seq;
CREATE TABLE sendonce.pause (
    kind text NOT NULL,
    name text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT pause_kind_check CHECK ((kind = ANY (ARRAY['brand'::text, 'route'::text])))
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
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-27 07:10:51.104076+00', '{"id":"in-outbox","to":"+12025550117","text":"Your order 17 has shipped."}', NULL);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-27 07:10:51.104076+00', 'not JSON', 'is not JSON');
INSERT INTO sendonce.brand VALUES ('default', '{default}');
INSERT INTO sendonce.channel VALUES ('callbacks:default', '2026-12-27 07:10:51.025089+00', 0, '', NULL, NULL);
INSERT INTO sendonce.channel VALUES ('webhooks', NULL, 16, 'the receiver gave no answer: connection refused', '2026-12-27 07:10:49.062469+00', '2026-12-27 07:10:51.026395+00');
INSERT INTO sendonce.feature VALUES ('webhooks');
INSERT INTO sendonce.heartbeat VALUES ('reconciler', '', '2026-12-27 07:10:46.716078+00', '2026-12-27 07:10:50.133845+00', NULL);
INSERT INTO sendonce.migration VALUES (1, '2026-12-27 07:10:46.716078+00');
INSERT INTO sendonce.migration VALUES (2, '2026-12-27 07:10:46.736364+00');
INSERT INTO sendonce.migration VALUES (3, '2026-12-27 07:10:46.749419+00');
INSERT INTO sendonce.migration VALUES (4, '2026-12-27 07:10:46.761527+00');
INSERT INTO sendonce.migration VALUES (5, '2026-12-27 07:10:46.763523+00');
INSERT INTO sendonce.migration VALUES (6, '2026-12-27 07:10:46.7737+00');
INSERT INTO sendonce.migration VALUES (7, '2026-12-27 07:10:46.77461+00');
INSERT INTO sendonce.migration VALUES (8, '2026-12-27 07:10:46.781683+00');
INSERT INTO sendonce.migration VALUES (9, '2026-12-27 07:10:46.788466+00');
INSERT INTO sendonce.migration VALUES (10, '2026-12-27 07:10:46.790874+00');
INSERT INTO sendonce.migration VALUES (11, '2026-12-27 07:10:46.791657+00');
INSERT INTO sendonce.migration VALUES (12, '2026-12-27 07:10:46.803798+00');
INSERT INTO sendonce.migration VALUES (13, '2026-12-27 07:10:46.806705+00');
INSERT INTO sendonce.migration VALUES (14, '2026-12-27 07:10:46.807547+00');
INSERT INTO sendonce.migration VALUES (15, '2026-12-27 07:10:46.813091+00');
INSERT INTO sendonce.migration VALUES (16, '2026-12-27 07:10:46.813681+00');
INSERT INTO sendonce.notice VALUES (2, 1798355448681664, 3, '2026-12-27 07:10:48.629381+00', '2026-03-01 09:00:00+00', '2026-12-27 07:10:48.629381+00', NULL, NULL, NULL, '2026-12-27 07:10:48.645998+00', '2026-12-27 07:10:48.645998+00', '2026-12-27 07:10:48.674272+00', NULL, NULL, 1, 1, 0, false, false, 'delivered', 'delivered', '', '', 'SM97b8b39d2c7d5714f7f792535a95cf90', '+12025550101', 'Ihr Päckchen 📦 is ''on'' its
way.', '\xca595198a24ddb1685ed5150c06bc045', '2026-03-01T14:30:00+05:30', 'Asia/Kolkata', 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:48.643Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:48.672Z","state":"accepted","note":"Accepted, by a status callback."}
{"at":"2026-12-27T07:10:48.679Z","state":"delivered","note":"Delivered, by a status callback."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (3, 1798355449471095, 8, '2026-12-27 07:10:49.177769+00', '2026-12-27 07:10:49.177769+00', '2026-12-27 07:10:49.177769+00', NULL, NULL, NULL, '2026-12-27 07:10:49.440705+00', '2026-12-27 07:10:49.440705+00', '2026-12-27 07:10:49.449159+00', NULL, NULL, 1, 1, 0, false, false, 'undelivered', 'undelivered', '', 'the phone is off or out of reach (Twilio 30003)', 'SM38adadd9743ffc7fcc00e24b0082a110', '+12025550102', 'Your order 2 has shipped.', '\x4c13659fdfc7713a9a8391ab9c122ff0', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:49.439Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:49.441Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-27T07:10:49.469Z","state":"undelivered","note":"Undelivered, by a status callback: the phone is off or out of reach (Twilio 30003)."}
', NULL, 'twilio:30003', 'recipient', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (4, 1798355449700150, 11, '2026-12-27 07:10:49.476492+00', '2026-12-27 07:10:49.476492+00', '2026-12-27 07:10:49.476492+00', NULL, NULL, NULL, '2026-12-27 07:10:49.696651+00', '2026-12-27 07:10:49.696651+00', '2026-12-27 07:10:49.69937+00', NULL, NULL, 1, 1, 0, false, false, 'rejected', 'not_sent', 'rejected', 'the recipient''s number is not valid (Twilio 21211)', NULL, '+12025550103', 'Your order 3 has shipped.', '\x6b14b53b8ce32993508311a5a45391ce', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:49.695Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:49.697Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not valid (Twilio 21211)."}
', NULL, 'twilio:21211', 'recipient', '+15005550006', NULL, NULL, '2026-12-27 07:10:49.696651+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (5, 1798355449970876, 13, '2026-12-27 07:10:49.703239+00', '2026-12-27 07:10:49.703239+00', '2026-12-27 07:10:49.703239+00', NULL, NULL, NULL, '2026-12-27 07:10:49.966591+00', '2026-12-27 07:10:49.966591+00', '2026-12-27 07:10:49.970259+00', NULL, NULL, 1, 1, 0, false, false, 'opted-out', 'not_sent', 'opted_out', 'the recipient replied STOP (Twilio 21610)', NULL, '+12025550104', 'Your order 4 has shipped.', '\x8af64cc16bf9100429191a6f7be5eaa8', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:49.965Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:49.968Z","state":"not_sent","reason":"opted_out","note":"Not sent: the recipient replied STOP (Twilio 21610)."}
', NULL, 'twilio:21610', 'recipient', '+15005550006', NULL, NULL, '2026-12-27 07:10:49.966591+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (6, 1798355450229529, 15, '2026-12-27 07:10:49.974687+00', '2026-12-27 07:10:49.974687+00', '2026-12-27 07:10:49.974687+00', NULL, NULL, NULL, NULL, NULL, '2026-12-27 07:10:50.228678+00', NULL, NULL, 0, 0, 0, false, false, 'blocked', 'not_sent', 'blocked', 'the number''s country, GB, is not in SENDONCE_COUNTRIES', NULL, '+442079460958', 'Your order 5 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:50.227Z","state":"not_sent","reason":"blocked","note":"Not sent: the number''s country, GB, is not in SENDONCE_COUNTRIES."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (7, 1798355450496070, 18, '2026-12-27 07:10:50.234253+00', '2026-12-27 07:10:50.234253+00', '2026-12-27 07:10:50.234253+00', NULL, '2020-01-01 00:00:00+00', NULL, NULL, NULL, '2026-12-27 07:10:50.495608+00', NULL, NULL, 0, 0, 0, false, false, 'expired', 'not_sent', 'expired', 'it expired', NULL, '+12025550106', 'Your order 6 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:50.494Z","state":"not_sent","reason":"expired","note":"Not sent: it expired."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (8, 1798355450784209, 20, '2026-12-27 07:10:50.499464+00', '2026-12-27 07:10:50.499464+00', '2026-12-27 07:10:50.499464+00', NULL, NULL, NULL, '2026-12-27 07:10:50.757539+00', '2026-12-27 07:10:50.757539+00', '2026-12-27 07:10:50.761325+00', NULL, NULL, 1, 1, 0, false, false, 'erased', 'delivered', '', '', 'SMaec95d3b9f9e25aec975d47d0156a26c', NULL, NULL, NULL, NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:50.752Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:50.758Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-27T07:10:50.782Z","state":"delivered","note":"Delivered, by a status callback."}
{"at" : "2026-12-27T07:10:50.79297+00:00", "state" : "delivered", "reason" : "", "note" : "Its number and text were erased."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (9, 1798355451021901, 23, '2026-12-27 07:10:50.794825+00', '2026-12-27 07:10:50.794825+00', '2026-12-27 07:10:50.794825+00', NULL, NULL, '2026-12-27 07:10:55.019742+00', '2026-12-27 07:10:51.019072+00', '2026-12-27 07:10:51.019072+00', '2026-12-27 07:10:51.021437+00', NULL, NULL, 1, 1, 0, false, false, 'accepted', 'accepted', '', '', 'SMb811721e4d3586d970ea9c78ba750166', '+12025550108', 'Your order 8 has shipped.', '\x48587d0dfdee346660b08219132a0a33', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:51.018Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:51.019Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (10, 1798355451056033, 25, '2026-12-27 07:10:51.033362+00', '2026-12-27 07:10:51.033362+00', '2026-12-27 07:10:51.033362+00', NULL, NULL, NULL, NULL, NULL, '2026-12-27 07:10:51.053517+00', NULL, NULL, 0, 0, 0, false, false, 'canceled', 'not_sent', 'canceled', 'it was canceled', NULL, '+12025550109', 'Your order 9 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T07:10:51.047Z","state":"not_sent","reason":"canceled","note":"Not sent: it was canceled.","by":"operator"}
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (11, 1, 27, '2026-12-27 07:10:51.05785+00', '2026-12-27 07:10:51.05785+00', '2026-12-27 07:10:51.05785+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'due', 'pending', '', '', NULL, '+12025550110', 'Your order 10 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (12, 1, 28, '2026-12-27 07:10:51.059676+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'later', 'pending', 'send_after', '', NULL, '+12025550111', 'Your order 11 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (13, 1, 29, '2026-12-27 07:10:51.061586+00', '2026-12-27 07:10:51.061586+00', '2026-12-27 07:10:51.061586+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'absent~2', 'pending', '', '', NULL, '+12025550100', 'Your order 0 has shipped.', NULL, NULL, NULL, '', '', '{}', 'absent', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (14, 2, 30, '2026-12-27 07:10:51.074882+00', '2026-12-27 07:10:51.074882+00', '2026-12-27 07:10:51.074882+00', NULL, NULL, '2026-12-27 07:10:58.077656+00', '2026-12-27 07:10:51.078597+00', '2026-12-27 07:10:51.078597+00', NULL, 87347857344034053, '2026-12-27 07:10:53.077656+00', 1, 1, 0, false, false, 'died-mid-call', 'sending', '', '', NULL, '+12025550113', 'Your order 13 has shipped.', '\x6e398f6949afe4b2b30b9bcd909b719e', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{87347857344034053}', NULL, NULL, '{"at":"2026-12-27T07:10:51.077Z","state":"sending","note":"Attempt 1: posting."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-27 07:10:51.078597+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (15, 1798355451086336, 31, '2026-12-27 07:10:51.082682+00', '2026-12-27 07:10:51.082682+00', '2026-12-27 07:10:51.082682+00', NULL, NULL, '2026-12-27 07:10:51.084848+00', '2026-12-27 07:10:51.085806+00', '2026-12-27 07:10:51.085806+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'vanished', 'unconfirmed', '', 'no answer in time', NULL, '+12025550114', 'Your order 14 has shipped.', '\x5f2c0577aba0c490b2329666c72ea252', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{5730923377922634979}', NULL, NULL, '{"at":"2026-12-27T07:10:51.084Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:51.084Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-27 07:10:51.085806+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (16, 1798355451092177, 33, '2026-12-27 07:10:51.088493+00', '2026-12-27 07:10:51.088493+00', '2026-12-27 07:10:51.088493+00', NULL, NULL, '2026-12-27 07:10:51.090652+00', '2026-12-27 07:10:51.091608+00', '2026-12-27 07:10:51.091608+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'reply-lost', 'unconfirmed', '', 'no answer in time', NULL, '+12025550115', 'Your order 15 has shipped.', '\xd305e485ca94b5407b13f4a94091d200', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{8346304221654660481}', NULL, NULL, '{"at":"2026-12-27T07:10:51.09Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:51.09Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-27 07:10:51.091608+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (17, 1, 35, '2026-12-27 07:10:51.095953+00', '2026-12-27 07:10:51.095953+00', '2026-12-27 07:10:51.095953+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'twin', 'pending', '', '', NULL, '+12025550115', 'Your order 15 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (1, 1798355449172438, 1, '2026-12-27 07:10:47.060803+00', '2026-12-27 07:10:47.060803+00', '2026-12-27 07:10:47.060803+00', NULL, NULL, '2026-12-27 07:10:51.15409+00', '2026-12-27 07:10:47.122083+00', '2026-12-27 07:10:47.122083+00', '2026-12-27 07:10:49.169275+00', NULL, NULL, 3, 3, 1, false, false, 'absent', 'not_sent', 'absent', 'the request never became a message at the gateway', NULL, '+12025550100', 'Your order 0 has shipped.', '\x691d46cbc5fc4255a7a1d81a8763bc3d', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, 'absent~2', '{"at":"2026-12-27T07:10:47.113Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T07:10:48.122Z","state":"sending","note":"No receipt: no answer from Twilio: the request timed out."}
{"at":"2026-12-27T07:10:48.363Z","state":"sending","note":"Attempt 2: looking for the receipt."}
{"at":"2026-12-27T07:10:48.366Z","state":"sending","note":"No receipt: the gateway''s log has no such message."}
{"at":"2026-12-27T07:10:48.62Z","state":"sending","note":"Attempt 3: looking for the receipt."}
{"at":"2026-12-27T07:10:48.622Z","state":"unconfirmed","note":"No receipt: the gateway''s log has no such message. The reconciler will look for it."}
{"at":"2026-12-27T07:10:49.154Z","state":"not_sent","reason":"absent","note":"Not sent: the settle time has passed, and the gateway''s log lists later messages but not this one."}
{"at":"2026-12-27T07:10:51.061Z","state":"not_sent","reason":"absent","note":"Resent as absent~2.","by":"operator"}
', NULL, NULL, NULL, '+15005550006', NULL, NULL, '2026-12-27 07:10:47.122083+00', 'proved', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.river_job VALUES (25, 'available', 0, 3, NULL, '2026-12-27 07:10:51.033362+00', NULL, '2026-12-27 07:10:51.033362+00', 1, '{"notice_id": "canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (26, 'available', 0, 25, NULL, '2026-12-27 07:10:51.053517+00', NULL, '2026-12-27 07:10:51.053517+00', 1, '{"at": "2026-12-27T07:10:51.053517+00:00", "brand": "default", "state": "not_sent", "detail": "it was canceled", "reason": "canceled", "sequence": 1798355451056033, "notice_id": "canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (27, 'available', 0, 3, NULL, '2026-12-27 07:10:51.05785+00', NULL, '2026-12-27 07:10:51.05785+00', 1, '{"notice_id": "due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (28, 'scheduled', 0, 3, NULL, '2026-12-27 07:10:51.059676+00', NULL, '2999-01-01 00:00:00+00', 1, '{"notice_id": "later"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (29, 'available', 0, 3, NULL, '2026-12-27 07:10:51.061586+00', NULL, '2026-12-27 07:10:51.061586+00', 1, '{"notice_id": "absent~2"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (6, 'completed', 1, 1, '2026-12-27 07:10:49.117369+00', '2026-12-27 07:10:49.105064+00', '2026-12-27 07:10:49.179488+00', '2026-12-27 07:10:49.103962+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (11, 'cancelled', 1, 3, '2026-12-27 07:10:49.693374+00', '2026-12-27 07:10:49.476492+00', '2026-12-27 07:10:49.701573+00', '2026-12-27 07:10:49.476492+00', 1, '{"notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.694935799Z\", \"error\": \"not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (14, 'available', 1, 25, '2026-12-27 07:10:50.240489+00', '2026-12-27 07:10:49.970259+00', NULL, '2026-12-27 07:10:51.285731+00', 1, '{"at": "2026-12-27T07:10:49.970259+00:00", "code": "twilio:21610", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "sequence": 1798355449970876, "notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.242516564Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (22, 'available', 0, 25, NULL, '2026-12-27 07:10:50.783392+00', NULL, '2026-12-27 07:10:50.783392+00', 1, '{"at": "2026-12-27T07:10:50.783392+00:00", "brand": "default", "route": "default", "state": "delivered", "sequence": 1798355450784208, "notice_id": "erased", "message_id": "SMaec95d3b9f9e25aec975d47d0156a26c"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (24, 'available', 0, 25, NULL, '2026-12-27 07:10:51.021437+00', NULL, '2026-12-27 07:10:51.021437+00', 1, '{"at": "2026-12-27T07:10:51.021437+00:00", "brand": "default", "route": "default", "state": "accepted", "sequence": 1798355451021901, "notice_id": "accepted", "message_id": "SMb811721e4d3586d970ea9c78ba750166"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (5, 'available', 2, 25, '2026-12-27 07:10:49.970283+00', '2026-12-27 07:10:48.68048+00', NULL, '2026-12-27 07:10:52.077966+00', 1, '{"at": "2026-12-27T07:10:48.68048+00:00", "brand": "default", "route": "default", "state": "delivered", "sequence": 1798355448681664, "notice_id": "delivered", "message_id": "SM97b8b39d2c7d5714f7f792535a95cf90"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:48.913376778Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:49.971691327Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (17, 'available', 1, 25, '2026-12-27 07:10:50.240489+00', '2026-12-27 07:10:50.228678+00', NULL, '2026-12-27 07:10:51.253236+00', 1, '{"at": "2026-12-27T07:10:50.228678+00:00", "brand": "default", "state": "not_sent", "detail": "the number''s country, GB, is not in SENDONCE_COUNTRIES", "reason": "blocked", "sequence": 1798355450229529, "notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.242506325Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (4, 'available', 2, 25, '2026-12-27 07:10:50.240489+00', '2026-12-27 07:10:48.674272+00', NULL, '2026-12-27 07:10:52.432294+00', 1, '{"at": "2026-12-27T07:10:48.674272+00:00", "brand": "default", "route": "default", "state": "accepted", "sequence": 1798355448675270, "notice_id": "delivered", "message_id": "SM97b8b39d2c7d5714f7f792535a95cf90"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:48.913909255Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:50.243029664Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (16, 'completed', 1, 1, '2026-12-27 07:10:50.110397+00', '2026-12-27 07:10:50.104959+00', '2026-12-27 07:10:50.134697+00', '2026-12-27 07:10:50.103962+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (19, 'available', 1, 25, '2026-12-27 07:10:50.499639+00', '2026-12-27 07:10:50.495608+00', NULL, '2026-12-27 07:10:51.519116+00', 1, '{"at": "2026-12-27T07:10:50.495608+00:00", "brand": "default", "state": "not_sent", "detail": "it expired", "reason": "expired", "sequence": 1798355450496070, "notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.501202478Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (30, 'running', 1, 3, '2026-12-27 07:10:51.080284+00', '2026-12-27 07:10:51.074882+00', NULL, '2026-12-27 07:10:51.074882+00', 1, '{"notice_id": "died-mid-call"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (32, 'available', 0, 25, NULL, '2026-12-27 07:10:51.085806+00', NULL, '2026-12-27 07:10:51.085806+00', 1, '{"at": "2026-12-27T07:10:51.085806+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "no answer in time", "sequence": 1798355451086336, "notice_id": "vanished"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (31, 'running', 1, 3, '2026-12-27 07:10:51.087617+00', '2026-12-27 07:10:51.082682+00', NULL, '2026-12-27 07:10:51.082682+00', 1, '{"notice_id": "vanished"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (34, 'available', 0, 25, NULL, '2026-12-27 07:10:51.091608+00', NULL, '2026-12-27 07:10:51.091608+00', 1, '{"at": "2026-12-27T07:10:51.091608+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "no answer in time", "sequence": 1798355451092177, "notice_id": "reply-lost"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (33, 'running', 1, 3, '2026-12-27 07:10:51.093787+00', '2026-12-27 07:10:51.088493+00', NULL, '2026-12-27 07:10:51.088493+00', 1, '{"notice_id": "reply-lost"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (35, 'available', 0, 3, NULL, '2026-12-27 07:10:51.095953+00', NULL, '2026-12-27 07:10:51.095953+00', 1, '{"notice_id": "twin"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (1, 'cancelled', 3, 3, '2026-12-27 07:10:48.618057+00', '2026-12-27 07:10:47.060803+00', '2026-12-27 07:10:48.626478+00', '2026-12-27 07:10:48.374704+00', 1, '{"notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:47.108517137Z\", \"error\": \"sending: this attempt brought no receipt (no answer from Twilio: the request timed out). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:48.361615008Z\", \"error\": \"sending: this attempt brought no receipt (the gateway''s log has no such message). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-27T07:10:48.62010685Z\", \"error\": \"unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`.\", \"trace\": \"\", \"attempt\": 3}"}', 'send_notice', '{"output": "unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (8, 'completed', 1, 3, '2026-12-27 07:10:49.434281+00', '2026-12-27 07:10:49.177769+00', '2026-12-27 07:10:49.456565+00', '2026-12-27 07:10:49.177769+00', 1, '{"notice_id": "undelivered"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (9, 'available', 1, 25, '2026-12-27 07:10:49.698636+00', '2026-12-27 07:10:49.449159+00', NULL, '2026-12-27 07:10:50.769704+00', 1, '{"at": "2026-12-27T07:10:49.449159+00:00", "brand": "default", "route": "default", "state": "accepted", "sequence": 1798355449453745, "notice_id": "undelivered", "message_id": "SM38adadd9743ffc7fcc00e24b0082a110"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.701281457Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (3, 'completed', 1, 3, '2026-12-27 07:10:48.639793+00', '2026-12-27 07:10:48.629381+00', '2026-12-27 07:10:49.652249+00', '2026-12-27 07:10:48.629381+00', 1, '{"notice_id": "delivered"}', '{sample}', NULL, 'send_notice', '{"output": "delivered when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (2, 'available', 2, 25, '2026-12-27 07:10:49.698636+00', '2026-12-27 07:10:48.624318+00', NULL, '2026-12-27 07:10:51.73591+00', 1, '{"at": "2026-12-27T07:10:48.624318+00:00", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "the gateway''s log has no such message", "sequence": 1798355448624817, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:48.655235884Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:49.700806388Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (12, 'available', 1, 25, '2026-12-27 07:10:49.970283+00', '2026-12-27 07:10:49.69937+00', NULL, '2026-12-27 07:10:51.025018+00', 1, '{"at": "2026-12-27T07:10:49.69937+00:00", "code": "twilio:21211", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient''s number is not valid (Twilio 21211)", "reason": "rejected", "sequence": 1798355449700150, "notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.971694783Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (13, 'cancelled', 1, 3, '2026-12-27 07:10:49.96314+00', '2026-12-27 07:10:49.703239+00', '2026-12-27 07:10:49.973051+00', '2026-12-27 07:10:49.703239+00', 1, '{"notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.964912749Z\", \"error\": \"not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (15, 'cancelled', 1, 3, '2026-12-27 07:10:50.222799+00', '2026-12-27 07:10:49.974687+00', '2026-12-27 07:10:50.231359+00', '2026-12-27 07:10:49.974687+00', 1, '{"notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.225573129Z\", \"error\": \"not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (18, 'cancelled', 1, 3, '2026-12-27 07:10:50.492821+00', '2026-12-27 07:10:50.234253+00', '2026-12-27 07:10:50.49789+00', '2026-12-27 07:10:50.234253+00', 1, '{"notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.49445053Z\", \"error\": \"not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (20, 'completed', 1, 3, '2026-12-27 07:10:50.748699+00', '2026-12-27 07:10:50.499464+00', '2026-12-27 07:10:50.763399+00', '2026-12-27 07:10:50.499464+00', 1, '{"notice_id": "erased"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (23, 'completed', 1, 3, '2026-12-27 07:10:51.016625+00', '2026-12-27 07:10:50.794825+00', '2026-12-27 07:10:51.022949+00', '2026-12-27 07:10:50.794825+00', 1, '{"notice_id": "accepted"}', '{sample}', NULL, 'send_notice', '{"output": "accepted when this job ended; nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (7, 'available', 2, 25, '2026-12-27 07:10:50.499639+00', '2026-12-27 07:10:49.169275+00', NULL, '2026-12-27 07:10:52.687662+00', 1, '{"at": "2026-12-27T07:10:49.169275+00:00", "brand": "default", "route": "default", "state": "not_sent", "detail": "the request never became a message at the gateway", "reason": "absent", "sequence": 1798355449172437, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.176959829Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:50.501594081Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (21, 'available', 1, 25, '2026-12-27 07:10:50.768473+00', '2026-12-27 07:10:50.761325+00', NULL, '2026-12-27 07:10:51.825361+00', 1, '{"at": "2026-12-27T07:10:50.761325+00:00", "brand": "default", "route": "default", "state": "accepted", "sequence": 1798355450761842, "notice_id": "erased", "message_id": "SMaec95d3b9f9e25aec975d47d0156a26c"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:50.77067337Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (10, 'available', 2, 25, '2026-12-27 07:10:50.768473+00', '2026-12-27 07:10:49.470522+00', NULL, '2026-12-27 07:10:52.797517+00', 1, '{"at": "2026-12-27T07:10:49.470522+00:00", "code": "twilio:30003", "brand": "default", "route": "default", "state": "undelivered", "detail": "the phone is off or out of reach (Twilio 30003)", "sequence": 1798355449471095, "notice_id": "undelivered", "message_id": "SM38adadd9743ffc7fcc00e24b0082a110"}', '{sample}', '{"{\"at\": \"2026-12-27T07:10:49.701575367Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T07:10:50.771086373Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_migration VALUES ('main', 1, '2026-12-27 07:10:46.652313+00');
INSERT INTO sendonce.river_migration VALUES ('main', 2, '2026-12-27 07:10:46.658293+00');
INSERT INTO sendonce.river_migration VALUES ('main', 3, '2026-12-27 07:10:46.674446+00');
INSERT INTO sendonce.river_migration VALUES ('main', 4, '2026-12-27 07:10:46.67752+00');
INSERT INTO sendonce.river_migration VALUES ('main', 5, '2026-12-27 07:10:46.68444+00');
INSERT INTO sendonce.river_migration VALUES ('main', 6, '2026-12-27 07:10:46.698455+00');
INSERT INTO sendonce.river_migration VALUES ('main', 7, '2026-12-27 07:10:46.702799+00');
INSERT INTO sendonce.river_migration VALUES ('main', 8, '2026-12-27 07:10:46.713589+00');
INSERT INTO sendonce.river_queue VALUES ('send', '2026-12-27 07:10:47.048322+00', '{}', NULL, '2026-12-27 07:10:47.048322+00');
INSERT INTO sendonce.river_queue VALUES ('retry', '2026-12-27 07:10:47.05314+00', '{}', NULL, '2026-12-27 07:10:47.05314+00');
INSERT INTO sendonce.river_queue VALUES ('reconcile', '2026-12-27 07:10:47.055075+00', '{}', NULL, '2026-12-27 07:10:47.055075+00');
INSERT INTO sendonce.river_queue VALUES ('webhook', '2026-12-27 07:10:47.056978+00', '{}', NULL, '2026-12-27 07:10:47.056978+00');
INSERT INTO sendonce.rules VALUES (true, true, '{"brands": {"default": ["default"]}, "routes": {"default": {"account": "AC00000000000000000000000000000001", "gateway": "twilio", "countries": null, "key_lifetime": 0}}, "settle": 2000000000, "only_to": null, "countries": ["US"], "time_zone": "UTC", "quiet_hours": "", "auto_resends": 0, "expire_after": 3153600000000000000}');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'delivered', '', 1, NULL, NULL, '2026-12-27 07:10:48.674272+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'absent', 1, NULL, NULL, '2026-12-27 07:10:49.169275+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'undelivered', '', 1, NULL, NULL, '2026-12-27 07:10:49.449159+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'rejected', 1, NULL, NULL, '2026-12-27 07:10:49.69937+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'opted_out', 1, NULL, NULL, '2026-12-27 07:10:49.970259+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'blocked', 1, NULL, NULL, '2026-12-27 07:10:50.228678+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'expired', 1, NULL, NULL, '2026-12-27 07:10:50.495608+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'accepted', '', 1, NULL, NULL, '2026-12-27 07:10:50.761325+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'delivered', '', 1, NULL, NULL, '2026-12-27 07:10:50.761325+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'accepted', '', -1, NULL, NULL, '2026-12-27 07:10:50.761325+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'accepted', '', 1, NULL, NULL, '2026-12-27 07:10:51.021437+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 07:10:00+00', 'not_sent', 'canceled', 1, NULL, NULL, '2026-12-27 07:10:51.053517+00');
SELECT pg_catalog.setval('public.sendonce_outbox_id_seq', 2, true);
SELECT pg_catalog.setval('sendonce.notice_seq', 17, true);
SELECT pg_catalog.setval('sendonce.river_job_id_seq', 35, true);
SELECT pg_catalog.setval('sendonce.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.sendonce_outbox
    ADD CONSTRAINT sendonce_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.brand
    ADD CONSTRAINT brand_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_message_id_key UNIQUE (message_id);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.channel
    ADD CONSTRAINT channel_pkey PRIMARY KEY (name);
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
CREATE INDEX sendonce_outbox_waiting ON public.sendonce_outbox USING btree (id) WHERE (problem IS NULL);
CREATE INDEX canary_by_posted_at ON sendonce.canary USING btree (posted_at);
CREATE INDEX incident_by_at ON sendonce.incident USING btree (at);
CREATE INDEX notice_by_arrival ON sendonce.notice USING btree (created_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX notice_by_brand ON sendonce.notice USING btree (brand, state, seq) WHERE ((brand IS NOT NULL) AND (closed_at IS NOT NULL));
CREATE INDEX notice_by_closed_at ON sendonce.notice USING btree (closed_at) WHERE ((closed_at IS NOT NULL) AND (recipient IS NOT NULL));
CREATE INDEX notice_by_due_at ON sendonce.notice USING btree (state, due_at) WHERE ((due_at IS NOT NULL) AND (state <> 'sending'::text));
CREATE INDEX notice_by_id_number ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'::text), ''::text)) WITH (gin_pending_list_limit='256') WHERE ((order_number IS NULL) AND (closed_at IS NOT NULL));
CREATE INDEX notice_by_order ON sendonce.notice USING btree (sendonce.order_key(order_number)) WHERE (order_number IS NOT NULL);
CREATE INDEX notice_by_ready_at ON sendonce.notice USING btree (ready_at) WHERE (state = 'pending'::text);
CREATE INDEX notice_by_recipient ON sendonce.notice USING btree (recipient) WHERE (recipient IS NOT NULL);
CREATE INDEX notice_by_state ON sendonce.notice USING btree (state, seq);
CREATE INDEX notice_dropped ON sendonce.notice USING btree (closed_at) WHERE ((state = 'undelivered'::text) AND (fault = ANY (ARRAY['rate'::text, 'sender'::text])));
CREATE UNIQUE INDEX notice_one_per_message ON sendonce.notice USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE UNIQUE INDEX notice_one_twin_in_doubt ON sendonce.notice USING btree (twin) WHERE (state = ANY (ARRAY['sending'::text, 'unconfirmed'::text]));
CREATE INDEX notice_untold ON sendonce.notice USING btree (closed_at) WHERE ((state = ANY (ARRAY['not_sent'::text, 'undelivered'::text])) AND (resent_as IS NULL));
CREATE INDEX river_job_args_index ON sendonce.river_job USING gin (args) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_kind ON sendonce.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON sendonce.river_job USING gin (metadata) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_prioritized_fetching_index ON sendonce.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON sendonce.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON sendonce.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND sendonce.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON sendonce.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON sendonce.river_notification USING btree (topic, id);
CREATE TRIGGER complete_change BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text) AND (new.state <> old.state))) EXECUTE FUNCTION sendonce.complete_change();
CREATE TRIGGER keep_brand BEFORE INSERT ON sendonce.notice FOR EACH ROW WHEN (((new.resend_of IS NOT NULL) AND (current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text))) EXECUTE FUNCTION sendonce.keep_brand();
CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job FOR EACH ROW WHEN ((old.metadata ? 'cancel_attempted_at'::text)) EXECUTE FUNCTION sendonce.keep_cancel();
CREATE TRIGGER keep_sender BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN ((((old.brand IS NOT NULL) OR (old.route IS NOT NULL)) AND ((new.attempts > old.attempts) OR ((new.version = old.version) AND (new.due_at > old.due_at))) AND (current_setting('sendonce.knows_routes'::text, true) IS DISTINCT FROM 'on'::text))) EXECUTE FUNCTION sendonce.keep_sender();
CREATE TRIGGER keep_stop BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.reason = 'absent'::text) AND (new.absence IS NULL) AND (old.state = 'unconfirmed'::text))) EXECUTE FUNCTION sendonce.keep_stop();
CREATE TRIGGER keep_unwanted BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((old.reason = 'canceled'::text) AND (new.reason <> 'canceled'::text))) EXECUTE FUNCTION sendonce.keep_unwanted();
CREATE TRIGGER lift_version BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.version <= (old.version + 1)) AND (new.state <> old.state) AND (new.state <> ALL (ARRAY['pending'::text, 'sending'::text])))) EXECUTE FUNCTION sendonce.lift_version();
CREATE TRIGGER note_hold BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((old.state = 'sending'::text) AND (new.state = 'pending'::text))) EXECUTE FUNCTION sendonce.note_hold();
CREATE TRIGGER note_late_receipt AFTER UPDATE ON sendonce.notice FOR EACH ROW WHEN ((((old.state = 'not_sent'::text) AND (new.message_id IS NOT NULL)) OR ((old.state = 'undelivered'::text) AND (new.state = 'delivered'::text) AND (new.resent_as IS NOT NULL)))) EXECUTE FUNCTION sendonce.note_late_receipt();
CREATE TRIGGER review_failure BEFORE UPDATE ON sendonce.notice FOR EACH ROW WHEN (((new.state = 'undelivered'::text) AND (new.fault IS NULL) AND (old.state <> 'undelivered'::text))) EXECUTE FUNCTION sendonce.review_failure();
GRANT USAGE ON SCHEMA sendonce TO PUBLIC;
REVOKE ALL ON FUNCTION sendonce.enqueue(notices jsonb) FROM PUBLIC;
