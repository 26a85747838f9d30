-- Gives the last release's ledger a month of delivered notices, as wide as real ones, with their tally and their bill.
-- They have 20 brands, 10 routes, 5 countries and 2 currencies, and one in a hundred has no price. The setting bench.closed says how many.
TRUNCATE sendonce.notice, sendonce.river_job, sendonce.tally, sendonce.bill, sendonce.bill_total, sendonce.pause, sendonce.feature, sendonce.incident;

-- Building the indexes afterwards is quicker than filling them.
CREATE TEMPORARY TABLE later AS SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'sendonce' AND tablename = 'notice' AND indexname <> 'notice_pkey';
DO $$ BEGIN EXECUTE (SELECT 'DROP INDEX ' || string_agg('sendonce.' || indexname, ', ') FROM later); END $$;

INSERT INTO sendonce.notice (seq, job_id, id, state, message_id, recipient, body, twin, gateway, account, attempts, sender_from, sender_at,
    created_at, fresh_from, ready_at, first_post_at, last_post_at, closed_at, brand, route, country, segments, price, currency, history)
SELECT nextval('sendonce.notice_seq'), 0, 'shipped-' || 1000000 + n || '-1', 'delivered', 'SM' || md5(n::text),
    '+1202' || 2000000 + n::bigint * 104729 % 8000000, 'Your order ' || n || ' has shipped, and should reach you within three days.',
    decode(md5(n::text), 'hex'), 'twilio', repeat('A', 34), 1, '+12025550100', at, at, at, at, at, at, at,
    'brand-' || nullif(n % 20, 0), 'route-' || nullif(route, 0), (ARRAY['US', 'CA', 'GB', 'FR', 'DE'])[1 + n / 200 % 5], 1,
    CASE WHEN priced THEN 0.00790 END, CASE WHEN NOT priced THEN NULL WHEN route < 8 THEN 'USD' ELSE 'EUR' END,
    E'{"at":"2026-01-01T00:00:00.001Z","state":"sending","note":"Attempt 1: posting."}\n'
    '{"at":"2026-01-01T00:00:00.101Z","state":"accepted","note":"Accepted, by the gateway''s reply."}\n'
    '{"at":"2026-01-01T00:00:02.001Z","state":"delivered","note":"Delivered, by a status callback."}\n'
FROM (SELECT current_setting('bench.closed')::integer OFFSET 0) AS closed (total), generate_series(1, total) n,
    LATERAL (SELECT now() - interval '29 days' * (1 - n / total::float8), n / 20 % 10, n % 101 > 0) AS each (at, route, priced);

SET LOCAL maintenance_work_mem = '1GB';
DO $$ BEGIN EXECUTE (SELECT string_agg(indexdef, ';') FROM later); END $$;

INSERT INTO sendonce.tally
SELECT CASE WHEN closed_at > now() - interval '25 hours' THEN date_bin('5 minutes', closed_at, 'epoch') ELSE 'epoch' END, state, reason, count(*)
FROM sendonce.notice GROUP BY 1, 2, 3;
INSERT INTO sendonce.bill_total (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
SELECT (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default'), country, coalesce(route, 'default'), coalesce(currency, ''),
    count(*), count(*), 0, sum(segments), coalesce(sum(price), 0)
FROM sendonce.notice GROUP BY 1, 2, 3, 4, 5;
