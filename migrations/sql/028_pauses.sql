-- A pause of all sending was River's, which forgets a queue that nobody works. Here it is the row with no kind and no name.
ALTER TABLE sendonce.pause
    ADD COLUMN made_by text NOT NULL DEFAULT '',
    DROP CONSTRAINT pause_kind_check,
    ADD CONSTRAINT kind_fits_name CHECK (kind IN ('brand', 'route') OR kind = '' AND name = '');

INSERT INTO sendonce.pause (kind, name, since) SELECT '', '', paused_at FROM sendonce.river_queue WHERE name = 'send' AND paused_at IS NOT NULL;
UPDATE sendonce.river_queue SET paused_at = NULL WHERE name = 'send' AND paused_at IS NOT NULL;

-- Each replica publishes its own settings, so that none can overwrite another's. Commands and counts read them here.
CREATE TABLE sendonce.replica (
    id         text        PRIMARY KEY,
    -- False for one that works no jobs, and for one that has gone while another works.
    working    boolean     NOT NULL,
    queues     text[]      NOT NULL DEFAULT '{}',
    features   text[]      NOT NULL,
    brands     jsonb       NOT NULL, -- the routes of each brand
    rules      jsonb,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at    timestamptz NOT NULL DEFAULT now(),
    stopped    boolean     NOT NULL DEFAULT false
);

-- What was published so far stands until a replica starts.
INSERT INTO sendonce.replica (id, working, stopped, features, brands, rules)
VALUES ('', true, true, ARRAY(SELECT name FROM sendonce.feature),
    (SELECT coalesce(jsonb_object_agg(name, routes), '{}') FROM sendonce.brand), (SELECT settings FROM sendonce.rules));

DROP TABLE sendonce.feature, sendonce.brand, sendonce.rules, sendonce.route_countries;

CREATE VIEW sendonce.feature AS SELECT unnest(features) AS name FROM sendonce.replica;

-- The brands that any working replica knows. Where they differ about one, the replica that started last decides.
CREATE VIEW sendonce.brand AS
SELECT DISTINCT ON (key) key AS name, ARRAY(SELECT jsonb_array_elements_text(value)) AS routes, rules -> 'routes' AS route_rules
FROM sendonce.replica, jsonb_each(brands) WHERE working ORDER BY key, started_at DESC;
