-- Ships an order and writes its notice in one transaction, in any Postgres database.
--   sendonce outbox schema | psql "$SENDONCE_OUTBOX_URL"
--   psql "$SENDONCE_OUTBOX_URL" -v order=1042 -f ship.sql
\set ON_ERROR_STOP on

-- A stand-in for the shop's own table.
CREATE TABLE IF NOT EXISTS example_orders AS
SELECT 1042 AS id, '(202) 555-0142' AS phone, 'US' AS country, NULL::timestamptz AS shipped_at;

BEGIN;

UPDATE example_orders SET shipped_at = coalesce(shipped_at, now()) WHERE id = :'order';

INSERT INTO sendonce_outbox (payload)
SELECT json_build_object(
    'id', format('shipped-%s-1', id),
    'to', phone,
    'country', country,
    'text', format('Your order %s has shipped.', id),
    'occurred_at', shipped_at
)::text
FROM example_orders WHERE id = :'order';

COMMIT;
