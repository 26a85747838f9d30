package ledger

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

//go:embed save.sql
var saveSQL string

type save struct {
	entry  *Entry
	events string
	err    error
}

// Save commits what has changed in entry, or returns ErrStale if another writer came first.
// After any error but ErrStale, ErrTwinInDoubt or ErrMessageTaken, the change may have committed.
func (l *Ledger) Save(ctx context.Context, entry *Entry) error {
	if !entry.changed {
		return nil
	}
	// Details come from outside, and one that Postgres cannot hold must not cost a receipt.
	entry.Detail = clean(entry.Detail)
	call := &save{entry: entry, events: historyLines(entry.events)}
	if err := l.saves.do(ctx, call); err != nil {
		return err
	}
	return call.err
}

func clean(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "?") }

func (l *Ledger) saveAll(ctx context.Context, calls []*save) {
	// Replicas that lock rows in the same order do not deadlock.
	slices.SortFunc(calls, func(a, b *save) int { return strings.Compare(a.entry.ID, b.entry.ID) })
	err := l.saveTogether(ctx, calls)
	if err == nil {
		return
	}
	refusal := refusedRow(err)
	if refusal != nil && len(calls) > 1 {
		// One row has undone the statement for all. Halving finds it.
		l.saveAll(ctx, calls[:len(calls)/2])
		l.saveAll(ctx, calls[len(calls)/2:])
		return
	}
	if refusal != nil {
		err = refusal
	}
	for _, call := range calls {
		call.err = err
	}
}

// refusedRow returns what one row did wrong, if that is why the statement rolled back.
func refusedRow(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return nil
	case failure.ConstraintName == "notice_one_twin_in_doubt":
		return ErrTwinInDoubt
	case failure.ConstraintName == "notice_one_per_message":
		return ErrMessageTaken
	case pgerrcode.IsIntegrityConstraintViolation(failure.Code), pgerrcode.IsDataException(failure.Code),
		pgerrcode.IsProgramLimitExceeded(failure.Code), pgerrcode.IsPLpgSQLError(failure.Code),
		failure.Code == pgerrcode.DeadlockDetected, failure.Code == pgerrcode.LockNotAvailable:
		return err
	}
	return nil
}

func (l *Ledger) saveTogether(ctx context.Context, calls []*save) error {
	type stamps struct {
		place                    int
		firstPost, lastPost, now time.Time
	}
	var saved []stamps
	batch := durably()
	batch.Queue(byKey)
	batch.Queue(saveSQL,
		column(calls, func(s *save) string { return s.entry.ID }),
		column(calls, func(s *save) int64 { return s.entry.version }),
		column(calls, func(s *save) string { return string(s.entry.State) }),
		column(calls, func(s *save) string { return string(s.entry.Reason) }),
		column(calls, func(s *save) string { return s.entry.Detail }),
		column(calls, func(s *save) string { return s.entry.MessageID }),
		column(calls, func(s *save) int64 { return s.entry.JobID }),
		column(calls, func(s *save) string { return s.entry.Gateway }),
		column(calls, func(s *save) string { return s.entry.Account }),
		column(calls, func(s *save) int32 { return int32(s.entry.Attempts) }),
		column(calls, func(s *save) int32 { return int32(s.entry.spent) }),
		column(calls, func(s *save) int32 { return int32(s.entry.tries) }),
		column(calls, func(s *save) int64 { return int64(s.entry.attempt) }),
		column(calls, func(s *save) pgtype.Timestamptz { return nullable(s.entry.deadline) }),
		column(calls, func(s *save) string { return arrayLiteral(s.entry.doubts) }),
		column(calls, func(s *save) bool { return s.entry.keyVoid }),
		column(calls, func(s *save) []byte { return s.entry.twin }),
		column(calls, func(s *save) pgtype.Timestamptz { return nullable(s.entry.readyAt) }),
		column(calls, func(s *save) pgtype.Timestamptz { return nullable(s.entry.dueAt) }),
		column(calls, func(s *save) bool { return s.entry.posting }),
		column(calls, func(s *save) pgtype.Timestamptz { return nullable(s.entry.FirstPost) }),
		column(calls, func(s *save) pgtype.Timestamptz { return nullable(s.entry.LastPost) }),
		column(calls, func(s *save) string { return s.events }),
		column(calls, func(s *save) string { return string(s.entry.wasState) }),
		column(calls, func(s *save) string { return string(s.entry.wasReason) }),
	).Query(func(rows pgx.Rows) (err error) {
		saved, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (s stamps, err error) {
			err = row.Scan(&s.place, instant(&s.firstPost), instant(&s.lastPost), &s.now)
			return s, err
		})
		return err
	})
	if err := l.send(ctx, batch); err != nil {
		return err
	}
	for _, call := range calls {
		call.err = ErrStale
	}
	for _, s := range saved {
		call := calls[s.place-1]
		call.err = nil
		call.entry.version++
		call.entry.FirstPost, call.entry.LastPost = s.firstPost, s.lastPost
		call.entry.synced(s.now)
	}
	return nil
}

func column[Value any](calls []*save, value func(*save) Value) pgtype.FlatArray[Value] {
	values := make([]Value, len(calls))
	for i, call := range calls {
		values[i] = value(call)
	}
	return values
}

func nullable(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// arrayLiteral is needed because unnest would flatten an array of arrays.
func arrayLiteral(ids []AttemptID) string {
	parts := make([]string, len(ids))
	for i, id := range ids {
		parts[i] = strconv.FormatInt(int64(id), 10)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
