-- True if the gateway took the text first, and refused it afterwards. That it takes the next one then shows nothing.
ALTER TABLE sendonce.opt_out ADD COLUMN refused_late boolean;

CREATE OR REPLACE FUNCTION sendonce.learn_opt_out() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    refused text := coalesce(NEW.route, 'default');
    posted timestamptz := coalesce(NEW.last_post_at, OLD.last_post_at, now());
    learnt bytea := sendonce.number_digest(sendonce.sound_key(), NEW.recipient);
BEGIN
    INSERT INTO sendonce.opt_out AS o (digest, brand, stops, route, source, at, since, refused_late)
    SELECT learnt, name, true, refused, 'gateway', posted, posted, NEW.state = 'undelivered'
    FROM (SELECT name FROM sendonce.brand WHERE refused = ANY(routes) UNION SELECT coalesce(NEW.brand, 'default')) sharing
    WHERE learnt IS NOT NULL ORDER BY name
    ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE SET at = excluded.at, refused_late = excluded.refused_late, since = coalesce(
        (SELECT s.since FROM sendonce.standing_opt_out s WHERE s.digest = o.digest AND s.brand = o.brand AND s.route = o.route), excluded.since)
    WHERE o.at < excluded.at;
    RETURN NULL;
END $$;
