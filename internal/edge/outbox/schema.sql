CREATE TABLE IF NOT EXISTS sendonce_outbox (
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- One notice as JSON. Nothing is checked here, so a bad notice never rolls a shipment back.
    payload    text,
    -- Why sendonce refused the row. It is NULL while the row waits.
    problem    text
);

CREATE INDEX IF NOT EXISTS sendonce_outbox_waiting ON sendonce_outbox (id) WHERE problem IS NULL;
