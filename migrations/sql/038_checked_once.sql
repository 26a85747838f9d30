-- A second digest for each send is needed only where a reply may have been stored as its gateway spelt it. A key that is put back by hand assumes so.
ALTER TABLE sendonce.opt_out_key ADD COLUMN may_have_rcs_digests boolean NOT NULL DEFAULT true;
UPDATE sendonce.opt_out_key SET may_have_rcs_digests = EXISTS (SELECT FROM sendonce.opt_out_word WHERE source = 'reply');

-- The shop's door. It takes one notice or an array of them, and a bad one never fails the caller's transaction.
CREATE OR REPLACE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
AS $$
DECLARE
    offers jsonb[] := '{}';
BEGIN
    -- The first release moves outbox rows through here. Only the name of its connections tells it from a shop.
    IF current_setting('application_name') = 'sendonce' AND session_user = current_user THEN
        RAISE 'a connection named sendonce is taken for an older build, which must be stopped; give a shop''s another application_name';
    END IF;
    -- A migration that replaces the ledger's tables holds this lock. Waiting for it here means calling the functions that fit them.
    LOCK TABLE sendonce.river_job IN ROW EXCLUSIVE MODE;
    IF jsonb_typeof(notices) IS DISTINCT FROM 'array' THEN
        notices := jsonb_build_array(notices);
    END IF;
    -- The Go package leads with the edition of the rules by which it has checked its notices. Even so, no caller may
    -- name a successor, a token or a rendering, or spell a number so that its opt-outs are missed.
    IF notices -> 0 = '{"id": "", "checked_by": 1}' AND NOT notices @? 'strict $[*] ? (
        exists(@.offered_by) || exists(@.rendered) || @.id like_regex "~" || !(@.to == "" || @.to like_regex "^[+][0-9]+$"))' THEN
        RETURN QUERY VALUES ('', 'checked', NULL);
        RETURN QUERY SELECT * FROM sendonce.store(notices - 0);
        RETURN;
    END IF;
    -- A loop costs the shop's transaction less than a query would.
    FOR place IN 0 .. jsonb_array_length(notices) - 1 LOOP
        offers := offers || sendonce.read_offer(notices -> place);
    END LOOP;
    RETURN QUERY SELECT * FROM sendonce.store(to_jsonb(offers));
END $$;
