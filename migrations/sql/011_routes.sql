ALTER TABLE sendonce.notice
    ADD COLUMN route text, -- of the last post; NULL is the route default
    -- The new rule allows all that the old one did, so no row need be read.
    DROP CONSTRAINT reason_fits_state,
    ADD CONSTRAINT reason_fits_state CHECK (CASE state
        WHEN 'pending' THEN reason IN ('', 'send_after', 'quiet_hours', 'twin', 'held', 'unconfigured')
        WHEN 'unconfirmed' THEN reason IN ('', 'rejected', 'opted_out', 'blocked', 'expired', 'canceled')
        WHEN 'not_sent' THEN reason IN ('rejected', 'opted_out', 'blocked', 'expired', 'canceled', 'absent')
        WHEN 'undelivered' THEN reason IN ('', 'opted_out')
        ELSE reason = '' AND state IN ('sending', 'accepted', 'delivered') END) NOT VALID;

-- The route whose breaker a hold is about. NULL is the route default.
ALTER TABLE sendonce.heartbeat ADD COLUMN route text;

-- The brands that the running service knows, for counts and commands that run without its settings.
CREATE TABLE sendonce.brand (name text PRIMARY KEY, routes text[] NOT NULL);
INSERT INTO sendonce.brand VALUES ('default', '{default}');

-- The brands and routes that an operator has paused.
CREATE TABLE sendonce.pause (
    kind  text        NOT NULL CHECK (kind IN ('brand', 'route')),
    name  text        NOT NULL,
    since timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, name)
);

-- When each route with a rate may post next. All replicas take their turns from it.
CREATE TABLE sendonce.route_rate (route text PRIMARY KEY, next_at timestamptz NOT NULL);

-- The first release knows one sender, and would post any notice from it. Later builds set sendonce.knows_routes.
-- Its attempt is dropped, which it takes for a lost race, and the job goes to a queue that it does not work.
-- Its reconciler's claim on such a notice is dropped too, so that a build which knows the route looks it up.
CREATE FUNCTION sendonce.keep_sender() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE TRIGGER keep_sender BEFORE UPDATE ON sendonce.notice FOR EACH ROW
WHEN ((OLD.brand IS NOT NULL OR OLD.route IS NOT NULL)
    AND (NEW.attempts > OLD.attempts OR NEW.version = OLD.version AND NEW.due_at > OLD.due_at)
    AND current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION sendonce.keep_sender();

-- The first release's resend copies only the number, the text and the zone.
CREATE FUNCTION sendonce.keep_brand() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE TRIGGER keep_brand BEFORE INSERT ON sendonce.notice FOR EACH ROW
WHEN (NEW.resend_of IS NOT NULL AND current_setting('sendonce.knows_routes', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION sendonce.keep_brand();
