//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func (r *run) judge(took time.Duration) {
	store := ledger.New(r.pool, lifecycle.Timing{})
	for i, offer := range r.offers {
		r.offers[i].Canceled = offer.Canceled || r.canceled[offer.ID]
		r.offers[i].Forgotten = r.forgotten[offer.ID]
	}
	e := Evidence{Offers: r.offers, Answers: map[string]readback.Record{}, KeysHonoured: r.protocol == simulator.Bird, AutoResends: r.autoResends, Grace: stopGrace}
	require.NoError(r.t, readback.Of(store).EachPage(r.t.Context(), readback.Filter{}, func(records []readback.Record) error {
		for _, record := range records {
			e.Answers[record.ID] = record
		}
		return nil
	}))
	for i, offer := range r.offers {
		if offer.Uncorrected != "" && e.Answers[offer.ID].Text == offer.Uncorrected {
			r.offers[i].Text = offer.Uncorrected
		}
	}
	// The log is read after the ledger, and after the last late request has landed.
	time.Sleep(late)
	e.Messages = slices.DeleteFunc(r.sim.Messages(), func(m simulator.Message) bool { return m.Injected })
	e.Mails, e.Stopped = r.mailbox.Mails(), r.stopped
	e.Refused, e.Voided, e.OptedOut = r.weather.met(r.sim, r.offers)
	e.Senders = []string{cappedSender}
	for generation := range r.published.Load().generation + 1 {
		for _, from := range r.senders(generation) {
			e.Senders = append(e.Senders, from.number)
		}
	}
	for _, b := range r.rollbacks {
		e.Rollbacks = append(e.Rollbacks, b.Rollback)
	}
	v := Judge(e)

	var fired []string
	counts := r.counts()
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fired = append(fired, fmt.Sprintf("%s=%d", name, counts[name]))
	}
	r.t.Logf("%s, seed %d, %s: %d customers, %d told once, %d of them by mail; %d twice, %d texts after a STOP, %d false answers, %d lost, %d missed; %d requests absent, %d customers left absent; faults: %s",
		r.protocol, r.seed, took.Round(time.Second), len(e.Offers), v.Told, v.Mailed,
		len(v.Twice), len(v.AfterStop), len(v.False), len(v.Lost), len(v.Missed), v.Absent, len(v.Untold), strings.Join(fired, " "))
	reasons := map[notice.Reason]int{}
	for _, answer := range e.Answers {
		reasons[answer.Reason]++
	}
	r.t.Logf("%d texts past a limit, out of order or withdrawn; %d notices were too many, %d replaced, %d withdrawals, and %d wait at a daily limit",
		len(v.Unwanted), reasons[notice.TooMany], reasons[notice.Replaced], reasons[notice.Withdrawal], reasons[notice.WaitDailyLimit])
	assert.Positive(r.t, reasons[notice.WaitDailyLimit], "no notice met the daily limit")
	if r.rollbacksDue > 0 {
		r.t.Logf("%d rollbacks, after which %d notices found their text in the log; what remains: %s", len(e.Rollbacks), adoptions(e), v.Remains)
	}
	r.checkAlarms(store, v)
	r.checkPrices(e)
	if r.spare {
		bySpare := len(slices.DeleteFunc(slices.Clone(e.Messages), func(m simulator.Message) bool { return m.Protocol != simulator.Bird }))
		r.t.Logf("%d of %d texts went by the spare", bySpare, len(e.Messages))
		assert.True(r.t, bySpare > 0 && bySpare < len(e.Messages), "both routes must have carried texts")
	}

	assert.Empty(r.t, r.unfired(), "faults that never fired")
	told := map[string]int{}
	for _, finding := range v.Findings() {
		if told[finding.What]++; told[finding.What] <= 3 {
			r.t.Errorf("%s: %s\n%s", finding.NoticeID, finding.What, r.story(store, finding.NoticeID))
		}
	}
}

// adoptions counts the notices that have a message which this ledger never posted.
func adoptions(e Evidence) (count int) {
	for _, answer := range e.Answers {
		if answer.MessageID != "" && answer.Attempts == 0 {
			count++
		}
	}
	return count
}

// checkPrices holds each price that the ledger has learnt so far against the gateway's.
func (r *run) checkPrices(e Evidence) {
	priced, adopters := 0, e.adopters()
	for _, message := range e.Messages {
		if answer := e.Answers[adopters[message.ID]]; answer.Price != "" {
			priced++
			assert.Equal(r.t, r.sim.Charge(message).String(), decimal.RequireFromString(answer.Price).String(), "the price of %s", answer.ID)
		}
	}
	r.t.Logf("%d of %d texts have their price", priced, len(e.Messages))
	assert.Positive(r.t, priced)
}

// checkAlarms holds that the customers who were left absent are alarmed, and that nobody is paged for a second text.
func (r *run) checkAlarms(store *ledger.Ledger, v Verdict) {
	status, err := report.Of(store).Status(r.t.Context())
	require.NoError(r.t, err)
	var counted int64
	for _, group := range status.Untold {
		if group.Reason == notice.Absent {
			counted += group.Count
		}
	}
	assert.EqualValues(r.t, len(v.Untold), counted, "customers whom the status shows as left absent")

	alarmed := false
	for _, a := range alarm.Evaluate(status, alarm.Thresholds{PageCount: 25, PageAge: 45 * time.Minute}) {
		r.t.Logf("at the end, a %s: %s", a.Severity, a.Summary)
		alarmed = alarmed || slices.ContainsFunc(a.Notices, func(s alarm.Selection) bool { return s.Reason == notice.Absent })
	}
	assert.True(r.t, alarmed || len(v.Untold) == 0, "no alarm names the customers left absent: %v", v.Untold)
	assert.Zero(r.t, status.SecondTexts)
}

// story sets a notice's history beside the posts for its phone and the replicas' log lines.
func (r *run) story(store *ledger.Ledger, id string) string {
	const clock = "15:04:05.000"
	record, err := readback.Of(store).Get(r.t.Context(), id)
	if err != nil {
		return err.Error()
	}
	lines := []string{fmt.Sprintf("%s of %s is %s/%s, resent as %q", id, record.Brand, record.State, record.Reason, record.ResentAs)}
	for _, event := range record.History {
		lines = append(lines, fmt.Sprintf("%s ledger  %s: %s", event.At.UTC().Format(clock), event.State, event.Note))
	}
	for _, post := range r.sim.Posts(record.To) {
		lines = append(lines, fmt.Sprintf("%s gateway %q fault=%s message=%s", post.ArrivedAt.UTC().Format(clock), post.Body, post.Fault, post.MessageID))
	}
	for _, reply := range r.sim.Replies(record.To) {
		lines = append(lines, fmt.Sprintf("%s reply   %q to %s", reply.CreatedAt.UTC().Format(clock), reply.Body, reply.To))
	}
	for _, mail := range r.mailbox.To(address(lifecycle.OriginalID(id))) {
		lines = append(lines, fmt.Sprintf("%s mailbox %s", mail.ReceivedAt.UTC().Format(clock), mail.MessageID))
	}
	for _, b := range r.rollbacks {
		lines = append(lines, fmt.Sprintf("%s rollback to %s", b.Until.UTC().Format(clock), b.From.UTC().Format(clock)))
	}
	slices.Sort(lines)
	for _, replica := range r.replicas {
		lines = append(lines, replica.logLines(`"`+id+`"`)...)
	}
	return strings.Join(lines, "\n")
}
