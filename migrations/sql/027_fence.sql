-- From here on, one build's format at a time. An older build names each of these three, so it can no longer
-- start, read or change a notice, or take an offer. The shop's own offers go through sendonce.enqueue, which stays.
ALTER TABLE sendonce.migration RENAME version TO number;
ALTER TABLE sendonce.notice RENAME attempt_deadline TO deadline;
ALTER FUNCTION sendonce.enqueue_without_waiting RENAME TO offer;

-- It calls itself by name, so it is written again.
CREATE OR REPLACE FUNCTION sendonce.offer(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    half CONSTANT integer := jsonb_array_length(notices) / 2;
BEGIN
    -- A migration's lock on a table is waited for, because it says nothing about any id.
    LOCK TABLE sendonce.notice, sendonce.river_job IN ROW EXCLUSIVE MODE;
    PERFORM set_config('lock_timeout', '1ms', true);
    BEGIN
        RETURN QUERY SELECT * FROM sendonce.enqueue(notices);
        RETURN;
    EXCEPTION WHEN lock_not_available THEN
        IF half = 0 THEN
            RETURN QUERY SELECT notices -> 0 ->> 'id', 'busy', 'id: is held by a transaction that is still open; offer it again';
            RETURN;
        END IF;
    END;
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[0 to $half - 1]', jsonb_build_object('half', half)));
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[$half to last]', jsonb_build_object('half', half)));
END $$;

-- These let an older build work beside a newer one. Their triggers go with them.
DROP FUNCTION sendonce.keep_stop, sendonce.complete_change, sendonce.review_failure, sendonce.lift_version, sendonce.keep_sender,
    sendonce.keep_brand, sendonce.keep_mail, sendonce.complete_content, sendonce.keep_opt_out, sendonce.complete_forget CASCADE;
