-- The messages that an earlier build stored, until the reconciler has counted them in the bill. This build's never enter it.
CREATE INDEX CONCURRENTLY notice_uncounted ON sendonce.notice (created_at) WHERE message_id IS NOT NULL AND country IS NULL;
