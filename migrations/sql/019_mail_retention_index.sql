-- The closed notices that still hold an address and never had a number, which notice_by_closed_at leaves out.
CREATE INDEX CONCURRENTLY notice_mail_by_closed_at ON sendonce.notice (closed_at) WHERE closed_at IS NOT NULL AND recipient IS NULL AND email IS NOT NULL;
