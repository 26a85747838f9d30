package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sendonce/sendonce/notice"
)

// Chain is a notice with all its successors: everything that was done to tell one customer one thing.
type Chain struct {
	// Notices starts with the original. Only the last can be open.
	Notices []*Entry
	// Suspended is set while automatic resends are suspended on an account that the chain has used.
	Suspended bool
	// Added is the successor that a change has made, for the ledger to insert.
	Added *Entry
}

// OriginalID returns the id of the first notice in id's chain.
func OriginalID(id string) string {
	original, _, _ := strings.Cut(id, "~")
	return original
}

// LaterIDs returns the ids that the notice's next few successors would have.
func (e *Entry) LaterIDs(count int) (ids []string) {
	original, suffix, _ := strings.Cut(e.ID, "~")
	place, _ := strconv.Atoi(cmp.Or(suffix, "1"))
	for i := range count {
		ids = append(ids, fmt.Sprint(original, "~", place+1+i))
	}
	return ids
}

// Find returns the notice with that id, or nil.
func (c *Chain) Find(id string) *Entry {
	if i := slices.IndexFunc(c.Notices, func(e *Entry) bool { return e.ID == id }); i >= 0 {
		return c.Notices[i]
	}
	return nil
}

// Last returns the notice that has no successor.
func (c *Chain) Last() *Entry { return c.Notices[len(c.Notices)-1] }

// Reached returns a notice of the chain whose text is e's, and has arrived at e's number or is on its way there, or nil.
// It prefers one that has arrived. If e is Superseded, a mail with e's text counts too, whatever its number.
func (c *Chain) Reached(e *Entry) *Entry {
	for _, state := range []notice.State{notice.Delivered, notice.Accepted} {
		for _, n := range c.Notices {
			if n.State == state && c.tells(n, e) && (n.SamePhone(e) || e.Superseded) {
				return n
			}
		}
	}
	return nil
}

// tells reports whether sent, whose message went out, has given e's customer the same words as e would.
// A text with no delivery report stops counting once a later text to that phone has failed.
func (c *Chain) tells(sent, e *Entry) bool {
	failsThere := func(later *Entry) bool { return later.State == notice.Undelivered && later.SamePhone(sent) }
	return sameCustomer(sent, e) && sent.SameText(e) &&
		(sent.State == notice.Delivered || sent.ByEmail() || !slices.ContainsFunc(c.Notices[slices.Index(c.Notices, sent):], failsThere))
}

// Outcome returns the notice that says how the chain stands. That is the last, unless
// it was canceled in favour of an earlier text which has since failed.
func (c *Chain) Outcome() *Entry {
	last := c.Last()
	if last.Superseded && last.State == notice.NotSent && c.Reached(last) == nil {
		return cmp.Or(c.lastUndelivered(), last)
	}
	return last
}

// ResendFrom returns the notice that a resend of e follows. That is e, unless a successor was canceled in e's favour and e then failed.
func (c *Chain) ResendFrom(e *Entry) *Entry {
	for i, n := range slices.Backward(c.Notices) {
		if (&Chain{Notices: c.Notices[:i+1]}).Outcome() == e {
			return n
		}
	}
	return e
}

// Unproved returns an earlier notice that may have told e's customer, as only an operator said that it was not sent, or nil.
func (c *Chain) Unproved(e *Entry) *Entry {
	for _, n := range c.Notices {
		if n.Absence == Declared && sameCustomer(n, e) {
			return n
		}
	}
	return nil
}

// sameCustomer reports whether the earlier notice's message would tell the customer whom the later one is for.
// An address is never corrected. A text to a number that was later corrected went to someone else.
func sameCustomer(earlier, later *Entry) bool { return earlier.ByEmail() || earlier.SamePhone(later) }

// Edition tells apart the numbers and the texts of a chain, even once they are erased. Each field is 0 until a resend corrects that part.
type Edition struct{ Number, Text int }

// SamePhone reports whether two notices of a chain have one number.
func (e *Entry) SamePhone(other *Entry) bool {
	if e.Erased() || other.Erased() {
		return e.Edition.Number == other.Edition.Number
	}
	return e.To == other.To
}

// SameText reports whether no correction of the text lies between two notices of a chain.
// Earlier releases stored no edition, so the words are compared too.
func (e *Entry) SameText(other *Entry) bool {
	return e.Edition.Text == other.Edition.Text && (e.Text == other.Text || e.Text == "" || other.Text == "")
}

// Facts sums up what an operator confirms an action on. It leaves out what changes by itself
// and means nothing to them: what a pending notice waits for, and whether a doubt has attempts left.
type Facts string

// Facts returns the chain's present facts.
func (c *Chain) Facts() Facts {
	facts := make([]string, len(c.Notices))
	for i, e := range c.Notices {
		switch {
		case e.State == notice.Pending:
			facts[i] = string(e.State)
		case e.State.InDoubt():
			facts[i] = fmt.Sprint("in_doubt.", e.Reason)
		default:
			facts[i] = fmt.Sprint(e.State, ".", e.Reason)
		}
	}
	return Facts(strings.Join(facts, "-"))
}

// Confirm returns ErrFactsChanged unless the chain still has those facts. Empty facts always hold.
func (c *Chain) Confirm(confirmed Facts) error {
	if confirmed != "" && confirmed != c.Facts() {
		return ErrFactsChanged
	}
	return nil
}

// AffectsChain reports whether the unsaved change can cancel or make a successor.
// The ledger then makes the change again on the whole chain, and calls Follow.
func (e *Entry) AffectsChain() bool {
	if !e.State.Closed() || e.State == e.Unsaved.Was.State && !e.Unsaved.Reviewed {
		return false
	}
	return e.ResentAs != "" || e.Superseded || e.Timing.AutoResends > 0 && e.deservesResend() || e.deservesMail()
}

// Follow applies to the chain what follows from the unsaved change of one of its notices.
func (c *Chain) Follow(changed *Entry) {
	switch {
	case !changed.AffectsChain():
	case changed.State == notice.Accepted || changed.State == notice.Delivered:
		c.supersedeAfter(changed)
	default:
		// The ledger learns of an overturned absence only when this change is stored.
		c.Suspended = c.Suspended || changed.Unsaved.Was.State == notice.NotSent && changed.MessageID != ""
		c.followIfDue()
	}
}

// supersedeAfter stops the successors of a notice whose message went out after all.
func (c *Chain) supersedeAfter(sent *Entry) {
	if last := c.Last(); last != sent && c.tells(sent, last) && last.MayCancel() == nil {
		last.Stop(notice.Canceled, "a late receipt showed that "+sent.ID+" did go out", "")
		last.Superseded = true
	}
}
