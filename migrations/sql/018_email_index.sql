-- A search must say: lower(email) = lower($1) AND email IS NOT NULL.
CREATE INDEX CONCURRENTLY notice_by_email ON sendonce.notice (lower(email)) WHERE email IS NOT NULL;
