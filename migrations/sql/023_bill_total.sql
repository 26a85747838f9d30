-- The sums of the differences in sendonce.bill, which the reconciler moves here. A report reads both.
CREATE TABLE sendonce.bill_total (
    day         date    NOT NULL,
    brand       text    NOT NULL,
    country     text    NOT NULL,
    route       text    NOT NULL,
    currency    text    NOT NULL,
    notices     bigint  NOT NULL,
    delivered   bigint  NOT NULL,
    undelivered bigint  NOT NULL,
    segments    bigint  NOT NULL,
    price       numeric NOT NULL,
    PRIMARY KEY (day, brand, country, route, currency)
);

-- As before, and the first release knows neither the bill nor prices. When it moves a counted notice on, the bill
-- follows here, and a delivered text stays due for its price. This shares a trigger so that later builds pay for no other.
CREATE OR REPLACE FUNCTION sendonce.complete_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (NEW.code, NEW.fault) IS NOT DISTINCT FROM (OLD.code, OLD.fault) THEN
        NEW.code := NULL;
        NEW.fault := NULL;
    END IF;
    IF NEW.reason = 'canceled' AND NEW.detail = 'a late receipt showed that the first text did go out' THEN
        NEW.superseded := true;
    END IF;
    IF OLD.country IS NOT NULL THEN
        INSERT INTO sendonce.bill (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
        VALUES ((OLD.created_at AT TIME ZONE 'UTC')::date, coalesce(OLD.brand, 'default'), OLD.country, coalesce(OLD.route, 'default'),
            coalesce(OLD.currency, ''), 0, (NEW.state = 'delivered')::integer - (OLD.state = 'delivered')::integer,
            (NEW.state = 'undelivered')::integer - (OLD.state = 'undelivered')::integer, 0, 0);
        IF NEW.state = 'delivered' AND NEW.price IS NULL AND NEW.by_email IS NULL THEN
            NEW.due_at := now();
            NEW.tries := 1;
        END IF;
    END IF;
    RETURN NEW;
END $$;
