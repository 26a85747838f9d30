package explorer

import (
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// The ways in which a promise can break.
const (
	neverTwice      = "the customer is told twice"
	needlessPost    = "a successor is posted, though the customer is known to have been told"
	neverLost       = "a notice can reach neither an outcome nor an alarm"
	falseNotSent    = "a notice is called unsent, and has a message"
	falseSent       = "a notice is given a message that is not its own"
	onlyForward     = "a state moves backward"
	noTextAfterStop = "a text begins after a STOP"
	tooMany         = "a phone gets more than its limit"
	pastDailyLimit  = "a brand sends more than its daily limit"
	outOfOrder      = "a text passes an earlier one"
	staleNews       = "a notice goes though its parcel's story has moved on"
)

func (w *world) require(holds bool, failure string) {
	if !holds && w.failure == "" {
		w.failure = failure
	}
}

func wentOut(e *lifecycle.Entry) bool {
	return e.State == notice.Accepted || e.State == notice.Delivered
}

// whose names the notice that a message counts for. After a rollback twins may swap theirs, which no phone can tell.
func (w *world) whose(place int) string {
	if owner := w.owner(messageID(place)); owner != nil && w.rolledBack() {
		return owner.ID
	}
	return w.messages[place].author
}

// judgePost judges a message that is about to be made.
func (w *world) judgePost(post message) {
	for i, m := range w.messages {
		whose := w.whose(i)
		again := whose == post.author && m.mail == post.mail
		sameChain := lifecycle.OriginalID(whose) == lifecycle.OriginalID(post.author)
		// A stated limit: no log shows a mail that was forgotten, so the text that it replaced is tried again.
		forgottenMail := m.mail && !post.mail && w.rolledBack()
		w.require(!again && (!sameChain || w.risked || forgottenMail || m.fate == notice.Undelivered), neverTwice)
	}
}

// phone is what the ledger has been shown of one chain's messages, measured against what its last notice was meant to say, and where.
type phone struct {
	arrived, underWay, mailed bool
	// outdated is set if other words have gone to that number.
	outdated bool
}

func (w *world) phone(id string) (p phone) {
	chain := slices.DeleteFunc(slices.Clone(w.rows), func(r row) bool { return lifecycle.OriginalID(r.ID) != lifecycle.OriginalID(id) })
	meant := chain[len(chain)-1].meant
	for _, r := range chain {
		switch {
		case r.ByEmail():
			p.mailed = p.mailed || wentOut(r.Entry) && r.meant.text == meant.text
		case r.meant.to != meant.to:
		case r.State == notice.Undelivered:
			p.underWay = false // An earlier text that has no report has probably fared no better.
		case r.meant.text != meant.text:
			p.outdated = p.outdated || wentOut(r.Entry)
		default:
			p.arrived, p.underWay = p.arrived || r.State == notice.Delivered, p.underWay || r.State == notice.Accepted
		}
	}
	return p
}

func (w *world) told(id string) bool {
	p := w.phone(id)
	return p.arrived || p.underWay || p.mailed
}

func (w *world) judge() {
	for i, m := range w.messages {
		if r := w.row(w.whose(i)); r != nil && r.ByEmail() == m.mail && (r.State == notice.Pending || r.State == notice.NotSent) {
			w.require(r.Absence == lifecycle.Declared || w.read(r.ID).Unsure(), falseNotSent)
		}
		for _, r := range w.rows {
			if r.MessageID == messageID(i) {
				// A callback can bring the text of a correction that was forgotten.
				worded := r.meant == m.content || w.shopify && w.rolledBack() && m.content == content{r.meant.to, trackedWords}
				w.require(r.ID == w.whose(i) && worded && (r.State == notice.Accepted || r.State == m.fate || m.fate == notice.Delivered), falseSent)
			}
		}
	}
	for _, id := range w.originals() {
		w.judgeWords(w.chain(id))
	}
}

// judgeWords holds what is said of the customer against their phone.
func (w *world) judgeWords(chain *lifecycle.Chain) {
	last, said := chain.Last(), w.tell(chain)
	p, told := w.phone(last.ID), w.told(last.ID)
	says := func(phrase string) bool { return strings.Contains(said.ForCustomer, phrase) }
	about := w.row(said.About.ID)
	w.require(says("text arrived") == p.arrived, `"arrived" is false of the phone`)
	w.require(!says("text is on its way") && !says("Your text left us") || p.underWay, `"on its way" is false of the phone`)
	w.require(!strings.Contains(said.Next, "Nothing needs doing") || told || last.Reason == notice.Replaced, `"nothing needs doing" is said of a customer who is untold`)
	w.require(!p.outdated || says("An earlier text had other words"), "nothing says that an earlier text was wrong")
	w.require(!p.outdated || !p.arrived || says("the later text is the right one"), "nothing says which of two texts is right")
	w.require(!says("was not sent, because you replied STOP") || slices.ContainsFunc(w.rows, func(r row) bool { return r.byReply }), "a reply is blamed that came later")
	w.require(!says("was not sent") || slices.ContainsFunc(chain.Notices, func(e *lifecycle.Entry) bool { return e.State == notice.NotSent }), `"not sent" is said with no evidence`)
	w.require(!says("we sent you a later message") || slices.ContainsFunc(w.messages, func(m message) bool { return place(m.author) > place(last.ID) }), "a later message is claimed that never went")
	w.require(last.ResendOf != "" || last.Expired() || says("the most messages that we send in a day") == w.waitsForTheDay(last), "the daily limit is not named when, and only when, it holds a text")
	overtaken := w.overtaken(w.row(last.ID))
	w.require(!overtaken || !last.State.InDoubt() || !says("email you instead") && (w.keyed || !says("will send it again")), "a successor is promised that no rule will make")
	w.require(told || about.meant == w.row(last.ID).meant, "an untold customer hears of another number or text")

	// The count of the untold is SQL, which the mirror holds to told. This is what a bulk resend goes by.
	w.require(told == (chain.Reached(last) != nil) || p.mailed, "the rules and the phone differ on whether the customer was told")
	failed := last.State == notice.Undelivered || last.State == notice.NotSent && slices.Contains([]notice.Reason{notice.Rejected, notice.OptedOut, notice.Absent}, last.Reason)
	// What overtook a notice may since have failed, so a parcel's are left out.
	w.require(told || !failed || w.parcel || last.Email == "" || last.ByEmail() || last.Unwanted || last.Expired() || chain.Mailed(), "no mail follows a text that failed")
}

func (w *world) tell(chain *lifecycle.Chain) explain.Answer {
	read := readback.Story{Suspended: chain.Suspended}
	for _, e := range chain.Notices {
		record := readback.RecordOf(new(*e))
		if w.waitsForTheDay(e) {
			record.Reason = notice.WaitDailyLimit
		}
		read.Records = append(read.Records, record)
	}
	contract := w.contract()
	story, err := explain.New(read, installation.Rules{
		AutoResends: w.autoResends, Mailing: []string{lifecycle.Default},
		Routes: map[string]installation.RouteRules{lifecycle.Default: {Gateway: contract.Name, Account: contract.Account, KeyLifetime: contract.KeyLifetime}},
	})
	if err != nil {
		panic(err) // These rules have nothing to parse.
	}
	return story.Tell(explain.Operator)
}

// atRest reports whether every notice has an outcome or an alarm. A mail in doubt, a doubt that waits for a person and suspended resends each have one.
func (w *world) atRest() bool {
	return !slices.ContainsFunc(w.rows, func(r row) bool {
		return !erasable(r.Entry) && !r.awaitsPerson() && (r.State != notice.Pending || r.AutoResend == 0 || !w.suspended)
	})
}
