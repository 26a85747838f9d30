package explorer

import (
	"errors"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// database is what a backup holds. Its rows are in the order of their chains.
type database struct {
	rows        []row
	suspended   bool
	counts      []count
	withdrawnAt time.Time
}

func (d database) copy() *database {
	d.rows = slices.Clone(d.rows)
	return &d
}

// row is a stored notice, with what the judge knows of it and erasure does not reach.
type row struct {
	*lifecycle.Entry
	meant content
	// byHand is set if an operator asked for it, and knowing if their page showed the customer as told.
	byHand, knowing bool
	// byReply is set if the customer's own STOP stood when it closed.
	byReply bool
}

func (r row) awaitsPerson() bool {
	return r.State == notice.Unconfirmed && r.Awaiting == lifecycle.AwaitOperator
}

// mirror is a real ledger that is given every write too. Each method holds the result against the stand-in's.
type mirror interface {
	setClock(now time.Time)
	load(id string) *lifecycle.Entry
	save(read *lifecycle.Entry, change func(*lifecycle.Entry) error, want error)
	change(id string, change func(*lifecycle.Entry) error, want error)
	changeChain(id string, change func(*lifecycle.Chain, *lifecycle.Entry) error, want error)
	hear(word optout.Word)
	forget(number string)
	withdraw()
}

func (w *world) pass(d time.Duration) {
	if w.now = w.now.Add(d); w.mirror != nil {
		w.mirror.setClock(w.now)
	}
}

func (w *world) row(id string) *row {
	if i := slices.IndexFunc(w.rows, func(r row) bool { return r.ID == id }); i >= 0 {
		return &w.rows[i]
	}
	return nil
}

func (w *world) read(id string) *lifecycle.Entry {
	e := *w.row(id).Entry
	if e.OptOuts = (optout.Standing{}); e.To == number && len(w.words) > 0 && w.has(optOuts) {
		e.OptOuts = optout.History{Words: w.words}.Standing(e.To, e.Brand)
	}
	w.meet(&e)
	e.Face(w.standing)
	e.Synced(w.now)
	return &e
}

func (w *world) chain(id string) *lifecycle.Chain {
	chain := &lifecycle.Chain{Suspended: w.suspended}
	for _, r := range w.rows {
		if lifecycle.OriginalID(r.ID) == lifecycle.OriginalID(id) {
			chain.Notices = append(chain.Notices, w.read(r.ID))
		}
	}
	return chain
}

func (w *world) twinInDoubt(e *lifecycle.Entry) bool {
	return w.has(twinIndex) && slices.ContainsFunc(w.rows, func(r row) bool {
		return r.ID != e.ID && r.State.InDoubt() && slices.Equal(r.Twin, e.TwinDigest())
	})
}

func (w *world) owner(messageID string) *row {
	if i := slices.IndexFunc(w.rows, func(r row) bool { return r.MessageID == messageID }); i >= 0 {
		return &w.rows[i]
	}
	return nil
}

// apply is the ledger's ChangeChain, with its constraints.
func (w *world) apply(id string, change func(*lifecycle.Chain, *lifecycle.Entry) error) error {
	if w.row(id) == nil {
		return ledger.ErrNotFound
	}
	chain := w.chain(id)
	e := chain.Find(id)
	if err := change(chain, e); err != nil {
		return err
	}
	if e.Unsaved.Was.State == notice.Pending && e.State == notice.Sending && w.twinInDoubt(e) {
		return ledger.ErrTwinInDoubt
	}
	if w.countTaken(e) {
		return ledger.ErrStale
	}
	if owner := w.owner(e.MessageID); e.MessageID != "" && owner != nil && owner.ID != id && w.has(oneOwner) {
		return lifecycle.ErrMessageTaken
	}
	if w.has(lateReceipt) || !wentOut(e) {
		chain.Follow(e)
	}
	for _, e := range chain.Notices {
		if e == chain.Added {
			e.CreatedAt = w.now
			at := slices.IndexFunc(w.rows, func(r row) bool { return r.ID == e.ResendOf })
			w.rows = slices.Insert(w.rows, at+1, row{Entry: e, meant: content{e.To, e.Text}, knowing: w.rows[at].knowing})
		} else if e.Unsaved.Any {
			w.store(e)
		}
	}
	return nil
}

func (w *world) store(e *lifecycle.Entry) {
	r := w.row(e.ID)
	w.require(e.State == r.State || lifecycle.MayFollow(r.State, e.State) || e.Doubt()%2 == 0 && e.State == notice.Unconfirmed, onlyForward)
	if e.State.Closed() && !r.State.Closed() {
		r.byReply = e.Reason == notice.OptedOut && w.stoppedBy(optout.ByReply)
	}
	w.suspended = w.suspended || e.Unsaved.Incident == lifecycle.Overturned && !e.ByEmail() && e.Account != ""
	w.storeCount(e)
	e.Saved(e.Version+1, w.now)
	r.Entry = e
	w.outdate(e.ID)
}

// outdate stands for a new version, which fails a worker that has read the notice and not yet begun.
func (w *world) outdate(id string) {
	for i, j := range w.jobs {
		w.jobs[i].stale = j.stale || j.phase == hasRead && j.read.ID == id
	}
}

// try changes one notice, unless lifecycle or a constraint refuses that. A refusal is no failure.
func (w *world) try(id string, change func(*lifecycle.Entry) error) error {
	err := w.apply(id, func(_ *lifecycle.Chain, e *lifecycle.Entry) error { return change(e) })
	if w.mirror != nil {
		w.mirror.change(id, change, err)
	}
	return err
}

func (w *world) change(id string, change func(*lifecycle.Entry)) {
	err := w.try(id, func(e *lifecycle.Entry) error { change(e); return nil })
	w.require(err == nil || errors.Is(err, ledger.ErrNotFound), "the ledger refuses a change that nothing should refuse")
}

// databaseSteps roll back once, to a new timeline, and catch up.
func (w *world) databaseSteps() []step {
	switch {
	case w.backup != nil:
		return []step{{"the database goes back to the backup", 0, func(w *world) {
			w.database, w.backup = *w.backup.copy(), nil
			w.standing = lifecycle.Standing{Era: "restored", Halt: notice.WaitCatchingUp, Gaps: []lifecycle.Gap{{ID: 1, NoticedAt: w.now}}}
			// A write that was decided in another era is refused.
			w.jobs, w.lookup = slices.DeleteFunc(w.jobs, func(j job) bool { return j.phase == hasRead }), nil
		}}}
	case !w.rolledBack():
		return []step{{"a backup is taken", rollbacks, func(w *world) { w.backup = w.copy() }}}
	case w.standing.Halt == "" || w.lagging || w.has(catchUpWait) && w.now.Sub(w.standing.Gaps[0].NoticedAt) < tick:
		return nil
	}
	return []step{{"the catch-up ends", 0, func(w *world) {
		gap := w.standing.Gaps[0]
		if gap.Until, gap.EndedAt = w.now, w.now; w.has(mailInGap) {
			gap.Forgot = "timeline"
		}
		if w.standing.Halt, w.standing.Gaps = "", nil; w.has(gapLookup) {
			w.standing.Gaps = []lifecycle.Gap{gap}
		}
	}}}
}

func (w *world) rolledBack() bool { return w.standing.Era != "" }
