package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// lockPatience is how long a change waits for a row that another transaction has locked.
// It waits in Go, so that it holds up neither a connection nor the others in its batch.
const lockPatience = 2 * time.Second

type save struct {
	entry *lifecycle.Entry
	err   error
}

// Save commits what has changed in entry, or returns ErrStale if another writer came first.
// After any error but ErrStale, ErrLocked, ErrTwinInDoubt or ErrMessageTaken, the change may have committed.
func (l *Ledger) Save(ctx context.Context, entry *lifecycle.Entry) error {
	if !entry.Unsaved.Any {
		return nil
	}
	posting := entry.Unsaved.Posting
	err := whileLocked(func() error {
		call := &save{entry: entry}
		if err := l.saves.do(ctx, call); err != nil {
			return err
		}
		if !errors.Is(call.err, ErrStale) {
			return call.err
		}
		return l.whyPassedOver(ctx, entry)
	})
	if err == nil && posting {
		l.posted.remember(entry)
	}
	return err
}

// whyPassedOver tells apart the rows that the statement leaves out: a changed one, a locked one, and the twin of a notice in doubt.
func (l *Ledger) whyPassedOver(ctx context.Context, entry *lifecycle.Entry) error {
	stored, err := l.Load(ctx, entry.ID)
	// An opt-out cannot give a locked row a new version, and must still stop the post that waits for it.
	if err != nil || stored.Version != entry.Version || entry.Unsaved.Posting && !entry.ByEmail && !stored.OptOuts.Allows(entry.Poster()) {
		return cmp.Or(err, ErrStale)
	}
	if entry.Unsaved.WasState == notice.Pending && entry.State == notice.Sending && !entry.ByEmail {
		if _, inDoubt, err := l.TwinDoubtAge(ctx, entry); err != nil || inDoubt {
			return cmp.Or(err, ErrTwinInDoubt)
		}
	}
	return ErrLocked
}

// whileLocked repeats write for as long as it returns ErrLocked, up to lockPatience.
func whileLocked(write func() error) error {
	giveUp := time.Now().Add(lockPatience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := write(); !errors.Is(err, ErrLocked) || time.Now().After(giveUp) {
			return err
		}
		time.Sleep(pause)
	}
}

func (l *Ledger) saveAll(ctx context.Context, calls []*save) {
	// Replicas that write unique values in the same order do not deadlock.
	slices.SortFunc(calls, func(a, b *save) int { return strings.Compare(a.entry.ID, b.entry.ID) })
	batch := durably()
	batch.Queue(ByKey)
	committed := queueSaves(batch, calls)
	err := l.send(ctx, batch)
	if err == nil {
		committed()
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
		return lifecycle.ErrMessageTaken
	case pgerrcode.IsIntegrityConstraintViolation(failure.Code), pgerrcode.IsDataException(failure.Code),
		pgerrcode.IsProgramLimitExceeded(failure.Code), pgerrcode.IsPLpgSQLError(failure.Code),
		failure.Code == pgerrcode.DeadlockDetected, failure.Code == pgerrcode.LockNotAvailable:
		return err
	}
	return nil
}
