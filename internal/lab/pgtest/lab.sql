-- Each test's database is a copy of this one, and must not take that for a move.
UPDATE sendonce.home SET system_id = NULL, place = NULL, run = NULL, timeline = NULL;

-- Lets a test age or bend a notice with one UPDATE, whichever of its rows holds each column.
CREATE SCHEMA lab;
CREATE VIEW lab.entry AS TABLE sendonce.entry;

CREATE FUNCTION lab.update_entry() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed jsonb := (SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(NEW)) WHERE value <> to_jsonb(OLD) -> key);
    target  text;
    columns text;
BEGIN
    IF changed ?| '{route,gateway,account}' THEN
        INSERT INTO sendonce.poster VALUES (hashtext(NEW::text), NEW.route, coalesce(NEW.gateway, ''), coalesce(NEW.account, ''),
            coalesce(NEW.workspace, ''), coalesce(NEW.sender_from, ''), coalesce(NEW.sender_service, ''));
        changed := changed || jsonb_build_object('poster', hashtext(NEW::text));
    END IF;
    FOREACH target IN ARRAY '{open,doubt,outcome,follow_up,notice}'::text[] LOOP
        SELECT string_agg(format('%1$I = given.%1$I', attname), ', ') INTO columns FROM pg_attribute WHERE attrelid = ('sendonce.' || target)::regclass AND changed ? attname;
        IF columns IS NOT NULL THEN
            EXECUTE format('UPDATE sendonce.%1$I t SET %2$s FROM jsonb_populate_record(NULL::sendonce.%1$I, $1) given WHERE t.seq = $2', target, columns) USING changed, OLD.seq;
        END IF;
    END LOOP;
    RETURN NEW;
END $$;

CREATE TRIGGER update_entry INSTEAD OF UPDATE ON lab.entry FOR EACH ROW EXECUTE FUNCTION lab.update_entry();
