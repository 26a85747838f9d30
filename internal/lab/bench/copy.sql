-- Multiplies a ledger's closed notices by the setting bench.copies. Each copy has its own ids, numbers and message ids.
-- Building the indexes afterwards is quicker than filling them.
CREATE TEMPORARY TABLE dropped AS SELECT indexname, indexdef FROM pg_indexes
WHERE schemaname = 'sendonce' AND tablename IN ('notice', 'outcome') AND indexname NOT IN (SELECT conname FROM pg_constraint);
DO $$ BEGIN EXECUTE (SELECT 'DROP INDEX ' || string_agg('sendonce.' || indexname, ', ') FROM dropped); END $$;

CREATE TEMPORARY TABLE copy AS
SELECT nth, nth * nextval AS shift FROM nextval('sendonce.notice_seq'), generate_series(1, current_setting('bench.copies')::integer - 1) nth;
SELECT setval('sendonce.notice_seq', (SELECT max(shift) + min(shift) FROM copy));
SET LOCAL enable_material = off;

INSERT INTO sendonce.notice (seq, created_at, fresh_from, id, channel, brand, recipient, body)
SELECT n.* FROM copy, LATERAL (
    SELECT seq + shift, created_at, fresh_from, 'shipped-' || 1000000 + seq + shift || '-2', channel, brand, '+1' || 300 + nth || substr(recipient, 6), body
    FROM sendonce.notice OFFSET 0) n;
INSERT INTO sendonce.outcome (seq, job_id, closed_at, first_post_at, last_post_at, poster, version, attempts, segments, state, stock_lines, message_id, country, currency, price)
SELECT o.* FROM copy, LATERAL (
    SELECT seq + shift, job_id, closed_at, first_post_at, last_post_at, poster, version, attempts, segments, state, stock_lines,
        'C' || nth || substr(message_id, 3), country, currency, price
    FROM sendonce.outcome OFFSET 0) o;
UPDATE sendonce.total SET (notices, segments, price) = (SELECT notices * times, segments * times, price * times FROM (SELECT count(*) + 1 FROM copy) AS all_copies (times));

SET LOCAL maintenance_work_mem = '1GB';
DO $$ BEGIN EXECUTE (SELECT string_agg(indexdef, ';') FROM dropped); END $$;
