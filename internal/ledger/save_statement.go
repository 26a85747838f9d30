package ledger

import (
	_ "embed"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/postgres"
)

//go:embed save.sql
var saveChanges string

var saveSQL = saveChanges + `, announced AS (` + announceSaved + `)
	SELECT place, version, first_post_at, last_post_at, now() FROM saved`

// queueSaves adds the statement that stores the calls' entries. Once it has committed, call
// the function that it returns, which syncs each saved entry and gives the others ErrStale.
func queueSaves(batch *pgx.Batch, calls []*save) (committed func()) {
	type stamps struct {
		place                    int
		version                  int64
		firstPost, lastPost, now time.Time
	}
	var saved []stamps
	batch.Queue(saveSQL,
		column(calls, func(e *lifecycle.Entry) string { return e.ID }),
		column(calls, func(e *lifecycle.Entry) int64 { return e.Version }),
		column(calls, func(e *lifecycle.Entry) string { return string(e.State) }),
		sparse(calls, func(e *lifecycle.Entry) string { return string(e.Reason) }),
		sparse(calls, func(e *lifecycle.Entry) string { return postgres.Clean(e.Detail) }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.MessageID }),
		column(calls, func(e *lifecycle.Entry) int64 { return e.JobID }),
		column(calls, func(e *lifecycle.Entry) string { return e.Gateway }),
		column(calls, func(e *lifecycle.Entry) string { return e.Account }),
		column(calls, func(e *lifecycle.Entry) int32 { return int32(e.Attempts) }),
		column(calls, func(e *lifecycle.Entry) int32 { return int32(e.Spent) }),
		column(calls, func(e *lifecycle.Entry) int32 { return int32(e.Backoffs) }),
		sparse(calls, func(e *lifecycle.Entry) int64 { return int64(e.Current) }),
		sparse(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.Deadline) }),
		column(calls, func(e *lifecycle.Entry) string { return arrayLiteral(e.Doubts) }),
		sparse(calls, func(e *lifecycle.Entry) bool { return e.KeyVoid }),
		column(calls, func(e *lifecycle.Entry) []byte { return e.Twin }),
		column(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.ReadyAt) }),
		sparse(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.DueAt) }),
		column(calls, func(e *lifecycle.Entry) bool { return e.Unsaved.Posting }),
		sparse(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.FirstPost) }),
		sparse(calls, func(e *lifecycle.Entry) pgtype.Timestamptz { return nullable(e.LastPost) }),
		column(calls, func(e *lifecycle.Entry) string { return historyLines(e.Unsaved.Events) }),
		column(calls, func(e *lifecycle.Entry) string { return string(e.Unsaved.WasState) }),
		sparse(calls, func(e *lifecycle.Entry) string { return string(e.Unsaved.WasReason) }),
		sparse(calls, func(e *lifecycle.Entry) string { return postgres.Clean(e.Code) }),
		sparse(calls, func(e *lifecycle.Entry) string { return postgres.Clean(string(e.Fault)) }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.Workspace }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.Sender.From }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.Sender.Service }),
		sparse(calls, func(e *lifecycle.Entry) string { return string(e.Awaiting) }),
		sparse(calls, func(e *lifecycle.Entry) string { return string(e.Absence) }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.ResentAs }),
		sparse(calls, func(e *lifecycle.Entry) bool { return e.Superseded }),
		column(calls, func(e *lifecycle.Entry) string { return e.Route }),
		sparse(calls, rendered(func(e *lifecycle.Entry) string { return e.Text })),
		sparse(calls, rendered(func(e *lifecycle.Entry) string { return e.Mail.Subject })),
		sparse(calls, rendered(func(e *lifecycle.Entry) string { return e.Mail.Body })),
		sparse(calls, func(e *lifecycle.Entry) int16 { return int16(billedSegments(e)) }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.Cost.Price }),
		sparse(calls, func(e *lifecycle.Entry) string { return e.Cost.Currency }),
		sparse(calls, billedCountry),
	).Query(func(rows pgx.Rows) (err error) {
		saved, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (s stamps, err error) {
			err = row.Scan(&s.place, &s.version, postgres.Instant(&s.firstPost), postgres.Instant(&s.lastPost), &s.now)
			return s, err
		})
		return err
	})
	queueRefusals(batch, calls)
	return func() {
		for _, call := range calls {
			call.err = ErrStale
		}
		for _, s := range saved {
			call := calls[s.place-1]
			call.err = nil
			call.entry.Version, call.entry.FirstPost, call.entry.LastPost = s.version, s.firstPost, s.lastPost
			call.entry.Synced(s.now)
		}
	}
}

func column[Value any](calls []*save, value func(*lifecycle.Entry) Value) pgtype.FlatArray[Value] {
	values := make([]Value, len(calls))
	for i, call := range calls {
		values[i] = value(call.entry)
	}
	return values
}

// sparse is column for a value that most rows lack. If all do, it sends NULL in place of the array.
func sparse[Value comparable](calls []*save, value func(*lifecycle.Entry) Value) pgtype.FlatArray[Value] {
	var values []Value
	var none Value
	for i, call := range calls {
		if v := value(call.entry); v != none {
			if values == nil {
				values = make([]Value, len(calls))
			}
			values[i] = v
		}
	}
	return values
}

// rendered sends a wording only with the change that made it.
func rendered(wording func(*lifecycle.Entry) string) func(*lifecycle.Entry) string {
	return func(e *lifecycle.Entry) string {
		if !e.Unsaved.Rendered {
			return ""
		}
		return postgres.Clean(wording(e))
	}
}

// A message's size and country are stored with it, because its share of the bill outlives its text and number.
func billedSegments(e *lifecycle.Entry) int {
	if e.MessageID == "" {
		return 0
	}
	return segmentsOf(e)
}

func billedCountry(e *lifecycle.Entry) string {
	if e.MessageID == "" {
		return ""
	}
	return policy.Country(e.To)
}

func nullable(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// arrayLiteral is needed because unnest would flatten an array of arrays.
func arrayLiteral(ids []lifecycle.AttemptID) string {
	parts := make([]string, len(ids))
	for i, id := range ids {
		parts[i] = strconv.FormatInt(int64(id), 10)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
