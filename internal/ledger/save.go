package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// lockPatience is how long a change waits for a row that another transaction has locked.
// It waits in Go, so that it holds up neither a connection nor the others in its batch.
const lockPatience = 2 * time.Second

// save is one change on its way to the database.
type save struct {
	entry *lifecycle.Entry
	err   error

	version int64
	// stock and lines are its history. It has one or the other.
	stock []byte
	lines string

	// won is set once the guard has passed. The change is then stored, if its transaction commits.
	won bool
	// written is set if the guard's own statement has written the notice's state.
	written bool
	// hadStock is the stock lines that were stored before it.
	hadStock []byte
	// jobCanceled is what the stored row says of a cancel in River UI, which changes no version.
	jobCanceled bool
}

func newSave(entry *lifecycle.Entry) *save {
	s := &save{entry: entry, version: entry.NextVersion()}
	s.stock, s.lines = encodeHistory(entry.Unsaved.Events)
	return s
}

// begins reports whether the change puts a pending notice in doubt.
func (s *save) begins() bool {
	return s.entry.Unsaved.Was.State == notice.Pending && s.entry.State == notice.Sending
}

// Save commits what has changed in entry, or returns ErrStale if another writer came first.
// After any error but ErrStale, ErrLocked, ErrTwinInDoubt or ErrMessageTaken, the change may have committed.
func (l *Ledger) Save(ctx context.Context, entry *lifecycle.Entry) error {
	if !entry.Unsaved.Any {
		return nil
	}
	posting := entry.Unsaved.Posting
	err := whileLocked(func() error {
		call := newSave(entry)
		if err := l.saves.do(ctx, call); err != nil {
			return err
		}
		if !errors.Is(call.err, ErrStale) {
			return call.err
		}
		return l.whyPassedOver(ctx, call)
	})
	if err == nil && posting {
		l.posted.remember(entry)
	}
	return err
}

// whyPassedOver tells apart the notices that a guard leaves out: a changed one, a locked one, and the twin of one in doubt.
func (l *Ledger) whyPassedOver(ctx context.Context, call *save) error {
	entry := call.entry
	stored, err := l.Load(ctx, entry.ID)
	// An opt-out cannot give a locked row a new version, and must still stop the post that waits for it.
	if err != nil || stored.Version != entry.Version || stored.Era != entry.Era || entry.Unsaved.Posting && entry.Traits().ToPhone && !stored.OptOuts.Allows(entry.Poster()) {
		return cmp.Or(err, ErrStale)
	}
	if counted := entry.Unsaved.Counted; counted != nil && slices.ContainsFunc(stored.Customer.Counted, func(c lifecycle.Counted) bool { return c.Nth == counted.Nth }) {
		return ErrStale
	}
	if call.begins() {
		if _, inDoubt, err := l.TwinDoubtAge(ctx, entry); err != nil || inDoubt {
			return cmp.Or(err, ErrTwinInDoubt)
		}
	}
	return ErrLocked
}

// whileLocked repeats write for as long as it returns ErrLocked, up to lockPatience.
func whileLocked(write func() error) error {
	giveUp := time.Now().Add(lockPatience)
	for pause := 2 * time.Millisecond; ; pause = backoff.Next(pause, 0, 100*time.Millisecond) {
		if err := write(); !errors.Is(err, ErrLocked) || time.Now().After(giveUp) {
			return err
		}
		time.Sleep(pause)
	}
}

// saveAll tries the short statements first. They take no lock beforehand, so if they meet one, the batch goes the general way.
func (l *Ledger) saveAll(ctx context.Context, calls []*save) {
	sortBySeq(calls)
	if err := l.commit(ctx, calls, true); refusedRow(err) != nil {
		l.saveCarefully(ctx, calls)
	}
}

// sortBySeq keeps replicas from deadlocking, as they then write rows in the same order.
func sortBySeq(calls []*save) {
	slices.SortStableFunc(calls, func(a, b *save) int { return cmp.Compare(a.entry.Seq, b.entry.Seq) })
}

func (l *Ledger) saveCarefully(ctx context.Context, calls []*save) {
	switch refusal := refusedRow(l.commit(ctx, calls, false)); {
	case refusal == nil:
	case len(calls) == 1:
		calls[0].err = refusal
	default:
		// One row has undone the transaction for all. Halving finds it.
		l.saveCarefully(ctx, calls[:len(calls)/2])
		l.saveCarefully(ctx, calls[len(calls)/2:])
	}
}

// commit stores the calls in one transaction, and gives each its result.
func (l *Ledger) commit(ctx context.Context, calls []*save, short bool) error {
	err := l.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		guards, effects := &pgx.Batch{}, &pgx.Batch{}
		guards.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		w := newWriting(guards, calls, short)
		err := conn.SendBatch(ctx, guards).Close()
		if err == nil && slices.ContainsFunc(calls, w.outdated) {
			err = ErrStale
		}
		if err == nil {
			w.queueEffects(effects)
			effects.Queue(`COMMIT`)
			err = conn.SendBatch(ctx, effects).Close()
		}
		if err != nil {
			_, _ = conn.Exec(ctx, `ROLLBACK`) // The pool closes a connection that is left in a transaction.
			return err
		}
		w.committed()
		return nil
	})
	for i := 0; err != nil && i < len(calls); i++ {
		calls[i].err = err
	}
	return err
}

// writing is the two round trips of a transaction that stores changes. The first holds each against the version that it
// was decided on. The second writes the effects of those that have won.
type writing struct {
	calls    []*save
	now      time.Time
	era      string
	webhooks bool
}

// The idle timeout frees the rows of a replica that freezes between the round trips.
// The statement ends with its lock timeout, because one with a parameter would be planned again for each batch.
const writingSQL = `SELECT now(), (SELECT sendonce.run() || ' ' || turn FROM sendonce.home), EXISTS (SELECT FROM sendonce.feature WHERE name = '` + string(installation.FeatureWebhooks) + `'),
	concat(set_config('idle_in_transaction_session_timeout', '10s', true), ` + postgres.DurableSetting + `, ` + postgres.PlanByKey + `, `

func newWriting(guards *pgx.Batch, calls []*save, short bool) *writing {
	w := &writing{calls: calls}
	// The longer wait is for an open transaction that has written the same unique value.
	opening := writingSQL + `set_config('lock_timeout', '1s', true))`
	if short {
		opening = writingSQL + `set_config('lock_timeout', '20ms', true))`
	}
	guards.Queue(opening).QueryRow(func(row pgx.Row) error { return row.Scan(&w.now, &w.era, &w.webhooks, nil) })

	var begins, accepts, advances, others []*save
	seqs, twins, customers := make(map[int64]bool, len(calls)), map[string]bool{}, map[int64]bool{}
	for _, call := range calls {
		call.won, call.written = false, false
		// Of two changes to one notice, or posts of two twins or to one customer, the second would lose. It is passed over here, so that it fails no statement.
		if seqs[call.entry.Seq] || call.begins() && twins[string(call.entry.Twin)] || call.entry.Unsaved.Counted != nil && customers[call.entry.Customer.Key] {
			continue
		}
		if seqs[call.entry.Seq] = true; call.begins() {
			twins[string(call.entry.Twin)], customers[call.entry.Customer.Key] = true, true
		}
		switch {
		case !short || call.lines != "":
			others = append(others, call)
		case call.begins():
			begins = append(begins, call)
		case call.accepts():
			accepts = append(accepts, call)
		case call.advances():
			advances = append(advances, call)
		default:
			others = append(others, call)
		}
	}
	queueAdvances(guards, advances)
	queueAccepts(guards, accepts)
	queueBegins(guards, begins)
	queueClaims(guards, others)
	return w
}

// outdated reports whether the change was decided before a rollback or a halt. Its version may then be another notice's.
func (w *writing) outdated(call *save) bool { return call.entry.Era != w.era }

// committed syncs each entry that was stored, and gives the others ErrStale.
func (w *writing) committed() {
	for _, call := range w.calls {
		if call.err = ErrStale; call.won {
			call.err = nil
			call.entry.Saved(call.version, w.now)
		}
	}
}

// refusedRow returns what one row did wrong, if that is why the transaction rolled back.
func refusedRow(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return nil
	case failure.ConstraintName == "doubt_pkey":
		return ErrTwinInDoubt
	case failure.ConstraintName == "counted_pkey":
		return ErrStale
	case failure.ConstraintName == "one_notice_per_message":
		return lifecycle.ErrMessageTaken
	case pgerrcode.IsIntegrityConstraintViolation(failure.Code), pgerrcode.IsDataException(failure.Code),
		pgerrcode.IsProgramLimitExceeded(failure.Code), pgerrcode.IsPLpgSQLError(failure.Code),
		failure.Code == pgerrcode.DeadlockDetected, failure.Code == pgerrcode.LockNotAvailable:
		return err
	}
	return nil
}

// TwinDoubtAge says for how long a twin of e has been in doubt, if one is.
func (l *Ledger) TwinDoubtAge(ctx context.Context, e *lifecycle.Entry) (age time.Duration, inDoubt bool, err error) {
	err = l.pool.QueryRow(ctx, `SELECT now() - first_post_at FROM sendonce.doubt WHERE twin = $1`, e.TwinDigest()).Scan(&age)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return age, err == nil, err
}
