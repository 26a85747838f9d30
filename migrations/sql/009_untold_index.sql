-- The customers who were not told lately, without reading those who were.
CREATE INDEX CONCURRENTLY notice_untold ON sendonce.notice (closed_at) WHERE state IN ('not_sent', 'undelivered') AND resent_as IS NULL;
