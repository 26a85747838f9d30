// Package chaos holds the chaos run, and the judge that decides it.
//
// The run starts three replicas of the real binary, breaks the gateway, the processes, Postgres and
// River's jobs, and then waits in calm until every notice has closed. What gets lost on the way is
// made good by automatic resends (-mend rule) or by operators who act in the storm (-mend hand):
//
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v -timeout 30m -gateway twilio -mend rule -notices 100000 -seed 1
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
	// Refused and Voided hold the ids of the offers of which some post met a refusal,
	// or an answer that an idempotency key does not cover.
	Refused, Voided map[string]bool
	// KeysHonoured is set for a gateway on which a request that vanished must be made good.
	KeysHonoured bool
	// Senders are the brand's own, if the run has one.
	Senders []string
	// AutoResends is the setting of the run.
	AutoResends int
}

// Finding is one broken promise.
type Finding struct{ NoticeID, What string }

// Verdict lists the broken promises, and counts the price of keeping them.
type Verdict struct {
	Twice, False, Lost []Finding
	// Missed lists the customers who got no text, though keys or automatic resends could have given them one.
	Missed []Finding
	// Told counts the customers with exactly one text, and Absent the notices whose request vanished.
	Told, Absent int
	// Untold lists the customers whose last notice is absent.
	Untold []string
}

// Findings returns every broken promise.
func (v Verdict) Findings() []Finding { return slices.Concat(v.Twice, v.False, v.Lost, v.Missed) }

// Judge holds each answer against the gateway's log. It counts texts by customer, across successors.
func Judge(e Evidence) Verdict {
	var v Verdict
	texts := map[string][]simulator.Message{}
	for _, message := range e.Messages {
		if id := noticeOf(message); !ledger.IsCanary(id) {
			texts[id] = append(texts[id], message)
		}
	}
	for _, offer := range e.Offers {
		v.judgeCustomer(e, offer, texts)
	}
	for id := range texts {
		v.False = append(v.False, Finding{id, "a text went out that is no acknowledged notice's"})
	}
	return v
}

// judgeCustomer follows one offer through its successors, and takes their messages out of texts.
func (v *Verdict) judgeCustomer(e Evidence, offer Offer, texts map[string][]simulator.Message) {
	var last ledger.Record
	received, resends := 0, -1
	for id := offer.ID; id != ""; id = last.ResentAs {
		messages, known := texts[id], false
		delete(texts, id)
		received, resends = received+len(messages), resends+1
		switch last, known = e.Answers[id]; {
		case !known || offer.Forgotten:
			v.Lost = append(v.Lost, Finding{id, "the ledger forgot it after acknowledging it"})
		case !last.State.Closed():
			v.Lost = append(v.Lost, Finding{id, "it is still " + string(last.State)})
		default:
			if lie := e.contradiction(offer, last, messages); lie != "" {
				v.False = append(v.False, Finding{id, lie})
			}
		}
		if last.Reason == notice.Absent {
			v.Absent++
		}
	}

	switch {
	case received > 1:
		v.Twice = append(v.Twice, Finding{offer.ID, fmt.Sprintf("the phone got %d texts", received)})
	case received == 1:
		v.Told++
	case last.Reason == notice.Absent:
		v.Untold = append(v.Untold, offer.ID)
		if resends < e.AutoResends {
			v.Missed = append(v.Missed, Finding{last.ID, "it got no text, and has automatic resends left"})
		} else if e.KeysHonoured && !e.Refused[offer.ID] && !e.Voided[offer.ID] {
			v.Missed = append(v.Missed, Finding{last.ID, "it got no text, and met no 5xx or refusal"})
		}
	}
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
	case len(e.Senders) > 0 && !slices.Contains(e.Senders, received[i].From):
		return "its message is not from its brand's sender"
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
