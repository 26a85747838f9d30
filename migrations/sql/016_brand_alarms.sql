-- Alarms judge each brand by itself. NULL is the brand or the route default, and any line over a day old.
ALTER TABLE sendonce.tally
    ADD COLUMN brand   text,
    ADD COLUMN route   text,
    ADD COLUMN last_at timestamptz; -- when the newest of the line's notices closed

-- The routes that serve only some countries, so that an alarm can tell a spare from another country's route.
CREATE TABLE sendonce.route_countries (route text PRIMARY KEY, countries text[] NOT NULL);
