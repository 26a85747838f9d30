-- A restore or a failover can forget posts, and a copy can repeat them. The ledger remembers where it lives, so that it notices both.

-- Each is NULL where the server hides it.
CREATE FUNCTION sendonce.system_id() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN (pg_catalog.pg_control_system()).system_identifier; EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function THEN RETURN NULL; END $$;

CREATE FUNCTION sendonce.started_at() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN extract(epoch FROM pg_catalog.pg_postmaster_start_time()); EXCEPTION WHEN insufficient_privilege OR feature_not_supported THEN RETURN NULL; END $$;

-- pg_control_checkpoint would lag a promotion.
CREATE FUNCTION sendonce.timeline() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function OR object_not_in_prerequisite_state THEN RETURN NULL; END $$;

-- The run differs after a restart, a promotion, or a table that was emptied and filled again. It holds the database's OID, so it differs wherever the place does.
CREATE FUNCTION sendonce.run() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat(sendonce.started_at(), ' ', sendonce.timeline(), ' ', pg_catalog.pg_relation_filepath('sendonce.notice'))
$$;

-- The place differs after a dump's restore, a major upgrade or a copy within the server.
CREATE FUNCTION sendonce.place() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat(oid, ' ', 'sendonce.notice'::regclass::oid) FROM pg_catalog.pg_database WHERE datname = current_database()
$$;

CREATE TABLE sendonce.home (
    sole      boolean     PRIMARY KEY DEFAULT true CHECK (sole),
    system_id text        DEFAULT sendonce.system_id(),
    place     text        DEFAULT sendonce.place(),
    run       text        DEFAULT sendonce.run(),
    timeline  text        DEFAULT sendonce.timeline(),
    turn      bigint      NOT NULL DEFAULT 1, -- grows whenever a gap opens or begins again
    alive_at  timestamptz NOT NULL DEFAULT now(), -- the last sign of life
    addresses text[]      NOT NULL DEFAULT '{}', -- digests of the database's addresses and the public URLs by which it was reached
    outlets   text[]      NOT NULL DEFAULT '{}', -- digests of the outboxes and webhook URLs that it has used
    refused   text[]      NOT NULL DEFAULT '{}' -- the outlets of the ledger that this one is a copy of
);
INSERT INTO sendonce.home DEFAULT VALUES;

-- A span of time of which the ledger may have forgotten something. While one has not ended, the ledger is catching up or has moved.
CREATE TABLE sendonce.gap (
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    mark       timestamptz NOT NULL, -- the last sign of life before it
    noticed_at timestamptz NOT NULL DEFAULT now(),
    begun_at   timestamptz NOT NULL DEFAULT now(), -- of the present try at catching up
    begun_by   text, -- the person who said that this ledger is the real one
    moved      text, -- why it waits for such a person
    until      timestamptz, -- its end, set once the last posts can be in the log
    caught_up  text[]      NOT NULL DEFAULT '{}', -- the brands whose accounts have been read
    ended_at   timestamptz,
    strays     boolean     NOT NULL DEFAULT false, -- the log has a message of ours that no notice owns
    forgot     text -- what shows that commits may be lost: 'move', 'timeline' or 'adoption'
);
CREATE UNIQUE INDEX one_gap_open ON sendonce.gap ((true)) WHERE ended_at IS NULL;

-- How far each account's log has been read for the open gap.
CREATE TABLE sendonce.gap_reading (
    account     text        PRIMARY KEY,
    claimed_to  timestamptz NOT NULL,
    cursor      text        NOT NULL DEFAULT '',
    messages    bigint      NOT NULL DEFAULT 0,
    strays      bigint      NOT NULL DEFAULT 0,
    late        text[]      NOT NULL DEFAULT '{}', -- the senders with a stray well after the mark
    day_before  boolean     NOT NULL DEFAULT false, -- the gap is read, and the day before it is being searched for those senders' strays
    done        boolean     NOT NULL DEFAULT false,
    problem     text        NOT NULL DEFAULT '',
    failing_since timestamptz
);

-- How the ledger stands: halt is '', 'catching_up' or 'moved'. A change is stored only in the era in which it was decided.
CREATE VIEW sendonce.standing AS
SELECT present.run || ' ' || h.turn AS era, present.run <> h.run IS TRUE AS unnoticed, why.moved, CASE
    WHEN why.moved IS NOT NULL THEN 'moved' WHEN g.id IS NOT NULL OR present.run <> h.run THEN 'catching_up' ELSE '' END AS halt,
    CASE WHEN present.run = h.run AND g.moved IS NULL THEN g.caught_up END AS caught_up, coalesce(g.mark, h.alive_at) AS mark
FROM sendonce.home h LEFT JOIN sendonce.gap g ON g.ended_at IS NULL, LATERAL (SELECT sendonce.run() OFFSET 0) AS present (run), LATERAL (
    SELECT coalesce(g.moved, CASE WHEN present.run <> h.run THEN
        CASE WHEN (h.place <> sendonce.place() OR h.system_id <> sendonce.system_id()) AND EXISTS (SELECT FROM sendonce.notice) THEN 'home' END END)) AS why (moved);

-- Nobody can tell whether a ledger from an earlier release has just been restored, so it catches up from its newest event.
INSERT INTO sendonce.gap (mark) SELECT greatest((SELECT max(created_at) FROM sendonce.notice), (SELECT max(last_post_at) FROM sendonce.doubt),
    (SELECT max(closed_at) FROM sendonce.outcome WHERE NOT erased)) WHERE EXISTS (SELECT FROM sendonce.notice);

ALTER TABLE sendonce.reply_reading ADD ever_read boolean NOT NULL DEFAULT false;
UPDATE sendonce.reply_reading SET ever_read = NOT failing OR read_to > failing_since - interval '23 hours';
