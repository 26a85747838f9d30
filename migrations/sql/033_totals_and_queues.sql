-- This step locks nothing that an offer needs, so it may take its time.

INSERT INTO sendonce.total
SELECT period, '-infinity', coalesce(brand, 'default'), coalesce(route, 'default'), '', '', state, reason, sum(notices), 0, 0,
    max(coalesce(last_at, least(period + interval '5 minutes', now())))
FROM sendonce.tally GROUP BY 1, 3, 4, 7, 8;

-- The bill did not say which state's messages had which segments and price. Only their sums are ever read.
INSERT INTO sendonce.total
SELECT '-infinity', day, brand, route, country, currency, share.state, '', sum(share.notices), sum(share.segments), sum(share.price), '-infinity'
FROM (TABLE sendonce.bill_total UNION ALL TABLE sendonce.bill) line, LATERAL (VALUES
    ('accepted', notices - delivered - undelivered, segments, price), ('delivered', delivered, 0, 0), ('undelivered', undelivered, 0, 0)
) AS share (state, notices, segments, price)
GROUP BY 2, 3, 4, 5, 6, 7 HAVING (sum(share.notices), sum(share.segments), sum(share.price)) <> (0, 0, 0);

DROP TABLE sendonce.tally, sendonce.bill, sendonce.bill_total;

-- Two queues kept the first release from notices that it could not send. A pause of either must not end unseen.
INSERT INTO sendonce.pause (kind, name, since) SELECT 'brand', 'default', paused_at FROM sendonce.river_queue
WHERE name = 'send_default' AND paused_at IS NOT NULL ON CONFLICT DO NOTHING;
INSERT INTO sendonce.river_queue AS q (name, paused_at, updated_at) SELECT 'retry', paused_at, now() FROM sendonce.river_queue
WHERE name = 'retry_routed' AND paused_at IS NOT NULL ON CONFLICT (name) DO UPDATE SET paused_at = coalesce(q.paused_at, excluded.paused_at);
DELETE FROM sendonce.river_queue WHERE name IN ('send_default', 'retry_routed');
UPDATE sendonce.river_job SET queue = CASE queue WHEN 'send_default' THEN 'send' ELSE 'retry' END WHERE queue IN ('send_default', 'retry_routed');

-- Priority 1 is now an urgent notice's, which may have been offered since the split.
UPDATE sendonce.river_job j SET priority = 2
WHERE kind = 'send_notice' AND priority = 1 AND state IN ('available', 'pending', 'retryable', 'running', 'scheduled')
    AND (SELECT urgent FROM sendonce.notice WHERE id = j.args ->> 'notice_id') IS NULL;

-- The part of a brand's daily limit that a process may spend until then. A row means nothing after a few seconds.
CREATE TABLE sendonce.allowance (
    brand    text        NOT NULL,
    process  text        NOT NULL,
    messages bigint      NOT NULL,
    until    timestamptz NOT NULL,
    PRIMARY KEY (brand, process)
);

-- What Shopify's webhooks, which come in any order, have shown of a fulfillment. It holds nothing personal.
CREATE TABLE sendonce.shopify_fulfillment (
    status_at  timestamptz,
    arrived_at timestamptz,
    unshipped  boolean          NOT NULL,
    brand      text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    PRIMARY KEY (brand, id)
);
