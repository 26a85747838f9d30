DO $$
DECLARE
    path text := current_setting('search_path');
    -- A role named sendonce has the ledger's schema first on its path, where other roles would not find the table.
    home name := coalesce((array_remove(current_schemas(false), 'sendonce'))[1], 'public');
BEGIN
    -- sendonce also relays a table in its own schema, so a role that can make no other keeps that one.
    IF to_regclass('sendonce_outbox') IS NOT NULL AND NOT has_schema_privilege(home, 'CREATE') THEN
        RETURN;
    END IF;
    PERFORM set_config('search_path', quote_ident(home), true);

    CREATE TABLE IF NOT EXISTS sendonce_outbox (
        id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        created_at timestamptz NOT NULL DEFAULT now(),
        -- One notice as JSON. Nothing is checked here, so a bad notice never rolls a shipment back.
        payload    text,
        -- Why sendonce refused the row. It is NULL while the row waits.
        problem    text
    );
    CREATE INDEX IF NOT EXISTS sendonce_outbox_waiting ON sendonce_outbox (id) WHERE problem IS NULL;

    PERFORM set_config('search_path', path, true);
END $$;
