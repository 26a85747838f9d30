package explorer

import (
	"slices"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// stoppedBy reports whether an opt-out from that source has come since the last START.
func (w *world) stoppedBy(source optout.Source) (stopped bool) {
	for _, word := range w.words {
		stopped = word.Stops && (stopped || word.Source == source)
	}
	return stopped
}

func (w *world) customerSteps() (steps []step) {
	if w.allowed&wishes == 0 {
		return nil
	}
	say := func(name string, source optout.Source, stops bool) {
		steps = append(steps, step{name, wishes, func(w *world) {
			w.hear(optout.Word{Seq: int64(len(w.words) + 1), Stops: stops, Source: source, Brands: []string{lifecycle.Default}, At: w.now, Said: w.now, Since: w.now})
		}})
	}
	replied, listed := w.stoppedBy(optout.ByReply), w.stoppedBy(optout.ByOperator)
	if !replied {
		say("the customer replies STOP", optout.ByReply, true)
	}
	if !listed {
		say("an operator enters an opt-out", optout.ByOperator, true)
	}
	if replied || listed {
		say("the customer replies START", optout.ByReply, false)
	}
	for _, to := range []string{number, otherNumber} {
		if slices.ContainsFunc(w.rows, func(r row) bool { return r.To == to }) {
			steps = append(steps, step{to + " is forgotten", wishes, func(w *world) { w.forget(to) }})
		}
	}
	return steps
}

func (w *world) hear(word optout.Word) {
	if w.words = append(slices.Clip(w.words), word); w.mirror != nil {
		w.mirror.hear(word)
	}
	for _, r := range w.rows {
		if word.Stops && r.To == number && !r.ByEmail() && w.has(interrupt) {
			w.outdate(r.ID)
		}
	}
}

// forget cancels the notices to a number and those that they were resent from, and erases the ones that need no lookup.
func (w *world) forget(to string) {
	theirs := map[string]bool{}
	for _, r := range slices.Backward(w.rows) {
		theirs[r.ID] = r.To == to || theirs[r.ResentAs]
	}
	for id := range theirs {
		if r := w.row(id); theirs[id] && !r.Erased() && !erasable(r.Entry) {
			_ = w.apply(id, func(_ *lifecycle.Chain, e *lifecycle.Entry) error {
				e.Stop(notice.Canceled, "the customer asked to be forgotten", "operator")
				return nil
			})
		}
	}
	for i, r := range w.rows {
		if e := *r.Entry; theirs[r.ID] && erasable(&e) {
			e.To, e.Text, e.Email, e.Mail = "", "", "", lifecycle.Mail{}
			w.rows[i].Entry = &e
			w.uncount(e.ID)
		}
	}
	if w.mirror != nil {
		w.mirror.forget(to)
	}
}

func erasable(e *lifecycle.Entry) bool {
	return e.State.Closed() || e.State == notice.Unconfirmed && e.ByEmail()
}

// page is an action that an operator is about to confirm, with what its page showed.
type page struct {
	id, action string
	facts      lifecycle.Facts
	told       bool
}

const (
	cancel        = "cancel"
	declareAbsent = "forced \"absent\""
	resend        = "resend"
	correctNumber = "resend to a corrected number"
	correctText   = "resend with a corrected text"
)

var corrections = map[string]lifecycle.Correction{correctNumber: {To: otherNumber}, correctText: {Text: otherWords}}

// operatorSteps act on the first chain alone, which keeps the search small.
func (w *world) operatorSteps() (steps []step) {
	if p := w.page; p != nil {
		return []step{{"the operator confirms the " + p.action + " of " + p.id, 0, (*world).confirm}}
	}
	if w.allowed&operators == 0 || w.spent == w.most {
		return nil
	}
	chain := w.chain("a")
	last := chain.Last()
	offer := func(holds bool, e *lifecycle.Entry, actions ...string) {
		for _, action := range actions {
			if holds {
				steps = append(steps, step{"an operator opens the page for a " + action + " of " + e.ID, operators, func(w *world) {
					w.page = &page{e.ID, action, chain.Facts(), w.told(e.ID)}
				}})
			}
		}
	}
	offer(last.MayCancel() == nil, last, cancel)
	offer(last.MayResolveAbsent() == nil, last, declareAbsent)
	offer(last.MayResend() == nil && len(chain.Notices) < longestChain, chain.Outcome(), resend, correctNumber, correctText)
	return steps
}

func (w *world) confirm() {
	p, rows := *w.page, len(w.rows)
	if w.page = nil; !w.has(sameFacts) {
		p.facts = ""
	}
	act := func(chain *lifecycle.Chain, e *lifecycle.Entry) (err error) {
		if p.action != cancel && p.action != declareAbsent {
			_, err = chain.Resend(e, corrections[p.action], p.facts, "operator")
		} else if err = chain.Confirm(p.facts); err == nil && p.action == cancel {
			_, err = chain.Cancel(e, "operator")
		} else if err == nil {
			e.CloseAbsent(new(*e), lifecycle.Declared, "operator", "Absent.")
		}
		return err
	}
	err := w.apply(p.id, act)
	if w.mirror != nil {
		w.mirror.changeChain(p.id, act, err)
	}
	if err == nil && p.action != cancel {
		w.risked = w.risked || p.action != resend || p.told
	}
	if len(w.rows) > rows && p.action != declareAbsent {
		// Whoever corrects a notice wants it sent, whatever went before.
		made := w.row(w.chain(p.id).Last().ID)
		made.byHand, made.knowing = true, p.told || p.action != resend
	}
}
