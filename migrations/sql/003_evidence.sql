-- What a notice keeps about its post, its outcome and its successor. Every column may be NULL,
-- so adding them rewrites no row, and a build that does not know them goes on working.
ALTER TABLE sendonce.notice
    ADD COLUMN brand          text        COLLATE "C", -- NULL is the brand default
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
    -- Set on a notice that was canceled, and then turned out to have a message. Nothing resends it.
    ADD COLUMN unwanted       boolean,
    -- On a successor that a rule made: how many automatic resends in a row it is, counting itself.
    ADD COLUMN auto_resend    smallint,
    -- What an unconfirmed notice's last lookup left it waiting for: 'settle_time', 'repost', 'control', 'canary',
    -- 'log' (unreadable), 'operator' (inconclusive), 'purged' or 'account' (another's).
    ADD COLUMN awaiting       text;

-- Each brand has a queue of its own, so that its backlog delays no other. The first release works only the queue send.
CREATE FUNCTION sendonce.send_queue(brand text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT coalesce('send_' || brand, 'send') $$;

-- The first release closes a notice in doubt as absent even if it was canceled or had expired.
CREATE FUNCTION sendonce.keep_stop() RETURNS trigger LANGUAGE plpgsql AS $$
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
END $$;

CREATE TRIGGER keep_stop BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (NEW.reason = 'absent' AND NEW.absence IS NULL AND OLD.state = 'unconfirmed') EXECUTE FUNCTION sendonce.keep_stop();

CREATE FUNCTION sendonce.keep_unwanted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.unwanted := OLD.superseded IS NOT TRUE;
    RETURN NEW;
END $$;

CREATE TRIGGER keep_unwanted BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (OLD.reason = 'canceled' AND NEW.reason <> 'canceled') EXECUTE FUNCTION sendonce.keep_unwanted();

-- The first release leaves a code and a fault behind when the state moves on, and does not mark a successor that
-- it cancels for a late receipt. Its wording can never change. Later builds set sendonce.knows_routes.
CREATE FUNCTION sendonce.complete_change() RETURNS trigger LANGUAGE plpgsql AS $$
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

-- Triggers fire in order of name, and review_failure must see the fault cleared.
CREATE TRIGGER complete_change BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on' AND NEW.state <> OLD.state)
EXECUTE FUNCTION sendonce.complete_change();

-- The first release stores no fault with a failed delivery. The reconciler fetches it, as it may call for a resend.
CREATE FUNCTION sendonce.review_failure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.due_at := now();
    RETURN NEW;
END $$;

CREATE TRIGGER review_failure BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (NEW.state = 'undelivered' AND NEW.fault IS NULL AND OLD.state <> 'undelivered') EXECUTE FUNCTION sendonce.review_failure();

-- The texts that the reconciler sends to the shop's own number, for a control. They are not notices.
CREATE TABLE sendonce.canary (
    id         text        COLLATE "C" PRIMARY KEY,
    gateway    text        NOT NULL,
    account    text        NOT NULL,
    recipient  text        NOT NULL,
    posted_at  timestamptz NOT NULL DEFAULT now(),
    message_id text        COLLATE "C" UNIQUE
);

CREATE INDEX canary_by_posted_at ON sendonce.canary (posted_at);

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
