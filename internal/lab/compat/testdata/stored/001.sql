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
CREATE FUNCTION sendonce.keep_cancel() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE sendonce.notice SET job_canceled = true
    WHERE id = OLD.args ->> 'notice_id' AND job_id = OLD.id AND closed_at IS NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.problem(offer jsonb) RETURNS text
    LANGUAGE sql STABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_time(written text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE STRICT
    AS $_$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $_$;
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
CREATE TABLE sendonce.feature (
    name text NOT NULL
);
CREATE TABLE sendonce.heartbeat (
    name text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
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
END),
    CONSTRAINT reason_fits_state CHECK (
CASE state
    WHEN 'pending'::text THEN (reason = ANY (ARRAY[''::text, 'send_after'::text, 'quiet_hours'::text, 'twin'::text, 'held'::text]))
    WHEN 'unconfirmed'::text THEN (reason = ANY (ARRAY[''::text, 'rejected'::text, 'opted_out'::text, 'blocked'::text, 'expired'::text, 'canceled'::text]))
    WHEN 'not_sent'::text THEN (reason = ANY (ARRAY['rejected'::text, 'opted_out'::text, 'blocked'::text, 'expired'::text, 'canceled'::text, 'absent'::text]))
    WHEN 'undelivered'::text THEN (reason = ANY (ARRAY[''::text, 'opted_out'::text]))
    ELSE ((reason = ''::text) AND (state = ANY (ARRAY['sending'::text, 'accepted'::text, 'delivered'::text])))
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
CREATE TABLE sendonce.tally (
    period timestamp with time zone NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    notices bigint NOT NULL
);
ALTER TABLE ONLY sendonce.river_job ALTER COLUMN id SET DEFAULT nextval('sendonce.river_job_id_seq'::regclass);
ALTER TABLE ONLY sendonce.river_notification ALTER COLUMN id SET DEFAULT nextval('sendonce.river_notification_id_seq'::regclass);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-26 07:07:56.27926+00', '{"id":"in-outbox","to":"+12025550117","text":"Your order 17 has shipped."}', NULL);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-26 07:07:56.27926+00', 'not JSON', 'is not JSON');
INSERT INTO sendonce.feature VALUES ('webhooks');
INSERT INTO sendonce.heartbeat VALUES ('reconciler', '', '2026-12-26 07:07:52.346995+00', '2026-12-26 07:07:56.132761+00');
INSERT INTO sendonce.migration VALUES (1, '2026-12-26 07:07:52.346995+00');
INSERT INTO sendonce.migration VALUES (2, '2026-12-26 07:07:52.358374+00');
INSERT INTO sendonce.notice VALUES (2, 4, 3, '2026-12-26 07:07:53.758337+00', '2026-03-01 09:00:00+00', '2026-12-26 07:07:53.758337+00', NULL, NULL, NULL, '2026-12-26 07:07:53.761335+00', '2026-12-26 07:07:53.761335+00', '2026-12-26 07:07:53.784198+00', NULL, NULL, 1, 1, 0, false, false, 'delivered', 'delivered', '', '', 'SM8b05c6bd6332715d6c2313cfc8236e37', '+12025550101', 'Ihr Päckchen 📦 is ''on'' its
way.', '\xca595198a24ddb1685ed5150c06bc045', '2026-03-01T14:30:00+05:30', 'Asia/Kolkata', 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:53.761Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:53.783Z","state":"accepted","note":"Accepted, by a status callback."}
{"at":"2026-12-26T07:07:53.785Z","state":"delivered","note":"Delivered, by a status callback."}
');
INSERT INTO sendonce.notice VALUES (3, 4, 8, '2026-12-26 07:07:56.132987+00', '2026-12-26 07:07:56.132987+00', '2026-12-26 07:07:56.132987+00', NULL, NULL, NULL, '2026-12-26 07:07:56.135756+00', '2026-12-26 07:07:56.135756+00', '2026-12-26 07:07:56.136962+00', NULL, NULL, 1, 1, 0, false, false, 'undelivered', 'undelivered', '', 'the phone is off or out of reach (Twilio 30003)', 'SMeedc3e5979f66ae9a2020c9151037c23', '+12025550102', 'Your order 2 has shipped.', '\x4c13659fdfc7713a9a8391ab9c122ff0', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.135Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.136Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-26T07:07:56.159Z","state":"undelivered","note":"Undelivered, by a status callback: the phone is off or out of reach (Twilio 30003)."}
');
INSERT INTO sendonce.notice VALUES (4, 3, 11, '2026-12-26 07:07:56.161454+00', '2026-12-26 07:07:56.161454+00', '2026-12-26 07:07:56.161454+00', NULL, NULL, NULL, '2026-12-26 07:07:56.164719+00', '2026-12-26 07:07:56.164719+00', '2026-12-26 07:07:56.1659+00', NULL, NULL, 1, 1, 0, false, false, 'rejected', 'not_sent', 'rejected', 'the recipient''s number is not valid (Twilio 21211)', NULL, '+12025550103', 'Your order 3 has shipped.', '\x6b14b53b8ce32993508311a5a45391ce', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.164Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.165Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not valid (Twilio 21211)."}
');
INSERT INTO sendonce.notice VALUES (5, 3, 13, '2026-12-26 07:07:56.167638+00', '2026-12-26 07:07:56.167638+00', '2026-12-26 07:07:56.167638+00', NULL, NULL, NULL, '2026-12-26 07:07:56.176164+00', '2026-12-26 07:07:56.176164+00', '2026-12-26 07:07:56.177789+00', NULL, NULL, 1, 1, 0, false, false, 'opted-out', 'not_sent', 'opted_out', 'the recipient replied STOP (Twilio 21610)', NULL, '+12025550104', 'Your order 4 has shipped.', '\x8af64cc16bf9100429191a6f7be5eaa8', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.175Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.176Z","state":"not_sent","reason":"opted_out","note":"Not sent: the recipient replied STOP (Twilio 21610)."}
');
INSERT INTO sendonce.notice VALUES (6, 2, 15, '2026-12-26 07:07:56.179418+00', '2026-12-26 07:07:56.179418+00', '2026-12-26 07:07:56.179418+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:07:56.187859+00', NULL, NULL, 0, 0, 0, false, false, 'blocked', 'not_sent', 'blocked', 'the number''s country, GB, is not in SENDONCE_COUNTRIES', NULL, '+442079460958', 'Your order 5 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.187Z","state":"not_sent","reason":"blocked","note":"Not sent: the number''s country, GB, is not in SENDONCE_COUNTRIES."}
');
INSERT INTO sendonce.notice VALUES (7, 2, 17, '2026-12-26 07:07:56.190125+00', '2026-12-26 07:07:56.190125+00', '2026-12-26 07:07:56.190125+00', NULL, '2020-01-01 00:00:00+00', NULL, NULL, NULL, '2026-12-26 07:07:56.197792+00', NULL, NULL, 0, 0, 0, false, false, 'expired', 'not_sent', 'expired', 'it expired', NULL, '+12025550106', 'Your order 6 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.197Z","state":"not_sent","reason":"expired","note":"Not sent: it expired."}
');
INSERT INTO sendonce.notice VALUES (8, 5, 19, '2026-12-26 07:07:56.199176+00', '2026-12-26 07:07:56.199176+00', '2026-12-26 07:07:56.199176+00', NULL, NULL, NULL, '2026-12-26 07:07:56.208085+00', '2026-12-26 07:07:56.208085+00', '2026-12-26 07:07:56.209576+00', NULL, NULL, 1, 1, 0, false, false, 'erased', 'delivered', '', '', 'SM03de7b5a6a89a1c62e2a6d86dff5bc25', NULL, NULL, NULL, NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.207Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.208Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-26T07:07:56.232Z","state":"delivered","note":"Delivered, by a status callback."}
{"at" : "2026-12-26T07:07:56.235111+00:00", "state" : "delivered", "reason" : "", "note" : "Its number and text were erased."}
');
INSERT INTO sendonce.notice VALUES (9, 3, 22, '2026-12-26 07:07:56.236095+00', '2026-12-26 07:07:56.236095+00', '2026-12-26 07:07:56.236095+00', NULL, NULL, '2026-12-26 07:08:00.241113+00', '2026-12-26 07:07:56.240703+00', '2026-12-26 07:07:56.240703+00', '2026-12-26 07:07:56.241866+00', NULL, NULL, 1, 1, 0, false, false, 'accepted', 'accepted', '', '', 'SMaf5402226137fed8346b060fb7c47f25', '+12025550108', 'Your order 8 has shipped.', '\x48587d0dfdee346660b08219132a0a33', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.24Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.241Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
');
INSERT INTO sendonce.notice VALUES (10, 2, 24, '2026-12-26 07:07:56.2472+00', '2026-12-26 07:07:56.2472+00', '2026-12-26 07:07:56.2472+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:07:56.25912+00', NULL, NULL, 0, 0, 0, false, false, 'canceled', 'not_sent', 'canceled', 'it was canceled', NULL, '+12025550109', 'Your order 9 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-26T07:07:56.256Z","state":"not_sent","reason":"canceled","note":"Not sent: it was canceled.","by":"operator"}
');
INSERT INTO sendonce.notice VALUES (11, 1, 26, '2026-12-26 07:07:56.261089+00', '2026-12-26 07:07:56.261089+00', '2026-12-26 07:07:56.261089+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'due', 'pending', '', '', NULL, '+12025550110', 'Your order 10 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '');
INSERT INTO sendonce.notice VALUES (12, 1, 27, '2026-12-26 07:07:56.261883+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'later', 'pending', 'send_after', '', NULL, '+12025550111', 'Your order 11 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '');
INSERT INTO sendonce.notice VALUES (1, 9, 1, '2026-12-26 07:07:52.464068+00', '2026-12-26 07:07:52.464068+00', '2026-12-26 07:07:52.464068+00', NULL, NULL, NULL, '2026-12-26 07:07:52.489887+00', '2026-12-26 07:07:52.489887+00', '2026-12-26 07:07:56.130202+00', NULL, NULL, 3, 3, 0, false, false, 'absent', 'not_sent', 'absent', 'the request never became a message at the gateway', NULL, '+12025550100', 'Your order 0 has shipped.', '\x691d46cbc5fc4255a7a1d81a8763bc3d', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, 'absent~2', '{"at":"2026-12-26T07:07:52.484Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:53.49Z","state":"sending","note":"No receipt: no answer from Twilio: the request timed out."}
{"at":"2026-12-26T07:07:53.541Z","state":"sending","note":"Attempt 2: looking for the receipt."}
{"at":"2026-12-26T07:07:53.543Z","state":"sending","note":"No receipt: the gateway''s log has no such message."}
{"at":"2026-12-26T07:07:53.754Z","state":"sending","note":"Attempt 3: looking for the receipt."}
{"at":"2026-12-26T07:07:53.755Z","state":"unconfirmed","note":"No receipt: the gateway''s log has no such message. The reconciler will look for it."}
{"at":"2026-12-26T07:07:56.128Z","state":"not_sent","reason":"absent","note":"Not sent: the settle time has passed, and the gateway''s log lists later messages but not this one."}
{"at":"2026-12-26T07:07:56.262Z","state":"not_sent","reason":"absent","note":"Resent as absent~2.","by":"operator"}
');
INSERT INTO sendonce.notice VALUES (13, 1, 28, '2026-12-26 07:07:56.26348+00', '2026-12-26 07:07:56.26348+00', '2026-12-26 07:07:56.26348+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'absent~2', 'pending', '', '', NULL, '+12025550100', 'Your order 0 has shipped.', NULL, NULL, NULL, '', '', '{}', 'absent', NULL, '');
INSERT INTO sendonce.notice VALUES (14, 2, 29, '2026-12-26 07:07:56.264515+00', '2026-12-26 07:07:56.264515+00', '2026-12-26 07:07:56.264515+00', NULL, NULL, '2026-12-26 07:08:03.265654+00', '2026-12-26 07:07:56.265964+00', '2026-12-26 07:07:56.265964+00', NULL, 1829266351802513295, '2026-12-26 07:07:58.265654+00', 1, 1, 0, false, false, 'died-mid-call', 'sending', '', '', NULL, '+12025550113', 'Your order 13 has shipped.', '\x6e398f6949afe4b2b30b9bcd909b719e', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{1829266351802513295}', NULL, NULL, '{"at":"2026-12-26T07:07:56.265Z","state":"sending","note":"Attempt 1: posting."}
');
INSERT INTO sendonce.notice VALUES (15, 2, 30, '2026-12-26 07:07:56.26875+00', '2026-12-26 07:07:56.26875+00', '2026-12-26 07:07:56.26875+00', NULL, NULL, '2026-12-26 07:07:56.270107+00', '2026-12-26 07:07:56.27049+00', '2026-12-26 07:07:56.27049+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'vanished', 'unconfirmed', '', 'no answer in time', NULL, '+12025550114', 'Your order 14 has shipped.', '\x5f2c0577aba0c490b2329666c72ea252', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{641422405729447087}', NULL, NULL, '{"at":"2026-12-26T07:07:56.27Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.27Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.notice VALUES (16, 2, 32, '2026-12-26 07:07:56.271871+00', '2026-12-26 07:07:56.271871+00', '2026-12-26 07:07:56.271871+00', NULL, NULL, '2026-12-26 07:07:56.272903+00', '2026-12-26 07:07:56.273432+00', '2026-12-26 07:07:56.273432+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'reply-lost', 'unconfirmed', '', 'no answer in time', NULL, '+12025550115', 'Your order 15 has shipped.', '\xd305e485ca94b5407b13f4a94091d200', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{3004931499358840917}', NULL, NULL, '{"at":"2026-12-26T07:07:56.272Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-26T07:07:56.272Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.notice VALUES (17, 1, 34, '2026-12-26 07:07:56.275753+00', '2026-12-26 07:07:56.275753+00', '2026-12-26 07:07:56.275753+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'twin', 'pending', '', '', NULL, '+12025550115', 'Your order 15 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '');
INSERT INTO sendonce.river_job VALUES (10, 'available', 0, 25, NULL, '2026-12-26 07:07:56.159515+00', NULL, '2026-12-26 07:07:56.159515+00', 1, '{"at": "2026-12-26T07:07:56.159515+00:00", "state": "undelivered", "detail": "the phone is off or out of reach (Twilio 30003)", "sequence": 4, "notice_id": "undelivered", "message_id": "SMeedc3e5979f66ae9a2020c9151037c23"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (12, 'available', 0, 25, NULL, '2026-12-26 07:07:56.1659+00', NULL, '2026-12-26 07:07:56.1659+00', 1, '{"at": "2026-12-26T07:07:56.1659+00:00", "state": "not_sent", "detail": "the recipient''s number is not valid (Twilio 21211)", "reason": "rejected", "sequence": 3, "notice_id": "rejected"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (14, 'available', 0, 25, NULL, '2026-12-26 07:07:56.177789+00', NULL, '2026-12-26 07:07:56.177789+00', 1, '{"at": "2026-12-26T07:07:56.177789+00:00", "state": "not_sent", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "sequence": 3, "notice_id": "opted-out"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (16, 'available', 0, 25, NULL, '2026-12-26 07:07:56.187859+00', NULL, '2026-12-26 07:07:56.187859+00', 1, '{"at": "2026-12-26T07:07:56.187859+00:00", "state": "not_sent", "detail": "the number''s country, GB, is not in SENDONCE_COUNTRIES", "reason": "blocked", "sequence": 2, "notice_id": "blocked"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (18, 'available', 0, 25, NULL, '2026-12-26 07:07:56.197792+00', NULL, '2026-12-26 07:07:56.197792+00', 1, '{"at": "2026-12-26T07:07:56.197792+00:00", "state": "not_sent", "detail": "it expired", "reason": "expired", "sequence": 2, "notice_id": "expired"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (20, 'available', 0, 25, NULL, '2026-12-26 07:07:56.209576+00', NULL, '2026-12-26 07:07:56.209576+00', 1, '{"at": "2026-12-26T07:07:56.209576+00:00", "state": "accepted", "sequence": 3, "notice_id": "erased", "message_id": "SM03de7b5a6a89a1c62e2a6d86dff5bc25"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (21, 'available', 0, 25, NULL, '2026-12-26 07:07:56.232556+00', NULL, '2026-12-26 07:07:56.232556+00', 1, '{"at": "2026-12-26T07:07:56.232556+00:00", "state": "delivered", "sequence": 4, "notice_id": "erased", "message_id": "SM03de7b5a6a89a1c62e2a6d86dff5bc25"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (23, 'available', 0, 25, NULL, '2026-12-26 07:07:56.241866+00', NULL, '2026-12-26 07:07:56.241866+00', 1, '{"at": "2026-12-26T07:07:56.241866+00:00", "state": "accepted", "sequence": 3, "notice_id": "accepted", "message_id": "SMaf5402226137fed8346b060fb7c47f25"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (1, 'cancelled', 3, 3, '2026-12-26 07:07:53.753605+00', '2026-12-26 07:07:52.464068+00', '2026-12-26 07:07:53.75715+00', '2026-12-26 07:07:53.545001+00', 1, '{"notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:52.477573437Z\", \"error\": \"sending: no receipt (no answer from Twilio: the request timed out). The next attempt cannot send a second text.\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-26T07:07:53.540847554Z\", \"error\": \"sending: no receipt (the gateway''s log has no such message). The next attempt cannot send a second text.\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-26T07:07:53.754405676Z\", \"error\": \"unconfirmed: the gateway''s log has no such message. The text may have gone out, and the reconciler is looking for its receipt. Retrying this job sends nothing. `sendonce show absent` has the latest.\", \"trace\": \"\", \"attempt\": 3}"}', 'send_notice', '{"output": "unconfirmed: the gateway''s log has no such message. The text may have gone out, and the reconciler is looking for its receipt. Retrying this job sends nothing. `sendonce show absent` has the latest."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (3, 'completed', 1, 3, '2026-12-26 07:07:53.759886+00', '2026-12-26 07:07:53.758337+00', '2026-12-26 07:07:54.763385+00', '2026-12-26 07:07:53.758337+00', 1, '{"notice_id": "delivered"}', '{sample}', NULL, 'send_notice', '{"output": "delivered: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (5, 'available', 2, 25, '2026-12-26 07:07:55.099065+00', '2026-12-26 07:07:53.786328+00', NULL, '2026-12-26 07:07:57.211633+00', 1, '{"at": "2026-12-26T07:07:53.786328+00:00", "state": "delivered", "sequence": 4, "notice_id": "delivered", "message_id": "SM8b05c6bd6332715d6c2313cfc8236e37"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:54.039301804Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-26T07:07:55.10016671Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (24, 'available', 0, 3, NULL, '2026-12-26 07:07:56.2472+00', NULL, '2026-12-26 07:07:56.2472+00', 1, '{"notice_id": "canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (25, 'available', 0, 25, NULL, '2026-12-26 07:07:56.25912+00', NULL, '2026-12-26 07:07:56.25912+00', 1, '{"at": "2026-12-26T07:07:56.25912+00:00", "state": "not_sent", "detail": "it was canceled", "reason": "canceled", "sequence": 2, "notice_id": "canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (26, 'available', 0, 3, NULL, '2026-12-26 07:07:56.261089+00', NULL, '2026-12-26 07:07:56.261089+00', 1, '{"notice_id": "due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (27, 'scheduled', 0, 3, NULL, '2026-12-26 07:07:56.261883+00', NULL, '2999-01-01 00:00:00+00', 1, '{"notice_id": "later"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (28, 'available', 0, 3, NULL, '2026-12-26 07:07:56.26348+00', NULL, '2026-12-26 07:07:56.26348+00', 1, '{"notice_id": "absent~2"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (29, 'running', 1, 3, '2026-12-26 07:07:56.266658+00', '2026-12-26 07:07:56.264515+00', NULL, '2026-12-26 07:07:56.264515+00', 1, '{"notice_id": "died-mid-call"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (31, 'available', 0, 25, NULL, '2026-12-26 07:07:56.27049+00', NULL, '2026-12-26 07:07:56.27049+00', 1, '{"at": "2026-12-26T07:07:56.27049+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "vanished"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (30, 'running', 1, 3, '2026-12-26 07:07:56.271352+00', '2026-12-26 07:07:56.26875+00', NULL, '2026-12-26 07:07:56.26875+00', 1, '{"notice_id": "vanished"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (33, 'available', 0, 25, NULL, '2026-12-26 07:07:56.273432+00', NULL, '2026-12-26 07:07:56.273432+00', 1, '{"at": "2026-12-26T07:07:56.273432+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "reply-lost"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (32, 'running', 1, 3, '2026-12-26 07:07:56.274329+00', '2026-12-26 07:07:56.271871+00', NULL, '2026-12-26 07:07:56.271871+00', 1, '{"notice_id": "reply-lost"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (34, 'available', 0, 3, NULL, '2026-12-26 07:07:56.275753+00', NULL, '2026-12-26 07:07:56.275753+00', 1, '{"notice_id": "twin"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (22, 'completed', 1, 3, '2026-12-26 07:07:56.239089+00', '2026-12-26 07:07:56.236095+00', '2026-12-26 07:07:56.242644+00', '2026-12-26 07:07:56.236095+00', 1, '{"notice_id": "accepted"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (2, 'available', 2, 25, '2026-12-26 07:07:55.099065+00', '2026-12-26 07:07:53.756258+00', NULL, '2026-12-26 07:07:57.267752+00', 1, '{"at": "2026-12-26T07:07:53.756258+00:00", "state": "unconfirmed", "detail": "the gateway''s log has no such message", "sequence": 7, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:53.776575412Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-26T07:07:55.100459254Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (4, 'available', 2, 25, '2026-12-26 07:07:55.355197+00', '2026-12-26 07:07:53.784198+00', NULL, '2026-12-26 07:07:57.427219+00', 1, '{"at": "2026-12-26T07:07:53.784198+00:00", "state": "accepted", "sequence": 3, "notice_id": "delivered", "message_id": "SM8b05c6bd6332715d6c2313cfc8236e37"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:54.039373776Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-26T07:07:55.356195913Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (15, 'cancelled', 1, 3, '2026-12-26 07:07:56.184329+00', '2026-12-26 07:07:56.179418+00', '2026-12-26 07:07:56.188825+00', '2026-12-26 07:07:56.179418+00', 1, '{"notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.185137294Z\", \"error\": \"not_sent (blocked): the number''s country, GB, is not in SENDONCE_COUNTRIES. Retrying this job sends nothing. To send it after all, run `sendonce resend blocked`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (blocked): the number''s country, GB, is not in SENDONCE_COUNTRIES. Retrying this job sends nothing. To send it after all, run `sendonce resend blocked`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (9, 'available', 1, 25, '2026-12-26 07:07:56.139283+00', '2026-12-26 07:07:56.136962+00', NULL, '2026-12-26 07:07:57.184711+00', 1, '{"at": "2026-12-26T07:07:56.136962+00:00", "state": "accepted", "sequence": 3, "notice_id": "undelivered", "message_id": "SMeedc3e5979f66ae9a2020c9151037c23"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.140319023Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (7, 'available', 1, 25, '2026-12-26 07:07:56.139283+00', '2026-12-26 07:07:56.130202+00', NULL, '2026-12-26 07:07:57.158024+00', 1, '{"at": "2026-12-26T07:07:56.130202+00:00", "state": "not_sent", "detail": "the request never became a message at the gateway", "reason": "absent", "sequence": 8, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.140315377Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (11, 'cancelled', 1, 3, '2026-12-26 07:07:56.162584+00', '2026-12-26 07:07:56.161454+00', '2026-12-26 07:07:56.166783+00', '2026-12-26 07:07:56.161454+00', 1, '{"notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.163451367Z\", \"error\": \"not_sent (rejected): the recipient''s number is not valid (Twilio 21211). Retrying this job sends nothing. To send it after all, run `sendonce resend rejected`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): the recipient''s number is not valid (Twilio 21211). Retrying this job sends nothing. To send it after all, run `sendonce resend rejected`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (19, 'completed', 1, 3, '2026-12-26 07:07:56.206193+00', '2026-12-26 07:07:56.199176+00', '2026-12-26 07:07:56.210538+00', '2026-12-26 07:07:56.199176+00', 1, '{"notice_id": "erased"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (13, 'cancelled', 1, 3, '2026-12-26 07:07:56.173735+00', '2026-12-26 07:07:56.167638+00', '2026-12-26 07:07:56.178831+00', '2026-12-26 07:07:56.167638+00', 1, '{"notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.175341375Z\", \"error\": \"not_sent (opted_out): the recipient replied STOP (Twilio 21610). Retrying this job sends nothing. To send it after all, run `sendonce resend opted-out`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (opted_out): the recipient replied STOP (Twilio 21610). Retrying this job sends nothing. To send it after all, run `sendonce resend opted-out`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (17, 'cancelled', 1, 3, '2026-12-26 07:07:56.195213+00', '2026-12-26 07:07:56.190125+00', '2026-12-26 07:07:56.198549+00', '2026-12-26 07:07:56.190125+00', 1, '{"notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-26T07:07:56.197024973Z\", \"error\": \"not_sent (expired): it expired. Retrying this job sends nothing. To send it after all, run `sendonce resend expired`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (expired): it expired. Retrying this job sends nothing. To send it after all, run `sendonce resend expired`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (6, 'completed', 1, 1, '2026-12-26 07:07:56.119745+00', '2026-12-26 07:07:56.116892+00', '2026-12-26 07:07:56.133836+00', '2026-12-26 07:07:56.116516+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (8, 'completed', 1, 3, '2026-12-26 07:07:56.134019+00', '2026-12-26 07:07:56.132987+00', '2026-12-26 07:07:56.137716+00', '2026-12-26 07:07:56.132987+00', 1, '{"notice_id": "undelivered"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_migration VALUES ('main', 1, '2026-12-26 07:07:52.312376+00');
INSERT INTO sendonce.river_migration VALUES ('main', 2, '2026-12-26 07:07:52.315414+00');
INSERT INTO sendonce.river_migration VALUES ('main', 3, '2026-12-26 07:07:52.324305+00');
INSERT INTO sendonce.river_migration VALUES ('main', 4, '2026-12-26 07:07:52.325803+00');
INSERT INTO sendonce.river_migration VALUES ('main', 5, '2026-12-26 07:07:52.330172+00');
INSERT INTO sendonce.river_migration VALUES ('main', 6, '2026-12-26 07:07:52.337969+00');
INSERT INTO sendonce.river_migration VALUES ('main', 7, '2026-12-26 07:07:52.340153+00');
INSERT INTO sendonce.river_migration VALUES ('main', 8, '2026-12-26 07:07:52.3457+00');
INSERT INTO sendonce.river_queue VALUES ('retry', '2026-12-26 07:07:52.458759+00', '{}', NULL, '2026-12-26 07:07:52.458759+00');
INSERT INTO sendonce.river_queue VALUES ('reconcile', '2026-12-26 07:07:52.460395+00', '{}', NULL, '2026-12-26 07:07:52.460395+00');
INSERT INTO sendonce.river_queue VALUES ('webhook', '2026-12-26 07:07:52.461067+00', '{}', NULL, '2026-12-26 07:07:52.461067+00');
INSERT INTO sendonce.river_queue VALUES ('send', '2026-12-26 07:07:52.46137+00', '{}', NULL, '2026-12-26 07:07:52.46137+00');
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'delivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'absent', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'accepted', '', -1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'undelivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'rejected', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'opted_out', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'blocked', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'expired', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'delivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'accepted', '', -1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-26 07:05:00+00', 'not_sent', 'canceled', 1);
SELECT pg_catalog.setval('public.sendonce_outbox_id_seq', 2, true);
SELECT pg_catalog.setval('sendonce.notice_seq', 17, true);
SELECT pg_catalog.setval('sendonce.river_job_id_seq', 34, true);
SELECT pg_catalog.setval('sendonce.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.sendonce_outbox
    ADD CONSTRAINT sendonce_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.feature
    ADD CONSTRAINT feature_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.heartbeat
    ADD CONSTRAINT heartbeat_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);
ALTER TABLE ONLY sendonce.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (id);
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
CREATE INDEX sendonce_outbox_waiting ON public.sendonce_outbox USING btree (id) WHERE (problem IS NULL);
CREATE INDEX notice_by_closed_at ON sendonce.notice USING btree (closed_at) WHERE ((closed_at IS NOT NULL) AND (recipient IS NOT NULL));
CREATE INDEX notice_by_due_at ON sendonce.notice USING btree (state, due_at) WHERE ((due_at IS NOT NULL) AND (state <> 'sending'::text));
CREATE INDEX notice_by_ready_at ON sendonce.notice USING btree (ready_at) WHERE (state = 'pending'::text);
CREATE INDEX notice_by_recipient ON sendonce.notice USING btree (recipient) WHERE (recipient IS NOT NULL);
CREATE INDEX notice_by_state ON sendonce.notice USING btree (state, seq);
CREATE UNIQUE INDEX notice_one_per_message ON sendonce.notice USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE UNIQUE INDEX notice_one_twin_in_doubt ON sendonce.notice USING btree (twin) WHERE (state = ANY (ARRAY['sending'::text, 'unconfirmed'::text]));
CREATE INDEX river_job_args_index ON sendonce.river_job USING gin (args) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_kind ON sendonce.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON sendonce.river_job USING gin (metadata) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_prioritized_fetching_index ON sendonce.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON sendonce.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON sendonce.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND sendonce.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON sendonce.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON sendonce.river_notification USING btree (topic, id);
CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job FOR EACH ROW WHEN ((old.metadata ? 'cancel_attempted_at'::text)) EXECUTE FUNCTION sendonce.keep_cancel();
GRANT USAGE ON SCHEMA sendonce TO PUBLIC;
REVOKE ALL ON FUNCTION sendonce.enqueue(notices jsonb) FROM PUBLIC;
