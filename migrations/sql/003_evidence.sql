-- What a notice keeps about its post, its outcome and its successor. Every column may be NULL,
-- so adding them rewrites no row, and a build that does not know them goes on working.
ALTER TABLE sendonce.notice
    ADD COLUMN code           text, -- the gateway's, such as twilio:21211
    ADD COLUMN fault          text, -- whose doing the refusal or the failed delivery is
    ADD COLUMN sender_from    text,
    ADD COLUMN sender_service text,
    ADD COLUMN workspace      text,
    -- The first_post_at that the three above belong to. The first release posts without writing them.
    ADD COLUMN sender_at      timestamptz,
    -- Who found that a posted notice has no message: 'proved' by the reconciler, or 'declared' by an operator.
    ADD COLUMN absence        text,
    -- Set on a successor that a late receipt for an earlier notice has canceled.
    ADD COLUMN superseded     boolean,
    -- On a successor that a rule made: how many automatic resends in a row it is, counting itself.
    ADD COLUMN auto_resend    smallint,
    -- What an unconfirmed notice's last lookup left it waiting for: 'settle_time', 'control', 'canary',
    -- 'log' (unreadable), 'operator' (inconclusive), 'purged' or 'account' (another's).
    ADD COLUMN awaiting       text;

-- The first release closes a notice in doubt as absent even if it was canceled or had expired.
CREATE FUNCTION sendonce.keep_stop() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Only an operator's line in the history names who wrote it.
    NEW.absence := CASE WHEN NEW.history ~ '"by":"[^\n]*\n$' THEN 'declared' ELSE 'proved' END;
    IF OLD.reason IN ('canceled', 'expired') THEN
        NEW.reason := OLD.reason;
        NEW.detail := OLD.detail;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER keep_stop BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (NEW.reason = 'absent' AND NEW.absence IS NULL AND OLD.state = 'unconfirmed') EXECUTE FUNCTION sendonce.keep_stop();

-- Evidence that an assumption failed. It is rare, and alarms read it by its age.
CREATE TABLE sendonce.incident (
    -- 'second_message': one notice has two messages, and message_id is the second.
    -- 'overturned': a notice that was closed as not sent has a message after all.
    -- 'late_delivery': a notice that was resent because it was undelivered has arrived after all.
    kind       text        NOT NULL,
    message_id text        COLLATE "C" NOT NULL,
    notice_id  text        COLLATE "C" NOT NULL,
    at         timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, message_id)
);

CREATE INDEX incident_by_at ON sendonce.incident (at);

-- A trigger, so that a late receipt counts whichever build takes it.
CREATE FUNCTION sendonce.note_late_receipt() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sendonce.incident (kind, message_id, notice_id)
    VALUES (CASE OLD.state WHEN 'not_sent' THEN 'overturned' ELSE 'late_delivery' END, NEW.message_id, NEW.id)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER note_late_receipt AFTER UPDATE ON sendonce.notice FOR EACH ROW
WHEN (OLD.state = 'not_sent' AND NEW.message_id IS NOT NULL
    OR OLD.state = 'undelivered' AND NEW.state = 'delivered' AND NEW.resent_as IS NOT NULL)
EXECUTE FUNCTION sendonce.note_late_receipt();
