-- Run once as the database's owner, after `sendonce migrate`:
--   psql "$DATABASE_URL" -v password=... -f setup.sql
\set ON_ERROR_STOP on

CREATE ROLE order_service LOGIN PASSWORD :'password';

CREATE TABLE orders (
    id         bigint PRIMARY KEY,
    phone      text   NOT NULL,
    country    text   NOT NULL,
    shipped_at timestamptz
);
ALTER TABLE orders OWNER TO order_service;
INSERT INTO orders VALUES (1042, '(202) 555-0142', 'US'), (1043, 'ask at reception', 'US');

-- All that sendonce needs. The role can offer notices, and read none.
GRANT EXECUTE ON FUNCTION sendonce.enqueue TO order_service;
