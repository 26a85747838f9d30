-- One row per notice, kept for good: the primary key is the memory that stops a second text.
CREATE TABLE sendonce.notice (
    seq              bigint      NOT NULL, -- order of arrival
    version          bigint      NOT NULL DEFAULT 1, -- guards every change
    job_id           bigint      NOT NULL,
    created_at       timestamptz NOT NULL DEFAULT now(),
    fresh_from       timestamptz NOT NULL, -- where SENDONCE_EXPIRE_AFTER counts from
    ready_at         timestamptz NOT NULL, -- when a pending notice's wait for its time ends
    send_after       timestamptz,
    expires_at       timestamptz,
    due_at           timestamptz, -- when the reconciler should next look
    first_post_at    timestamptz,
    last_post_at     timestamptz,
    closed_at        timestamptz,
    attempt          bigint, -- the identity of the attempt in flight
    attempt_deadline timestamptz,
    attempts         integer     NOT NULL DEFAULT 0, -- ever begun
    spent            integer     NOT NULL DEFAULT 0, -- of this round's budget
    tries            integer     NOT NULL DEFAULT 0, -- drives the backoff of the present state
    key_void         boolean     NOT NULL DEFAULT false,
    job_canceled     boolean     NOT NULL DEFAULT false, -- an operator cancelled its job, which is now gone
    id               text        COLLATE "C" PRIMARY KEY,
    state            text        COLLATE "C" NOT NULL DEFAULT 'pending',
    reason           text        NOT NULL DEFAULT '',
    detail           text        NOT NULL DEFAULT '',
    message_id       text        COLLATE "C",
    recipient        text        COLLATE "C",
    body             text,
    twin             bytea, -- digest of the recipient and the text's fingerprint
    occurred_at      text, -- as the caller wrote it
    time_zone        text,
    gateway          text        NOT NULL DEFAULT '',
    account          text        NOT NULL DEFAULT '',
    doubts           bigint[]    NOT NULL DEFAULT '{}', -- attempts that may have created a message
    resend_of        text,
    resent_as        text,
    history          text        NOT NULL DEFAULT '', -- one JSON object a line, which is cheaper to append to than jsonb

    CONSTRAINT reason_fits_state CHECK (CASE state
        WHEN 'pending' THEN reason IN ('', 'send_after', 'quiet_hours', 'twin', 'held')
        WHEN 'unconfirmed' THEN reason IN ('', 'rejected', 'opted_out', 'blocked', 'expired', 'canceled')
        WHEN 'not_sent' THEN reason IN ('rejected', 'opted_out', 'blocked', 'expired', 'canceled', 'absent')
        WHEN 'undelivered' THEN reason IN ('', 'opted_out')
        ELSE reason = '' AND state IN ('sending', 'accepted', 'delivered') END),
    CONSTRAINT doubt_fits_state CHECK (CASE WHEN state IN ('sending', 'unconfirmed')
        THEN cardinality(doubts) > 0 AND num_nulls(twin, first_post_at, last_post_at, due_at) = 0
        ELSE cardinality(doubts) = 0 END),
    CONSTRAINT message_fits_state CHECK (
        (message_id IS NOT NULL) = (state IN ('accepted', 'delivered', 'undelivered'))),
    CONSTRAINT open_notice_is_whole CHECK (CASE WHEN state IN ('pending', 'sending', 'unconfirmed')
        THEN closed_at IS NULL AND recipient IS NOT NULL AND body IS NOT NULL
        ELSE closed_at IS NOT NULL END)
) WITH (
    -- The open notices are a sliver of the table, so their dead rows would never reach the default share.
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_threshold = 50000,
    vacuum_index_cleanup = on
);

CREATE SEQUENCE sendonce.notice_seq OWNED BY sendonce.notice.seq;

CREATE UNIQUE INDEX notice_one_twin_in_doubt ON sendonce.notice (twin) WHERE state IN ('sending', 'unconfirmed');
CREATE UNIQUE INDEX notice_one_per_message ON sendonce.notice (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX notice_by_state ON sendonce.notice (state, seq);
CREATE INDEX notice_by_recipient ON sendonce.notice (recipient) WHERE recipient IS NOT NULL;
CREATE INDEX notice_by_ready_at ON sendonce.notice (ready_at) WHERE state = 'pending';
CREATE INDEX notice_by_due_at ON sendonce.notice (state, due_at) WHERE due_at IS NOT NULL AND state <> 'sending';
CREATE INDEX notice_by_closed_at ON sendonce.notice (closed_at) WHERE closed_at IS NOT NULL AND recipient IS NOT NULL;

-- River UI runs none of our code, and keeps an operator's cancel only on the job.
-- Deleting that job before the reconciler has read it must not bring the notice back to life.
CREATE FUNCTION sendonce.keep_cancel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sendonce.notice SET job_canceled = true
    WHERE id = OLD.args ->> 'notice_id' AND job_id = OLD.id AND closed_at IS NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job
FOR EACH ROW WHEN (OLD.metadata ? 'cancel_attempted_at') EXECUTE FUNCTION sendonce.keep_cancel();

-- Nothing searches send jobs by their JSON, and indexing it is much of what a job costs Postgres.
-- The indexes keep their names, which River's own migrations and its reindexer expect.
DROP INDEX sendonce.river_job_args_index, sendonce.river_job_metadata_index;
CREATE INDEX river_job_args_index ON sendonce.river_job USING gin (args) WHERE kind <> 'send_notice';
CREATE INDEX river_job_metadata_index ON sendonce.river_job USING gin (metadata) WHERE kind <> 'send_notice';

-- Closed notices, counted by when they closed, so that no count reads millions of rows.
-- Writers only append differences, so they never wait for each other; the reconciler adds them up.
CREATE TABLE sendonce.tally (
    period  timestamptz NOT NULL,
    state   text        NOT NULL,
    reason  text        NOT NULL,
    notices bigint      NOT NULL
);

-- What the running service has switched on, for commands that run without its settings.
CREATE TABLE sendonce.feature (name text PRIMARY KEY);

-- The reconciler's last pass, and each process's open breaker.
CREATE TABLE sendonce.heartbeat (
    name    text        PRIMARY KEY,
    detail  text        NOT NULL DEFAULT '',
    since   timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL DEFAULT now()
);

-- The reconciler's silence counts from now until its first pass.
INSERT INTO sendonce.heartbeat (name) VALUES ('reconciler');
