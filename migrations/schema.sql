-- The schema sendonce, without River's tables. It is for reading, and is never run.
-- Written by `go test ./migrations -run SchemaFile -update`, from the migrations 494b1c4376a0, on Postgres 15.

CREATE SEQUENCE sendonce.notice_seq;

CREATE TABLE sendonce.allowance (
    brand text NOT NULL,
    process text NOT NULL,
    messages bigint NOT NULL,
    until timestamp with time zone NOT NULL,
    CONSTRAINT allowance_pkey PRIMARY KEY (brand, process)
);

CREATE TABLE sendonce.canary (
    id text COLLATE "C" NOT NULL,
    gateway text NOT NULL,
    account text NOT NULL,
    recipient text NOT NULL,
    posted_at timestamp with time zone NOT NULL DEFAULT now(),
    message text COLLATE "C",
    CONSTRAINT canary_message_id_key UNIQUE (message),
    CONSTRAINT canary_pkey PRIMARY KEY (id)
);
CREATE INDEX canary_by_posted_at ON sendonce.canary USING btree (posted_at);

CREATE TABLE sendonce.channel (
    name text NOT NULL,
    worked_at timestamp with time zone,
    failures bigint NOT NULL DEFAULT 0,
    cause text NOT NULL DEFAULT ''::text,
    since timestamp with time zone,
    failed_at timestamp with time zone,
    CONSTRAINT channel_pkey PRIMARY KEY (name)
);

CREATE TABLE sendonce.counted (
    customer bigint NOT NULL,
    seq bigint NOT NULL,
    chain bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    nth integer NOT NULL,
    words integer NOT NULL,
    CONSTRAINT counted_pkey PRIMARY KEY (customer, nth)
);

CREATE TABLE sendonce.doubt (
    seq bigint NOT NULL,
    first_post_at timestamp with time zone NOT NULL,
    last_post_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    attempt bigint,
    deadline timestamp with time zone,
    spent integer NOT NULL,
    lookups integer NOT NULL DEFAULT 0,
    key_void boolean NOT NULL DEFAULT false,
    twin bytea NOT NULL,
    doubts bigint[] NOT NULL,
    awaiting text,
    CONSTRAINT doubt_has_an_attempt CHECK (cardinality(doubts) > 0),
    CONSTRAINT doubt_pkey PRIMARY KEY (twin)
) WITH (vacuum_index_cleanup=on);

CREATE TABLE sendonce.event (
    seq bigint NOT NULL,
    version bigint NOT NULL,
    after_stock smallint NOT NULL,
    lines text NOT NULL,
    CONSTRAINT event_pkey PRIMARY KEY (seq, version)
);

CREATE TABLE sendonce.follow_up (
    seq bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    done smallint NOT NULL DEFAULT 0,
    task text COLLATE "C" NOT NULL,
    CONSTRAINT follow_up_pkey PRIMARY KEY (seq),
    CONSTRAINT follow_up_task_check CHECK (task = ANY ('{poll,review,recheck}'::text[]))
);
CREATE INDEX follow_up_by_due_at ON sendonce.follow_up USING btree (task, due_at);

CREATE TABLE sendonce.forgotten (
    digest bytea NOT NULL,
    at timestamp with time zone NOT NULL,
    CONSTRAINT forgotten_pkey PRIMARY KEY (digest)
);

CREATE TABLE sendonce.gap (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    mark timestamp with time zone NOT NULL,
    noticed_at timestamp with time zone NOT NULL DEFAULT now(),
    begun_at timestamp with time zone NOT NULL DEFAULT now(),
    begun_by text,
    moved text,
    until timestamp with time zone,
    caught_up text[] NOT NULL DEFAULT '{}'::text[],
    ended_at timestamp with time zone,
    strays boolean NOT NULL DEFAULT false,
    forgot text,
    CONSTRAINT gap_pkey PRIMARY KEY (id)
);
CREATE UNIQUE INDEX one_gap_open ON sendonce.gap USING btree ((true)) WHERE ended_at IS NULL;

CREATE TABLE sendonce.gap_reading (
    account text NOT NULL,
    claimed_to timestamp with time zone NOT NULL,
    cursor text NOT NULL DEFAULT ''::text,
    messages bigint NOT NULL DEFAULT 0,
    strays bigint NOT NULL DEFAULT 0,
    late text[] NOT NULL DEFAULT '{}'::text[],
    day_before boolean NOT NULL DEFAULT false,
    done boolean NOT NULL DEFAULT false,
    problem text NOT NULL DEFAULT ''::text,
    failing_since timestamp with time zone,
    CONSTRAINT gap_reading_pkey PRIMARY KEY (account)
);

CREATE TABLE sendonce.heartbeat (
    name text NOT NULL,
    detail text NOT NULL DEFAULT ''::text,
    since timestamp with time zone NOT NULL DEFAULT now(),
    seen_at timestamp with time zone NOT NULL DEFAULT now(),
    route text,
    CONSTRAINT heartbeat_pkey PRIMARY KEY (name)
);

CREATE TABLE sendonce.home (
    sole boolean NOT NULL DEFAULT true,
    system_id text DEFAULT sendonce.system_id(),
    place text DEFAULT sendonce.place(),
    run text DEFAULT sendonce.run(),
    timeline text DEFAULT sendonce.timeline(),
    turn bigint NOT NULL DEFAULT 1,
    alive_at timestamp with time zone NOT NULL DEFAULT now(),
    addresses text[] NOT NULL DEFAULT '{}'::text[],
    outlets text[] NOT NULL DEFAULT '{}'::text[],
    refused text[] NOT NULL DEFAULT '{}'::text[],
    CONSTRAINT home_pkey PRIMARY KEY (sole),
    CONSTRAINT home_sole_check CHECK (sole)
);

CREATE TABLE sendonce.incident (
    kind text NOT NULL,
    message_id text COLLATE "C" NOT NULL,
    notice_id text COLLATE "C" NOT NULL,
    at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT incident_pkey PRIMARY KEY (kind, message_id)
);
CREATE INDEX incident_by_at ON sendonce.incident USING btree (at);

CREATE TABLE sendonce.migration (
    number integer NOT NULL,
    applied_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT migration_pkey PRIMARY KEY (number)
);

CREATE TABLE sendonce.notice (
    seq bigint NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    fresh_from timestamp with time zone NOT NULL,
    place_at timestamp with time zone,
    place bigint,
    send_after timestamp with time zone,
    expires_at timestamp with time zone,
    erased_at timestamp with time zone,
    auto_resend smallint,
    id text COLLATE "C" NOT NULL,
    channel text COLLATE "C" NOT NULL,
    brand text COLLATE "C" NOT NULL,
    recipient text COLLATE "C",
    email text,
    body text,
    template text,
    data jsonb,
    locale text,
    subject text,
    mail_body text,
    mail_html text,
    order_number text,
    occurred_at text,
    time_zone text,
    resend_of text COLLATE "C",
    offered_by text,
    left_out text,
    parcel text COLLATE "C",
    withdraws boolean,
    urgent boolean,
    already_told boolean,
    metadata jsonb,
    traceparent text,
    number_edition smallint,
    text_edition smallint,
    by_hand boolean,
    CONSTRAINT notice_id_key UNIQUE (id),
    CONSTRAINT notice_is_whole_or_erased CHECK (
CASE
    WHEN recipient IS NULL AND email IS NULL THEN body IS NULL AND data IS NULL
    ELSE num_nonnulls(body, template) > 0 AND
    CASE channel
        WHEN 'sms'::text THEN recipient
        WHEN 'email'::text THEN email
        ELSE NULL::text
    END IS NOT NULL
END),
    CONSTRAINT notice_pkey PRIMARY KEY (seq)
);
CREATE INDEX notice_by_arrival ON sendonce.notice USING btree (created_at);
CREATE INDEX notice_by_brand ON sendonce.notice USING btree (brand, seq) WHERE brand <> 'default'::text;
CREATE INDEX notice_by_email ON sendonce.notice USING btree (lower(email)) WHERE email IS NOT NULL;
CREATE INDEX notice_by_id_number ON sendonce.notice USING btree ("substring"(id, '[1-9][0-9]*'::text)) WHERE order_number IS NULL AND id ~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$'::text;
CREATE INDEX notice_by_id_numbers ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'::text), ''::text)) WITH (gin_pending_list_limit='256') WHERE order_number IS NULL AND id !~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$'::text;
CREATE INDEX notice_by_order ON sendonce.notice USING btree (sendonce.order_digits(order_number)) WHERE order_number IS NOT NULL;
CREATE INDEX notice_by_parcel ON sendonce.notice USING btree (parcel, sendonce.contact_key(recipient, email)) WHERE parcel IS NOT NULL;
CREATE INDEX notice_by_recipient ON sendonce.notice USING btree (recipient) WHERE recipient IS NOT NULL;
CREATE INDEX notice_withdrawals ON sendonce.notice USING btree (parcel) WHERE withdraws;

CREATE TABLE sendonce.open (
    seq bigint NOT NULL,
    customer bigint,
    place_at timestamp with time zone,
    place bigint,
    job_id bigint NOT NULL,
    ready_at timestamp with time zone NOT NULL,
    version bigint NOT NULL DEFAULT 1,
    held_at timestamp with time zone,
    poster bigint,
    looked_up bigint,
    attempts integer NOT NULL DEFAULT 0,
    holds integer NOT NULL DEFAULT 0,
    new_jobs integer NOT NULL DEFAULT 0,
    job_canceled boolean NOT NULL DEFAULT false,
    superseded boolean NOT NULL DEFAULT false,
    successor boolean NOT NULL DEFAULT false,
    state text COLLATE "C" NOT NULL DEFAULT 'pending'::text,
    reason text NOT NULL DEFAULT ''::text,
    channel text COLLATE "C" NOT NULL,
    brand text COLLATE "C" NOT NULL,
    stock_lines bytea NOT NULL DEFAULT '\x'::bytea,
    twin bytea,
    detail text,
    code text,
    fault text,
    CONSTRAINT open_fits_state CHECK (
CASE state
    WHEN 'pending'::text THEN twin IS NULL AND (reason = ANY ('{"",send_after,quiet_hours,twin,held,unconfigured,replaced,daily_limit,withdrawal,told_elsewhere}'::text[]))
    WHEN 'sending'::text THEN twin IS NOT NULL AND reason = ''::text
    WHEN 'unconfirmed'::text THEN twin IS NOT NULL AND (reason = ANY ('{"",rejected,opted_out,blocked,expired,canceled}'::text[]))
    ELSE false
END),
    CONSTRAINT open_pkey PRIMARY KEY (seq)
) WITH (fillfactor=40, autovacuum_vacuum_scale_factor=0.05, vacuum_index_cleanup=on);
CREATE INDEX open_in_order ON sendonce.open USING btree (customer, place_at, place);

CREATE TABLE sendonce.opt_out_key (
    sole boolean NOT NULL DEFAULT true,
    secret bytea NOT NULL DEFAULT sha256((uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) || uuid_send(gen_random_uuid())),
    mark bytea GENERATED ALWAYS AS (substr(sha256(secret), 1, 8)) STORED,
    may_have_rcs_digests boolean NOT NULL DEFAULT true,
    CONSTRAINT opt_out_key_mark_key UNIQUE (mark),
    CONSTRAINT opt_out_key_pkey PRIMARY KEY (sole),
    CONSTRAINT opt_out_key_sole_check CHECK (sole)
);

CREATE TABLE sendonce.opt_out_word (
    seq bigint NOT NULL GENERATED BY DEFAULT AS IDENTITY,
    at timestamp with time zone NOT NULL,
    said timestamp with time zone NOT NULL,
    since timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer NOT NULL,
    stops boolean NOT NULL,
    pushed boolean NOT NULL,
    obeyed boolean NOT NULL,
    yes boolean NOT NULL DEFAULT false,
    general boolean NOT NULL DEFAULT false,
    late boolean NOT NULL,
    unbound boolean NOT NULL DEFAULT false,
    digest bytea NOT NULL,
    key_mark bytea GENERATED ALWAYS AS (substr(digest, 1, 8)) STORED,
    source text NOT NULL,
    brands text[] NOT NULL,
    senders jsonb NOT NULL DEFAULT '[]'::jsonb,
    route text NOT NULL,
    message_id text COLLATE "C" NOT NULL,
    author text NOT NULL,
    CONSTRAINT opt_out_needs_its_key FOREIGN KEY (key_mark) REFERENCES sendonce.opt_out_key(mark) NOT VALID,
    CONSTRAINT opt_out_word_pkey PRIMARY KEY (digest, seq),
    CONSTRAINT opt_out_word_source_check CHECK (source = ANY (ARRAY['reply'::text, 'operator'::text, 'import'::text, 'gateway'::text]))
);
CREATE INDEX opt_out_word_by_reply ON sendonce.opt_out_word USING btree (message_id) WHERE message_id <> ''::text;
CREATE INDEX opt_out_word_unbound ON sendonce.opt_out_word USING btree (seq) WHERE unbound;

CREATE TABLE sendonce.outcome (
    seq bigint NOT NULL,
    job_id bigint NOT NULL,
    closed_at timestamp with time zone NOT NULL,
    first_post_at timestamp with time zone,
    last_post_at timestamp with time zone,
    poster bigint,
    version bigint NOT NULL,
    attempts integer NOT NULL,
    segments smallint,
    erased boolean NOT NULL DEFAULT false,
    superseded boolean NOT NULL DEFAULT false,
    unwanted boolean NOT NULL DEFAULT false,
    stopped_in_doubt boolean NOT NULL DEFAULT false,
    state text COLLATE "C" NOT NULL,
    reason text NOT NULL DEFAULT ''::text,
    stock_lines bytea NOT NULL DEFAULT '\x'::bytea,
    message_id text COLLATE "C",
    country text,
    listed_as text COLLATE "C",
    resent_as text COLLATE "C",
    detail text,
    code text,
    fault text,
    absence text,
    currency text,
    price numeric,
    CONSTRAINT one_notice_per_message UNIQUE (message_id),
    CONSTRAINT outcome_fits_state CHECK ((message_id IS NULL) = (state = 'not_sent'::text) AND
CASE state
    WHEN 'delivered'::text THEN reason = ''::text AND listed_as IS NULL
    WHEN 'accepted'::text THEN reason = ''::text AND COALESCE(listed_as, state) = state
    WHEN 'undelivered'::text THEN (reason = ANY ('{"",opted_out}'::text[])) AND NOT listed_as IS DISTINCT FROM state
    WHEN 'not_sent'::text THEN (reason = ANY ('{rejected,opted_out,blocked,expired,canceled,absent,withdrawal,told_elsewhere,replaced,too_many}'::text[])) AND NOT listed_as IS DISTINCT FROM state
    ELSE false
END),
    CONSTRAINT outcome_pkey PRIMARY KEY (seq)
) WITH (fillfactor=45);
CREATE INDEX outcome_by_closed_at ON sendonce.outcome USING btree (closed_at) WHERE NOT erased;
CREATE INDEX outcome_by_state ON sendonce.outcome USING btree (listed_as, seq) WHERE listed_as IS NOT NULL;
CREATE INDEX outcome_dropped ON sendonce.outcome USING btree (closed_at) WHERE listed_as = 'undelivered'::text AND (fault = ANY (ARRAY['rate'::text, 'sender'::text]));
CREATE INDEX outcome_untold ON sendonce.outcome USING btree (closed_at) WHERE (listed_as = ANY (ARRAY['not_sent'::text, 'undelivered'::text])) AND resent_as IS NULL;

CREATE TABLE sendonce.pause (
    kind text NOT NULL,
    name text NOT NULL,
    since timestamp with time zone NOT NULL DEFAULT now(),
    made_by text NOT NULL DEFAULT ''::text,
    CONSTRAINT kind_fits_name CHECK ((kind = ANY (ARRAY['brand'::text, 'route'::text])) OR kind = ''::text AND name = ''::text),
    CONSTRAINT pause_pkey PRIMARY KEY (kind, name)
);

CREATE TABLE sendonce.poster (
    id bigint NOT NULL,
    route text NOT NULL,
    gateway text NOT NULL,
    account text NOT NULL,
    workspace text NOT NULL,
    sender_from text NOT NULL,
    sender_service text NOT NULL,
    CONSTRAINT poster_pkey PRIMARY KEY (id)
);

CREATE TABLE sendonce.replica (
    id text NOT NULL,
    working boolean NOT NULL,
    queues text[] NOT NULL DEFAULT '{}'::text[],
    features text[] NOT NULL,
    brands jsonb NOT NULL,
    rules jsonb,
    started_at timestamp with time zone NOT NULL DEFAULT now(),
    seen_at timestamp with time zone NOT NULL DEFAULT now(),
    stopped boolean NOT NULL DEFAULT false,
    CONSTRAINT replica_pkey PRIMARY KEY (id)
);

CREATE TABLE sendonce.reply (
    seq bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    received_at timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer,
    pushed boolean NOT NULL,
    unread boolean NOT NULL DEFAULT false,
    id text COLLATE "C" NOT NULL,
    number text COLLATE "C",
    body text,
    keyword text NOT NULL,
    brand text COLLATE "C" NOT NULL,
    brands text[] NOT NULL,
    notice_id text COLLATE "C",
    mark text NOT NULL DEFAULT ''::text,
    CONSTRAINT reply_keyword_check CHECK (keyword = ANY (ARRAY[''::text, 'stop'::text, 'start'::text])),
    CONSTRAINT reply_mark_check CHECK (mark = ANY (ARRAY[''::text, 'possible_stop'::text, 'still_opted_out'::text])),
    CONSTRAINT reply_pkey PRIMARY KEY (id)
);
CREATE INDEX reply_by_brand ON sendonce.reply USING btree (brand, received_at, seq);
CREATE INDEX reply_by_mark ON sendonce.reply USING btree (mark, received_at, seq) WHERE mark <> ''::text;
CREATE INDEX reply_by_notice ON sendonce.reply USING btree (notice_id) WHERE notice_id IS NOT NULL;
CREATE INDEX reply_by_number ON sendonce.reply USING btree (number) WHERE number IS NOT NULL;
CREATE INDEX reply_by_time ON sendonce.reply USING btree (received_at, seq);
CREATE INDEX reply_unerased ON sendonce.reply USING btree (received_at) WHERE body IS NOT NULL;
CREATE INDEX reply_unread ON sendonce.reply USING btree (seq) WHERE unread;

CREATE TABLE sendonce.reply_reading (
    sender text NOT NULL,
    read_to timestamp with time zone NOT NULL DEFAULT now() - '1 day'::interval,
    begun_at timestamp with time zone NOT NULL DEFAULT now(),
    cursor text NOT NULL DEFAULT ''::text,
    tried_at timestamp with time zone NOT NULL DEFAULT now(),
    busy boolean NOT NULL DEFAULT true,
    failing boolean NOT NULL DEFAULT false,
    failing_since timestamp with time zone,
    ever_read boolean NOT NULL DEFAULT false,
    CONSTRAINT reply_reading_pkey PRIMARY KEY (sender)
);

CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job FOR EACH ROW WHEN (old.metadata ? 'cancel_attempted_at'::text) EXECUTE FUNCTION sendonce.keep_cancel();

CREATE TABLE sendonce.route_rate (
    route text NOT NULL,
    next_at timestamp with time zone NOT NULL,
    CONSTRAINT route_rate_pkey PRIMARY KEY (route)
);

CREATE TABLE sendonce.sender (
    brand text COLLATE "C" NOT NULL,
    route text NOT NULL,
    gateway text NOT NULL,
    account text NOT NULL,
    "from" text NOT NULL,
    service text NOT NULL,
    retired boolean NOT NULL DEFAULT false,
    orphaned boolean NOT NULL DEFAULT false,
    inherits jsonb NOT NULL DEFAULT '{}'::jsonb,
    CONSTRAINT sender_pkey PRIMARY KEY (brand, route, gateway, account, "from", service)
);

CREATE TABLE sendonce.set_aside (
    message_id text COLLATE "C" NOT NULL,
    by_name boolean NOT NULL,
    operator text NOT NULL,
    at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT set_aside_pkey PRIMARY KEY (message_id)
);

CREATE TABLE sendonce.shopify_fulfillment (
    status_at timestamp with time zone,
    arrived_at timestamp with time zone,
    unshipped boolean NOT NULL,
    brand text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    CONSTRAINT shopify_fulfillment_pkey PRIMARY KEY (brand, id)
);

CREATE TABLE sendonce.shopify_skip (
    brand text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    last_order text NOT NULL,
    CONSTRAINT shopify_skip_pkey PRIMARY KEY (brand, cause)
);

CREATE TABLE sendonce.shopify_skipped_order (
    brand text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    order_number text NOT NULL,
    CONSTRAINT shopify_skipped_order_pkey PRIMARY KEY (order_number, brand, cause)
);
CREATE INDEX shopify_skipped_by_order ON sendonce.shopify_skipped_order USING btree (sendonce.order_digits(order_number));

CREATE TABLE sendonce.total (
    period timestamp with time zone NOT NULL,
    day date NOT NULL,
    brand text COLLATE "C" NOT NULL,
    route text COLLATE "C" NOT NULL,
    country text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL,
    reason text COLLATE "C" NOT NULL,
    notices bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL,
    last_at timestamp with time zone NOT NULL,
    CONSTRAINT total_pkey PRIMARY KEY (period, day, brand, route, country, currency, state, reason)
);

CREATE TABLE sendonce.total_change (
    period timestamp with time zone NOT NULL,
    day date NOT NULL,
    brand text COLLATE "C" NOT NULL,
    route text COLLATE "C" NOT NULL,
    country text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL,
    reason text COLLATE "C" NOT NULL,
    notices bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL,
    last_at timestamp with time zone NOT NULL
);

CREATE VIEW sendonce.brand AS
 SELECT DISTINCT ON (jsonb_each.key) jsonb_each.key AS name,
    ARRAY( SELECT jsonb_array_elements_text(jsonb_each.value) AS jsonb_array_elements_text) AS routes,
    replica.rules -> 'routes'::text AS route_rules
   FROM sendonce.replica,
    LATERAL jsonb_each(replica.brands) jsonb_each(key, value)
  WHERE replica.working
  ORDER BY jsonb_each.key, replica.started_at DESC;

CREATE VIEW sendonce.closed AS
 SELECT c.seq,
    c.job_id,
    c.closed_at,
    c.first_post_at,
    c.last_post_at,
    c.poster,
    c.version,
    c.attempts,
    c.segments,
    c.erased,
    c.superseded,
    c.unwanted,
    c.stopped_in_doubt,
    c.state,
    c.reason,
    c.stock_lines,
    c.message_id,
    c.country,
    c.listed_as,
    c.resent_as,
    c.detail,
    c.code,
    c.fault,
    c.absence,
    c.currency,
    c.price,
    n.id,
    n.created_at,
    n.channel,
    n.brand,
    n.recipient,
    n.resend_of,
    COALESCE(p.route, 'default'::text) AS route,
    p.gateway,
    p.account,
    p.workspace,
    p.sender_from,
    p.sender_service
   FROM sendonce.outcome c
     LEFT JOIN sendonce.notice n USING (seq)
     LEFT JOIN sendonce.poster p ON p.id = c.poster;

CREATE VIEW sendonce.entry AS
 SELECT n.seq,
    n.created_at,
    n.fresh_from,
    n.place_at,
    n.place,
    n.send_after,
    n.expires_at,
    n.erased_at,
    n.auto_resend,
    n.id,
    n.channel,
    n.brand,
    n.recipient,
    n.email,
    n.body,
    n.template,
    n.data,
    n.locale,
    n.subject,
    n.mail_body,
    n.mail_html,
    n.order_number,
    n.occurred_at,
    n.time_zone,
    n.resend_of,
    n.offered_by,
    n.left_out,
    n.parcel,
    n.withdraws,
    n.urgent,
    n.already_told,
    n.metadata,
    n.traceparent,
    n.number_edition,
    n.text_edition,
    n.by_hand,
    COALESCE(o.version, c.version) AS version,
    COALESCE(o.job_id, c.job_id) AS job_id,
    COALESCE(o.state, c.state) AS state,
    COALESCE(o.reason, c.reason) AS reason,
    COALESCE(o.detail, c.detail) AS detail,
    COALESCE(o.code, c.code) AS code,
    COALESCE(o.fault, c.fault) AS fault,
    COALESCE(o.attempts, c.attempts) AS attempts,
    COALESCE(o.superseded, c.superseded) AS superseded,
    COALESCE(o.stock_lines, c.stock_lines) AS stock_lines,
    COALESCE(d.first_post_at, c.first_post_at) AS first_post_at,
    COALESCE(d.last_post_at, c.last_post_at) AS last_post_at,
    COALESCE(d.due_at, f.due_at) AS due_at,
    o.ready_at,
    o.customer,
    o.looked_up,
    o.held_at,
    o.holds,
    o.new_jobs,
    o.job_canceled,
    o.successor,
    o.twin,
    d.attempt,
    d.deadline,
    d.spent,
    d.lookups,
    d.key_void,
    d.doubts,
    d.awaiting,
    c.closed_at,
    c.message_id,
    c.listed_as,
    c.resent_as,
    c.absence,
    c.unwanted,
    c.stopped_in_doubt,
    c.segments,
    c.price,
    c.currency,
    c.country,
    f.task,
    f.done,
    COALESCE(p.route, 'default'::text) AS route,
    p.gateway,
    p.account,
    p.workspace,
    p.sender_from,
    p.sender_service
   FROM sendonce.notice n
     LEFT JOIN sendonce.open o ON o.seq = ANY (ARRAY[n.seq])
     LEFT JOIN sendonce.doubt d ON d.twin = ANY (ARRAY[o.twin])
     LEFT JOIN sendonce.outcome c ON c.seq = ANY (ARRAY[
        CASE
            WHEN o.seq IS NULL THEN n.seq
            ELSE NULL::bigint
        END])
     LEFT JOIN sendonce.follow_up f ON f.seq = ANY (ARRAY[c.seq])
     LEFT JOIN sendonce.poster p ON p.id = COALESCE(o.poster, c.poster);

CREATE VIEW sendonce.feature AS
 SELECT unnest(replica.features) AS name
   FROM sendonce.replica;

CREATE VIEW sendonce.hold AS
 SELECT heartbeat.name,
    split_part(heartbeat.name, ':'::text, 2) AS process,
    COALESCE(heartbeat.route, 'default'::text) AS route,
    heartbeat.detail AS cause,
    heartbeat.since,
    heartbeat.seen_at
   FROM sendonce.heartbeat
  WHERE heartbeat.name ~~ 'hold:%'::text AND heartbeat.seen_at > (now() - '00:01:00'::interval);

CREATE VIEW sendonce.in_doubt AS
 SELECT o.seq,
    o.customer,
    o.place_at,
    o.place,
    o.job_id,
    o.ready_at,
    o.version,
    o.held_at,
    o.poster,
    o.looked_up,
    o.attempts,
    o.holds,
    o.new_jobs,
    o.job_canceled,
    o.superseded,
    o.successor,
    o.state,
    o.reason,
    o.channel,
    o.brand,
    o.stock_lines,
    o.twin,
    o.detail,
    o.code,
    o.fault,
    d.first_post_at,
    d.last_post_at,
    d.due_at,
    d.awaiting,
    n.id,
    n.created_at,
    n.recipient,
    n.email,
    COALESCE(p.route, 'default'::text) AS route,
    p.gateway,
    p.account,
    p.sender_from,
    p.sender_service
   FROM sendonce.doubt d
     CROSS JOIN LATERAL ( SELECT open.seq,
            open.customer,
            open.place_at,
            open.place,
            open.job_id,
            open.ready_at,
            open.version,
            open.held_at,
            open.poster,
            open.looked_up,
            open.attempts,
            open.holds,
            open.new_jobs,
            open.job_canceled,
            open.superseded,
            open.successor,
            open.state,
            open.reason,
            open.channel,
            open.brand,
            open.stock_lines,
            open.twin,
            open.detail,
            open.code,
            open.fault
           FROM sendonce.open
          WHERE open.seq = d.seq
         OFFSET 0) o
     LEFT JOIN sendonce.notice n ON n.seq = d.seq
     LEFT JOIN sendonce.poster p ON p.id = o.poster;

CREATE VIEW sendonce.offered AS
 SELECT notice.id,
    notice.brand,
    notice.recipient,
    notice.email,
    notice.body,
    notice.template,
    notice.data,
    notice.parcel,
    notice.withdraws,
    notice.already_told
   FROM sendonce.notice;

CREATE VIEW sendonce.pending AS
 SELECT o.seq,
    o.customer,
    o.place_at,
    o.place,
    o.job_id,
    o.ready_at,
    o.version,
    o.held_at,
    o.poster,
    o.looked_up,
    o.attempts,
    o.holds,
    o.new_jobs,
    o.job_canceled,
    o.superseded,
    o.successor,
    o.state,
    o.reason,
    o.channel,
    o.brand,
    o.stock_lines,
    o.twin,
    o.detail,
    o.code,
    o.fault,
    n.id,
    n.created_at,
    n.recipient,
    n.email,
    n.parcel,
    n.time_zone,
    n.fresh_from,
    n.expires_at,
    COALESCE(p.route, 'default'::text) AS route
   FROM sendonce.open o
     LEFT JOIN sendonce.notice n USING (seq)
     LEFT JOIN sendonce.poster p ON p.id = o.poster
  WHERE o.state = 'pending'::text;

CREATE VIEW sendonce.standing AS
 SELECT (present.run || ' '::text) || h.turn AS era,
    (present.run <> h.run) IS TRUE AS unnoticed,
    why.moved,
        CASE
            WHEN why.moved IS NOT NULL THEN 'moved'::text
            WHEN g.id IS NOT NULL OR present.run <> h.run THEN 'catching_up'::text
            ELSE ''::text
        END AS halt,
        CASE
            WHEN present.run = h.run AND g.moved IS NULL THEN g.caught_up
            ELSE NULL::text[]
        END AS caught_up,
    COALESCE(g.mark, h.alive_at) AS mark
   FROM sendonce.home h
     LEFT JOIN sendonce.gap g ON g.ended_at IS NULL,
    LATERAL ( SELECT sendonce.run() AS run
         OFFSET 0) present(run),
    LATERAL ( SELECT COALESCE(g.moved,
                CASE
                    WHEN present.run <> h.run THEN
                    CASE
                        WHEN (h.place <> sendonce.place() OR h.system_id <> sendonce.system_id()) AND (EXISTS ( SELECT
                           FROM sendonce.notice)) THEN 'home'::text
                        ELSE NULL::text
                    END
                    ELSE NULL::text
                END) AS "coalesce") why(moved);

CREATE VIEW sendonce.total_by_day AS
 SELECT total.period,
    total.day,
    total.brand,
    total.route,
    total.country,
    total.currency,
    total.state,
    total.reason,
    total.notices,
    total.segments,
    total.price,
    total.last_at
   FROM sendonce.total
  WHERE total.period = '-infinity'::timestamp with time zone
UNION ALL
 SELECT total_change.period,
    total_change.day,
    total_change.brand,
    total_change.route,
    total_change.country,
    total_change.currency,
    total_change.state,
    total_change.reason,
    total_change.notices,
    total_change.segments,
    total_change.price,
    total_change.last_at
   FROM sendonce.total_change
  WHERE total_change.day > '-infinity'::date;

CREATE VIEW sendonce.total_by_period AS
 SELECT total.period,
    total.day,
    total.brand,
    total.route,
    total.country,
    total.currency,
    total.state,
    total.reason,
    total.notices,
    total.segments,
    total.price,
    total.last_at
   FROM sendonce.total
  WHERE total.period > '-infinity'::timestamp with time zone
UNION ALL
 SELECT total_change.period,
    total_change.day,
    total_change.brand,
    total_change.route,
    total_change.country,
    total_change.currency,
    total_change.state,
    total_change.reason,
    total_change.notices,
    total_change.segments,
    total_change.price,
    total_change.last_at
   FROM sendonce.total_change
  WHERE total_change.period > '-infinity'::timestamp with time zone;

CREATE OR REPLACE FUNCTION sendonce.contact_key(recipient text, email text)
 RETURNS text
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT CASE WHEN recipient LIKE '+5%' THEN regexp_replace(recipient, '^(?:([+]52)1(?=\d{10}$)|([+]54)9(?=\d{10}$)|([+]55\d\d)9(?=[6-9]\d{7}$))', '\1\2\3')
        ELSE coalesce(recipient, lower(email COLLATE "C")) END
$function$;

CREATE OR REPLACE FUNCTION sendonce.content_problem(offer jsonb)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE
AS $function$
DECLARE
    template CONSTANT text := sendonce.trimmed(offer ->> 'template');
    data     CONSTANT jsonb := nullif(nullif(offer -> 'data', 'null'), '""');
    field    text;
BEGIN
    FOREACH field IN ARRAY '{email,template,locale}'::text[] LOOP
        IF jsonb_typeof(offer -> field) NOT IN ('string', 'null') THEN
            RETURN field || ': must be a string';
        END IF;
    END LOOP;
    IF sendonce.trimmed(offer ->> 'locale') IS NOT NULL AND sendonce.read_locale(offer ->> 'locale') IS NULL THEN
        RETURN 'locale: must be one BCP 47 language tag, such as fr or fr-CA';
    ELSIF template IS NULL THEN
        RETURN CASE WHEN data <> '{}' THEN 'data: needs a template to fill in; a text is sent as it is' END;
    ELSIF sendonce.trimmed(offer ->> 'text') IS NOT NULL THEN
        RETURN 'template: takes the place of text; give only one of them';
    ELSIF length(template) > 64 OR template !~ '^[A-Za-z0-9][A-Za-z0-9_-]*$' THEN
        RETURN 'template: must be 1 to 64 of A-Z a-z 0-9 _ -, such as shipped for the file shipped.liquid';
    END IF;
    RETURN sendonce.data_problem(data);
END $function$;

CREATE OR REPLACE FUNCTION sendonce.customer_of(brand text, channel text, recipient text, email text)
 RETURNS bigint
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT hashtextextended(brand || ' ' || sendonce.contact_key(CASE WHEN channel = 'sms' THEN recipient END, email), 0)
$function$;

CREATE OR REPLACE FUNCTION sendonce.data_problem(data jsonb)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
BEGIN
    IF jsonb_typeof(data) <> 'object' THEN
        RETURN 'data: must be a JSON object, such as {"order": "1042"}';
    ELSIF data @? 'strict $.**{17}' THEN
        RETURN 'data: may be nested at most 16 deep';
    -- This comes before the data is printed, because 1e100000 is short only until then.
    ELSIF data @? 'strict $.** ? (@.type() == "number" && (@.abs() >= 1e100 || @ != 0 && @.abs() < 1e-99))' THEN
        RETURN 'data: holds a number of more than 100 digits; write it as a string';
    ELSIF octet_length(data::text) <= 16384 THEN
        RETURN NULL;
    ELSIF octet_length(data::text) > 32768
        OR octet_length(regexp_replace(data::text, '("(?:[^"\\]|\\.)*")| ', '\1', 'g')) > 16384 THEN
        RETURN 'data: may take at most 16 KiB';
    END IF;
    RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.email_problem(email text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
DECLARE
    letters CONSTANT text := 'A-Za-z0-9\u00c0-\u037d\u0386-\u061b\u061d-\u167f\u1780-\u17ff\u1e00-\u1fbc\u3041-\ud7a3';
    atom    CONSTANT text := '[' || letters || '!#$%&''*+/=?^_`{|}~-]+';
    label   CONSTANT text := '[' || letters || ']([' || letters || '-]*[' || letters || '])?';
BEGIN
    IF octet_length(email) > 254 OR strpos(email, '@') > 0 AND octet_length(split_part(email, '@', 1)) > 64 THEN
        RETURN 'email: is too long: an address has at most 254 characters, and 64 before its @';
    -- The pattern has no room for a name, a comma or a line break. Some mail servers decode what follows =?.
    ELSIF email !~ ('^' || atom || '(\.' || atom || ')*@' || label || '(\.' || label || ')+$') OR strpos(email, '=?') > 0 THEN
        RETURN 'email: must be one plain address, such as name@example.com, with no name beside it';
    END IF;
    RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.enqueue(notices jsonb)
 RETURNS TABLE(id text, status text, problem text)
 LANGUAGE plpgsql
 SECURITY DEFINER
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.job_priority(urgent boolean, already_told boolean)
 RETURNS smallint
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT CASE WHEN already_told THEN 3::smallint WHEN urgent THEN 1::smallint ELSE 2::smallint END
$function$;

CREATE OR REPLACE FUNCTION sendonce.keep_cancel()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
    UPDATE sendonce.open SET job_canceled = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    UPDATE sendonce.outcome SET unwanted = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.lacks_mail(offer jsonb)
 RETURNS boolean
 LANGUAGE plpgsql
 STABLE
AS $function$
BEGIN
    -- Replicas that work no jobs count only while no other has published its rules.
    RETURN coalesce(offer ->> 'to', '') = '' AND (
        SELECT bool_or(rules -> 'mailing' ? coalesce(offer ->> 'brand', 'default')) IS NOT TRUE
        FROM sendonce.replica WHERE rules IS NOT NULL GROUP BY working ORDER BY working DESC LIMIT 1) IS TRUE;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.marks_problem(offer jsonb)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.notice_queue(brand text, channel text)
 RETURNS text
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT CASE WHEN channel = 'email' THEN 'mail' WHEN brand = 'default' THEN 'send' ELSE 'send_' || brand END
$function$;

CREATE OR REPLACE FUNCTION sendonce.number_digest(key bytea, number text)
 RETURNS bytea
 LANGUAGE sql
 STABLE PARALLEL SAFE
AS $function$
    SELECT substr($1, 1, 8) || substr(sha256($1 || convert_to(CASE WHEN $2 LIKE '+1%' THEN $2 ELSE regexp_replace(
        regexp_replace($2, '^([+](?:2[07]|3[0-46]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|(?:2[1356]|3[58]|42|59|8[58]|9[679])[0-9]))0', '\1'),
        '^(?:([+]52)1(?=[0-9]{10}$)|([+]54)9(?=[0-9]{10}$)|([+]55[0-9]{2})9(?=[0-9]{8}$))', '\1\2\3') END, 'UTF8')), 1, 16)
$function$;

CREATE OR REPLACE FUNCTION sendonce.number_digests(key bytea, number text)
 RETURNS bytea[]
 LANGUAGE plpgsql
 STABLE PARALLEL SAFE
AS $function$
BEGIN
    IF $2 NOT LIKE '+5%' THEN
        RETURN ARRAY[sendonce.number_digest($1, $2), substr($1, 1, 8) || substr(sha256($1 || convert_to('rcs:' || $2, 'UTF8')), 1, 16)];
    END IF;
    RETURN ARRAY[sendonce.number_digest($1, $2),
        sendonce.number_digest($1, 'rcs:' || regexp_replace($2, '^(?:([+]52)1(?=\d{10}$)|([+]54)9(?=\d{10}$)|([+]55\d\d)9(?=[6-9]\d{7}$))', '\1\2\3')),
        sendonce.number_digest($1, 'rcs:' || regexp_replace(regexp_replace($2, '^[+]52(?=\d{10}$)', '+521'), '^([+]54(?=\d{10}$)|[+]55\d\d(?=[6-9]\d{7}$))', '\1' || '9'))];
END $function$;

CREATE OR REPLACE FUNCTION sendonce.offer(notices jsonb)
 RETURNS TABLE(id text, status text, problem text)
 LANGUAGE plpgsql
 SET lock_timeout TO '0'
AS $function$
DECLARE
    half CONSTANT integer := jsonb_array_length(notices) / 2;
BEGIN
    -- A migration's lock on a table is waited for, because it says nothing about any id.
    LOCK TABLE sendonce.river_job, sendonce.notice IN ROW EXCLUSIVE MODE;
    PERFORM set_config('lock_timeout', '1ms', true);
    BEGIN
        RETURN QUERY SELECT * FROM sendonce.store(notices);
        RETURN;
    EXCEPTION WHEN lock_not_available THEN
        IF half = 0 THEN
            RETURN QUERY SELECT notices -> 0 ->> 'id', 'busy', 'id: is held by a transaction that is still open; offer it again';
            RETURN;
        END IF;
    END;
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[0 to $half - 1]', jsonb_build_object('half', half)));
    RETURN QUERY SELECT * FROM sendonce.offer(jsonb_path_query_array(notices, 'strict $[$half to last]', jsonb_build_object('half', half)));
END $function$;

CREATE OR REPLACE FUNCTION sendonce.order_digits(written text)
 RETURNS text
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE
AS $function$
    SELECT coalesce(substring(btrim(written) FROM '^[^0-9]*0*([0-9]+)(?:[-_ /][^0-9]*)?$'), sendonce.order_key(written))
$function$;

CREATE OR REPLACE FUNCTION sendonce.order_key(written text)
 RETURNS text
 LANGUAGE sql
 IMMUTABLE PARALLEL SAFE STRICT
AS $function$ SELECT lower(ltrim(btrim(written), '# ')) $function$;

CREATE OR REPLACE FUNCTION sendonce.place()
 RETURNS text
 LANGUAGE sql
 STABLE
AS $function$
    SELECT concat(oid, ' ', 'sendonce.notice'::regclass::oid) FROM pg_catalog.pg_database WHERE datname = current_database()
$function$;

CREATE OR REPLACE FUNCTION sendonce.problem(offer jsonb)
 RETURNS text
 LANGUAGE plpgsql
 STABLE
AS $function$
DECLARE
    field text;
BEGIN
    IF jsonb_typeof(offer) <> 'object' THEN
        RETURN 'a notice must be a JSON object with id, to and text';
    -- The Go package adds the last two. With left_out it can say no more than an unreadable contact would.
    ELSIF offer - '{id,to,country,text,occurred_at,time_zone,send_after,expires_at,order,brand}'::text[]
            - '{template,data,locale,email,repeat_only,left_out}'::text[] <> '{}'
        OR offer -> 'repeat_only' <> 'true'
        OR offer ? 'left_out' AND (
            offer ->> 'left_out' IN ('garbled_number', 'impossible_number', 'unclear_country') AND offer ->> 'to' = ''
            OR offer ->> 'left_out' = 'garbled_address' AND NOT offer ? 'email') IS NOT TRUE THEN
        RETURN 'a notice may hold only id, to, country, text, occurred_at, time_zone, send_after, expires_at, order, brand, '
            'template, data, locale, email, parcel, withdraw, priority, metadata, traceparent and already_told';
    ELSIF jsonb_typeof(offer -> 'id') IS DISTINCT FROM 'string' OR length(offer ->> 'id') > 128
        OR offer ->> 'id' !~ '^[A-Za-z0-9][A-Za-z0-9._:-]*$' THEN
        RETURN 'id: must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit';
    ELSIF (jsonb_typeof(offer -> 'text') IS DISTINCT FROM 'string' OR btrim(offer ->> 'text', E' \t\r\n') = ''
        OR length(offer ->> 'text') > 1600) AND sendonce.trimmed(offer ->> 'template') IS NULL THEN
        RETURN 'text: must be 1 to 1,600 characters, unless a template takes its place';
    END IF;

    IF offer ?| '{template,data,locale,email}' THEN
        field := sendonce.content_problem(offer);
        IF field IS NOT NULL THEN
            RETURN field;
        END IF;
    END IF;
    IF offer ? 'time_zone' THEN
        IF sendonce.trimmed(offer ->> 'time_zone') !~ '^[A-Z][A-Za-z0-9_+/-]{0,63}$' THEN
            RETURN 'time_zone: is not an IANA time zone; write it like America/New_York';
        END IF;
    END IF;
    IF offer ?| '{occurred_at,send_after,expires_at}' THEN
        FOREACH field IN ARRAY '{occurred_at,send_after,expires_at}'::text[] LOOP
            IF offer ->> field <> '' AND sendonce.read_time(offer ->> field) IS NULL THEN
                RETURN field || ': must be an RFC 3339 time with its offset';
            END IF;
        END LOOP;
        IF sendonce.read_time(offer ->> 'expires_at') <= sendonce.read_time(offer ->> 'send_after') THEN
            RETURN 'expires_at: must be later than send_after';
        END IF;
    END IF;
    IF offer ->> 'order' IS NOT NULL THEN
        field := sendonce.read_order(offer -> 'order');
        IF field IS NULL AND jsonb_typeof(offer -> 'order') <> 'string' THEN
            RETURN 'order: must be a string, or a whole number in digits';
        ELSIF length(field) > 64 OR field ~ '[\u0001-\u001f\u007f-\u009f]' THEN
            RETURN 'order: must be at most 64 characters, on one line';
        END IF;
    END IF;
    IF offer ->> 'brand' IS NOT NULL THEN
        field := sendonce.read_brand(offer ->> 'brand');
        IF jsonb_typeof(offer -> 'brand') <> 'string' THEN
            RETURN 'brand: must be a string';
        ELSIF length(field) > 40 OR field !~ '^[a-z0-9]+([_-][a-z0-9]+)*$' THEN
            RETURN 'brand: must be 1 to 40 of a-z and 0-9, with single - or _ between them';
        END IF;
    END IF;
    RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_brand(written text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
BEGIN
    RETURN nullif(lower(sendonce.trimmed(written) COLLATE "C"), 'default');
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_locale(written text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
DECLARE
    tag text := substring(sendonce.trimmed(written) FROM '^([A-Za-z]{2,3}(?:[_-][A-Za-z0-9]{1,8})*)(?:[.@][A-Za-z0-9@-]{1,20})?$');
    parts text[] := regexp_match(lower(replace(tag, '_', '-') COLLATE "C"), '^([a-z]+)(-[a-z]{4}(?=-|$))?(-[a-z]{2}(?=-|$))?(.*)$');
BEGIN
    RETURN CASE WHEN length(tag) <= 35 THEN
        concat(parts[1], initcap(parts[2] COLLATE "C"), upper(parts[3] COLLATE "C"), parts[4]) END;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_marks(offer jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 STABLE
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_offer(offer jsonb)
 RETURNS jsonb
 LANGUAGE plpgsql
 STABLE
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_order(written jsonb)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
BEGIN
    RETURN CASE jsonb_typeof(written)
        WHEN 'string' THEN sendonce.trimmed(written #>> '{}')
        WHEN 'number' THEN substring(written::text FROM '^([0-9]+)(?:\.0+)?$') END;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_phone(written text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
BEGIN
    -- An Argentine mobile has 15 after its area code at home, and 9 before it from abroad.
    written := regexp_replace(written, '^\+540?(?=\d{12}$)(11|[23]\d{2,3})15', '+549\1');
    written := regexp_replace(written, '^(\+(?:'
        '20|211|212|213|218|231|232|233|234|243|249|250|251|252|254|255|256|260|261|262|263|264|265|27|291|31|32|33'
        '|353|355|358|359|370|373|374|375|377|380|381|382|383|385|386|387|389|40|41|421|423|43|44|46|49|508|51|53'
        '|54|55|57|58|590|591|593|594|595|596|598|60|61|62|63|64|66|686|81|82|84|850|855|856|86|880|886|90'
        '|91|92|93|94|95|961|962|963|964|966|967|970|971|972|976|977|98|994|995|996'
        '))0(?=[1-9]\d{4})', '\1');
    RETURN regexp_replace(written,
        '^(?:(\+1|\+52)1(?=\d{10}$)|(\+7)8(?=\d{10}$)|(\+36)06(?=\d{8,9}$)|(\+241)0(?=[167]\d{7}$)'
        '|(\+370|\+993)8(?=\d{8}$)|(\+375)80?(?=[1-9]\d{8}$)|(\+692)1(?=\d{7}$))', '\1\2\3\4\5\6\7');
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_time(written text)
 RETURNS timestamp with time zone
 LANGUAGE plpgsql
 STABLE STRICT
AS $function$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.read_traceparent(written text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
BEGIN
    written := sendonce.trimmed(written);
    RETURN CASE WHEN written ~ '^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-[^\n]*)?$' AND written NOT LIKE 'ff%'
        AND (length(written) = 55 OR written NOT LIKE '00%') AND substr(written, 4, 32) <> repeat('0', 32) AND substr(written, 37, 16) <> repeat('0', 16)
        THEN '00' || substr(written, 3, 53) END;
END $function$;

CREATE OR REPLACE FUNCTION sendonce.resume_send_queue()
 RETURNS void
 LANGUAGE sql
AS $function$
    WITH resumed AS (
        UPDATE sendonce.river_queue SET paused_at = NULL, updated_at = now() WHERE name = 'send' AND paused_at IS NOT NULL RETURNING name)
    SELECT pg_notify('sendonce.river_control', json_build_object('action', 'resume', 'queue', name)::text) FROM resumed
$function$;

CREATE OR REPLACE FUNCTION sendonce.run()
 RETURNS text
 LANGUAGE sql
 STABLE
AS $function$
    SELECT concat(sendonce.started_at(), ' ', sendonce.timeline(), ' ', pg_catalog.pg_relation_filepath('sendonce.notice'))
$function$;

CREATE OR REPLACE FUNCTION sendonce.started_at()
 RETURNS text
 LANGUAGE plpgsql
 STABLE
AS $function$
BEGIN RETURN extract(epoch FROM pg_catalog.pg_postmaster_start_time()); EXCEPTION WHEN insufficient_privilege OR feature_not_supported THEN RETURN NULL; END $function$;

CREATE OR REPLACE FUNCTION sendonce.store(notices jsonb)
 RETURNS TABLE(id text, status text, problem text)
 LANGUAGE plpgsql
 SET search_path TO 'pg_catalog', 'pg_temp'
 SET enable_seqscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET jit TO 'off'
 SET plan_cache_mode TO 'force_generic_plan'
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.story(of_seq bigint)
 RETURNS json
 LANGUAGE plpgsql
 STABLE
 SET plan_cache_mode TO 'force_generic_plan'
 SET enable_seqscan TO 'off'
 SET enable_bitmapscan TO 'off'
 SET enable_hashjoin TO 'off'
 SET enable_mergejoin TO 'off'
 SET jit TO 'off'
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION sendonce.system_id()
 RETURNS text
 LANGUAGE plpgsql
 STABLE
AS $function$
BEGIN RETURN (pg_catalog.pg_control_system()).system_identifier; EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function THEN RETURN NULL; END $function$;

CREATE OR REPLACE FUNCTION sendonce.timeline()
 RETURNS text
 LANGUAGE plpgsql
 STABLE
AS $function$
BEGIN RETURN left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function OR object_not_in_prerequisite_state THEN RETURN NULL; END $function$;

CREATE OR REPLACE FUNCTION sendonce.trimmed(written text)
 RETURNS text
 LANGUAGE plpgsql
 IMMUTABLE STRICT
AS $function$
DECLARE
    space CONSTANT text := '[\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+';
BEGIN
    RETURN nullif(regexp_replace(written, '^' || space || '|' || space || '$', '', 'g'), '');
END $function$;
