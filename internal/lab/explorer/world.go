package explorer

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// troubles is a set of kinds of thing that need not happen.
type troubles uint

const (
	posts     troubles = 1 << iota // A post is lost, late, held or refused, or the log lags.
	carriers                       // A message is dropped or undelivered, or arrives after all.
	processes                      // A worker crashes or freezes, River runs a job twice, or two days pass.
	operators                      // An operator opens a page, and acts on it at any later time.
	wishes                         // An opt-out, a START, an erasure or a withdrawal.
	rollbacks                      // The database goes back to a backup.
)

// scene is the settings, and the bound of a search.
type scene struct {
	// With shopify, a template words the first notice, and its tracking comes at any time.
	keyed, email, shopify bool
	// Each of these adds a second notice: with the same words, later about the same parcel, or urgent and past a limit of one, the phone's or the brand's.
	twins, parcel, limited, daily bool
	autoResends                   int
	allowed                       troubles
	most                          int32
	without                       guard
}

const (
	number, otherNumber = "+12025550142", "+12025550143"
	words, otherWords   = "Your order has shipped.", "Your order ships tomorrow."
	address             = "ann@customer.example"

	workers      = 2
	longestChain = 3 // An operator adds to no chain of this length.

	// A step takes a moment, so that what happened has an order. Only a tick passes any deadline.
	moment      = 2 * time.Second
	settle      = 30 * time.Minute
	tick        = settle + time.Minute
	keyLifetime = 80 * time.Minute
	expireAfter = 48 * time.Hour
)

// world is one state. A step changes a copy, which shares the entries, so those are replaced and never changed.
type world struct {
	*scene
	timing *lifecycle.Timing
	now    time.Time
	spent  int32
	visit  int32

	database
	backup   *database
	standing lifecycle.Standing
	words    []optout.Word // About number. The catch-up reads replies again, so a rollback keeps them.
	mirror   mirror

	jobs     []job
	lookup   *lookup
	page     *page
	attempts lifecycle.AttemptID

	messages []message
	// late are the posts that have timed out, and that the gateway has yet to act on.
	late    []message
	lagging bool

	// risked is set once a person or a carrier has said something that may have the customer told twice.
	risked  bool
	failure string
}

// message is what the gateway or the mail server really made of a post.
type message struct {
	author string
	content
	mail bool
	at   time.Time
	// fate is empty until the carrier has decided. dropped is a failure that was our own fault.
	fate             notice.State
	dropped, keyVoid bool
}

type content struct{ to, text string }

func newWorld(in scene) *world {
	w := &world{scene: &in, now: time.Now().Truncate(time.Second), timing: &lifecycle.Timing{
		Attempts: 2, AttemptTimeout: 5 * time.Minute, ReconcileEvery: 5 * time.Minute, Settle: settle, ExpireAfter: expireAfter, AutoResends: in.autoResends,
	}}
	if !w.has(settleTime) {
		w.timing.Settle = 0
	}
	if in.limited {
		w.timing.CustomerLimit = 1
	}
	for i, id := range w.originals() {
		e := &lifecycle.Entry{
			ID: id, To: number, Text: words, Brand: lifecycle.Default, Route: lifecycle.Default, Channel: notice.SMS,
			State: notice.Pending, CreatedAt: w.now, FreshFrom: w.now, ReadyAt: w.now, Timing: w.timing,
		}
		if in.email {
			e.Email = address
		}
		if in.parcel {
			// The later one is not due at first, so that either may be posted before the other.
			e.Parcel, e.ReadyAt = "parcel", w.now.Add(time.Duration(i)*settle/2)
		}
		if i > 0 && !in.twins {
			e.Text, e.Urgent = "Your order is at your door.", in.limited || in.daily
		}
		if i == 0 && in.shopify {
			e.Template, e.Data = "shipped", untracked
		}
		w.rows = append(w.rows, row{Entry: e, meant: content{e.To, e.Text}})
	}
	return w
}

func (w *world) originals() []string {
	if w.twins || w.parcel || w.limited || w.daily {
		return []string{"a", "b"}
	}
	return []string{"a"}
}

// contract is what lifecycle is told of the gateway.
func (w *world) contract() gateway.Contract {
	contract := gateway.Contract{Name: "gateway", Account: "ours"}
	if !w.has(onlyLookUp) || !w.has(keyOutlives) {
		contract.KeyLifetime = expireAfter
	} else if w.keyed {
		contract.KeyLifetime = keyLifetime
	}
	return contract
}

func (w *world) after(s step) *world {
	next := *w
	next.rows, next.jobs, next.messages, next.late = slices.Clone(w.rows), slices.Clone(w.jobs), slices.Clone(w.messages), slices.Clone(w.late)
	if s.trouble != 0 {
		next.spent++
	}
	next.pass(moment)
	s.do(&next)
	return &next
}

// identity holds all that bears on what can happen next. Times count only by the deadlines that
// they have passed, and attempts' ids only by which of them are equal.
type identity []byte

func (k identity) text(texts ...string) identity {
	for _, text := range texts {
		k = append(append(k, text...), 0)
	}
	return k
}

func (k identity) flags(flags ...bool) identity {
	for _, flag := range flags {
		if k = append(k, 0); flag {
			k[len(k)-1] = 1
		}
	}
	return k
}

func (k identity) counts(counts ...int) identity {
	for _, count := range counts {
		k = append(k, byte(count))
	}
	return k
}

// keyAge is in ticks, up to the first at which the gateway has forgotten a key.
func (w *world) keyAge(at time.Time) int {
	if w.contract().KeyLifetime == 0 || at.IsZero() {
		return 0
	}
	return int(min(w.now.Sub(at)/tick, keyLifetime/tick+1))
}

// entry is the part of a state's identity that the ledger stores. Postgres must agree with it.
func (w *world) entry(k identity, e *lifecycle.Entry) identity {
	k = k.text(e.ID, e.To, e.Text, e.Email, string(e.Channel), string(e.State), string(e.Reason), string(e.Fault), e.MessageID, string(e.Absence), e.ResentAs).
		flags(e.Superseded, e.Unwanted, w.now.After(e.Expiry()), e.State == notice.Pending && e.ReadyAt.After(w.now)).counts(e.AutoResend)
	if e.State.InDoubt() {
		k = k.flags(e.KeyVoid, w.now.Before(e.Deadline), w.now.Before(e.SettlesAt()), e.State == notice.Sending && w.now.Before(e.DueAt), e.Current == 0, e.Doubt()%2 == 0).
			counts(len(e.Doubts), slices.Index(e.Doubts, e.Current), e.Spent, w.keyAge(e.FirstPost))
	}
	return k
}

func (w *world) identify(k identity) identity {
	k = k.flags(w.lagging, w.risked, w.backup != nil, w.lookup != nil, w.page != nil).text(string(w.standing.Halt)).
		counts(len(w.jobs), len(w.messages), len(w.late), len(w.words), len(w.standing.Gaps))
	for _, db := range []*database{&w.database, w.backup} {
		if db == nil {
			continue
		}
		k = k.flags(db.suspended, db.withdrawnAt.IsZero()).counts(len(db.rows), len(db.counts))
		for _, c := range db.counts {
			k = k.text(c.id).counts(int(c.Nth)).flags(w.now.Sub(c.At) < lifecycle.LimitWindow)
		}
		for _, r := range db.rows {
			k = w.entry(k, r.Entry).text(r.meant.to, r.meant.text).flags(r.knowing, r.byHand, r.byHand && r.CreatedAt.After(db.withdrawnAt), r.byReply, r.LookedUp > 0).
				flags(r.awaitsPerson(), w.daily && w.countsToday(r.Entry), w.shopify && r.Attempts > 0)
			for _, word := range w.words {
				k = k.flags(r.Reason == notice.OptedOut && word.At.After(r.ClosedAt))
			}
			for _, gap := range w.standing.Gaps {
				k = k.flags(gap.EndedAt.IsZero() || r.CreatedAt.After(gap.EndedAt), w.now.Sub(gap.NoticedAt) < tick)
			}
		}
	}
	for _, word := range w.words {
		k = k.text(string(word.Source)).flags(word.Stops)
	}
	for _, m := range slices.Concat(w.messages, w.late) {
		k = k.text(m.author, m.to, m.text, string(m.fate)).flags(m.mail, m.dropped, m.keyVoid, w.daily && w.now.Sub(m.at) < day).counts(w.keyAge(m.at))
	}
	for _, j := range w.jobs {
		k = k.text(j.read.ID, j.receipt.MessageID, string(j.receipt.State)).counts(int(j.phase), len(j.read.Customer.Counted)).flags(j.attempt.Posts, j.stale)
		if j.failure != nil {
			k = k.text(j.failure.Detail)
		}
		if r := w.row(j.read.ID); r != nil {
			k = k.flags(r.Current == j.attempt.ID).counts(slices.Index(r.Doubts, j.attempt.ID), slices.Index(r.Doubts, j.attempt.Doubt))
		}
	}
	if l := w.lookup; l != nil {
		k = k.text(l.read.ID, l.found.MessageID, string(l.found.State)).flags(l.searched, l.controlled, l.mayRepost, l.read.Settled())
		if r := w.row(l.read.ID); r != nil {
			k = k.flags(slices.Equal(r.Doubts, l.read.Doubts), slices.Contains(r.Doubts, l.read.Doubt()))
		}
	}
	if p := w.page; p != nil {
		k = k.text(p.id, string(p.facts), p.action).flags(p.told)
	}
	return k
}
