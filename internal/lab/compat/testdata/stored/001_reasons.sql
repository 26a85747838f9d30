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
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-27 06:03:30.940894+00', '{"id":"in-outbox","to":"+12025550125","text":"Your order 25 has shipped."}', NULL);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-27 06:03:30.940894+00', 'not JSON', 'is not JSON');
INSERT INTO sendonce.feature VALUES ('webhooks');
INSERT INTO sendonce.heartbeat VALUES ('reconciler', '', '2026-12-27 06:03:26.032315+00', '2026-12-27 06:03:30.137043+00');
INSERT INTO sendonce.migration VALUES (1, '2026-12-27 06:03:26.032315+00');
INSERT INTO sendonce.migration VALUES (2, '2026-12-27 06:03:26.171134+00');
INSERT INTO sendonce.notice VALUES (2, 4, 3, '2026-12-27 06:03:29.504798+00', '2026-03-01 09:00:00+00', '2026-12-27 06:03:29.504798+00', NULL, NULL, NULL, '2026-12-27 06:03:29.517037+00', '2026-12-27 06:03:29.517037+00', '2026-12-27 06:03:29.541461+00', NULL, NULL, 1, 1, 0, false, false, 'delivered', 'delivered', '', '', 'SM49a64c2cd00af3f985c533094514a07e', '+12025550101', 'Ihr Päckchen 📦 is ''on'' its
way.', '\xca595198a24ddb1685ed5150c06bc045', '2026-03-01T14:30:00+05:30', 'Asia/Kolkata', 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:29.515Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:29.54Z","state":"accepted","note":"Accepted, by a status callback."}
{"at":"2026-12-27T06:03:29.55Z","state":"delivered","note":"Delivered, by a status callback."}
');
INSERT INTO sendonce.notice VALUES (3, 4, 8, '2026-12-27 06:03:30.120823+00', '2026-12-27 06:03:30.120823+00', '2026-12-27 06:03:30.120823+00', NULL, NULL, NULL, '2026-12-27 06:03:30.152451+00', '2026-12-27 06:03:30.152451+00', '2026-12-27 06:03:30.159537+00', NULL, NULL, 1, 1, 0, false, false, 'undelivered', 'undelivered', '', 'the phone is off or out of reach (Twilio 30003)', 'SM221c7365a6dcb82cded23ac9aff91728', '+12025550102', 'Your order 2 has shipped.', '\x4c13659fdfc7713a9a8391ab9c122ff0', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.151Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.153Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-27T06:03:30.19Z","state":"undelivered","note":"Undelivered, by a status callback: the phone is off or out of reach (Twilio 30003)."}
');
INSERT INTO sendonce.notice VALUES (4, 4, 11, '2026-12-27 06:03:30.210327+00', '2026-12-27 06:03:30.210327+00', '2026-12-27 06:03:30.210327+00', NULL, NULL, NULL, '2026-12-27 06:03:30.214703+00', '2026-12-27 06:03:30.214703+00', '2026-12-27 06:03:30.21673+00', NULL, NULL, 1, 1, 0, false, false, 'stopped', 'undelivered', 'opted_out', 'the recipient replied STOP (Twilio 21610)', 'SMf82b063a7f2f6540f61c8b8996276334', '+12025550103', 'Your order 3 has shipped.', '\x6b14b53b8ce32993508311a5a45391ce', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.213Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.215Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-27T06:03:30.239Z","state":"undelivered","reason":"opted_out","note":"Undelivered, by a status callback: the recipient replied STOP (Twilio 21610)."}
');
INSERT INTO sendonce.notice VALUES (5, 3, 14, '2026-12-27 06:03:30.252616+00', '2026-12-27 06:03:30.252616+00', '2026-12-27 06:03:30.252616+00', NULL, NULL, NULL, '2026-12-27 06:03:30.283742+00', '2026-12-27 06:03:30.283742+00', '2026-12-27 06:03:30.296842+00', NULL, NULL, 1, 1, 0, false, false, 'rejected', 'not_sent', 'rejected', 'the recipient''s number is not valid (Twilio 21211)', NULL, '+12025550104', 'Your order 4 has shipped.', '\x8af64cc16bf9100429191a6f7be5eaa8', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.282Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.284Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not valid (Twilio 21211)."}
');
INSERT INTO sendonce.notice VALUES (6, 3, 16, '2026-12-27 06:03:30.300807+00', '2026-12-27 06:03:30.300807+00', '2026-12-27 06:03:30.300807+00', NULL, NULL, NULL, '2026-12-27 06:03:30.315671+00', '2026-12-27 06:03:30.315671+00', '2026-12-27 06:03:30.325972+00', NULL, NULL, 1, 1, 0, false, false, 'opted-out', 'not_sent', 'opted_out', 'the recipient replied STOP (Twilio 21610)', NULL, '+12025550105', 'Your order 5 has shipped.', '\x41a3d547470df2ad0c18f08704d48d81', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.307Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.316Z","state":"not_sent","reason":"opted_out","note":"Not sent: the recipient replied STOP (Twilio 21610)."}
');
INSERT INTO sendonce.notice VALUES (7, 2, 18, '2026-12-27 06:03:30.342193+00', '2026-12-27 06:03:30.342193+00', '2026-12-27 06:03:30.342193+00', NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:03:30.365513+00', NULL, NULL, 0, 0, 0, false, false, 'blocked', 'not_sent', 'blocked', 'the number''s country, GB, is not in SENDONCE_COUNTRIES', NULL, '+442079460958', 'Your order 6 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.364Z","state":"not_sent","reason":"blocked","note":"Not sent: the number''s country, GB, is not in SENDONCE_COUNTRIES."}
');
INSERT INTO sendonce.notice VALUES (8, 2, 20, '2026-12-27 06:03:30.369137+00', '2026-12-27 06:03:30.369137+00', '2026-12-27 06:03:30.369137+00', NULL, '2020-01-01 00:00:00+00', NULL, NULL, NULL, '2026-12-27 06:03:30.380607+00', NULL, NULL, 0, 0, 0, false, false, 'expired', 'not_sent', 'expired', 'it expired', NULL, '+12025550107', 'Your order 7 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.379Z","state":"not_sent","reason":"expired","note":"Not sent: it expired."}
');
INSERT INTO sendonce.notice VALUES (9, 5, 22, '2026-12-27 06:03:30.383247+00', '2026-12-27 06:03:30.383247+00', '2026-12-27 06:03:30.383247+00', NULL, NULL, NULL, '2026-12-27 06:03:30.388438+00', '2026-12-27 06:03:30.388438+00', '2026-12-27 06:03:30.39242+00', NULL, NULL, 1, 1, 0, false, false, 'erased', 'delivered', '', '', 'SMc4726d16ff696ae756f968210b9821fe', NULL, NULL, NULL, NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.387Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.389Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
{"at":"2026-12-27T06:03:30.414Z","state":"delivered","note":"Delivered, by a status callback."}
{"at" : "2026-12-27T06:03:30.418932+00:00", "state" : "delivered", "reason" : "", "note" : "Its number and text were erased."}
');
INSERT INTO sendonce.notice VALUES (10, 3, 25, '2026-12-27 06:03:30.422849+00', '2026-12-27 06:03:30.422849+00', '2026-12-27 06:03:30.422849+00', NULL, NULL, '2026-12-27 06:03:34.438466+00', '2026-12-27 06:03:30.431185+00', '2026-12-27 06:03:30.431185+00', '2026-12-27 06:03:30.443021+00', NULL, NULL, 1, 1, 0, false, false, 'accepted', 'accepted', '', '', 'SM4382ec6e82085d5c00f3dd74d53a824e', '+12025550109', 'Your order 9 has shipped.', '\x03bb650da304b8bd7802a93017530a95', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.429Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.438Z","state":"accepted","note":"Accepted, by the gateway''s reply."}
');
INSERT INTO sendonce.notice VALUES (11, 2, 27, '2026-12-27 06:03:30.561019+00', '2026-12-27 06:03:30.561019+00', '2026-12-27 06:03:30.561019+00', NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:03:30.604118+00', NULL, NULL, 0, 0, 0, false, false, 'canceled', 'not_sent', 'canceled', 'it was canceled', NULL, '+12025550110', 'Your order 10 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.583Z","state":"not_sent","reason":"canceled","note":"Not sent: it was canceled.","by":"operator"}
');
INSERT INTO sendonce.notice VALUES (12, 1, 29, '2026-12-27 06:03:30.611223+00', '2026-12-27 06:03:30.611223+00', '2026-12-27 06:03:30.611223+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'due', 'pending', '', '', NULL, '+12025550111', 'Your order 11 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '');
INSERT INTO sendonce.notice VALUES (13, 1, 30, '2026-12-27 06:03:30.615361+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', '2999-01-01 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'later', 'pending', 'send_after', '', NULL, '+12025550112', 'Your order 12 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '');
INSERT INTO sendonce.notice VALUES (1, 9, 1, '2026-12-27 06:03:27.605495+00', '2026-12-27 06:03:27.605495+00', '2026-12-27 06:03:27.605495+00', NULL, NULL, NULL, '2026-12-27 06:03:27.729219+00', '2026-12-27 06:03:27.729219+00', '2026-12-27 06:03:30.078137+00', NULL, NULL, 3, 3, 0, false, false, 'absent', 'not_sent', 'absent', 'the request never became a message at the gateway', NULL, '+12025550100', 'Your order 0 has shipped.', '\x691d46cbc5fc4255a7a1d81a8763bc3d', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, 'absent~2', '{"at":"2026-12-27T06:03:27.701Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:28.732Z","state":"sending","note":"No receipt: no answer from Twilio: the request timed out."}
{"at":"2026-12-27T06:03:29.188Z","state":"sending","note":"Attempt 2: looking for the receipt."}
{"at":"2026-12-27T06:03:29.195Z","state":"sending","note":"No receipt: the gateway''s log has no such message."}
{"at":"2026-12-27T06:03:29.472Z","state":"sending","note":"Attempt 3: looking for the receipt."}
{"at":"2026-12-27T06:03:29.494Z","state":"unconfirmed","note":"No receipt: the gateway''s log has no such message. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.058Z","state":"not_sent","reason":"absent","note":"Not sent: the settle time has passed, and the gateway''s log lists later messages but not this one."}
{"at":"2026-12-27T06:03:30.618Z","state":"not_sent","reason":"absent","note":"Resent as absent~2.","by":"operator"}
');
INSERT INTO sendonce.notice VALUES (14, 1, 31, '2026-12-27 06:03:30.620597+00', '2026-12-27 06:03:30.620597+00', '2026-12-27 06:03:30.620597+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'absent~2', 'pending', '', '', NULL, '+12025550100', 'Your order 0 has shipped.', NULL, NULL, NULL, '', '', '{}', 'absent', NULL, '');
INSERT INTO sendonce.notice VALUES (15, 2, 32, '2026-12-27 06:03:30.623334+00', '2026-12-27 06:03:30.623334+00', '2026-12-27 06:03:30.623334+00', NULL, NULL, '2026-12-27 06:03:37.627184+00', '2026-12-27 06:03:30.629205+00', '2026-12-27 06:03:30.629205+00', NULL, 6919931489248293939, '2026-12-27 06:03:32.627184+00', 1, 1, 0, false, false, 'died-mid-call', 'sending', '', '', NULL, '+12025550114', 'Your order 14 has shipped.', '\x5f2c0577aba0c490b2329666c72ea252', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{6919931489248293939}', NULL, NULL, '{"at":"2026-12-27T06:03:30.627Z","state":"sending","note":"Attempt 1: posting."}
');
INSERT INTO sendonce.notice VALUES (16, 2, 33, '2026-12-27 06:03:30.634441+00', '2026-12-27 06:03:30.634441+00', '2026-12-27 06:03:30.634441+00', NULL, NULL, '2026-12-27 06:03:30.639106+00', '2026-12-27 06:03:30.640045+00', '2026-12-27 06:03:30.640045+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'vanished', 'unconfirmed', '', 'no answer in time', NULL, '+12025550115', 'Your order 15 has shipped.', '\xd305e485ca94b5407b13f4a94091d200', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{4326695754347958401}', NULL, NULL, '{"at":"2026-12-27T06:03:30.639Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.639Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.notice VALUES (17, 2, 35, '2026-12-27 06:03:30.644599+00', '2026-12-27 06:03:30.644599+00', '2026-12-27 06:03:30.644599+00', NULL, NULL, '2026-12-27 06:03:30.647826+00', '2026-12-27 06:03:30.648432+00', '2026-12-27 06:03:30.648432+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'reply-lost', 'unconfirmed', '', 'no answer in time', NULL, '+12025550116', 'Your order 16 has shipped.', '\x96599c41b8d504cfd5b4b2f37cf5a97a', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{6545067036344990099}', NULL, NULL, '{"at":"2026-12-27T06:03:30.647Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.647Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.notice VALUES (18, 2, 37, '2026-12-27 06:03:30.658996+00', '2026-12-27 06:03:30.658996+00', '2026-12-27 06:03:30.761344+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, false, false, 'twin', 'pending', 'twin', '', NULL, '+12025550116', 'Your order 16 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.661Z","state":"pending","reason":"twin","note":"Waiting: the same text to the same number is still in doubt."}
');
INSERT INTO sendonce.notice VALUES (19, 2, 38, '2026-12-27 06:03:30.663467+00', '2026-12-27 06:03:30.663467+00', '2116-12-27 06:03:30.668589+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, false, false, 'quiet', 'pending', 'quiet_hours', '', NULL, '+12025550118', 'Your order 18 has shipped.', NULL, NULL, NULL, '', '', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.668Z","state":"pending","reason":"quiet_hours","note":"Waiting for quiet hours to end."}
');
INSERT INTO sendonce.notice VALUES (20, 2, 39, '2026-12-27 06:03:30.673629+00', '2026-12-27 06:03:30.673629+00', '2026-12-27 06:03:30.673629+00', NULL, NULL, NULL, '2026-12-27 06:03:30.677052+00', '2026-12-27 06:03:30.677052+00', NULL, NULL, NULL, 1, 1, 1, false, false, 'held', 'pending', 'held', 'could not connect to Twilio: the connection was refused', NULL, '+12025550119', 'Your order 19 has shipped.', '\xa7352d9426305343eded716fae3453c6', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{}', NULL, NULL, '{"at":"2026-12-27T06:03:30.676Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.676Z","state":"pending","reason":"held","note":"Nothing was sent, so it waits: could not connect to Twilio: the connection was refused."}
');
INSERT INTO sendonce.notice VALUES (21, 3, 40, '2026-12-27 06:03:30.685196+00', '2026-12-27 06:03:30.685196+00', '2026-12-27 06:03:30.685196+00', NULL, NULL, '2026-12-27 06:03:30.693861+00', '2026-12-27 06:03:30.688942+00', '2026-12-27 06:03:30.688942+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'in-doubt-canceled', 'unconfirmed', 'canceled', 'it was canceled', NULL, '+12025550120', 'Your order 20 has shipped.', '\xda50065a6aa3585e24d1136b67036a57', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{1026293483216003399}', NULL, NULL, '{"at":"2026-12-27T06:03:30.688Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.688Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.693Z","state":"unconfirmed","reason":"canceled","note":"It will not be posted again: it was canceled. An earlier post may still have gone out.","by":"operator"}
');
INSERT INTO sendonce.notice VALUES (22, 3, 42, '2026-12-27 06:03:30.696178+00', '2026-12-27 06:03:30.696178+00', '2026-12-27 06:03:30.696178+00', NULL, NULL, '2026-12-27 06:03:30.734148+00', '2026-12-27 06:03:30.711666+00', '2026-12-27 06:03:30.711666+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'in-doubt-expired', 'unconfirmed', 'expired', 'it expired', NULL, '+12025550121', 'Your order 21 has shipped.', '\xac0634984f6eb5dc5c7c87530f15193b', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{9060737187417960411}', NULL, NULL, '{"at":"2026-12-27T06:03:30.71Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.71Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.734Z","state":"unconfirmed","reason":"expired","note":"It will not be posted again: it expired. An earlier post may still have gone out."}
');
INSERT INTO sendonce.notice VALUES (23, 3, 44, '2026-12-27 06:03:30.744686+00', '2026-12-27 06:03:30.744686+00', '2026-12-27 06:03:30.744686+00', NULL, NULL, '2026-12-27 06:03:30.777421+00', '2026-12-27 06:03:30.753503+00', '2026-12-27 06:03:30.753503+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'in-doubt-rejected', 'unconfirmed', 'rejected', 'the number was refused', NULL, '+12025550122', 'Your order 22 has shipped.', '\x66da31ae0f929bf2e67000ba0d46770a', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{8031498234379083289}', NULL, NULL, '{"at":"2026-12-27T06:03:30.749Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.749Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.777Z","state":"unconfirmed","reason":"rejected","note":"It will not be posted again: the number was refused. An earlier post may still have gone out."}
');
INSERT INTO sendonce.notice VALUES (24, 3, 46, '2026-12-27 06:03:30.786205+00', '2026-12-27 06:03:30.786205+00', '2026-12-27 06:03:30.786205+00', NULL, NULL, '2026-12-27 06:03:30.822197+00', '2026-12-27 06:03:30.808845+00', '2026-12-27 06:03:30.808845+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'in-doubt-opted_out', 'unconfirmed', 'opted_out', 'the customer replied STOP', NULL, '+12025550123', 'Your order 23 has shipped.', '\x00dfaa761149ccb5df47de6b78219abe', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{1473092140078764835}', NULL, NULL, '{"at":"2026-12-27T06:03:30.802Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.802Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.822Z","state":"unconfirmed","reason":"opted_out","note":"It will not be posted again: the customer replied STOP. An earlier post may still have gone out."}
');
INSERT INTO sendonce.notice VALUES (25, 3, 48, '2026-12-27 06:03:30.829003+00', '2026-12-27 06:03:30.829003+00', '2026-12-27 06:03:30.829003+00', NULL, NULL, '2026-12-27 06:03:30.856559+00', '2026-12-27 06:03:30.851512+00', '2026-12-27 06:03:30.851512+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'in-doubt-blocked', 'unconfirmed', 'blocked', 'an allow-list forbids the number', NULL, '+12025550124', 'Your order 24 has shipped.', '\x9db32515b4954c36df3cc11d9b67dcd1', NULL, NULL, 'twilio', 'AC00000000000000000000000000000001', '{6700236977395525207}', NULL, NULL, '{"at":"2026-12-27T06:03:30.838Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2026-12-27T06:03:30.838Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
{"at":"2026-12-27T06:03:30.856Z","state":"unconfirmed","reason":"blocked","note":"It will not be posted again: an allow-list forbids the number. An earlier post may still have gone out."}
');
INSERT INTO sendonce.river_job VALUES (27, 'available', 0, 3, NULL, '2026-12-27 06:03:30.561019+00', NULL, '2026-12-27 06:03:30.561019+00', 1, '{"notice_id": "canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (28, 'available', 0, 25, NULL, '2026-12-27 06:03:30.604118+00', NULL, '2026-12-27 06:03:30.604118+00', 1, '{"at": "2026-12-27T06:03:30.604118+00:00", "state": "not_sent", "detail": "it was canceled", "reason": "canceled", "sequence": 2, "notice_id": "canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (29, 'available', 0, 3, NULL, '2026-12-27 06:03:30.611223+00', NULL, '2026-12-27 06:03:30.611223+00', 1, '{"notice_id": "due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (30, 'scheduled', 0, 3, NULL, '2026-12-27 06:03:30.615361+00', NULL, '2999-01-01 00:00:00+00', 1, '{"notice_id": "later"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (31, 'available', 0, 3, NULL, '2026-12-27 06:03:30.620597+00', NULL, '2026-12-27 06:03:30.620597+00', 1, '{"notice_id": "absent~2"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (32, 'running', 1, 3, '2026-12-27 06:03:30.631064+00', '2026-12-27 06:03:30.623334+00', NULL, '2026-12-27 06:03:30.623334+00', 1, '{"notice_id": "died-mid-call"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (34, 'available', 0, 25, NULL, '2026-12-27 06:03:30.640045+00', NULL, '2026-12-27 06:03:30.640045+00', 1, '{"at": "2026-12-27T06:03:30.640045+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "vanished"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (33, 'running', 1, 3, '2026-12-27 06:03:30.641788+00', '2026-12-27 06:03:30.634441+00', NULL, '2026-12-27 06:03:30.634441+00', 1, '{"notice_id": "vanished"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (36, 'available', 0, 25, NULL, '2026-12-27 06:03:30.648432+00', NULL, '2026-12-27 06:03:30.648432+00', 1, '{"at": "2026-12-27T06:03:30.648432+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "reply-lost"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (35, 'running', 1, 3, '2026-12-27 06:03:30.652095+00', '2026-12-27 06:03:30.644599+00', NULL, '2026-12-27 06:03:30.644599+00', 1, '{"notice_id": "reply-lost"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (37, 'available', 0, 3, NULL, '2026-12-27 06:03:30.658996+00', NULL, '2026-12-27 06:03:30.658996+00', 1, '{"notice_id": "twin"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (38, 'scheduled', 0, 3, NULL, '2026-12-27 06:03:30.663467+00', NULL, '2116-12-27 06:03:30.672351+00', 1, '{"notice_id": "quiet"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (40, 'running', 1, 3, '2026-12-27 06:03:30.692795+00', '2026-12-27 06:03:30.685196+00', NULL, '2026-12-27 06:03:30.685196+00', 1, '{"notice_id": "in-doubt-canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (39, 'retryable', 1, 3, '2026-12-27 06:03:30.680351+00', '2026-12-27 06:03:30.673629+00', NULL, '2026-12-27 06:03:30.673629+00', 1, '{"notice_id": "held"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (8, 'completed', 1, 3, '2026-12-27 06:03:30.124553+00', '2026-12-27 06:03:30.120823+00', '2026-12-27 06:03:30.165669+00', '2026-12-27 06:03:30.120823+00', 1, '{"notice_id": "undelivered"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (13, 'available', 0, 25, NULL, '2026-12-27 06:03:30.244392+00', NULL, '2026-12-27 06:03:30.244392+00', 1, '{"at": "2026-12-27T06:03:30.244392+00:00", "state": "undelivered", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "sequence": 4, "notice_id": "stopped", "message_id": "SMf82b063a7f2f6540f61c8b8996276334"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (15, 'available', 0, 25, NULL, '2026-12-27 06:03:30.296842+00', NULL, '2026-12-27 06:03:30.296842+00', 1, '{"at": "2026-12-27T06:03:30.296842+00:00", "state": "not_sent", "detail": "the recipient''s number is not valid (Twilio 21211)", "reason": "rejected", "sequence": 3, "notice_id": "rejected"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (17, 'available', 0, 25, NULL, '2026-12-27 06:03:30.325972+00', NULL, '2026-12-27 06:03:30.325972+00', 1, '{"at": "2026-12-27T06:03:30.325972+00:00", "state": "not_sent", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "sequence": 3, "notice_id": "opted-out"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (19, 'available', 0, 25, NULL, '2026-12-27 06:03:30.365513+00', NULL, '2026-12-27 06:03:30.365513+00', 1, '{"at": "2026-12-27T06:03:30.365513+00:00", "state": "not_sent", "detail": "the number''s country, GB, is not in SENDONCE_COUNTRIES", "reason": "blocked", "sequence": 2, "notice_id": "blocked"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (21, 'available', 0, 25, NULL, '2026-12-27 06:03:30.380607+00', NULL, '2026-12-27 06:03:30.380607+00', 1, '{"at": "2026-12-27T06:03:30.380607+00:00", "state": "not_sent", "detail": "it expired", "reason": "expired", "sequence": 2, "notice_id": "expired"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (23, 'available', 0, 25, NULL, '2026-12-27 06:03:30.39242+00', NULL, '2026-12-27 06:03:30.39242+00', 1, '{"at": "2026-12-27T06:03:30.39242+00:00", "state": "accepted", "sequence": 3, "notice_id": "erased", "message_id": "SMc4726d16ff696ae756f968210b9821fe"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (24, 'available', 0, 25, NULL, '2026-12-27 06:03:30.414675+00', NULL, '2026-12-27 06:03:30.414675+00', 1, '{"at": "2026-12-27T06:03:30.414675+00:00", "state": "delivered", "sequence": 4, "notice_id": "erased", "message_id": "SMc4726d16ff696ae756f968210b9821fe"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (5, 'available', 1, 25, '2026-12-27 06:03:29.680548+00', '2026-12-27 06:03:29.551672+00', NULL, '2026-12-27 06:03:30.727201+00', 1, '{"at": "2026-12-27T06:03:29.551672+00:00", "state": "delivered", "sequence": 4, "notice_id": "delivered", "message_id": "SM49a64c2cd00af3f985c533094514a07e"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:29.68241878Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (7, 'available', 1, 25, '2026-12-27 06:03:30.229615+00', '2026-12-27 06:03:30.078137+00', NULL, '2026-12-27 06:03:31.238904+00', 1, '{"at": "2026-12-27T06:03:30.078137+00:00", "state": "not_sent", "detail": "the request never became a message at the gateway", "reason": "absent", "sequence": 8, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.231205512Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (10, 'available', 1, 25, '2026-12-27 06:03:30.229615+00', '2026-12-27 06:03:30.191369+00', NULL, '2026-12-27 06:03:31.266369+00', 1, '{"at": "2026-12-27T06:03:30.191369+00:00", "state": "undelivered", "detail": "the phone is off or out of reach (Twilio 30003)", "sequence": 4, "notice_id": "undelivered", "message_id": "SM221c7365a6dcb82cded23ac9aff91728"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.233364763Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (12, 'available', 1, 25, '2026-12-27 06:03:30.229615+00', '2026-12-27 06:03:30.21673+00', NULL, '2026-12-27 06:03:31.302108+00', 1, '{"at": "2026-12-27T06:03:30.21673+00:00", "state": "accepted", "sequence": 3, "notice_id": "stopped", "message_id": "SMf82b063a7f2f6540f61c8b8996276334"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.233177232Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (9, 'available', 1, 25, '2026-12-27 06:03:30.229615+00', '2026-12-27 06:03:30.159537+00', NULL, '2026-12-27 06:03:31.307225+00', 1, '{"at": "2026-12-27T06:03:30.159537+00:00", "state": "accepted", "sequence": 3, "notice_id": "undelivered", "message_id": "SM221c7365a6dcb82cded23ac9aff91728"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.230886224Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (6, 'completed', 1, 1, '2026-12-27 06:03:29.934354+00', '2026-12-27 06:03:29.92549+00', '2026-12-27 06:03:30.139811+00', '2026-12-27 06:03:29.925076+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (26, 'available', 0, 25, NULL, '2026-12-27 06:03:30.443021+00', NULL, '2026-12-27 06:03:30.443021+00', 1, '{"at": "2026-12-27T06:03:30.443021+00:00", "state": "accepted", "sequence": 3, "notice_id": "accepted", "message_id": "SM4382ec6e82085d5c00f3dd74d53a824e"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (18, 'cancelled', 1, 3, '2026-12-27 06:03:30.35684+00', '2026-12-27 06:03:30.342193+00', '2026-12-27 06:03:30.369004+00', '2026-12-27 06:03:30.342193+00', 1, '{"notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.361380061Z\", \"error\": \"not_sent (blocked): the number''s country, GB, is not in SENDONCE_COUNTRIES. Retrying this job sends nothing. To send it after all, run `sendonce resend blocked`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (blocked): the number''s country, GB, is not in SENDONCE_COUNTRIES. Retrying this job sends nothing. To send it after all, run `sendonce resend blocked`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (41, 'available', 0, 25, NULL, '2026-12-27 06:03:30.688942+00', NULL, '2026-12-27 06:03:30.688942+00', 1, '{"at": "2026-12-27T06:03:30.688942+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "in-doubt-canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (43, 'available', 0, 25, NULL, '2026-12-27 06:03:30.711666+00', NULL, '2026-12-27 06:03:30.711666+00', 1, '{"at": "2026-12-27T06:03:30.711666+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "in-doubt-expired"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (42, 'running', 1, 3, '2026-12-27 06:03:30.719752+00', '2026-12-27 06:03:30.696178+00', NULL, '2026-12-27 06:03:30.696178+00', 1, '{"notice_id": "in-doubt-expired"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (45, 'available', 0, 25, NULL, '2026-12-27 06:03:30.753503+00', NULL, '2026-12-27 06:03:30.753503+00', 1, '{"at": "2026-12-27T06:03:30.753503+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "in-doubt-rejected"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (44, 'running', 1, 3, '2026-12-27 06:03:30.763253+00', '2026-12-27 06:03:30.744686+00', NULL, '2026-12-27 06:03:30.744686+00', 1, '{"notice_id": "in-doubt-rejected"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (47, 'available', 0, 25, NULL, '2026-12-27 06:03:30.808845+00', NULL, '2026-12-27 06:03:30.808845+00', 1, '{"at": "2026-12-27T06:03:30.808845+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "in-doubt-opted_out"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (46, 'running', 1, 3, '2026-12-27 06:03:30.817229+00', '2026-12-27 06:03:30.786205+00', NULL, '2026-12-27 06:03:30.786205+00', 1, '{"notice_id": "in-doubt-opted_out"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (49, 'available', 0, 25, NULL, '2026-12-27 06:03:30.851512+00', NULL, '2026-12-27 06:03:30.851512+00', 1, '{"at": "2026-12-27T06:03:30.851512+00:00", "state": "unconfirmed", "detail": "no answer in time", "sequence": 2, "notice_id": "in-doubt-blocked"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (48, 'running', 1, 3, '2026-12-27 06:03:30.85461+00', '2026-12-27 06:03:30.829003+00', NULL, '2026-12-27 06:03:30.829003+00', 1, '{"notice_id": "in-doubt-blocked"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (1, 'cancelled', 3, 3, '2026-12-27 06:03:29.459054+00', '2026-12-27 06:03:27.605495+00', '2026-12-27 06:03:29.509433+00', '2026-12-27 06:03:29.218814+00', 1, '{"notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:27.691447057Z\", \"error\": \"sending: no receipt (no answer from Twilio: the request timed out). The next attempt cannot send a second text.\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2026-12-27T06:03:29.188052312Z\", \"error\": \"sending: no receipt (the gateway''s log has no such message). The next attempt cannot send a second text.\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2026-12-27T06:03:29.46953658Z\", \"error\": \"unconfirmed: the gateway''s log has no such message. The text may have gone out, and the reconciler is looking for its receipt. Retrying this job sends nothing. `sendonce show absent` has the latest.\", \"trace\": \"\", \"attempt\": 3}"}', 'send_notice', '{"output": "unconfirmed: the gateway''s log has no such message. The text may have gone out, and the reconciler is looking for its receipt. Retrying this job sends nothing. `sendonce show absent` has the latest."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (4, 'available', 1, 25, '2026-12-27 06:03:29.680548+00', '2026-12-27 06:03:29.541461+00', NULL, '2026-12-27 06:03:30.75412+00', 1, '{"at": "2026-12-27T06:03:29.541461+00:00", "state": "accepted", "sequence": 3, "notice_id": "delivered", "message_id": "SM49a64c2cd00af3f985c533094514a07e"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:29.683030265Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (2, 'available', 1, 25, '2026-12-27 06:03:29.680548+00', '2026-12-27 06:03:29.497707+00', NULL, '2026-12-27 06:03:30.70319+00', 1, '{"at": "2026-12-27T06:03:29.497707+00:00", "state": "unconfirmed", "detail": "the gateway''s log has no such message", "sequence": 7, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:29.682462923Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (11, 'completed', 1, 3, '2026-12-27 06:03:30.212472+00', '2026-12-27 06:03:30.210327+00', '2026-12-27 06:03:30.217813+00', '2026-12-27 06:03:30.210327+00', 1, '{"notice_id": "stopped"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (20, 'cancelled', 1, 3, '2026-12-27 06:03:30.371061+00', '2026-12-27 06:03:30.369137+00', '2026-12-27 06:03:30.382241+00', '2026-12-27 06:03:30.369137+00', 1, '{"notice_id": "expired"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.377477872Z\", \"error\": \"not_sent (expired): it expired. Retrying this job sends nothing. To send it after all, run `sendonce resend expired`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (expired): it expired. Retrying this job sends nothing. To send it after all, run `sendonce resend expired`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (22, 'completed', 1, 3, '2026-12-27 06:03:30.384828+00', '2026-12-27 06:03:30.383247+00', '2026-12-27 06:03:30.398377+00', '2026-12-27 06:03:30.383247+00', 1, '{"notice_id": "erased"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (25, 'completed', 1, 3, '2026-12-27 06:03:30.425107+00', '2026-12-27 06:03:30.422849+00', '2026-12-27 06:03:30.445613+00', '2026-12-27 06:03:30.422849+00', 1, '{"notice_id": "accepted"}', '{sample}', NULL, 'send_notice', '{"output": "accepted: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (14, 'cancelled', 1, 3, '2026-12-27 06:03:30.267427+00', '2026-12-27 06:03:30.252616+00', '2026-12-27 06:03:30.300721+00', '2026-12-27 06:03:30.252616+00', 1, '{"notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.269500522Z\", \"error\": \"not_sent (rejected): the recipient''s number is not valid (Twilio 21211). Retrying this job sends nothing. To send it after all, run `sendonce resend rejected`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): the recipient''s number is not valid (Twilio 21211). Retrying this job sends nothing. To send it after all, run `sendonce resend rejected`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (16, 'cancelled', 1, 3, '2026-12-27 06:03:30.302794+00', '2026-12-27 06:03:30.300807+00', '2026-12-27 06:03:30.334952+00', '2026-12-27 06:03:30.300807+00', 1, '{"notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2026-12-27T06:03:30.307471365Z\", \"error\": \"not_sent (opted_out): the recipient replied STOP (Twilio 21610). Retrying this job sends nothing. To send it after all, run `sendonce resend opted-out`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (opted_out): the recipient replied STOP (Twilio 21610). Retrying this job sends nothing. To send it after all, run `sendonce resend opted-out`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (3, 'completed', 1, 3, '2026-12-27 06:03:29.510135+00', '2026-12-27 06:03:29.504798+00', '2026-12-27 06:03:30.525156+00', '2026-12-27 06:03:29.504798+00', 1, '{"notice_id": "delivered"}', '{sample}', NULL, 'send_notice', '{"output": "delivered: nothing more will be sent."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_migration VALUES ('main', 1, '2026-12-27 06:03:25.576659+00');
INSERT INTO sendonce.river_migration VALUES ('main', 2, '2026-12-27 06:03:25.611366+00');
INSERT INTO sendonce.river_migration VALUES ('main', 3, '2026-12-27 06:03:25.748149+00');
INSERT INTO sendonce.river_migration VALUES ('main', 4, '2026-12-27 06:03:25.768336+00');
INSERT INTO sendonce.river_migration VALUES ('main', 5, '2026-12-27 06:03:25.827479+00');
INSERT INTO sendonce.river_migration VALUES ('main', 6, '2026-12-27 06:03:25.916448+00');
INSERT INTO sendonce.river_migration VALUES ('main', 7, '2026-12-27 06:03:25.95507+00');
INSERT INTO sendonce.river_migration VALUES ('main', 8, '2026-12-27 06:03:26.02151+00');
INSERT INTO sendonce.river_queue VALUES ('retry', '2026-12-27 06:03:27.562981+00', '{}', NULL, '2026-12-27 06:03:27.562981+00');
INSERT INTO sendonce.river_queue VALUES ('reconcile', '2026-12-27 06:03:27.584831+00', '{}', NULL, '2026-12-27 06:03:27.584831+00');
INSERT INTO sendonce.river_queue VALUES ('webhook', '2026-12-27 06:03:27.586957+00', '{}', NULL, '2026-12-27 06:03:27.586957+00');
INSERT INTO sendonce.river_queue VALUES ('send', '2026-12-27 06:03:27.588212+00', '{}', NULL, '2026-12-27 06:03:27.588212+00');
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'delivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'absent', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', -1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'undelivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', -1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'undelivered', 'opted_out', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'rejected', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'opted_out', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'blocked', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'expired', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', -1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'delivered', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'accepted', '', 1);
INSERT INTO sendonce.tally VALUES ('2026-12-27 06:00:00+00', 'not_sent', 'canceled', 1);
SELECT pg_catalog.setval('public.sendonce_outbox_id_seq', 2, true);
SELECT pg_catalog.setval('sendonce.notice_seq', 25, true);
SELECT pg_catalog.setval('sendonce.river_job_id_seq', 49, true);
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
