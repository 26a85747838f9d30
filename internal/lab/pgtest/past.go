package pgtest

// This file writes SQL that gives a ledger a past, far faster than living it.

// InsertClosed stores closed texts with their totals. The query gives id, recipient, body, state, reason, resend_of, resent_as, and when each came and went.
func InsertClosed(query string) string {
	return `WITH given AS MATERIALIZED (
			SELECT nextval('sendonce.notice_seq') AS seq, *, CASE WHEN state <> 'not_sent' THEN 1 END AS segments
			FROM (` + query + `) AS given (id, recipient, body, state, reason, resend_of, resent_as, at)
		), contents AS (
			INSERT INTO sendonce.notice (seq, id, channel, brand, recipient, body, resend_of, created_at, fresh_from)
			SELECT seq, id, 'sms', 'default', recipient, body, resend_of, at, at FROM given
		), outcomes AS (
			INSERT INTO sendonce.outcome (seq, version, job_id, closed_at, attempts, segments, state, reason, listed_as, resent_as, message_id, country)
			SELECT seq, 1, 0, at, 1, segments, state, reason, nullif(state, 'delivered'), resent_as, CASE WHEN segments > 0 THEN 'SM' || id END, 'US' FROM given
		) INSERT INTO sendonce.total_change
		SELECT date_bin('5 minutes', at, 'epoch'), CASE WHEN segments > 0 THEN (at AT TIME ZONE 'UTC')::date ELSE '-infinity' END, 'default', 'default', 'US', '',
			state, reason, count(*), count(segments), 0, max(at) FROM given GROUP BY 1, 2, 7, 8`
}

// InsertCounts adds to the counts of closed notices alone. The query gives period, state, reason and notices.
func InsertCounts(query string) string {
	return `INSERT INTO sendonce.total_change SELECT period::timestamptz, '-infinity', 'default', 'default', '', '', state, reason, notices, 0, 0, period::timestamptz
		FROM (` + query + `) AS given (period, state, reason, notices)`
}

// InsertCosts adds to the reports alone. The query gives day, brand, country, route, currency, notices, delivered, undelivered, segments and price.
func InsertCosts(query string) string {
	return `INSERT INTO sendonce.total_change SELECT '-infinity', day::date, brand, route, country, currency, share.state, '', share.notices, share.segments, share.price, '-infinity'
		FROM (` + query + `) AS given (day, brand, country, route, currency, notices, delivered, undelivered, segments, price), LATERAL (VALUES
			('accepted', notices - delivered - undelivered, segments, price), ('delivered', delivered, 0, 0), ('undelivered', undelivered, 0, 0)) AS share (state, notices, segments, price)`
}
