// Package chaos holds the chaos run, and the judge that decides it.
//
// The run starts three replicas of the real binary, breaks the gateway, the mail server, the processes,
// Postgres and River's jobs, rolls Postgres back, changes the senders and the brand's name, and then waits in calm until every notice has closed. What gets lost on the way is
// made good by automatic resends (-mend rule) or by operators who act in the storm (-mend hand):
//
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v
//	go test -tags chaos ./internal/lab/chaos -run Chaos -v -timeout 60m -gateway twilio -mend rule -notices 100000 -rollbacks 20 -seed 1
//
// A seed repeats the notices and the choices of faults, but not the machine's timing.
package chaos

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Offer is a notice that sendonce acknowledged. Its Text is what the customer must read, also where a template worded it.
type Offer struct {
	notice.Notice
	// Uncorrected is the text before an update from Shopify, unless sendonce said that the update came in time.
	Uncorrected string
	// Canceled is set if the shop asked for a cancel, whatever the answer.
	Canceled bool
	// Forgotten is set if a repeat after the acknowledgement was taken as new.
	Forgotten bool
	// AfterStop is set if it was offered once sendonce had heard its customer's STOP.
	AfterStop bool
	// Withdrawn is set if its parcel was, and forbids texts as an opt-out does.
	Withdrawn *Stop
}

// Stop is an opt-out that sendonce has stored.
type Stop struct {
	// After is when the last text may be created.
	After time.Time
	// Spares lists the brands for which it need not hold.
	Spares []string
	// Lapses are the times from a rollback that forgot an opt-out made by hand until that was repeated.
	Lapses []Span
}

func (s *Stop) lapsed(at time.Time) bool {
	return slices.ContainsFunc(s.Lapses, func(lapse Span) bool { return lapse.holds(at) })
}

// Evidence is all that a finished run knows. Only Answers comes from sendonce, and is on trial.
type Evidence struct {
	Offers   []Offer
	Answers  map[string]readback.Record
	Messages []simulator.Message
	Mails    []mailbox.Mail
	// Stopped holds the phones that replied STOP, or were opted out by hand.
	Stopped map[string][]*Stop
	// OptedOut holds the phones for which some post was refused as opted out.
	OptedOut map[string]bool
	// Refused and Voided hold the ids of the offers of which some post met a refusal,
	// or an answer that an idempotency key does not cover.
	Refused, Voided map[string]bool
	// KeysHonoured is set for a gateway on which a request that vanished must be made good.
	KeysHonoured bool
	// Senders are all that the brand has had.
	Senders []string
	// AutoResends is the setting of the run.
	AutoResends int
	// Grace is the longest that an attempt can take to create its message.
	Grace     time.Duration
	Rollbacks []Rollback
}

// Finding is one broken promise.
type Finding struct{ NoticeID, What string }

// Verdict lists the broken promises, and counts the price of keeping them.
type Verdict struct {
	Twice, False, Lost []Finding
	// Missed lists the customers who were not told, though keys, automatic resends or a mail could have told them.
	Missed []Finding
	// AfterStop lists the texts to customers who had replied STOP.
	AfterStop []Finding
	// Unwanted lists the texts that a limit, a later notice about the parcel or a withdrawal should have stopped.
	Unwanted []Finding
	// Told counts the customers whom exactly one text or mail reached, and Mailed those for whom it was a mail.
	Told, Mailed int
	// Absent counts the notices whose request vanished.
	Absent int
	// Untold lists the customers whose last notice is absent.
	Untold  []string
	Remains Remains
}

// Findings returns every broken promise.
func (v Verdict) Findings() []Finding {
	return slices.Concat(v.Twice, v.False, v.Lost, v.Missed, v.AfterStop, v.Unwanted)
}

// inboxes holds what the phones and the mailbox got, by the id of the notice that made it.
type inboxes struct {
	texts map[string][]simulator.Message
	mails map[string][]mailbox.Mail
	// forgotten holds, by offer, the mails that a rollback has left with no notice.
	forgotten map[string][]mailbox.Mail
}

// take returns a notice's own, and leaves the rest.
func (in inboxes) take(id string) ([]simulator.Message, []mailbox.Mail) {
	defer delete(in.texts, id)
	defer delete(in.mails, id)
	return in.texts[id], in.mails[id]
}

// Judge holds each answer against the gateway's log and the mailbox. It counts texts and mails together, by customer and across successors.
func Judge(e Evidence) Verdict {
	var v Verdict
	in := inboxes{map[string][]simulator.Message{}, map[string][]mailbox.Mail{}, map[string][]mailbox.Mail{}}
	adopters := e.adopters()
	for _, message := range e.Messages {
		id := noticeOf(message)
		if e.rollbackOf(message.CreatedAt) != nil && !lookup.IsCanary(id) {
			// A forgotten text may be adopted by a twin, or by the notice that it was a resend of.
			id = cmp.Or(adopters[message.ID], lifecycle.OriginalID(id))
		}
		if !lookup.IsCanary(id) {
			in.texts[id] = append(in.texts[id], message)
		}
	}
	for _, mail := range e.Mails {
		key, _, _ := strings.Cut(mail.MessageID, "@")
		id, _ := gateway.NoticeID(key)
		in.mails[id] = append(in.mails[id], mail)
	}
	e.setForgottenMailsAside(in)
	phones := map[[2]string]phone{}
	for _, offer := range e.Offers {
		c := v.follow(e, offer, in)
		v.count(e, offer, c)
		if key := [2]string{offer.Brand, offer.To}; offer.To != "" {
			phones[key] = append(phones[key], told{offer, c})
		}
	}
	for _, all := range phones {
		v.judgePhone(e, all)
	}
	v.judgeDay(e)
	for id := range in.texts {
		v.False = append(v.False, Finding{id, "a text went out that is no acknowledged notice's"})
	}
	for id := range in.mails {
		v.False = append(v.False, Finding{id, "a mail went out that is no acknowledged notice's"})
	}
	return v
}

// recipient is what became of one offer and its successors.
type recipient struct {
	last           readback.Record
	successors     int
	texts          []simulator.Message
	mails          int
	forgottenMails []mailbox.Mail
	// posted is set if an attempt was begun for any of them, or a message adopted.
	posted bool
}

// follow judges the answer of each notice in the offer's chain.
func (v *Verdict) follow(e Evidence, offer Offer, in inboxes) recipient {
	c := recipient{successors: -1, forgottenMails: in.forgotten[offer.ID]}
	for id := offer.ID; id != ""; id = c.last.ResentAs {
		texts, mails := in.take(id)
		answer, known := e.Answers[id]
		c = recipient{answer, c.successors + 1, append(c.texts, texts...), c.mails + len(mails), c.forgottenMails, c.posted || answer.Attempts > 0 || len(texts) > 0}
		var lie string
		switch byMail := answer.Channel == notice.Email; {
		case !known || offer.Forgotten:
			v.Lost = append(v.Lost, Finding{id, "the ledger forgot it after acknowledging it"})
		case byMail && len(texts) > 0, !byMail && len(mails) > 0:
			lie = "it went by another channel than the ledger says"
		case byMail && answer.State == notice.Unconfirmed:
			// SMTP has no lookup, so this is its last word.
			if len(mails) == 0 && len(c.forgottenMails) == 0 && answer.Attempts == 0 {
				v.Remains.MailsHeldBack++
			}
		case waitsAtLimit(answer) && len(texts) == 0:
		case !answer.State.Closed():
			v.Lost = append(v.Lost, Finding{id, "it is still " + string(answer.State)})
		case byMail:
			lie = mailContradiction(offer, answer, mails)
			if answer.State == notice.NotSent && len(mails) == 1 && e.hidden(offer, mails[0]) {
				lie, v.Remains.MailsDenied = "", v.Remains.MailsDenied+1
			}
		default:
			lie = e.contradiction(offer, answer, texts)
		}
		if lie != "" {
			v.False = append(v.False, Finding{id, lie})
		}
		if answer.Reason == notice.Absent {
			v.Absent++
		}
	}
	return c
}

// count judges how often the customer was told. Only a text that did not arrive may be followed by a mail.
func (v *Verdict) count(e Evidence, offer Offer, c recipient) {
	c.mails += v.Remains.excuse(e, offer, c)
	reached := c.mails
	for _, text := range c.texts {
		if text.Status != "undelivered" {
			reached++
		}
		v.heed(e.Stopped[offer.To], offer, text)
	}
	// A cancel or an expiry may have come first, and rightly stops a mail.
	mailDue := offer.Email != "" && c.last.Channel != notice.Email && c.last.State.Closed() && !offer.Canceled && offer.ExpiresAt == "" && c.last.Reason != notice.TooMany
	switch {
	case reached > 1 || len(c.texts) > 1:
		v.Twice = append(v.Twice, Finding{offer.ID, fmt.Sprintf("the customer got %d texts and %d mails", len(c.texts), c.mails)})
	case reached == 1:
		v.Told, v.Mailed = v.Told+1, v.Mailed+c.mails
	case mailDue && c.last.State != notice.Accepted:
		v.Missed = append(v.Missed, Finding{c.last.ID, "no text arrived, and no mail followed"})
	case c.last.Reason == notice.Absent && len(c.texts) == 0:
		v.Untold = append(v.Untold, offer.ID)
		if _, stopped := e.Stopped[offer.To]; stopped || offer.Parcel != "" {
			break // A parcel's later notice, or its withdrawal, rightly stops a resend.
		}
		if c.successors < e.AutoResends {
			v.Missed = append(v.Missed, Finding{c.last.ID, "it got no text, and has automatic resends left"})
		} else if e.KeysHonoured && !e.Refused[offer.ID] && !e.Voided[offer.ID] {
			v.Missed = append(v.Missed, Finding{c.last.ID, "it got no text, and met no 5xx or refusal"})
		}
	}
}

// heed judges a text by its phone's opt-outs.
func (v *Verdict) heed(stops []*Stop, offer Offer, text simulator.Message) {
	var forbidden, lapsed bool
	for _, stop := range stops {
		if !slices.Contains(stop.Spares, offer.Brand) && (offer.AfterStop || text.CreatedAt.After(stop.After)) {
			inLapse := stop.lapsed(text.CreatedAt)
			forbidden, lapsed = forbidden || !inLapse, lapsed || inLapse
		}
	}
	if forbidden || offer.AfterStop && !lapsed {
		v.AfterStop = append(v.AfterStop, Finding{noticeOf(text), "it was sent after the customer's STOP"})
	} else if lapsed {
		v.Remains.BeforeRepeat++
	}
}

// mailContradiction says why a closed mail's answer is false, or returns nothing. The run's mail server refuses nothing for good.
func mailContradiction(offer Offer, answer readback.Record, received []mailbox.Mail) string {
	if answer.State == notice.NotSent {
		if founded := answer.Reason == notice.Canceled && offer.Canceled || answer.Reason == notice.Expired && offer.ExpiresAt != ""; !founded {
			return "it is not_sent/" + string(answer.Reason) + ", and nothing gave cause for that"
		}
		if len(received) > 0 {
			return "it is not_sent/" + string(answer.Reason) + ", but the mailbox got it"
		}
		return ""
	}
	switch {
	case len(received) == 0 || received[0].MessageID != answer.MessageID:
		return "it is " + string(answer.State) + ", but the mailbox lacks it"
	case !slices.Equal(received[0].To, []string{offer.Email}) || received[0].Body != offer.Text:
		return "its mail has another address or text"
	}
	return ""
}

// contradiction says why a closed notice's answer is false, or returns nothing.
func (e Evidence) contradiction(offer Offer, answer readback.Record, received []simulator.Message) string {
	if answer.State == notice.NotSent {
		_, stopped := e.Stopped[offer.To]
		founded := map[notice.Reason]bool{
			notice.Absent: true, notice.Canceled: offer.Canceled, notice.Expired: offer.ExpiresAt != "",
			notice.Rejected: e.Refused[offer.ID], notice.OptedOut: stopped || e.OptedOut[offer.To],
			// The next two are judged with the phone's other offers.
			notice.TooMany: true, notice.Replaced: true, notice.Withdrawal: offer.Withdraw,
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
