package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// Nearly every notice begins, is accepted, and is then delivered and priced. Each of those steps has a short statement that guards
// and writes at once. They are only quicker: save_general.go would store the same rows.
//
// Unnesting in the select list streams the arrays. In FROM, each would be copied first. A join by "= ANY" can only probe the index,
// so a plan that was made while a table was empty never scans it once it has filled.

// The unique key would refuse a twin too, but only after waiting for any transaction that has changed the other.
const beginSQL = `WITH begun AS (
		UPDATE sendonce.open o SET version = o.version + 1, state = 'sending', reason = '', detail = NULL, code = NULL, fault = NULL,
			attempts = o.attempts + 1, job_id = c.job_id, poster = c.poster, twin = c.twin, stock_lines = o.stock_lines || c.stock
		FROM (SELECT unnest($1::bigint[]) AS seq, unnest($2::bigint[]) AS version, unnest($3::bytea[]) AS stock, unnest($4::bigint[]) AS job_id, unnest($5::bigint[]) AS poster,
			unnest($6::bytea[]) AS twin, unnest($7::bigint[]) AS attempt, unnest($8::timestamptz[]) AS deadline, unnest($9::timestamptz[]) AS due_at) c
		WHERE o.seq = ANY(ARRAY[c.seq]) AND o.version = c.version AND NOT EXISTS (SELECT FROM sendonce.doubt WHERE twin = c.twin OFFSET 0)
		RETURNING c.seq, c.twin, c.attempt, c.deadline, c.due_at
	), doubted AS (
		INSERT INTO sendonce.doubt (seq, twin, attempt, doubts, deadline, due_at, spent, first_post_at, last_post_at)
		SELECT seq, twin, attempt, ARRAY[attempt], deadline, due_at, 1, now(), now() FROM begun
	) SELECT array_agg(seq) FROM begun`

func queueBegins(batch *pgx.Batch, calls []*save) {
	queueShort(batch, beginSQL, calls,
		column(calls, func(e *lifecycle.Entry) int64 { return e.JobID }),
		column(calls, func(e *lifecycle.Entry) int64 { return posterOf(e).ID }),
		column(calls, func(e *lifecycle.Entry) []byte { return e.Twin }),
		column(calls, func(e *lifecycle.Entry) int64 { return int64(e.Current) }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.Deadline) }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.DueAt) }))
}

// accepts reports whether the change is a plain first receipt for an attempt.
func (s *save) accepts() bool {
	e := s.entry
	return e.Unsaved.Was.State == notice.Sending && e.Unsaved.Was.Route == e.Route && isTold(e.State) && e.Cost.Price == "" && !e.Unwanted && !e.Erased()
}

func isTold(state notice.State) bool { return state == notice.Accepted || state == notice.Delivered }

const acceptSQL = `WITH gone AS (
		DELETE FROM sendonce.open o USING (
			SELECT unnest($1::bigint[]) AS seq, unnest($2::bigint[]) AS version, unnest($3::bytea[]) AS stock, unnest($4::bigint[]) AS next_version, unnest($5::text[]) AS state,
				unnest($6::text[]) AS message_id, unnest($7::smallint[]) AS segments, unnest($8::text[]) AS country, unnest($9::text[]) AS listed_as,
				unnest($10::timestamptz[]) AS closed_at, unnest($11::timestamptz[]) AS first_post_at, unnest($12::timestamptz[]) AS last_post_at) c
		WHERE o.seq = ANY(ARRAY[c.seq]) AND o.version = c.version
		RETURNING c.*, o.job_id, o.poster, o.attempts, o.job_canceled, o.twin, o.stock_lines
	), settled AS (
		DELETE FROM sendonce.doubt d USING gone WHERE d.twin = ANY(ARRAY[gone.twin])
	), closed AS (
		INSERT INTO sendonce.outcome (seq, version, job_id, closed_at, first_post_at, last_post_at, poster, attempts, segments, unwanted, state, stock_lines, message_id, country, listed_as)
		SELECT seq, next_version, job_id, closed_at, first_post_at, last_post_at, poster, attempts, nullif(segments, 0), job_canceled, state, stock_lines || stock,
			message_id, country, nullif(listed_as, '') FROM gone
	) SELECT array_agg(seq) FROM gone`

func queueAccepts(batch *pgx.Batch, calls []*save) {
	queueShort(batch, acceptSQL, calls, nextVersions(calls),
		column(calls, func(e *lifecycle.Entry) string { return string(e.State) }),
		column(calls, func(e *lifecycle.Entry) string { return e.MessageID }),
		column(calls, func(e *lifecycle.Entry) int16 { return int16(e.Cost.Segments) }),
		column(calls, func(e *lifecycle.Entry) string { return e.Cost.Country }),
		column(calls, func(e *lifecycle.Entry) string { return string(listedAs(e.AsStored())) }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.ClosedAt) }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.FirstPost) }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.LastPost) }))
}

// advances reports whether the change is only a delivery, a price or a poll.
func (s *save) advances() bool {
	e, was := s.entry, s.entry.Unsaved.Was
	return isTold(was.State) && isTold(e.State) && listedAs(was) == listedAs(e.AsStored())
}

const advanceSQL = `WITH advanced AS (
		UPDATE sendonce.outcome o SET version = c.next_version, state = c.state, stock_lines = o.stock_lines || c.stock,
			segments = nullif(c.segments, 0), price = nullif(c.price, '')::numeric, currency = nullif(c.currency, '')
		FROM (SELECT unnest($1::bigint[]) AS seq, unnest($2::bigint[]) AS version, unnest($3::bytea[]) AS stock, unnest($4::bigint[]) AS next_version, unnest($5::text[]) AS state,
			unnest($6::smallint[]) AS segments, unnest($7::text[]) AS price, unnest($8::text[]) AS currency) c
		WHERE o.seq = ANY(ARRAY[c.seq]) AND o.version = c.version RETURNING c.seq
	) SELECT array_agg(seq) FROM advanced`

func queueAdvances(batch *pgx.Batch, calls []*save) {
	queueShort(batch, advanceSQL, calls, nextVersions(calls),
		column(calls, func(e *lifecycle.Entry) string { return string(e.State) }),
		column(calls, func(e *lifecycle.Entry) int16 { return int16(e.Cost.Segments) }),
		column(calls, func(e *lifecycle.Entry) string { return e.Cost.Price }),
		column(calls, func(e *lifecycle.Entry) string { return e.Cost.Currency }))
}

// queueShort adds a statement whose first columns are each notice's seq, version and new stock lines, and which returns the seqs that it wrote.
func queueShort(batch *pgx.Batch, sql string, calls []*save, more ...any) {
	if len(calls) == 0 {
		return
	}
	seqs, versions, stock := make([]int64, len(calls)), make([]int64, len(calls)), make([][]byte, len(calls))
	for i, call := range calls {
		seqs[i], versions[i], stock[i] = call.entry.Seq, call.entry.Version, call.stock
	}
	batch.Queue(sql, append([]any{seqs, versions, pgtype.FlatArray[[]byte](stock)}, more...)...).QueryRow(func(row pgx.Row) error {
		var written []int64
		err := row.Scan(&written)
		for _, seq := range written {
			call := bySeq(calls, seq)
			call.won, call.written = true, true
		}
		return err
	})
}

// bySeq finds a call among those that are in order.
func bySeq(calls []*save, seq int64) *save {
	i, _ := slices.BinarySearchFunc(calls, seq, func(call *save, seq int64) int { return cmp.Compare(call.entry.Seq, seq) })
	return calls[i]
}

func nextVersions(calls []*save) []int64 {
	versions := make([]int64, len(calls))
	for i, call := range calls {
		versions[i] = call.version
	}
	return versions
}

func column[Value any](calls []*save, value func(*lifecycle.Entry) Value) pgtype.FlatArray[Value] {
	values := make([]Value, len(calls))
	for i, call := range calls {
		values[i] = value(call.entry)
	}
	return values
}

func nullable(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }
