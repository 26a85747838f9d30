// Package explain makes the sentences that the console, the commands and the API say about a customer's notice.
// They take in the original with its successors, and promise only what the settings will allow.
// They are chosen by typed values, never by a notice's detail, and hold no phone number, address or text.
//
//	story.go   what is known, and what the settings will do to a post
//	routes.go  which routes a notice can take
//	open.go    the sentences for a text that waits
//	doubt.go   the sentences for a text that is in doubt
//	closed.go  the sentences for a notice that has an outcome
//	mail.go    the sentences for a mail, and whether one will follow a text
//	silent.go  the sentences for a withdrawal, and for a notice that was already told
//	gap.go     the sentences for a notice whose post the database may have forgotten
//	optout.go  why a number is opted out, and what that allows
//	resend.go  what an operator should know before a resend
//	clock.go   the customer's clock
package explain

import (
	"strings"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Reader is who the advice is for.
type Reader int

// An operator may act on a notice, and support may not.
const (
	Support Reader = iota
	Operator
)

// Answer is what a person is told.
type Answer struct {
	// ForCustomer is said to the customer.
	ForCustomer string
	// Next is what will happen by itself, or else what can be done. A command stands between backticks.
	Next string
	// About is the notice that decides the answer.
	About readback.Record
}

// Tell gives the one answer that holds for every notice of the story.
func (s Story) Tell(reader Reader) Answer {
	t, last := teller{s, reader}, s.Last()
	reached := s.Chain.Reached(last.Entry)
	var answer Answer
	switch {
	case last.Entry.Silent():
		return silent(last)
	case reached != nil:
		answer = t.reached(s.Find(reached.ID), last)
	case last.Entry.Superseded && last.State.Closed():
		answer = t.about(s.Find(s.Chain.Outcome().ID), "Your text")
	case len(s.Records) > 1 && s.Records[len(s.Records)-2].Entry.Channel == last.Entry.Channel:
		answer = t.inFull(last, "The resend of your "+noun(last))
	default:
		answer = t.inFull(last, "Your "+noun(last))
	}
	answer.ForCustomer += s.elsewhere(answer.About) + s.besides(answer.About, reached != nil)
	return answer
}

// elsewhere speaks of the chain's other number, if it has one.
func (s Story) elsewhere(about readback.Record) string {
	first, last := s.Records[0].Entry, s.Last().Entry
	switch earlier, went := s.went(func(e *lifecycle.Entry) bool { return !e.SamePhone(last) }); {
	case last.Superseded && about.Entry.ByEmail():
	case went && earlier.Entry.ByEmail():
		return " We also sent it by email."
	case went && about.Entry.ByEmail():
		return " An earlier text went to another number."
	case went:
		return " An earlier one went to another number."
	case !first.ByEmail() && !first.SamePhone(last):
		return " We corrected the number after the first try."
	}
	return ""
}

// besides speaks of a message that the customer may have, and that does not count as telling them.
func (s Story) besides(about readback.Record, reached bool) string {
	last := s.Last().Entry
	wrong, corrected := s.went(func(e *lifecycle.Entry) bool { return !e.SameText(last) && (e.ByEmail() || e.SamePhone(last)) })
	_, unreported := s.went(func(e *lifecycle.Entry) bool { return !e.ByEmail() && e.SamePhone(last) })
	switch {
	case corrected && reached:
		return " An earlier " + noun(wrong) + " had other words: the later " + noun(about) + " is the right one."
	case corrected:
		return " An earlier " + noun(wrong) + " had other words, so please do not go by it."
	case unreported && !reached:
		return " An earlier text left us, but your carrier has not confirmed that it arrived."
	}
	return ""
}

// went returns the first notice that went out and fits.
func (s Story) went(fits func(*lifecycle.Entry) bool) (readback.Record, bool) {
	for _, r := range s.Records {
		if wentOut(r) && fits(r.Entry) {
			return r, true
		}
	}
	return readback.Record{}, false
}

type teller struct {
	Story
	reader Reader
}

// about speaks of one notice, which the sentence for the customer calls by that subject.
func (t teller) about(r readback.Record, subject string) Answer {
	var predicate, next string
	switch {
	case r.State == notice.Sending && t.stopped:
		predicate = "may or may not have gone out: we were interrupted while sending it."
		next = "The service is not running, or only takes notices, so nothing happens to it. " + t.advise("start `sendonce serve`")
	case mayBeForgotten(r):
		predicate, next = t.forgotten(r)
	case r.Entry.ByEmail():
		predicate, next = t.mail(r)
	case r.State == notice.Pending:
		predicate, next = t.pending(r)
	case r.State.InDoubt():
		predicate, next = t.inDoubt(r)
	case r.State == notice.Accepted:
		predicate, next = t.accepted(r)
	case r.State == notice.Delivered:
		predicate, next = t.delivered(r)
	default:
		predicate, next = t.failed(r), t.afterFailure(r)+t.noFallback(r.Entry)
	}
	return Answer{ForCustomer: subject + " " + predicate, Next: next, About: r}
}

// inFull is like about. For a mail that goes in place of a text, it first says what became of that text.
func (t teller) inFull(r readback.Record, subject string) Answer {
	text, replaced := t.textBefore(r)
	if !r.Entry.ByEmail() || !replaced {
		return t.about(r, subject)
	}
	return t.about(r, "Your text "+t.failed(text)+" The email that replaces the text")
}

func noun(r readback.Record) string {
	if r.Entry.ByEmail() {
		return "email"
	}
	return "text"
}

// reached speaks of a customer who has the text or will have it, whatever became of the other notices.
func (t teller) reached(sent, last readback.Record) Answer {
	answer := t.inFull(sent, "Your "+noun(sent))
	has, rest := "The customer has the text, from "+sent.ID+".", "Nothing needs doing."
	if sent.Entry.ByEmail() {
		has = "The mail server has the email, from " + sent.ID + "."
	} else if sent.State == notice.Accepted {
		has, rest = "The gateway has the text, from "+sent.ID+".", "No carrier has confirmed that it arrived. "+cannotFind
	}
	also := func(byEmail bool) bool {
		_, went := t.went(func(e *lifecycle.Entry) bool {
			return e != sent.Entry && e.ByEmail() == byEmail && e.SamePhone(sent.Entry) && e.SameText(sent.Entry)
		})
		return went
	}
	switch {
	case also(sent.Entry.ByEmail()):
		answer.ForCustomer += " We sent it more than once, so you may have it twice."
	case also(true):
		answer.ForCustomer += " We also sent it by email."
	case also(false):
		answer.ForCustomer += " We also sent it as a text."
	}
	copied, successor := "Another copy", "resend "+last.ID
	if last.Entry.Channel != sent.Entry.Channel {
		copied, successor = "A copy by "+noun(last), noun(last)+" "+last.ID
	}
	switch {
	case wentOut(last):
	case !last.State.Closed():
		again := t.about(last, copied)
		answer.ForCustomer += " " + again.ForCustomer
		answer.Next = has + " The " + successor + " is still open. " + again.Next
	case last.Entry.Superseded:
		answer.Next = has + " A late receipt showed that, so the " + successor + " was stopped. " + rest
	default:
		answer.Next = has + " The " + successor + " brought no second one. " + rest
	}
	return answer
}

// advise turns an action, such as "resend it", into a sentence that fits the reader.
func (t teller) advise(action string) string {
	if t.reader == Support {
		return "Ask an admin to " + action + "."
	}
	return strings.ToUpper(action[:1]) + action[1:] + "."
}

func wentOut(r readback.Record) bool {
	return r.State == notice.Accepted || r.State == notice.Delivered
}
