-- What customers have texted to our senders. An erased reply keeps its id, so that the gateway's log cannot bring it back.
CREATE TABLE sendonce.reply (
    seq         bigint      GENERATED ALWAYS AS IDENTITY,
    received_at timestamptz NOT NULL,
    logged_at   timestamptz, -- the time in the gateway's log, once that has been read
    log_place   integer, -- its order among the customer's replies that the log gives the same time
    pushed      boolean     NOT NULL, -- it came by webhook, so received_at is its arrival
    unapplied   boolean     NOT NULL, -- sendonce.opt_out has yet to learn of its keyword, or of its logged_at
    id          text        COLLATE "C" PRIMARY KEY, -- the gateway's message id
    number      text        COLLATE "C",
    body        text,
    keyword     text        NOT NULL CHECK (keyword IN ('', 'stop', 'start')),
    brand       text        COLLATE "C" NOT NULL,
    brands      text[]      NOT NULL, -- all that share the sender
    notice_id   text        COLLATE "C"
);

CREATE INDEX reply_by_time ON sendonce.reply (received_at, seq);
CREATE INDEX reply_by_brand ON sendonce.reply (brand, received_at, seq);
CREATE INDEX reply_by_number ON sendonce.reply (number) WHERE number IS NOT NULL;
CREATE INDEX reply_by_notice ON sendonce.reply (notice_id) WHERE notice_id IS NOT NULL;
CREATE INDEX reply_unerased ON sendonce.reply (received_at) WHERE body IS NOT NULL;
CREATE INDEX reply_unapplied ON sendonce.reply (seq) WHERE unapplied;

-- How far each sender's replies have been read from the gateway's log.
CREATE TABLE sendonce.reply_reading (
    sender   text        PRIMARY KEY,
    read_to  timestamptz NOT NULL DEFAULT now() - interval '1 day',
    begun_at timestamptz NOT NULL DEFAULT now(), -- of the read that is under way
    cursor   text        NOT NULL DEFAULT '', -- where that read goes on, if one pass could not finish it
    tried_at timestamptz NOT NULL DEFAULT now(),
    busy     boolean     NOT NULL DEFAULT true, -- the try has not ended
    failing  boolean     NOT NULL DEFAULT false,
    failing_since timestamptz
);

-- The key to the opt-outs' digests. It lives here so that the database itself can hold an older build back.
CREATE TABLE sendonce.opt_out_key (
    sole   boolean PRIMARY KEY DEFAULT true CHECK (sole),
    secret bytea   NOT NULL DEFAULT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()))
);
INSERT INTO sendonce.opt_out_key DEFAULT VALUES;

-- Each word for or against texts from a brand to a number. Which of them stand is worked out when they are read,
-- so they may be written in any order, and with no lock.
CREATE TABLE sendonce.opt_out (
    at         timestamptz NOT NULL, -- when it was last said
    since      timestamptz NOT NULL, -- when it was first said, with no lift between
    logged_at  timestamptz, -- this and the next two are its reply's
    log_place  integer,
    pushed     boolean,
    stops      boolean     NOT NULL, -- false lifts every earlier word
    digest     bytea       NOT NULL,
    brand      text        COLLATE "C" NOT NULL,
    route      text        NOT NULL DEFAULT '*', -- the one whose gateway refused a text, or * for a word about them all
    message_id text        COLLATE "C" NOT NULL DEFAULT '',
    source     text        NOT NULL CHECK (source IN ('reply', 'operator', 'import', 'gateway')),
    author     text        NOT NULL DEFAULT '',
    PRIMARY KEY (digest, brand, stops, route, message_id)
);

-- Two replies go by the log's times once it has shown both. Twilio's are whole seconds, so a tie goes by
-- arrival or, where one of the two never arrived, by the order of the log.
CREATE VIEW sendonce.standing_opt_out AS
SELECT * FROM sendonce.opt_out stop WHERE stops AND NOT EXISTS (
    SELECT FROM sendonce.opt_out lift WHERE lift.digest = stop.digest AND lift.brand = stop.brand AND NOT lift.stops AND CASE
        WHEN lift.logged_at <> stop.logged_at THEN lift.logged_at > stop.logged_at
        WHEN lift.logged_at = stop.logged_at AND NOT (lift.pushed AND stop.pushed) THEN lift.log_place > stop.log_place
        ELSE lift.at > stop.at END);

-- The key, after eight bytes that identify it. Every digest starts with those, so the first and the last show whether
-- all were made with this key. It is NULL if the key is gone, or is another.
CREATE FUNCTION sendonce.sound_key() RETURNS bytea LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT mark || secret FROM sendonce.opt_out_key, substr(sha256(secret), 1, 8) AS mark WHERE sole
        AND coalesce((SELECT substr(digest, 1, 8) FROM sendonce.opt_out ORDER BY digest LIMIT 1), mark) = mark
        AND coalesce((SELECT substr(digest, 1, 8) FROM sendonce.opt_out ORDER BY digest DESC LIMIT 1), mark) = mark);
END $$;

-- One phone has one digest: with or without a trunk zero after its country code, and with or without the extra digit
-- of a mobile in Mexico, Argentina or Brazil. Stored digests depend on this, so it must never change.
CREATE FUNCTION sendonce.number_digest(key bytea, number text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT substr($1, 1, 8) || substr(sha256($1 || convert_to(CASE WHEN $2 LIKE '+1%' THEN $2 ELSE regexp_replace(
        regexp_replace($2, '^([+](?:2[07]|3[0-46]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|(?:2[1356]|3[58]|42|59|8[58]|9[679])[0-9]))0', '\1'),
        '^(?:([+]52)1(?=[0-9]{10}$)|([+]54)9(?=[0-9]{10}$)|([+]55[0-9]{2})9(?=[0-9]{8}$))', '\1\2\3') END, 'UTF8')), 1, 16)
$$;

-- The first release knows no opt-outs. Its attempt is dropped, which it takes for a lost race, and the job goes to a queue
-- that it does not work. Its one sender is the route default, which is still asked if it was the one that refused.
CREATE FUNCTION sendonce.keep_opt_out() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    key bytea := sendonce.sound_key();
    routes text[] := ARRAY(SELECT route FROM sendonce.standing_opt_out WHERE digest = sendonce.number_digest(key, OLD.recipient) AND brand = 'default');
BEGIN
    IF key IS NOT NULL AND (routes = '{}' OR 'default' = ANY(routes) AND '*' <> ALL(routes)) THEN
        RETURN NEW;
    END IF;
    UPDATE sendonce.river_job SET queue = CASE OLD.state WHEN 'pending' THEN 'send_default' ELSE 'retry_routed' END WHERE id = NEW.job_id;
    RETURN NULL;
END $$;

-- The trigger keep_sender holds it back from every other notice.
CREATE TRIGGER keep_opt_out BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on' AND NEW.attempts > OLD.attempts
    AND num_nonnulls(OLD.brand, OLD.template, OLD.by_email) = 0)
EXECUTE FUNCTION sendonce.keep_opt_out();

-- A trigger, so that a refusal is learnt in the commit that records it, whichever build and whichever receipt brings it.
-- It counts from the post, so that a late callback does not undo a START.
CREATE FUNCTION sendonce.learn_opt_out() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    refused text := coalesce(NEW.route, 'default');
    posted timestamptz := coalesce(NEW.last_post_at, OLD.last_post_at, now());
    learnt bytea := sendonce.number_digest(sendonce.sound_key(), NEW.recipient);
BEGIN
    INSERT INTO sendonce.opt_out AS o (digest, brand, stops, route, source, at, since)
    SELECT learnt, name, true, refused, 'gateway', posted, posted
    FROM (SELECT name FROM sendonce.brand WHERE refused = ANY(routes) UNION SELECT coalesce(NEW.brand, 'default')) sharing
    WHERE learnt IS NOT NULL ORDER BY name
    ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE SET at = excluded.at, since = coalesce(
        (SELECT s.since FROM sendonce.standing_opt_out s WHERE s.digest = o.digest AND s.brand = o.brand AND s.route = o.route), excluded.since)
    WHERE o.at < excluded.at;
    RETURN NULL;
END $$;

-- A gateway's refusal ends its attempt's doubt. A stop of our own ends none.
CREATE TRIGGER learn_opt_out AFTER UPDATE ON sendonce.notice FOR EACH ROW
WHEN (NEW.reason = 'opted_out' AND OLD.reason <> 'opted_out' AND (NEW.state = 'undelivered' OR NOT NEW.doubts @> OLD.doubts))
EXECUTE FUNCTION sendonce.learn_opt_out();

-- The first release's forget knows no replies. Its retention writes the same columns, and must leave a newer reply alone,
-- so the two are told apart by their statements, which can never change. Later builds set erased_at.
CREATE FUNCTION sendonce.complete_forget() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sendonce.reply SET body = NULL, number = CASE WHEN unapplied THEN number END
    WHERE body IS NOT NULL AND number = ANY(OLD.recipient || ARRAY(SELECT number FROM sendonce.reply WHERE notice_id = OLD.id));
    RETURN NULL;
END $$;

CREATE TRIGGER complete_forget AFTER UPDATE OF recipient ON sendonce.notice FOR EACH ROW
WHEN (NEW.recipient IS NULL AND NEW.erased_at IS NULL AND current_query() LIKE 'WITH erased AS %')
EXECUTE FUNCTION sendonce.complete_forget();
