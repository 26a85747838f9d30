-- Lists of a small brand beside a large one. An installation with no brands, and an offer, pay nothing for it.
CREATE INDEX CONCURRENTLY notice_by_brand ON sendonce.notice (brand, state, seq) WHERE brand IS NOT NULL AND closed_at IS NOT NULL;
