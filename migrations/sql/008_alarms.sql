-- When the gateway last held a post back, so that an alarm can tell a present fault from a mended one.
ALTER TABLE sendonce.notice ADD COLUMN held_at timestamptz;

CREATE FUNCTION sendonce.note_hold() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.held_at := now();
    RETURN NEW;
END $$;

CREATE TRIGGER note_hold BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (OLD.state = 'sending' AND NEW.state = 'pending') EXECUTE FUNCTION sendonce.note_hold();

-- A notice's version is its webhook's sequence, and the webhook's id is made from that. A restored backup would
-- count the same versions again, so each outcome lifts the version to the clock. This does so for the first release.
-- Microseconds stay below 2^53, which every JSON parser reads exactly.
CREATE FUNCTION sendonce.lift_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.version := greatest(NEW.version, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);
    RETURN NEW;
END $$;

CREATE TRIGGER lift_version BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (NEW.version <= OLD.version + 1 AND NEW.state <> OLD.state AND NEW.state NOT IN ('pending', 'sending')) EXECUTE FUNCTION sendonce.lift_version();

-- How the exchanges with the webhook receiver and the gateway's callbacks have gone, for commands in other processes.
CREATE TABLE sendonce.channel (
    name      text        PRIMARY KEY,
    worked_at timestamptz,
    -- The rest describes the failures since then.
    failures  bigint      NOT NULL DEFAULT 0,
    cause     text        NOT NULL DEFAULT '',
    since     timestamptz,
    failed_at timestamptz
);
