SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA lab;
CREATE SCHEMA sendonce;
CREATE TYPE sendonce.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION lab.update_entry() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
    changed jsonb := (SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(NEW)) WHERE value <> to_jsonb(OLD) -> key);
    target  text;
    columns text;
BEGIN
    IF changed ?| '{route,gateway,account}' THEN
        INSERT INTO sendonce.poster VALUES (hashtext(NEW::text), NEW.route, coalesce(NEW.gateway, ''), coalesce(NEW.account, ''),
            coalesce(NEW.workspace, ''), coalesce(NEW.sender_from, ''), coalesce(NEW.sender_service, ''));
        changed := changed || jsonb_build_object('poster', hashtext(NEW::text));
    END IF;
    FOREACH target IN ARRAY '{open,doubt,outcome,follow_up,notice}'::text[] LOOP
        SELECT string_agg(format('%1$I = given.%1$I', attname), ', ') INTO columns FROM pg_attribute WHERE attrelid = ('sendonce.' || target)::regclass AND changed ? attname;
        IF columns IS NOT NULL THEN
            EXECUTE format('UPDATE sendonce.%1$I t SET %2$s FROM jsonb_populate_record(NULL::sendonce.%1$I, $1) given WHERE t.seq = $2', target, columns) USING changed, OLD.seq;
        END IF;
    END LOOP;
    RETURN NEW;
END $_$;
CREATE FUNCTION sendonce.contact_key(recipient text, email text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
    SELECT CASE WHEN recipient LIKE '+5%' THEN regexp_replace(recipient, '^(?:([+]52)1(?=\d{10}$)|([+]54)9(?=\d{10}$)|([+]55\d\d)9(?=[6-9]\d{7}$))', '\1\2\3')
        ELSE coalesce(recipient, lower(email COLLATE "C")) END
$_$;
CREATE FUNCTION sendonce.content_problem(offer jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.customer_of(brand text, channel text, recipient text, email text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT hashtextextended(brand || ' ' || sendonce.contact_key(CASE WHEN channel = 'sms' THEN recipient END, email), 0)
$$;
CREATE FUNCTION sendonce.data_problem(data jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.email_problem(email text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.enqueue(notices jsonb) RETURNS TABLE(id text, status text, problem text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.job_priority(urgent boolean, already_told boolean) RETURNS smallint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT CASE WHEN already_told THEN 3::smallint WHEN urgent THEN 1::smallint ELSE 2::smallint END
$$;
CREATE FUNCTION sendonce.keep_cancel() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE sendonce.open SET job_canceled = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    UPDATE sendonce.outcome SET unwanted = true WHERE seq = (SELECT seq FROM sendonce.notice WHERE id = OLD.args ->> 'notice_id') AND job_id = OLD.id;
    RETURN NULL;
END $$;
CREATE FUNCTION sendonce.lacks_mail(offer jsonb) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    -- Replicas that work no jobs count only while no other has published its rules.
    RETURN coalesce(offer ->> 'to', '') = '' AND (
        SELECT bool_or(rules -> 'mailing' ? coalesce(offer ->> 'brand', 'default')) IS NOT TRUE
        FROM sendonce.replica WHERE rules IS NOT NULL GROUP BY working ORDER BY working DESC LIMIT 1) IS TRUE;
END $$;
CREATE FUNCTION sendonce.marks_problem(offer jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.notice_queue(brand text, channel text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT CASE WHEN channel = 'email' THEN 'mail' WHEN brand = 'default' THEN 'send' ELSE 'send_' || brand END
$$;
CREATE FUNCTION sendonce.number_digest(key bytea, number text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $_$
    SELECT substr($1, 1, 8) || substr(sha256($1 || convert_to(CASE WHEN $2 LIKE '+1%' THEN $2 ELSE regexp_replace(
        regexp_replace($2, '^([+](?:2[07]|3[0-46]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|(?:2[1356]|3[58]|42|59|8[58]|9[679])[0-9]))0', '\1'),
        '^(?:([+]52)1(?=[0-9]{10}$)|([+]54)9(?=[0-9]{10}$)|([+]55[0-9]{2})9(?=[0-9]{8}$))', '\1\2\3') END, 'UTF8')), 1, 16)
$_$;
CREATE FUNCTION sendonce.number_digests(key bytea, number text) RETURNS bytea[]
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $_$
BEGIN
    IF $2 NOT LIKE '+5%' THEN
        RETURN ARRAY[sendonce.number_digest($1, $2), substr($1, 1, 8) || substr(sha256($1 || convert_to('rcs:' || $2, 'UTF8')), 1, 16)];
    END IF;
    RETURN ARRAY[sendonce.number_digest($1, $2),
        sendonce.number_digest($1, 'rcs:' || regexp_replace($2, '^(?:([+]52)1(?=\d{10}$)|([+]54)9(?=\d{10}$)|([+]55\d\d)9(?=[6-9]\d{7}$))', '\1\2\3')),
        sendonce.number_digest($1, 'rcs:' || regexp_replace(regexp_replace($2, '^[+]52(?=\d{10}$)', '+521'), '^([+]54(?=\d{10}$)|[+]55\d\d(?=[6-9]\d{7}$))', '\1' || '9'))];
END $_$;
CREATE FUNCTION sendonce.offer(notices jsonb) RETURNS TABLE(id text, status text, problem text)
    LANGUAGE plpgsql
    SET lock_timeout TO '0'
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.order_digits(written text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
    SELECT coalesce(substring(btrim(written) FROM '^[^0-9]*0*([0-9]+)(?:[-_ /][^0-9]*)?$'), sendonce.order_key(written))
$_$;
CREATE FUNCTION sendonce.order_key(written text) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $$ SELECT lower(ltrim(btrim(written), '# ')) $$;
CREATE FUNCTION sendonce.place() RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT concat(oid, ' ', 'sendonce.notice'::regclass::oid) FROM pg_catalog.pg_database WHERE datname = current_database()
$$;
CREATE FUNCTION sendonce.problem(offer jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_brand(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    RETURN nullif(lower(sendonce.trimmed(written) COLLATE "C"), 'default');
END $$;
CREATE FUNCTION sendonce.read_locale(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
    tag text := substring(sendonce.trimmed(written) FROM '^([A-Za-z]{2,3}(?:[_-][A-Za-z0-9]{1,8})*)(?:[.@][A-Za-z0-9@-]{1,20})?$');
    parts text[] := regexp_match(lower(replace(tag, '_', '-') COLLATE "C"), '^([a-z]+)(-[a-z]{4}(?=-|$))?(-[a-z]{2}(?=-|$))?(.*)$');
BEGIN
    RETURN CASE WHEN length(tag) <= 35 THEN
        concat(parts[1], initcap(parts[2] COLLATE "C"), upper(parts[3] COLLATE "C"), parts[4]) END;
END $_$;
CREATE FUNCTION sendonce.read_marks(offer jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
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
CREATE FUNCTION sendonce.read_offer(offer jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_order(written jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
BEGIN
    RETURN CASE jsonb_typeof(written)
        WHEN 'string' THEN sendonce.trimmed(written #>> '{}')
        WHEN 'number' THEN substring(written::text FROM '^([0-9]+)(?:\.0+)?$') END;
END $_$;
CREATE FUNCTION sendonce.read_phone(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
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
END $_$;
CREATE FUNCTION sendonce.read_time(written text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE STRICT
    AS $_$
BEGIN
    IF written !~* '^[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$'
        OR written::timestamptz >= '10000-01-01 00:00:00Z' THEN
        RETURN NULL;
    END IF;
    RETURN written::timestamptz;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $_$;
CREATE FUNCTION sendonce.read_traceparent(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
BEGIN
    written := sendonce.trimmed(written);
    RETURN CASE WHEN written ~ '^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-[^\n]*)?$' AND written NOT LIKE 'ff%'
        AND (length(written) = 55 OR written NOT LIKE '00%') AND substr(written, 4, 32) <> repeat('0', 32) AND substr(written, 37, 16) <> repeat('0', 16)
        THEN '00' || substr(written, 3, 53) END;
END $_$;
CREATE FUNCTION sendonce.resume_send_queue() RETURNS void
    LANGUAGE sql
    AS $$
    WITH resumed AS (
        UPDATE sendonce.river_queue SET paused_at = NULL, updated_at = now() WHERE name = 'send' AND paused_at IS NOT NULL RETURNING name)
    SELECT pg_notify('sendonce.river_control', json_build_object('action', 'resume', 'queue', name)::text) FROM resumed
$$;
CREATE FUNCTION sendonce.river_job_state_in_bitmask(bitmask bit, state sendonce.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE FUNCTION sendonce.run() RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT concat(sendonce.started_at(), ' ', sendonce.timeline(), ' ', pg_catalog.pg_relation_filepath('sendonce.notice'))
$$;
CREATE FUNCTION sendonce.started_at() RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN RETURN extract(epoch FROM pg_catalog.pg_postmaster_start_time()); EXCEPTION WHEN insufficient_privilege OR feature_not_supported THEN RETURN NULL; END $$;
CREATE FUNCTION sendonce.store(notices jsonb) RETURNS TABLE(id text, status text, problem text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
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
CREATE FUNCTION sendonce.story(of_seq bigint) RETURNS json
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION sendonce.system_id() RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN RETURN (pg_catalog.pg_control_system()).system_identifier; EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function THEN RETURN NULL; END $$;
CREATE FUNCTION sendonce.timeline() RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN RETURN left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_function OR object_not_in_prerequisite_state THEN RETURN NULL; END $$;
CREATE FUNCTION sendonce.trimmed(written text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $_$
DECLARE
    space CONSTANT text := '[\t-\r \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+';
BEGIN
    RETURN nullif(regexp_replace(written, '^' || space || '|' || space || '$', '', 'g'), '');
END $_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE sendonce.doubt (
    seq bigint NOT NULL,
    first_post_at timestamp with time zone NOT NULL,
    last_post_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    attempt bigint,
    deadline timestamp with time zone,
    spent integer NOT NULL,
    lookups integer DEFAULT 0 NOT NULL,
    key_void boolean DEFAULT false NOT NULL,
    twin bytea NOT NULL,
    doubts bigint[] NOT NULL,
    awaiting text,
    CONSTRAINT doubt_has_an_attempt CHECK ((cardinality(doubts) > 0))
)
WITH (vacuum_index_cleanup='on');
CREATE TABLE sendonce.follow_up (
    seq bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    done smallint DEFAULT 0 NOT NULL,
    task text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT follow_up_task_check CHECK ((task = ANY ('{poll,review,recheck}'::text[])))
);
CREATE TABLE sendonce.notice (
    seq bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    fresh_from timestamp with time zone NOT NULL,
    place_at timestamp with time zone,
    place bigint,
    send_after timestamp with time zone,
    expires_at timestamp with time zone,
    erased_at timestamp with time zone,
    auto_resend smallint,
    id text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL COLLATE pg_catalog."C",
    brand text NOT NULL COLLATE pg_catalog."C",
    recipient text COLLATE pg_catalog."C",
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
    resend_of text COLLATE pg_catalog."C",
    offered_by text,
    left_out text,
    parcel text COLLATE pg_catalog."C",
    withdraws boolean,
    urgent boolean,
    already_told boolean,
    metadata jsonb,
    traceparent text,
    number_edition smallint,
    text_edition smallint,
    by_hand boolean,
    CONSTRAINT notice_is_whole_or_erased CHECK (
CASE
    WHEN ((recipient IS NULL) AND (email IS NULL)) THEN ((body IS NULL) AND (data IS NULL))
    ELSE ((num_nonnulls(body, template) > 0) AND (
    CASE channel
        WHEN 'sms'::text THEN recipient
        WHEN 'email'::text THEN email
        ELSE NULL::text
    END IS NOT NULL))
END)
);
CREATE TABLE sendonce.open (
    seq bigint NOT NULL,
    customer bigint,
    place_at timestamp with time zone,
    place bigint,
    job_id bigint NOT NULL,
    ready_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    held_at timestamp with time zone,
    poster bigint,
    looked_up bigint,
    attempts integer DEFAULT 0 NOT NULL,
    holds integer DEFAULT 0 NOT NULL,
    new_jobs integer DEFAULT 0 NOT NULL,
    job_canceled boolean DEFAULT false NOT NULL,
    superseded boolean DEFAULT false NOT NULL,
    successor boolean DEFAULT false NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL COLLATE pg_catalog."C",
    reason text DEFAULT ''::text NOT NULL,
    channel text NOT NULL COLLATE pg_catalog."C",
    brand text NOT NULL COLLATE pg_catalog."C",
    stock_lines bytea DEFAULT '\x'::bytea NOT NULL,
    twin bytea,
    detail text,
    code text,
    fault text,
    CONSTRAINT open_fits_state CHECK (
CASE state
    WHEN 'pending'::text THEN ((twin IS NULL) AND (reason = ANY ('{"",send_after,quiet_hours,twin,held,unconfigured,replaced,daily_limit,withdrawal,told_elsewhere}'::text[])))
    WHEN 'sending'::text THEN ((twin IS NOT NULL) AND (reason = ''::text))
    WHEN 'unconfirmed'::text THEN ((twin IS NOT NULL) AND (reason = ANY ('{"",rejected,opted_out,blocked,expired,canceled}'::text[])))
    ELSE false
END)
)
WITH (fillfactor='40', autovacuum_vacuum_scale_factor='0.05', vacuum_index_cleanup='on');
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
    erased boolean DEFAULT false NOT NULL,
    superseded boolean DEFAULT false NOT NULL,
    unwanted boolean DEFAULT false NOT NULL,
    stopped_in_doubt boolean DEFAULT false NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    reason text DEFAULT ''::text NOT NULL,
    stock_lines bytea DEFAULT '\x'::bytea NOT NULL,
    message_id text COLLATE pg_catalog."C",
    country text,
    listed_as text COLLATE pg_catalog."C",
    resent_as text COLLATE pg_catalog."C",
    detail text,
    code text,
    fault text,
    absence text,
    currency text,
    price numeric,
    CONSTRAINT outcome_fits_state CHECK ((((message_id IS NULL) = (state = 'not_sent'::text)) AND
CASE state
    WHEN 'delivered'::text THEN ((reason = ''::text) AND (listed_as IS NULL))
    WHEN 'accepted'::text THEN ((reason = ''::text) AND (COALESCE(listed_as, state) = state))
    WHEN 'undelivered'::text THEN ((reason = ANY ('{"",opted_out}'::text[])) AND (NOT (listed_as IS DISTINCT FROM state)))
    WHEN 'not_sent'::text THEN ((reason = ANY ('{rejected,opted_out,blocked,expired,canceled,absent,withdrawal,told_elsewhere,replaced,too_many}'::text[])) AND (NOT (listed_as IS DISTINCT FROM state)))
    ELSE false
END))
)
WITH (fillfactor='45');
CREATE TABLE sendonce.poster (
    id bigint NOT NULL,
    route text NOT NULL,
    gateway text NOT NULL,
    account text NOT NULL,
    workspace text NOT NULL,
    sender_from text NOT NULL,
    sender_service text NOT NULL
);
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
   FROM (((((sendonce.notice n
     LEFT JOIN sendonce.open o ON ((o.seq = ANY (ARRAY[n.seq]))))
     LEFT JOIN sendonce.doubt d ON ((d.twin = ANY (ARRAY[o.twin]))))
     LEFT JOIN sendonce.outcome c ON ((c.seq = ANY (ARRAY[
        CASE
            WHEN (o.seq IS NULL) THEN n.seq
            ELSE NULL::bigint
        END]))))
     LEFT JOIN sendonce.follow_up f ON ((f.seq = ANY (ARRAY[c.seq]))))
     LEFT JOIN sendonce.poster p ON ((p.id = COALESCE(o.poster, c.poster))));
CREATE VIEW lab.entry AS
 SELECT entry.seq,
    entry.created_at,
    entry.fresh_from,
    entry.place_at,
    entry.place,
    entry.send_after,
    entry.expires_at,
    entry.erased_at,
    entry.auto_resend,
    entry.id,
    entry.channel,
    entry.brand,
    entry.recipient,
    entry.email,
    entry.body,
    entry.template,
    entry.data,
    entry.locale,
    entry.subject,
    entry.mail_body,
    entry.mail_html,
    entry.order_number,
    entry.occurred_at,
    entry.time_zone,
    entry.resend_of,
    entry.offered_by,
    entry.left_out,
    entry.parcel,
    entry.withdraws,
    entry.urgent,
    entry.already_told,
    entry.metadata,
    entry.traceparent,
    entry.number_edition,
    entry.text_edition,
    entry.by_hand,
    entry.version,
    entry.job_id,
    entry.state,
    entry.reason,
    entry.detail,
    entry.code,
    entry.fault,
    entry.attempts,
    entry.superseded,
    entry.stock_lines,
    entry.first_post_at,
    entry.last_post_at,
    entry.due_at,
    entry.ready_at,
    entry.customer,
    entry.looked_up,
    entry.held_at,
    entry.holds,
    entry.new_jobs,
    entry.job_canceled,
    entry.successor,
    entry.twin,
    entry.attempt,
    entry.deadline,
    entry.spent,
    entry.lookups,
    entry.key_void,
    entry.doubts,
    entry.awaiting,
    entry.closed_at,
    entry.message_id,
    entry.listed_as,
    entry.resent_as,
    entry.absence,
    entry.unwanted,
    entry.stopped_in_doubt,
    entry.segments,
    entry.price,
    entry.currency,
    entry.country,
    entry.task,
    entry.done,
    entry.route,
    entry.gateway,
    entry.account,
    entry.workspace,
    entry.sender_from,
    entry.sender_service
   FROM sendonce.entry;
CREATE TABLE public.sendonce_outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text,
    problem text
);
ALTER TABLE public.sendonce_outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sendonce_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.allowance (
    brand text NOT NULL,
    process text NOT NULL,
    messages bigint NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE sendonce.replica (
    id text NOT NULL,
    working boolean NOT NULL,
    queues text[] DEFAULT '{}'::text[] NOT NULL,
    features text[] NOT NULL,
    brands jsonb NOT NULL,
    rules jsonb,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    stopped boolean DEFAULT false NOT NULL
);
CREATE VIEW sendonce.brand AS
 SELECT DISTINCT ON (jsonb_each.key) jsonb_each.key AS name,
    ARRAY( SELECT jsonb_array_elements_text(jsonb_each.value) AS jsonb_array_elements_text) AS routes,
    (replica.rules -> 'routes'::text) AS route_rules
   FROM sendonce.replica,
    LATERAL jsonb_each(replica.brands) jsonb_each(key, value)
  WHERE replica.working
  ORDER BY jsonb_each.key, replica.started_at DESC;
CREATE TABLE sendonce.canary (
    id text NOT NULL COLLATE pg_catalog."C",
    gateway text NOT NULL,
    account text NOT NULL,
    recipient text NOT NULL,
    posted_at timestamp with time zone DEFAULT now() NOT NULL,
    message text COLLATE pg_catalog."C"
);
CREATE TABLE sendonce.channel (
    name text NOT NULL,
    worked_at timestamp with time zone,
    failures bigint DEFAULT 0 NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    since timestamp with time zone,
    failed_at timestamp with time zone
);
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
   FROM ((sendonce.outcome c
     LEFT JOIN sendonce.notice n USING (seq))
     LEFT JOIN sendonce.poster p ON ((p.id = c.poster)));
CREATE TABLE sendonce.counted (
    customer bigint NOT NULL,
    seq bigint NOT NULL,
    chain bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    nth integer NOT NULL,
    words integer NOT NULL
);
CREATE TABLE sendonce.event (
    seq bigint NOT NULL,
    version bigint NOT NULL,
    after_stock smallint NOT NULL,
    lines text NOT NULL
);
CREATE VIEW sendonce.feature AS
 SELECT unnest(replica.features) AS name
   FROM sendonce.replica;
CREATE TABLE sendonce.forgotten (
    digest bytea NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE sendonce.gap (
    id bigint NOT NULL,
    mark timestamp with time zone NOT NULL,
    noticed_at timestamp with time zone DEFAULT now() NOT NULL,
    begun_at timestamp with time zone DEFAULT now() NOT NULL,
    begun_by text,
    moved text,
    until timestamp with time zone,
    caught_up text[] DEFAULT '{}'::text[] NOT NULL,
    ended_at timestamp with time zone,
    strays boolean DEFAULT false NOT NULL,
    forgot text
);
ALTER TABLE sendonce.gap ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sendonce.gap_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.gap_reading (
    account text NOT NULL,
    claimed_to timestamp with time zone NOT NULL,
    cursor text DEFAULT ''::text NOT NULL,
    messages bigint DEFAULT 0 NOT NULL,
    strays bigint DEFAULT 0 NOT NULL,
    late text[] DEFAULT '{}'::text[] NOT NULL,
    day_before boolean DEFAULT false NOT NULL,
    done boolean DEFAULT false NOT NULL,
    problem text DEFAULT ''::text NOT NULL,
    failing_since timestamp with time zone
);
CREATE TABLE sendonce.heartbeat (
    name text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    route text
);
CREATE VIEW sendonce.hold AS
 SELECT heartbeat.name,
    split_part(heartbeat.name, ':'::text, 2) AS process,
    COALESCE(heartbeat.route, 'default'::text) AS route,
    heartbeat.detail AS cause,
    heartbeat.since,
    heartbeat.seen_at
   FROM sendonce.heartbeat
  WHERE ((heartbeat.name ~~ 'hold:%'::text) AND (heartbeat.seen_at > (now() - '00:01:00'::interval)));
CREATE TABLE sendonce.home (
    sole boolean DEFAULT true NOT NULL,
    system_id text DEFAULT sendonce.system_id(),
    place text DEFAULT sendonce.place(),
    run text DEFAULT sendonce.run(),
    timeline text DEFAULT sendonce.timeline(),
    turn bigint DEFAULT 1 NOT NULL,
    alive_at timestamp with time zone DEFAULT now() NOT NULL,
    addresses text[] DEFAULT '{}'::text[] NOT NULL,
    outlets text[] DEFAULT '{}'::text[] NOT NULL,
    refused text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT home_sole_check CHECK (sole)
);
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
   FROM (((sendonce.doubt d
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
          WHERE (open.seq = d.seq)
         OFFSET 0) o)
     LEFT JOIN sendonce.notice n ON ((n.seq = d.seq)))
     LEFT JOIN sendonce.poster p ON ((p.id = o.poster)));
CREATE TABLE sendonce.incident (
    kind text NOT NULL,
    message_id text NOT NULL COLLATE pg_catalog."C",
    notice_id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE sendonce.migration (
    number integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE SEQUENCE sendonce.notice_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.notice_seq OWNED BY sendonce.notice.seq;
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
CREATE TABLE sendonce.opt_out_key (
    sole boolean DEFAULT true NOT NULL,
    secret bytea DEFAULT sha256(((uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) || uuid_send(gen_random_uuid()))) NOT NULL,
    mark bytea GENERATED ALWAYS AS (substr(sha256(secret), 1, 8)) STORED,
    may_have_rcs_digests boolean DEFAULT true NOT NULL,
    CONSTRAINT opt_out_key_sole_check CHECK (sole)
);
CREATE TABLE sendonce.opt_out_word (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    said timestamp with time zone NOT NULL,
    since timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer NOT NULL,
    stops boolean NOT NULL,
    pushed boolean NOT NULL,
    obeyed boolean NOT NULL,
    yes boolean DEFAULT false NOT NULL,
    general boolean DEFAULT false NOT NULL,
    late boolean NOT NULL,
    unbound boolean DEFAULT false NOT NULL,
    digest bytea NOT NULL,
    key_mark bytea GENERATED ALWAYS AS (substr(digest, 1, 8)) STORED,
    source text NOT NULL,
    brands text[] NOT NULL,
    senders jsonb DEFAULT '[]'::jsonb NOT NULL,
    route text NOT NULL,
    message_id text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL,
    CONSTRAINT opt_out_word_source_check CHECK ((source = ANY (ARRAY['reply'::text, 'operator'::text, 'import'::text, 'gateway'::text])))
);
ALTER TABLE sendonce.opt_out_word ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME sendonce.opt_out_word_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.pause (
    kind text NOT NULL,
    name text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    made_by text DEFAULT ''::text NOT NULL,
    CONSTRAINT kind_fits_name CHECK (((kind = ANY (ARRAY['brand'::text, 'route'::text])) OR ((kind = ''::text) AND (name = ''::text))))
);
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
   FROM ((sendonce.open o
     LEFT JOIN sendonce.notice n USING (seq))
     LEFT JOIN sendonce.poster p ON ((p.id = o.poster)))
  WHERE (o.state = 'pending'::text);
CREATE TABLE sendonce.reply (
    seq bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    logged_at timestamp with time zone,
    log_place integer,
    pushed boolean NOT NULL,
    unread boolean DEFAULT false NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    number text COLLATE pg_catalog."C",
    body text,
    keyword text NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    brands text[] NOT NULL,
    notice_id text COLLATE pg_catalog."C",
    mark text DEFAULT ''::text NOT NULL,
    CONSTRAINT reply_keyword_check CHECK ((keyword = ANY (ARRAY[''::text, 'stop'::text, 'start'::text]))),
    CONSTRAINT reply_mark_check CHECK ((mark = ANY (ARRAY[''::text, 'possible_stop'::text, 'still_opted_out'::text])))
);
CREATE TABLE sendonce.reply_reading (
    sender text NOT NULL,
    read_to timestamp with time zone DEFAULT (now() - '1 day'::interval) NOT NULL,
    begun_at timestamp with time zone DEFAULT now() NOT NULL,
    cursor text DEFAULT ''::text NOT NULL,
    tried_at timestamp with time zone DEFAULT now() NOT NULL,
    busy boolean DEFAULT true NOT NULL,
    failing boolean DEFAULT false NOT NULL,
    failing_since timestamp with time zone,
    ever_read boolean DEFAULT false NOT NULL
);
ALTER TABLE sendonce.reply ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sendonce.reply_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sendonce.river_job (
    id bigint NOT NULL,
    state sendonce.river_job_state DEFAULT 'available'::sendonce.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::sendonce.river_job_state, 'completed'::sendonce.river_job_state, 'discarded'::sendonce.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::sendonce.river_job_state, 'completed'::sendonce.river_job_state, 'discarded'::sendonce.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
)
WITH (fillfactor='30');
CREATE SEQUENCE sendonce.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.river_job_id_seq OWNED BY sendonce.river_job.id;
CREATE UNLOGGED TABLE sendonce.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE sendonce.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE sendonce.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE sendonce.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE sendonce.river_notification_id_seq OWNED BY sendonce.river_notification.id;
CREATE TABLE sendonce.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE sendonce.route_rate (
    route text NOT NULL,
    next_at timestamp with time zone NOT NULL
);
CREATE TABLE sendonce.sender (
    brand text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL,
    gateway text NOT NULL,
    account text NOT NULL,
    "from" text NOT NULL,
    service text NOT NULL,
    retired boolean DEFAULT false NOT NULL,
    orphaned boolean DEFAULT false NOT NULL,
    inherits jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE sendonce.set_aside (
    message_id text NOT NULL COLLATE pg_catalog."C",
    by_name boolean NOT NULL,
    operator text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE sendonce.shopify_fulfillment (
    status_at timestamp with time zone,
    arrived_at timestamp with time zone,
    unshipped boolean NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sendonce.shopify_skip (
    brand text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    last_order text NOT NULL
);
CREATE TABLE sendonce.shopify_skipped_order (
    brand text NOT NULL,
    cause text NOT NULL,
    count bigint NOT NULL,
    last_at timestamp with time zone NOT NULL,
    order_number text NOT NULL
);
CREATE VIEW sendonce.standing AS
 SELECT ((present.run || ' '::text) || h.turn) AS era,
    ((present.run <> h.run) IS TRUE) AS unnoticed,
    why.moved,
        CASE
            WHEN (why.moved IS NOT NULL) THEN 'moved'::text
            WHEN ((g.id IS NOT NULL) OR (present.run <> h.run)) THEN 'catching_up'::text
            ELSE ''::text
        END AS halt,
        CASE
            WHEN ((present.run = h.run) AND (g.moved IS NULL)) THEN g.caught_up
            ELSE NULL::text[]
        END AS caught_up,
    COALESCE(g.mark, h.alive_at) AS mark
   FROM (sendonce.home h
     LEFT JOIN sendonce.gap g ON ((g.ended_at IS NULL))),
    LATERAL ( SELECT sendonce.run() AS run
         OFFSET 0) present(run),
    LATERAL ( SELECT COALESCE(g.moved,
                CASE
                    WHEN (present.run <> h.run) THEN
                    CASE
                        WHEN (((h.place <> sendonce.place()) OR (h.system_id <> sendonce.system_id())) AND (EXISTS ( SELECT
                           FROM sendonce.notice))) THEN 'home'::text
                        ELSE NULL::text
                    END
                    ELSE NULL::text
                END) AS "coalesce") why(moved);
CREATE TABLE sendonce.total (
    period timestamp with time zone NOT NULL,
    day date NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    country text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    notices bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL,
    last_at timestamp with time zone NOT NULL
);
CREATE TABLE sendonce.total_change (
    period timestamp with time zone NOT NULL,
    day date NOT NULL,
    brand text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    country text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    notices bigint NOT NULL,
    segments bigint NOT NULL,
    price numeric NOT NULL,
    last_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY sendonce.total_change REPLICA IDENTITY FULL;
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
  WHERE (total.period = '-infinity'::timestamp with time zone)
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
  WHERE (total_change.day > '-infinity'::date);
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
  WHERE (total.period > '-infinity'::timestamp with time zone)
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
  WHERE (total_change.period > '-infinity'::timestamp with time zone);
ALTER TABLE ONLY sendonce.river_job ALTER COLUMN id SET DEFAULT nextval('sendonce.river_job_id_seq'::regclass);
ALTER TABLE ONLY sendonce.river_notification ALTER COLUMN id SET DEFAULT nextval('sendonce.river_notification_id_seq'::regclass);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 08:13:53.998738+00', '{"id":"in-outbox","to":"+12025550132","text":"Your order 32 has shipped."}', NULL);
INSERT INTO public.sendonce_outbox OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 08:13:53.998738+00', 'not JSON', 'is not JSON');
INSERT INTO sendonce.channel VALUES ('callbacks:default', '2027-01-02 08:13:53.950612+00', 0, '', NULL, NULL);
INSERT INTO sendonce.channel VALUES ('webhooks', NULL, 53, 'the receiver gave no answer: connection refused', '2027-01-02 08:13:45.171911+00', '2027-01-02 08:13:53.950757+00');
INSERT INTO sendonce.counted VALUES (1973547715368029297, 1, 1, '2027-01-02 08:13:44.436303+00', 1, -1296592906);
INSERT INTO sendonce.counted VALUES (5316223639065406894, 2, 2, '2027-01-02 08:13:49.210575+00', 1, 1428545568);
INSERT INTO sendonce.counted VALUES (2050345676081208092, 3, 3, '2027-01-02 08:13:49.218844+00', 1, 924606099);
INSERT INTO sendonce.counted VALUES (7202539310923812578, 5, 4, '2027-01-02 08:13:49.225941+00', 1, -1441546267);
INSERT INTO sendonce.counted VALUES (-577101706802677757, 6, 6, '2027-01-02 08:13:49.459679+00', 1, 1389491283);
INSERT INTO sendonce.counted VALUES (897196520283342967, 9, 9, '2027-01-02 08:13:51.817481+00', 1, -277978206);
INSERT INTO sendonce.counted VALUES (6198907799802813135, 10, 10, '2027-01-02 08:13:52.087345+00', 1, 2015651198);
INSERT INTO sendonce.counted VALUES (5713560620134162254, 18, 18, '2027-01-02 08:13:53.947682+00', 1, 793418269);
INSERT INTO sendonce.counted VALUES (-3866202139223088563, 29, 29, '2027-01-02 08:13:53.987349+00', 1, 1755530386);
INSERT INTO sendonce.counted VALUES (3183191841231112319, 30, 30, '2027-01-02 08:13:53.990225+00', 1, -173234716);
INSERT INTO sendonce.counted VALUES (8803158072343024420, 31, 31, '2027-01-02 08:13:53.992675+00', 1, -503217844);
INSERT INTO sendonce.doubt VALUES (3, '2027-01-02 08:13:49.218844+00', '2027-01-02 08:13:49.218844+00', NULL, NULL, NULL, 1, 0, false, '\xaa22c24bffc262', '{8406789034885784757}', 'mail');
INSERT INTO sendonce.doubt VALUES (29, '2027-01-02 08:13:53.987349+00', '2027-01-02 08:13:53.987349+00', '2027-01-02 08:14:00.986609+00', 7868836477096689123, '2027-01-02 08:13:55.986609+00', 1, 0, false, '\x871c6684135ed3', '{7868836477096689123}', NULL);
INSERT INTO sendonce.doubt VALUES (30, '2027-01-02 08:13:53.990225+00', '2027-01-02 08:13:53.990225+00', '2027-01-02 08:13:53.989776+00', NULL, NULL, 1, 0, false, '\x2c0c77d2f1a19e', '{2294378667786491181}', NULL);
INSERT INTO sendonce.doubt VALUES (31, '2027-01-02 08:13:53.992675+00', '2027-01-02 08:13:53.992675+00', '2027-01-02 08:13:53.99221+00', NULL, NULL, 1, 0, false, '\xdd02b41edb825d', '{3174350967533281243}', NULL);
INSERT INTO sendonce.event VALUES (2, 2, 1, '{"at":"2027-01-02T08:13:49.212Z","state":"accepted","note":"Accepted, by the mail server''s reply \"2.0.0 OK: queued\"."}
');
INSERT INTO sendonce.event VALUES (3, 2, 1, '{"at":"2027-01-02T08:13:49.219Z","state":"unconfirmed","note":"No receipt: the mail was handed over, and the mail server''s last reply was lost. The email may have gone, so it is not repeated."}
');
INSERT INTO sendonce.event VALUES (4, 2, 1, '{"at":"2027-01-02T08:13:49.207Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not a mobile number (Twilio 21614)."}
{"at":"2027-01-02T08:13:49.207Z","state":"not_sent","reason":"rejected","note":"No text can arrive, so it goes by email as landline~2."}
');
INSERT INTO sendonce.event VALUES (5, 2, 1, '{"at":"2027-01-02T08:13:49.226Z","state":"accepted","note":"Accepted, by the mail server''s reply \"2.0.0 OK: queued\"."}
');
INSERT INTO sendonce.event VALUES (8, 2, 1, '{"at":"2027-01-02T08:13:50.997Z","state":"sending","note":"No receipt: no answer from Twilio: the request timed out."}
');
INSERT INTO sendonce.event VALUES (8, 3, 1, '{"at":"2027-01-02T08:13:51.31Z","state":"sending","note":"Attempt 2: looking for the receipt."}
');
INSERT INTO sendonce.event VALUES (8, 4, 1, '{"at":"2027-01-02T08:13:51.312Z","state":"sending","note":"No receipt: the gateway''s log has no such message."}
');
INSERT INTO sendonce.event VALUES (8, 5, 1, '{"at":"2027-01-02T08:13:51.573Z","state":"sending","note":"Attempt 3: looking for the receipt."}
');
INSERT INTO sendonce.event VALUES (8, 6, 1, '{"at":"2027-01-02T08:13:51.574Z","state":"unconfirmed","note":"No receipt: the gateway''s log has no such message. The reconciler will look for it."}
');
INSERT INTO sendonce.event VALUES (8, 1798877631574809, 1, '{"at":"2027-01-02T08:13:52.027Z","state":"not_sent","reason":"absent","note":"Not sent: the settle time has passed, and the gateway''s log lists later messages but not this one."}
');
INSERT INTO sendonce.event VALUES (10, 1798877632087583, 2, '{"at":"2027-01-02T08:13:52.107Z","state":"undelivered","note":"Undelivered, by a status callback: the phone is off or out of reach (Twilio 30003)."}
');
INSERT INTO sendonce.event VALUES (11, 2, 1, '{"at":"2027-01-02T08:13:52.357Z","state":"not_sent","reason":"rejected","note":"Not sent: the recipient''s number is not valid (Twilio 21211)."}
');
INSERT INTO sendonce.event VALUES (12, 2, 1, '{"at":"2027-01-02T08:13:52.61Z","state":"not_sent","reason":"opted_out","note":"Not sent: the recipient replied STOP (Twilio 21610)."}
');
INSERT INTO sendonce.event VALUES (13, 1, 0, '{"at":"2027-01-02T08:13:52.877Z","state":"not_sent","reason":"blocked","note":"Not sent: the number''s country, GB, is not in SENDONCE_COUNTRIES."}
');
INSERT INTO sendonce.event VALUES (14, 1, 0, '{"at":"2027-01-02T08:13:53.011Z","state":"not_sent","reason":"expired","note":"Not sent: it expired."}
');
INSERT INTO sendonce.event VALUES (15, 1, 0, '{"at":"2027-01-02T08:13:53.167Z","state":"not_sent","reason":"told_elsewhere","note":"Nothing to send: the customer was told by the earlier system."}
');
INSERT INTO sendonce.event VALUES (16, 1, 0, '{"at":"2027-01-02T08:13:53.427Z","state":"not_sent","reason":"withdrawal","note":"Nothing to send: it withdraws the parcel parcel-2."}
');
INSERT INTO sendonce.event VALUES (23, 1, 0, '{"at":"2027-01-02T08:13:53.967Z","state":"not_sent","reason":"canceled","note":"Not sent: it was canceled.","by":"operator"}
');
INSERT INTO sendonce.event VALUES (24, 1, 0, '{"at":"2027-01-02T08:13:53.971Z","state":"not_sent","reason":"replaced","note":"Not sent: the sample needs one."}
');
INSERT INTO sendonce.event VALUES (25, 1, 0, '{"at":"2027-01-02T08:13:53.973Z","state":"not_sent","reason":"too_many","note":"Not sent: the sample needs one."}
');
INSERT INTO sendonce.event VALUES (8, 1798877632027185, 1, '{"at":"2027-01-02T08:13:53.976Z","state":"not_sent","reason":"absent","note":"Resent as absent~2.","by":"operator"}
');
INSERT INTO sendonce.event VALUES (30, 1, 0, '{"at":"2027-01-02T08:13:53.989Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2027-01-02T08:13:53.989Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.event VALUES (31, 1, 0, '{"at":"2027-01-02T08:13:53.992Z","state":"sending","note":"Attempt 1: posting."}
{"at":"2027-01-02T08:13:53.992Z","state":"unconfirmed","note":"No receipt: no answer in time. The reconciler will look for it."}
');
INSERT INTO sendonce.follow_up VALUES (6, '2027-01-02 08:13:53.45991+00', 0, 'poll');
INSERT INTO sendonce.follow_up VALUES (7, '2027-01-02 08:13:53.730227+00', 0, 'poll');
INSERT INTO sendonce.follow_up VALUES (9, '2027-01-02 08:13:55.838769+00', 0, 'poll');
INSERT INTO sendonce.follow_up VALUES (8, '2027-01-02 08:13:54.027184+00', 0, 'recheck');
INSERT INTO sendonce.follow_up VALUES (10, '2027-01-02 08:13:56.087582+00', 0, 'poll');
INSERT INTO sendonce.follow_up VALUES (17, '2027-01-02 08:13:57.689929+00', 0, 'poll');
INSERT INTO sendonce.follow_up VALUES (18, '2027-01-02 08:13:57.94806+00', 0, 'poll');
INSERT INTO sendonce.forgotten VALUES ('\x5487ff8b0767d9b6e4cd62f7f4b5828a0204375062a6376c', '2027-01-02 08:13:49.773808+00');
INSERT INTO sendonce.forgotten VALUES ('\x5487ff8b0767d9b6d3ff22ee0886a155aaf83eb76ee49c7a', '2027-01-02 08:13:53.71424+00');
INSERT INTO sendonce.heartbeat VALUES ('reconciler', '', '2027-01-02 08:13:43.901417+00', '2027-01-02 08:13:53.019323+00', NULL);
INSERT INTO sendonce.home VALUES (true, '7726120561651487226', '17136 16887', '1798877623.804101 00000001 base/17136/16887', '00000001', 1, '2027-01-02 08:13:49.182022+00', '{e9f646c45da68cd360636b9bcd08985b,627bde3dbc89b99d6556556eb9ad1cdd}', '{10d8eb39449320b2c5808410ff44ca02}', '{}');
INSERT INTO sendonce.migration VALUES (1, '2027-01-02 08:13:43.901417+00');
INSERT INTO sendonce.migration VALUES (2, '2027-01-02 08:13:43.910995+00');
INSERT INTO sendonce.migration VALUES (3, '2027-01-02 08:13:43.912702+00');
INSERT INTO sendonce.migration VALUES (4, '2027-01-02 08:13:43.917439+00');
INSERT INTO sendonce.migration VALUES (5, '2027-01-02 08:13:43.918345+00');
INSERT INTO sendonce.migration VALUES (6, '2027-01-02 08:13:43.921341+00');
INSERT INTO sendonce.migration VALUES (7, '2027-01-02 08:13:43.92162+00');
INSERT INTO sendonce.migration VALUES (8, '2027-01-02 08:13:43.922933+00');
INSERT INTO sendonce.migration VALUES (9, '2027-01-02 08:13:43.925567+00');
INSERT INTO sendonce.migration VALUES (10, '2027-01-02 08:13:43.926619+00');
INSERT INTO sendonce.migration VALUES (11, '2027-01-02 08:13:43.926984+00');
INSERT INTO sendonce.migration VALUES (12, '2027-01-02 08:13:43.93216+00');
INSERT INTO sendonce.migration VALUES (13, '2027-01-02 08:13:43.933227+00');
INSERT INTO sendonce.migration VALUES (14, '2027-01-02 08:13:43.933536+00');
INSERT INTO sendonce.migration VALUES (15, '2027-01-02 08:13:43.935818+00');
INSERT INTO sendonce.migration VALUES (16, '2027-01-02 08:13:43.9361+00');
INSERT INTO sendonce.migration VALUES (17, '2027-01-02 08:13:43.937633+00');
INSERT INTO sendonce.migration VALUES (18, '2027-01-02 08:13:43.942811+00');
INSERT INTO sendonce.migration VALUES (19, '2027-01-02 08:13:43.94407+00');
INSERT INTO sendonce.migration VALUES (20, '2027-01-02 08:13:43.944607+00');
INSERT INTO sendonce.migration VALUES (21, '2027-01-02 08:13:43.946548+00');
INSERT INTO sendonce.migration VALUES (22, '2027-01-02 08:13:43.948139+00');
INSERT INTO sendonce.migration VALUES (23, '2027-01-02 08:13:43.956829+00');
INSERT INTO sendonce.migration VALUES (24, '2027-01-02 08:13:43.959607+00');
INSERT INTO sendonce.migration VALUES (25, '2027-01-02 08:13:43.959958+00');
INSERT INTO sendonce.migration VALUES (26, '2027-01-02 08:13:43.960694+00');
INSERT INTO sendonce.migration VALUES (27, '2027-01-02 08:13:43.961443+00');
INSERT INTO sendonce.migration VALUES (28, '2027-01-02 08:13:43.963398+00');
INSERT INTO sendonce.migration VALUES (29, '2027-01-02 08:13:43.969011+00');
INSERT INTO sendonce.migration VALUES (30, '2027-01-02 08:13:43.97151+00');
INSERT INTO sendonce.migration VALUES (31, '2027-01-02 08:13:43.983583+00');
INSERT INTO sendonce.migration VALUES (32, '2027-01-02 08:13:44.019028+00');
INSERT INTO sendonce.migration VALUES (33, '2027-01-02 08:13:44.019472+00');
INSERT INTO sendonce.migration VALUES (34, '2027-01-02 08:13:44.025063+00');
INSERT INTO sendonce.migration VALUES (35, '2027-01-02 08:13:44.028625+00');
INSERT INTO sendonce.migration VALUES (36, '2027-01-02 08:13:44.036813+00');
INSERT INTO sendonce.migration VALUES (37, '2027-01-02 08:13:44.038124+00');
INSERT INTO sendonce.migration VALUES (38, '2027-01-02 08:13:44.038475+00');
INSERT INTO sendonce.notice VALUES (1, '2027-01-02 08:13:44.197179+00', '2027-01-02 08:13:44.197179+00', NULL, NULL, NULL, NULL, NULL, NULL, 'templated', 'sms', 'default', '+12025550100', NULL, 'Votre commande #1042 est en route. Suivi : 9400111899223197428490', 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (4, '2027-01-02 08:13:49.02308+00', '2027-01-02 08:13:49.02308+00', NULL, NULL, NULL, NULL, NULL, NULL, 'landline', 'sms', 'default', '+12025550103', 'landline@example.com', 'Your order 3 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (2, '2027-01-02 08:13:49.021775+00', '2027-01-02 08:13:49.021775+00', NULL, NULL, NULL, NULL, NULL, NULL, 'mailed', 'email', 'default', NULL, 'mailed@example.com', NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', 'Order #1042', 'Your order #1042 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (3, '2027-01-02 08:13:49.022549+00', '2027-01-02 08:13:49.022549+00', NULL, NULL, NULL, NULL, NULL, NULL, 'mail-in-doubt', 'email', 'default', NULL, 'lost-reply@mailbox.example', 'Your order 2 has shipped.', NULL, NULL, NULL, 'Your order 2 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (5, '2027-01-02 08:13:49.207966+00', '2027-01-02 08:13:49.02308+00', '2027-01-02 08:13:49.02308+00', 4, NULL, NULL, NULL, NULL, 'landline~2', 'email', 'default', '+12025550103', 'landline@example.com', 'Your order 3 has shipped.', NULL, NULL, NULL, 'Your order 3 has shipped.', NULL, NULL, NULL, NULL, NULL, 'landline', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (6, '2027-01-02 08:13:49.252566+00', '2027-01-02 08:13:49.252566+00', NULL, NULL, NULL, NULL, NULL, NULL, 'answered', 'sms', 'default', '+12025550105', NULL, 'Your order 5 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (7, '2027-01-02 08:13:49.484936+00', '2027-01-02 08:13:49.484936+00', NULL, NULL, NULL, NULL, '2027-01-02 08:13:49.776839+00', NULL, 'stopped', 'sms', 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (8, '2027-01-02 08:13:49.781454+00', '2027-01-02 08:13:49.781454+00', NULL, NULL, NULL, NULL, NULL, NULL, 'absent', 'sms', 'default', '+12025550107', NULL, 'Your order 7 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (9, '2027-01-02 08:13:51.577029+00', '2026-03-01 09:00:00+00', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL, 'delivered', 'sms', 'default', '+12025550108', NULL, 'Ihr Päckchen 📦 is ''on'' its
way.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-03-01T14:30:00+05:30', 'Asia/Kolkata', NULL, NULL, NULL, 'parcel-1', NULL, true, NULL, '{"customer": "c-17"}', '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01', NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (10, '2027-01-02 08:13:52.03107+00', '2027-01-02 08:13:52.03107+00', NULL, NULL, NULL, NULL, NULL, NULL, 'undelivered', 'sms', 'default', '+12025550109', NULL, 'Your order 9 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (11, '2027-01-02 08:13:52.111015+00', '2027-01-02 08:13:52.111015+00', NULL, NULL, NULL, NULL, NULL, NULL, 'rejected', 'sms', 'default', '+12025550110', NULL, 'Your order 10 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (12, '2027-01-02 08:13:52.360252+00', '2027-01-02 08:13:52.360252+00', NULL, NULL, NULL, NULL, NULL, NULL, 'opted-out', 'sms', 'default', '+12025550111', NULL, 'Your order 11 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (13, '2027-01-02 08:13:52.613969+00', '2027-01-02 08:13:52.613969+00', NULL, NULL, NULL, NULL, NULL, NULL, 'blocked', 'sms', 'default', '+442079460958', NULL, 'Your order 12 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (14, '2027-01-02 08:13:52.879871+00', '2027-01-02 08:13:52.879871+00', NULL, NULL, NULL, '2020-01-01 00:00:00+00', NULL, NULL, 'expired', 'sms', 'default', '+12025550113', NULL, 'Your order 13 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (15, '2027-01-02 08:13:53.014512+00', '2027-01-02 08:13:53.014512+00', NULL, NULL, NULL, NULL, NULL, NULL, 'told', 'sms', 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (16, '2027-01-02 08:13:53.169155+00', '2027-01-02 08:13:53.169155+00', NULL, NULL, NULL, NULL, NULL, NULL, 'withdrawal', 'sms', 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'parcel-2', true, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (17, '2027-01-02 08:13:53.432778+00', '2027-01-02 08:13:53.432778+00', NULL, NULL, NULL, NULL, '2027-01-02 08:13:53.715397+00', NULL, 'erased', 'sms', 'default', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (18, '2027-01-02 08:13:53.716848+00', '2027-01-02 08:13:53.716848+00', NULL, NULL, NULL, NULL, NULL, NULL, 'accepted', 'sms', 'default', '+12025550117', NULL, 'Your order 17 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (19, '2027-01-02 08:13:53.963853+00', '2027-01-02 08:13:53.963853+00', NULL, NULL, NULL, NULL, NULL, NULL, 'template-due', 'sms', 'default', '+12025550118', NULL, NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (20, '2027-01-02 08:13:53.964633+00', '2027-01-02 08:13:53.964633+00', NULL, NULL, NULL, NULL, NULL, NULL, 'mail-due', 'email', 'default', NULL, 'due@example.com', NULL, 'shipped', '{"order": "#1042", "tracking": 9400111899223197428490}', 'fr-CA', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (21, '2027-01-02 08:13:53.96518+00', '2027-01-02 08:13:53.96518+00', NULL, NULL, NULL, NULL, NULL, NULL, 'after-stop-12025550105', 'sms', 'default', '+12025550105', NULL, 'Your order 20 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (22, '2027-01-02 08:13:53.965737+00', '2027-01-02 08:13:53.965737+00', NULL, NULL, NULL, NULL, NULL, NULL, 'after-stop-12025550106', 'sms', 'default', '+12025550106', NULL, 'Your order 21 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (23, '2027-01-02 08:13:53.966303+00', '2027-01-02 08:13:53.966303+00', NULL, NULL, NULL, NULL, NULL, NULL, 'canceled', 'sms', 'default', '+12025550122', NULL, 'Your order 22 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (24, '2027-01-02 08:13:53.971342+00', '2027-01-02 08:13:53.971342+00', NULL, NULL, NULL, NULL, NULL, NULL, 'replaced', 'sms', 'default', '+12025550123', NULL, 'Your order 23 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (25, '2027-01-02 08:13:53.973245+00', '2027-01-02 08:13:53.973245+00', NULL, NULL, NULL, NULL, NULL, NULL, 'too_many', 'sms', 'default', '+12025550124', NULL, 'Your order 24 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (26, '2027-01-02 08:13:53.97494+00', '2027-01-02 08:13:53.97494+00', NULL, NULL, NULL, NULL, NULL, NULL, 'due', 'sms', 'default', '+12025550125', NULL, 'Your order 25 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (27, '2027-01-02 08:13:53.975453+00', '2999-01-01 00:00:00+00', NULL, NULL, '2999-01-01 00:00:00+00', NULL, NULL, NULL, 'later', 'sms', 'default', '+12025550126', NULL, 'Your order 26 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (28, '2027-01-02 08:13:53.976251+00', '2027-01-02 08:13:53.976251+00', '2027-01-02 08:13:49.781454+00', 8, NULL, NULL, NULL, NULL, 'absent~2', 'sms', 'default', '+12025550107', NULL, 'Your order 7 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'absent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true);
INSERT INTO sendonce.notice VALUES (29, '2027-01-02 08:13:53.985813+00', '2027-01-02 08:13:53.985813+00', NULL, NULL, NULL, NULL, NULL, NULL, 'died-mid-call', 'sms', 'default', '+12025550128', NULL, 'Your order 28 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (30, '2027-01-02 08:13:53.989+00', '2027-01-02 08:13:53.989+00', NULL, NULL, NULL, NULL, NULL, NULL, 'vanished', 'sms', 'default', '+12025550129', NULL, 'Your order 29 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (31, '2027-01-02 08:13:53.991464+00', '2027-01-02 08:13:53.991464+00', NULL, NULL, NULL, NULL, NULL, NULL, 'reply-lost', 'sms', 'default', '+12025550130', NULL, 'Your order 30 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.notice VALUES (32, '2027-01-02 08:13:53.994973+00', '2027-01-02 08:13:53.994973+00', NULL, NULL, NULL, NULL, NULL, NULL, 'twin', 'sms', 'default', '+12025550130', NULL, 'Your order 30 has shipped.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (3, 2050345676081208092, '2027-01-02 08:13:49.022549+00', 3, 8, '2027-01-02 08:13:49.022549+00', 1798877629219040, NULL, 7350971218350810275, NULL, 1, 0, 0, false, false, false, 'unconfirmed', '', 'email', 'default', '\x0001a2d5764b1d01', '\xaa22c24bffc262', 'the mail was handed over, and the mail server''s last reply was lost', NULL, NULL);
INSERT INTO sendonce.open VALUES (19, -7037991650432241311, '2027-01-02 08:13:53.963853+00', 19, 51, '2027-01-02 08:13:53.963853+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (20, 7529001752810035569, '2027-01-02 08:13:53.964633+00', 20, 52, '2027-01-02 08:13:53.964633+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'email', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (21, -577101706802677757, '2027-01-02 08:13:53.96518+00', 21, 53, '2027-01-02 08:13:53.96518+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (22, -1669597735989452105, '2027-01-02 08:13:53.965737+00', 22, 54, '2027-01-02 08:13:53.965737+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (26, 309017698513858300, '2027-01-02 08:13:53.97494+00', 26, 61, '2027-01-02 08:13:53.97494+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (27, -3750868340434836561, '2027-01-02 08:13:53.975453+00', 27, 62, '2999-01-01 00:00:00+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', 'send_after', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (28, -2962661451346980947, '2027-01-02 08:13:49.781454+00', 8, 63, '2027-01-02 08:13:53.976251+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, true, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (29, -3866202139223088563, '2027-01-02 08:13:53.985813+00', 29, 64, '2027-01-02 08:13:53.985813+00', 2, NULL, 6073933771694759539, NULL, 1, 0, 0, false, false, false, 'sending', '', 'sms', 'default', '\x0001a2d5765dc201', '\x871c6684135ed3', NULL, NULL, NULL);
INSERT INTO sendonce.open VALUES (30, 3183191841231112319, '2027-01-02 08:13:53.989+00', 30, 65, '2027-01-02 08:13:53.989+00', 1798877633989777, NULL, 6073933771694759539, NULL, 1, 0, 0, false, false, false, 'unconfirmed', '', 'sms', 'default', '\x', '\x2c0c77d2f1a19e', 'no answer in time', NULL, NULL);
INSERT INTO sendonce.open VALUES (31, 8803158072343024420, '2027-01-02 08:13:53.991464+00', 31, 67, '2027-01-02 08:13:53.991464+00', 1798877633992217, NULL, 6073933771694759539, NULL, 1, 0, 0, false, false, false, 'unconfirmed', '', 'sms', 'default', '\x', '\xdd02b41edb825d', 'no answer in time', NULL, NULL);
INSERT INTO sendonce.open VALUES (32, 8803158072343024420, '2027-01-02 08:13:53.994973+00', 32, 69, '2027-01-02 08:13:53.994973+00', 1, NULL, NULL, NULL, 0, 0, 0, false, false, false, 'pending', '', 'sms', 'default', '\x', NULL, NULL, NULL, NULL);
INSERT INTO sendonce.opt_out_key VALUES (true, '\xc22c99996e73a138a9f2865d1f558ab33d084b560403b3170d5ad3cbb9a57ff8', DEFAULT, false);
INSERT INTO sendonce.opt_out_word VALUES (2, '2027-01-02 08:13:49.779128+00', '2027-01-02 08:13:49.779629+00', '2027-01-02 08:13:49.779128+00', NULL, 0, true, false, false, false, false, false, false, '\x5487ff8b0767d9b6e701541416a1e3fac1ca6d8e27ad60ae', DEFAULT, 'operator', '{}', '[]', '', '', 'operator');
INSERT INTO sendonce.opt_out_word VALUES (1, '2027-01-02 08:13:49.769638+00', '2027-01-02 08:13:49.770071+00', '2027-01-02 08:13:49.76935+00', '2027-01-02 08:13:49+00', 0, true, true, false, false, false, false, false, '\x5487ff8b0767d9b6e4cd62f7f4b5828a0204375062a6376c', DEFAULT, 'reply', '{default}', '[{"from": "+15005550006", "account": "AC00000000000000000000000000000001", "gateway": "twilio", "service": ""}]', '', 'SM150408be520e9544da7cb3a958767085', '');
INSERT INTO sendonce.opt_out_word VALUES (3, '2027-01-02 08:13:52.610671+00', '2027-01-02 08:13:52.610418+00', '2027-01-02 08:13:52.610418+00', NULL, 0, true, false, true, false, false, false, false, '\x5487ff8b0767d9b6b796dc6601716578047c2f5dfcd7b946', DEFAULT, 'gateway', '{default}', '[{"from": "+15005550006", "account": "AC00000000000000000000000000000001", "gateway": "twilio", "service": ""}]', 'default', '', '');
INSERT INTO sendonce.outcome VALUES (1, 1, '2027-01-02 08:13:44.436638+00', '2027-01-02 08:13:44.436303+00', '2027-01-02 08:13:44.436303+00', 6073933771694759539, 1798877624465423, 1, 1, false, false, false, false, 'delivered', '', '\x0001a2d576386f010001a2d5763874020001a2d576389104', 'SMcb19db03e762ccea4382ecc4172c662c', 'US', NULL, NULL, NULL, NULL, NULL, NULL, 'USD', 0.00790);
INSERT INTO sendonce.outcome VALUES (2, 7, '2027-01-02 08:13:49.212362+00', '2027-01-02 08:13:49.210575+00', '2027-01-02 08:13:49.210575+00', 7350971218350810275, 1798877629212363, 1, NULL, false, false, false, false, 'accepted', '', '\x0001a2d5764b1901', 'so1-bWFpbGVk@shop.example', '', 'accepted', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (4, 9, '2027-01-02 08:13:49.207975+00', '2027-01-02 08:13:49.206067+00', '2027-01-02 08:13:49.206067+00', 6073933771694759539, 1798877629207983, 1, NULL, false, false, false, false, 'not_sent', 'rejected', '\x0001a2d5764b1301', NULL, '', 'not_sent', 'landline~2', 'the recipient''s number is not a mobile number (Twilio 21614)', 'twilio:21614', 'recipient', NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (5, 13, '2027-01-02 08:13:49.226131+00', '2027-01-02 08:13:49.225941+00', '2027-01-02 08:13:49.225941+00', 7350971218350810275, 1798877629226132, 1, NULL, false, false, false, false, 'accepted', '', '\x0001a2d5764b2901', 'so1-bGFuZGxpbmV-Mg@shop.example', 'US', 'accepted', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (6, 15, '2027-01-02 08:13:49.45991+00', '2027-01-02 08:13:49.459679+00', '2027-01-02 08:13:49.459679+00', 6073933771694759539, 1798877629482140, 1, 1, false, false, false, false, 'delivered', '', '\x0001a2d5764c12010001a2d5764c13020001a2d5764c2a04', 'SM8f0e02d632bda9a3e7149ac933454fa3', 'US', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (7, 18, '2027-01-02 08:13:49.730226+00', '2027-01-02 08:13:49.729973+00', '2027-01-02 08:13:49.729973+00', 6073933771694759539, 1798877629751281, 1, 1, true, false, false, false, 'delivered', '', '\x0001a2d5764d21010001a2d5764d22020001a2d5764d3704', 'SMeb7b8ad6e50cce2c8ad800819d0c3cea', 'US', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (9, 25, '2027-01-02 08:13:51.838768+00', '2027-01-02 08:13:51.817481+00', '2027-01-02 08:13:51.817481+00', 6073933771694759539, 1798877631840642, 1, 1, false, false, false, false, 'delivered', '', '\x0001a2d5765549010001a2d576555e030001a2d576556004', 'SM8b80fc3624dcbe7b9dbe32bfbc4b9c5d', 'US', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (10, 30, '2027-01-02 08:13:52.087581+00', '2027-01-02 08:13:52.087345+00', '2027-01-02 08:13:52.087345+00', 6073933771694759539, 1798877632107967, 1, 1, false, false, false, false, 'undelivered', '', '\x0001a2d5765656010001a2d576565702', 'SMf138c0bcdc1c21194c7a010b3a18dfcf', 'US', 'undelivered', NULL, 'the phone is off or out of reach (Twilio 30003)', 'twilio:30003', 'recipient', NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (11, 33, '2027-01-02 08:13:52.3576+00', '2027-01-02 08:13:52.35685+00', '2027-01-02 08:13:52.35685+00', 6073933771694759539, 1798877632357602, 1, NULL, false, false, false, false, 'not_sent', 'rejected', '\x0001a2d576576301', NULL, '', 'not_sent', NULL, 'the recipient''s number is not valid (Twilio 21211)', 'twilio:21211', 'recipient', NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (12, 35, '2027-01-02 08:13:52.610672+00', '2027-01-02 08:13:52.610418+00', '2027-01-02 08:13:52.610418+00', 6073933771694759539, 1798877632610673, 1, NULL, false, false, false, false, 'not_sent', 'opted_out', '\x0001a2d576586101', NULL, '', 'not_sent', NULL, 'the recipient replied STOP (Twilio 21610)', 'twilio:21610', 'recipient', NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (13, 37, '2027-01-02 08:13:52.877715+00', NULL, NULL, NULL, 1798877632877718, 0, NULL, false, false, false, false, 'not_sent', 'blocked', '\x', NULL, '', 'not_sent', NULL, 'the number''s country, GB, is not in SENDONCE_COUNTRIES', NULL, 'recipient', NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (8, 21, '2027-01-02 08:13:52.027183+00', '2027-01-02 08:13:49.996068+00', '2027-01-02 08:13:49.996068+00', 6073933771694759539, 1798877632027186, 3, NULL, false, false, false, false, 'not_sent', 'absent', '\x0001a2d5764e2b01', NULL, '', 'not_sent', 'absent~2', 'the request never became a message at the gateway', NULL, NULL, 'proved', NULL, NULL);
INSERT INTO sendonce.outcome VALUES (14, 39, '2027-01-02 08:13:53.011168+00', NULL, NULL, NULL, 1798877633011171, 0, NULL, false, false, false, false, 'not_sent', 'expired', '\x', NULL, '', 'not_sent', NULL, 'it expired', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (15, 42, '2027-01-02 08:13:53.167243+00', NULL, NULL, NULL, 1798877633167246, 0, NULL, false, false, false, false, 'not_sent', 'told_elsewhere', '\x', NULL, '', 'not_sent', NULL, 'the customer was told by the earlier system', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (16, 44, '2027-01-02 08:13:53.427477+00', NULL, NULL, NULL, 1798877633427480, 0, NULL, false, false, false, false, 'not_sent', 'withdrawal', '\x', NULL, '', 'not_sent', NULL, 'it withdraws the parcel parcel-2', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (17, 46, '2027-01-02 08:13:53.689929+00', '2027-01-02 08:13:53.689205+00', '2027-01-02 08:13:53.689205+00', 6073933771694759539, 1798877633711061, 1, 1, true, false, false, false, 'delivered', '', '\x0001a2d5765c98010001a2d5765c99020001a2d5765caf04', 'SM765f75075d2b6e23cb878ee0cd31499b', 'US', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (18, 49, '2027-01-02 08:13:53.94806+00', '2027-01-02 08:13:53.947682+00', '2027-01-02 08:13:53.947682+00', 6073933771694759539, 1798877633948061, 1, 1, false, false, false, false, 'accepted', '', '\x0001a2d5765d9b010001a2d5765d9c02', 'SMd89747785491b636a49958baef428af3', 'US', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (23, 55, '2027-01-02 08:13:53.967789+00', NULL, NULL, NULL, 1798877633967791, 0, NULL, false, false, false, false, 'not_sent', 'canceled', '\x', NULL, '', 'not_sent', NULL, 'it was canceled', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (24, 57, '2027-01-02 08:13:53.97192+00', NULL, NULL, NULL, 1798877633971921, 0, NULL, false, false, false, false, 'not_sent', 'replaced', '\x', NULL, '', 'not_sent', NULL, 'the sample needs one', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.outcome VALUES (25, 59, '2027-01-02 08:13:53.973794+00', NULL, NULL, NULL, 1798877633973796, 0, NULL, false, false, false, false, 'not_sent', 'too_many', '\x', NULL, '', 'not_sent', NULL, 'the sample needs one', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sendonce.poster VALUES (6073933771694759539, 'default', 'twilio', 'AC00000000000000000000000000000001', '', '+15005550006', '');
INSERT INTO sendonce.poster VALUES (7350971218350810275, 'email', 'smtp', '', '', '', '');
INSERT INTO sendonce.replica VALUES ('q3v33zy2', true, '{mail,mail|q3v33zy2,reconcile,retry,retry|q3v33zy2,send,webhook}', '{webhooks}', '{"default": ["default"]}', '{"brands": {"default": ["default"]}, "routes": {"default": {"account": "AC00000000000000000000000000000001", "gateway": "twilio", "countries": null, "key_lifetime": 0}}, "settle": 2000000000, "mailing": ["default"], "only_to": null, "countries": ["US"], "time_zone": "auto", "quiet_hours": "", "auto_resends": 0, "expire_after": 3153600000000000000}', '2027-01-02 08:13:44.151551+00', '2027-01-02 08:13:53.952513+00', true);
INSERT INTO sendonce.reply OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 08:13:49.7636+00', '2027-01-02 08:13:49+00', 0, true, false, 'SMa10ee9a72323ad334cc726795844453e', '+12025550105', 'Bitte nebenan abgeben 🙏', '', 'default', '{default}', 'answered', '');
INSERT INTO sendonce.reply OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 08:13:49.76935+00', '2027-01-02 08:13:49+00', 0, true, false, 'SM150408be520e9544da7cb3a958767085', NULL, NULL, 'stop', 'default', '{default}', 'stopped', '');
INSERT INTO sendonce.reply_reading VALUES ('twilio AC00000000000000000000000000000001 +15005550006 ', '2027-01-02 08:13:52.012773+00', '2027-01-02 08:13:52.012773+00', '', '2027-01-02 08:13:52.012773+00', false, false, NULL, true);
INSERT INTO sendonce.river_job VALUES (1, 'completed', 1, 3, '2027-01-02 08:13:44.429078+00', '2027-01-02 08:13:44.197179+00', '2027-01-02 08:13:44.44329+00', '2027-01-02 08:13:44.197179+00', 2, '{"notice_id": "templated"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (4, 'completed', 1, 1, '2027-01-02 08:13:47.006733+00', '2027-01-02 08:13:47.004831+00', '2027-01-02 08:13:47.030686+00', '2027-01-02 08:13:47.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (5, 'completed', 1, 1, '2027-01-02 08:13:48.007905+00', '2027-01-02 08:13:48.005712+00', '2027-01-02 08:13:48.0282+00', '2027-01-02 08:13:48.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (2, 'retryable', 4, 25, '2027-01-02 08:13:52.304133+00', '2027-01-02 08:13:44.440733+00', NULL, '2027-01-02 08:14:01.064425+00', 1, '{"at": "2027-01-02T08:13:44.440733Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877624436639, "notice_id": "templated", "message_id": "SMcb19db03e762ccea4382ecc4172c662c"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:44.685546469Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:45.735693866Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:48.082167625Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}","{\"at\": \"2027-01-02T08:13:52.304956929Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 4}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (3, 'retryable', 4, 25, '2027-01-02 08:13:52.568581+00', '2027-01-02 08:13:44.466421+00', NULL, '2027-01-02 08:14:00.64827+00', 1, '{"at": "2027-01-02T08:13:44.466421Z", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798877624465422, "notice_id": "templated", "message_id": "SMcb19db03e762ccea4382ecc4172c662c"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:44.685547261Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:46.010155616Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:48.081968691Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}","{\"at\": \"2027-01-02T08:13:52.569577374Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 4}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (6, 'completed', 1, 1, '2027-01-02 08:13:49.007613+00', '2027-01-02 08:13:49.005406+00', '2027-01-02 08:13:49.021182+00', '2027-01-02 08:13:49.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (7, 'completed', 1, 3, '2027-01-02 08:13:49.207473+00', '2027-01-02 08:13:49.021775+00', '2027-01-02 08:13:49.218538+00', '2027-01-02 08:13:49.021775+00', 2, '{"notice_id": "mailed"}', '{sample}', NULL, 'send_notice', '{}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (8, 'cancelled', 1, 3, '2027-01-02 08:13:49.207473+00', '2027-01-02 08:13:49.022549+00', '2027-01-02 08:13:49.221641+00', '2027-01-02 08:13:49.022549+00', 2, '{"notice_id": "mail-in-doubt"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.207807661Z\", \"error\": \"unconfirmed: when this job ended the mail might have gone out, so it is not repeated (the mail was handed over, and the mail server''s last reply was lost). Retrying this job sends nothing. The notice may have changed since: see /notices/mail-in-doubt in the console, or `sendonce show mail-in-doubt`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "unconfirmed: when this job ended the mail might have gone out, so it is not repeated (the mail was handed over, and the mail server''s last reply was lost). Retrying this job sends nothing. The notice may have changed since: see /notices/mail-in-doubt in the console, or `sendonce show mail-in-doubt`."}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (9, 'cancelled', 1, 3, '2027-01-02 08:13:49.200845+00', '2027-01-02 08:13:49.02308+00', '2027-01-02 08:13:49.223911+00', '2027-01-02 08:13:49.02308+00', 2, '{"notice_id": "landline"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.201179962Z\", \"error\": \"not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not a mobile number (Twilio 21614)). Retrying this job sends nothing. The notice may have changed since: see /notices/landline in the console, or `sendonce show landline`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not a mobile number (Twilio 21614)). Retrying this job sends nothing. The notice may have changed since: see /notices/landline in the console, or `sendonce show landline`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (15, 'completed', 1, 3, '2027-01-02 08:13:49.457021+00', '2027-01-02 08:13:49.252566+00', '2027-01-02 08:13:49.463925+00', '2027-01-02 08:13:49.252566+00', 2, '{"notice_id": "answered"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (22, 'completed', 1, 1, '2027-01-02 08:13:50.006745+00', '2027-01-02 08:13:50.005433+00', '2027-01-02 08:13:50.022435+00', '2027-01-02 08:13:50.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (11, 'available', 3, 25, '2027-01-02 08:13:52.568581+00', '2027-01-02 08:13:49.220377+00', NULL, '2027-01-02 08:13:56.6745+00', 1, '{"at": "2027-01-02T08:13:49.220377Z", "brand": "default", "route": "email", "state": "unconfirmed", "detail": "the mail was handed over, and the mail server''s last reply was lost", "channel": "email", "sequence": 1798877629219040, "notice_id": "mail-in-doubt"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.444260378Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.467178589Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:52.569425839Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (10, 'available', 3, 25, '2027-01-02 08:13:52.568581+00', '2027-01-02 08:13:49.216135+00', NULL, '2027-01-02 08:13:56.692148+00', 1, '{"at": "2027-01-02T08:13:49.216135Z", "brand": "default", "route": "email", "state": "accepted", "channel": "email", "sequence": 1798877629212363, "notice_id": "mailed", "message_id": "so1-bWFpbGVk@shop.example"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.444133319Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.467331817Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:52.569581211Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (14, 'available', 3, 25, '2027-01-02 08:13:52.826616+00', '2027-01-02 08:13:49.227239+00', NULL, '2027-01-02 08:13:57.130915+00', 1, '{"at": "2027-01-02T08:13:49.227239Z", "brand": "default", "route": "email", "state": "accepted", "channel": "email", "sequence": 1798877629226132, "notice_id": "landline~2", "resend_of": "landline", "message_id": "so1-bGFuZGxpbmV-Mg@shop.example"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.444396133Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.723341468Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:52.827152466Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (13, 'completed', 1, 3, '2027-01-02 08:13:49.223893+00', '2027-01-02 08:13:49.207966+00', '2027-01-02 08:13:49.252301+00', '2027-01-02 08:13:49.207966+00', 2, '{"notice_id": "landline~2"}', '{sample}', NULL, 'send_notice', '{}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (18, 'completed', 1, 3, '2027-01-02 08:13:49.729117+00', '2027-01-02 08:13:49.484936+00', '2027-01-02 08:13:49.731577+00', '2027-01-02 08:13:49.484936+00', 2, '{"notice_id": "stopped"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (23, 'completed', 1, 1, '2027-01-02 08:13:51.00693+00', '2027-01-02 08:13:51.005458+00', '2027-01-02 08:13:51.016901+00', '2027-01-02 08:13:51.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (21, 'cancelled', 3, 3, '2027-01-02 08:13:51.572994+00', '2027-01-02 08:13:49.781454+00', '2027-01-02 08:13:51.576175+00', '2027-01-02 08:13:51.314213+00', 2, '{"notice_id": "absent"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.995365136Z\", \"error\": \"sending: this attempt brought no receipt (no answer from Twilio: the request timed out). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:51.310199012Z\", \"error\": \"sending: this attempt brought no receipt (the gateway''s log has no such message). The next cannot send a second text.\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:51.573327455Z\", \"error\": \"unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`.\", \"trace\": \"\", \"attempt\": 3}"}', 'send_notice', '{"output": "unconfirmed: when this job ended the text might have gone out, and the reconciler took over (the gateway''s log has no such message). Retrying this job sends nothing. The notice may have changed since: see /notices/absent in the console, or `sendonce show absent`."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (12, 'available', 3, 25, '2027-01-02 08:13:52.568581+00', '2027-01-02 08:13:49.207966+00', NULL, '2027-01-02 08:13:56.896554+00', 1, '{"at": "2027-01-02T08:13:49.207966Z", "code": "twilio:21614", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient''s number is not a mobile number (Twilio 21614)", "reason": "rejected", "channel": "sms", "sequence": 1798877629207983, "notice_id": "landline", "resent_as": "landline~2"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.443893268Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.467108748Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:52.569676229Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (17, 'available', 3, 25, '2027-01-02 08:13:53.345849+00', '2027-01-02 08:13:49.483466+00', NULL, '2027-01-02 08:13:57.461826+00', 1, '{"at": "2027-01-02T08:13:49.483466Z", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798877629482140, "notice_id": "answered", "message_id": "SM8f0e02d632bda9a3e7149ac933454fa3"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.699151969Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.987484797Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:53.346899704Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (16, 'available', 3, 25, '2027-01-02 08:13:53.345849+00', '2027-01-02 08:13:49.462844+00', NULL, '2027-01-02 08:13:57.712784+00', 1, '{"at": "2027-01-02T08:13:49.462844Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877629459911, "notice_id": "answered", "message_id": "SM8f0e02d632bda9a3e7149ac933454fa3"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.699151949Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.987641191Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:53.346821888Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (19, 'available', 3, 25, '2027-01-02 08:13:53.085983+00', '2027-01-02 08:13:49.73076+00', NULL, '2027-01-02 08:13:57.328653+00', 1, '{"at": "2027-01-02T08:13:49.73076Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877629730227, "notice_id": "stopped", "message_id": "SMeb7b8ad6e50cce2c8ad800819d0c3cea"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.953472999Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.987419685Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:53.087450622Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (41, 'available', 1, 25, '2027-01-02 08:13:53.085983+00', '2027-01-02 08:13:53.012364+00', NULL, '2027-01-02 08:13:54.119904+00', 1, '{"at": "2027-01-02T08:13:53.012364Z", "brand": "default", "state": "not_sent", "detail": "it expired", "reason": "expired", "channel": "sms", "sequence": 1798877633011171, "notice_id": "expired"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.087757278Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (20, 'available', 3, 25, '2027-01-02 08:13:53.085983+00', '2027-01-02 08:13:49.752055+00', NULL, '2027-01-02 08:13:57.487094+00', 1, '{"at": "2027-01-02T08:13:49.752055Z", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798877629751280, "notice_id": "stopped", "message_id": "SMeb7b8ad6e50cce2c8ad800819d0c3cea"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:49.953420981Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:50.987638295Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-02T08:13:53.087663382Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 3}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (24, 'available', 2, 25, '2027-01-02 08:13:52.826616+00', '2027-01-02 08:13:51.575433+00', NULL, '2027-01-02 08:13:54.951724+00', 1, '{"at": "2027-01-02T08:13:51.575433Z", "brand": "default", "route": "default", "state": "unconfirmed", "detail": "the gateway''s log has no such message", "channel": "sms", "sequence": 1798877631574809, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:51.782031971Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:52.827283702Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (26, 'available', 2, 25, '2027-01-02 08:13:53.085983+00', '2027-01-02 08:13:51.83967+00', NULL, '2027-01-02 08:13:55.102911+00', 1, '{"at": "2027-01-02T08:13:51.83967Z", "brand": "default", "route": "default", "state": "accepted", "parcel": "parcel-1", "channel": "sms", "segments": 1, "sequence": 1798877631838771, "notice_id": "delivered", "message_id": "SM8b80fc3624dcbe7b9dbe32bfbc4b9c5d", "has_metadata": true}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.042162523Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.087669203Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (30, 'completed', 1, 3, '2027-01-02 08:13:52.084975+00', '2027-01-02 08:13:52.03107+00', '2027-01-02 08:13:52.089234+00', '2027-01-02 08:13:52.03107+00', 2, '{"notice_id": "undelivered"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (33, 'cancelled', 1, 3, '2027-01-02 08:13:52.355413+00', '2027-01-02 08:13:52.111015+00', '2027-01-02 08:13:52.359617+00', '2027-01-02 08:13:52.111015+00', 2, '{"notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.355749594Z\", \"error\": \"not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (rejected): when this job ended no text had gone out (the recipient''s number is not valid (Twilio 21211)). Retrying this job sends nothing. The notice may have changed since: see /notices/rejected in the console, or `sendonce show rejected`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (35, 'cancelled', 1, 3, '2027-01-02 08:13:52.609469+00', '2027-01-02 08:13:52.360252+00', '2027-01-02 08:13:52.613246+00', '2027-01-02 08:13:52.360252+00', 2, '{"notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.609785238Z\", \"error\": \"not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (opted_out): when this job ended no text had gone out (the recipient replied STOP (Twilio 21610)). Retrying this job sends nothing. The notice may have changed since: see /notices/opted-out in the console, or `sendonce show opted-out`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (25, 'completed', 1, 3, '2027-01-02 08:13:51.816556+00', '2027-01-02 08:13:51.577029+00', '2027-01-02 08:13:52.822427+00', '2027-01-02 08:13:51.577029+00', 1, '{"notice_id": "delivered"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (28, 'completed', 1, 1, '2027-01-02 08:13:52.006033+00', '2027-01-02 08:13:52.005013+00', '2027-01-02 08:13:52.030478+00', '2027-01-02 08:13:52.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (27, 'available', 2, 25, '2027-01-02 08:13:53.345849+00', '2027-01-02 08:13:51.842774+00', NULL, '2027-01-02 08:13:55.43015+00', 1, '{"at": "2027-01-02T08:13:51.842774Z", "brand": "default", "route": "default", "state": "delivered", "parcel": "parcel-1", "channel": "sms", "segments": 1, "sequence": 1798877631840642, "notice_id": "delivered", "message_id": "SM8b80fc3624dcbe7b9dbe32bfbc4b9c5d", "has_metadata": true}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.042249867Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.346988821Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (32, 'available', 2, 25, '2027-01-02 08:13:53.618127+00', '2027-01-02 08:13:52.108708+00', NULL, '2027-01-02 08:13:55.815584+00', 1, '{"at": "2027-01-02T08:13:52.108708Z", "code": "twilio:30003", "brand": "default", "route": "default", "state": "undelivered", "detail": "the phone is off or out of reach (Twilio 30003)", "channel": "sms", "segments": 1, "sequence": 1798877632107967, "notice_id": "undelivered", "message_id": "SMf138c0bcdc1c21194c7a010b3a18dfcf"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.305059711Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.618863172Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (34, 'available', 2, 25, '2027-01-02 08:13:53.618127+00', '2027-01-02 08:13:52.35857+00', NULL, '2027-01-02 08:13:55.693256+00', 1, '{"at": "2027-01-02T08:13:52.35857Z", "code": "twilio:21211", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient''s number is not valid (Twilio 21211)", "reason": "rejected", "channel": "sms", "sequence": 1798877632357602, "notice_id": "rejected"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.569364955Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.618716216Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (29, 'available', 2, 25, '2027-01-02 08:13:53.345849+00', '2027-01-02 08:13:52.028719+00', NULL, '2027-01-02 08:13:55.527598+00', 1, '{"at": "2027-01-02T08:13:52.028719Z", "brand": "default", "route": "default", "state": "not_sent", "detail": "the request never became a message at the gateway", "reason": "absent", "channel": "sms", "sequence": 1798877632027185, "notice_id": "absent"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.042104584Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.347031712Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (46, 'completed', 1, 3, '2027-01-02 08:13:53.687797+00', '2027-01-02 08:13:53.432778+00', '2027-01-02 08:13:53.691256+00', '2027-01-02 08:13:53.432778+00', 2, '{"notice_id": "erased"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (31, 'available', 2, 25, '2027-01-02 08:13:53.618127+00', '2027-01-02 08:13:52.088509+00', NULL, '2027-01-02 08:13:55.718893+00', 1, '{"at": "2027-01-02T08:13:52.088509Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877632087583, "notice_id": "undelivered", "message_id": "SMf138c0bcdc1c21194c7a010b3a18dfcf"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.304745772Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-02T08:13:53.618852722Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 2}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (36, 'available', 1, 25, '2027-01-02 08:13:52.826616+00', '2027-01-02 08:13:52.611282+00', NULL, '2027-01-02 08:13:53.897061+00', 1, '{"at": "2027-01-02T08:13:52.611282Z", "code": "twilio:21610", "brand": "default", "route": "default", "state": "not_sent", "detail": "the recipient replied STOP (Twilio 21610)", "reason": "opted_out", "channel": "sms", "sequence": 1798877632610673, "notice_id": "opted-out"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.827088335Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (40, 'completed', 1, 1, '2027-01-02 08:13:53.00639+00', '2027-01-02 08:13:53.005299+00', '2027-01-02 08:13:53.019509+00', '2027-01-02 08:13:53.004575+00', 1, '{}', '{sample}', NULL, 'reconcile', '{"periodic": true}', 'reconcile', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (38, 'available', 1, 25, '2027-01-02 08:13:53.085983+00', '2027-01-02 08:13:52.87844+00', NULL, '2027-01-02 08:13:54.184864+00', 1, '{"at": "2027-01-02T08:13:52.87844Z", "brand": "default", "state": "not_sent", "detail": "the number''s country, GB, is not in SENDONCE_COUNTRIES", "reason": "blocked", "channel": "sms", "sequence": 1798877632877718, "notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.087459098Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (37, 'cancelled', 1, 3, '2027-01-02 08:13:52.875886+00', '2027-01-02 08:13:52.613969+00', '2027-01-02 08:13:52.879203+00', '2027-01-02 08:13:52.613969+00', 2, '{"notice_id": "blocked"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:52.876465692Z\", \"error\": \"not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (blocked): when this job ended no text had gone out (the number''s country, GB, is not in SENDONCE_COUNTRIES). Retrying this job sends nothing. The notice may have changed since: see /notices/blocked in the console, or `sendonce show blocked`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (39, 'cancelled', 1, 3, '2027-01-02 08:13:53.146361+00', '2027-01-02 08:13:52.879871+00', '2027-01-02 08:13:53.148459+00', '2027-01-02 08:13:52.879871+00', 2, '{"notice_id": "expired"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.146776386Z\", \"error\": \"not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (expired): when this job ended no text had gone out (it expired). Retrying this job sends nothing. The notice may have changed since: see /notices/expired in the console, or `sendonce show expired`."}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (42, 'cancelled', 1, 3, '2027-01-02 08:13:53.166281+00', '2027-01-02 08:13:53.014512+00', '2027-01-02 08:13:53.168475+00', '2027-01-02 08:13:53.014512+00', 3, '{"notice_id": "told"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.166603397Z\", \"error\": \"not_sent (told_elsewhere): when this job ended no text had gone out (the customer was told by the earlier system). Retrying this job sends nothing. The notice may have changed since: see /notices/told in the console, or `sendonce show told`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (told_elsewhere): when this job ended no text had gone out (the customer was told by the earlier system). Retrying this job sends nothing. The notice may have changed since: see /notices/told in the console, or `sendonce show told`."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (44, 'cancelled', 1, 3, '2027-01-02 08:13:53.426902+00', '2027-01-02 08:13:53.169155+00', '2027-01-02 08:13:53.434047+00', '2027-01-02 08:13:53.169155+00', 2, '{"notice_id": "withdrawal"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.427275827Z\", \"error\": \"not_sent (withdrawal): when this job ended no text had gone out (it withdraws the parcel parcel-2). Retrying this job sends nothing. The notice may have changed since: see /notices/withdrawal in the console, or `sendonce show withdrawal`.\", \"trace\": \"\", \"attempt\": 1}"}', 'send_notice', '{"output": "not_sent (withdrawal): when this job ended no text had gone out (it withdraws the parcel parcel-2). Retrying this job sends nothing. The notice may have changed since: see /notices/withdrawal in the console, or `sendonce show withdrawal`."}', 'retry', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (43, 'available', 1, 25, '2027-01-02 08:13:53.345849+00', '2027-01-02 08:13:53.167676+00', NULL, '2027-01-02 08:13:54.402316+00', 1, '{"at": "2027-01-02T08:13:53.167676Z", "brand": "default", "state": "not_sent", "detail": "the customer was told by the earlier system", "reason": "told_elsewhere", "channel": "sms", "sequence": 1798877633167246, "notice_id": "told"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.346618445Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (45, 'available', 1, 25, '2027-01-02 08:13:53.618127+00', '2027-01-02 08:13:53.430527+00', NULL, '2027-01-02 08:13:54.694032+00', 1, '{"at": "2027-01-02T08:13:53.430527Z", "brand": "default", "state": "not_sent", "detail": "it withdraws the parcel parcel-2", "parcel": "parcel-2", "reason": "withdrawal", "channel": "sms", "sequence": 1798877633427480, "notice_id": "withdrawal"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.618644892Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (47, 'available', 1, 25, '2027-01-02 08:13:53.884633+00', '2027-01-02 08:13:53.690562+00', NULL, '2027-01-02 08:13:54.938384+00', 1, '{"at": "2027-01-02T08:13:53.690562Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877633689930, "notice_id": "erased", "message_id": "SM765f75075d2b6e23cb878ee0cd31499b"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.885473545Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (48, 'available', 1, 25, '2027-01-02 08:13:53.884633+00', '2027-01-02 08:13:53.712317+00', NULL, '2027-01-02 08:13:54.92619+00', 1, '{"at": "2027-01-02T08:13:53.712317Z", "brand": "default", "route": "default", "state": "delivered", "channel": "sms", "segments": 1, "sequence": 1798877633711060, "notice_id": "erased", "message_id": "SM765f75075d2b6e23cb878ee0cd31499b"}', '{sample}', '{"{\"at\": \"2027-01-02T08:13:53.885249584Z\", \"error\": \"the receiver gave no answer: connection refused\", \"trace\": \"\", \"attempt\": 1}"}', 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (51, 'available', 0, 3, NULL, '2027-01-02 08:13:53.963853+00', NULL, '2027-01-02 08:13:53.963853+00', 2, '{"notice_id": "template-due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (52, 'available', 0, 3, NULL, '2027-01-02 08:13:53.964633+00', NULL, '2027-01-02 08:13:53.964633+00', 2, '{"notice_id": "mail-due"}', NULL, NULL, 'send_notice', '{}', 'mail', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (53, 'available', 0, 3, NULL, '2027-01-02 08:13:53.96518+00', NULL, '2027-01-02 08:13:53.96518+00', 2, '{"notice_id": "after-stop-12025550105"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (54, 'available', 0, 3, NULL, '2027-01-02 08:13:53.965737+00', NULL, '2027-01-02 08:13:53.965737+00', 2, '{"notice_id": "after-stop-12025550106"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (55, 'available', 0, 3, NULL, '2027-01-02 08:13:53.966303+00', NULL, '2027-01-02 08:13:53.966303+00', 2, '{"notice_id": "canceled"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (56, 'available', 0, 25, NULL, '2027-01-02 08:13:53.969825+00', NULL, '2027-01-02 08:13:53.969825+00', 1, '{"at": "2027-01-02T08:13:53.969825Z", "brand": "default", "state": "not_sent", "detail": "it was canceled", "reason": "canceled", "channel": "sms", "sequence": 1798877633967791, "notice_id": "canceled"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (57, 'available', 0, 3, NULL, '2027-01-02 08:13:53.971342+00', NULL, '2027-01-02 08:13:53.971342+00', 2, '{"notice_id": "replaced"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (58, 'available', 0, 25, NULL, '2027-01-02 08:13:53.972386+00', NULL, '2027-01-02 08:13:53.972386+00', 1, '{"at": "2027-01-02T08:13:53.972386Z", "brand": "default", "state": "not_sent", "detail": "the sample needs one", "reason": "replaced", "channel": "sms", "sequence": 1798877633971921, "notice_id": "replaced"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (59, 'available', 0, 3, NULL, '2027-01-02 08:13:53.973245+00', NULL, '2027-01-02 08:13:53.973245+00', 2, '{"notice_id": "too_many"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (49, 'completed', 1, 3, '2027-01-02 08:13:53.946311+00', '2027-01-02 08:13:53.716848+00', '2027-01-02 08:13:53.949485+00', '2027-01-02 08:13:53.716848+00', 2, '{"notice_id": "accepted"}', '{sample}', NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (50, 'available', 0, 25, NULL, '2027-01-02 08:13:53.948633+00', NULL, '2027-01-02 08:13:53.948633+00', 1, '{"at": "2027-01-02T08:13:53.948633Z", "brand": "default", "route": "default", "state": "accepted", "channel": "sms", "segments": 1, "sequence": 1798877633948061, "notice_id": "accepted", "message_id": "SMd89747785491b636a49958baef428af3"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (60, 'available', 0, 25, NULL, '2027-01-02 08:13:53.974247+00', NULL, '2027-01-02 08:13:53.974247+00', 1, '{"at": "2027-01-02T08:13:53.974247Z", "brand": "default", "state": "not_sent", "detail": "the sample needs one", "reason": "too_many", "channel": "sms", "sequence": 1798877633973796, "notice_id": "too_many"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (61, 'available', 0, 3, NULL, '2027-01-02 08:13:53.97494+00', NULL, '2027-01-02 08:13:53.97494+00', 2, '{"notice_id": "due"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (62, 'scheduled', 0, 3, NULL, '2027-01-02 08:13:53.975453+00', NULL, '2999-01-01 00:00:00+00', 2, '{"notice_id": "later"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (63, 'available', 0, 3, NULL, '2027-01-02 08:13:53.976251+00', NULL, '2027-01-02 08:13:53.976251+00', 2, '{"notice_id": "absent~2"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (64, 'running', 1, 3, '2027-01-02 08:13:53.988225+00', '2027-01-02 08:13:53.985813+00', NULL, '2027-01-02 08:13:53.985813+00', 2, '{"notice_id": "died-mid-call"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (66, 'available', 0, 25, NULL, '2027-01-02 08:13:53.990225+00', NULL, '2027-01-02 08:13:53.990225+00', 1, '{"at": "2027-01-02T08:13:53.990225Z", "brand": "default", "state": "unconfirmed", "detail": "no answer in time", "channel": "sms", "sequence": 1798877633989777, "notice_id": "vanished"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (65, 'running', 1, 3, '2027-01-02 08:13:53.991214+00', '2027-01-02 08:13:53.989+00', NULL, '2027-01-02 08:13:53.989+00', 2, '{"notice_id": "vanished"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (68, 'available', 0, 25, NULL, '2027-01-02 08:13:53.992675+00', NULL, '2027-01-02 08:13:53.992675+00', 1, '{"at": "2027-01-02T08:13:53.992675Z", "brand": "default", "state": "unconfirmed", "detail": "no answer in time", "channel": "sms", "sequence": 1798877633992217, "notice_id": "reply-lost"}', NULL, NULL, 'outcome_webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (67, 'running', 1, 3, '2027-01-02 08:13:53.993348+00', '2027-01-02 08:13:53.991464+00', NULL, '2027-01-02 08:13:53.991464+00', 2, '{"notice_id": "reply-lost"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_job VALUES (69, 'available', 0, 3, NULL, '2027-01-02 08:13:53.994973+00', NULL, '2027-01-02 08:13:53.994973+00', 2, '{"notice_id": "twin"}', NULL, NULL, 'send_notice', '{}', 'send', '{}', NULL, NULL);
INSERT INTO sendonce.river_migration VALUES ('main', 1, '2027-01-02 08:13:43.875931+00');
INSERT INTO sendonce.river_migration VALUES ('main', 2, '2027-01-02 08:13:43.87849+00');
INSERT INTO sendonce.river_migration VALUES ('main', 3, '2027-01-02 08:13:43.885001+00');
INSERT INTO sendonce.river_migration VALUES ('main', 4, '2027-01-02 08:13:43.886048+00');
INSERT INTO sendonce.river_migration VALUES ('main', 5, '2027-01-02 08:13:43.889061+00');
INSERT INTO sendonce.river_migration VALUES ('main', 6, '2027-01-02 08:13:43.895228+00');
INSERT INTO sendonce.river_migration VALUES ('main', 7, '2027-01-02 08:13:43.896791+00');
INSERT INTO sendonce.river_migration VALUES ('main', 8, '2027-01-02 08:13:43.900765+00');
INSERT INTO sendonce.river_queue VALUES ('retry|q3v33zy2', '2027-01-02 08:13:44.163714+00', '{}', NULL, '2027-01-02 08:13:44.163714+00');
INSERT INTO sendonce.river_queue VALUES ('mail|q3v33zy2', '2027-01-02 08:13:44.164506+00', '{}', NULL, '2027-01-02 08:13:44.164506+00');
INSERT INTO sendonce.river_queue VALUES ('reconcile', '2027-01-02 08:13:44.164718+00', '{}', NULL, '2027-01-02 08:13:44.164718+00');
INSERT INTO sendonce.river_queue VALUES ('webhook', '2027-01-02 08:13:44.165337+00', '{}', NULL, '2027-01-02 08:13:44.165337+00');
INSERT INTO sendonce.river_queue VALUES ('send', '2027-01-02 08:13:44.16586+00', '{}', NULL, '2027-01-02 08:13:44.16586+00');
INSERT INTO sendonce.river_queue VALUES ('retry', '2027-01-02 08:13:44.167147+00', '{}', NULL, '2027-01-02 08:13:44.167147+00');
INSERT INTO sendonce.river_queue VALUES ('mail', '2027-01-02 08:13:44.169027+00', '{}', NULL, '2027-01-02 08:13:44.169027+00');
INSERT INTO sendonce.sender VALUES ('default', 'default', 'twilio', 'AC00000000000000000000000000000001', '+15005550006', '', false, false, '{}');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'email', '', '', 'accepted', '', 2, 0, 0, '2027-01-02 08:13:49.226131+00');
INSERT INTO sendonce.total VALUES ('-infinity', '2027-01-02', 'default', 'email', '', '', 'accepted', '', 1, 0, 0, '-infinity');
INSERT INTO sendonce.total VALUES ('-infinity', '2027-01-02', 'default', 'email', 'US', '', 'accepted', '', 1, 0, 0, '-infinity');
INSERT INTO sendonce.total VALUES ('-infinity', '2027-01-02', 'default', 'default', 'US', 'USD', 'delivered', '', 1, 1, 0.0079, '-infinity');
INSERT INTO sendonce.total VALUES ('-infinity', '2027-01-02', 'default', 'default', 'US', '', 'delivered', '', 3, 3, 0, '-infinity');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'delivered', '', 4, 0, 0, '2027-01-02 08:13:51.838768+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'rejected', 2, 0, 0, '2027-01-02 08:13:52.3576+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'expired', 1, 0, 0, '2027-01-02 08:13:53.011168+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'undelivered', '', 1, 0, 0, '2027-01-02 08:13:52.087581+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'opted_out', 1, 0, 0, '2027-01-02 08:13:52.610672+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'absent', 1, 0, 0, '2027-01-02 08:13:52.027183+00');
INSERT INTO sendonce.total VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'blocked', 1, 0, 0, '2027-01-02 08:13:52.877715+00');
INSERT INTO sendonce.total VALUES ('-infinity', '2027-01-02', 'default', 'default', 'US', '', 'undelivered', '', 1, 1, 0, '-infinity');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'told_elsewhere', 1, 0, 0, '2027-01-02 08:13:53.167243+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'withdrawal', 1, 0, 0, '2027-01-02 08:13:53.427477+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '2027-01-02', 'default', 'default', 'US', '', 'accepted', '', 1, 1, 0, '2027-01-02 08:13:53.689929+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '2027-01-02', 'default', 'default', 'US', '', 'accepted', '', -1, -1, 0, '2027-01-02 08:13:53.689929+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '2027-01-02', 'default', 'default', 'US', '', 'delivered', '', 1, 1, 0, '2027-01-02 08:13:53.689929+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '2027-01-02', 'default', 'default', 'US', '', 'accepted', '', 1, 1, 0, '2027-01-02 08:13:53.94806+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'canceled', 1, 0, 0, '2027-01-02 08:13:53.967789+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'replaced', 1, 0, 0, '2027-01-02 08:13:53.97192+00');
INSERT INTO sendonce.total_change VALUES ('2027-01-02 08:10:00+00', '-infinity', 'default', 'default', '', '', 'not_sent', 'too_many', 1, 0, 0, '2027-01-02 08:13:53.973794+00');
SELECT pg_catalog.setval('public.sendonce_outbox_id_seq', 2, true);
SELECT pg_catalog.setval('sendonce.gap_id_seq', 1, false);
SELECT pg_catalog.setval('sendonce.notice_seq', 32, true);
SELECT pg_catalog.setval('sendonce.opt_out_word_seq_seq', 3, true);
SELECT pg_catalog.setval('sendonce.reply_seq_seq', 4, true);
SELECT pg_catalog.setval('sendonce.river_job_id_seq', 69, true);
SELECT pg_catalog.setval('sendonce.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.sendonce_outbox
    ADD CONSTRAINT sendonce_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.allowance
    ADD CONSTRAINT allowance_pkey PRIMARY KEY (brand, process);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_message_id_key UNIQUE (message);
ALTER TABLE ONLY sendonce.canary
    ADD CONSTRAINT canary_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.channel
    ADD CONSTRAINT channel_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.counted
    ADD CONSTRAINT counted_pkey PRIMARY KEY (customer, nth);
ALTER TABLE ONLY sendonce.doubt
    ADD CONSTRAINT doubt_pkey PRIMARY KEY (twin);
ALTER TABLE ONLY sendonce.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (seq, version);
ALTER TABLE ONLY sendonce.follow_up
    ADD CONSTRAINT follow_up_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sendonce.forgotten
    ADD CONSTRAINT forgotten_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY sendonce.gap
    ADD CONSTRAINT gap_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.gap_reading
    ADD CONSTRAINT gap_reading_pkey PRIMARY KEY (account);
ALTER TABLE ONLY sendonce.heartbeat
    ADD CONSTRAINT heartbeat_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.home
    ADD CONSTRAINT home_pkey PRIMARY KEY (sole);
ALTER TABLE ONLY sendonce.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (kind, message_id);
ALTER TABLE ONLY sendonce.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sendonce.notice
    ADD CONSTRAINT notice_id_key UNIQUE (id);
ALTER TABLE ONLY sendonce.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sendonce.outcome
    ADD CONSTRAINT one_notice_per_message UNIQUE (message_id);
ALTER TABLE ONLY sendonce.open
    ADD CONSTRAINT open_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sendonce.opt_out_key
    ADD CONSTRAINT opt_out_key_mark_key UNIQUE (mark);
ALTER TABLE ONLY sendonce.opt_out_key
    ADD CONSTRAINT opt_out_key_pkey PRIMARY KEY (sole);
ALTER TABLE ONLY sendonce.opt_out_word
    ADD CONSTRAINT opt_out_word_pkey PRIMARY KEY (digest, seq);
ALTER TABLE ONLY sendonce.outcome
    ADD CONSTRAINT outcome_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sendonce.pause
    ADD CONSTRAINT pause_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY sendonce.poster
    ADD CONSTRAINT poster_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.replica
    ADD CONSTRAINT replica_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.reply
    ADD CONSTRAINT reply_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.reply_reading
    ADD CONSTRAINT reply_reading_pkey PRIMARY KEY (sender);
ALTER TABLE ONLY sendonce.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY sendonce.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sendonce.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sendonce.route_rate
    ADD CONSTRAINT route_rate_pkey PRIMARY KEY (route);
ALTER TABLE ONLY sendonce.sender
    ADD CONSTRAINT sender_pkey PRIMARY KEY (brand, route, gateway, account, "from", service);
ALTER TABLE ONLY sendonce.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (message_id);
ALTER TABLE ONLY sendonce.shopify_fulfillment
    ADD CONSTRAINT shopify_fulfillment_pkey PRIMARY KEY (brand, id);
ALTER TABLE ONLY sendonce.shopify_skip
    ADD CONSTRAINT shopify_skip_pkey PRIMARY KEY (brand, cause);
ALTER TABLE ONLY sendonce.shopify_skipped_order
    ADD CONSTRAINT shopify_skipped_order_pkey PRIMARY KEY (order_number, brand, cause);
ALTER TABLE ONLY sendonce.total
    ADD CONSTRAINT total_pkey PRIMARY KEY (period, day, brand, route, country, currency, state, reason);
CREATE INDEX sendonce_outbox_waiting ON public.sendonce_outbox USING btree (id) WHERE (problem IS NULL);
CREATE INDEX canary_by_posted_at ON sendonce.canary USING btree (posted_at);
CREATE INDEX follow_up_by_due_at ON sendonce.follow_up USING btree (task, due_at);
CREATE INDEX incident_by_at ON sendonce.incident USING btree (at);
CREATE INDEX notice_by_arrival ON sendonce.notice USING btree (created_at);
CREATE INDEX notice_by_brand ON sendonce.notice USING btree (brand, seq) WHERE (brand <> 'default'::text);
CREATE INDEX notice_by_email ON sendonce.notice USING btree (lower(email)) WHERE (email IS NOT NULL);
CREATE INDEX notice_by_id_number ON sendonce.notice USING btree ("substring"(id, '[1-9][0-9]*'::text)) WHERE ((order_number IS NULL) AND (id ~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$'::text));
CREATE INDEX notice_by_id_numbers ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'::text), ''::text)) WITH (gin_pending_list_limit='256') WHERE ((order_number IS NULL) AND (id !~ '^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$'::text));
CREATE INDEX notice_by_order ON sendonce.notice USING btree (sendonce.order_digits(order_number)) WHERE (order_number IS NOT NULL);
CREATE INDEX notice_by_parcel ON sendonce.notice USING btree (parcel, sendonce.contact_key(recipient, email)) WHERE (parcel IS NOT NULL);
CREATE INDEX notice_by_recipient ON sendonce.notice USING btree (recipient) WHERE (recipient IS NOT NULL);
CREATE INDEX notice_withdrawals ON sendonce.notice USING btree (parcel) WHERE withdraws;
CREATE UNIQUE INDEX one_gap_open ON sendonce.gap USING btree ((true)) WHERE (ended_at IS NULL);
CREATE INDEX open_in_order ON sendonce.open USING btree (customer, place_at, place);
CREATE INDEX opt_out_word_by_reply ON sendonce.opt_out_word USING btree (message_id) WHERE (message_id <> ''::text);
CREATE INDEX opt_out_word_unbound ON sendonce.opt_out_word USING btree (seq) WHERE unbound;
CREATE INDEX outcome_by_closed_at ON sendonce.outcome USING btree (closed_at) WHERE (NOT erased);
CREATE INDEX outcome_by_state ON sendonce.outcome USING btree (listed_as, seq) WHERE (listed_as IS NOT NULL);
CREATE INDEX outcome_dropped ON sendonce.outcome USING btree (closed_at) WHERE ((listed_as = 'undelivered'::text) AND (fault = ANY (ARRAY['rate'::text, 'sender'::text])));
CREATE INDEX outcome_untold ON sendonce.outcome USING btree (closed_at) WHERE ((listed_as = ANY (ARRAY['not_sent'::text, 'undelivered'::text])) AND (resent_as IS NULL));
CREATE INDEX reply_by_brand ON sendonce.reply USING btree (brand, received_at, seq);
CREATE INDEX reply_by_mark ON sendonce.reply USING btree (mark, received_at, seq) WHERE (mark <> ''::text);
CREATE INDEX reply_by_notice ON sendonce.reply USING btree (notice_id) WHERE (notice_id IS NOT NULL);
CREATE INDEX reply_by_number ON sendonce.reply USING btree (number) WHERE (number IS NOT NULL);
CREATE INDEX reply_by_time ON sendonce.reply USING btree (received_at, seq);
CREATE INDEX reply_unerased ON sendonce.reply USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX reply_unread ON sendonce.reply USING btree (seq) WHERE unread;
CREATE INDEX river_job_args_index ON sendonce.river_job USING gin (args) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_kind ON sendonce.river_job USING btree (kind) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_metadata_index ON sendonce.river_job USING gin (metadata) WHERE (kind <> 'send_notice'::text);
CREATE INDEX river_job_prioritized_fetching_index ON sendonce.river_job USING btree (state, queue, priority, scheduled_at, id) WHERE (state <> 'completed'::sendonce.river_job_state);
CREATE INDEX river_job_state_and_finalized_at_index ON sendonce.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON sendonce.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND sendonce.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON sendonce.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON sendonce.river_notification USING btree (topic, id);
CREATE INDEX shopify_skipped_by_order ON sendonce.shopify_skipped_order USING btree (sendonce.order_digits(order_number));
CREATE TRIGGER update_entry INSTEAD OF UPDATE ON lab.entry FOR EACH ROW EXECUTE FUNCTION lab.update_entry();
CREATE TRIGGER keep_cancel AFTER DELETE ON sendonce.river_job FOR EACH ROW WHEN ((old.metadata ? 'cancel_attempted_at'::text)) EXECUTE FUNCTION sendonce.keep_cancel();
ALTER TABLE ONLY sendonce.opt_out_word
    ADD CONSTRAINT opt_out_needs_its_key FOREIGN KEY (key_mark) REFERENCES sendonce.opt_out_key(mark) NOT VALID;
GRANT USAGE ON SCHEMA sendonce TO PUBLIC;
REVOKE ALL ON FUNCTION sendonce.enqueue(notices jsonb) FROM PUBLIC;
REVOKE ALL ON FUNCTION sendonce.offer(notices jsonb) FROM PUBLIC;
REVOKE ALL ON FUNCTION sendonce.store(notices jsonb) FROM PUBLIC;
