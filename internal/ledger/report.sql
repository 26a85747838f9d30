-- Whole days come from the bill and its totals, and the parts of days at either end from the notices.
WITH line AS (
    SELECT day, brand, country, route, currency, notices, delivered, undelivered, segments, price
    FROM (TABLE sendonce.bill_total UNION ALL TABLE sendonce.bill) AS whole
    WHERE day >= (@first_day::timestamptz AT TIME ZONE 'UTC')::date AND day < (@end_day::timestamptz AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default') COLLATE "default", country, coalesce(route, 'default'), coalesce(currency, ''),
        count(*), count(*) FILTER (WHERE state = 'delivered'), count(*) FILTER (WHERE state = 'undelivered'),
        coalesce(sum(segments), 0), coalesce(sum(price), 0)
    FROM sendonce.notice
    WHERE closed_at IS NOT NULL AND country IS NOT NULL AND (
        created_at >= @since AND created_at < least(@until, @first_day::timestamptz)
        OR created_at >= greatest(@since, @end_day::timestamptz) AND created_at < @until)
    GROUP BY 1, 2, 3, 4, 5
), by_currency AS (
    SELECT CASE WHEN 'day' = ANY(@by::text[]) THEN day END AS day,
        CASE WHEN 'brand' = ANY(@by::text[]) THEN brand ELSE '' END COLLATE "C" AS brand,
        -- ZZ is the customary code for an unknown country.
        CASE WHEN 'country' = ANY(@by::text[]) THEN coalesce(nullif(country, ''), 'ZZ') ELSE '' END COLLATE "C" AS country,
        CASE WHEN 'route' = ANY(@by::text[]) THEN route ELSE '' END COLLATE "C" AS route,
        nullif(currency, '') COLLATE "C" AS currency,
        sum(notices) AS notices, coalesce(sum(notices) FILTER (WHERE route = @mail), 0) AS emails,
        sum(delivered) AS delivered, sum(undelivered) AS undelivered, sum(segments) AS segments, sum(price) AS price
    FROM line WHERE @all OR brand = ANY(@brands)
    GROUP BY 1, 2, 3, 4, 5 HAVING sum(notices) <> 0
), folded AS (
    -- Where a group has one currency, what has no price joins that row.
    SELECT *, CASE WHEN count(currency) OVER siblings = 1 THEN max(currency) OVER siblings ELSE currency END AS row_currency
    FROM by_currency WINDOW siblings AS (PARTITION BY day, brand, country, route)
)
SELECT coalesce(to_char(day, 'YYYY-MM-DD'), ''), brand, country, route,
    sum(notices)::bigint, sum(emails)::bigint, sum(delivered)::bigint, sum(undelivered)::bigint, sum(segments)::bigint,
    coalesce(sum(notices - emails) FILTER (WHERE currency IS NULL), 0)::bigint,
    coalesce(trim_scale(sum(price) FILTER (WHERE currency IS NOT NULL))::text, ''), coalesce(row_currency, '')
FROM folded GROUP BY day, brand, country, route, row_currency ORDER BY day, brand, country, route, row_currency
