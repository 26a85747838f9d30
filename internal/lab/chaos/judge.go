// Package chaos holds the chaos run, and the judge that decides it.
//
// The run starts three replicas of the real binary, breaks the gateway, the
// processes, Postgres and River's jobs, and then waits in calm until all is settled:
//
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v -timeout 30m -gateway twilio -notices 100000 -seed 1
//
// A seed repeats the notices and the choices of faults, but not the machine's timing.
package chaos

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// Offer is a notice that sendonce acknowledged.
type Offer struct {
	notice.Notice
	// Canceled is set if the shop asked for a cancel, whatever the answer.
	Canceled bool
	// Forgotten is set if a repeat after the acknowledgement was taken as new.
	Forgotten bool
}

// Evidence is all that a finished run knows. Only Answers comes from sendonce, and is on trial.
type Evidence struct {
	Offers   []Offer
	Answers  map[string]ledger.Record
	Messages []simulator.Message
	// Refused and Voided hold the ids of the notices of which some post met a refusal,
	// or an answer that an idempotency key does not cover.
	Refused, Voided map[string]bool
	// KeysHonoured is set for a gateway on which a request that vanished must be made good.
	KeysHonoured bool
}

// Finding is one broken promise.
type Finding struct{ NoticeID, What string }

// Verdict lists the broken promises, and counts the price of keeping them.
type Verdict struct {
	Twice, False, Lost []Finding
	// Missed lists the customers who got no text, though the gateway's keys could have given them one.
	Missed []Finding
	Absent int
	// Undecidable counts the notices that stay unconfirmed because a twin is absent:
	// a message in the log could be either's, so a person must decide.
	Undecidable int
}

// Findings returns every broken promise.
func (v Verdict) Findings() []Finding { return slices.Concat(v.Twice, v.False, v.Lost, v.Missed) }

// Judge holds each answer against the gateway's log.
func Judge(e Evidence) Verdict {
	var v Verdict
	texts := map[string][]simulator.Message{}
	for _, message := range e.Messages {
		id := noticeOf(message)
		texts[id] = append(texts[id], message)
	}
	undecidable := e.undecidablePhones()

	for _, offer := range e.Offers {
		find := func(list *[]Finding, what string) { *list = append(*list, Finding{offer.ID, what}) }
		received := texts[offer.ID]
		delete(texts, offer.ID)
		if len(received) > 1 {
			find(&v.Twice, fmt.Sprintf("the phone got %d texts", len(received)))
		}
		answer, known := e.Answers[offer.ID]
		switch {
		case !known || offer.Forgotten:
			find(&v.Lost, "the ledger forgot it after acknowledging it")
		case answer.State == notice.Unconfirmed && undecidable[offer.To]:
			v.Undecidable++
		case !answer.State.Closed():
			find(&v.Lost, "it is still "+string(answer.State))
		default:
			if lie := e.contradiction(offer, answer, received); lie != "" {
				find(&v.False, lie)
			}
			if answer.Reason == notice.Absent {
				v.Absent++
			}
			excused := e.Refused[offer.ID] || e.Voided[offer.ID] || offer.Canceled || offer.ExpiresAt != ""
			if e.KeysHonoured && len(received) == 0 && !excused {
				find(&v.Missed, "it got no text, and met no 5xx, refusal, cancel or expiry")
			}
		}
	}
	for id := range texts {
		v.False = append(v.False, Finding{id, "a text went out that is no acknowledged notice's"})
	}
	return v
}

// undecidablePhones returns the phones with an unconfirmed twin of an absent notice. The twin's
// message has no owner, which also keeps any other notice to that phone from being called absent.
func (e Evidence) undecidablePhones() map[string]bool {
	absent, phones := map[[2]string]bool{}, map[string]bool{}
	for _, answer := range e.Answers {
		if answer.Reason == notice.Absent && !e.KeysHonoured {
			absent[[2]string{answer.To, answer.Text}] = true
		}
	}
	for _, answer := range e.Answers {
		if answer.State == notice.Unconfirmed && absent[[2]string{answer.To, answer.Text}] {
			phones[answer.To] = true
		}
	}
	return phones
}

// contradiction says why a closed notice's answer is false, or returns nothing.
func (e Evidence) contradiction(offer Offer, answer ledger.Record, received []simulator.Message) string {
	if answer.State == notice.NotSent {
		founded := map[notice.Reason]bool{
			notice.Absent: true, notice.Canceled: offer.Canceled, notice.Expired: offer.ExpiresAt != "",
			notice.Rejected: e.Refused[offer.ID], notice.OptedOut: e.Refused[offer.ID],
		}
		switch {
		case len(received) > 0:
			return "it is not_sent/" + string(answer.Reason) + ", but the phone got a text"
		case !founded[answer.Reason]:
			return "it is not_sent/" + string(answer.Reason) + ", and nothing gave cause for that"
		}
		return ""
	}
	i := slices.IndexFunc(received, func(m simulator.Message) bool { return m.ID == answer.MessageID })
	switch {
	case i < 0:
		return "it is " + string(answer.State) + " as " + answer.MessageID + ", which is not its message"
	case received[i].To != offer.To || received[i].Body != offer.Text:
		return "its message has another number or text"
	case answer.State != notice.Accepted && string(answer.State) != received[i].Status:
		return "it is " + string(answer.State) + ", but the gateway says " + received[i].Status
	}
	return ""
}

// noticeOf reads the key that came with the post, which tells even twins apart.
func noticeOf(message simulator.Message) string {
	key := message.Key
	if callback, err := url.Parse(message.CallbackURL); key == "" && err == nil {
		key = callback.Query().Get("key")
	}
	id, _ := gateway.NoticeID(key)
	return id
}
