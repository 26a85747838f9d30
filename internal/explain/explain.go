// Package explain makes the sentences that the console, the commands and the API say about a customer's notice.
// They take in the original with its successors, and promise only what the settings will allow.
// They are chosen by typed values, never by a notice's detail, and hold no phone number, address or text.
//
//	story.go   what is known, and what the settings will do to a post
//	routes.go  which routes a notice can take
//	open.go    the sentences for a notice that waits or is in doubt
//	closed.go  the sentences for a notice that has an outcome
//	mail.go    the sentences for a mail, and whether one will follow a text
//	silent.go  the sentences for a withdrawal, and for a notice that was already told
//	optout.go  why a number is opted out, and what that allows
//	resend.go  what an operator should know before a resend
//	clock.go   the customer's clock
package explain

import (
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/ledger"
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
	About ledger.Record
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
	switch earlier := slices.IndexFunc(s.Records, func(r ledger.Record) bool { return wentOut(r) && r.To != last.To && !r.Entry.Erased() }); {
	case last.Entry.Erased(), last.Entry.Superseded && answer.About.Entry.ByEmail():
	case earlier >= 0 && s.Records[earlier].Entry.ByEmail():
		answer.ForCustomer += " We also sent it by email."
	case earlier >= 0 && answer.About.Entry.ByEmail():
		answer.ForCustomer += " An earlier text went to another number."
	case earlier >= 0:
		answer.ForCustomer += " An earlier one went to another number."
	case elsewhere(s.Records[0], last):
		answer.ForCustomer += " We corrected the number after the first try."
	}
	return answer
}

type teller struct {
	Story
	reader Reader
}

// about speaks of one notice, which the sentence for the customer calls by that subject.
func (t teller) about(r ledger.Record, subject string) Answer {
	var predicate, next string
	switch {
	case r.State == notice.Sending && t.stopped:
		predicate = "may or may not have gone out: we were interrupted while sending it."
		next = "The service is not running, or only takes notices, so nothing happens to it. " + t.advise("start `sendonce serve`")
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

// inFull is about, but starts with what became of the text if the notice is a mail in its place.
func (t teller) inFull(r ledger.Record, subject string) Answer {
	text, replaced := t.textBefore(r)
	if !r.Entry.ByEmail() || !replaced {
		return t.about(r, subject)
	}
	return t.about(r, "Your text "+t.failed(text)+" The email that replaces the text")
}

func noun(r ledger.Record) string {
	if r.Entry.ByEmail() {
		return "email"
	}
	return "text"
}

// reached speaks of a customer who has the text or will have it, whatever became of the other notices.
func (t teller) reached(sent, last ledger.Record) Answer {
	answer := t.inFull(sent, "Your "+noun(sent))
	has := "The customer has the text, from " + sent.ID + "."
	if sent.Entry.ByEmail() {
		has = "The mail server has the email, from " + sent.ID + "."
	} else if sent.State == notice.Accepted {
		has = "The gateway has the text, from " + sent.ID + "."
	}
	also := func(byEmail bool) bool {
		return slices.ContainsFunc(t.Records, func(r ledger.Record) bool {
			return r.ID != sent.ID && wentOut(r) && r.Entry.ByEmail() == byEmail && (r.To == sent.To || r.Entry.Erased() || sent.Entry.Erased())
		})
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
		answer.Next = has + " A late receipt showed that, so the " + successor + " was stopped. Nothing needs doing."
	default:
		answer.Next = has + " The " + successor + " brought no second one. Nothing needs doing."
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

func wentOut(r ledger.Record) bool { return r.State == notice.Accepted || r.State == notice.Delivered }

// elsewhere reports whether the two are known to be to different numbers.
func elsewhere(a, b ledger.Record) bool { return a.To != b.To && a.To != "" && b.To != "" }
