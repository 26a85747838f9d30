// Package optout decides whether a brand may text a phone. It does no I/O.
//
// Everything that was said for or against texts is kept as a Word, and none is ever changed to end another.
// Which of them stand is worked out on each read, so the answer follows any change of senders or brands.
// Wherever the facts leave room, it errs on the customer's side.
package optout

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/names"
)

// DefaultBrand is the brand of a shop that has set up none.
const DefaultBrand = names.Default

// Source says how a word became known.
type Source string

// The sources of words.
const (
	ByReply    Source = "reply"
	ByOperator Source = "operator"
	ByImport   Source = "import"
	// ByGateway was learnt from a refusal. The sender that refused is still asked.
	ByGateway Source = "gateway"
)

// Word is a stop or a lift, for one phone. Its JSON has the names of the table's columns.
type Word struct {
	// Seq is the order in which words were stored. Unlike a time, it never goes back.
	Seq    int64  `json:"seq"`
	Stops  bool   `json:"stops"`
	Source Source `json:"source"`
	Author string `json:"author"`

	// Brands are those that it was said to. A stop that has none holds for every brand.
	Brands []string `json:"brands"`
	// Senders got the reply, or refused the text. Route is the refusing one's name at the time.
	Senders []Sender `json:"senders"`
	Route   string   `json:"route"`
	// General marks an operator's lift that named no brand. Its Brands are those that the settings had lost by then.
	General bool `json:"general"`
	// Obeyed and Yes are as in Reading.
	Obeyed bool `json:"obeyed"`
	Yes    bool `json:"yes"`
	// Late marks a refusal that came after the gateway had accepted the text. It is not lifted merely because the gateway accepts another.
	Late bool `json:"late"`

	// At is when it was stored. It was said no later than Said, and Since is the time to show.
	At    time.Time `json:"at"`
	Said  time.Time `json:"said"`
	Since time.Time `json:"since"`

	// The fields below are set only for a reply. LoggedAt is by the gateway's clock, and is nil until its log has been read.
	MessageID string     `json:"message_id"`
	LoggedAt  *time.Time `json:"logged_at"`
	LogPlace  int        `json:"log_place"`
	Pushed    bool       `json:"pushed"`
}

// logGrain is how much later than the log says a reply may have come, as Twilio gives whole seconds.
const logGrain = time.Second

// follows reports whether the lift is known to have been said after the stop.
func (w Word) follows(stop Word) bool {
	if w.LoggedAt != nil && stop.LoggedAt != nil {
		switch {
		case !w.LoggedAt.Equal(*stop.LoggedAt):
			return w.LoggedAt.After(*stop.LoggedAt)
		case w.Pushed && stop.Pushed:
			return w.Seq > stop.Seq
		}
		return w.LogPlace > stop.LogPlace
	}
	said := w.Said
	if w.LoggedAt != nil && w.LoggedAt.Add(logGrain).Before(said) {
		said = w.LoggedAt.Add(logGrain)
	}
	if w.Seq < stop.Seq {
		// The stop was stored later, so the lift wins only if the stop is dated earlier, and the clock has not gone back between them.
		return stop.Said.Before(said) && !w.At.After(stop.At)
	}
	// An old START can come out of the log late.
	return w.Source != ByReply || w.LoggedAt == nil && w.Said.Equal(w.At) || said.After(stop.Said) || w.At.Before(stop.At)
}

// sameSender reports whether a reply went to a sender that the stop is about. Words from before senders were stored go by their brands.
func (w Word) sameSender(stop Word) bool {
	if len(w.Senders) == 0 {
		return stop.Source == ByReply && len(stop.Brands) > 0 && !slices.ContainsFunc(stop.Brands, func(b string) bool { return !slices.Contains(w.Brands, b) })
	}
	return slices.ContainsFunc(w.Senders, func(s Sender) bool { return s.among(stop.Senders) })
}

// lifts reports whether the word frees that brand from the stop.
func (w Word) lifts(stop Word, brand string) bool {
	switch {
	case w.Stops || !w.follows(stop):
		return false
	case w.General:
		return brand == DefaultBrand || len(stop.Brands) == 0 || overlap(w.Brands, stop.Brands)
	case w.Yes:
		return stop.Source == ByReply && stop.Obeyed && w.sameSender(stop)
	case w.Source == ByReply && w.sameSender(stop):
		// The gateway keeps its own block until it gets a bare keyword.
		return w.Obeyed || !stop.Obeyed
	}
	return slices.Contains(w.Brands, brand)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// PhoneWord is a word about an E.164 number.
type PhoneWord struct {
	Number string `json:"number"`
	Word
}
