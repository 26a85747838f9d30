-- Templates, email and cost. Every column may be NULL, so adding them rewrites no row.
ALTER TABLE sendonce.notice
    ADD COLUMN template  text, -- body is NULL until it has been rendered
    ADD COLUMN data      jsonb,
    ADD COLUMN locale    text,
    ADD COLUMN email     text,
    ADD COLUMN by_email  boolean, -- set on a notice that goes as a mail
    ADD COLUMN subject   text, -- NULL until the mail has been worded
    ADD COLUMN mail_body text, -- NULL where the mail carries body
    ADD COLUMN segments  smallint,
    ADD COLUMN price     numeric, -- NULL is unknown, never zero
    ADD COLUMN currency  text,
    ADD COLUMN erased_at timestamptz, -- NULL too where the first release erased it, which says so in the history
    -- The recipient's, or empty. It is set once the notice's message has been counted in sendonce.bill.
    ADD COLUMN country   text,
    -- Each new rule allows all that the old one did, so no row need be read.
    DROP CONSTRAINT doubt_fits_state,
    ADD CONSTRAINT doubt_fits_state CHECK (CASE WHEN state IN ('sending', 'unconfirmed')
        THEN cardinality(doubts) > 0 AND num_nulls(first_post_at, last_post_at) = 0 AND (by_email IS TRUE OR num_nulls(twin, due_at) = 0)
        ELSE cardinality(doubts) = 0 END) NOT VALID,
    -- A notice is erased when it has neither a number nor an address. A mail that stays unconfirmed is erased too.
    DROP CONSTRAINT open_notice_is_whole,
    ADD CONSTRAINT open_notice_is_whole CHECK (CASE WHEN state NOT IN ('pending', 'sending', 'unconfirmed') THEN closed_at IS NOT NULL
        WHEN by_email THEN closed_at IS NULL AND (state = 'unconfirmed' OR email IS NOT NULL AND num_nonnulls(body, template) > 0)
        ELSE closed_at IS NULL AND recipient IS NOT NULL AND (body IS NOT NULL OR state = 'pending' AND template IS NOT NULL) END) NOT VALID;

-- Messages and their cost, by the UTC day on which their notices arrived. Writers only append differences,
-- so they never wait for each other; the reconciler adds them up. A line with no currency has no price.
CREATE TABLE sendonce.bill (
    day         date    NOT NULL,
    brand       text    NOT NULL,
    country     text    NOT NULL,
    route       text    NOT NULL,
    currency    text    NOT NULL,
    notices     bigint  NOT NULL,
    delivered   bigint  NOT NULL,
    undelivered bigint  NOT NULL,
    segments    bigint  NOT NULL,
    price       numeric NOT NULL
);
ALTER TABLE sendonce.bill REPLICA IDENTITY FULL;

-- Mail has a queue of its own, so that it delays no text. The first release works neither that nor send_default.
CREATE FUNCTION sendonce.notice_queue(brand text, template text, by_email boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN by_email THEN 'mail' WHEN brand IS NULL AND template IS NOT NULL THEN 'send_default' ELSE sendonce.send_queue(brand) END
$$;

-- The first release knows one sender, no template and no mail. Its attempt on any such notice is dropped, which it takes
-- for a lost race, and the job goes to a queue that it does not work.
-- Its reconciler's claim is dropped too, so that a build which knows the route looks the notice up.
CREATE OR REPLACE FUNCTION sendonce.keep_sender() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE OR REPLACE TRIGGER keep_sender BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on' AND num_nonnulls(OLD.brand, OLD.route, OLD.template, OLD.by_email) > 0
    AND (NEW.attempts > OLD.attempts OR NEW.version = OLD.version AND NEW.due_at > OLD.due_at))
EXECUTE FUNCTION sendonce.keep_sender();

-- The first release applies its allow-lists and quiet hours to a mail, as if that had a number. Such a verdict is undone,
-- and the mail gets a job on its own queue. The write must seem to succeed, or that release would repeat it without end.
CREATE FUNCTION sendonce.keep_mail() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW := OLD;
    IF OLD.state = 'pending' THEN
        NEW.version := OLD.version + 1;
        INSERT INTO sendonce.river_job (kind, queue, args, max_attempts)
        VALUES ('send_notice', 'mail', jsonb_build_object('notice_id', OLD.id), 3) RETURNING id INTO NEW.job_id;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER keep_mail BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (OLD.by_email AND NEW.reason IN ('blocked', 'quiet_hours') AND NEW.reason <> OLD.reason
    AND current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION sendonce.keep_mail();

-- The first release's resend copies only the number, the text and the zone.
CREATE OR REPLACE FUNCTION sendonce.keep_brand() RETURNS trigger LANGUAGE plpgsql AS $$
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

-- The first release erases only the number and the text, and follows a failed text with no mail.
CREATE FUNCTION sendonce.complete_content() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE TRIGGER complete_content BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN (current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on' AND num_nonnulls(OLD.email, OLD.data, OLD.locale) > 0)
EXECUTE FUNCTION sendonce.complete_content();
