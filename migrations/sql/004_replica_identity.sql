-- Under a publication FOR ALL TABLES, Postgres refuses to delete from a table that has no replica identity.
-- The tally has no key, because equal lines may stand side by side until they are added up.
ALTER TABLE sendonce.tally REPLICA IDENTITY FULL;
