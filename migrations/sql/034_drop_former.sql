LOCK sendonce.river_job;

-- What an offer is compared with.
CREATE OR REPLACE VIEW sendonce.offered AS SELECT id, brand, recipient, email, body, template, data, parcel, withdraws, already_told FROM sendonce.notice;
DROP FUNCTION sendonce.try_former_id CASCADE;
DROP TABLE sendonce.former_notice, sendonce.former_progress;

-- River UI runs none of our code, and keeps an operator's cancel only on the job.
-- Deleting that job before the reconciler has read it must not bring the notice back to life.
CREATE OR REPLACE FUNCTION sendonce.keep_cancel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sendonce.open SET job_canceled = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    UPDATE sendonce.outcome SET unwanted = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    RETURN NULL;
END $$;

-- An older build answers a canary's callback without reading a notice, so it must fail here too.
ALTER TABLE sendonce.canary RENAME message_id TO message;
