LOCK sendonce.river_job;

-- What an offer is compared with.
CREATE OR REPLACE VIEW sendonce.offered AS SELECT id, brand, recipient, email, body, template, data FROM sendonce.notice;
DROP TABLE sendonce.former_notice, sendonce.former_progress;

-- An older build answers a canary's callback without reading a notice, so it must fail here too.
ALTER TABLE sendonce.canary RENAME message_id TO message;
