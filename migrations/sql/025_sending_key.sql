-- The key for deciding whether a text may go. Once a lost key is back, this stays NULL until the STOPs that came meanwhile are applied.
CREATE FUNCTION sendonce.sending_key() RETURNS bytea LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT sendonce.sound_key() WHERE NOT EXISTS (SELECT FROM sendonce.reply WHERE unapplied));
END $$;

-- The first release waits for them too.
CREATE OR REPLACE FUNCTION sendonce.keep_opt_out() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    key bytea := sendonce.sending_key();
    routes text[] := ARRAY(SELECT route FROM sendonce.standing_opt_out WHERE digest = sendonce.number_digest(key, OLD.recipient) AND brand = 'default');
BEGIN
    IF key IS NOT NULL AND (routes = '{}' OR 'default' = ANY(routes) AND '*' <> ALL(routes)) THEN
        RETURN NEW;
    END IF;
    UPDATE sendonce.river_job SET queue = CASE OLD.state WHEN 'pending' THEN 'send_default' ELSE 'retry_routed' END WHERE id = NEW.job_id;
    RETURN NULL;
END $$;
