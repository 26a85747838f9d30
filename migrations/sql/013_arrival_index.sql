-- Lists and totals for a span of time. The open notices are left out, so an offer does not pay for it.
CREATE INDEX CONCURRENTLY notice_by_arrival ON sendonce.notice (created_at) WHERE closed_at IS NOT NULL;
