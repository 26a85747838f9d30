package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/mail"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
)

// maxMailPoll is the longest that a mail goes on waiting once a pause has ended, or its brand's breaker has closed.
const maxMailPoll = 30 * time.Second

// mails is the channel of email. Its server is a route like any other, whose harmless read is a sign-in.
type mails struct {
	*sender
	// client and gate are nil where email is not set up.
	client *mail.Client
	gate   *gate
	// signInFailure is nil if the last sign-in succeeded.
	signInFailure atomic.Pointer[gateway.Error]

	mu sync.Mutex
	// Refusals go by the brand, because another brand's sender may be welcome.
	refusals map[string]*flow.Refusals
}

func newMails(s *sender, process string, config Config) *mails {
	m := &mails{sender: s, client: config.Mail, refusals: map[string]*flow.Refusals{}}
	if m.client != nil {
		config.Concurrency, config.Rate = mailSlots(config), 0
		m.gate = newGate(s.running, process, &routing.Route{Name: lifecycle.MailRoute}, config, m.probe)
	}
	return m
}

// mailPoll is when a mail asks again: the longer it has waited, the less often.
// The brands share one queue, so one that waits for its brand must not keep its worker.
func mailPoll(e *lifecycle.Entry) time.Duration {
	return min(pausePoll+e.Now.Sub(e.ReadyAt)/10, maxMailPoll)
}

func (m *mails) openGates(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, _ []*routing.Route) ([]*gate, error) {
	switch {
	case job.Queue != rivertable.MailQueue && !m.passedHere(job, rivertable.MailQueue):
		return nil, m.move(ctx, job, rivertable.MailQueue, 0, "It is a mail, and goes to that queue.")
	case entry.Paused:
		return nil, snooze(ctx, mailPoll(entry), "pending: sending is paused.")
	}
	return []*gate{m.gate}, nil
}

// admit signs in before the attempt begins, so that a server which is down costs none and puts nothing in doubt.
func (m *mails) admit(ctx, wait context.Context, job *river.Job[args], entry *lifecycle.Entry, _ []*gate) (*permit, error) {
	outage := m.outage()
	if outage != nil {
		if err := m.hold(ctx, job, outage); err != nil {
			return nil, err
		}
	}
	// One that has not said why it waits leaves the line if the server goes down, and says so at its next run.
	granted, ok := m.gate.enter(wait, waiter{fresh: true, hasSpare: outage == nil})
	if !ok {
		return nil, snooze(ctx, 0, "pending: it waits for the mail server.")
	}
	turn, refusal := m.takeTurn(entry)
	if turn == nil {
		granted.end()
		return nil, m.putOff(ctx, job, refusal, mailPoll(entry))
	}
	granted.atEnd(func() { m.endTurn(entry, turn, flow.Result{}) })

	session, err := m.signIn(ctx)
	if err != nil {
		if ctx.Err() == nil && !m.gate.stopping() {
			m.gate.count(err)
			m.gate.with(func(route *flow.Route, now time.Time) { route.Trip(now, gateway.Classify(err)) })
		}
		granted.end()
		return nil, m.putOff(ctx, job, gateway.Classify(err), 0)
	}
	granted.atEnd(session.Close)
	// A sign-in can be slow.
	granted.waited, granted.contract = true, lifecycle.MailContract()
	granted.send = func(_ context.Context, entry *lifecycle.Entry, attempt lifecycle.Attempt, _ time.Time) ending {
		// A shutdown stops it only before the final dot.
		receipt, err := session.Send(m.running, mail.Message{
			NoticeID: entry.ID, Brand: entry.Brand, To: entry.Email, Subject: entry.Mail.Subject, Body: entry.Words(), HTML: entry.Mail.HTML,
		})
		m.gate.count(err)
		m.endTurn(entry, turn, flow.Result{NoticeID: entry.ID, To: entry.Destination(), Receipt: err == nil, Failure: gateway.Classify(err)})
		return ending{attempt: attempt, receipt: receipt, err: err}
	}
	return granted, nil
}

func (m *mails) signIn(ctx context.Context) (*mail.Session, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.running, cancel)()
	session, err := m.client.Open(ctx)
	if ctx.Err() == nil {
		m.signInFailure.Store(gateway.Classify(err))
	}
	return session, err
}

func (m *mails) probe(ctx context.Context) error {
	session, err := m.signIn(ctx)
	if err == nil {
		session.Close()
	}
	return err
}

// outage returns why the server gets no mail for now, or nil.
func (m *mails) outage() *gateway.Error {
	if !m.gate.down() {
		return nil
	}
	if failure := m.signInFailure.Load(); failure != nil {
		return failure
	}
	return &gateway.Error{Class: gateway.Held, Detail: "the mail server gave no proper answer to the last few mails"}
}

func (m *mails) takeTurn(entry *lifecycle.Entry) (*flow.Post, *gateway.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusals[entry.Brand] == nil {
		m.refusals[entry.Brand] = flow.NewRefusals()
	}
	return m.refusals[entry.Brand].Start(time.Now(), entry.Attempts > 0)
}

func (m *mails) endTurn(entry *lifecycle.Entry, turn *flow.Post, result flow.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusals[entry.Brand].End(time.Now(), turn, result)
}

// hold stores why a mail waits with no attempt begun. It returns nil if the job may go on.
func (m *mails) hold(ctx context.Context, job *river.Job[args], failure *gateway.Error) error {
	if ctx.Err() != nil || m.gate.stopping() {
		return snooze(ctx, 0, "pending: the job was stopped before the mail left.")
	}
	_, err := m.ledger.Change(ctx, job.Args.NoticeID, func(e *lifecycle.Entry) error {
		e.Hold(failure)
		return nil
	})
	if err != nil {
		return m.ledgerDown(ctx, job, err)
	}
	return nil
}

// putOff is hold for a job that gives up its worker.
func (m *mails) putOff(ctx context.Context, job *river.Job[args], failure *gateway.Error, delay time.Duration) error {
	if err := m.hold(ctx, job, failure); err != nil {
		return err
	}
	return snooze(ctx, delay, "pending: nothing was sent ("+failure.Detail+"). It will be tried again.")
}
