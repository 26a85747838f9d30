package explorer

import (
	"slices"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// count is a post that counts towards a customer's limit.
type count struct {
	id       string
	customer int64
	lifecycle.Counted
}

func customerOf(e *lifecycle.Entry) int64 {
	if e.ByEmail() {
		return 0
	}
	return int64(slices.Index([]string{number, otherNumber}, e.To) + 1)
}

// place is the chain's, in the order of arrival.
func place(id string) int64 { return int64(id[0]) }

// meet tells a notice of the others to its customer and about its parcel, as the ledger's read does.
func (w *world) meet(e *lifecycle.Entry) {
	e.Customer, e.Story = lifecycle.Customer{Key: customerOf(e), Chain: place(e.ID)}, lifecycle.Story{}
	for _, c := range w.counts {
		if e.State == notice.Pending && c.customer == e.Customer.Key && w.has(limits) {
			e.Customer.Counted = append(e.Customer.Counted, c.Counted)
		}
	}
	for _, r := range w.rows {
		if e.State == notice.Pending && w.isAhead(r, e) && w.has(order) {
			e.Customer.Ahead++
		}
		if w.parcel && place(r.ID) > place(e.ID) && r.To == e.To && !e.Erased() && r.State != notice.NotSent && w.has(laterNotice) {
			e.Story.Later = append(e.Story.Later, lifecycle.Later{ID: r.ID, State: r.State, Reason: r.Reason, ReadyAt: r.ReadyAt, Attempts: r.Attempts})
		}
	}
	if !w.withdrawnAt.IsZero() && w.has(withdrawal) {
		e.Story.Withdrawal = &lifecycle.Withdrawal{ID: "withdrawal", At: w.withdrawnAt, CreatedAt: w.withdrawnAt}
	}
}

func (w *world) isAhead(r row, of *lifecycle.Entry) bool {
	due := r.State == notice.Pending && !r.ReadyAt.After(w.now) && (r.Reason != notice.Replaced || !w.has(replacedStandsAside))
	return !of.ByEmail() && customerOf(r.Entry) == customerOf(of) && place(r.ID) < place(of.ID) && (due || r.State == notice.Sending)
}

// countTaken reports whether another post has been counted since this one read the counts.
func (w *world) countTaken(e *lifecycle.Entry) bool {
	return e.Unsaved.Counted != nil && w.has(countInCommit) && w.has(limits) &&
		slices.ContainsFunc(w.counts, func(c count) bool { return c.customer == e.Customer.Key && c.Nth == e.Unsaved.Counted.Nth })
}

func (w *world) storeCount(e *lifecycle.Entry) {
	if e.Unsaved.Counted != nil {
		w.counts = append(slices.Clip(w.counts), count{e.ID, e.Customer.Key, *e.Unsaved.Counted})
	} else if e.ProvedUnsent() {
		w.uncount(e.ID)
	}
}

func (w *world) uncount(id string) {
	w.counts = slices.DeleteFunc(slices.Clone(w.counts), func(c count) bool { return c.id == id })
}

// overtaken reports whether the parcel was withdrawn, or a later notice about it may have reached that phone. A person may overrule both.
func (w *world) overtaken(r *row) bool {
	withdrawn := !w.withdrawnAt.IsZero() && (!r.byHand || r.CreatedAt.Before(w.withdrawnAt))
	return withdrawn || w.parcel && !r.byHand && !r.Erased() && slices.ContainsFunc(w.rows, func(later row) bool {
		return place(later.ID) > place(r.ID) && later.To == r.To && (later.MessageID != "" || later.State == notice.Unconfirmed)
	})
}

// judgeTurn judges a pending notice that a worker is about to post. It does so at the read, because no offer waits for a post.
func (w *world) judgeTurn(r *row) {
	w.require(!w.overtaken(r), staleNews)
	w.require(r.Urgent || !slices.ContainsFunc(w.rows, func(earlier row) bool { return earlier.Reason != notice.Replaced && w.isAhead(earlier, r.Entry) }), outOfOrder)
}

// judgeLimit judges a message that is about to be made.
func (w *world) judgeLimit(post message) {
	handled := slices.ContainsFunc(w.rows, func(r row) bool { return r.byHand || r.Erased() })
	w.require(!w.limited || handled || w.risked || !slices.ContainsFunc(w.messages, func(m message) bool {
		return place(m.author) != place(post.author) && m.mail == post.mail && m.to == post.to && w.now.Sub(m.at) < day
	}), tooMany)
}
