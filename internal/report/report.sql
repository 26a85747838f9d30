-- Whole days come from the totals, and the parts of days at either end from the notices.
WITH line AS (
    SELECT day, brand, country, route, currency, state, notices, segments, price FROM sendonce.total_by_day
    WHERE day >= (@first_day::timestamptz AT TIME ZONE 'UTC')::date AND day < (@end_day::timestamptz AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT (created_at AT TIME ZONE 'UTC')::date, brand, coalesce(country, '') COLLATE "C", route COLLATE "C", coalesce(currency, '') COLLATE "C", state,
        count(*), coalesce(sum(segments), 0), coalesce(sum(price), 0)
    FROM sendonce.closed
    WHERE message_id IS NOT NULL AND id IS NOT NULL AND (
        created_at >= @since AND created_at < least(@until, @first_day::timestamptz)
        OR created_at >= greatest(@since, @end_day::timestamptz) AND created_at < @until)
    GROUP BY 1, 2, 3, 4, 5, 6
), by_currency AS (
    SELECT CASE WHEN 'day' = ANY(@by::text[]) THEN day END AS day,
        CASE WHEN 'brand' = ANY(@by::text[]) THEN brand ELSE '' END COLLATE "C" AS brand,
        -- ZZ is the customary code for an unknown country.
        CASE WHEN 'country' = ANY(@by::text[]) THEN coalesce(nullif(country, ''), 'ZZ') ELSE '' END COLLATE "C" AS country,
        CASE WHEN 'route' = ANY(@by::text[]) THEN route ELSE '' END COLLATE "C" AS route,
        nullif(currency, '') COLLATE "C" AS currency,
        sum(notices) AS notices, coalesce(sum(notices) FILTER (WHERE route = @mail), 0) AS emails,
        coalesce(sum(notices) FILTER (WHERE state = 'delivered'), 0) AS delivered, coalesce(sum(notices) FILTER (WHERE state = 'undelivered'), 0) AS undelivered,
        sum(segments) AS segments, sum(price) AS price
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
