-- The ledger's rows are split by how long they live and how often they change. This step only makes the new
-- tables, so that it is brief. The next moves the notices into them, and the one after drops the former table.

-- An offer waits for this lock before it calls sendonce.store, so none meets the new tables with the old function.
LOCK sendonce.river_job, sendonce.notice;

DROP FUNCTION sendonce.keep_unwanted, sendonce.note_hold, sendonce.note_late_receipt, sendonce.first_history, sendonce.notice_queue, sendonce.send_queue CASCADE;
DROP INDEX sendonce.notice_one_twin_in_doubt, sendonce.notice_one_per_message, sendonce.notice_by_recipient, sendonce.notice_by_ready_at,
    sendonce.notice_by_due_at, sendonce.notice_by_closed_at, sendonce.notice_by_order, sendonce.notice_untold, sendonce.notice_dropped,
    sendonce.notice_by_id_number, sendonce.notice_by_arrival, sendonce.notice_by_brand, sendonce.notice_by_email, sendonce.notice_mail_by_closed_at,
    sendonce.notice_uncounted;
-- A job is rewritten when it is fetched and when it ends. Room on its page makes each write a third smaller.
ALTER TABLE sendonce.river_job SET (fillfactor = 30);
-- Later steps make these again, smaller.
DROP INDEX sendonce.river_job_kind, sendonce.river_job_prioritized_fetching_index;
ALTER TABLE sendonce.notice RENAME TO former_notice;
ALTER INDEX sendonce.notice_pkey RENAME TO former_notice_pkey;
ALTER TABLE sendonce.former_notice SET (autovacuum_enabled = false);

-- How far the notices of each state have been moved.
CREATE TABLE sendonce.former_progress (state text COLLATE "C" PRIMARY KEY, seq bigint NOT NULL, moved bigint NOT NULL);
INSERT INTO sendonce.former_progress SELECT unnest('{pending,sending,unconfirmed,accepted,delivered,undelivered,not_sent}'::text[]), -1::bigint << 63, 0;

-- The same for every spelling of one phone or, without a phone, of one address. Package phone's Key gives the same for a number.
CREATE FUNCTION sendonce.contact_key(recipient text, email text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN recipient LIKE '+5%' THEN regexp_replace(recipient, '^(?:([+]52)1(?=\d{10}$)|([+]54)9(?=\d{10}$)|([+]55\d\d)9(?=[6-9]\d{7}$))', '\1\2\3')
        ELSE coalesce(recipient, lower(email COLLATE "C")) END
$$;

-- Whom a brand's message goes to. Limits and order go by it.
CREATE FUNCTION sendonce.customer_of(brand text, channel text, recipient text, email text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT hashtextextended(brand || ' ' || sendonce.contact_key(CASE WHEN channel = 'sms' THEN recipient END, email), 0)
$$;

-- What a notice says, and to whom. It is kept for good: the unique id is the memory that stops a second text.
-- It is written once, and changes only to be rendered and to be erased.
CREATE TABLE sendonce.notice (
    seq          bigint      PRIMARY KEY, -- order of arrival
    created_at   timestamptz NOT NULL DEFAULT now(),
    fresh_from   timestamptz NOT NULL, -- where SENDONCE_EXPIRE_AFTER counts from
    place_at     timestamptz, -- its place among a customer's notices, where that is not created_at and seq: its occurred_at, or its original's
    place        bigint,
    send_after   timestamptz,
    expires_at   timestamptz,
    erased_at    timestamptz, -- NULL too where the first release erased it, which says so in the history
    auto_resend  smallint, -- on a successor that a rule made: how many automatic resends in a row it is, counting itself
    id           text        COLLATE "C" NOT NULL UNIQUE,
    channel      text        COLLATE "C" NOT NULL,
    brand        text        COLLATE "C" NOT NULL,
    recipient    text        COLLATE "C",
    email        text,
    body         text, -- NULL until a template has been rendered
    template     text,
    data         jsonb,
    locale       text,
    subject      text, -- NULL until a mail has been worded
    mail_body    text, -- NULL where the mail carries body
    mail_html    text, -- NULL where the mail is plain text alone
    order_number text,
    occurred_at  text, -- as the caller wrote it
    time_zone    text,
    resend_of    text        COLLATE "C",
    offered_by   text, -- the token
    left_out     text, -- which contact could not be read, and why
    parcel       text        COLLATE "C",
    withdraws    boolean, -- this and the next two are NULL when false, which takes no room
    urgent       boolean,
    already_told boolean,
    metadata     jsonb,
    traceparent  text,
    number_edition smallint, -- this and the next tell a chain's corrections apart, and outlive erasure; NULL as offered
    text_edition   smallint,
    by_hand        boolean, -- on a successor that an operator asked for

    -- A notice with neither a number nor an address is erased, a withdrawal, or was already told.
    CONSTRAINT notice_is_whole_or_erased CHECK (CASE WHEN recipient IS NULL AND email IS NULL THEN body IS NULL AND data IS NULL
        ELSE num_nonnulls(body, template) > 0 AND CASE channel WHEN 'sms' THEN recipient WHEN 'email' THEN email END IS NOT NULL END)
);

ALTER SEQUENCE sendonce.notice_seq OWNED BY sendonce.notice.seq;

CREATE INDEX notice_by_arrival ON sendonce.notice (created_at);
CREATE INDEX notice_by_recipient ON sendonce.notice (recipient) WHERE recipient IS NOT NULL;
CREATE INDEX notice_by_email ON sendonce.notice (lower(email)) WHERE email IS NOT NULL;
CREATE INDEX notice_by_brand ON sendonce.notice (brand, seq) WHERE brand <> 'default';
CREATE INDEX notice_by_parcel ON sendonce.notice (parcel, sendonce.contact_key(recipient, email)) WHERE parcel IS NOT NULL;
CREATE INDEX notice_withdrawals ON sendonce.notice (parcel) WHERE withdraws;
-- People leave out an order's letters and zeros, so SO-2001 and 0002001 are filed under 2001. An order of any other shape is filed whole.
CREATE FUNCTION sendonce.order_digits(written text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT coalesce(substring(btrim(written) FROM '^[^0-9]*0*([0-9]+)(?:[-_ /][^0-9]*)?$'), sendonce.order_key(written))
$$;
CREATE INDEX notice_by_order ON sendonce.notice (sendonce.order_digits(order_number)) WHERE order_number IS NOT NULL;
-- These two find an order number inside the id of a notice that has no order field. Most ids hold one number, and perhaps a parcel's
-- digit after it. Only the others need GIN, which costs an offer four times as much. Its short pending list keeps each flush brief.
CREATE INDEX notice_by_id_number ON sendonce.notice (substring(id FROM '[1-9][0-9]*'))
    WHERE order_number IS NULL AND id ~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$';
CREATE INDEX notice_by_id_numbers ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'), ''))
    WITH (gin_pending_list_limit = 256) WHERE order_number IS NULL AND id !~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$';

-- A route with the account and sender that it had. Its id is a digest of the rest, so a writer need not look it up.
CREATE TABLE sendonce.poster (
    id             bigint PRIMARY KEY,
    route          text   NOT NULL,
    gateway        text   NOT NULL,
    account        text   NOT NULL,
    workspace      text   NOT NULL,
    sender_from    text   NOT NULL,
    sender_service text   NOT NULL
);

-- A notice's state until it closes. No index holds a column that changes, and most of each page is kept free, so that a change stays on its page.
-- Here and in sendonce.outcome, the columns that change come last, because WAL leaves out the unchanged start of a row.
CREATE TABLE sendonce.open (
    seq          bigint      PRIMARY KEY,
    customer     bigint, -- these three keep a customer's texts in order
    place_at     timestamptz,
    place        bigint,
    job_id       bigint      NOT NULL,
    ready_at     timestamptz NOT NULL, -- when a pending notice's wait for its time ends
    version      bigint      NOT NULL DEFAULT 1, -- guards every change, to any of the notice's rows
    held_at      timestamptz, -- when the gateway last held a post back
    poster       bigint,
    looked_up    bigint, -- the newest gap in which it has looked itself up
    attempts     integer     NOT NULL DEFAULT 0, -- ever begun
    holds        integer     NOT NULL DEFAULT 0,
    new_jobs     integer     NOT NULL DEFAULT 0,
    job_canceled boolean     NOT NULL DEFAULT false, -- an operator cancelled its job, which is now gone
    superseded   boolean     NOT NULL DEFAULT false, -- canceled because an earlier message went out after all
    successor    boolean     NOT NULL DEFAULT false, -- only then need a count of the untold read its chain
    state        text        COLLATE "C" NOT NULL DEFAULT 'pending',
    reason       text        NOT NULL DEFAULT '',
    channel      text        COLLATE "C" NOT NULL, -- this and the next are copies, so that counting a backlog reads no other table
    brand        text        COLLATE "C" NOT NULL,
    stock_lines  bytea       NOT NULL DEFAULT '', -- the commonest lines of history: eight bytes each, for the millisecond and which line
    twin         bytea, -- the key of its doubt
    detail       text,
    code         text, -- the gateway's, such as twilio:21211
    fault        text,

    -- A pending withdrawal or already-told notice has the reason with which it will close.
    CONSTRAINT open_fits_state CHECK (CASE state
        WHEN 'pending' THEN twin IS NULL AND reason = ANY('{"",send_after,quiet_hours,twin,held,unconfigured,replaced,daily_limit,withdrawal,told_elsewhere}')
        WHEN 'sending' THEN twin IS NOT NULL AND reason = ''
        WHEN 'unconfirmed' THEN twin IS NOT NULL AND reason = ANY('{"",rejected,opted_out,blocked,expired,canceled}') ELSE false END)
) WITH (fillfactor = 40, autovacuum_vacuum_scale_factor = 0.05, vacuum_index_cleanup = on);

CREATE INDEX open_in_order ON sendonce.open (customer, place_at, place);

-- The posts of the last day that count towards a customer's limits. Two replicas that have counted the same ones cannot both add the next.
CREATE TABLE sendonce.counted (
    customer bigint      NOT NULL,
    seq      bigint      NOT NULL,
    chain    bigint      NOT NULL, -- the seq of its original
    at       timestamptz NOT NULL,
    nth      integer     NOT NULL,
    words    integer     NOT NULL, -- a digest of its parcel and text
    PRIMARY KEY (customer, nth)
);

-- The posts that may have made a message, from the beginning of the first until evidence settles them.
-- The key is a digest of the number and the words, so two twins are never in doubt at once. A mail's is of its id.
CREATE TABLE sendonce.doubt (
    seq           bigint      NOT NULL,
    first_post_at timestamptz NOT NULL,
    last_post_at  timestamptz NOT NULL,
    due_at        timestamptz, -- when the reconciler should next look
    attempt       bigint, -- the identity of the attempt in flight
    deadline      timestamptz,
    spent         integer     NOT NULL, -- of this round's budget
    lookups       integer     NOT NULL DEFAULT 0,
    key_void      boolean     NOT NULL DEFAULT false,
    twin          bytea       PRIMARY KEY,
    doubts        bigint[]    NOT NULL CONSTRAINT doubt_has_an_attempt CHECK (cardinality(doubts) > 0),
    awaiting      text -- what its last lookup left it waiting for
) WITH (vacuum_index_cleanup = on);

-- How a notice closed. A delivery and a price change no column that an index uses, so they stay on the row's page.
CREATE TABLE sendonce.outcome (
    seq              bigint      PRIMARY KEY,
    job_id           bigint      NOT NULL,
    closed_at        timestamptz NOT NULL,
    first_post_at    timestamptz,
    last_post_at     timestamptz,
    poster           bigint,
    version          bigint      NOT NULL,
    attempts         integer     NOT NULL,
    segments         smallint,
    erased           boolean     NOT NULL DEFAULT false,
    superseded       boolean     NOT NULL DEFAULT false,
    unwanted         boolean     NOT NULL DEFAULT false, -- it was canceled, where its reason does not show that
    stopped_in_doubt boolean     NOT NULL DEFAULT false, -- canceled or expired, and then closed as absent by the first release
    state            text        COLLATE "C" NOT NULL,
    reason           text        NOT NULL DEFAULT '',
    stock_lines      bytea       NOT NULL DEFAULT '',
    message_id       text        COLLATE "C" CONSTRAINT one_notice_per_message UNIQUE,
    country          text, -- the recipient's, once there is a message
    -- The state again, for lists. It is NULL for a delivered notice, and for an accepted one that has a follow-up.
    listed_as        text        COLLATE "C",
    resent_as        text        COLLATE "C",
    detail           text,
    code             text,
    fault            text,
    absence          text, -- who found that a posted notice has no message: 'proved' by the reconciler, or 'declared' by an operator
    currency         text,
    price            numeric, -- NULL is unknown, never zero

    CONSTRAINT outcome_fits_state CHECK ((message_id IS NULL) = (state = 'not_sent') AND CASE state
        WHEN 'delivered' THEN reason = '' AND listed_as IS NULL
        WHEN 'accepted' THEN reason = '' AND coalesce(listed_as, state) = state
        WHEN 'undelivered' THEN reason = ANY('{"",opted_out}') AND listed_as IS NOT DISTINCT FROM state
        WHEN 'not_sent' THEN reason = ANY('{rejected,opted_out,blocked,expired,canceled,absent,withdrawal,told_elsewhere,replaced,too_many}') AND listed_as IS NOT DISTINCT FROM state ELSE false END)
) WITH (fillfactor = 45);

CREATE INDEX outcome_by_closed_at ON sendonce.outcome (closed_at) WHERE NOT erased;
CREATE INDEX outcome_by_state ON sendonce.outcome (listed_as, seq) WHERE listed_as IS NOT NULL;
CREATE INDEX outcome_untold ON sendonce.outcome (closed_at) WHERE listed_as IN ('not_sent', 'undelivered') AND resent_as IS NULL;
CREATE INDEX outcome_dropped ON sendonce.outcome (closed_at) WHERE listed_as = 'undelivered' AND fault IN ('rate', 'sender');

-- What the reconciler still has to do for a closed notice: poll for its status or price, review its failure, or recheck its absence.
CREATE TABLE sendonce.follow_up (
    seq    bigint      PRIMARY KEY,
    due_at timestamptz NOT NULL,
    done   smallint    NOT NULL DEFAULT 0, -- how many polls or rechecks it has had
    task   text        COLLATE "C" NOT NULL CHECK (task = ANY('{poll,review,recheck}'))
);

CREATE INDEX follow_up_by_due_at ON sendonce.follow_up (task, due_at);

-- The rest of a notice's history: the lines of one change, as a JSON object each.
CREATE TABLE sendonce.event (
    seq         bigint   NOT NULL,
    version     bigint   NOT NULL, -- that the change was made on
    after_stock smallint NOT NULL, -- how many stock lines come before it
    lines       text     NOT NULL,
    PRIMARY KEY (seq, version)
);

-- Closed notices, added up, so that no count or report reads millions of rows. A line is by the five minutes in which
-- they closed, or by the UTC day on which those with a message arrived. It has -infinity for the other.
CREATE TABLE sendonce.total (
    period   timestamptz NOT NULL,
    day      date        NOT NULL,
    brand    text        COLLATE "C" NOT NULL,
    route    text        COLLATE "C" NOT NULL,
    country  text        COLLATE "C" NOT NULL,
    currency text        COLLATE "C" NOT NULL,
    state    text        COLLATE "C" NOT NULL,
    reason   text        COLLATE "C" NOT NULL,
    notices  bigint      NOT NULL,
    segments bigint      NOT NULL,
    price    numeric     NOT NULL,
    last_at  timestamptz NOT NULL -- when the newest of them closed
);

-- Writers only append differences here, which have both a period and a day, so they never wait for each other. The reconciler moves them to the totals.
CREATE TABLE sendonce.total_change (LIKE sendonce.total);
ALTER TABLE sendonce.total_change REPLICA IDENTITY FULL;
ALTER TABLE sendonce.total ADD PRIMARY KEY (period, day, brand, route, country, currency, state, reason);

CREATE VIEW sendonce.total_by_period AS SELECT * FROM sendonce.total WHERE period > '-infinity' UNION ALL SELECT * FROM sendonce.total_change WHERE period > '-infinity';
CREATE VIEW sendonce.total_by_day AS SELECT * FROM sendonce.total WHERE period = '-infinity' UNION ALL SELECT * FROM sendonce.total_change WHERE day > '-infinity';

-- These views put a notice's rows together again. Each starts from the table that finds its notices fastest.
CREATE VIEW sendonce.closed AS
SELECT c.*, n.id, n.created_at, n.channel, n.brand, n.recipient, n.resend_of,
    coalesce(p.route, 'default') AS route, p.gateway, p.account, p.workspace, p.sender_from, p.sender_service
FROM sendonce.outcome c LEFT JOIN sendonce.notice n USING (seq) LEFT JOIN sendonce.poster p ON p.id = c.poster;

CREATE VIEW sendonce.pending AS
SELECT o.*, n.id, n.created_at, n.recipient, n.email, n.parcel, n.time_zone, n.fresh_from, n.expires_at, coalesce(p.route, 'default') AS route
FROM sendonce.open o LEFT JOIN sendonce.notice n USING (seq) LEFT JOIN sendonce.poster p ON p.id = o.poster WHERE o.state = 'pending';

CREATE VIEW sendonce.in_doubt AS
SELECT o.*, d.first_post_at, d.last_post_at, d.due_at, d.awaiting, n.id, n.created_at, n.recipient, n.email,
    coalesce(p.route, 'default') AS route, p.gateway, p.account, p.sender_from, p.sender_service
FROM sendonce.doubt d CROSS JOIN LATERAL (SELECT * FROM sendonce.open WHERE seq = d.seq OFFSET 0) o
LEFT JOIN sendonce.notice n ON n.seq = d.seq LEFT JOIN sendonce.poster p ON p.id = o.poster;

-- A join on a NULL key reads nothing, so an open notice pays for no outcome, and a pending one for no doubt.
-- Only an index probe can serve "= ANY", so a plan that was made while a table was empty never scans it once it has filled.
CREATE VIEW sendonce.entry AS
SELECT n.*, coalesce(o.version, c.version) AS version, coalesce(o.job_id, c.job_id) AS job_id, coalesce(o.state, c.state) AS state,
    coalesce(o.reason, c.reason) AS reason, coalesce(o.detail, c.detail) AS detail, coalesce(o.code, c.code) AS code, coalesce(o.fault, c.fault) AS fault,
    coalesce(o.attempts, c.attempts) AS attempts, coalesce(o.superseded, c.superseded) AS superseded, coalesce(o.stock_lines, c.stock_lines) AS stock_lines,
    coalesce(d.first_post_at, c.first_post_at) AS first_post_at, coalesce(d.last_post_at, c.last_post_at) AS last_post_at, coalesce(d.due_at, f.due_at) AS due_at,
    o.ready_at, o.customer, o.looked_up, o.held_at, o.holds, o.new_jobs, o.job_canceled, o.successor, o.twin, d.attempt, d.deadline, d.spent, d.lookups, d.key_void, d.doubts, d.awaiting,
    c.closed_at, c.message_id, c.listed_as, c.resent_as, c.absence, c.unwanted, c.stopped_in_doubt, c.segments, c.price, c.currency, c.country,
    f.task, f.done, coalesce(p.route, 'default') AS route, p.gateway, p.account, p.workspace, p.sender_from, p.sender_service
FROM sendonce.notice n
LEFT JOIN sendonce.open o ON o.seq = ANY(ARRAY[n.seq])
LEFT JOIN sendonce.doubt d ON d.twin = ANY(ARRAY[o.twin])
LEFT JOIN sendonce.outcome c ON c.seq = ANY(ARRAY[CASE WHEN o.seq IS NULL THEN n.seq END])
LEFT JOIN sendonce.follow_up f ON f.seq = ANY(ARRAY[c.seq])
LEFT JOIN sendonce.poster p ON p.id = coalesce(o.poster, c.poster);

-- The other notices that bear on one with a parcel, as a lifecycle.Story.
-- It keeps one plan, by index, whatever its caller has set: planning takes far longer than the read.
CREATE FUNCTION sendonce.story(of_seq bigint) RETURNS json LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
BEGIN
    RETURN (SELECT json_build_object('occurred_at', n.place_at, 'withdrawal', (
        SELECT to_json(latest) FROM (SELECT w.id, coalesce(w.place_at, w.created_at) AS at, w.created_at FROM sendonce.notice w
            WHERE w.withdraws AND w.parcel = n.parcel AND w.brand = n.brand ORDER BY 2 DESC LIMIT 1) latest), 'later', (
        SELECT json_agg(later) FROM (SELECT s.id, s.state, s.reason, s.ready_at, s.attempts FROM sendonce.entry s
            WHERE s.parcel = n.parcel AND sendonce.contact_key(s.recipient, s.email) = sendonce.contact_key(n.recipient, n.email) AND s.brand = n.brand
                AND (coalesce(s.place_at, s.created_at), coalesce(s.place, s.seq)) > (coalesce(n.place_at, n.created_at), coalesce(n.place, n.seq))
                AND s.state <> 'not_sent' LIMIT 20) later), 'others_open', EXISTS (
        SELECT FROM sendonce.notice s WHERE s.parcel = n.parcel AND sendonce.contact_key(s.recipient, s.email) = sendonce.contact_key(n.recipient, n.email)
            AND s.brand = n.brand AND s.seq <> n.seq AND EXISTS (SELECT FROM sendonce.open WHERE seq = s.seq OFFSET 0)))
    FROM sendonce.notice n WHERE n.seq = of_seq);
END $$;

-- What an offer is compared with. Until the move is over, that takes in the former table.
CREATE VIEW sendonce.offered AS
SELECT id, brand, recipient, email, body, template, data, parcel, withdraws, already_told FROM sendonce.notice
UNION ALL SELECT id, coalesce(brand, 'default'), recipient, email, body, template, data, NULL, NULL, NULL FROM sendonce.former_notice;

-- A shop's snapshot can be too old to show an id in the former table, and only that table's key then refuses it. The trial row is never visible.
CREATE FUNCTION sendonce.try_former_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sendonce.former_notice (seq, id, job_id, fresh_from, ready_at, recipient, body) VALUES (NEW.seq, NEW.id, 0, now(), now(), '', '') ON CONFLICT (id) DO NOTHING;
    DELETE FROM sendonce.former_notice WHERE id = NEW.id AND seq = NEW.seq;
    RETURN NEW;
END $$;

CREATE TRIGGER try_former_id BEFORE INSERT ON sendonce.notice FOR EACH ROW
WHEN (current_setting('transaction_isolation') IN ('repeatable read', 'serializable')) EXECUTE FUNCTION sendonce.try_former_id();

-- Until a notice has moved, a cancel in River UI has nowhere to be kept but on its job.
CREATE OR REPLACE FUNCTION sendonce.keep_cancel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'a canceled job cannot be deleted until `sendonce migrate` has finished';
END $$;

-- Each brand has a queue of its own, so that its backlog delays no other, and so has mail.
CREATE FUNCTION sendonce.notice_queue(brand text, channel text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN channel = 'email' THEN 'mail' WHEN brand = 'default' THEN 'send' ELSE 'send_' || brand END
$$;

-- River takes the lowest first. A move from another system may offer a million ids, and no retry or withdrawal should wait for them.
CREATE FUNCTION sendonce.job_priority(urgent boolean, already_told boolean) RETURNS smallint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN already_told THEN 3::smallint WHEN urgent THEN 1::smallint ELSE 2::smallint END
$$;

-- Names what is wrong with a notice's marks, which say neither what the customer reads nor when, or returns NULL.
CREATE FUNCTION sendonce.marks_problem(offer jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    parcel   CONSTANT text := sendonce.trimmed(offer ->> 'parcel');
    metadata CONSTANT jsonb := nullif(nullif(offer -> 'metadata', 'null'), '""');
    field    text;
BEGIN
    FOREACH field IN ARRAY '{withdraw,already_told}'::text[] LOOP
        IF offer -> field NOT IN ('true', 'false', 'null', '""') THEN
            RETURN field || ': must be true or false';
        END IF;
    END LOOP;
    -- What a notice that sends nothing drops must still be of the right type.
    FOREACH field IN ARRAY '{parcel,priority}'::text[] || CASE WHEN 'true' IN (offer -> 'withdraw', offer -> 'already_told')
            THEN '{to,country,email,text,template,locale,time_zone,send_after,expires_at}'::text[] END LOOP
        IF jsonb_typeof(offer -> field) NOT IN ('string', 'null') THEN
            RETURN field || ': must be a string';
        END IF;
    END LOOP;
    IF length(parcel) > 128 OR parcel !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$' THEN
        RETURN 'parcel: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit';
    ELSIF lower(sendonce.trimmed(offer ->> 'priority') COLLATE "C") NOT IN ('high', 'normal') THEN
        RETURN 'priority: must be high or normal';
    ELSIF jsonb_typeof(metadata) <> 'object' OR metadata @? 'strict $.* ? (@.type() != "string")' THEN
        RETURN 'metadata: must be a JSON object of strings, such as {"customer": "c-17"}';
    -- Postgres prints a space after each colon and comma, which does not count.
    ELSIF octet_length(metadata::text) > 1024 THEN
        IF octet_length(metadata::text) - 2 * (SELECT count(*) FROM jsonb_object_keys(metadata)) + 1 > 1024 THEN
            RETURN 'metadata: may take at most 1 KiB';
        END IF;
    END IF;
    IF offer -> 'withdraw' IS DISTINCT FROM 'true' THEN
        RETURN NULL;
    ELSIF offer -> 'already_told' = 'true' THEN
        RETURN 'withdraw: cannot go with already_told; give only one of them';
    ELSIF parcel IS NULL THEN
        RETURN 'parcel: is required, to say what is withdrawn';
    ELSIF sendonce.trimmed(concat(offer ->> 'to', offer ->> 'email', offer ->> 'text', offer ->> 'template')) IS NOT NULL
        OR offer -> 'data' NOT IN ('null', '""', '{}') OR concat(offer ->> 'send_after', offer ->> 'expires_at') <> '' THEN
        RETURN 'withdraw: sends nothing, so it takes no to, email, text, template, data, send_after or expires_at';
    END IF;
    RETURN NULL;
END $$;

-- Returns a W3C traceparent in version 00, or NULL for one that cannot be read.
CREATE FUNCTION sendonce.read_traceparent(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    written := sendonce.trimmed(written);
    RETURN CASE WHEN written ~ '^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-[^\n]*)?$' AND written NOT LIKE 'ff%'
        AND (length(written) = 55 OR written NOT LIKE '00%') AND substr(written, 4, 32) <> repeat('0', 32) AND substr(written, 37, 16) <> repeat('0', 16)
        THEN '00' || substr(written, 3, 53) END;
END $$;

-- read_offer for a notice that has marks. It reads those, and leaves the rest to read_offer.
CREATE FUNCTION sendonce.read_marks(offer jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    problem CONSTANT text := sendonce.marks_problem(offer);
    rest    jsonb := offer - '{parcel,withdraw,priority,metadata,traceparent,already_told}'::text[];
BEGIN
    IF problem IS NOT NULL THEN
        RETURN jsonb_build_object('id', offer -> 'id', 'problem', problem);
    ELSIF 'true' IN (offer -> 'withdraw', offer -> 'already_told') THEN
        -- It keeps no recipient or words, so the rest is checked with stand-ins for them.
        rest := sendonce.read_offer(rest - '{country,email,left_out,template,data,locale,time_zone,send_after,expires_at}'::text[]
            || '{"to": "+12025550142", "text": "-"}') - '{to,text}'::text[];
    ELSE
        rest := sendonce.read_offer(rest);
    END IF;
    RETURN rest || jsonb_strip_nulls(jsonb_build_object(
        'parcel', sendonce.trimmed(offer ->> 'parcel'), 'priority', lower(sendonce.trimmed(offer ->> 'priority') COLLATE "C"),
        'withdraw', nullif(offer -> 'withdraw' = 'true', false), 'already_told', nullif(offer -> 'already_told' = 'true', false),
        'metadata', nullif(nullif(offer -> 'metadata', '""'), '{}'), 'traceparent', sendonce.read_traceparent(offer ->> 'traceparent')));
END $$;

-- Returns a shop's notice as sendonce.store takes it, or else only its id and its problem.
CREATE OR REPLACE FUNCTION sendonce.read_offer(offer jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    problem       text;
    phone         text := offer ->> 'to';
    email         text := sendonce.trimmed(offer ->> 'email');
    email_problem text := sendonce.email_problem(email);
    left_out      text := offer ->> 'left_out';
    phone_problem text;
    -- Set if the number may be left out.
    flaw          text;
BEGIN
    IF offer ?| '{parcel,withdraw,priority,metadata,traceparent,already_told}' AND jsonb_typeof(offer) = 'object' THEN
        RETURN sendonce.read_marks(offer);
    END IF;
    problem := sendonce.problem(offer);
    IF phone ~ '^\+[1-9][0-9]{6,14}$' THEN
        phone := sendonce.read_phone(phone);
        IF phone LIKE '+1%' AND (length(phone) <> 12 OR substr(phone, 3, 1) IN ('0', '1')) THEN
            -- An earlier release took such numbers. An id that is stored as a text is only compared, so it stays a repeat.
            IF NOT EXISTS (SELECT FROM sendonce.offered n WHERE n.id = offer ->> 'id' AND n.recipient IS NOT NULL) THEN
                phone_problem := 'to: cannot exist: after +1 come ten digits, and an area code never starts with 0 or 1';
                flaw := 'impossible_number';
            END IF;
        END IF;
    ELSIF sendonce.trimmed(phone) IS NULL AND email IS NOT NULL THEN
        phone := NULL;
    ELSE
        phone_problem := 'to: must be in E.164, such as +12025550142; the outbox reads numbers as people type them';
        -- What may be a good number in another spelling is refused, or a shop that writes them so would never text anyone.
        IF jsonb_typeof(offer -> 'to') = 'string' AND regexp_replace(phone, 'tel:|[^0-9a-z]', '', 'gi') !~ '^(?!0+$)[0-9]{6,17}$' THEN
            flaw := 'garbled_number';
        END IF;
    END IF;

    -- Of two contacts, one that cannot be read is left out.
    IF flaw IS NOT NULL AND email IS NOT NULL AND email_problem IS NULL THEN
        phone := NULL;
        left_out := flaw;
    ELSIF email_problem IS NOT NULL AND phone IS NOT NULL AND phone_problem IS NULL THEN
        email := NULL;
        left_out := 'garbled_address';
    ELSE
        problem := coalesce(problem, phone_problem, email_problem);
    END IF;
    IF problem IS NOT NULL THEN
        RETURN jsonb_build_object('id', offer -> 'id', 'problem', problem);
    END IF;

    -- The plainest notice needs no change, and the shop's transaction should not pay for copying it.
    IF phone = offer ->> 'to' AND NOT offer ?| '{email,template,locale,order,brand,time_zone}' THEN
        RETURN offer;
    END IF;
    RETURN offer || jsonb_build_object('to', phone, 'email', email, 'left_out', left_out, 'template', sendonce.trimmed(offer ->> 'template'),
        'locale', sendonce.read_locale(offer ->> 'locale'), 'order', sendonce.read_order(offer -> 'order'),
        'brand', sendonce.read_brand(offer ->> 'brand'), 'time_zone', sendonce.trimmed(offer ->> 'time_zone'));
END $$;

-- The one way in. It takes a JSON array of valid notices in their stored spelling, writes each new one with its job,
-- and answers in order with a status of created, repeated, conflict or invalid. Beside its fields a notice may have:
--
--   problem      It is invalid, and is only answered.
--   repeat_only  It is compared and never stored.
--   left_out     Which contact could not be read, and why.
--   offered_by   The token that offered it.
--   rendered     What its template made: a text, or a mail's subject, body and html.
--
-- It does not notify River. A transaction that notifies holds a lock on the whole server while it commits,
-- and cannot be prepared. River's poll finds the job, unless the caller notifies after its commit.
CREATE OR REPLACE FUNCTION sendonce.store(notices jsonb) RETURNS TABLE (id text, status text, problem text)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
-- A plan that was made while the table was empty must still use the index.
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_column
DECLARE
    created bigint[];
BEGIN
    -- An acknowledged notice must survive a crash, whatever the server's default.
    IF current_setting('synchronous_commit') IN ('off', 'local') THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    WITH valid AS MATERIALIZED (
        SELECT place, offer, offer ->> 'id' COLLATE "C" AS id, sendonce.read_time(offer ->> 'send_after') AS send_after,
            sendonce.read_time(offer ->> 'occurred_at') AS occurred_at, nextval('sendonce.notice_seq') AS seq
        FROM jsonb_array_elements(notices) WITH ORDINALITY AS o (offer, place)
        WHERE NOT offer ?| '{problem,repeat_only}' AND (offer ->> 'left_out' IS NULL OR NOT sendonce.lacks_mail(offer))
            -- ON CONFLICT alone would make a repeat wait for a transaction that is erasing the stored notice.
            AND (SELECT true FROM sendonce.offered n WHERE n.id = offer ->> 'id' LIMIT 1) IS NULL
    ), saved AS (
        -- In order of id, so that two batches which overlap cannot deadlock.
        INSERT INTO sendonce.notice (seq, id, channel, brand, recipient, email, body, template, data, locale, subject, mail_body, mail_html,
            order_number, occurred_at, time_zone, send_after, expires_at, fresh_from, offered_by, left_out,
            parcel, withdraws, urgent, already_told, metadata, traceparent, place_at)
        SELECT seq, id, CASE WHEN offer ->> 'to' <> '' OR offer ->> 'email' IS NULL THEN 'sms' ELSE 'email' END, coalesce(nullif(offer ->> 'brand', ''), 'default'),
            nullif(offer ->> 'to', ''), offer ->> 'email', CASE WHEN offer ->> 'template' IS NULL THEN nullif(offer ->> 'text', '') ELSE offer #>> '{rendered,text}' END,
            offer ->> 'template', CASE WHEN offer ->> 'template' IS NOT NULL AND jsonb_typeof(offer -> 'data') = 'object' THEN offer -> 'data' END,
            offer ->> 'locale', offer #>> '{rendered,subject}', offer #>> '{rendered,body}', offer #>> '{rendered,html}',
            offer ->> 'order', nullif(offer ->> 'occurred_at', ''), offer ->> 'time_zone', send_after, sendonce.read_time(offer ->> 'expires_at'),
            greatest(send_after, coalesce(occurred_at, now())), offer ->> 'offered_by', offer ->> 'left_out',
            offer ->> 'parcel', (offer -> 'withdraw')::boolean, nullif(offer ->> 'priority' = 'high', false), (offer -> 'already_told')::boolean,
            offer -> 'metadata', offer ->> 'traceparent', occurred_at
        FROM valid ORDER BY id, place
        ON CONFLICT (id) DO NOTHING
        RETURNING seq, nextval('sendonce.river_job_id_seq') AS job_id, id, brand, channel, greatest(send_after, now()) AS ready_at,
            sendonce.customer_of(brand, channel, recipient, email) AS customer, coalesce(place_at, created_at) AS place_at,
            sendonce.job_priority(urgent, already_told) AS priority, CASE WHEN withdraws THEN 'withdrawal' WHEN already_told THEN 'told_elsewhere' END AS silence,
            -- A text that is not rendered yet gets a turn at once, so that its segments, or its lack, are known while it waits.
            CASE WHEN body IS NULL AND channel = 'sms' THEN now() ELSE greatest(send_after, now()) END AS run_at
    ), opened AS (
        INSERT INTO sendonce.open (seq, job_id, brand, channel, customer, place_at, place, ready_at, reason)
        SELECT seq, job_id, brand, channel, customer, place_at, seq, ready_at, CASE WHEN ready_at > now() THEN 'send_after' ELSE coalesce(silence, '') END FROM saved
    ), jobs AS (
        -- No backlog or pause delays the queue retry.
        INSERT INTO sendonce.river_job (id, kind, queue, args, max_attempts, priority, scheduled_at, state)
        SELECT job_id, 'send_notice', CASE WHEN silence IS NULL THEN sendonce.notice_queue(brand, channel) ELSE 'retry' END,
            jsonb_build_object('notice_id', id), 3, priority, run_at,
            CASE WHEN run_at > now() + interval '5 seconds' THEN 'scheduled' ELSE 'available' END::sendonce.river_job_state
        FROM saved
    )
    SELECT ARRAY(SELECT place FROM valid WHERE seq IN (SELECT seq FROM saved) IS TRUE) INTO created;

    -- Most offers are new, and the shop's transaction should not pay for comparing them.
    IF cardinality(created) = jsonb_array_length(notices) THEN
        FOR place IN 0 .. cardinality(created) - 1 LOOP
            id := notices -> place ->> 'id';
            status := 'created';
            RETURN NEXT;
        END LOOP;
        RETURN;
    END IF;

    -- A statement of its own, so that it sees what a concurrent offer has just committed.
    -- A notice that has been erased counts as repeated, within its brand.
    RETURN QUERY
    WITH judged AS MATERIALIZED (
        SELECT place, offer, CASE
            WHEN offer ? 'problem' THEN 'invalid'
            WHEN place IN (SELECT unnest(created)) THEN 'created'
            -- An id that was already told may have come with no brand.
            WHEN n.already_told THEN 'repeated'
            -- The brand comes next, so that the answer says nothing of another brand's number or text.
            WHEN n.brand <> coalesce(nullif(offer ->> 'brand', ''), 'default') THEN 'other brand'
            WHEN n.withdraws THEN CASE WHEN offer ? 'withdraw' AND n.parcel = offer ->> 'parcel' THEN 'repeated' ELSE 'withdrawal' END
            WHEN n.id IS NOT NULL AND offer ? 'withdraw' THEN 'no withdrawal'
            -- The stored number is read, because the first release stored it as it was typed.
            -- A template is compared by its name and data, never by what it made, so that editing it makes no conflict.
            WHEN n.id IS NOT NULL AND (offer ? 'already_told' OR n.recipient IS NULL AND n.email IS NULL
                    OR CASE WHEN offer ->> 'to' <> '' THEN sendonce.read_phone(n.recipient) = sendonce.read_phone(offer ->> 'to')
                        ELSE n.recipient IS NULL AND lower(n.email COLLATE "C") = lower(offer ->> 'email' COLLATE "C") END
                    AND CASE WHEN n.template IS NULL THEN n.body = offer ->> 'text'
                        ELSE n.template = offer ->> 'template' AND coalesce(n.data, '{}')
                            = CASE jsonb_typeof(offer -> 'data') WHEN 'object' THEN offer -> 'data' ELSE '{}' END END) THEN 'repeated'
            WHEN offer ->> 'left_out' IS NOT NULL AND NOT offer ? 'repeat_only' AND sendonce.lacks_mail(offer) THEN 'no mail'
            ELSE 'conflict' END AS verdict
        FROM jsonb_array_elements(notices) WITH ORDINALITY AS o (offer, place)
        LEFT JOIN LATERAL (SELECT * FROM sendonce.offered n WHERE n.id = offer ->> 'id' LIMIT 1) n ON true
    )
    SELECT offer ->> 'id', CASE WHEN verdict IN ('other brand', 'withdrawal', 'no withdrawal') THEN 'conflict' WHEN verdict = 'no mail' THEN 'invalid' ELSE verdict END, CASE verdict
        WHEN 'withdrawal' THEN 'id: already names a withdrawal' || CASE WHEN offer ? 'withdraw' THEN ' of another parcel' ELSE '' END
        WHEN 'no withdrawal' THEN 'id: already names a notice that is no withdrawal; give the withdrawal an id of its own'
        WHEN 'other brand' THEN 'id: already names a notice of another brand'
        WHEN 'no mail' THEN 'to: is not one whole number that can exist; the address cannot take its place, because email is not set up'
        WHEN 'conflict' THEN 'id: already names a notice with another number'
            || CASE WHEN offer ->> 'to' <> '' THEN '' ELSE ', address' END
            || CASE WHEN offer ->> 'template' IS NULL THEN ' or text' ELSE ', template or data' END
        ELSE offer ->> 'problem' END
    FROM judged ORDER BY place;
END $$;

-- Why each process holds a route back. One that does says so at least every 30 s, so an older report is a dead process's.
CREATE VIEW sendonce.hold AS
SELECT name, split_part(name, ':', 2) AS process, coalesce(route, 'default') AS route, detail AS cause, since, seen_at
FROM sendonce.heartbeat WHERE name LIKE 'hold:%' AND seen_at > now() - interval '1 minute';

-- A pause of the send queue in River UI pauses all sending, so the end of that pause ends it too.
CREATE FUNCTION sendonce.resume_send_queue() RETURNS void LANGUAGE sql AS $$
    WITH resumed AS (
        UPDATE sendonce.river_queue SET paused_at = NULL, updated_at = now() WHERE name = 'send' AND paused_at IS NOT NULL RETURNING name)
    SELECT pg_notify('sendonce.river_control', json_build_object('action', 'resume', 'queue', name)::text) FROM resumed
$$;

-- An order that Shopify's door skipped has no notice, and support must still find it.
CREATE TABLE sendonce.shopify_skipped_order (
    brand        text        NOT NULL,
    cause        text        NOT NULL,
    count        bigint      NOT NULL,
    last_at      timestamptz NOT NULL,
    order_number text        NOT NULL,
    PRIMARY KEY (order_number, brand, cause)
);
CREATE INDEX shopify_skipped_by_order ON sendonce.shopify_skipped_order (sendonce.order_digits(order_number));
INSERT INTO sendonce.shopify_skipped_order
SELECT brand, cause, 1, last_at, last_order FROM sendonce.shopify_skip WHERE last_order <> '' AND cause NOT IN ('test', 'other_topic');
